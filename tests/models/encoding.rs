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

#[test]
fn a_time_in_any_year_is_read_and_written_so_that_it_reads_back() {
    let time = |text: &str| decode::<CoreV1Event>(json!({"firstTimestamp": text}));
    for (sent, returned) in [
        ("9999-12-31T23:59:59-01:00", "10000-01-01T00:59:59Z"),
        ("0000-01-01T00:00:00+01:00", "-0001-12-31T23:00:00Z"),
    ] {
        assert_eq!(time(returned), time(sent));
        let written = json!(time(returned))["firstTimestamp"].as_str().unwrap().to_owned();
        assert_eq!(
            Some(DateTime::parse_from_rfc3339(&written).unwrap().to_utc()),
            time(sent).first_timestamp()
        );
    }
    for far in ["12000-02-29T00:00:00Z", "292277026596-12-04T15:30:07Z", "-99999999-01-01T00:00:00Z"] {
        let once = json!(time(far));
        assert_eq!(json!(decode::<CoreV1Event>(once.clone())), once);
    }
    for wrong in ["12100-02-29T00:00:00Z", "999-01-01T00:00:00Z", "soon-01-01T00:00:00Z", "1000é-"] {
        serde_json::from_value::<CoreV1Event>(json!({"firstTimestamp": wrong})).unwrap_err();
    }
}

#[test]
fn a_whole_number_stays_whole() {
    let schema = json!({"minimum": 1, "maximum": 1e300, "multipleOf": 0.5});
    assert_eq!(json!(decode::<V1JSONSchemaProps>(schema.clone())), schema);
}
