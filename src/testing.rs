//! A fake cluster for your tests. Needs the feature `testing`.
//!
//! It stores, selects, patches and watches objects as a real API server does. [`FakeCluster::builder`] adds
//! defaults, validation, field ownership and controllers. [Testing](crate::guide::testing) is its manual, and
//! says where the likeness ends.

mod action;
mod admission;
mod builder;
mod built_in;
mod controllers;
mod convert;
mod custom;
mod decode;
mod discovery;
mod failure;
mod faults;
mod form;
#[rustfmt::skip]
mod generated;
mod http;
mod json;
mod kinds;
mod object;
mod operation;
mod ownership;
mod patch;
mod protobuf;
mod quirks;
mod reaction;
mod route;
mod schema;
mod selector;
mod server;
mod shape;
mod state;
mod store;
mod streams;
mod table;
mod validate;
mod watch;

use std::{fmt, io::Write, path::Path, sync::OnceLock, time::Duration};

use serde::Serialize;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempPath};

pub use action::Action;
pub use builder::FakeClusterBuilder;
pub use controllers::Image;
pub use reaction::Reaction;

use crate::{Error, Result, client::ApiClient, error::ApiError, utils};
use json::Json;
use server::Server;

/// An API server in this process, on a loopback port of its own. It stops when dropped, so keep it in a
/// variable for as long as its clients are in use.
///
/// ```
/// use kubernetes::{client::CoreV1Api, json, testing::FakeCluster};
///
/// let fake = FakeCluster::start()?;
/// fake.add(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}))?;
///
/// CoreV1Api::new(&fake.client()).delete_namespaced_pod("web", "default").call()?;
/// assert_eq!(fake.actions()[0].to_string(), "delete pods default/web");
/// # Ok::<(), kubernetes::Error>(())
/// ```
///
/// Needs the feature `testing`.
pub struct FakeCluster {
    client: ApiClient,
    url: String,
    kubeconfig: OnceLock<TempPath>,
    server: Server,
}

impl FakeCluster {
    /// Starts a plain store of objects, without admission or controllers. It holds only the namespace
    /// `default`.
    pub fn start() -> Result<Self> {
        Self::builder().start()
    }

    /// The options of a cluster that is closer to a real one.
    pub fn builder() -> FakeClusterBuilder {
        FakeClusterBuilder::default()
    }

    /// A client of this cluster.
    pub fn client(&self) -> ApiClient {
        self.client.clone()
    }

    /// Where it listens, as in `http://127.0.0.1:40123`. It asks for no credentials.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A kubeconfig for this cluster, to pass to another program as `KUBECONFIG`. The file is temporary,
    /// and goes when the cluster does.
    pub fn kubeconfig(&self) -> Result<&Path> {
        if let Some(path) = self.kubeconfig.get() {
            return Ok(path);
        }
        let text = utils::to_yaml(&json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "fake",
            "contexts": [{"name": "fake", "context": {"cluster": "fake", "user": "fake"}}],
            "clusters": [{"name": "fake", "cluster": {"server": self.url}}],
            "users": [{"name": "fake", "user": {}}],
        }))?;
        let mut file = NamedTempFile::with_prefix("fake-kubeconfig-")?;
        file.write_all(text.as_bytes())?;
        Ok(self.kubeconfig.get_or_init(|| file.into_temp_path()))
    }

    /// Stores a model, or a `Value` with `apiVersion` and `kind`, and returns it as stored. A resource of
    /// your own without those fields goes through [`utils::to_manifest`].
    ///
    /// Unlike a create, this keeps the object's status, uid and timestamps, makes its namespace if need be,
    /// and replaces an object of the same name. Watches see it; reactors and [`actions`](Self::actions) do not.
    pub fn add(&self, object: impl Serialize) -> Result<Value> {
        self.seed(serde_json::to_value(object)?)
    }

    /// Adds every object that [`utils::read_manifests`] finds at `path`, definitions of custom kinds first.
    pub fn add_manifests(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut objects = utils::read_manifests(path)?;
        objects.sort_by_key(|object| object["kind"] != "CustomResourceDefinition");
        objects.into_iter().try_for_each(|object| self.seed(object).map(drop))
    }

    /// Defines a namespaced custom kind that takes any fields and has a `status` subresource, as in
    /// `add_crd("example.com/v1", "Backup", "backups")`. For any other, [`add`](Self::add) its definition.
    pub fn add_crd(&self, api_version: &str, kind: &str, plural: &str) -> Result<()> {
        self.seed(custom::open_definition(api_version, kind, plural)).map(drop)
    }

    /// Sets what `/version` reports, as in `1.33` or `v1.33.2-eks-1`. The kinds served stay the same.
    pub fn set_version(&self, version: &str) -> Result<()> {
        let info = discovery::version_info(version)
            .ok_or_else(|| Error::input(format_args!("{version:?} is not a version such as v1.33.2")))?;
        self.server.shared().state().version = info;
        Ok(())
    }

    /// Says what the containers of the image `name` do, in the pods that are there and in those to come.
    ///
    /// `name` is matched exactly. An image that is not set runs and is ready, except that it exits with 0 in
    /// a Job and as an init container.
    ///
    /// ```
    /// use kubernetes::{client::*, dynamic::Resources, json, testing::*, utils::rollout_status};
    ///
    /// let fake = FakeCluster::builder().admission(true).controllers(true).start()?;
    /// fake.set_image("web:2", Image::crashing("no database\n"));
    ///
    /// let deployments = Resources::<V1Deployment>::new(&fake.client());
    /// let labels = json!({"app": "web"});
    /// let pod = json!({"containers": [{"name": "web", "image": "web:2"}]});
    /// let template = json!({"metadata": {"labels": labels}, "spec": pod});
    /// let spec = json!({"selector": {"matchLabels": labels}, "template": template});
    /// deployments.create(json!({"metadata": {"name": "web"}, "spec": spec})).call()?;
    ///
    /// let error = rollout_status(&deployments, "web").call().unwrap_err();
    /// assert_eq!(error.diagnoses()[0].problems[0].log, ["no database"]);
    /// # Ok::<(), kubernetes::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If the cluster was started without [`controllers`](FakeClusterBuilder::controllers).
    #[track_caller]
    pub fn set_image(&self, name: &str, image: Image) {
        let set = self
            .server
            .shared()
            .change(|state| state.controllers.as_mut().map(|it| it.set_image(name, image)));
        assert!(set.is_some(), "only a fake cluster with `controllers(true)` runs images");
    }

    /// Returns when the controllers have done all that they can without waiting for a deadline. It does not
    /// sleep, and knows nothing of controllers of your own.
    pub fn settle(&self) {
        self.advance(Duration::ZERO);
    }

    /// Like [`settle`](Self::settle), and has the controllers act as if `duration` had passed.
    ///
    /// That brings on a progress deadline, the end of `minReadySeconds`, an active deadline or the end of a
    /// Job's time to live. Timestamps in objects remain those of the real clock.
    pub fn advance(&self, duration: Duration) {
        controllers::advance(self.server.shared(), duration);
    }

    /// Every request for a resource so far, oldest first, the refused ones included.
    pub fn actions(&self) -> Vec<Action> {
        self.server.shared().state().actions.clone()
    }

    /// Forgets the actions so far.
    pub fn clear_actions(&self) {
        self.server.shared().state().actions.clear();
    }

    /// Lets `reactor` answer every request with this verb and resource, spelled as in an [`Action`].
    ///
    /// Either may be `*`, and the resource may be a path such as `/version`. The newest reactor is asked
    /// first. It runs on one of the server's threads, and may itself use a client.
    ///
    /// # Panics
    ///
    /// If no request could match: the verb is unknown, or the resource is not in lower case.
    #[track_caller]
    pub fn react(
        &self,
        verb: &str,
        resource: &str,
        reactor: impl Fn(&Action) -> Reaction + Send + Sync + 'static,
    ) {
        self.server.shared().reactors.always(verb, resource, reactor);
    }

    /// Like [`react`](Self::react), for the next matching request alone.
    #[track_caller]
    pub fn react_once(
        &self,
        verb: &str,
        resource: &str,
        reactor: impl FnOnce(&Action) -> Reaction + Send + 'static,
    ) {
        self.server.shared().reactors.once(verb, resource, reactor);
    }

    /// Removes every reactor.
    pub fn clear_reactors(&self) {
        self.server.shared().reactors.clear();
    }

    /// Breaks the connection of every open watch and followed log, as a restart of the server would.
    pub fn cut_watches(&self) {
        self.server.shared().change(|state| state.cuts += 1);
    }

    /// Makes every resource version and continue token so far too old to resume from (410 `Expired`).
    /// Open watches carry on until they are cut.
    pub fn expire_versions(&self) {
        self.server.shared().change(|state| state.store.expire());
    }

    fn seed(&self, object: Value) -> Result<Value> {
        let request = format!("add {} {:?}", object.text("/kind"), object.text("/metadata/name"));
        self.server.shared().change(|state| operation::seed(&mut state.store, object)).map_err(|failure| {
            ApiError::new(request, failure.code(), failure.to_status().to_string().as_bytes(), None).into()
        })
    }
}

impl fmt::Debug for FakeCluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("FakeCluster").field(&self.url).finish()
    }
}
