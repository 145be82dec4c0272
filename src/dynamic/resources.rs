//! The handle on the objects of one kind.

use std::{fmt, marker::PhantomData, thread, time::Duration};

use serde::Serialize;
use serde_json::{Value, to_vec};

use super::{
    ApiResource, Explanation,
    collection::{Collection, Scope, Target},
    explain,
};
use crate::{
    Result,
    api_client::ApiClient,
    model::{Object, ObjectList, Resource, V1Pod, V1Scale},
    request::{
        Attach, Body, Call, Create, Delete, DeleteCollection, Exec, List, Log, Patch, PatchType, PortForward,
        Read, Replace,
    },
    sync::Backoff,
};

/// For a write that conflicts with another writer's.
pub(crate) const CONFLICT_BACKOFF: Backoff =
    Backoff { steps: 20, ..Backoff::exponential(Duration::from_millis(2), Duration::from_millis(200)) };

/// The objects of one kind in one namespace, as `T`: a model, a [`Resource`] type of your own, or `Value`.
///
/// Its methods return the same builders as the API classes, so options, paging, watches and waits are the
/// same. A body need not have an `apiVersion` or a `kind`.
///
/// A handle starts in the client's default namespace, and then sends a whole object to the namespace that the
/// object names, as kubectl does. After [`in_namespace`](Self::in_namespace), it refuses an object of
/// another. A cluster-scoped kind ignores the namespace.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, dynamic::Resources, json};
///
/// let deployments = Resources::<V1Deployment>::new(&client).in_namespace("shop");
/// deployments.patch_scale("web", json!({"spec": {"replicas": 3}})).call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub struct Resources<T> {
    collection: Collection,
    object: PhantomData<fn() -> T>,
}

impl<T: Resource> Resources<T> {
    /// The handle on `T`'s kind. It needs no discovery, and sends nothing.
    pub fn new(client: &ApiClient) -> Self {
        Self::of(client, ApiResource::of::<T>())
    }
}

impl<T> Resources<T> {
    /// The handle on a kind from [`Discovery`](super::Discovery), or from [`ApiResource::new`].
    pub fn of(client: &ApiClient, resource: ApiResource) -> Self {
        Self::wrap(Collection::new(client, resource))
    }

    fn wrap(collection: Collection) -> Self {
        Self { collection, object: PhantomData }
    }

    pub(crate) fn confined_to(self, namespace: &str) -> Self {
        let (scope, confinement) = (Scope::Namespace(namespace.into()), Some(namespace.into()));
        Self::wrap(Collection { scope, confinement, ..self.collection })
    }

    /// The handle on another kind, with the same namespace and confinement.
    pub(crate) fn sibling<U>(&self, resource: ApiResource) -> Resources<U> {
        Resources::wrap(Collection { resource: resource.into(), ..self.collection.clone() })
    }

    /// The same objects as `Value`s, so that no model's decoder is compiled for them.
    pub(crate) fn untyped(&self) -> Resources<Value> {
        Resources::wrap(self.collection.clone())
    }

    /// The same kind in `namespace`.
    #[must_use]
    pub fn in_namespace(&self, namespace: &str) -> Self {
        Self::wrap(Collection { scope: Scope::Namespace(namespace.into()), ..self.collection.clone() })
    }

    /// The same kind across the cluster, to list and to watch. It refuses to write.
    #[must_use]
    pub fn all_namespaces(&self) -> Self {
        Self::wrap(Collection { scope: Scope::All, ..self.collection.clone() })
    }

    /// The handle's namespace; `None` across namespaces and for a cluster-scoped kind.
    pub fn namespace(&self) -> Option<&str> {
        self.collection.namespace()
    }

    /// The kind's names and scope.
    pub fn api_resource(&self) -> &ApiResource {
        &self.collection.resource
    }

    /// Describes a field such as `spec.replicas`, or the kind itself for `""`, from the cluster's OpenAPI.
    pub fn explain(&self, field: &str) -> Result<Explanation> {
        explain::explain(&self.collection.client, self.api_resource(), field)
    }

    fn call(&self, method: &'static str, name: &str) -> Call {
        self.collection.call(method, Target::Object(name))
    }

    fn call_part(&self, method: &'static str, name: &str, subresource: &str) -> Call {
        self.collection.call(method, Target::Subresource(name, subresource))
    }
}

impl<T: Object> Resources<T> {
    /// Reads one object, or waits for it.
    #[doc(alias = "get")]
    pub fn read(&self, name: &str) -> Read<T> {
        Read::of(self.call("GET", name))
    }

    /// Lists or watches the objects.
    #[doc(alias = "watch")]
    pub fn list(&self) -> List<ObjectList<T>> {
        List::of(self.collection.call("GET", Target::All))
    }

    /// Creates an object.
    pub fn create(&self, body: impl Body<T>) -> Create<T> {
        Create::of(self.collection.create(to_vec(&body)))
    }

    /// Replaces an object whole. A custom resource needs its `resourceVersion` in the body.
    pub fn replace(&self, name: &str, body: impl Body<T>) -> Replace<T> {
        Replace::of(self.collection.replace(name, None, to_vec(&body)))
    }

    /// Patches an object. An array is a JSON Patch; an object is a strategic merge for a built-in kind and a
    /// merge patch for any other.
    pub fn patch(&self, name: &str, body: impl Serialize) -> Patch<T> {
        Patch::of(self.call("PATCH", name).json(&body), self.collection.patch_type())
    }

    /// Creates or updates the object that `body` names, by server-side apply.
    #[doc(alias = "server_side_apply")]
    pub fn apply(&self, body: impl Body<T>) -> Patch<T> {
        Patch::of(self.collection.apply(None, to_vec(&body)), PatchType::Apply)
    }

    /// Deletes one object.
    pub fn delete(&self, name: &str) -> Delete<T> {
        Delete::of(self.call("DELETE", name))
    }

    /// Deletes all the objects, or those selected.
    pub fn delete_collection(&self) -> DeleteCollection<ObjectList<T>> {
        DeleteCollection::of(self.collection.call("DELETE", Target::All).expecting_list())
    }

    /// Returns the object that `body` names, and creates it from `body` if it is absent. The flag is true if
    /// this call created it. Sends at once, and starts over if another writer gets in between.
    pub fn get_or_create(&self, body: impl Body<T>) -> Result<(T, bool)> {
        let (read, create) = self.collection.or_create("GET", to_vec(&body));
        or_create(&|| Read::of(read.clone()).call(), &create)
    }

    /// Merges `body` into the object that it names, as [`patch`](Self::patch) does, or creates that object.
    /// The flag is true if this call created it. Sends at once, and starts over if another writer gets in
    /// between.
    ///
    /// Fields that `body` lacks stay, and its `resourceVersion` is ignored. To drop the fields that an earlier
    /// call set, use [`apply`](Self::apply).
    pub fn create_or_update(&self, body: impl Body<T>) -> Result<(T, bool)> {
        let (patch, create) = self.collection.or_create("PATCH", to_vec(&body));
        or_create(&|| Patch::of(patch.clone(), self.collection.patch_type()).call(), &create)
    }

    /// Reads an object through its `status` subresource.
    pub fn read_status(&self, name: &str) -> Read<T> {
        Read::of(self.call_part("GET", name, "status"))
    }

    /// Patches an object's status. The body starts at the object's top: `{"status": ..}`.
    pub fn patch_status(&self, name: &str, body: impl Serialize) -> Patch<T> {
        Patch::of(self.call_part("PATCH", name, "status").json(&body), self.collection.patch_type())
    }

    /// Replaces an object's status with that of `body`.
    pub fn replace_status(&self, name: &str, body: impl Body<T>) -> Replace<T> {
        Replace::of(self.collection.replace(name, Some("status"), to_vec(&body)))
    }

    /// Sets the status of the object that `body` names, by server-side apply.
    pub fn apply_status(&self, body: impl Body<T>) -> Patch<T> {
        Patch::of(self.collection.apply(Some("status"), to_vec(&body)), PatchType::Apply)
    }

    /// Reads an object's scale. An absent `spec.replicas` means zero.
    pub fn read_scale(&self, name: &str) -> Read<V1Scale> {
        Read::new(self.call_part("GET", name, "scale"))
    }

    /// Patches an object's scale: `{"spec": {"replicas": 3}}`.
    pub fn patch_scale(&self, name: &str, body: impl Serialize) -> Patch<V1Scale> {
        Patch::new(self.call_part("PATCH", name, "scale").json(&body), self.collection.patch_type())
    }

    /// Replaces an object's scale.
    pub fn replace_scale(&self, name: &str, body: impl Body<V1Scale>) -> Replace<V1Scale> {
        Replace::new(self.call_part("PUT", name, "scale").json(&body))
    }

    /// Reads any other subresource that answers with JSON. Its name may hold a slash if discovery lists it so.
    pub fn read_subresource(&self, name: &str, subresource: &str) -> Read<Value> {
        Read::of(self.call_part("GET", name, subresource))
    }

    /// Posts `body`, as it is, to a subresource such as `eviction` or `token`.
    pub fn create_subresource(&self, name: &str, subresource: &str, body: impl Serialize) -> Create<Value> {
        Create::of(self.call_part("POST", name, subresource).json(&body))
    }

    /// Puts `body`, as it is, to a subresource such as `approval`.
    pub fn replace_subresource(&self, name: &str, subresource: &str, body: impl Serialize) -> Replace<Value> {
        Replace::of(self.call_part("PUT", name, subresource).json(&body))
    }

    /// Patches a subresource such as `resize` or `ephemeralcontainers`.
    pub fn patch_subresource(&self, name: &str, subresource: &str, body: impl Serialize) -> Patch<Value> {
        Patch::of(self.call_part("PATCH", name, subresource).json(&body), self.collection.patch_type())
    }
}

/// A pod's streams, which a [`ScopedClient`](super::ScopedClient) offers in no other way.
impl Resources<V1Pod> {
    /// Reads or follows a pod's log.
    pub fn log(&self, name: &str) -> Log {
        Log::new(self.call_part("GET", name, "log"))
    }

    /// Runs a command in a pod.
    pub fn exec(&self, name: &str) -> Exec {
        Exec::new(self.call_part("GET", name, "exec"))
    }

    /// Attaches to a container's process.
    pub fn attach(&self, name: &str) -> Attach {
        Attach::new(self.call_part("GET", name, "attach"))
    }

    /// Connects to a pod's port.
    pub fn port_forward(&self, name: &str) -> PortForward {
        PortForward::new(self.call_part("GET", name, "portforward"))
    }
}

fn or_create<T: Object>(existing: &dyn Fn() -> Result<T>, create: &Call) -> Result<(T, bool)> {
    let mut backoff = CONFLICT_BACKOFF;
    loop {
        let outcome = match existing() {
            // If it is the kind or the namespace that is missing, the create says so.
            Err(error) if error.is_not_found() => Create::of(create.clone()).call().map(|new| (new, true)),
            outcome => outcome.map(|object| (object, false)),
        };
        match outcome {
            Err(error) if error.status() == Some(409) && pause(&mut backoff) => {}
            outcome => return outcome,
        }
    }
}

/// Sleeps before the next try. Returns false, at once, if the tries are used up.
fn pause(backoff: &mut Backoff) -> bool {
    backoff.next_pause().map(thread::sleep).is_some()
}

// Not derived, since that would require `T: Clone`.
impl<T> Clone for Resources<T> {
    fn clone(&self) -> Self {
        Self::wrap(self.collection.clone())
    }
}

impl<T> fmt::Debug for Resources<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.collection.fmt(f)
    }
}
