//! Runs inside a pod, and lists the pods of its own namespace.
//!
//! The pod's service account needs the right to do so:
//!
//! ```sh
//! kubectl create role pod-reader --verb=list --resource=pods
//! kubectl create rolebinding pod-reader --role=pod-reader --serviceaccount=NAMESPACE:default
//! ```

use kubernetes::{Result, client::*, config};

fn main() -> Result<()> {
    // For a program that also runs outside a pod, use `load_config`.
    let client = ApiClient::new(config::load_incluster_config()?)?;
    let namespace = client.default_namespace();

    println!("pods in {namespace}:");
    for pod in CoreV1Api::new(&client).list_namespaced_pod(namespace).call()? {
        println!("{} {}", pod.metadata().name(), pod.status().phase());
    }
    Ok(())
}
