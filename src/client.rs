//! Python's one-stop import: the client, every API class and every model.
//!
//! Make an [`ApiClient`], make the class of an API group from it, and call a method. The method returns a
//! [builder](crate::request) for its options, and `.call()` sends the request:
//!
//! ```no_run
//! use kubernetes::{client::*, config};
//!
//! let client = ApiClient::new(config::load_config()?)?;
//! let apps = AppsV1Api::new(&client);
//! let deployment: V1Deployment = apps.read_namespaced_deployment("web", "default").call()?;
//! # Ok::<(), kubernetes::Error>(())
//! ```
//!
//! # Which class
//!
//! | Class | Its main kinds |
//! |---|---|
//! | [`CoreV1Api`] | [`V1Pod`] (with logs, exec and port-forward), [`V1Service`], [`V1ConfigMap`], [`V1Secret`], [`V1Namespace`], [`V1Node`], [`V1ServiceAccount`], [`V1PersistentVolumeClaim`], [`CoreV1Event`] |
//! | [`AppsV1Api`] | [`V1Deployment`], [`V1StatefulSet`], [`V1DaemonSet`], [`V1ReplicaSet`] |
//! | [`BatchV1Api`] | [`V1Job`], [`V1CronJob`] |
//! | [`NetworkingV1Api`] | [`V1Ingress`], [`V1NetworkPolicy`] |
//! | [`RbacAuthorizationV1Api`] | [`V1Role`], [`V1RoleBinding`], [`V1ClusterRole`], [`V1ClusterRoleBinding`] |
//! | [`AutoscalingV2Api`] | [`V2HorizontalPodAutoscaler`] |
//! | [`PolicyV1Api`] | [`V1PodDisruptionBudget`] |
//! | [`StorageV1Api`] | [`V1StorageClass`] |
//! | [`ApiextensionsV1Api`] | [`V1CustomResourceDefinition`] |
//! | [`CustomObjectsApi`] | custom objects, as JSON; [`dynamic`](crate::dynamic) also takes types of your own |
//! | [`VersionApi`] | the server's [`VersionInfo`] |
//!
//! [All classes](#structs) are below. The models are listed in [`model`](crate::model).

pub use crate::{api::*, api_client::ApiClient};
#[doc(no_inline)]
pub use crate::{
    config::Configuration,
    model::*,
    request::{Deleted, PatchType},
    watch::WatchEvent,
};
