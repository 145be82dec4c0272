//! `docs/recipes.md`. The recipes share the namespace `shop`, so they run in one test.

use super::{generated::*, *};

fn in_shop(arguments: &str) -> String {
    kubectl(&Vec::from_iter(["-n", "shop"].into_iter().chain(arguments.split(' '))))
}

fn template(app: &str, script: &str) -> Value {
    let mut spec = busybox_pod(app, script)["spec"].take();
    spec["containers"][0]["name"] = "app".into();
    json!({"metadata": {"labels": {"app": app}}, "spec": spec})
}

#[test]
fn each_recipe_does_what_it_says() -> Result<()> {
    let (shop, client) = (Namespace::create_named(cluster(), "shop"), client());
    shop.run_pod("db-0", "echo ready; exec sleep 3600");
    across_nodes(&client)?;
    one_pod(&shop, &client)?;
    settings(&client)?;
    deployments(&client)?;
    finished_pods(&shop, &client)?;
    access(&client)
}

fn across_nodes(client: &ApiClient) -> Result<()> {
    let pods = Resources::<V1Pod>::new(client).in_namespace("shop");
    // There is no such node, so they never run.
    for (name, cpu) in [("a", "250m"), ("b", "1")] {
        let mut pod = busybox_pod(name, "true");
        pod["spec"]["nodeName"] = "worker-1".into();
        pod["spec"]["containers"][0]["resources"] = json!({"requests": {"cpu": cpu}});
        pods.create(pod).call()?;
    }
    assert_eq!(printed(client, pods_on_a_node), "shop/a\nshop/b");
    let cores = printed(client, requests_summed_by_node);
    assert!(cores.contains(r#""worker-1": 1.25"#), "{cores}");
    pods.delete_collection().field_selector("spec.nodeName=worker-1").call().map(drop)
}

fn one_pod(shop: &Namespace, client: &ApiClient) -> Result<()> {
    assert_eq!(printed(client, wait_until_a_pod_is_ready), "Running");
    assert_eq!(printed(client, run_a_command_in_a_pod), "0 db-0");
    eventually("the log", || printed(client, last_lines_of_a_log) == "ready");
    eventually("the events", || {
        let events = printed(client, events_of_an_object);
        events.contains("Normal Scheduled: ") && events.contains("Normal Started: ")
    });
    assert!(printed(client, add_a_debug_container).contains("sleep 3600"));

    in_shop("label pod db-0 canary=yes");
    add_or_remove_a_label(client.clone())?;
    assert_eq!(in_shop("get pod db-0 -o jsonpath={.metadata.labels}"), r#"{"tier":"back"}"#);

    let mut broken = busybox_pod("broken", "true");
    broken["spec"]["containers"][0]["image"] = "UPPER/Case".into();
    CoreV1Api::new(client).create_namespaced_pod(shop.name(), broken).call()?;
    eventually("the reason", || {
        printed(client, containers_that_cannot_start) == "broken main: InvalidImageName"
    });
    in_shop("delete pod broken");
    Ok(())
}

fn settings(client: &ApiClient) -> Result<()> {
    assert_eq!(printed(client, check_that_an_object_exists), "false");
    in_shop("create configmap settings");
    assert_eq!(printed(client, check_that_an_object_exists), "true");

    create_or_update_a_secret(client.clone())?;
    create_or_update_a_secret(client.clone())?;
    assert_eq!(in_shop("get secret db -o jsonpath={.data.password}"), "aHVudGVyMg==");
    assert_eq!(printed(client, read_a_secrets_text), "hunter2");
    Ok(())
}

fn deployments(client: &ApiClient) -> Result<()> {
    for (name, replicas) in [("web", 1), ("worker", 0)] {
        let mut template = template(name, "exec sleep 3600");
        template["spec"]["restartPolicy"] = "Always".into();
        let spec =
            json!({"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template});
        let deployment = json!({"metadata": {"name": name}, "spec": spec});
        AppsV1Api::new(client).create_namespaced_deployment("shop", deployment).call()?;
    }
    change_an_image(client.clone())?;
    assert_eq!(in_shop("get deploy worker -o jsonpath={..containers[*].image}"), "shop/worker:2.0");

    scale_a_deployment(client.clone())?;
    restart_a_deployment_and_wait(client.clone())?;
    assert_eq!(in_shop("get deploy web -o jsonpath={.status.updatedReplicas}"), "2");
    eventually("only the new pods", || {
        let pods = printed(client, pods_of_a_deployment);
        pods.lines().map(|line| line.starts_with("web-") && line.ends_with(" Running")).eq([true; 2])
    });
    let yaml = printed(client, print_an_object_as_yaml);
    assert!(yaml.contains("kubectl.kubernetes.io/restartedAt") && !yaml.contains("managedFields"), "{yaml}");

    delete_and_wait_until_it_is_gone(client.clone())?;
    assert_eq!(in_shop("get deploy,pods -l app=web -o name"), "");
    Ok(())
}

fn finished_pods(shop: &Namespace, client: &ApiClient) -> Result<()> {
    let job = json!({"spec": {"template": template("backup", "echo saved")}});
    let spec = json!({"schedule": "@yearly", "suspend": true, "jobTemplate": job});
    let cron_job = json!({"metadata": {"name": "backup"}, "spec": spec});
    BatchV1Api::new(client).create_namespaced_cron_job("shop", cron_job).call()?;
    assert_eq!(printed(client, run_a_cron_job_now), "saved\nsucceeded: true");

    shop.run_pod("failed", "false");
    in_shop("wait pod failed --for=jsonpath={.status.phase}=Failed --timeout=180s");
    delete_finished_pods(client.clone())?;
    eventually("only the running pod", || in_shop("get pods -o name").trim() == "pod/db-0");
    Ok(())
}

fn access(client: &ApiClient) -> Result<()> {
    in_shop("create serviceaccount deployer");
    let token = printed(client, a_token_for_a_service_account);
    let deployer = ApiClient::new(configuration().without_credentials().with_token(token))?;
    assert_eq!(printed(&deployer, who_am_i), "system:serviceaccount:shop:deployer");
    assert_eq!([printed(&deployer, can_i), printed(client, can_i)], ["false", "true"]);

    let certificates = CertificatesV1Api::new(client);
    certificates.create_certificate_signing_request(signing_request()).call()?;
    assert!(printed(client, approve_a_signing_request).starts_with("-----BEGIN CERTIFICATE-----"));
    certificates.delete_certificate_signing_request("ada").call().map(drop)
}
