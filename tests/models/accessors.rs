use kubernetes::{client::*, json};

#[test]
fn getters_of_absent_fields_are_empty_but_numbers_are_none() {
    let pod = V1Pod::new();
    assert_eq!(pod.metadata().name(), "");
    assert!(pod.spec().containers().is_empty() && pod.metadata().labels().is_empty());
    assert_eq!(pod.spec().security_context().run_as_user(), None);
    assert_eq!(pod.spec, None);
}

#[test]
fn mut_creates_what_is_absent() {
    let mut deployment = V1Deployment::new();
    deployment.spec_mut().replicas = Some(0);
    deployment.metadata_mut().labels_mut().insert("app".into(), "web".into());
    deployment.metadata_mut().finalizers_mut().push("example.com/hold".into());
    assert_eq!(
        json!(deployment),
        json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"labels": {"app": "web"}, "finalizers": ["example.com/hold"]},
            "spec": {"replicas": 0},
        })
    );
}

#[test]
fn setters_take_what_getters_give() {
    let first = V1Container::new().with_name(String::from("web")).with_args(["-v"]).with_resources(
        V1ResourceRequirements::new().with_limits([("cpu", "1")]).with_requests([("cpu", 1)]),
    );
    let resources = V1ResourceRequirements::new()
        .with_limits(first.resources().limits())
        .with_requests(first.resources().requests());
    let second = V1Container::new().with_name(first.name()).with_args(first.args()).with_resources(resources);
    assert_eq!(first, second);

    let port = V1ServicePort::new().with_target_port(8080);
    assert_eq!(V1ServicePort::new().with_target_port(port.target_port().unwrap()), port);
    let secret = V1Secret::new().with_data([("key", b"\xff")]);
    assert_eq!(V1Secret::new().with_data(secret.data()), secret);
    let user = V1UserInfo::new().with_extra([("scopes", ["a", "b"])]);
    assert_eq!(V1UserInfo::new().with_extra(user.extra()), user);
}

#[test]
fn a_setter_replaces() {
    let metadata = V1ObjectMeta::new().with_labels([("a", "1")]).with_labels([("b", "2")]);
    assert_eq!(json!(metadata), json!({"labels": {"b": "2"}}));
}

#[test]
fn equality_sees_every_level() {
    let pod = |image: &str| {
        V1Pod::new().with_spec(V1PodSpec::new().with_containers([V1Container::new().with_image(image)]))
    };
    assert_eq!(pod("a"), pod("a"));
    assert_ne!(pod("a"), pod("b"));
    assert_ne!(V1ObjectMeta::new(), V1ObjectMeta::new().with_name(""));
    assert_ne!(V1ObjectMeta::new().with_labels([("a", "1")]), V1ObjectMeta::new().with_labels([("b", "1")]));

    let mut other = pod("a");
    other.unknown_fields_mut();
    assert_eq!(other, pod("a"));
    other.unknown_fields_mut().insert("new".into(), json!(1));
    assert_ne!(other, pod("a"));
}

#[test]
fn a_list_iterates_owned_and_borrowed() {
    let list = V1PodList::new().with_items([V1Pod::new(), V1Pod::new()]);
    assert_eq!((&list).into_iter().count(), 2);
    assert_eq!(list.into_iter().count(), 2);
    assert_eq!(V1PodList::new().into_iter().count(), 0);
}

#[test]
fn every_sort_of_list_counts_its_items() {
    let six = json!({"items": vec![json!({"metadata": {"name": "a"}}); 6]});
    let (pods, objects): (V1PodList, ObjectList<V1Pod>) = (crate::decode(six.clone()), crate::decode(six));
    let table: kubernetes::table::Table = crate::decode(json!({"rows": vec![json!({"cells": []}); 6]}));
    assert_eq!((pods.len(), pods.iter().count(), pods.is_empty()), (6, 6, false));
    assert_eq!((objects.len(), objects.iter().count(), objects.is_empty()), (6, 6, false));
    assert_eq!((table.len(), table.iter().count(), table.is_empty()), (6, 6, false));
    let absent = V1PodList::new();
    assert_eq!((absent.len(), absent.iter().count(), absent.is_empty()), (0, 0, true));
}

#[test]
fn kinds_know_their_collections() {
    fn facts<T: Resource>() -> (&'static str, &'static str, &'static str, bool) {
        (T::API_VERSION, T::KIND, T::PLURAL, T::NAMESPACED)
    }
    assert_eq!(facts::<V1Endpoints>(), ("v1", "Endpoints", "endpoints", true));
    assert_eq!(facts::<V1Node>(), ("v1", "Node", "nodes", false));
    assert_eq!(facts::<EventsV1Event>(), ("events.k8s.io/v1", "Event", "events", true));
}

#[test]
fn a_renamed_model_keeps_its_older_name() {
    let claim: CoreV1ResourceClaim = V1ResourceClaim::new().with_name("gpu");
    assert_eq!(claim.name(), "gpu");
}
