//! What the comparison with `kubectl config` in the cluster suite does not show.

use std::{path::Path, thread};

use fastrand::Rng;
use test_support::awkward;

use super::*;

fn folder_with(text: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("config");
    fs::write(&path, text).unwrap();
    (folder, path)
}

fn sample() -> Value {
    kubeconfig(json!({"server": "https://a.example"}), json!({"token": "hunter2"}))
}

fn saved(path: &Path) -> Value {
    serde_yaml::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn a_save_keeps_every_entry_and_unknown_key_however_the_file_was_saved() {
    let mut document = sample();
    for pointer in
        ["", "/clusters/0", "/clusters/0/cluster", "/users/0/user", "/contexts/0", "/contexts/0/context"]
    {
        document.pointer_mut(pointer).unwrap()["x-unknown"] = json!({"kept": ["no", 1, null, ""]});
    }
    let (json, yaml) =
        (document.to_string(), serde_yaml::to_string(&document).unwrap().replace("- no", "- 'no'"));
    let utf16 = format!("\u{feff}{yaml}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    (document["apiVersion"], document["kind"]) = (json!("v1"), json!("Config"));
    document["contexts"][0]["context"]["namespace"] = "web".into();
    for bytes in [json.into(), format!("\u{feff}---\n{yaml}").replace('\n', "\r\n").into_bytes(), utf16] {
        let (folder, path) = folder_with(bytes);
        let mut kubeconfig = KubeConfig::from_file(&path).unwrap();
        kubeconfig.set_context("main", json!({"namespace": "web"})).unwrap();
        kubeconfig.save().unwrap();
        assert_eq!(saved(&path), document);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn any_text_survives_as_a_name_or_a_value() {
    let (mut rng, (_folder, path)) = (Rng::with_seed(1), folder_with(""));
    let mut kubeconfig = KubeConfig::open([&path]).unwrap();
    for _ in 0..400 {
        let name = format!("{}.", awkward::string(&mut rng));
        let extensions = json!([{"name": "any", "extension": [awkward::value(&mut rng, 3)]}]);
        kubeconfig
            .set_user(&name, json!({"token": awkward::string(&mut rng), "extensions": extensions}))
            .unwrap();
    }
    kubeconfig.save().unwrap();
    assert_eq!(KubeConfig::from_file(&path).unwrap().to_dict(), kubeconfig.to_dict());
}

#[test]
fn programs_that_save_at_once_lose_nothing() {
    let (_folder, path) = folder_with(sample().to_string());
    let copies = (0..4).map(|_| KubeConfig::from_file(&path).unwrap()).collect::<Vec<_>>();
    thread::scope(|scope| {
        for (index, mut kubeconfig) in copies.into_iter().enumerate() {
            kubeconfig.set_user(&format!("u{index}"), json!({"token": "t"})).unwrap();
            scope.spawn(move || kubeconfig.save().unwrap());
        }
    });
    assert!(KubeConfig::from_file(&path).unwrap().user_names().eq(["main", "u0", "u1", "u2", "u3"]));
}

#[test]
fn a_renamed_cluster_or_user_is_renamed_in_the_contexts_of_every_file() {
    let (folder, path) = folder_with(sample().to_string());
    let second = folder.path().join("second");
    fs::write(&second, "contexts: [{name: more, context: {cluster: main, user: other}}]").unwrap();
    let mut kubeconfig = KubeConfig::from_files([&path, &second]).unwrap();
    kubeconfig.rename_cluster("main", "lab").unwrap();
    kubeconfig.rename_user("main", "me").unwrap();
    kubeconfig.save().unwrap();
    assert_eq!(saved(&path)["contexts"][0]["context"], json!({"cluster": "lab", "user": "me"}));
    assert_eq!(saved(&second)["contexts"][0]["context"], json!({"cluster": "lab", "user": "other"}));
    assert_eq!(KubeConfig::from_file(&path).unwrap().configuration().unwrap().token.unwrap(), "hunter2");

    kubeconfig.delete_cluster("lab").unwrap();
    kubeconfig.delete_user("me").unwrap();
    kubeconfig.save().unwrap();
    let after = KubeConfig::from_file(&path).unwrap();
    assert_eq!(
        (after.cluster_names().count(), after.user_names().count(), after.contexts().len()),
        (0, 0, 1)
    );
}

#[test]
fn a_failed_save_changes_nothing_and_can_be_repeated() {
    let (folder, path) = folder_with(sample().to_string());
    let mut kubeconfig = KubeConfig::from_file(&path).unwrap();
    kubeconfig.rename_context("main", "new").unwrap();

    let lock = folder.path().join("config.lock");
    fs::write(&lock, "").unwrap();
    assert!(kubeconfig.save().unwrap_err().to_string().contains("config.lock"));
    fs::remove_file(lock).unwrap();
    for changed in ["users: [unclosed", "users: 3", "contexts: [{name: main}, {name: new}]"] {
        fs::write(&path, changed).unwrap();
        kubeconfig.save().unwrap_err();
        assert_eq!(fs::read_to_string(&path).unwrap(), changed);
    }
    fs::write(&path, sample().to_string()).unwrap();
    kubeconfig.save().unwrap();
    assert_eq!(saved(&path)["current-context"], "new");
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_only_file_is_left_alone() {
    use std::os::unix::fs::PermissionsExt;

    use test_support::subprocess;

    if !subprocess::is_child() {
        return drop(subprocess::passes(subprocess::this_test_unprivileged().env("TMPDIR", "/tmp")));
    }
    let (_folder, path) = folder_with(sample().to_string());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o400)).unwrap();
    let mut kubeconfig = KubeConfig::from_file(&path).unwrap();
    kubeconfig.delete_user("main").unwrap();
    for outcome in [kubeconfig.save_as(&path), kubeconfig.save()] {
        assert!(outcome.unwrap_err().to_string().contains("Permission denied"));
    }
    assert_eq!(saved(&path), sample());
}

#[test]
fn what_kubectl_could_not_read_is_refused_and_not_quoted() {
    let mut kubeconfig = KubeConfig::from_dict(sample()).unwrap();
    for fields in [
        json!("hunter2"),
        json!({"token": ["hunter2"]}),
        json!({"client-key-data": "hunter2!"}),
        json!({"as-groups": "hunter2"}),
        json!({"exec": {"args": [2]}}),
    ] {
        assert!(!kubeconfig.set_user("main", fields).unwrap_err().to_string().contains("hunter2"));
    }
    kubeconfig.set_cluster("", json!({})).unwrap_err();
    assert_eq!(kubeconfig.to_dict(), KubeConfig::from_dict(sample()).unwrap().to_dict());
    assert!(kubeconfig.save().unwrap_err().to_string().contains("save_as"));
}

#[test]
fn a_copy_works_in_another_folder_and_a_flattened_one_without_its_files() {
    let (site, elsewhere) = (Site::new(|_| true), tempfile::tempdir().unwrap());
    let kubeconfig =
        KubeConfig::from_file(site.write("config", site.kubeconfig(json!({"token": "t"})).to_string()));
    let (kubeconfig, path) = (kubeconfig.unwrap(), elsewhere.path().join("new/config"));
    let works = || ping(&ApiClient::new(KubeConfig::from_file(&path)?.configuration()?)?);
    kubeconfig.minify().unwrap().save_as(&path).unwrap();
    works().unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    kubeconfig.flatten().unwrap().save_as(&path).unwrap();
    fs::remove_file(site.path("ca.crt")).unwrap();
    works().unwrap();
}

#[test]
fn text_has_no_secret_unless_asked() {
    let plugin = json!({
        "command": "login",
        "args": ["--oidc-client-secret=hunter2", "--password", "hunter2", "--region", "north"],
        "env": [{"name": "AWS_SECRET_ACCESS_KEY", "value": "hunter2"}],
    });
    let provider = json!({"name": "oidc", "config": {"refresh-token": "hunter2", "client-id": "shop"}});
    let user = json!({"password": "hunter2", "Token": "hunter2", "exec": plugin, "auth-provider": provider});
    let cluster = json!({"server": "https://a.example", "proxy-url": "http://me:hunter2@b.example"});
    let kubeconfig = KubeConfig::from_dict(kubeconfig(cluster, user)).unwrap();
    let text = kubeconfig.to_yaml();
    assert!(!text.contains("hunter2") && text.contains("north") && text.contains("shop"), "{text}");
    assert_eq!(kubeconfig.to_yaml_with_secrets().matches("hunter2").count(), 7);
}
