use std::{fs, net::TcpStream};

use kubernetes::{client::*, config::KubeConfig, dynamic::DynamicClient};

use super::*;

#[test]
fn an_added_object_keeps_what_a_create_would_drop() {
    let (fake, v1) = start();
    let metadata = V1ObjectMeta::new().with_name("web").with_namespace("team").with_uid("mine");
    let pod = V1Pod::new().with_metadata(metadata).with_status(V1PodStatus::new().with_phase("Running"));
    fake.add(&pod).unwrap();
    assert_eq!(actions(&fake), [""; 0]);

    let read = v1.read_namespaced_pod("web", "team").call().unwrap();
    assert_eq!((read.metadata().uid(), read.status().phase()), ("mine", "Running"));
    let namespaces = v1.list_namespace().call().unwrap();
    assert_eq!(
        namespaces.items().iter().map(|item| item.metadata().name()).collect::<Vec<_>>(),
        ["default", "team"]
    );
}

#[test]
fn adding_again_replaces_the_same_object() {
    let (fake, _) = start();
    let mut pod = object("Pod", "web");
    let first = fake.add(&pod).unwrap();
    pod["status"] = json!({"phase": "Failed"});
    let second = fake.add(&pod).unwrap();
    assert_eq!(
        (&second["metadata"]["uid"], &second["metadata"]["generation"]),
        (&first["metadata"]["uid"], &json!(1))
    );
    assert_eq!(second["status"], pod["status"]);
}

#[test]
fn a_bad_seed_is_refused_with_its_cause() {
    let (fake, _) = start();
    for (seed, cause) in [
        (json!("pod"), "needs an apiVersion and a kind"),
        (object("Backup", "a"), "add a custom kind's definition first"),
        (object("Pod", "Upper"), "RFC 1123"),
        (
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "sepc": {}}),
            r#"unknown field "sepc""#,
        ),
    ] {
        let error = fake.add(seed).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_manifest_may_define_a_kind_after_using_it() {
    let (fake, _) = start();
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "
{apiVersion: example.com/v1, kind: Region, metadata: {name: north}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: regions.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Region, plural: regions, shortNames: [rg]}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";
    fs::write(&file, format!("---{text}")).unwrap();
    fake.add_manifests(&file).unwrap();
    assert_eq!(
        DynamicClient::new(&fake.client()).find("rg").unwrap().read("north").call().unwrap()["kind"],
        "Region"
    );
}

#[test]
fn discovery_covers_the_kinds_and_the_version_is_settable() {
    let (fake, _) = start();
    let dynamic = DynamicClient::new(&fake.client());
    assert_eq!(
        dynamic.find("hpa").unwrap().list().call_as::<Value>().unwrap()["apiVersion"],
        "autoscaling/v2"
    );
    assert!(dynamic.find("backups").is_err());
    fake.add_crd("example.com/v1", "Backup", "backups").unwrap();
    dynamic
        .resource("example.com/v1", "Backup")
        .unwrap()
        .create(json!({"metadata": {"name": "a"}}))
        .call()
        .unwrap();

    fake.set_version("v1.33.2-eks-1").unwrap();
    let version: Value = VersionApi::new(&fake.client()).get_code().call_as().unwrap();
    assert_eq!((&version["minor"], &version["gitVersion"]), (&json!("33"), &json!("v1.33.2-eks-1")));
    assert!(fake.set_version("latest").is_err());
}

#[test]
fn every_stored_kind_takes_an_object() {
    let (fake, _) = start();
    let dynamic = DynamicClient::new(&fake.client());
    let get = |path: &str| dynamic.request("GET", path).call().unwrap();
    let mut roots = vec!["/api/v1".to_owned()];
    for group in get("/apis")["groups"].as_array().unwrap() {
        let versions = group["versions"].as_array().unwrap().iter();
        roots.extend(versions.map(|version| format!("/apis/{}", version["groupVersion"].as_str().unwrap())));
    }
    let mut stored = 0;
    for root in roots {
        for resource in get(&root)["resources"].as_array().unwrap() {
            if resource["verbs"].to_string().contains("deletecollection")
                && resource["kind"] != "CustomResourceDefinition"
            {
                let scope = if resource["namespaced"] == true { "/namespaces/default" } else { "" };
                let path = format!("{root}{scope}/{}", resource["name"].as_str().unwrap());
                dynamic.request("POST", &path).body(json!({"metadata": {"name": "a"}})).call().unwrap();
                assert_eq!(get(&format!("{path}/a"))["kind"], resource["kind"]);
                dynamic.request("DELETE", &path).call().unwrap();
                stored += 1;
            }
        }
    }
    assert!(stored > 90, "{stored}");
}

#[test]
fn the_kubeconfig_and_the_port_last_as_long_as_the_fake() {
    let (fake, _) = start();
    let path = fake.kubeconfig().unwrap().to_owned();
    let client = ApiClient::new(KubeConfig::from_file(&path).unwrap().configuration().unwrap()).unwrap();
    CoreV1Api::new(&client).read_namespace("default").call().unwrap();

    let mut open = TcpStream::connect(fake.url().trim_start_matches("http://")).unwrap();
    open.set_read_timeout(Some(PATIENCE)).unwrap();
    drop(fake);
    assert!(!path.exists());
    let end = std::io::Read::read(&mut open, &mut [0]).map_err(|error| error.kind());
    assert!(matches!(end, Ok(0) | Err(std::io::ErrorKind::ConnectionReset)), "{end:?}");
}
