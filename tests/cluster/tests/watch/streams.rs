//! A watch's options, on built-in and custom kinds.

use kubernetes::{Result, watch::Watch};

use super::*;

fn told(watch: &mut Watch<V1ConfigMap>, count: usize) -> Vec<String> {
    let describe =
        |event: WatchEvent<V1ConfigMap>| format!("{} {}", event.type_(), event.object().metadata().name());
    watch.take(count).map(|event| describe(event.unwrap())).collect()
}

fn follows_selectors_and_resumes(cluster: &Cluster) -> Result<()> {
    let v1 = CoreV1Api::new(&cluster.client());
    let namespace = unique_name("watch");
    v1.create_namespace(json!({"metadata": {"name": namespace}})).call()?;
    let create = |name: &str| {
        v1.create_namespaced_config_map(
            &namespace,
            json!({"metadata": {"name": name, "labels": {"on": "1"}}}),
        )
        .call()
    };
    let label = |name: &str, value: Value| {
        v1.patch_namespaced_config_map(name, &namespace, json!({"metadata": {"labels": {"on": value}}}))
            .call()
    };
    let list = v1.list_namespaced_config_map(&namespace).label_selector("on").timeout_seconds(180);
    create("b")?;
    create("a")?;
    let mut watch = list.clone().limit(1).watch();
    let mut metadata = list.clone().metadata_only().watch();
    assert_eq!(told(&mut watch, 2), ["ADDED a", "ADDED b"]);
    assert_eq!(metadata.by_ref().take(2).count(), 2);

    label("a", "2".into())?;
    label("b", Value::Null)?;
    create("c")?;
    assert_eq!(told(&mut watch, 1), ["MODIFIED a"]);
    let mut resumed = list.resource_version(watch.resource_version().unwrap()).watch();
    assert_eq!(told(&mut resumed, 2), ["DELETED b", "ADDED c"]);
    let changed = metadata.next().unwrap()?.into_object();
    assert_eq!((changed.kind(), changed.metadata().labels()["on"].as_str()), ("PartialObjectMetadata", "2"));
    v1.delete_namespace(&namespace).call().map(drop)
}

#[test]
fn a_watch_follows_selectors_and_another_resumes_it() -> Result<()> {
    follows_selectors_and_resumes(cluster())
}

#[test]
fn so_it_does_on_kubernetes_1_17() -> Result<()> {
    follows_selectors_and_resumes(&ControlPlane::builder().binaries(path_from_env("K8S_BIN_1_17")).start())
}

#[test]
fn version_0_cut_among_its_initial_events_loses_and_repeats_nothing() -> Result<()> {
    let namespace = Namespace::create();
    let direct = CoreV1Api::new(&client());
    let names: Vec<_> = (10..40).map(|number| format!("map-{number}")).collect();
    for name in names.iter().rev() {
        direct.create_namespaced_config_map(namespace.name(), config_map(name, "x".repeat(20_000))).call()?;
    }
    let (relay, client) = cluster().relayed_client();
    relay.cut_after(test_support::Direction::ToClient, 200_000);
    let list = CoreV1Api::new(&client).list_namespaced_config_map(namespace.name()).timeout_seconds(180);
    let mut watch = list.field_selector("metadata.name!=kube-root-ca.crt").resource_version("0").watch();
    let mut seen = told(&mut watch, names.len());
    seen.sort();
    assert_eq!(seen, names.iter().map(|name| format!("ADDED {name}")).collect::<Vec<_>>());
    assert!(relay.connections() > 1);
    direct.delete_namespaced_config_map("map-10", namespace.name()).call()?;
    assert_eq!(told(&mut watch, 1), ["DELETED map-10"]);
    Ok(())
}

#[test]
fn bookmarks_advance_an_idle_watch_until_its_timeout() -> Result<()> {
    let namespace = Namespace::create();
    let v1 = CoreV1Api::new(&client());
    let list = v1.list_namespaced_config_map(namespace.name()).label_selector("never");
    let before = list.clone().call()?.metadata().resource_version().to_owned();
    v1.create_namespaced_config_map(namespace.name(), config_map("unselected", 1)).call()?;
    // The server sends one shortly before the timeout, if it is not too busy.
    eventually("a bookmark", || {
        let mut watch = list.clone().resource_version(&before).timeout_seconds(8).watch();
        assert!(watch.next().is_none());
        watch.resource_version().unwrap() != before
    });
    Ok(())
}

#[test]
fn custom_objects_are_watched_as_values() -> Result<()> {
    let (namespace, crd) = (Namespace::create(), Crd::install());
    let (custom, group, ns) = (CustomObjectsApi::new(&client()), crd.group(), namespace.name());
    let create = |name| {
        custom.create_namespaced_custom_object(group, "v1", ns, "widgets", crd.widget(name, json!({}))).call()
    };
    let first = create("first")?;
    let mut watch =
        custom.list_namespaced_custom_object(group, "v1", ns, "widgets").timeout_seconds(180).watch();
    assert_eq!(watch.next().unwrap()?, WatchEvent::Added(first));
    let second = create("second")?;
    assert_eq!(watch.next().unwrap()?, WatchEvent::Added(second));
    Ok(())
}

#[test]
fn what_will_not_pass_is_an_error() {
    let v1 = CoreV1Api::new(&client());
    let nobody = CoreV1Api::new(&client()).list_node().header("Impersonate-User", "nobody");
    assert!(nobody.watch().next().unwrap().unwrap_err().is_forbidden());
    let unknown =
        CustomObjectsApi::new(&client()).list_cluster_custom_object("no.example.com", "v1", "things");
    assert!(unknown.watch().next().unwrap().unwrap_err().is_not_found());
    let error =
        v1.list_node().resource_version("latest").timeout_seconds(60).watch().next().unwrap().unwrap_err();
    assert!(error.to_string().contains("latest"), "{error}");
    let unwatchable = v1.list_component_status().timeout_seconds(60).watch().find_map(Result::err).unwrap();
    assert_eq!(unwatchable.status(), Some(405));
}

#[test]
fn initial_events_are_asked_for_in_the_way_the_server_demands() {
    let plane = ControlPlane::builder().flag("--feature-gates=WatchList=true").start();
    let v1 = CoreV1Api::new(&plane.client());
    v1.create_namespaced_config_map("default", json!({"metadata": {"name": "a"}})).call().unwrap();
    let list = v1.list_namespaced_config_map("default").send_initial_events(true).timeout_seconds(180);
    assert_eq!(told(&mut list.watch(), 1), ["ADDED a"]);
}
