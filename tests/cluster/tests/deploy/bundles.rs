use cluster_tests::{Crd, PATIENCE, unique_name};
use kubernetes::{
    Error,
    client::{V1Deployment, V1Job},
    dynamic::ScopedClient,
    utils::{ApplySet, diagnose, rollout_history, rollout_undo, run_job},
};

use crate::*;

#[test]
fn many_requests_at_once_keep_what_others_need_first() {
    let (name, group) = (unique_name("test"), Crd::unique_group());
    let mut pod = busybox_pod("pod", "true");
    pod["spec"]["serviceAccountName"] = "runner".into();
    let mut objects =
        vec![json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "w"}}), pod];
    objects.extend((0..100).map(|number| config_map(&format!("map-{}", number % 50), &number.to_string())));
    objects.push(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "runner"}}));
    objects.extend([Crd::definition(&group, "Namespaced"), namespace_object(&name)]);
    let names = |objects: &[Value]| Vec::from_iter(objects.iter().map(|it| it["metadata"]["name"].clone()));

    let mut told = Vec::new();
    let job = bundle(&objects).apply(&client()).namespace(&name).concurrency(16);
    let applied = job.call_with_progress(|event| told.push(event.object().clone())).unwrap();
    assert_eq!([names(&applied), names(&told)], [names(&objects), names(&objects)]);
    let values = cluster().kubectl(&["get", "cm", "-n", &name, "-o", "jsonpath={..data.key}"]);
    assert!(values.split(' ').all(|value| value.parse::<u32>().unwrap() >= 50), "{values}");

    let mut deleted = 0;
    let job = bundle(&objects).delete(&client()).namespace(&name).concurrency(16).ignore_not_found(true);
    job.call_with_progress(|_| deleted += 1).unwrap();
    assert_eq!(deleted, 55);
}

#[test]
fn a_stopper_ends_an_apply_between_objects_and_nothing_is_pruned() {
    let namespace = Namespace::create();
    apply(&namespace, &[config_map("old", "1")]).prune("app").call().unwrap();
    let job = apply(&namespace, &["a", "b", "c"].map(|name| config_map(name, "1"))).prune("app");
    let stopper = job.stopper();
    let Err(Error::Manifests(error)) = job.call_with_progress(|_| stopper.stop()) else {
        panic!("it went on")
    };
    assert_eq!((error.succeeded().len(), error.failed().len()), (1, 2));
    assert_mentions(&error, &["not sent, as the job was stopped"]);
    let found = namespace.kubectl(&["get", "cm", "a", "b", "c", "old", "--ignore-not-found", "-o", "name"]);
    assert_eq!(found, "configmap/a\nconfigmap/old\n");
}

#[test]
fn a_tenant_deploys_with_no_more_than_a_role_in_its_namespace() {
    let namespace = Namespace::create();
    let role = "deployments,replicasets,jobs,pods,pods/log,events,configmaps,secrets";
    let tenant = ScopedClient::new(&client_with_role(&namespace, role), namespace.name());
    let deploy = |objects: &[Value]| tenant.apply(&bundle(objects)).prune("app").wait(PATIENCE);
    deploy(&[healthy("Deployment", "web"), config_map("old", "1")]).call().unwrap();

    let broken = deploy(&[with_invalid_image(healthy("Deployment", "web"))]);
    assert_eq!(broken.diff().call().unwrap().objects().len(), 2);
    assert!(broken.call().unwrap_err().diagnoses()[0].unreadable.is_empty());
    let deployments = tenant.resources::<V1Deployment>();
    assert_mentions(&diagnose(&deployments, "web").unwrap(), &["InvalidImageName"]);
    assert_eq!(rollout_history(&deployments, "web").unwrap().len(), 2);
    rollout_undo(&deployments, "web").call().unwrap();
    deploy(&[healthy("Deployment", "web")]).call().unwrap();
    assert_eq!(namespace.kubectl(&["get", "cm", "old", "--ignore-not-found"]), "");
    assert!(run_job(&tenant.resources::<V1Job>(), workload("Job", "", "true")).call().unwrap().succeeded);
    assert_eq!(tenant.delete(&bundle(&[healthy("Deployment", "web")])).call().unwrap().len(), 1);
}

#[test]
fn a_tenant_with_every_right_still_cannot_leave_its_namespace() {
    let (home, away) = (Namespace::create(), Namespace::create());
    let (tenant, own) = (ScopedClient::new(&client(), home.name()), config_map("own", "1"));
    let foreign = placed(config_map("foreign", "1"), away.name());
    // The tenant's record may name any namespace.
    let set = ApplySet::new("app").namespace(home.name());
    bundle(std::slice::from_ref(&foreign)).apply(&client()).prune(set).call().unwrap();
    let alone = bundle(std::slice::from_ref(&own));
    let errors = [
        tenant.apply(&bundle(&[own.clone(), foreign.clone()])).call().err(),
        tenant.apply(&bundle(std::slice::from_ref(&foreign))).diff().call().err(),
        tenant.create(&bundle(&[own.clone(), namespace_object("elsewhere")])).call().err(),
        tenant.delete(&bundle(&[foreign])).call().err(),
        tenant.apply(&alone).namespace(away.name()).call().err(),
        tenant.apply(&alone).prune(ApplySet::new("app").namespace(away.name())).call().err(),
        run_job(&tenant.resources::<V1Job>(), placed(workload("Job", "job", "true"), away.name()))
            .call()
            .err(),
    ];
    assert_eq!(home.kubectl(&["get", "cm", "own", "--ignore-not-found"]), "");
    for error in errors.into_iter().chain([tenant.apply(&alone).prune("app").call().err()]) {
        assert!(matches!(error, Some(Error::Input(_))), "{error:?}");
    }
    assert_eq!(
        away.kubectl(&[
            "get",
            "cm,secret,job",
            "--field-selector=metadata.name!=kube-root-ca.crt",
            "-o",
            "name"
        ]),
        "configmap/foreign\n"
    );
}
