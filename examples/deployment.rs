//! Builds a Deployment, a Service and an Ingress from models. Then it scales, restarts and deletes the Deployment.

mod common;

use common::TIMEOUT;
use kubernetes::{Result, client::*, dynamic::Resources, json, utils};

const LABELS: [(&str, &str); 1] = [("app", "web")];

fn main() -> Result<()> {
    common::in_own_namespace(|client, namespace| {
        let apps = AppsV1Api::new(client);
        let report = |step: &str| -> Result<()> {
            let read = apps.read_namespaced_deployment("web", namespace);
            let web = read.wait_until(TIMEOUT, utils::rollout_complete)?;
            let revision = &web.metadata().annotations()["deployment.kubernetes.io/revision"];
            println!("{step}: revision {revision}, {} ready", web.status().ready_replicas().unwrap_or(0));
            Ok(())
        };

        apps.create_namespaced_deployment(namespace, deployment()).call()?;
        report("created")?;

        CoreV1Api::new(client).create_namespaced_service(namespace, service()).call()?;
        let ingress = NetworkingV1Api::new(client).create_namespaced_ingress(namespace, ingress()).call()?;
        println!("created an ingress for {}", ingress.spec().rules()[0].host());

        apps.patch_namespaced_deployment_scale("web", namespace, json!({"spec": {"replicas": 2}})).call()?;
        report("scaled")?;

        utils::rollout_restart(&Resources::<V1Deployment>::new(client).in_namespace(namespace), "web")?;
        report("restarted")?;

        apps.delete_namespaced_deployment("web", namespace).call()?;
        println!("deleted web");
        Ok(())
    })
}

fn deployment() -> V1Deployment {
    let container = V1Container::new()
        .with_name("web")
        .with_image(common::image())
        .with_command(["httpd", "-f", "-p", "8080"])
        .with_ports([V1ContainerPort::new().with_name("http").with_container_port(8080)])
        .with_resources(V1ResourceRequirements::new().with_requests([("cpu", "10m"), ("memory", "16Mi")]));
    let template = V1PodTemplateSpec::new()
        .with_metadata(V1ObjectMeta::new().with_labels(LABELS))
        .with_spec(V1PodSpec::new().with_containers([container]).with_termination_grace_period_seconds(1));
    V1Deployment::new().with_metadata(V1ObjectMeta::new().with_name("web")).with_spec(
        V1DeploymentSpec::new()
            .with_replicas(1)
            .with_selector(V1LabelSelector::new().with_match_labels(LABELS))
            .with_template(template),
    )
}

fn service() -> V1Service {
    let port = V1ServicePort::new().with_port(80).with_target_port("http");
    V1Service::new()
        .with_metadata(V1ObjectMeta::new().with_name("web"))
        .with_spec(V1ServiceSpec::new().with_selector(LABELS).with_ports([port]))
}

fn ingress() -> V1Ingress {
    // `_mut` creates what is absent, which is the short way down to a deep field.
    let mut path = V1HTTPIngressPath::new().with_path("/").with_path_type("Prefix");
    path.backend_mut().service_mut().name = Some("web".into());
    path.backend_mut().service_mut().port_mut().number = Some(80);

    let rule = V1IngressRule::new()
        .with_host("web.example")
        .with_http(V1HTTPIngressRuleValue::new().with_paths([path]));
    // No controller serves this class, so nothing is exposed.
    let spec = V1IngressSpec::new().with_ingress_class_name("unserved-example").with_rules([rule]);
    V1Ingress::new().with_metadata(V1ObjectMeta::new().with_name("web")).with_spec(spec)
}
