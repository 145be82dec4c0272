//! Identifiers from any text, each unique in its scope.

use std::collections::HashMap;

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::field_names;

/// What every model has. A getter named `clone` would hide the trait's method.
const METHODS: [&str; 4] = ["clone", "new", "unknown_fields", "unknown_fields_mut"];
const KIND_METHODS: [&str; 7] =
    ["api_version", "with_api_version", "kind", "with_kind", "metadata", "with_metadata", "metadata_mut"];

/// The names in use, each with the last number that was added to it.
#[derive(Default)]
pub struct Scope(HashMap<String, usize>);

impl Scope {
    /// Takes `name` if it is free.
    pub fn take(&mut self, name: &str) -> Option<String> {
        (!self.0.contains_key(name)).then(|| {
            self.0.insert(name.into(), 1);
            name.into()
        })
    }

    /// Takes `name`, or else the first free one of `name2`, `name3` and so on, with `separator` in between.
    pub fn unique(&mut self, name: &str, separator: &str) -> String {
        let mut candidate = name.to_owned();
        loop {
            if let Some(taken) = self.take(&candidate) {
                return taken;
            }
            let number = self.0.entry(name.into()).or_insert(1);
            *number += 1;
            candidate = format!("{}{separator}{number}", name.trim_end_matches('_'));
        }
    }

    /// Every name that is free is taken before any is numbered, so that none loses its place to a numbered one.
    fn unique_all(&mut self, names: &[String]) -> Vec<String> {
        let taken: Vec<Option<String>> = names.iter().map(|name| self.take(name)).collect();
        names.iter().zip(taken).map(|(name, taken)| taken.unwrap_or_else(|| self.unique(name, "_"))).collect()
    }
}

#[derive(Clone, Default)]
pub struct Accessors {
    /// Also the field's name.
    pub getter: String,
    pub setter: String,
    pub mutable: String,
}

/// The names for the fields of one model, in the order of `wires`.
pub fn accessors(wires: &[&str], is_kind: bool) -> Vec<Accessors> {
    let mut scope = Scope::default();
    for name in METHODS.iter().chain(KIND_METHODS.iter().filter(|_| is_kind)) {
        scope.take(name);
    }
    // Of `podIP` and `pod-ip`, the usual spelling gets the plain name.
    let mut order: Vec<usize> = (0..wires.len()).collect();
    order.sort_by_key(|&index| {
        let wire = wires[index];
        (
            !wire.chars().all(|c| c.is_ascii_alphanumeric()),
            !wire.starts_with(|c: char| c.is_ascii_lowercase()),
        )
    });
    let getters = scope.unique_all(&order.iter().map(|&index| field(wires[index])).collect::<Vec<_>>());
    let mut derive = |name: fn(&str) -> String| {
        scope.unique_all(&getters.iter().map(|getter| name(getter.trim_end_matches('_'))).collect::<Vec<_>>())
    };
    let setters = derive(|stem| format!("with_{}", stem.trim_start_matches('_')));
    let mutables = derive(|stem| format!("{stem}_mut"));

    let mut all = vec![Accessors::default(); wires.len()];
    for (index, (getter, (setter, mutable))) in
        order.into_iter().zip(getters.into_iter().zip(setters.into_iter().zip(mutables)))
    {
        all[index] = Accessors { getter, setter, mutable };
    }
    all
}

fn field(wire: &str) -> String {
    match field_names::field(&ascii(wire)) {
        name if name.is_empty() => "field".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
        name if METHODS.contains(&name.as_str()) => name + "_",
        name => name,
    }
}

/// A kind as it is spelled, where Rust allows that.
pub fn kind(kind: &str) -> String {
    let name: String = kind.split(|c: char| !c.is_ascii_alphanumeric()).map(capitalised).collect();
    match name.as_str() {
        "Self" => "SelfKind".into(),
        _ if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        _ => format!("Kind{name}"),
    }
}

/// A kind whose name a kind of another group has too: `CertManagerIoCertificate`.
pub fn kind_in_group(group: &str, name: &str) -> String {
    kind(&format!("{group}.{name}"))
}

/// The type of a field, after the type that holds it: `CertificateSpecIssuerRef`.
pub fn nested(parent: &str, wire: &str) -> String {
    match format!("{parent}{}", field_names::field_stem(&ascii(wire)).to_upper_camel_case()) {
        name if name == parent => name + "Field",
        name => name,
    }
}

/// A version's module. Only the usual names stay, as `std` or `type` would do harm.
pub fn module(version: &str) -> String {
    let name = ascii(version).to_snake_case();
    let is_usual = name.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_usual { name } else { format!("version_{name}") }
}

/// The compiler warns of much that Unicode allows in an identifier.
fn ascii(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii(), "_")
}

fn capitalised(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(chars).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn fields_get_pythons_names_and_the_usual_spelling_comes_first() {
        let wires = ["pod-ips", "podIPs", "type", "3d", "名前", "new", "withType", "pod_ips_2", "Kind"];
        let names = accessors(&wires, true);
        let getters: Vec<&str> = names.iter().map(|it| it.getter.as_str()).collect();
        assert_eq!(
            getters,
            ["pod_ips_3", "pod_ips", "type_", "_3d", "field", "new_", "with_type", "pod_ips_2", "kind_2"]
        );
        assert_eq!(
            [&names[2].setter, &names[3].setter, &names[2].mutable],
            ["with_type_2", "with_3d", "type_mut"]
        );
    }

    #[test]
    fn any_names_give_distinct_identifiers() {
        let parts =
            ["a", "A", "_", "-", "2", "with", "mut", "Mut", "self", "new", "kind", "é", "s", "unknownFields"];
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..300 {
            let mut wire =
                || (0..random.usize(..4)).map(|_| parts[random.usize(..parts.len())]).collect::<String>();
            let wires: Vec<String> = (0..30).map(|_| wire()).collect();
            let mut seen: HashSet<String> =
                METHODS.iter().chain(&KIND_METHODS).map(|it| (*it).into()).collect();
            for it in accessors(&wires.iter().map(String::as_str).collect::<Vec<_>>(), true) {
                for name in [it.getter, it.setter, it.mutable] {
                    assert!(name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_')), "{name}");
                    assert!(
                        !name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains("__"),
                        "{name}"
                    );
                    assert!(
                        !["", "_", "self", "mut"].contains(&name.as_str()) && seen.insert(name.clone()),
                        "{name}"
                    );
                }
            }
        }
    }
}
