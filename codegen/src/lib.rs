//! Generates models for the crate `kubernetes-blocking` from CustomResourceDefinitions.
//!
//! The program `kubernetes-codegen` prints a module to keep in your repository. To generate it at each build
//! instead, call [`build`] in `build.rs`:
//!
//! ```no_run
//! fn main() -> kubernetes_codegen::Result<()> {
//!     kubernetes_codegen::build("crds", "crds.rs")
//! }
//! ```
//!
//! Then `include!(concat!(env!("OUT_DIR"), "/crds.rs"));` declares the models.

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

mod built_in;
mod definition;
mod docs;
mod field_names;
mod module;
mod names;
mod row;
mod shape;
mod types;

use std::{env, fs, io, path::Path};

use kubernetes::utils::Bundle;
#[doc(no_inline)]
pub use kubernetes::{Error, Result, Value};

/// Returns one Rust module for the definitions among `objects`, of which there must be at least one.
///
/// The same definitions give the same text, in whatever order they come.
pub fn generate(objects: &[Value]) -> Result<String> {
    Ok(module::write(&definition::parse_all(objects)?))
}

/// Reads the definitions in a YAML or JSON file, in a folder's files or, for `-`, on standard input.
///
/// Objects of other kinds are skipped. It is an error if that leaves none.
pub fn read_definitions(path: impl AsRef<Path>) -> Result<Vec<Value>> {
    let path = path.as_ref();
    let (source, read) = if path == Path::new("-") {
        ("standard input".into(), Bundle::from_reader(io::stdin()))
    } else {
        (path.display().to_string(), Bundle::from_path(path))
    };
    let bundle = read.map_err(|error| match error {
        Error::Io(_) | Error::Limit(_) => error,
        // A file's error names the file.
        _ => Error::other(format!("no CustomResourceDefinition can be read: {error}")),
    })?;
    let definitions: Vec<Value> =
        bundle.objects().filter(|it| definition::is_definition(it)).cloned().collect();
    if definitions.is_empty() {
        return Err(Error::other(format!("{source} holds no CustomResourceDefinition")));
    }
    Ok(definitions)
}

/// For a build script: writes the module for the definitions at `path` to the file `name` in Cargo's `OUT_DIR`,
/// and has Cargo run the script again when they change.
pub fn build(path: impl AsRef<Path>, name: &str) -> Result<()> {
    let folder =
        env::var_os("OUT_DIR").ok_or_else(|| Error::other("OUT_DIR is unset: this is no build script"))?;
    println!("cargo::rerun-if-changed={}", path.as_ref().display());
    Ok(fs::write(Path::new(&folder).join(name), generate(&read_definitions(path)?)?)?)
}
