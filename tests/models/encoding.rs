use kubernetes::{chrono::DateTime, client::*, json};

use crate::decode;

#[test]
fn time_has_seconds_and_micro_time_exactly_six_digits() {
    for (given, seconds, micros) in [
        ("2026-01-02T03:04:05Z", "2026-01-02T03:04:05Z", "2026-01-02T03:04:05.000000Z"),
        ("2026-01-02T03:04:05.123456789Z", "2026-01-02T03:04:05Z", "2026-01-02T03:04:05.123456Z"),
        ("2026-01-02T03:04:05.5+02:00", "2026-01-02T01:04:05Z", "2026-01-02T01:04:05.500000Z"),
    ] {
        let time = DateTime::parse_from_rfc3339(given).unwrap().to_utc();
        assert_eq!(json!(V1ObjectMeta::new().with_creation_timestamp(time))["creationTimestamp"], seconds);
        assert_eq!(json!(V1LeaseSpec::new().with_renew_time(time))["renewTime"], micros);
        assert_eq!(decode::<V1LeaseSpec>(json!({"renewTime": given})).renew_time(), Some(time));
    }
}

#[test]
fn a_kind_always_writes_its_type() {
    let mut lease = V1Lease::new();
    (lease.api_version, lease.kind) = (None, None);
    assert_eq!(json!(lease), json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease"}));
    assert_eq!(json!(V1LeaseSpec::new()), json!({}));
}

#[test]
fn zero_and_empty_are_written() {
    let spec = V1PodSpec::new().with_priority(0).with_host_network(false).with_hostname("").with_volumes([]);
    assert_eq!(json!(spec), json!({"priority": 0, "hostNetwork": false, "hostname": "", "volumes": []}));
}

#[test]
fn a_declared_field_wins_over_an_unknown_one_of_its_name() {
    let mut metadata = V1ObjectMeta::new().with_name("declared");
    metadata.unknown_fields_mut().insert("name".into(), json!("unknown"));
    assert_eq!(serde_json::to_string(&metadata).unwrap(), r#"{"name":"declared"}"#);
}
