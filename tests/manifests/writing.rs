use kubernetes::{
    Value, json,
    utils::{read_manifests_from_str, to_yaml},
};
use test_support::awkward;

#[track_caller]
fn assert_read_back(spec: Value) {
    let object = json!({"apiVersion": "v1", "kind": "Widget", "spec": spec});
    let yaml = to_yaml(&object).unwrap();
    let read = read_manifests_from_str(&yaml).unwrap_or_else(|error| panic!("{error}: {object}\n{yaml}"));
    assert_eq!(read, [object], "{yaml}");
}

#[test]
fn looks_like_a_manifest_that_a_person_wrote() {
    let object = json!({
        "apiVersion": "v1",
        "data": {"empty": {}, "image": "nginx:1.27", "mode": "0644", "script": "set -e\necho hi\n"},
        "ports": [{"name": "http", "port": 80}],
    });
    let expected = r#"apiVersion: v1
data:
  empty: {}
  image: nginx:1.27
  mode: "0644"
  script: |
    set -e
    echo hi
ports:
- name: http
  port: 80
"#;
    assert_eq!(to_yaml(&object).unwrap(), expected);
}

#[test]
fn random_values_are_read_back_unchanged() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..5000 {
        assert_read_back(awkward::value(&mut rng, 3));
    }
    assert_read_back(json!({"\u{a0}": {"\u{a0}a": [1]}, "\u{a0}".repeat(2000): {"b": 2}}));
}

#[test]
fn long_keys_and_lines_are_read_back_unchanged() {
    for text in ["k".repeat(2000), "two words ".repeat(300), "line\n".repeat(300), "\u{1}".repeat(300)] {
        assert_read_back(json!([{&text: {&text: [&text]}}]));
    }
}

#[test]
fn the_deepest_readable_object_can_be_written() {
    assert_read_back((0..127).fold(json!("a\nb"), |inner, level| {
        if level % 3 == 0 { json!({"a": inner}) } else { json!([inner]) }
    }));
}
