//! The classes that hold no stored objects.

use cluster_tests::{ControlPlane, client};
use kubernetes::{Value, client::*, json};

use crate::setup;

#[test]
fn version_and_discovery() {
    let client = client();
    assert!(VersionApi::new(&client).get_code().call().unwrap().git_version().starts_with("v1.34."));
    assert_eq!(CoreApi::new(&client).get_api_versions().call().unwrap().versions(), ["v1"]);
    let groups = ApisApi::new(&client).get_api_versions().call().unwrap();
    assert!(groups.groups().iter().any(|group| group.name() == "apps"));
    assert_eq!(AppsApi::new(&client).get_api_group().call().unwrap().preferred_version().version(), "v1");
    let resources = AppsV1Api::new(&client).get_api_resources().call().unwrap();
    assert!(resources.resources().iter().any(|resource| resource.name() == "deployments"));
    assert_eq!(CustomObjectsApi::new(&client).get_api_resources("apps", "v1").call().unwrap(), resources);
}

#[test]
fn the_issuers_documents_are_text() {
    let parsed = |text: String| text.parse::<Value>().unwrap();
    let configuration = WellKnownApi::new(&client()).get_service_account_issuer_open_id_configuration();
    assert_eq!(parsed(configuration.call().unwrap())["issuer"], "https://kubernetes");
    let keys = OpenidApi::new(&client()).get_service_account_issuer_open_id_keyset();
    assert_eq!(parsed(keys.call().unwrap())["keys"][0]["kty"], "RSA");
}

#[test]
fn the_servers_own_logs() {
    let plane = ControlPlane::builder().flag("--enable-logs-handler=true").start();
    let logs = LogsApi::new(&plane.client());
    assert!(logs.log_file_list_handler().call().unwrap().contains("<pre>"));
    let absent = logs.log_file_handler("no/such.log").call().unwrap_err();
    assert!(absent.is_not_found() && absent.to_string().contains("/logs/no/such.log"), "{absent}");
}

#[test]
fn a_token_can_be_requested_and_reviewed() {
    let (v1, ns) = setup();
    let issued = v1.create_namespaced_service_account_token("default", ns.name(), json!({})).call().unwrap();
    let review = V1TokenReview::new().with_spec(V1TokenReviewSpec::new().with_token(issued.status().token()));
    let reviewed = AuthenticationV1Api::new(&client()).create_token_review(review).call().unwrap();
    assert_eq!(reviewed.status().user().username(), format!("system:serviceaccount:{}:default", ns.name()));
}
