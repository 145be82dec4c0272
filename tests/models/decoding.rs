use kubernetes::{Value, client::*, json};
use serde::{Deserialize, Serialize};
use test_support::awkward;

use crate::decode;

fn error(pod: Value) -> String {
    serde_json::from_str::<V1Pod>(&pod.to_string()).unwrap_err().to_string()
}

fn sample_pod() -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "future": {"nested": [1, null]},
        "metadata": {
            "name": "web",
            "creationTimestamp": "2026-01-02T03:04:05Z",
            "labels": {"app": "web"},
            "managedFields": [{"fieldsV1": {"f:spec": {"k:{\"name\":\"app\"}": {".": {}}}}}],
        },
        "spec": {"containers": [{
            "name": "app",
            "future": null,
            "args": ["-v"],
            "ports": [{"containerPort": 80, "future": "x"}],
            "readinessProbe": {"httpGet": {"port": "http"}},
            "resources": {"limits": {"cpu": "250m"}},
            "stdin": false,
        }]},
    })
}

#[test]
fn unknown_fields_are_kept_at_every_level() {
    let pod: V1Pod = decode(sample_pod());
    assert_eq!(pod.spec().containers()[0].ports()[0].unknown_fields()["future"], "x");
    assert_eq!(json!(pod), sample_pod());
}

#[test]
fn null_and_an_empty_date_are_absent() {
    let pod: V1Pod = decode(json!({
        "metadata": {"name": null, "creationTimestamp": "", "deletionTimestamp": null},
        "spec": {"containers": null},
        "status": null,
    }));
    let expected = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {}, "spec": {}});
    assert_eq!(json!(pod), expected);
    let entry: V1ManagedFieldsEntry = decode(json!({"fieldsV1": null}));
    assert_eq!(entry.fields_v1(), None);
}

#[test]
fn a_null_in_a_map_keeps_its_key() {
    let secret: V1Secret = decode(json!({"metadata": {"labels": {"a": null}}, "data": {"k": null}}));
    assert_eq!(
        (json!(secret.metadata().labels()), json!(secret.data())),
        (json!({"a": ""}), json!({"k": ""}))
    );
}

#[test]
fn bytes_are_read_as_go_reads_them() {
    let secret: V1Secret = decode(json!({"data": {"spare bits": "aGl=", "list": [104, 105]}}));
    assert!(secret.data().values().all(|value| value.as_bytes() == b"hi"));
    for wrong in [json!("aGl"), json!([256]), json!(["hunter2"])] {
        let error =
            serde_json::from_value::<V1Secret>(json!({"data": {"k": wrong}})).unwrap_err().to_string();
        assert!(error.starts_with("data.k: expected base64") && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_null_item_keeps_the_others_in_place() {
    let container: V1Container = decode(json!({"args": ["a", null, "c"]}));
    assert_eq!(container.args(), ["a", "", "c"]);
    let schema: V1JSONSchemaProps = decode(json!({"enum": ["a", null]}));
    assert_eq!(schema.enum_(), [json!("a"), Value::Null]);
}

#[test]
fn a_wrong_type_names_its_path_and_not_its_value() {
    let ports = json!([{"containerPort": 80}, {"containerPort": "hunter2"}]);
    let message = error(json!({"spec": {"containers": [{"ports": ports}]}}));
    let expected = "spec.containers[0].ports[1].containerPort: expected a 32-bit integer, found a string";
    assert!(message.starts_with(expected) && !message.contains("hunter2"), "{message}");

    for (pod, start) in [
        (json!({"metadata": {"labels": {"v": 1}}}), "metadata.labels.v: expected a string, found a number"),
        (json!({"metadata": {"name": {"a": 1}}}), "metadata.name: expected a string, found an object"),
        (json!({"metadata": []}), "metadata: expected an object, found an array"),
        (
            json!({"metadata": {"creationTimestamp": "2026-01-02"}}),
            "metadata.creationTimestamp: expected an RFC",
        ),
        (
            json!({"spec": {"priority": 1_i64 << 31}}),
            "spec.priority: expected a 32-bit integer, found a number out",
        ),
        (json!({"spec": {"priority": 1.5}}), "spec.priority: expected a 32-bit integer, found a fraction"),
        (json!({"spec": {"hostPID": "true"}}), "spec.hostPID: expected true or false"),
        (Value::Null, "expected an object, found null"),
    ] {
        assert!(error(pod.clone()).starts_with(start), "{}", error(pod));
    }
}

#[test]
fn a_quantity_may_be_a_number() {
    let resources: V1ResourceRequirements = decode(json!({"limits": {"cpu": 1, "gpu": 0.5, "memory": 1e21}}));
    assert_eq!(
        json!(resources),
        json!({"limits": {"cpu": "1", "gpu": "0.5", "memory": "1000000000000000000000"}})
    );
}

#[test]
fn list_items_get_their_kind() {
    let list: V1PodList = decode(json!({"items": [{"metadata": {"name": "a"}}]}));
    assert_eq!((list.items()[0].api_version(), list.items()[0].kind()), ("v1", "Pod"));
}

#[test]
fn other_formats_and_flatten_work() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Wrapper {
        note: String,
        #[serde(flatten)]
        pod: V1Pod,
    }
    let pod: V1Pod = decode(sample_pod());
    assert_eq!(serde_json::from_value::<V1Pod>(sample_pod()).unwrap(), pod);
    assert_eq!(serde_json::from_reader::<_, V1Pod>(format!("{:#}", sample_pod()).as_bytes()).unwrap(), pod);
    assert_eq!(serde_yaml::from_str::<V1Pod>(&serde_yaml::to_string(&pod).unwrap()).unwrap(), pod);

    let wrapper = Wrapper { note: "n".into(), pod };
    assert_eq!(decode::<Wrapper>(json!(wrapper)), wrapper);
}

#[test]
fn raw_json_is_held_to_the_nesting_limit() {
    let nested = |depth| format!(r#"{{"fieldsV1":{}{{}}{}}}"#, r#"{"a":"#.repeat(depth), "}".repeat(depth));
    let entry: V1ManagedFieldsEntry = serde_json::from_str(&nested(100)).unwrap();
    assert!(entry.fields_v1().unwrap().to_value().is_object());
    for depth in [127, 100_000] {
        let error = serde_json::from_str::<V1ManagedFieldsEntry>(&nested(depth)).unwrap_err();
        assert!(error.to_string().contains("recursion limit"), "{error}");
    }
    let wide: Value = (0..500).map(|index| (format!("f:{index}"), json!({".": {}}))).collect();
    assert_eq!(decode::<RawJson>(wide.clone()).to_value(), wide);
}

fn pointers(value: &Value, here: String, all: &mut Vec<String>) {
    match value {
        Value::Object(map) => {
            map.iter().for_each(|(key, value)| pointers(value, format!("{here}/{key}"), all))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{here}/{index}"), all));
        }
        _ => {}
    }
    all.push(here);
}

#[test]
fn any_value_anywhere_is_refused_or_survives_a_round_trip() {
    let mut places = Vec::new();
    pointers(&sample_pod(), String::new(), &mut places);
    let mut rng = fastrand::Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut mutated = sample_pod();
        *mutated.pointer_mut(rng.choice(&places).unwrap()).unwrap() = awkward::value(&mut rng, 2);
        let from_text = serde_json::from_str::<V1Pod>(&mutated.to_string()).ok();
        assert_eq!(from_text, serde_json::from_value(mutated.clone()).ok(), "{mutated}");
        if let Some(pod) = from_text {
            assert_eq!(json!(decode::<V1Pod>(json!(pod))), json!(pod), "{mutated}");
            accepted += 1;
        }
    }
    assert!((500..2800).contains(&accepted), "{accepted}");
}
