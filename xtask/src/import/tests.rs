//! A later import must not break a user's build.

use serde_json::json;

use super::*;

fn import(catalogue: &mut Catalogue, minor: u32, definitions: Value) -> Result<()> {
    let document = json!({"definitions": definitions, "paths": {}});
    merge(catalogue, &Description { release: Release(minor), document })
}

fn refer(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/io.k8s.api.core.v1.{name}")})
}

fn with_text(field: &str) -> Value {
    json!({"properties": {field: {"type": "string"}}})
}

#[test]
fn a_swapped_model_lends_its_fields_to_the_published_one() -> Result<()> {
    let mut catalogue = Catalogue::default();
    for (minor, inner, field) in [(37, "Old", "a"), (38, "New", "b")] {
        let outer = json!({"properties": {"inner": refer(inner)}});
        let inner = format!("io.k8s.api.core.v1.{inner}");
        import(&mut catalogue, minor, json!({"io.k8s.api.core.v1.Outer": outer, inner: with_text(field)}))?;
    }
    assert_eq!(catalogue.models["core.v1.Outer"].fields["inner"].ty, Type::Model("core.v1.Old".into()));
    let old = &catalogue.models["core.v1.Old"];
    assert_eq!(catalogue.removed_in(old.span), None);
    assert_eq!(catalogue.removed_in(old.fields["a"].span), Some(Release(38)));
    assert_eq!(catalogue.removed_in(old.fields["b"].span), None);
    Ok(())
}

#[test]
fn a_name_stays_with_the_model_that_had_it() -> Result<()> {
    let (core, other) = ("io.k8s.api.core.v1.Claim", "io.k8s.api.other.v1.Claim");
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 37, json!({core: with_text("a")}))?;
    import(&mut catalogue, 38, json!({core: with_text("a"), other: with_text("a")}))?;
    import(&mut catalogue, 39, json!({other: with_text("a")}))?;
    assert_eq!(catalogue.models["core.v1.Claim"].name(), "CoreV1Claim");
    assert!(catalogue.models["core.v1.Claim"].names.contains_key("V1Claim"));
    assert_eq!(catalogue.models["other.v1.Claim"].name(), "OtherV1Claim");
    Ok(())
}

#[test]
fn a_name_that_two_legacy_models_had_goes_to_the_older() -> Result<()> {
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 25, json!({"io.k8s.api.flowcontrol.v1.Subject": with_text("a")}))?;
    import(&mut catalogue, 9, json!({"io.k8s.api.rbac.v1.Subject": with_text("a")}))?;
    assert_eq!(catalogue.models["rbac.v1.Subject"].name(), "V1Subject");
    assert_eq!(
        Vec::from_iter(catalogue.models["flowcontrol.v1.Subject"].names.keys()),
        ["FlowcontrolV1Subject"]
    );
    Ok(())
}

#[test]
fn an_old_release_adds_no_field_to_a_current_model() -> Result<()> {
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 37, json!({"io.k8s.api.core.v1.Thing": with_text("new")}))?;
    import(&mut catalogue, 17, json!({"io.k8s.api.core.v1.Thing": with_text("old")}))?;
    let fields: Vec<_> = catalogue.models["core.v1.Thing"].published_fields().map(|(wire, _)| wire).collect();
    assert_eq!(fields, ["new"]);
    Ok(())
}

#[test]
fn an_old_release_makes_no_kind_of_a_current_model() -> Result<()> {
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 37, json!({"io.k8s.api.core.v1.Thing": with_text("a")}))?;
    let kind = json!({
        "properties": {"apiVersion": {"type": "string"}, "kind": {"type": "string"}},
        "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "Thing"}],
    });
    import(&mut catalogue, 8, json!({"io.k8s.api.core.v1.Thing": kind}))?;
    assert_eq!(catalogue.models["core.v1.Thing"].kind, None);
    Ok(())
}

#[test]
fn a_changed_scalar_stops_the_import() -> Result<()> {
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 37, json!({"io.k8s.api.core.v1.Thing": with_text("a")}))?;
    let changed = json!({"io.k8s.api.core.v1.Thing": {"properties": {"a": {"type": "boolean"}}}});
    let error = import(&mut catalogue, 38, changed).unwrap_err();
    assert!(format!("{error:#}").contains("core.v1.Thing.a"), "{error:#}");
    Ok(())
}

/// Each row is of `core.v1`, with spaces for tabs.
fn import_numbers(catalogue: &mut Catalogue, rows: &[&str]) -> Result<()> {
    let rows: String = rows.iter().map(|row| format!("io.k8s.api.core.v1.{row}\n")).collect();
    protobuf::merge(catalogue, &format!("message number json shape type zero\n{rows}").replace(' ', "\t"))
}

fn probe() -> Result<Catalogue> {
    let mut catalogue = Catalogue::default();
    let text = json!({"type": "string"});
    let probe = json!({"properties": {"a": text, "b": text, "c": text}});
    import(&mut catalogue, 37, json!({"io.k8s.api.core.v1.Probe": probe}))?;
    Ok(catalogue)
}

#[test]
fn numbers_reach_through_inlined_messages_and_skip_what_does_not_fit() -> Result<()> {
    let mut catalogue = probe()?;
    let rows = [
        "Probe 1 a one string omitted",
        "Probe 2 (inline) one io.k8s.api.core.v1.Handler kept",
        "Handler 7 b one string kept",
        "Probe 3 c list string kept",
    ];
    import_numbers(&mut catalogue, &rows)?;
    let fields = catalogue.models["core.v1.Probe"].fields.values();
    let numbers: Vec<_> = fields.map(|field| field.protobuf.as_ref().map(ToString::to_string)).collect();
    assert_eq!(numbers, [Some("1?".into()), Some("2.7".into()), None]);
    Ok(())
}

#[test]
fn a_published_number_keeps_its_meaning() -> Result<()> {
    for later in ["Probe 2 a one string kept", "Probe 1 b one string kept", "Probe 1 a one string omitted"] {
        let mut catalogue = probe()?;
        import_numbers(&mut catalogue, &["Probe 1 a one string kept"])?;
        let refusal = import_numbers(&mut catalogue, &[later]).unwrap_err();
        assert!(refusal.to_string().ends_with("but a is published as 1"), "{refusal}");
    }
    Ok(())
}

#[test]
fn the_newest_release_says_what_is_required_and_how_it_merges() -> Result<()> {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let mut keyed = list.clone();
    keyed["x-kubernetes-list-type"] = "map".into();
    keyed["x-kubernetes-list-map-keys"] = json!(["port", "protocol"]);
    let newer = json!({"properties": {"a": keyed}, "required": ["a"], "x-kubernetes-map-type": "atomic"});
    let mut catalogue = Catalogue::default();
    import(&mut catalogue, 38, json!({"io.k8s.api.core.v1.Thing": newer}))?;
    import(&mut catalogue, 37, json!({"io.k8s.api.core.v1.Thing": {"properties": {"a": list}}}))?;
    let thing = &catalogue.models["core.v1.Thing"];
    assert!(thing.is_atomic && thing.fields["a"].is_required);
    assert_eq!(thing.fields["a"].topology.as_deref(), Some("map=port,protocol"));
    Ok(())
}
