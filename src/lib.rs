//! A blocking Kubernetes client with the surface of the official Python client. It needs no async runtime.
//!
//! A Python call keeps its class, its method name and the order of its required arguments. Each keyword
//! argument becomes a method of the same name, and `.call()` sends the request.
//!
//! ```python
//! for pod in v1.list_namespaced_pod("default", label_selector="app=web").items:
//!     print(pod.metadata.name, pod.status.phase)
//! ```
//!
//! ```no_run
//! use kubernetes::{client::*, config, json};
//!
//! fn main() -> kubernetes::Result<()> {
//!     // The kubeconfig as kubectl finds it, or else the pod's service account.
//!     let client = ApiClient::new(config::load_config()?)?;
//!     let v1 = CoreV1Api::new(&client);
//!
//!     for pod in v1.list_namespaced_pod("default").label_selector("app=web").call()? {
//!         println!("{} {}", pod.metadata().name(), pod.status().phase());
//!     }
//!
//!     // A body is a model or plain JSON.
//!     let patch = json!({"metadata": {"labels": {"tier": "front"}}});
//!     match v1.patch_namespaced_pod("web-0", "default", patch).call() {
//!         Ok(pod) => println!("{:?}", pod.metadata().labels()),
//!         Err(error) if error.is_not_found() => println!("no such pod"),
//!         Err(error) => return Err(error),
//!     }
//!     Ok(())
//! }
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |---|---|
//! | copy a few lines for a common job | [`guide::recipes`] |
//! | port a Python script | [`guide::porting`]; the rest of the manual is in [`guide`] |
//! | find the class and method for a kind | [`client`], and first [`CoreV1Api`](client::CoreV1Api) |
//! | connect: kubeconfigs, contexts, tokens, proxies | [`config`] |
//! | set a call's options, page through a list, or get the raw reply | [`request`] |
//! | build and read objects | [`model`] |
//! | tell one failure from another | [`Error`] |
//! | follow changes, or wait for a state | [`watch`]; [`informer`] keeps a local copy |
//! | follow logs, run commands, forward ports | [`stream`] |
//! | use custom resources, or kinds known only at run time | [`dynamic`]; [`guide::custom_resources`] for their types |
//! | define a kind of your own | `crd`, behind the feature `schemars` |
//! | deploy manifests, roll back, run a Job, copy files, drain a node | [`utils`] |
//! | select by labels, query by JSONPath, get the server's columns | [`labels`], [`jsonpath`], [`table`] |
//! | write a kubectl plugin | `cli`, behind the feature of that name |
//! | write an operator | [`controller`], and [`guide::controllers`] |
//! | run one replica at a time | [`leaderelection`] |
//! | test without a cluster | `testing`, behind the feature of that name |
//!
//! The search box also knows wire names and older Python spellings: `podIPs` and `pod_i_ps` both find
//! [`pod_ips`](model::V1PodStatus::pod_ips).
//!
//! # Features
//!
//! All are off by default. There is no Kubernetes version to pick.
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | kubectl's flags, arguments and printers, and an interactive terminal |
//! | `schemars` | a CustomResourceDefinition from Rust types |
//! | `testing` | a fake cluster that runs inside your tests |
//! | `cel` | `testing`, with a definition's validation rules |
//! | `legacy` | the deprecated classes and models that only Kubernetes 1.32 and older have, such as `ExtensionsV1beta1Api` |
//! | `aws-lc-rs` | that library for TLS in place of ring, for P-521 keys |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

#[doc(hidden)]
pub mod __private;
#[rustfmt::skip]
mod api;
mod api_client;
#[cfg(feature = "cli")]
pub mod cli;
pub mod client;
mod codec;
pub mod config;
pub mod controller;
#[cfg(feature = "schemars")]
pub mod crd;
pub mod dynamic;
pub mod error;
mod go_format;
#[cfg(any(doc, doctest))]
#[rustfmt::skip]
pub mod guide;
pub mod informer;
pub mod jsonpath;
pub mod labels;
pub mod leaderelection;
pub mod model;
pub mod request;
pub mod stream;
mod sync;
pub mod table;
#[cfg(feature = "testing")]
pub mod testing;
mod transport;
pub mod utils;
pub mod watch;
mod yaml;

/// Needs the feature `cli`.
#[cfg(feature = "cli")]
pub use clap;
pub use error::{Error, Result};
/// Needs the feature `schemars`.
#[cfg(feature = "schemars")]
pub use schemars;
pub use serde_json::{Value, json};
pub use {chrono, rust_decimal, serde_json};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme_md {}
