//! For each kind of Rust type: the server keeps what serde writes, and refuses what serde could not read.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    num::NonZeroU8,
};

use cluster_tests::ControlPlane;
use kubernetes::{
    Value,
    client::*,
    crd::{self, Definition},
    dynamic::Resources,
    json,
    schemars::{self, JsonSchema},
};
use serde::{Deserialize, Serialize};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)] $item)* };
}

types! {
    enum Plain { A, B }
    enum External { /** Waits. */ After(u8), Between { from: u8, to: u8 } }
    enum Mixed { Never, After(u8), Between { from: u8, to: u8 } }
    #[serde(tag = "type")]
    enum Internal { Off, Git { url: String, #[serde(default = "seven")] depth: u8 }, Web { url: u8, mode: Option<Plain> } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Text(String), Pair { a: u8 }, List(Vec<u8>), Nothing }
    #[serde(untagged)]
    enum Untagged { Flag(bool), Number(u8), Text(String), List(Vec<String>), Pair { a: u8 } }
    #[serde(untagged)]
    enum PortOrName { Port(u16), Name(String) }
    struct Base { id: u8 }
    struct Flat { name: String, #[serde(flatten)] base: Base, #[serde(flatten)] source: Internal }
    struct FlatOption { name: String, #[serde(flatten)] when: Option<External> }
    struct Open { name: String, #[serde(flatten)] rest: BTreeMap<String, Value> }
    #[serde(deny_unknown_fields)]
    struct Defaults { #[serde(default = "seven")] a: u8, #[serde(default)] b: Vec<u8>, c: Option<u8> }
    struct Wrapper(Option<Plain>);
    struct Tree { name: String, #[schemars(with = "Value")] children: Vec<Tree> }
    struct Ranges { #[schemars(range(min = 1, max = 5))] a: i32, #[schemars(length(max = 2), pattern("^a"))] b: String }
    struct Sets { #[schemars(transform = crd::list_set())] a: Vec<u8> }
}

fn seven() -> u8 {
    7
}

/// A field for each type, the values that it reads, and those that it does not.
macro_rules! cases {
    ($($field:ident: $ty:ty, $good:tt, $bad:tt;)*) => {
        types! {
            struct Spec { $(#[serde(default, skip_serializing_if = "Vec::is_empty")] $field: Vec<$ty>,)* }
        }

        fn cases() -> Vec<(&'static str, Value, Value)> {
            vec![$((stringify!($field), json!($good), json!($bad)),)*]
        }
    };
}

cases! {
    byte: u8, [0, 255], [-1, 256, 1.5, "1", null];
    signed: i32, [-2147483648_i64, 2147483647], [2147483648_i64];
    unsigned: u32, [4294967295_i64], [-1, 4294967296_i64];
    wide: u64, [(i64::MAX)], [-1];
    non_zero: NonZeroU8, [1], [0];
    float: f64, [1.5, -2], ["1"];
    letter: char, ["é"], ["", "ab"];
    address: IpAddr, ["10.0.0.1", "::1"], [1];
    option: Option<String>, ["a", null], [1];
    plain: Plain, ["A", "B"], ["C", null];
    optional_plain: Wrapper, ["A", null], ["C"];
    external: External, [{"After": 1}, {"Between": {"from": 1, "to": 2}}],
        [{}, "After", {"After": 1, "Between": {"from": 1, "to": 2}}, {"Between": {"from": 1}}];
    mixed: Option<Mixed>, ["Never", {"After": 1}, {"Between": {"from": 1, "to": 2}}, null],
        ["After", 1, [], {}, {"After": "1"}, {"After": 1, "other": 1}];
    internal: Internal, [{"type": "Off"}, {"type": "Git", "url": "a"}, {"type": "Web", "url": 1}, {"type": "Web", "url": 1, "mode": "A"}],
        [{}, {"type": "Ftp"}, {"type": "Git"}, {"type": "Git", "url": 1}, {"type": "Web", "url": "a"}, {"type": "Web", "url": 256}];
    adjacent: Adjacent, [{"t": "Text", "c": "a"}, {"t": "Pair", "c": {"a": 1}}, {"t": "List", "c": [1]}, {"t": "Nothing"}],
        [{"t": "Text", "c": 1}, {"t": "Pair", "c": {}}, {"t": "List", "c": ["a"]}, {"t": "Text"}];
    untagged: Untagged, [true, 1, "a", ["a"], {"a": 1}], [256, [1, 2], {}];
    port: PortOrName, [80, "http"], [65536, true];
    flat: Flat, [{"name": "a", "id": 1, "type": "Git", "url": "b"}], [{"name": "a", "type": "Off"}, {"name": "a", "id": 1}];
    flat_option: FlatOption, [{"name": "a"}, {"name": "a", "After": 1}], [{"After": 1}];
    open: Open, [{"name": "a", "more": {"b": [null]}}], [{"more": 1}];
    defaults: Defaults, [{}, {"a": 1, "b": [2], "c": 3}], [{"a": 256}];
    map: BTreeMap<String, BTreeMap<String, Option<u8>>>, [{"a": {"b": 1, "c": null}}], [{"a": 1}];
    numbered: BTreeMap<u8, String>, [{"1": "a"}], [{"1": 1}];
    tuple: (String, u8), [["a", 1]], [["a"], ["a", true]];
    any: Value, [null, 1, {"a": [null]}], [];
    unit: (), [null], [];
    tree: Tree, [{"name": "a", "children": [{"name": "b", "children": []}]}], [{"children": []}];
    bytes: ByteString, ["YQ=="], ["?"];
    quantity: Quantity, ["1.5Gi", "1e3", "500m"], [true];
    schema: V1JSONSchemaProps, [{"type": "object", "properties": {"a": {"not": {"type": "string"}}}}], [1];
    set: BTreeSet<String>, [["a", "b"]], [[1]];
    ranges: Ranges, [{"a": 5, "b": "ab"}], [];
    sets: Sets, [{"a": [1, 2]}], [];
}

kubernetes::custom_resource! {
    #[kind("schemas.example.com/v1", "Case", "cases", Cluster)]
    struct Case { spec: Spec }
}

#[test]
fn the_server_agrees_with_serde() {
    let plane = ControlPlane::shared();
    let client = plane.client();
    Definition::of::<Case>().install(&client).call().unwrap();
    let (typed, raw) = (Resources::<Case>::new(&client), crate::untyped::<Case>(&client));
    let create = |spec: &Value| {
        let object = json!({"metadata": {"name": "case"}, "spec": spec});
        raw.create(object)
            .field_validation("Strict")
            .dry_run("All")
            .call()
            .map(|stored| stored["spec"].clone())
    };
    let read = |spec: &Value| Spec::deserialize(spec);

    for (field, good, bad) in cases() {
        for spec in good.as_array().unwrap().iter().map(|value| json!({field: [value]})) {
            let expected = read(&spec).unwrap();
            let stored = create(&spec).unwrap_or_else(|error| panic!("{spec}: {error}"));
            assert_eq!(read(&stored).unwrap(), expected, "{spec}");
            let applied = typed.apply(Case::new("case", expected.clone())).dry_run("All").call();
            assert_eq!(applied.unwrap_or_else(|error| panic!("{spec}: {error}")).spec, expected);
        }
        for spec in bad.as_array().unwrap().iter().map(|value| json!({field: [value]})) {
            assert!(read(&spec).is_err(), "serde reads {spec}");
            assert_eq!(create(&spec).map_err(|error| error.status()), Err(Some(422)), "{spec}");
        }
    }
    // What serde alone would read.
    for spec in [
        json!({"set": [["a", "a"]]}),
        json!({"sets": [{"a": [1, 1]}]}),
        json!({"ranges": [{"a": 6, "b": "a"}]}),
        json!({"ranges": [{"a": 1, "b": "b"}]}),
        json!({"ranges": [{"a": 1, "b": "abc"}]}),
    ] {
        assert_eq!(create(&spec).map_err(|error| error.status()), Err(Some(422)), "{spec}");
    }
    let defaulted = create(&json!({"defaults": [{}], "internal": [{"type": "Off"}]})).unwrap();
    assert_eq!(defaulted, json!({"defaults": [{"a": 7, "b": []}], "internal": [{"type": "Off"}]}));
}
