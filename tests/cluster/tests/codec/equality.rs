//! Every list of every tested release is the same in both formats.

use cluster_tests::*;
use kubernetes::{client::*, dynamic::Resources, json, model::Object, request::List};
use test_support::protobuf::MEDIA_TYPE;

/// The kinds whose groups have no protobuf numbers in the catalogue.
const JSON_ONLY: [&str; 2] = ["CustomResourceDefinition", "APIService"];

/// What one kind's list was like.
#[derive(Debug)]
struct Listed {
    kind: &'static str,
    count: usize,
    is_protobuf: bool,
}

/// Checks a list, its pages and its events against JSON. `None` if the server has no such list.
fn compare<T: Object + PartialEq>(
    cluster: &Cluster,
    kind: &'static str,
    list: &dyn Fn(&ApiClient) -> List<ObjectList<T>>,
) -> Option<Listed> {
    // A client of its own, which has not yet learnt to do without protobuf.
    let (protobuf, json) =
        (cluster.client(), ApiClient::new(cluster.configuration().with_disable_protobuf(true)).unwrap());
    if list(&json).call().is_err_and(|error| matches!(error.status(), Some(404 | 405))) {
        return None;
    }
    let mut difference = String::new();
    // Controllers change objects between two requests, but not every time.
    for _ in 0..10 {
        let reply = list(&protobuf).call_with_http_info().unwrap();
        let is_protobuf = reply.headers.get("Content-Type") == Some(MEDIA_TYPE);
        let (mut ours, mut theirs) = (reply.data, list(&json).call().unwrap());
        // The version is that of the whole store.
        for list in [&mut ours, &mut theirs] {
            list.metadata.as_mut().unwrap().resource_version = None;
        }
        let count = theirs.items().len();
        let pages: Vec<T> = list(&protobuf).limit(20).iter().map(Result::unwrap).collect();
        let events = |client| {
            let watch = list(client).resource_version("0").timeout_seconds(5).watch();
            let mut events: Vec<_> = watch.take(count).map(|event| event.unwrap().into_object()).collect();
            events.sort_by_cached_key(|object| json!(object)["metadata"]["uid"].to_string());
            events
        };
        // It is made for each request, and cannot be watched.
        let [our_events, their_events] =
            if kind == "ComponentStatus" { [vec![], vec![]] } else { [&protobuf, &json].map(events) };
        let pairs = [(ours.items(), theirs.items()), (&pages, theirs.items()), (&our_events, &their_events)];
        if ours == theirs && (kind == "ComponentStatus" || pairs.iter().all(|(ours, theirs)| ours == theirs))
        {
            return Some(Listed { kind, count, is_protobuf });
        }
        let unequal = pairs.iter().flat_map(|(ours, theirs)| ours.iter().zip(*theirs)).find(|(a, b)| a != b);
        difference = unequal
            .map_or("the lists".into(), |(ours, theirs)| format!("{}\n{}", json!(ours), json!(theirs)));
    }
    panic!("{kind} differs between protobuf and JSON:\n{difference}");
}

fn compare_kind<T: Resource + PartialEq>(cluster: &Cluster) -> Option<Listed> {
    let list = |client: &ApiClient| Resources::<T>::new(client).all_namespaces().list();
    let listed = compare(cluster, T::KIND, &list)?;
    let metadata = compare(cluster, T::KIND, &|client| list(client).metadata_only());
    assert!(metadata.is_some_and(|metadata| metadata.is_protobuf || !listed.is_protobuf), "{listed:?}");
    Some(listed)
}

#[allow(deprecated)]
fn compare_all(cluster: &Cluster) -> Vec<Listed> {
    let checks = for_each_kind!(compare_kind);
    let lists: Vec<_> = checks.iter().filter_map(|check| check(cluster)).collect();
    let in_protobuf = lists.iter().filter(|list| list.is_protobuf && list.count > 0);
    let objects: usize = lists.iter().map(|list| list.count).sum();
    println!(
        "{} lists, {objects} objects; {} lists had objects in protobuf",
        lists.len(),
        in_protobuf.count()
    );
    lists
}

/// Returns what kubectl says about the samples that the server refuses.
fn add_samples(cluster: &Cluster, namespace: &Namespace) -> Option<String> {
    let samples = [include_str!("../calls/samples.yaml"), include_str!("samples.yaml")].join("\n---\n");
    let create = ["-n", namespace.name(), "create", "--validate=false", "-f", "-"];
    cluster.try_kubectl(&create, samples.as_bytes()).err()
}

#[test]
fn on_1_34_no_kind_with_numbers_needs_json() {
    let plane = ControlPlane::builder().node().start();
    let namespace = Namespace::create_in(&plane);
    namespace.run_pod("running", "sleep 600");
    namespace.run_pod("failed", "exit 3");
    assert_eq!(add_samples(&plane, &namespace), None);
    Crd::install_in(&plane, "example.com", "Cluster");
    eventually("a revision", || !namespace.kubectl(&["get", "controllerrevisions"]).is_empty());
    for list in compare_all(&plane) {
        assert_eq!(list.is_protobuf, !JSON_ONLY.contains(&list.kind), "{list:?}");
        assert!(
            list.count > 0 || ["CustomResourceDefinition", "StorageVersion"].contains(&list.kind),
            "{list:?}"
        );
    }
}

/// The kinds of an old server that came in protobuf, with objects.
fn on_release(minor: u32) -> Vec<&'static str> {
    let binaries = path_from_env(&format!("K8S_BIN_1_{minor}"));
    let plane = ControlPlane::builder().controllers().binaries(binaries).start();
    let namespace = Namespace::create_in(&plane);
    // It lacks some of their kinds.
    add_samples(&plane, &namespace);
    eventually("a pod", || !namespace.kubectl(&["get", "pods"]).is_empty());
    let lists = compare_all(&plane);
    assert!(lists.iter().filter(|list| list.count > 0).count() > 25, "{lists:?}");
    lists.iter().filter(|list| list.is_protobuf && list.count > 0).map(|list| list.kind).collect()
}

#[test]
fn on_1_29() {
    assert!(on_release(29).contains(&"Pod"));
}

#[test]
fn on_1_25() {
    assert!(on_release(25).contains(&"Pod"));
}

/// Every object's metadata has `clusterName`, which has since been removed.
#[test]
fn on_1_17_every_object_needs_json() {
    assert_eq!(on_release(17), [""; 0]);
}
