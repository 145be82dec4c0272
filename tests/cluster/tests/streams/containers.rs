//! What logs, exec, attach and copy share: the choice of a container, and the rights.

use std::fs;

use cluster_tests::{busybox_pod, configuration, eventually};
use kubernetes::{
    client::ApiClient,
    config::Impersonation,
    json,
    utils::{copy_from_pod, copy_to_pod},
};

use crate::{IDLE, NAME, Pod, assert_says};

#[test]
fn of_several_containers_the_annotated_one_is_taken_or_else_the_first() {
    let mut manifest = busybox_pod(NAME, IDLE);
    let containers = ["a", "b"].map(|name| {
        let mut container = busybox_pod(NAME, "printf $0 >/name; echo $0; while sleep 0.2; do echo $0; done");
        let mut container = container["spec"]["containers"][0].take();
        container["name"] = name.into();
        container["command"].as_array_mut().unwrap().push(name.into());
        container
    });
    manifest["spec"]["containers"] = json!(containers);
    let (pod, scratch) = (Pod::start(manifest), tempfile::tempdir().unwrap());
    let (ns, file) = (pod.namespace.name(), scratch.path().join("name"));
    eventually("both to run", || pod.log().container("b").call().is_ok_and(|log| !log.is_empty()));

    for (annotation, expected) in [("-", "a"), ("=b", "b"), ("=absent", "a")] {
        let annotation = format!("kubectl.kubernetes.io/default-container{annotation}");
        pod.namespace.kubectl(&["annotate", "--overwrite", "pod", NAME, &annotation]);
        assert_eq!(pod.sh("cat /name"), expected);
        assert_eq!(pod.exec(&["cat", "/name"]).call().unwrap().stdout, expected.as_bytes());
        assert_eq!(pod.log().tail_lines(1).call().unwrap().trim_end(), expected);
        assert_eq!(pod.log().follow().next().unwrap().unwrap(), expected);
        let mut attached = pod.v1().connect_get_namespaced_pod_attach(NAME, ns).spawn().unwrap();
        let mut first = [0];
        std::io::Read::read_exact(attached.stdout.as_mut().unwrap(), &mut first).unwrap();
        assert_eq!(first, expected.as_bytes());
        copy_from_pod(&pod.client, NAME, ns, "/name", &file).call().unwrap();
        copy_to_pod(&pod.client, NAME, ns, &file, "/back").call().unwrap();
        assert_eq!(
            (fs::read_to_string(&file).unwrap(), pod.sh("cat /back")),
            (expected.into(), expected.into())
        );
    }
}

#[test]
fn a_role_with_only_create_is_told_that_it_needs_get() {
    let mut pod = Pod::run(IDLE);
    pod.namespace.kubectl(&["create", "role", "r", "--verb=create", "--resource=pods/exec,pods/portforward"]);
    pod.namespace.kubectl(&["create", "rolebinding", "r", "--role=r", "--user=someone"]);
    pod.client = ApiClient::new(configuration().with_impersonate(Impersonation::new("someone"))).unwrap();
    for error in [pod.exec(&["true"]).call().unwrap_err(), pod.forward(80).call().unwrap_err()] {
        assert!(error.is_forbidden());
        assert_says(error, "`get` on it as well as `create`");
    }
}
