//! Connects without a kubeconfig, and asks the server whom it takes the token for.
//!
//! `cargo run --example remote_cluster -- https://cluster.example:6443 ca.crt token.txt`

use std::env;

use kubernetes::{Error, Result, client::*};

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [host, ca_file, token_file] = arguments.as_slice() else {
        return Err(Error::other("usage: remote_cluster URL CA_FILE TOKEN_FILE"));
    };
    // For a token that is already in memory, use `with_token`.
    let client =
        ApiClient::new(Configuration::new(host).with_ssl_ca_cert(ca_file).with_token_file(token_file))?;

    let review =
        AuthenticationV1Api::new(&client).create_self_subject_review(V1SelfSubjectReview::new()).call()?;
    println!("logged in to {host} as {}", review.status().user_info().username());
    Ok(())
}
