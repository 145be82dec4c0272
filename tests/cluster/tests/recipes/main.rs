//! The examples of `docs/recipes.md` and `xtask/methods.md`, on a real cluster.
//!
//! Each is a generated function. One that no test calls is dead code, which CI refuses.

use std::{cell::RefCell, collections::BTreeMap, process::Command, time::Duration};

use cluster_tests::*;
use kubernetes::{Result, Value, client::*, dynamic::Resources, json, rust_decimal::Decimal, utils};

thread_local! {
    static PRINTED: RefCell<Vec<String>> = RefCell::default();
}

/// Takes the place of the standard macro in the examples.
macro_rules! println {
    ($($arguments:tt)*) => {{
        let line = format!($($arguments)*);
        PRINTED.with_borrow_mut(|lines| lines.push(line))
    }};
}

#[rustfmt::skip]
mod generated;
mod methods;
mod page;

/// What an example prints, without the last line break.
#[track_caller]
fn printed(client: &ApiClient, example: fn(ApiClient) -> Result<()>) -> String {
    example(client.clone()).unwrap();
    PRINTED.take().join("\n")
}

/// A request named `ada` for a client certificate.
fn signing_request() -> V1CertificateSigningRequest {
    let arguments = "req -new -nodes -newkey rsa:2048 -keyout /dev/null -subj /CN=ada";
    let pem = Command::new("openssl").args(arguments.split(' ')).output().unwrap().stdout;
    let spec = V1CertificateSigningRequestSpec::new()
        .with_request(pem)
        .with_signer_name("kubernetes.io/kube-apiserver-client")
        .with_usages(["client auth"]);
    V1CertificateSigningRequest::new().with_metadata(V1ObjectMeta::new().with_name("ada")).with_spec(spec)
}

/// Who a token makes its bearer.
fn owner_of(client: &ApiClient, token: &str) -> String {
    let review = AuthenticationV1Api::new(client).create_token_review(json!({"spec": {"token": token}}));
    review.call().unwrap().status().user().username().into()
}

fn named(name: &str) -> Value {
    json!({"metadata": {"name": name}})
}
