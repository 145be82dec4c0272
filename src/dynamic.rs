//! Access to any kind: built-in, custom, or known only at run time. Python's `kubernetes.dynamic`.
//!
//! [`Resources<T>`] is the handle on one kind. Make it from a type, or have a [`DynamicClient`] look the kind
//! up in the cluster:
//!
//! ```
//! # let fake = kubernetes::testing::FakeCluster::start()?;
//! # fake.add_manifests("tests/cases/docs.yaml")?;
//! # let client = fake.client();
//! use kubernetes::{client::*, dynamic::{DynamicClient, Resources}};
//!
//! for pod in Resources::<V1Pod>::new(&client).in_namespace("shop").list().call()? {
//!     println!("{}", pod.metadata().name());
//! }
//! for deployment in DynamicClient::new(&client).find("deploy")?.all_namespaces().list().call()? {
//!     println!("{}", deployment["metadata"]["name"]);
//! }
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod api_resource;
mod client;
mod collection;
mod definitions;
mod discovery;
mod explain;
mod fetch;
#[rustfmt::skip]
mod generated;
mod kubeconfig_secret;
mod resources;
mod scoped;
mod selector;
mod spelling;

pub use api_resource::ApiResource;
pub use client::DynamicClient;
pub(crate) use collection::fill;
pub use discovery::Discovery;
pub use explain::Explanation;
pub use kubeconfig_secret::KubeconfigSecret;
pub(crate) use resources::CONFLICT_BACKOFF;
pub use resources::Resources;
pub use scoped::ScopedClient;
pub use selector::TenantSelector;
