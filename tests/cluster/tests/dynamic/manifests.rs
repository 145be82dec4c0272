use std::{fs, time::Duration};

use cluster_tests::{
    ControlPlane, Crd, Namespace, PATIENCE, busybox_pod, client, cluster, eventually, kubectl, unique_name,
};
use kubernetes::{Error, Value, client::*, json, utils::*};

use crate::{assert_mentions, config_map, workload};

fn yaml(objects: &[Value]) -> String {
    objects.iter().map(|object| to_yaml(object).unwrap()).collect::<Vec<_>>().join("---\n")
}

fn field<'a>(objects: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Vec<&'a str> {
    objects.into_iter().map(|object| object.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

/// Each object comes before what it needs.
fn bundle(namespace: &str, group: &str) -> [Value; 4] {
    [
        json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "w"}}),
        config_map("settings", "on"),
        Crd::definition(group, "Namespaced"),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}),
    ]
}

#[test]
fn a_folder_is_created_in_a_working_order_and_deleted_again() {
    let (namespace, group, folder) = (unique_name("test"), Crd::unique_group(), tempfile::tempdir().unwrap());
    let objects = bundle(&namespace, &group);
    fs::write(folder.path().join("a.yaml"), yaml(&objects[..3])).unwrap();
    fs::write(folder.path().join("b.json"), objects[3].to_string()).unwrap();
    let create = create_from_directory(&client(), &folder).namespace(&namespace);
    let groundwork = [format!("ns/{namespace}"), format!("crd/widgets.{group}")];
    let existing = || kubectl(&["get", &groundwork[0], &groundwork[1], "--ignore-not-found", "-o", "name"]);

    assert_eq!(create.clone().dry_run("All").call().unwrap().len(), 4);
    assert_eq!(create.clone().apply(true).dry_run("All").call().unwrap().len(), 4);
    assert_eq!(existing(), "");
    let created = create.clone().call().unwrap();
    assert!(create.call().unwrap_err().is_already_exists());
    assert_eq!(field(&created, "/kind"), field(&objects, "/kind"));
    let seen = cluster().kubectl_json(&["get", "-n", &namespace, "-f", folder.path().to_str().unwrap()]);
    assert_eq!(field(seen["items"].as_array().unwrap(), "/metadata/uid"), field(&created, "/metadata/uid"));

    let delete = delete_from_yaml(&client(), &folder).namespace(&namespace).wait(PATIENCE);
    assert_eq!(delete.clone().dry_run("All").call().unwrap().len(), 4);
    assert_eq!(existing().lines().count(), 2);
    // In any other order, the namespace or the definition would take objects with it.
    assert_eq!(delete.clone().call().unwrap().len(), 4);
    assert_eq!(existing(), "");
    assert!(delete.clone().ignore_not_found(true).call().unwrap().is_empty());
    let error = delete.call().unwrap_err();
    assert!(error.is_not_found(), "{error}");
    assert_mentions(&error, &["4 of 4"]);
}

#[test]
fn apply_stores_what_kubectl_stores() {
    let (ours, theirs) = (Namespace::create(), Namespace::create());
    let mut deployment = workload("Deployment", "web", Some(0));
    deployment["metadata"]["labels"] = json!({"dropped": "later"});
    let versions = [
        yaml(&[deployment, config_map("a", "0644 😀")]),
        yaml(&[workload("Deployment", "web", Some(0)), config_map("a", "yes")]),
    ];
    for text in &versions {
        let applied = apply_from_str(&client(), text).namespace(ours.name()).call().unwrap();
        let command = ["apply", "--server-side", "-n", theirs.name(), "-f", "-", "-o", "json"];
        let expected: Value = cluster().try_kubectl(&command, text.as_bytes()).unwrap().parse().unwrap();
        for (index, pointer) in [(0, "/spec"), (0, "/metadata/labels"), (1, "/data")] {
            assert_eq!(applied[index].pointer(pointer), expected["items"][index].pointer(pointer));
        }
    }

    let rival =
        apply_from_dict(&client(), config_map("a", "no")).namespace(ours.name()).field_manager("rival");
    assert!(rival.clone().call().unwrap_err().is_conflict());
    assert_eq!(rival.force(true).call().unwrap()[0]["data"]["key"], "no");
}

#[test]
fn a_partial_failure_tells_each_objects_fate() {
    let namespace = Namespace::create();
    namespace.kubectl(&["create", "configmap", "taken"]);
    let mut misspelt = config_map("misspelt", "1");
    misspelt["date"] = json!({});
    let unknown =
        json!({"apiVersion": "absent.example.com/v1", "kind": "Thing", "metadata": {"name": "thing"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "last"}, "data": {"a": "aHVzaA=="}});
    let text = yaml(&[config_map("first", "1"), config_map("taken", "1"), unknown, misspelt.clone(), secret]);

    let error = create_from_str(&client(), &text).namespace(namespace.name()).call().unwrap_err();
    let Error::Manifests(details) = &error else { panic!("{error}") };
    assert_eq!(error.status(), None);
    assert_eq!(field(details.succeeded(), "/metadata/name"), ["first", "last"]);
    let statuses: Vec<_> = details.failed().iter().map(|failure| failure.error.status().unwrap()).collect();
    assert_eq!(statuses, [409, 404, 400]);
    assert_mentions(
        &error,
        &["3 of 5", "document 2", "already exists", "\"Thing\"", "unknown field", "/last"],
    );
    assert!(!format!("{error:?} {details:?}").contains("aHVzaA"));
    namespace.kubectl(&["get", "cm/first", "secret/last"]);

    create_from_dict(&client(), misspelt)
        .namespace(namespace.name())
        .field_validation("Ignore")
        .call()
        .unwrap();
}

#[test]
fn a_fault_in_any_object_sends_none() {
    let namespace = Namespace::create();
    let mut foreign = config_map("foreign", "1");
    foreign["metadata"]["namespace"] = "default".into();
    for (second, cause) in [
        ("a: [".to_owned(), "document 2"),
        ("{apiVersion: v1, kind: ConfigMap}".to_owned(), "metadata.name"),
        (yaml(&[foreign]), "\"default\""),
    ] {
        let text = format!("{}---\n{second}", yaml(&[config_map("first", "1")]));
        let error = create_from_str(&client(), &text).namespace(namespace.name()).call().unwrap_err();
        assert!(matches!(error, Error::Input(_)), "{error}");
        assert_mentions(&error, &[cause]);
    }
    assert_eq!(namespace.kubectl(&["get", "cm", "first", "--ignore-not-found"]), "");
}

#[test]
fn models_lists_and_exported_objects_are_created() {
    let namespace = Namespace::create();
    let create = |data: Value| create_from_dict(&client(), data).namespace(namespace.name()).call().unwrap();
    let generated = V1ConfigMap::new().with_metadata(V1ObjectMeta::new().with_generate_name("some-"));
    let exported =
        create_from_dict(&client(), [&generated, &generated]).namespace(namespace.name()).call().unwrap();
    assert_eq!(delete_from_dict(&client(), &exported).call().unwrap().len(), 2);
    let again = create(json!({"apiVersion": "v1", "kind": "List", "items": exported}));
    assert_eq!(field(&again, "/metadata/name"), field(&exported, "/metadata/name"));
}

#[test]
fn the_objects_of_a_definition_that_fails_say_so() {
    let (cluster, group) = (ControlPlane::shared(), Crd::unique_group());
    let _first = Crd::install_in(&cluster, &group, "Namespaced");
    let mut clashing = Crd::definition(&group, "Namespaced");
    clashing["metadata"]["name"] = format!("gadgets.{group}").into();
    clashing["spec"]["names"] = json!({"kind": "Gadget", "plural": "gadgets", "singular": "widget"});
    let gadget = json!({"apiVersion": format!("{group}/v1"), "kind": "Gadget", "metadata": {"name": "g"}});
    let error = create_from_dict(&cluster.client(), [&gadget, &clashing]).call().unwrap_err();
    assert_mentions(&error, &["1 of 2", "not established", "\"widget\" is already in use"]);
    let error = create_from_dict(&cluster.client(), [&gadget, &clashing]).call().unwrap_err();
    assert_mentions(&error, &["2 of 2", &format!("its definition gadgets.{group} failed")]);
}

#[test]
fn a_deleted_job_takes_its_pods_and_a_finalizer_is_reported() {
    let namespace = Namespace::create();
    let mut pod = busybox_pod("job", "true");
    pod["spec"]["nodeSelector"] = json!({"no": "node"});
    let spec = json!({"template": {"spec": pod["spec"]}});
    let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "job"}, "spec": spec});
    let mut held = config_map("held", "1");
    held["metadata"]["finalizers"] = json!(["example.com/hold"]);
    let text = yaml(&[job, held]);
    create_from_str(&client(), &text).namespace(namespace.name()).call().unwrap();
    let has_pods = || !namespace.kubectl(&["get", "pods", "-o", "name"]).is_empty();
    eventually("the job's pod", has_pods);

    let delete = delete_from_str(&client(), &text).namespace(namespace.name());
    let error = delete.wait(Duration::from_secs(2)).call().unwrap_err();
    namespace.kubectl(&["patch", "cm", "held", "-p", r#"{"metadata": {"finalizers": null}}"#]);
    assert!(error.is_timeout());
    assert_mentions(&error, &["after 2s", "example.com/hold"]);
    eventually("the job's pod to go", || !has_pods());
}

#[test]
fn a_wait_ends_with_the_object_that_was_deleted_and_shares_a_connection() {
    let namespace = Namespace::create();
    let mut objects: Vec<_> = (0..10).map(|number| config_map(&format!("map-{number}"), "1")).collect();
    objects[9]["metadata"]["finalizers"] = json!(["example.com/hold"]);
    create_from_dict(&client(), &objects).namespace(namespace.name()).call().unwrap();
    let (relay, relayed) = cluster().relayed_client();
    let delete = delete_from_dict(&relayed, &objects).namespace(namespace.name()).wait(PATIENCE);
    std::thread::scope(|scope| {
        let deletion = scope.spawn(|| delete.call());
        // The first in the manifest is the last to be deleted, and is awaited after the one that is held.
        let find = ["get", "cm", "map-0", "--ignore-not-found"];
        eventually("the deletions", || namespace.kubectl(&find).is_empty());
        namespace.kubectl(&["create", "configmap", "map-0"]);
        namespace.kubectl(&["patch", "cm", "map-9", "-p", r#"{"metadata": {"finalizers": null}}"#]);
        assert_eq!(deletion.join().unwrap().unwrap().len(), 10);
    });
    namespace.kubectl(&["get", "cm", "map-0"]);
    assert!(relay.connections() < 5, "{}", relay.connections());
}
