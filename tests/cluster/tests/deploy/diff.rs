use std::{fs, process::Command};

use cluster_tests::{Crd, unique_name};
use kubernetes::utils::{Change, Diff};

use crate::*;

fn changes(diff: &Diff) -> Vec<(&str, Change)> {
    diff.objects().iter().map(|it| (it.object()["metadata"]["name"].as_str().unwrap(), it.change)).collect()
}

fn changed_lines(diff: &str) -> Vec<&str> {
    let is_change =
        |line: &&str| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---");
    diff.lines().filter(is_change).filter(|line| !line.contains("generation:")).collect()
}

#[test]
fn it_finds_what_kubectl_diff_does_and_changes_nothing() {
    let namespace = Namespace::create();
    let (mut web, old) = (healthy("Deployment", "web"), [config_map("same", "1"), config_map("gone", "1")]);
    web["spec"]["replicas"] = 0.into();
    apply(&namespace, &[&old[..], &[web.clone()]].concat()).prune("app").call().unwrap();
    let mut web = with_container(web, "image", json!("web:2"));
    web["metadata"]["labels"] = json!({"app.kubernetes.io/name": "web"});

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, web.to_string()).unwrap();
    let mut kubectl = cluster().kubectl_command();
    kubectl.args([
        "diff",
        "--server-side",
        "--field-manager=kubernetes-blocking",
        "-n",
        namespace.name(),
        "-f",
    ]);
    let theirs = String::from_utf8(kubectl.arg(file.path()).output().unwrap().stdout).unwrap();
    let ours = apply(&namespace, &[web.clone()]).diff().call().unwrap().to_string();
    assert_eq!((changed_lines(&ours), changed_lines(&ours).len()), (changed_lines(&theirs), 3));
    for bookkeeping in ["managedFields", "resourceVersion", "uid", "generation", "status", "revision:"] {
        assert!(!ours.contains(bookkeeping), "{ours}");
    }

    let state = || namespace.kubectl(&["get", "cm,secret", "-o", "yaml"]);
    let (before, new) =
        (state(), apply(&namespace, &[config_map("same", "1"), web, config_map("new", "1")]).prune("app"));
    let diff = new.diff().call().unwrap();
    assert_eq!(state(), before);
    let expected = [
        ("same", Change::Unchanged),
        ("web", Change::Changed),
        ("new", Change::Created),
        ("gone", Change::Pruned),
    ];
    assert_eq!(changes(&diff), expected);
    let paths = [r".metadata.labels.app\.kubernetes\.io/name", ".spec.template.spec.containers[0].image"];
    assert_eq!(diff.objects()[1].paths, paths);

    new.clone().call().unwrap();
    let diff = new.diff().call().unwrap();
    assert!(!diff.has_changes() && diff.to_string().is_empty(), "{diff}");
}

#[test]
fn its_text_is_what_diff_prints() {
    let namespace = Namespace::create();
    let lines =
        |changed: &[usize]| String::from_iter((0..40).map(|n| format!("{n} {}\n", changed.contains(&n))));
    apply(&namespace, &[config_map("a", &lines(&[]))]).call().unwrap();
    let diff = apply(&namespace, &[config_map("a", &lines(&[2, 20, 39]))]).diff().call().unwrap().to_string();
    let files = [lines(&[]), lines(&[2, 20, 39])].map(|text| {
        let file = tempfile::NamedTempFile::new().unwrap();
        let object = placed(config_map("a", &text), namespace.name()).to_string();
        let yaml = cluster()
            .try_kubectl(&["create", "--dry-run=client", "-o", "yaml", "-f", "-"], object.as_bytes());
        fs::write(&file, yaml.unwrap()).map(|()| file).unwrap()
    });
    let labels = ["live", "merged"].map(|side| format!("--label={side}/v1.ConfigMap.{}.a", namespace.name()));
    let theirs =
        Command::new("diff").arg("-u").args(labels).args(files.iter().map(|it| it.path())).output().unwrap();
    assert_eq!(diff, String::from_utf8(theirs.stdout).unwrap());
}

#[test]
fn it_shows_a_secret_s_keys_and_never_a_value() {
    let namespace = Namespace::create();
    let secret = |name: &str, data: Value| {
        let metadata = json!({"name": name, "annotations": {"example.com/copy": data.to_string()}});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
    };
    let old = secret("db", json!({"same": "hunter-1", "changed": "hunter-2"}));
    cluster().try_kubectl(&["apply", "-n", namespace.name(), "-f", "-"], old.to_string().as_bytes()).unwrap();
    apply(&namespace, &[secret("gone", json!({"key": "hunter-3"}))]).prune("app").call().unwrap();
    let future = unique_name("test");
    let objects = [
        placed(
            secret("db", json!({"same": "hunter-1", "changed": "hunter-6", "added": "hunter-7"})),
            namespace.name(),
        ),
        placed(secret("new", json!({"key": "hunter-8"})), namespace.name()),
        namespace_object(&future),
        placed(secret("unchecked", json!({"key": "hunter-4"})), &future),
    ];
    let set = kubernetes::utils::ApplySet::new("app").namespace(namespace.name());
    let diff = bundle(&objects).apply(&client()).prune(set).force(true).diff().call().unwrap();
    assert_eq!(diff.objects().len(), 5);
    assert_eq!(diff.objects()[0].paths[..2], [".data.added", ".data.changed"]);
    assert_mentions(
        &diff,
        &["+  added: '***'", "-  changed: '*** (before)'", "+  changed: '*** (after)'", "\n   same: '***'"],
    );

    let refused = [json!({"pin": 24_680}), json!("hunter-9")].map(|data| {
        let mut object = secret("bad", json!({}));
        object["stringData"] = data;
        apply(&namespace, &[object]).diff().call().unwrap_err()
    });
    let all = format!("{diff} {diff:?} {refused:?}");
    // The second is `hunter` in base64.
    for value in ["hunter", "aHVudGVy", "24680", "last-applied"] {
        assert!(!all.contains(value), "{value} is in {all}");
    }
}

#[test]
fn it_copes_with_what_the_same_bundle_would_create_or_redefine() {
    let (future, group) = (unique_name("test"), Crd::unique_group());
    let widget = |version: &str, spec: Value| json!({"apiVersion": format!("{group}/{version}"), "kind": "Widget", "metadata": {"name": "w"}, "spec": spec});
    let mut definition = Crd::definition(&group, "Namespaced");
    let objects =
        [widget("v1", json!({})), config_map("a", "1"), definition.clone(), namespace_object(&future)];
    let diff = bundle(&objects).apply(&client()).namespace(&future).prune("app").diff().call().unwrap();
    let found: Vec<_> = diff.objects().iter().map(|it| (it.change, it.is_checked)).collect();
    assert_eq!(found, [false, false, true, true].map(|is_checked| (Change::Created, is_checked)));
    assert!(cluster().try_kubectl(&["get", "namespace", &future], b"").is_err());

    let (namespace, _crd) = (Namespace::create(), Crd::install_in(cluster(), &group, "Namespaced"));
    let mut strict = definition.clone();
    strict["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {"old": {"type": "string"}}}}});
    apply(&namespace, &[strict.clone(), widget("v1", json!({}))]).force(true).prune("app").call().unwrap();
    let sized = widget("v1", json!({"size": 1}));
    eventually("the schema to count", || {
        apply(&namespace, &[strict.clone(), sized.clone()]).diff().call().is_err()
    });
    let diff = apply(&namespace, &[definition.clone(), sized]).prune("app").diff().call().unwrap();
    assert_eq!(
        (diff.objects()[1].is_checked, &diff.objects()[1].paths[..]),
        (false, &[".spec.size".to_owned()][..])
    );

    let mut second = definition["spec"]["versions"][0].clone();
    (second["name"], second["storage"]) = ("v2".into(), false.into());
    definition["spec"]["versions"].as_array_mut().unwrap().push(second);
    let diff = apply(&namespace, &[definition, widget("v2", json!({}))]).prune("app").diff().call().unwrap();
    assert_eq!(changes(&diff)[1..], [("w", Change::Changed)]);
}
