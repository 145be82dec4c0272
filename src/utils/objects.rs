//! What a controller or a script keeps on an object: owners, finalizers, conditions and events.

mod conditions;
mod events;
mod finalizers;
mod update;

pub use conditions::{SetCondition, set_condition, set_status_condition};
pub use events::EventRecorder;
pub use finalizers::{UpdateFinalizers, add_finalizer, remove_finalizer, with_finalizer};

use crate::{
    Error, Result,
    model::{Object, V1ObjectReference, V1OwnerReference},
};

/// A reference that makes `owner` the controller of the object that holds it, so that they are deleted together.
///
/// It sets `controller` and `blockOwnerDeletion`. An object has only one controller: for a further owner, add
/// `.with_controller(false)`. Fails for an object that has no uid or does not tell its kind.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, json, utils};
///
/// let web = AppsV1Api::new(&client).read_namespaced_deployment("web", "default").call()?;
/// let settings = json!({"metadata": {"name": "web-settings", "ownerReferences": [utils::owner_reference(&web)?]}});
/// CoreV1Api::new(&client).create_namespaced_config_map("default", settings).call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[doc(alias("controller_owner_ref", "SetControllerReference"))]
pub fn owner_reference(owner: &impl Object) -> Result<V1OwnerReference> {
    let owner = reference_to(owner)?;
    if owner.uid().is_empty() {
        let name = owner.name();
        return Err(Error::input(format_args!(
            "the owner {name:?} has no uid; use what the server returned"
        )));
    }
    Ok(V1OwnerReference::new()
        .with_api_version(owner.api_version())
        .with_kind(owner.kind())
        .with_name(owner.name())
        .with_uid(owner.uid())
        .with_controller(true)
        .with_block_owner_deletion(true))
}

fn reference_to<T: Object>(object: &T) -> Result<V1ObjectReference> {
    let ((api_version, kind), identity) = (T::type_of(object), object.identity());
    if api_version.is_empty() || kind.is_empty() || kind == "PartialObjectMetadata" {
        return Err(Error::input(format_args!(
            "the object {:?} does not tell its apiVersion and kind; pass JSON with those and its metadata",
            identity.name
        )));
    }
    let reference = V1ObjectReference::new().with_api_version(api_version).with_kind(kind);
    Ok(reference.with_name(identity.name).with_namespace(identity.namespace).with_uid(identity.uid))
}
