//! Custom objects, by their definition's schema.

use kubernetes::{Value, json};

use crate::suite::{wire::*, *};

pub const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

pub fn definition(subject: &Subject, schema: Value) -> Value {
    let group = format!("{}.example.com", subject.namespace);
    let version = json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}});
    json!({"metadata": {"name": format!("widgets.{group}")}, "spec": {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [version],
    }})
}

pub fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

/// The causes of a refusal, as in `Required spec.name, TooLong spec.id`. Empty if the write went through.
pub fn faults(answer: Answer) -> String {
    if answer.code < 300 {
        return String::new();
    }
    let status = answer.refused(422, "Invalid");
    let causes = &status["details"]["causes"];
    let mut faults: Vec<_> = (each(causes, "/reason").iter().zip(each(causes, "/field")))
        .map(|(reason, field)| format!("{} {field}", reason.trim_start_matches("FieldValue")))
        .collect();
    faults.sort();
    faults.dedup();
    faults.join(", ")
}

struct Widgets {
    subject: Subject,
    collection: Collection,
}

impl Widgets {
    fn install(properties: Value) -> Self {
        let subject = Subject::new();
        subject.at(DEFINITIONS).create(definition(&subject, object(properties))).ok();
        let collection = subject.collection(&format!("{}.example.com/v1", subject.namespace), "widgets");
        eventually(|| (collection.list().code == 200).then_some(()));
        Self { subject, collection }
    }

    /// The real server takes a moment to use the new schema.
    fn redefine(&self, properties: Value) {
        let new = definition(&self.subject, object(properties));
        self.subject
            .at(DEFINITIONS)
            .patch(new["metadata"]["name"].as_str().unwrap(), MERGE, new.clone())
            .ok();
    }

    fn widget(&self, spec: Value) -> Value {
        let api_version = format!("{}.example.com/v1", self.subject.namespace);
        json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": "a"}, "spec": spec})
    }

    fn try_spec(&self, spec: Value) -> Answer {
        self.collection.with("dryRun", "All").create(self.widget(spec))
    }
}

/// Each case is the schema of `spec.x`, a value, and the faults expected.
fn check(cases: &[(Value, Value, &str)]) {
    let name = |index| format!("x{index}");
    let fields = cases.iter().enumerate().map(|(index, case)| (name(index), case.0.clone()));
    let widgets = Widgets::install(json!({"spec": object(fields.collect())}));
    let wrong = cases.iter().enumerate().filter_map(|(index, (schema, value, expected))| {
        let actual = faults(widgets.try_spec(json!({name(index): value})))
            .replace(&format!("spec.{}", name(index)), "x");
        (actual != *expected).then(|| format!("{value} as {schema}: {actual:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn each_keyword_has_its_reason_and_its_field() {
    let text = json!({"type": "string"});
    let pair = json!({"a": text, "b": text});
    let either = json!([{"required": ["a"]}, {"required": ["b"]}]);
    let keyed = json!({
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["a", "b"],
        "items": {"type": "object", "required": ["a"], "properties": {"a": text, "b": {"type": "string", "default": "b"}}},
    });
    let set = json!({"type": "array", "items": text, "x-kubernetes-list-type": "set"});
    let embedded = json!({"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true});
    check(&[
        (text.clone(), json!(1), "TypeInvalid x"),
        (json!({"type": "integer"}), json!(1.5), "TypeInvalid x"),
        (json!({"type": "integer"}), json!(2.0), ""),
        (json!({"type": "integer"}), json!(u64::MAX), "TypeInvalid x"),
        (json!({"type": "number"}), json!(1), ""),
        (json!({"x-kubernetes-int-or-string": true}), json!("50%"), ""),
        (json!({"x-kubernetes-int-or-string": true}), json!(true), "TypeInvalid x"),
        (json!({"type": "array", "items": text}), json!(["a", null]), "TypeInvalid x[1]"),
        (json!({"type": "array", "items": {"type": "string", "nullable": true}}), json!([null]), ""),
        (json!({"type": "object", "additionalProperties": text}), json!({"k": 1}), "TypeInvalid x.k"),
        (
            json!({"type": "object", "properties": pair, "required": ["a"]}),
            json!({"a": null}),
            "Required x.a",
        ),
        (json!({"type": "object", "additionalProperties": false}), json!({"k": 1}), "Invalid x"),
        (json!({"type": "string", "enum": ["a"]}), json!("b"), "NotSupported x"),
        (json!({"type": "string", "enum": ["a", null], "nullable": true}), json!(null), "NotSupported x"),
        (json!({"type": "integer", "minimum": 1}), json!(0), "Invalid x"),
        (json!({"type": "integer", "maximum": 1}), json!(1), ""),
        (json!({"type": "integer", "maximum": 1, "exclusiveMaximum": true}), json!(1), "Invalid x"),
        (json!({"type": "integer", "multipleOf": 5}), json!(12), "Invalid x"),
        (json!({"type": "number", "multipleOf": 0.1}), json!(0.3), ""),
        (json!({"type": "string", "maxLength": 2}), json!("éé"), ""),
        (json!({"type": "string", "maxLength": 2}), json!("abc"), "TooLong x"),
        (json!({"type": "string", "minLength": 1}), json!(""), "Invalid x"),
        (json!({"type": "array", "items": text, "minItems": 1}), json!([]), "Invalid x"),
        (json!({"type": "array", "items": text, "maxItems": 1}), json!(["a", "b"]), "TooMany x"),
        (json!({"type": "object", "properties": pair, "minProperties": 1}), json!({}), "Invalid x"),
        (
            json!({"type": "object", "properties": pair, "maxProperties": 1}),
            json!({"a": "", "b": ""}),
            "TooMany x",
        ),
        (json!({"type": "object", "properties": pair, "oneOf": either}), json!({"b": ""}), ""),
        (
            json!({"type": "object", "properties": pair, "oneOf": either}),
            json!({"a": "", "b": ""}),
            "Invalid <nil>",
        ),
        (
            json!({"type": "object", "properties": pair, "anyOf": either}),
            json!({}),
            "Invalid <nil>, Required x.a",
        ),
        (
            json!({"type": "object", "properties": pair, "allOf": either}),
            json!({"a": ""}),
            "Invalid <nil>, Required x.b",
        ),
        (json!({"type": "string", "not": {"enum": ["a"]}}), json!("a"), "Invalid <nil>"),
        (set.clone(), json!(["a", "b", "a", "a"]), "Duplicate x[2]"),
        (
            json!({"type": "object", "additionalProperties": set}),
            json!({"k": ["a", "a"]}),
            "Duplicate x[k][1]",
        ),
        (keyed.clone(), json!([{"a": "a"}, {"a": "a", "b": "c"}]), ""),
        (keyed, json!([{"a": "a"}, {"a": "a", "b": "b"}]), "Duplicate x[1]"),
        (embedded.clone(), json!({"apiVersion": "v1", "kind": "Pod"}), ""),
        (embedded.clone(), json!({}), "Required x.apiVersion, Required x.kind"),
        (
            embedded.clone(),
            json!({"apiVersion": "a/b/c", "kind": "a b"}),
            "Invalid x.apiVersion, Invalid x.kind",
        ),
        (
            embedded,
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a/b", "labels": {"a": "?"}}}),
            "Invalid x.metadata.labels, Invalid x.metadata.name",
        ),
    ]);
}

/// Each row is the keyword's value, the texts that pass and the texts that do not, separated by `|`.
fn check_texts(keyword: &str, fault: &str, rows: &[[&str; 3]]) {
    let cases = rows.iter().flat_map(|[value, good, bad]| {
        let texts = good.split('|').map(|text| (text, "")).chain(bad.split('|').map(|text| (text, fault)));
        texts.map(move |(text, expected)| (json!({"type": "string", keyword: value}), json!(text), expected))
    });
    check(&cases.collect::<Vec<_>>());
}

#[test]
fn patterns_are_in_the_dialect_of_go() {
    check_texts(
        "pattern",
        "Invalid x",
        &[
            ["b", "abc", "a"],
            [r"^\d+\s\w$", "12 _", "١ a|1\u{a0}a|1 é"],
            [r"^\D\W\S$", "١é\u{a0}", "1é."],
            [r"^\p{L}\pN\p{^Greek}$", "é1a", "11a|a1α"],
            [r"^[\w-.]+$", "a-b.c", "a/b"],
            [r"^[^\W_]$", "a", "_|é"],
            [r"^[]a[&&~~-]+$", "][&~-a", "b"],
            [r"^[+--]$", ",", "."],
            [r"^[[:alpha:]]$", "a", "é"],
            [r"^a{,2}{b}$", "a{,2}{b}", "a"],
            [r"^a{2,3}?$", "aa", "a"],
            [r"^\Qa.b\E\<\/\101\x42$", "a.b</AB", "axb</AB"],
            [r"(?i)^é\b", "Éa", "é"],
            [r"^(?P<n>a)$", "a", "a\n"],
        ],
    );
}

#[test]
fn formats_are_checked() {
    check_texts(
        "format",
        "TypeInvalid x",
        &[
            ["bsonobjectid", "507f1f77bcf86cd799439011", "507f"],
            ["byte", "aGk=|aGk+", "aGk|a===|a-k=|"],
            ["cidr", "10.0.0.1/8|010.0.0.0/8|::/0", "10.0.0.0|10.0.0.0/33|::/129"],
            ["creditcard", "4111 1111 1111 1111", "4111 1111 1111 1112"],
            ["date", "2024-02-29", "2023-02-29|2024-2-1|"],
            [
                "date-time",
                "2024-01-01T10:00:00Z|2024-01-01t10:00:00.5-02:00",
                "2024-01-01|2024-01-01T10:00:00|2024-01-01T24:00:00Z|",
            ],
            ["duration", "1h30m|-1.5s|0|3 days|2w|P1D", "1|1y|soon|"],
            ["email", "a@b|Ann <a.b@example.com>", "a|a@|a b@c|a..b@c"],
            ["hexcolor", "#fff|A0b1C2", "#ffff"],
            ["hostname", "a|a-b|my-host.example.com|É.org", "my-host|a.b|a..com|-a.com|a_b.com|10.0.0.1|"],
            ["ipv4", "10.0.0.1|010.0.0.1|::ffff:10.0.0.1", "10.0.0|10.0.0.256|::1"],
            ["ipv6", "::1|::ffff:10.0.0.1", "10.0.0.1|fe80::1%eth0|:::"],
            ["isbn", "0-8044-2957-X|978-0306406157", "0-8044-2957-1|978-0306406158"],
            ["mac", "00:1a:2B:3c:4d:5e|001a.2b3c.4d5e", "00:1a:2b:3c:4d|00:1a-2b:3c:4d:5e"],
            ["rgbcolor", "rgb(0, 128,255)", "rgb(0,0,256)|rgb(00,0,0)"],
            ["ssn", "123-45-6789|123 45 6789", "123456789"],
            [
                "uri",
                "https://a:1/b?c|/path|mailto:a@b|http://[::1]",
                "example.com|http://a b|http://a:b|/%zz|",
            ],
            ["uuid", "123e4567-e89b-12d3-a456-426614174000|123E4567E89B12D3A456426614174000", "123e4567"],
            ["uuid4", "123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"],
        ],
    );
    check(&[(json!({"type": "string", "format": "unheard-of"}), json!("a"), "")]);
}

#[test]
fn defaults_fill_what_is_absent_or_wrongly_null() {
    let one = json!({"type": "integer", "default": 1});
    let widgets = Widgets::install(json!({
        "spec": object(json!({
            "absent": one, "null": one, "zero": one,
            "nullable": {"type": "integer", "default": 1, "nullable": true},
            "plain": {"type": "integer"},
            "nested": {"type": "object", "default": {}, "properties": {"a": one}},
            "unset": object(json!({"a": one})),
            "list": {"type": "array", "items": one},
            "map": {"type": "object", "additionalProperties": one},
        })),
        "status": {"type": "object", "default": {"a": 2}, "properties": {"a": one}},
    }));
    let sent = json!({"null": null, "zero": 0, "nullable": null, "plain": null, "list": [null, 2], "map": {"k": null}});
    let created = widgets.collection.create(widgets.widget(sent)).ok();
    let expected = json!({"absent": 1, "null": 1, "zero": 0, "nullable": null, "nested": {"a": 1}, "list": [1, 2], "map": {"k": 1}});
    assert_eq!((&created["spec"], &created["status"]), (&expected, &json!({"a": 2})));

    let patched = widgets.collection.patch("a", MERGE, json!({"spec": {"absent": null}})).ok();
    assert_eq!((&patched["spec"], &patched["metadata"]["generation"]), (&expected, &json!(1)));
}

#[test]
fn a_map_of_anything_and_embedded_metadata_are_pruned() {
    let embedded = json!({"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true});
    let widgets = Widgets::install(
        json!({"spec": object(json!({"map": {"type": "object", "additionalProperties": true}, "pod": embedded}))}),
    );
    let pod = |metadata| json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});

    let stored = widgets
        .try_spec(json!({"map": {"a": 1, "b": {"c": 1}}, "pod": pod(json!({"name": "a", "typo": 1}))}))
        .ok();
    assert_eq!(stored["spec"], json!({"map": {"a": 1, "b": {}}, "pod": pod(json!({"name": "a"}))}));
    widgets.try_spec(json!({"pod": pod(json!({"labels": 1}))})).refused(400, "BadRequest");
}

#[test]
fn a_read_follows_the_definition_as_it_is_now() {
    let widgets = Widgets::install(json!({"spec": object(json!({"old": {"type": "integer"}}))}));
    let created = widgets.collection.create(widgets.widget(json!({"old": 1}))).ok();
    widgets.redefine(json!({"spec": object(json!({"new": {"type": "integer", "default": 2}}))}));

    let read =
        eventually(|| Some(widgets.collection.get("a").ok()).filter(|read| read["spec"] != created["spec"]));
    assert_eq!((&read["spec"], version(&read)), (&json!({"new": 2}), version(&created)));
    assert_eq!(widgets.collection.list().ok()["items"][0]["spec"], read["spec"]);
}

#[test]
fn a_status_is_validated_through_its_subresource() {
    let part = object(json!({"size": {"type": "integer", "minimum": 0}}));
    let widgets = Widgets::install(json!({"spec": part, "status": part}));
    let mut widget = widgets.widget(json!({}));
    widget["status"] = json!({"size": -1});
    widgets.collection.create(widget).ok();

    let both = json!({"spec": {"size": -1}, "status": {"size": -1}});
    assert_eq!(faults(widgets.collection.patch("a/status", MERGE, both.clone())), "Invalid status.size");
    assert_eq!(faults(widgets.collection.patch("a", MERGE, both)), "Invalid spec.size");
}

#[test]
fn an_update_may_keep_what_a_stricter_schema_forbids() {
    let schema = |max: u8| {
        let text = json!({"type": "string", "maxLength": max});
        let item = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}, "text": text}});
        json!({"spec": object(json!({
            "text": text,
            "other": text,
            "atomic": {"type": "array", "items": text},
            "keyed": {"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]},
        }))})
    };
    let widgets = Widgets::install(schema(9));
    let spec = json!({"text": "long", "atomic": ["long"], "keyed": [{"id": 1, "text": "long"}]});
    widgets.collection.create(widgets.widget(spec.clone())).ok();
    widgets.redefine(schema(1));
    eventually(|| (widgets.try_spec(spec.clone()).code == 422).then_some(()));

    let patch =
        |spec| faults(widgets.collection.with("dryRun", "All").patch("a", MERGE, json!({"spec": spec})));
    assert_eq!(patch(json!({"other": "a"})), "");
    assert_eq!(patch(json!({"text": "longer"})), "TooLong spec.text");
    assert_eq!(patch(json!({"atomic": ["long", "a"]})), "TooLong spec.atomic[0]");
    assert_eq!(patch(json!({"keyed": [{"id": 2}, {"id": 1, "text": "long"}]})), "");
    assert_eq!(patch(json!({"keyed": [{"id": 2, "text": "long"}]})), "TooLong spec.keyed[0].text");
}
