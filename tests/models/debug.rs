use kubernetes::{client::*, json};

use crate::decode;

#[test]
fn absent_fields_are_left_out() {
    let port = V1ContainerPort::new().with_container_port(80).with_host_ip("::1");
    assert_eq!(format!("{port:?}"), r#"V1ContainerPort { container_port: 80, host_ip: "::1" }"#);
}

#[test]
fn a_secrets_values_are_hidden_wherever_they_are() {
    let secret: V1Secret = decode(json!({
        "metadata": {"annotations": {
            "kubectl.kubernetes.io/last-applied-configuration": r#"{"stringData":{"a":"hunter2"}}"#,
            "owner": "payments",
        }},
        "data": {"password": "aHVudGVyMg=="},
        "stringData": {"other": "hunter2"},
        "string_data": {"misspelt": "hunter2"},
    }));
    let list = V1SecretList::new().with_items([secret.clone()]);
    let shown = format!("{list:?} {secret:#?} {:?} {:?}", secret.data(), secret.metadata());
    assert!(!shown.contains("hunter2") && !shown.contains("aHVudGVy") && !shown.contains("104"), "{shown}");
    assert!(shown.contains("password") && shown.contains("payments"), "{shown}");
}

#[test]
fn tokens_are_hidden() {
    let request: AuthenticationV1TokenRequest = decode(json!({"status": {"token": "hunter2"}}));
    let review: V1TokenReview = decode(json!({"spec": {"token": "hunter2"}}));
    let shown = format!("{request:?} {review:?}");
    assert_eq!(shown.matches("token: <hidden>").count(), 2, "{shown}");
}
