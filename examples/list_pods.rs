//! Lists the pods of every namespace, on the cluster that kubectl would use.
//!
//! With `RUST_LOG=kubernetes=debug`, it also logs each request.

use kubernetes::{Result, client::*, config};

fn main() -> Result<()> {
    env_logger::init();
    let v1 = CoreV1Api::new(&ApiClient::new(config::load_kube_config()?)?);

    // `.iter()` fetches page after page, so memory stays flat on a large cluster.
    for pod in v1.list_pod_for_all_namespaces().iter() {
        let pod = pod?;
        let (metadata, status) = (pod.metadata(), pod.status());
        println!("{}/{} {} {}", metadata.namespace(), metadata.name(), status.phase(), status.pod_ip());
    }
    Ok(())
}
