//! `examples/operator.rs` on kube-rs, with as many workers. It expects the definition to be installed.

use std::{fmt::Debug, sync::Arc, time::Duration};

use futures_util::StreamExt;
use k8s_openapi::{
    NamespaceResourceScope,
    api::{
        apps::v1::Deployment,
        core::v1::{ConfigMap, Service},
    },
    apimachinery::pkg::apis::meta::v1::{Condition, Time},
    jiff::Timestamp,
};
use kube::{
    Api, Client, CustomResource, Resource, ResourceExt,
    api::{Patch, PatchParams},
    runtime::{
        controller::{Action, Config, Controller},
        events::{Event, EventType, Recorder},
        finalizer::{self, finalizer},
        watcher,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

const NAME: &str = "example.com/website";

#[derive(Clone, Debug, Deserialize, Serialize, CustomResource)]
#[kube(group = "example.com", version = "v1", kind = "Website", namespaced)]
#[kube(status = "WebsiteStatus", schema = "disabled")]
struct WebsiteSpec {
    html: String,
    replicas: Option<u16>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct WebsiteStatus {
    #[serde(default)]
    conditions: Vec<Condition>,
}

struct Context {
    client: Client,
    recorder: Recorder,
}

#[cfg_attr(feature = "multi-thread", tokio::main)]
#[cfg_attr(not(feature = "multi-thread"), tokio::main(flavor = "current_thread"))]
async fn main() -> kube::Result<()> {
    let client = Client::try_default().await?;
    let context = Context { client: client.clone(), recorder: Recorder::new(client.clone(), NAME.into()) };
    let labelled = watcher::Config::default().labels(NAME);
    let retry = |_, error: &_, _| {
        eprintln!("{error}");
        Action::requeue(Duration::from_millis(100))
    };
    Controller::new(Api::<Website>::all(client.clone()), watcher::Config::default())
        .owns(Api::<ConfigMap>::all(client.clone()), labelled.clone())
        .owns(Api::<Service>::all(client.clone()), labelled.clone())
        .owns(Api::<Deployment>::all(client), labelled)
        .with_config(Config::default().concurrency(4))
        .shutdown_on_signal()
        .run(reconcile, retry, Arc::new(context))
        .for_each(|_| async {})
        .await;
    Ok(())
}

async fn reconcile(
    site: Arc<Website>,
    context: Arc<Context>,
) -> Result<Action, finalizer::Error<kube::Error>> {
    let websites = Api::namespaced(context.client.clone(), &site.namespace().unwrap_or_default());
    finalizer(&websites, NAME, site, |event| async {
        match event {
            finalizer::Event::Apply(site) => serve(&context, &websites, &site).await?,
            finalizer::Event::Cleanup(site) => {
                record(&context, &site, "Retired", "The site is no longer served".into()).await;
            }
        }
        Ok(Action::await_change())
    })
    .await
}

async fn serve(context: &Context, websites: &Api<Website>, site: &Website) -> kube::Result<()> {
    let deployment = deploy(&context.client, site).await?;
    let (wanted, status) =
        (i32::from(site.spec.replicas.unwrap_or(1)), deployment.status.unwrap_or_default());
    let ready = status.observed_generation == deployment.metadata.generation
        && [status.replicas, status.updated_replicas, status.available_replicas]
            .iter()
            .all(|count| count.unwrap_or(0) == wanted);
    let (status, reason) = if ready { ("True", "Available") } else { ("False", "Progressing") };
    let old = site.status.iter().flat_map(|it| &it.conditions).find(|it| it.type_ == "Ready");
    let since = old.filter(|old| old.status == status).map(|old| old.last_transition_time.clone());
    let new = Condition {
        type_: "Ready".into(),
        status: status.into(),
        reason: reason.into(),
        message: String::new(),
        observed_generation: site.metadata.generation,
        last_transition_time: since.unwrap_or(Time(Timestamp::now())),
    };
    if old != Some(&new) {
        let patch = Patch::Merge(json!({"status": {"conditions": [new]}}));
        websites.patch_status(&site.name_any(), &PatchParams::default(), &patch).await?;
        record(context, site, reason, format!("Ready is {ready}")).await;
    }
    Ok(())
}

async fn record(context: &Context, site: &Website, reason: &str, note: String) {
    let (type_, action) = (EventType::Normal, reason.to_owned());
    let event = Event { type_, reason: action.clone(), action, note: Some(note), secondary: None };
    context.recorder.publish(&event, &site.object_ref(&())).await.ok();
}

async fn deploy(client: &Client, site: &Website) -> kube::Result<Deployment> {
    let name = site.name_any();
    let (labels, owners) = (json!({NAME: name}), [site.controller_owner_ref(&())]);
    let metadata = json!({"name": name, "labels": labels, "ownerReferences": owners});
    let pod = json!({
        "containers": [{
            "name": "httpd",
            "image": "busybox:1.37",
            "command": ["httpd", "-f", "-p", "8080", "-h", "/www"],
            "volumeMounts": [{"name": "www", "mountPath": "/www"}],
        }],
        "volumes": [{"name": "www", "configMap": {"name": name}}],
        "terminationGracePeriodSeconds": 1,
    });
    let template = json!({"metadata": {"labels": labels}, "spec": pod});
    let (replicas, ports) = (site.spec.replicas.unwrap_or(1), json!([{"port": 80, "targetPort": 8080}]));
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});

    let config_map = json!({"metadata": metadata, "data": {"index.html": site.spec.html}});
    apply::<ConfigMap>(client, site, config_map).await?;
    let service = json!({"metadata": metadata, "spec": {"selector": labels, "ports": ports}});
    apply::<Service>(client, site, service).await?;
    apply(client, site, json!({"metadata": metadata, "spec": spec})).await
}

async fn apply<K>(client: &Client, site: &Website, mut object: Value) -> kube::Result<K>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned,
{
    (object["apiVersion"], object["kind"]) = (K::api_version(&()).into(), K::kind(&()).into());
    let api = Api::<K>::namespaced(client.clone(), &site.namespace().unwrap_or_default());
    api.patch(&site.name_any(), &PatchParams::apply(NAME).force(), &Patch::Apply(object)).await
}
