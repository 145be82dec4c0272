//! The Python client's rules for turning OpenAPI names into its own.

use heck::ToSnakeCase;

pub use field_names::{field, field_stem};

// By path, as `xtask` must build while the library that the generator needs does not.
#[path = "../../codegen/src/field_names.rs"]
mod field_names;

/// `io.k8s.api.core.v1.Pod` is `core.v1.Pod`, and `io.k8s.apimachinery.pkg.version.Info` is `version.Info`.
pub fn definition(reference: &str) -> String {
    let parts: Vec<&str> = reference.rsplit(['.', '/']).take(3).collect();
    match parts[..] {
        [name, package, "pkg" | "util" | "api"] => format!("{package}.{name}"),
        [name, version, group] => format!("{group}.{version}.{name}"),
        _ => reference.into(),
    }
}

/// `core.v1.Event` is `V1Event`.
pub fn short_model(definition: &str) -> String {
    let parts: Vec<&str> = definition.split('.').collect();
    parts[parts.len().saturating_sub(2)..].iter().map(|part| capitalised(part)).collect()
}

/// `core.v1.Event` is `CoreV1Event`.
pub fn qualified_model(definition: &str) -> String {
    definition.split('.').map(capitalised).collect()
}

/// The class and the method of an operation.
pub fn method(tag: &str, operation_id: &str) -> (String, String) {
    let group: String = tag.split('_').map(capitalised).collect();
    (format!("{group}Api"), operation_id.replacen(&group, "", 1).to_snake_case())
}

/// The other spellings that someone may search for: the wire name, and those of Python clients.
pub fn field_aliases(wire: &str) -> Vec<String> {
    let (rust, stem) = (field(wire), field_stem(wire));
    let mut aliases = vec![wire.to_owned(), wire.to_snake_case()];
    if ["continue", "except", "exec", "from", "not"].contains(&stem.as_str()) {
        aliases.push(format!("_{stem}"));
    }
    aliases.dedup();
    aliases.retain(|alias| *alias != rust);
    aliases
}

/// `CoreV1Api` is in the file `core_v1`.
pub fn class_file(class: &str) -> String {
    class.trim_end_matches("Api").to_snake_case()
}

fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(chars).collect()
}

#[test]
fn names_follow_python() {
    assert_eq!(field("podIPs"), "pod_ips");
    assert_eq!(field_aliases("podIPs"), ["podIPs", "pod_i_ps"]);
    assert_eq!(field("$ref"), "ref_");
    assert_eq!(field("x-kubernetes-list-type"), "x_kubernetes_list_type");
    assert_eq!(short_model(&definition("#/definitions/io.k8s.apimachinery.pkg.version.Info")), "VersionInfo");
    assert_eq!(method("version", "getCodeVersion"), ("VersionApi".into(), "get_code".into()));
}
