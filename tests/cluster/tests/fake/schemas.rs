//! Seeded random objects, under seeded random schemas, get the same defaults and the same faults.

use cluster_tests::{ControlPlane, eventually};
use fastrand::Rng;
use kubernetes::{Value, client::ApiClient, json, testing::FakeCluster};

use crate::wire::*;

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const SEEDS: u64 = 2;
/// Each is a field of `spec` and of `status`, so that one definition holds them all.
const SCHEMAS: usize = 30;
const TRIES: usize = 4;
const NAMES: [&str; 3] = ["a", "b", "c"];

fn pick(rng: &mut Rng, choices: Value) -> Value {
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

/// Up to two keywords that constrain a value of the schema's type.
fn constraints(rng: &mut Rng, schema: &Value) -> Value {
    let choices = match schema["type"].as_str() {
        Some("string") => json!({
            "minLength": [1, 3], "maxLength": [1, 4], "pattern": ["^a", r"^\w+$"], "enum": [["a", "abc"]],
            "format": ["ipv4", "date", "duration"],
        }),
        Some("integer") => json!({
            "minimum": [0, 2], "maximum": [2, 5], "exclusiveMinimum": [true], "multipleOf": [2, 3], "enum": [[1, 2]],
        }),
        Some("number") => {
            json!({"minimum": [0.5, 2], "maximum": [2.5], "exclusiveMaximum": [true], "multipleOf": [0.5, 2]})
        }
        Some("array") => json!({"minItems": [1, 2], "maxItems": [1, 2]}),
        Some("object") => {
            json!({"minProperties": [1, 2], "maxProperties": [1, 2], "required": [["a"], ["b"], ["a", "c"]]})
        }
        _ => return json!({}),
    };
    let keyword = |_| {
        let (keyword, values) = rng.choice(choices.as_object().unwrap()).unwrap();
        (keyword.clone(), pick(rng, values.clone()))
    };
    (0..2).map(keyword).collect()
}

fn schema(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = match rng.u8(..if depth == 0 { 7 } else { 14 }) {
        0..3 => json!({"type": "string"}),
        3 => json!({"type": "integer"}),
        4 => json!({"type": "number"}),
        5 => json!({"type": "boolean"}),
        6 => json!({"x-kubernetes-int-or-string": true}),
        7 => json!({"type": "array", "items": schema(rng, depth - 1)}),
        8 => json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"}),
        9 => {
            json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"], "items": {
                "type": "object",
                "properties": {"a": {"type": "string", "default": "a"}, "b": schema(rng, depth - 1)},
            }})
        }
        10 => json!({"type": "object", "additionalProperties": schema(rng, depth - 1)}),
        _ => {
            json!({"type": "object", "properties": Value::from_iter(NAMES.map(|name| (name, schema(rng, depth - 1))))})
        }
    };
    let extra = match rng.u8(..10) {
        0..4 => constraints(rng, &schema),
        4 => {
            json!({*rng.choice(&["allOf", "anyOf", "oneOf"]).unwrap(): [constraints(rng, &schema), constraints(rng, &schema)]})
        }
        5 => json!({"not": constraints(rng, &schema)}),
        6 | 7 if depth == 0 => json!({"default": scalar(rng, &schema)}),
        _ => json!({}),
    };
    schema.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    if rng.u8(..6) == 0 {
        schema["nullable"] = json!(true);
    }
    schema
}

fn scalar(rng: &mut Rng, schema: &Value) -> Value {
    let choices = match schema["type"].as_str() {
        Some("string") => json!(["", "a", "abc", "héé", "10.0.0.1", "2024-01-31", "5m"]),
        Some("integer") => json!([-1, 0, 1, 2, 3, 6]),
        Some("number") => json!([0, 0.25, 0.5, 2, 2.5, 3]),
        Some("boolean") => json!([true, false]),
        _ => json!([1, "50%"]),
    };
    pick(rng, choices)
}

/// Mostly of the schema's type.
fn value(rng: &mut Rng, schema: &Value) -> Value {
    match (rng.u8(..14), schema["type"].as_str()) {
        (0, _) => Value::Null,
        (1, _) => pick(rng, json!([7, 7.5, "z", true, {}])),
        (_, Some("array")) => (0..rng.u8(..4)).map(|_| value(rng, &schema["items"])).collect(),
        (_, Some("object")) => {
            let field = |name| schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            let present: Vec<_> = NAMES.into_iter().filter(|_| rng.u8(..3) > 0).collect();
            present.into_iter().map(|name| (name, value(rng, field(name)))).collect()
        }
        _ => scalar(rng, schema),
    }
}

fn definition(seed: u64, fields: &Value) -> Value {
    let part = json!({"type": "object", "properties": fields});
    let schema = json!({"type": "object", "properties": {"spec": part, "status": part, "probe": {"type": "string", "default": "new"}}});
    let schema = if fields.is_null() {
        json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    } else {
        schema
    };
    json!({"metadata": {"name": format!("widgets.seed{seed}.example.com")}, "spec": {
        "group": format!("seed{seed}.example.com"),
        "scope": "Cluster",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}],
    }})
}

/// What was stored, or the reason and the field of each fault.
fn outcome(answer: Answer) -> Value {
    let Some(causes) = answer.body["details"]["causes"].as_array() else {
        return json!({"code": answer.code, "spec": answer.body["spec"], "status": answer.body["status"]});
    };
    let mut faults: Vec<_> =
        causes.iter().map(|cause| format!("{} {}", cause["reason"], cause["field"])).collect();
    faults.sort();
    faults.dedup();
    json!({"code": answer.code, "faults": faults})
}

/// Stores objects while the definition takes anything, so that the updates which follow meet ratcheting.
fn transcript(client: &ApiClient, seed: u64) -> Vec<(String, Value)> {
    let rng = &mut Rng::with_seed(seed);
    let schemas: Vec<_> =
        (0..SCHEMAS).map(|index| (format!("x{index}"), schema(rng, index as u8 % 3))).collect();
    let api_version = format!("seed{seed}.example.com/v1");
    let widget = |name: &str, spec| json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": name}, "spec": spec});
    let definitions = Collection::new(client, DEFINITIONS);
    let widgets =
        Collection::new(client, &format!("/apis/{api_version}/widgets")).with("fieldValidation", "Ignore");
    let dry = widgets.with("dryRun", "All");

    definitions.create(definition(seed, &Value::Null)).ok();
    eventually("the kind is served", || widgets.list().code == 200);
    let stored: Vec<_> = schemas.iter().map(|(name, schema)| json!({name: value(rng, schema)})).collect();
    for ((name, _), spec) in schemas.iter().zip(&stored) {
        widgets.create(widget(name, spec.clone())).ok();
    }
    let strict = definition(seed, &schemas.iter().cloned().collect());
    definitions.patch(&format!("widgets.seed{seed}.example.com"), MERGE, strict).ok();
    eventually("the new schema is in use", || widgets.get("x0").body["probe"] == "new");

    let mut transcript = Vec::new();
    for ((name, schema), old) in schemas.iter().zip(&stored) {
        let mut record =
            |request: String, answer| transcript.push((format!("{request} under {schema}"), outcome(answer)));
        record(format!("read {old}"), widgets.get(name));
        for _ in 0..TRIES {
            let part = json!({name: value(rng, schema)});
            record(format!("create {part}"), dry.create(widget("new", part.clone())));
            record(format!("patch {old} with {part}"), dry.patch(name, MERGE, json!({"spec": part})));
            record(
                format!("set the status {part}"),
                dry.patch(&format!("{name}/status"), MERGE, json!({"status": part})),
            );
        }
    }
    transcript
}

#[test]
fn random_objects_get_the_same_defaults_and_faults() {
    let (real, fake) = (ControlPlane::shared(), FakeCluster::builder().admission(true).start().unwrap());
    let (mut differences, mut refusals, mut total) = (String::new(), 0, 0);
    // Side by side, since the real server makes each seed wait for its definition.
    let clients = [real.client(), fake.client()];
    let transcripts: Vec<_> = std::thread::scope(|scope| {
        let clients = &clients;
        let run = |seed| scope.spawn(move || clients.each_ref().map(|client| transcript(client, seed)));
        let threads: Vec<_> = (0..SEEDS).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    for (seed, [real, fake]) in transcripts.into_iter().enumerate() {
        for ((request, real), (_, fake)) in real.iter().zip(fake) {
            if *real != fake {
                differences += &format!("seed {seed}: {request}\nreal: {real}\nfake: {fake}\n");
            }
            refusals += usize::from(real["code"] == 422);
            total += 1;
        }
    }
    assert!(differences.is_empty(), "{differences}");
    assert!(
        (total / 5..total * 4 / 5).contains(&refusals),
        "{refusals} of {total} were refused: too lopsided"
    );
}
