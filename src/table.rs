//! The server's own columns for any kind, which are what `kubectl get` prints.
//!
//! `.table()` turns a list or a read into one of these. A list keeps its `.call()`, `.iter()` and `.watch()`.
//!
//! ```no_run
//! # fn example(v1: kubernetes::client::CoreV1Api) -> kubernetes::Result<()> {
//! for row in v1.list_namespaced_pod("default").table().iter() {
//!     let row = row?;
//!     println!("{} is {}", row.metadata().name(), row.cell("Status").unwrap_or_default());
//! }
//! # Ok(()) }
//! ```
//!
//! From a server that has no columns for the kind, each row has `Name` and `Created At`.

pub use crate::model::table::{Column, Row, Table};
