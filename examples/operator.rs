//! Serves each `Website` from a ConfigMap, a Deployment and a Service. Needs the feature `schemars`.
//!
//! Replicas that are each given a `POD_NAME` elect a leader.

use std::env;

use kubernetes::{
    Error, Result, Value, client::*, config, controller::*, crd, dynamic::Resources,
    informer::SharedInformer, json, leaderelection::LeaseLock, schemars, schemars::JsonSchema, utils::*,
    watch::Stopper,
};
use serde::{Deserialize, Serialize};

const NAME: &str = "example.com/website";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct WebsiteSpec {
    /// The page to serve.
    html: String,
    /// How many pods serve it: 1 if unset.
    replicas: Option<u16>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct WebsiteStatus {
    #[serde(default)]
    #[schemars(transform = crd::list_map(&["type"]))]
    conditions: Vec<V1Condition>,
}

kubernetes::custom_resource! {
    #[kind("example.com/v1", "Website", "websites", Namespaced)]
    pub struct Website { spec: WebsiteSpec, status: WebsiteStatus }
}

fn main() -> Result<()> {
    env_logger::init_from_env(env_logger::Env::new().default_filter_or("info"));
    let client = ApiClient::new(config::load_config()?)?;
    crd::Definition::of::<Website>().install(&client).call()?;
    let stopper = Stopper::new();
    let on_signal = stopper.clone();
    ctrlc::set_handler(move || on_signal.stop()).map_err(Error::other)?;
    operate(&client, &stopper)
}

pub fn operate(client: &ApiClient, stopper: &Stopper) -> Result<()> {
    let (v1, apps) = (CoreV1Api::new(client), AppsV1Api::new(client));
    let (websites, events) = (Resources::<Website>::new(client), EventRecorder::new(client, NAME));

    let serve = |site: &Website| {
        let deployed = deploy(client, site).inspect_err(|error| events.warning(site, "Failed", error));
        let (ready, reason) = match deployed.as_ref().map(rollout_complete) {
            Ok(Ok(true)) => (true, "Available"),
            Ok(Ok(false)) => (false, "Progressing"),
            Ok(Err(_)) => (false, "Stalled"),
            Err(_) => (false, "NotApplied"),
        };
        if set_condition(&websites, site, "Ready", ready, reason).call()?.is_some() {
            events.normal(site, reason, format!("Ready is {ready}"));
        }
        deployed.map(|_| Action::Done)
    };
    // The cluster deletes what a Website owns. Whatever it has elsewhere would be removed here.
    let retire = |site: &Website| {
        events.normal(site, "Retired", "The site is no longer served");
        Ok(Action::Done)
    };

    let cached = SharedInformer::new(websites.all_namespaces().list())
        .with_transform(|site| *site.metadata.managed_fields_mut() = Vec::new());
    let reconcile = |site: &Website| with_finalizer(&websites, site, NAME, serve, retire);
    let mut controller = Controller::new(cached, reconcile)
        .owns(v1.list_config_map_for_all_namespaces().label_selector(NAME))
        .owns(v1.list_service_for_all_namespaces().label_selector(NAME))
        .owns(apps.list_deployment_for_all_namespaces().label_selector(NAME));
    if let Ok(pod) = env::var("POD_NAME") {
        let lock = LeaseLock::new(client, "website-operator", client.default_namespace(), &pod);
        controller = controller.leader_election(lock);
    }
    controller.stop_with(stopper).call()
}

/// Applies all that the site owns, and returns its Deployment as the server has it.
fn deploy(client: &ApiClient, site: &Website) -> Result<V1Deployment> {
    let (name, namespace) = (site.metadata.name(), site.metadata.namespace());
    let (labels, owners) = (json!({NAME: name}), [owner_reference(site)?]);
    let metadata = json!({"name": name, "namespace": namespace, "labels": labels, "ownerReferences": owners});
    let pod = json!({
        "containers": [{
            "name": "httpd",
            "image": image(),
            "command": ["httpd", "-f", "-p", "8080", "-h", "/www"],
            "volumeMounts": [{"name": "www", "mountPath": "/www"}],
        }],
        "volumes": [{"name": "www", "configMap": {"name": name}}],
        "terminationGracePeriodSeconds": 1,
    });
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let (replicas, ports) = (site.spec.replicas.unwrap_or(1), json!([{"port": 80, "targetPort": 8080}]));
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});

    apply::<V1ConfigMap>(client, json!({"metadata": metadata, "data": {"index.html": site.spec.html}}))?;
    apply::<V1Service>(client, json!({"metadata": metadata, "spec": {"selector": labels, "ports": ports}}))?;
    apply(client, json!({"metadata": metadata, "spec": spec}))
}

pub fn image() -> String {
    env::var("EXAMPLE_IMAGE").unwrap_or("busybox:1.37".into())
}

fn apply<T: Resource>(client: &ApiClient, object: Value) -> Result<T> {
    Resources::new(client).apply(object).field_manager(NAME).force(true).call()
}
