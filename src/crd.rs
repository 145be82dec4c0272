//! CustomResourceDefinitions from Rust types. Needs the feature `schemars`.
//!
//! Derive [`JsonSchema`](schemars::JsonSchema) for a spec and a status, declare the kind with
//! [`custom_resource!`](crate::custom_resource), and install its [`Definition`].
//! [Custom resources](crate::guide::custom_resources) is the manual.
//!
//! ```
//! # let fake = kubernetes::testing::FakeCluster::start()?;
//! # let client = fake.client();
//! use kubernetes::{crd::Definition, dynamic::Resources, schemars::{self, JsonSchema}};
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
//! struct WebsiteSpec {
//!     /// The front page.
//!     html: String,
//! }
//!
//! kubernetes::custom_resource! {
//!     #[kind("example.com/v1", "Website", "websites", Namespaced)]
//!     struct Website { spec: WebsiteSpec }
//! }
//!
//! Definition::of::<Website>().short_names(["site"]).install(&client).call()?;
//! Resources::<Website>::new(&client).create(Website::new("shop", WebsiteSpec { html: "Open".into() })).call()?;
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod convert;
#[doc(hidden)]
pub(crate) mod declare;
mod definition;
mod install;
mod node;
mod scalars;
mod transforms;
mod union;

pub use definition::Definition;
pub use install::Install;
pub use transforms::{list_map, list_set, rule};
