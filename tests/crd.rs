//! Definitions from Rust types, without a server. The cluster suite has a real one judge their schemas.

use kubernetes::{
    Value,
    client::*,
    crd::{self, Definition},
    json,
    schemars::{self, JsonSchema},
};
use serde::{Deserialize, Serialize};

macro_rules! types {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)] $item)* };
}

/// The definition of a kind with that spec.
macro_rules! definition {
    ($spec:ty) => {{
        kubernetes::custom_resource! {
            #[kind("example.com/v1", "Thing", "things", Cluster)]
            struct Thing { spec: $spec }
        }
        Definition::of::<Thing>()
    }};
}

types! {
    /// Of the type.
    struct BackupSpec {
        /// Of the field.
        mode: Mode,
        days: Option<u32>,
        since: Option<kubernetes::chrono::DateTime<kubernetes::chrono::Utc>>,
    }
    /// Of the enum.
    enum Mode { /** All of it. */ Full, /** The changes. */ Partial }
    struct BackupStatus { done: bool, conditions: Vec<V1Condition> }
}

kubernetes::custom_resource! {
    /// A copy
    /// of a database.
    #[kind("example.com/v1", "Backup", "backups", Namespaced)]
    #[derive(PartialEq)]
    struct Backup { spec: BackupSpec, status: BackupStatus }
}

fn version(definition: Definition) -> Value {
    json!(definition.build().unwrap())["spec"]["versions"][0].take()
}

fn refusal(definition: Definition) -> String {
    definition.build().unwrap_err().to_string()
}

#[test]
fn a_declared_kind_writes_its_type_and_reads_itself_back() {
    let mut backup = Backup::new("nightly", BackupSpec { mode: Mode::Full, days: Some(7), since: None });
    backup.metadata_mut().namespace = Some("shop".into());
    let (metadata, spec) =
        (json!({"name": "nightly", "namespace": "shop"}), json!({"mode": "Full", "days": 7, "since": null}));
    assert_eq!(
        json!(backup),
        json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": metadata, "spec": spec})
    );

    backup.status = Some(BackupStatus { done: true, conditions: Vec::new() });
    assert_eq!(Backup::deserialize(json!(backup)).unwrap(), backup);
    assert_eq!((Backup::PLURAL, Backup::NAMESPACED, backup.metadata().name()), ("backups", true, "nightly"));
}

#[test]
fn doc_comments_become_descriptions() {
    let schema = version(Definition::of::<Backup>())["schema"]["openAPIV3Schema"].take();
    let spec = &schema["properties"]["spec"];
    assert_eq!([&schema["description"], &spec["description"]], ["A copy\nof a database.", "Of the type."]);
    let description = "Of the field.\n\n- `Full`: All of it.\n- `Partial`: The changes.";
    assert_eq!(
        spec["properties"]["mode"],
        json!({"type": "string", "enum": ["Full", "Partial"], "description": description})
    );
}

#[test]
fn only_a_kind_with_a_status_has_that_subresource() {
    assert_eq!(version(Definition::of::<Backup>())["subresources"], json!({"status": {}}));
    assert_eq!(version(definition!(String))["subresources"], json!({}));
}

#[test]
fn a_column_gets_the_type_of_its_field() {
    for (path, expected) in [
        (".spec.days", "integer"),
        (".spec.mode", "string"),
        (".spec.since", "date"),
        (".status.done", "boolean"),
        (".status.conditions[?(@.type==\"a.b/Ready\")].lastTransitionTime", "date"),
        (".status.conditions[0].observedGeneration", "integer"),
        (".metadata.creationTimestamp", "date"),
        (".metadata.generation", "integer"),
        (".metadata.labels.app\\.kubernetes\\.io/name", "string"),
    ] {
        let columns =
            version(Definition::of::<Backup>().column("A", path))["additionalPrinterColumns"].take();
        assert_eq!(columns, json!([{"name": "A", "jsonPath": path, "type": expected}]));
    }
}

#[test]
fn a_path_that_leads_nowhere_is_refused() {
    let backup = Definition::of::<Backup>;
    let expected = "cannot define Backup: the path `.spec.day` leads nowhere: there is no field `day`";
    assert_eq!(refusal(backup().column("Days", ".spec.day")), expected);
    assert_eq!(refusal(backup().scale(".spec.day", ".status.done")), expected);
    assert!(refusal(backup().column("Days", "spec.days")).contains("must start with a dot"));
}

#[test]
fn what_cannot_be_expressed_is_an_error_that_names_the_type() {
    types! {
        struct Outer { tree: Tree }
        struct Tree { children: Vec<Branch> }
        enum Branch { Leaf, Fork(Box<Tree>) }
        enum Never {}
        struct Keyed { #[schemars(transform = crd::list_map(&["id"]))] list: Vec<V1Condition> }
        #[serde(tag = "type")]
        enum Ruled { A { #[schemars(transform = crd::rule("self > 0", "no"))] size: u8 }, B { size: u8 } }
        #[schemars(extend("if" = {"required": ["a"]}))]
        struct Conditional { a: u8 }
    }
    for (definition, expected) in [
        (definition!(Outer), "the type `Tree` contains itself"),
        (definition!(Never), "the type `Never` has no possible value"),
        (definition!(Keyed), "the type `Keyed` has a list whose key `id` is no scalar field"),
        (definition!(Ruled), "the type `Ruled` has a CEL rule that holds for only some of its variants"),
        (definition!(Conditional), "the type `Conditional` has `if` in its schema"),
    ] {
        let refusal = refusal(definition);
        assert!(refusal.contains(expected), "{refusal}");
    }
}

#[test]
fn a_resource_written_by_hand_has_a_definition_too() {
    types! {
        struct Flag { metadata: V1ObjectMeta, enabled: bool }
    }
    impl Resource for Flag {
        const API_VERSION: &'static str = "example.com/v2";
        const KIND: &'static str = "Flag";
        const PLURAL: &'static str = "flags";
        const NAMESPACED: bool = false;

        fn metadata(&self) -> &V1ObjectMeta {
            &self.metadata
        }
    }
    let text = json!({"type": "string"});
    let properties = json!({"apiVersion": text, "kind": text, "metadata": {"type": "object"}, "enabled": {"type": "boolean"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["enabled"]});
    assert_eq!(version(Definition::of::<Flag>())["schema"]["openAPIV3Schema"], schema);
}
