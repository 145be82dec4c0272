//! Models from definitions, definitions from Rust types, and there and back.

mod from_definitions;
mod from_rust;
mod projects;
mod schemas;

#[rustfmt::skip]
#[path = "generated/shop.rs"]
mod generated;

use std::path::{Path, PathBuf};

use kubernetes::{
    Value,
    client::{ApiClient, Resource},
    dynamic::Resources,
};

fn untyped<T: Resource>(client: &ApiClient) -> Resources<Value> {
    Resources::of(client, Resources::<T>::new(client).api_resource().clone())
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
