use cluster_tests::{ControlPlane, Crd, path_from_env, unique_name};
use kubernetes::utils::{ApplySet, ManifestEvent, apply_from_str};

use crate::*;

const PART_OF: &str = "applyset.kubernetes.io/part-of";

/// Applies, and returns what was pruned and what was kept.
#[track_caller]
fn pruned(apply: WriteManifests) -> Vec<String> {
    let mut lines = Vec::new();
    let outcome = apply.call_with_progress(|event| {
        let name = event.object()["metadata"]["name"].as_str().unwrap();
        match event {
            ManifestEvent::Pruned(_) => lines.push(name.into()),
            ManifestEvent::Kept(_, reason) => lines.push(format!("kept: {reason}")),
            _ => {}
        }
    });
    outcome.unwrap();
    lines.sort();
    lines
}

fn names(namespace: &Namespace, kinds: &str) -> String {
    let own = "--field-selector=metadata.name!=kube-root-ca.crt";
    namespace.kubectl(&["get", kinds, own, "-o", "jsonpath={.items[*].metadata.name}"])
}

fn kubectl_prune(namespace: &Namespace, set: &str, object: &Value) -> std::process::Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, object.to_string()).unwrap();
    let mut kubectl = cluster().kubectl_command();
    kubectl.env("KUBECTL_APPLYSET", "true").args(["apply", "--server-side", "--prune", "--applyset", set]);
    kubectl.args(["-n", namespace.name(), "-f"]).arg(file.path()).output().unwrap()
}

#[test]
fn the_record_and_the_labels_are_kubectl_s_but_for_the_tool() {
    let namespace = Namespace::create();
    let objects = [config_map("a", "1"), healthy("Deployment", "web")];
    let state = || {
        let all =
            cluster().kubectl_json(&["get", "secret/app", "cm/a", "deploy/web", "-n", namespace.name()]);
        let mut annotations = all["items"][0]["metadata"]["annotations"].clone();
        let tool = annotations["applyset.kubernetes.io/tooling"].take();
        ((annotations, [0, 1, 2].map(|index| all["items"][index]["metadata"]["labels"].clone())), tool)
    };
    assert!(
        kubectl_prune(&namespace, "app", &json!({"apiVersion": "v1", "kind": "List", "items": objects}))
            .status
            .success()
    );
    let (theirs, _) = state();
    assert_mentions(
        &apply(&namespace, &objects).prune("app").call().unwrap_err(),
        &["another tool, kubectl"],
    );

    namespace.kubectl(&["delete", "secret/app", "cm/a", "deploy/web"]);
    apply(&namespace, &objects).prune("app").call().unwrap();
    assert_eq!(state(), (theirs, json!("kubernetes-blocking/v0.1.0")));
    let refusal = kubectl_prune(&namespace, "app", &objects[0]).stderr;
    assert_mentions(&String::from_utf8(refusal).unwrap(), &[r#"managed by tooling "kubernetes-blocking""#]);
}

#[test]
fn a_record_that_a_release_wrote_is_still_followed() {
    let plane = ControlPlane::start();
    plane.try_kubectl(&["create", "-f", "-"], include_bytes!("../../../cases/apply-set.yaml")).unwrap();
    let apply = bundle(&[config_map("settings", "1")]).apply(&plane.client()).namespace("shop");
    assert_eq!(pruned(apply.prune("app")), ["far", "near", "reader"]);
}

#[test]
fn it_deletes_only_members_and_finds_the_kinds_and_namespaces_that_have_left() {
    let (home, away) = (Namespace::create(), Namespace::create());
    let run = |objects: &[Value]| {
        bundle(objects).apply(&client()).prune(ApplySet::new("app").namespace(home.name()))
    };
    let role = unique_name("role");
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}, "ports": [{"port": 80}]}});
    let stay = [placed(config_map("stays", "1"), home.name()), placed(service, home.name())];
    let leave = [
        placed(config_map("leaves", "1"), home.name()),
        placed(config_map("stays", "1"), away.name()),
        placed(json!({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "own"}}), home.name()),
        json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": role}}),
    ];
    assert!(pruned(run(&[&stay[..], &leave].concat())).is_empty());
    apply(&home, &[config_map("stranger", "1")]).call().unwrap();
    apply(&home, &[config_map("of-another-set", "1")]).prune("other").call().unwrap();
    // An apply without the set leaves its object a member.
    apply(&home, &[config_map("leaves", "2")]).call().unwrap();
    eventually("a copy of the label", || {
        home.kubectl(&["get", "endpoints", "-l", PART_OF, "-o", "name"]).contains("/web")
    });

    let expected = ["leaves", "own", &role, "stays"];
    assert_eq!(pruned(run(&stay).dry_run("All")), expected);
    assert_eq!(pruned(run(&stay).concurrency(4)), expected);
    assert_eq!([names(&home, "cm,endpoints"), names(&away, "cm")], ["of-another-set stays stranger web", ""]);
    let record =
        &cluster().kubectl_json(&["get", "secret/app", "-n", home.name()])["metadata"]["annotations"];
    assert_eq!(record["applyset.kubernetes.io/contains-group-kinds"], "ConfigMap,Service");
    assert_eq!(record["applyset.kubernetes.io/additional-namespaces"], "");
}

#[test]
fn it_refuses_before_it_changes_anything() {
    let namespace = Namespace::create();
    apply(&namespace, &[config_map("ours", "1")]).prune("app").call().unwrap();
    apply(&namespace, &[config_map("theirs", "1")]).prune("other").call().unwrap();
    namespace.kubectl(&["create", "secret", "generic", "plain"]);
    let (new, mut labelled) = (config_map("new", "1"), config_map("labelled", "1"));
    labelled["metadata"]["labels"] = json!({PART_OF: "applyset-other-v1"});
    let parent = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "app"}});
    let state = || {
        namespace.kubectl(&[
            "get",
            "cm,secret",
            "--field-selector=metadata.name!=kube-root-ca.crt",
            "-o",
            "yaml",
        ])
    };
    let before = state();
    for (job, cause) in [
        (apply(&namespace, &[]).prune("app"), "holds no objects"),
        (
            apply_from_str(&client(), "# nothing\n---\n").namespace(namespace.name()).prune("app"),
            "holds no objects",
        ),
        (
            apply(&namespace, &[new.clone(), config_map("theirs", "2")]).force(true).prune("app"),
            "belongs to another set",
        ),
        (apply(&namespace, &[new.clone(), labelled]).prune("app"), "label of another set"),
        (apply(&namespace, &[new.clone(), parent]).prune("app"), "the set's own name"),
        (apply(&namespace, std::slice::from_ref(&new)).prune("plain"), "no set's record"),
        (apply(&namespace, std::slice::from_ref(&new)).prune(""), "empty"),
        (apply(&namespace, &[new]).apply(false).prune("app"), "only an apply"),
    ] {
        assert_mentions(&job.diff().call().unwrap_err(), &[cause]);
        assert_mentions(&job.call().unwrap_err(), &[cause]);
        assert_eq!(state(), before);
    }
    assert_eq!(pruned(apply(&namespace, &[]).prune(ApplySet::new("app").allow_empty(true))), ["ours"]);
}

#[test]
fn nothing_is_pruned_unless_all_else_is_applied_and_ready() {
    let namespace = Namespace::create();
    apply(&namespace, &[config_map("old", "1")]).prune("app").call().unwrap();
    apply(&namespace, &[config_map("new", "1"), config_map("Not Valid", "1")])
        .prune("app")
        .call()
        .unwrap_err();
    let broken = [with_invalid_image(healthy("Deployment", "web"))];
    apply(&namespace, &broken).prune("app").wait(cluster_tests::PATIENCE).call().unwrap_err();
    assert_eq!(pruned(apply(&namespace, &[config_map("last", "1")]).prune("app")), ["new", "old", "web"]);
}

#[test]
fn namespaces_and_definitions_go_only_when_told_and_not_needed() {
    let (home, other, group) = (unique_name("test"), unique_name("test"), Crd::unique_group());
    let set = ApplySet::new("app").namespace(&home);
    let told = set.clone().prune_namespaces(true).prune_definitions(true);
    let run = |objects: &[Value], set: &ApplySet| pruned(bundle(objects).apply(&client()).prune(set.clone()));
    let widget = json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "w", "namespace": other}});
    let map = [placed(config_map("a", "1"), &home)];
    let all = [
        widget.clone(),
        Crd::definition(&group, "Namespaced"),
        namespace_object(&home),
        namespace_object(&other),
    ];
    run(&all, &set);

    let needed = "kept: the set still needs this namespace";
    assert_eq!(run(&[widget], &told), ["kept: the set still has objects of this kind", needed, needed]);
    let untold =
        ["kept: a definition needs `prune_definitions`", "kept: a namespace needs `prune_namespaces`"];
    assert_eq!(run(&map, &set), [untold[0], untold[1], needed, "w"]);
    assert_eq!(run(&map, &told), [needed, &other, &format!("widgets.{group}")]);
    cluster().kubectl(&["delete", "namespace", &home, "--wait=false"]);
}

#[test]
fn a_kind_whose_definition_has_gone_leaves_the_record() {
    let (namespace, crd) = (Namespace::create(), Crd::install());
    apply(&namespace, &[crd.widget("w", json!({})), config_map("a", "1")]).prune("app").call().unwrap();
    cluster().kubectl(&["delete", "crd", &format!("widgets.{}", crd.group())]);
    assert_eq!(pruned(apply(&namespace, &[config_map("b", "1")]).prune("app")), ["a"]);
    assert!(
        !namespace
            .kubectl(&["get", "secret/app", "-o", "jsonpath={.metadata.annotations}"])
            .contains("Widget")
    );
}

#[test]
fn an_object_that_moves_to_another_version_or_group_is_the_same() {
    let namespace = Namespace::create();
    let scaler = |version: &str| {
        let spec = json!({"maxReplicas": 2, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}});
        json!({"apiVersion": version, "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": spec})
    };
    apply(&namespace, &[scaler("autoscaling/v1")]).prune("app").call().unwrap();
    assert!(pruned(apply(&namespace, &[scaler("autoscaling/v2")]).prune("app")).is_empty());

    let old = ControlPlane::builder().binaries(path_from_env("K8S_BIN_1_17")).start();
    for version in ["extensions/v1beta1", "networking.k8s.io/v1beta1"] {
        let spec = json!({"backend": {"serviceName": "web", "servicePort": 80}});
        let ingress =
            json!({"apiVersion": version, "kind": "Ingress", "metadata": {"name": "web"}, "spec": spec});
        assert!(pruned(bundle(&[ingress]).apply(&old.client()).prune("app")).is_empty());
    }
    assert_eq!(pruned(bundle(&[config_map("a", "1")]).apply(&old.client()).prune("app")), ["web"]);
}
