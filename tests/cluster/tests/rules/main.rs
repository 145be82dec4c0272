//! A definition's validation rules get the same verdicts from the fake and from a real API server.

#[path = "../../../conformance/suite/wire.rs"]
#[allow(dead_code, reason = "the conformance suite uses the rest")]
mod wire;

use cluster_tests::{ControlPlane, eventually, unique_name};
use kubernetes::{Value, client::ApiClient, json, testing::FakeCluster, utils};

use wire::*;

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

/// A cluster-scoped kind on one server. Dropping it deletes its definition.
struct Widgets {
    definitions: Collection,
    objects: Collection,
    group: String,
}

impl Widgets {
    fn new(client: &ApiClient) -> Self {
        let group = format!("{}.example.com", unique_name("rules"));
        let objects = Collection::new(client, &format!("/apis/{group}/v1/widgets"));
        Self { definitions: Collection::new(client, DEFINITIONS), objects, group }
    }

    fn name(&self) -> String {
        format!("widgets.{}", self.group)
    }

    fn definition(&self, schema: &Value) -> Value {
        json!({"metadata": {"name": self.name()}, "spec": {
            "group": self.group,
            "scope": "Cluster",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}],
        }})
    }

    fn install(&self, schema: &Value) {
        self.definitions.create(self.definition(schema)).ok();
        eventually("the kind is served", || self.objects.list().code == 200);
    }

    fn widget(&self, name: &str, spec: &Value) -> Value {
        json!({"apiVersion": format!("{}/v1", self.group), "kind": "Widget", "metadata": {"name": name}, "spec": spec})
    }

    fn try_create(&self, name: &str, spec: &Value) -> Answer {
        self.objects.with("dryRun", "All").create(self.widget(name, spec))
    }
}

impl Drop for Widgets {
    fn drop(&mut self) {
        self.definitions.delete(&self.name());
    }
}

fn fake() -> FakeCluster {
    FakeCluster::builder().admission(true).start().unwrap()
}

fn on_both(test: impl Fn(&Widgets)) {
    let (real, fake) = (ControlPlane::shared(), fake());
    for (server, client) in [("real", real.client()), ("fake", fake.client())] {
        println!("on the {server} server");
        test(&Widgets::new(&client));
    }
}

fn with_spec(mut spec: Value, rules: Value) -> Value {
    spec["x-kubernetes-validations"] = rules;
    json!({"type": "object", "properties": {"spec": spec}})
}

/// The reason, the field and the message of each cause.
fn causes(answer: Answer) -> Vec<[String; 3]> {
    if answer.code < 300 {
        return Vec::new();
    }
    let status = answer.refused(422, "Invalid");
    let texts =
        |cause: &Value| ["reason", "field", "message"].map(|name| cause[name].as_str().unwrap().to_owned());
    status["details"]["causes"].as_array().unwrap().iter().map(texts).collect()
}

/// As in `Invalid spec.size`.
fn faults(answer: Answer) -> Vec<String> {
    let short =
        |[reason, field, _]: [String; 3]| format!("{} {field}", reason.trim_start_matches("FieldValue"));
    let mut faults: Vec<_> = causes(answer).into_iter().map(short).collect();
    faults.sort();
    faults
}

fn sample() -> Value {
    utils::read_yaml_from_str(include_str!("sample.yaml")).unwrap().remove(0)
}

#[test]
fn expressions_hold_or_fail_or_end_in_an_error_alike() {
    let lines: Vec<_> = include_str!("expressions.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let rules =
        lines.iter().enumerate().map(|(index, rule)| json!({"rule": rule, "message": format!("#{index}#")}));
    let sample = sample();
    let schema = with_spec(sample["schema"].clone(), rules.collect());
    let verdicts = |client: ApiClient| {
        let widgets = Widgets::new(&client);
        widgets.install(&schema);
        let causes = causes(widgets.try_create("a", &sample["spec"]));
        let verdict =
            |index| match causes.iter().find(|[.., message]| message.ends_with(&format!("#{index}#"))) {
                None => "holds",
                Some([.., message]) if message.contains(" rule: #") => "ends in an error",
                Some(_) => "fails",
            };
        (0..lines.len()).map(verdict).collect::<Vec<_>>()
    };
    let (plane, fake) = (ControlPlane::shared(), fake());
    let (real, fake) = (verdicts(plane.client()), verdicts(fake.client()));
    let differing = lines.iter().zip(real.iter().zip(&fake)).filter(|(_, (real, fake))| real != fake);
    assert_eq!(differing.collect::<Vec<_>>(), [], "each rule, on the real server and on the fake");
    assert!(["holds", "fails", "ends in an error"].iter().all(|verdict| real.contains(verdict)));
}

#[test]
fn a_broken_rule_reports_its_message_reason_and_field() {
    let labels = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let spec = json!({"type": "object", "properties": {"size": {"type": "integer"}, "absent": {"type": "string", "maxLength": 9}, "labels": labels}});
    let rules = json!([
        {"rule": "self.size > 9"},
        {"rule": "false", "message": "plain", "reason": "FieldValueForbidden", "fieldPath": ".size"},
        {"rule": "false", "message": "keyed", "reason": "FieldValueRequired", "fieldPath": ".labels['a.b']"},
        {"rule": "false", "message": "unused", "messageExpression": "'size is %d'.format([self.size])"},
        {"rule": "false", "message": "after an error", "messageExpression": "self.absent"},
        {"rule": "false", "message": "after a blank", "messageExpression": "' '"},
    ]);
    let mut schema = with_spec(spec, rules);
    schema["x-kubernetes-validations"] =
        json!([{"rule": "self.metadata.name != 'a' || self.kind != 'Widget'", "message": "root"}]);
    let expected = [
        ["FieldValueInvalid", "<nil>", "root"],
        ["FieldValueInvalid", "spec", "failed rule: self.size > 9"],
        ["FieldValueForbidden", "spec.size", "plain"],
        ["FieldValueRequired", "spec.labels[a.b]", "keyed"],
        ["FieldValueInvalid", "spec", "size is 3"],
        ["FieldValueInvalid", "spec", "after an error"],
        ["FieldValueInvalid", "spec", "after a blank"],
    ];
    on_both(|widgets| {
        widgets.install(&schema);
        let causes = causes(widgets.try_create("a", &json!({"size": 3})));
        assert_eq!(causes.len(), expected.len(), "{causes:?}");
        for ([reason, field, message], expected) in causes.iter().zip(expected) {
            assert_eq!([reason, field], expected[..2]);
            assert!(message.ends_with(expected[2]), "{message}");
        }
        // A value of the wrong type keeps every rule from running.
        assert_eq!(
            faults(widgets.try_create("a", &json!({"size": "3"}))),
            ["Invalid <nil>", "TypeInvalid spec.size"]
        );
    });
}

#[test]
fn a_transition_rule_runs_where_there_is_an_old_value() {
    let rising = json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self >= oldSelf"}]});
    let first_zero = json!({"rule": "oldSelf.hasValue() || self == 0", "optionalOldSelf": true});
    let item = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}, "count": rising}});
    let schema = json!({"type": "object", "properties": {
        "spec": {"type": "object", "properties": {
            "count": rising,
            "later": rising,
            "step": {"type": "integer", "x-kubernetes-validations": [first_zero]},
            "named": {"type": "object", "maxProperties": 9, "additionalProperties": rising},
            "keyed": {"type": "array", "maxItems": 9, "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]},
            "fixed": {
                "type": "object",
                "properties": {"set": {"type": "array", "maxItems": 9, "items": {"type": "integer"}, "x-kubernetes-list-type": "set"}},
                "x-kubernetes-validations": [{"rule": "self == oldSelf"}],
            },
        }},
        "status": {"type": "object", "properties": {"count": rising}},
    }});
    on_both(|widgets| {
        widgets.install(&schema);
        assert_eq!(faults(widgets.try_create("a", &json!({"step": 1}))), ["Invalid spec.step"]);
        let spec = json!({"count": 5, "step": 0, "named": {"a": 5}, "keyed": [{"id": 1, "count": 5}], "fixed": {"set": [1, 2]}});
        widgets.objects.create(widgets.widget("a", &spec)).ok();

        let patch =
            |spec| faults(widgets.objects.with("dryRun", "All").patch("a", MERGE, json!({"spec": spec})));
        assert_eq!(patch(json!({"count": 6, "later": 0, "step": 7, "fixed": {"set": [2, 1]}})), [""; 0]);
        assert_eq!(
            patch(json!({"count": 4, "fixed": {"set": [1]}})),
            ["Invalid spec.count", "Invalid spec.fixed"]
        );
        assert_eq!(patch(json!({"named": {"a": 4, "b": 4}})), ["Invalid spec.named[a]"]);
        assert_eq!(
            patch(json!({"keyed": [{"id": 2, "count": 4}, {"id": 1, "count": 4}]})),
            ["Invalid spec.keyed[1].count"]
        );

        let report =
            |count: u8| faults(widgets.objects.patch("a/status", MERGE, json!({"status": {"count": count}})));
        assert_eq!([report(2), report(1)], [vec![], vec!["Invalid status.count"]]);
    });
}

#[test]
fn an_unchanged_value_is_excused_from_a_new_rule_but_for_transitions_and_errors() {
    let schema = |rules: [&str; 3]| {
        let ruled = |rule| json!({"type": "integer", "x-kubernetes-validations": [{"rule": rule}]});
        let list = json!({"type": "array", "maxItems": 9, "items": ruled(rules[0])});
        let fields = json!({"a": ruled(rules[0]), "b": ruled(rules[1]), "c": ruled(rules[2]), "list": list, "other": ruled("true")});
        json!({"type": "object", "properties": {"spec": {"type": "object", "properties": fields}}})
    };
    on_both(|widgets| {
        widgets.install(&schema(["true"; 3]));
        let spec = json!({"a": 0, "b": 0, "c": 0, "list": [0]});
        widgets.objects.create(widgets.widget("a", &spec)).ok();
        let strict = widgets.definition(&schema(["self > 1", "self > oldSelf", "1 / self == 1"]));
        widgets.definitions.patch(&widgets.name(), MERGE, strict).ok();
        eventually("the new rules are in use", || widgets.try_create("b", &spec).code == 422);

        let patch =
            |spec| faults(widgets.objects.with("dryRun", "All").patch("a", MERGE, json!({"spec": spec})));
        assert_eq!(patch(json!({"other": 1})), ["Invalid spec.b", "Invalid spec.c"]);
        assert_eq!(
            patch(json!({"a": 1, "b": 1, "c": 1, "list": [0, 2]})),
            ["Invalid spec.a", "Invalid spec.list[0]"]
        );
    });
}

#[test]
fn a_rule_that_does_not_compile_is_refused_with_its_definition() {
    let rules = [
        "self.count >",
        "self.cuont > 1",
        "has(self.inner.other)",
        "self.?inner.?other.hasValue()",
        "self.ports.all(p, p.nmae != '')",
        "self.ports[0].nmae != ''",
        "self.template.spec == self.template.spec",
        "count > 1",
        "self.count == '3'",
        "self.ratio == 1",
        "self.nothing == null",
        "self.timeout != '1h'",
    ];
    on_both(|widgets| {
        for rule in rules {
            let definition =
                widgets.definition(&with_spec(sample()["schema"].take(), json!([{"rule": rule}])));
            let field = "spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule";
            let answer = widgets.definitions.with("dryRun", "All").create(definition);
            assert_eq!(faults(answer), [format!("Invalid {field}")], "{rule}");
        }
    });
}

/// The real server refuses all of these definitions, by checks that the fake lacks.
#[test]
fn a_rule_that_the_fake_cannot_evaluate_is_a_gap() {
    let doubled = |step: &str| format!("[self.name]{}.size() > 0", step.repeat(40));
    let cases = [
        ("self.name.shout() == 'A'".to_owned(), "`shout` is unknown"),
        ("self.name".into(), "no boolean"),
        ("self.name > 1".into(), "overload"),
        (doubled(".map(a, a + a)"), "costs too much"),
        (doubled(".map(a, [a, a])"), "costs too much"),
        (doubled(".map(a, a.replace('', a))"), "costs too much"),
    ];
    let fake = fake();
    for (rule, why) in cases {
        let widgets = Widgets::new(&fake.client());
        let spec = json!({"type": "object", "properties": {"name": {"type": "string"}}});
        widgets.install(&with_spec(spec, json!([{"rule": rule}])));
        let status =
            widgets.try_create("a", &json!({"name": "a".repeat(1000)})).refused(501, "NotImplemented");
        let message = status["message"].as_str().unwrap();
        assert!(message.contains(&rule) && message.contains(why), "{message}");
    }
}

#[test]
fn a_deeply_nested_rule_is_run_or_refused() {
    let fake = fake();
    for (open, close) in [("(", ")"), ("[true].all(a, ", ")"), ("", " == true"), ("!(", ")")] {
        let code = |depth| {
            let rule = format!("{}true{}", open.repeat(depth), close.repeat(depth));
            let widgets = Widgets::new(&fake.client());
            let schema = with_spec(json!({"type": "object"}), json!([{"rule": rule}]));
            let defined = widgets.definitions.create(widgets.definition(&schema)).code;
            if defined == 201 { widgets.try_create("a", &json!({})).code } else { defined }
        };
        assert_eq!([code(20), code(5000)], [201, 422], "{open}{close}");
        assert!(matches!(code(94), 201 | 422), "{open}{close}");
    }
}
