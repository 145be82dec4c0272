//! Paths, errors and the ways to send.

use std::io::Read;

use cluster_tests::{Crd, client, unique_name};
use kubernetes::{Value, client::*, json};

use crate::{config_map, named, setup};

#[test]
fn create_read_replace_and_delete() {
    let (v1, ns) = setup();
    let created = v1.create_namespaced_config_map(ns.name(), config_map("a")).call_with_http_info().unwrap();
    assert_eq!((created.status, created.headers.get("Content-Type")), (201, Some("application/json")));

    let read = v1.read_namespaced_config_map("a", ns.name());
    assert_eq!(read.clone().call().unwrap(), created.data);
    assert_eq!(read.clone().call_as::<Value>().unwrap(), json!(created.data));
    let mut text = String::new();
    read.clone().pretty("true").call_raw().unwrap().read_to_string(&mut text).unwrap();
    assert!(text.contains("\n  \"kind\": \"ConfigMap\""), "{text}");

    let changed = created.data.with_data([("key", "new")]);
    assert_eq!(
        v1.replace_namespaced_config_map("a", ns.name(), &changed).call().unwrap().data()["key"],
        "new"
    );
    let stale = v1.replace_namespaced_config_map("a", ns.name(), &changed).call().unwrap_err();
    assert!(stale.is_conflict() && !stale.is_already_exists(), "{stale}");
    let taken = v1.create_namespaced_config_map(ns.name(), config_map("a")).call().unwrap_err();
    assert!(taken.is_already_exists() && !taken.is_conflict(), "{taken}");

    v1.delete_namespaced_config_map("a", ns.name()).call().unwrap();
    assert_eq!(read.clone().call_optional().unwrap(), None);
    let expected = format!(
        r#"GET /api/v1/namespaces/{}/configmaps/a: 404 NotFound: configmaps "a" not found"#,
        ns.name()
    );
    assert_eq!(format!("{:?}", read.call().unwrap_err()), expected);
}

#[test]
fn odd_names_reach_their_object() {
    let (_, ns) = setup();
    let rbac = RbacAuthorizationV1Api::new(&client());
    for name in ["system:controller:x", "a b", "a+b", "a?watch=1", "a#b", "größe-😀"] {
        rbac.create_namespaced_role(ns.name(), V1Role::new().with_metadata(named(name))).call().unwrap();
        assert_eq!(rbac.read_namespaced_role(name, ns.name()).call().unwrap().metadata().name(), name);
    }
    assert_eq!(rbac.read_namespaced_role("a%2Fb", ns.name()).call().unwrap_err().status(), Some(400));
}

#[test]
fn an_unknown_path_is_an_error_even_when_optional() {
    let (_, ns) = setup();
    let (crd, custom) = (Crd::install(), CustomObjectsApi::new(&client()));
    for (group, plural) in [("absent.example.com", "widgets"), (crd.group(), "gadgets"), ("apps", "gadgets")]
    {
        let error = custom
            .get_namespaced_custom_object(group, "v1", ns.name(), plural, "a")
            .call_optional()
            .unwrap_err();
        assert!(error.is_not_found(), "{error}");
        assert!(
            custom
                .delete_namespaced_custom_object(group, "v1", ns.name(), plural, "a")
                .call_optional()
                .is_err()
        );
    }
    let plain = custom.list_cluster_custom_object("absent.example.com", "v1", "widgets").call().unwrap_err();
    assert!(plain.api_status().is_none() && plain.to_string().contains("404 page not found"), "{plain}");
    let absent = custom.get_namespaced_custom_object(crd.group(), "v1", ns.name(), "widgets", "a");
    assert_eq!(absent.call_optional().unwrap(), None);
}

#[test]
fn write_options_reach_the_server() {
    let (v1, ns) = setup();
    let create = v1.create_namespaced_config_map(
        ns.name(),
        json!({"metadata": {"name": "a"}, "data": {"k": "v"}, "typo": 1}),
    );
    assert_eq!(create.clone().field_validation("Strict").call().unwrap_err().status(), Some(400));
    let create = create.field_validation("Ignore");
    assert_eq!(create.clone().dry_run("true").call().unwrap_err().status(), Some(422));
    let tried = create.dry_run("All").field_manager("tester").call().unwrap();
    assert_eq!(tried.metadata().managed_fields()[0].manager(), "tester");
    assert_eq!(v1.read_namespaced_config_map("a", ns.name()).call_optional().unwrap(), None);
}

#[test]
fn a_body_in_another_namespace_is_refused_by_the_server() {
    let (v1, ns) = setup();
    let elsewhere = V1ConfigMap::new().with_metadata(named("a").with_namespace(unique_name("other")));
    assert_eq!(
        v1.create_namespaced_config_map(ns.name(), elsewhere).call().unwrap_err().reason(),
        Some("BadRequest")
    );
}

#[test]
fn forbidden_is_told_apart() {
    let (v1, ns) = setup();
    let error = v1.list_namespaced_secret(ns.name()).header("Impersonate-User", "nobody").call().unwrap_err();
    assert!(error.is_forbidden() && error.api_status().unwrap().details().kind() == "secrets", "{error}");
}

#[test]
fn a_future_version_is_the_servers_timeout() {
    let (v1, ns) = setup();
    let error = v1.list_namespaced_config_map(ns.name()).resource_version("99999999999").call().unwrap_err();
    assert!(error.is_timeout(), "{error}");
    assert_eq!(error.api_status().unwrap().details().causes()[0].reason(), "ResourceVersionTooLarge");
}
