//! What causes a run. Each test ends a series of changes with one that must, to show that the others did not.

use super::*;

fn child(name: &str, owners: &[V1OwnerReference]) -> Value {
    json!({"metadata": {"name": name, "ownerReferences": owners}})
}

#[test]
fn a_child_runs_its_old_and_its_new_owner_whether_it_comes_from_a_list_or_an_informer() {
    for source in 0..3 {
        let place = Place::with(&[]);
        let [a, b] = ["a", "b"].map(|name| [owner_reference(&place.set(name, "0")).unwrap()]);
        let secrets = place.of::<V1Secret>();
        let untyped = Resources::<Value>::of(&place.client, secrets.api_resource().clone());
        let (controller, shared) = (idle(place.maps.list()), SharedInformer::new(secrets.list()));
        let running = Running::start(match source {
            0 => controller.owns(secrets.list()),
            1 => controller.owns(&shared),
            _ => controller.owns(SharedInformer::new(untyped.in_namespace(&place.namespace).list())),
        });
        running.ran(&["a", "b"]);

        let namesake = [b[0].clone().with_kind("Pod").with_uid("other")];
        secrets.create(child("of-a-pod", &namesake)).call().unwrap();
        secrets.create(child("child", &a)).call().unwrap();
        running.ran(&["a"]);
        secrets.patch("child", child("child", &b)).patch_type(PatchType::Merge).call().unwrap();
        running.ran(&["a", "b"]);
        secrets.delete("child").call().unwrap();
        running.ran(&["b"]);
        secrets.create(child("of-an-earlier-a", &[a[0].clone().with_uid("earlier")])).call().unwrap();
        running.ran(&["a"]);
    }
}

#[test]
fn a_cluster_scoped_owner_hears_of_a_child_in_a_namespace_even_as_bare_metadata() {
    let place = Place::with(&[]);
    let namespaces = Resources::<V1Namespace>::new(&place.client);
    let own = namespaces.list().field_selector(format!("metadata.name={}", place.namespace)).metadata_only();
    let running = Running::start(idle(own).owns(place.maps.list()));
    running.ran(&[&place.namespace]);
    let owner = owner_reference(&namespaces.read(&place.namespace).call().unwrap()).unwrap();
    place.maps.create(child("child", &[owner])).call().unwrap();
    running.ran(&[&place.namespace]);
}

#[test]
fn an_index_maps_a_change_to_those_that_use_it_and_a_handle_asks_from_outside() {
    let place = Place::with(&["a", "c"]);
    place.set("b", "token");
    let maps = SharedInformer::new(place.maps.list());
    let by_secret = maps.add_index(|map| [value(map).to_owned()]);
    let secrets = place.of::<V1Secret>();
    let running = Running::start(idle(&maps).watches(secrets.list(), move |secret| {
        assert_ne!(secret.metadata().name(), "poison", "on purpose");
        by_secret.get(secret.metadata().name())
    }));
    running.ran(&["a", "b", "c"]);
    ["unused", "poison", "token"]
        .iter()
        .for_each(|name| drop(secrets.create(child(name, &[])).call().unwrap()));
    running.ran(&["b"]);

    running.handle.enqueue(ObjectKey::new("absent", &place.namespace));
    running.handle.enqueue(ObjectKey::new("c", &place.namespace));
    running.ran(&["c"]);
}

#[test]
fn the_option_skips_a_change_to_the_status_alone_with_or_without_generations() {
    fn check<T: Resource + Send + Sync + 'static>(objects: &Resources<T>, status: Value, spec: Value) {
        let [skipping, plain] =
            [true, false].map(|it| Running::start(idle(objects.list()).ignore_status_changes(it)));
        [&skipping, &plain].iter().for_each(|running| running.ran(&["a", "b"]));
        objects.patch_status("a", json!({"status": status})).call().unwrap();
        plain.ran(&["a"]);
        let metadata = [json!({"labels": {"x": "y"}}), json!({"finalizers": ["example.com/x"]})];
        for patch in metadata.map(|it| json!({"metadata": it})).into_iter().chain([json!({"spec": spec})]) {
            objects.patch("b", patch).call().unwrap();
            skipping.ran(&["b"]);
        }
        objects.delete("b").call().unwrap();
        skipping.ran(&["b"]);
    }
    let place = Place::with(&[]);
    let quotas = place.of::<V1ResourceQuota>();
    for name in ["a", "b"] {
        place.deployment(name);
        quotas.create(json!({"metadata": {"name": name}})).call().unwrap();
    }
    check(&place.of::<V1Deployment>(), json!({"replicas": 1}), json!({"replicas": 2}));
    check(&quotas, json!({"used": {"pods": "1"}}), json!({"hard": {"pods": "2"}}));
}
