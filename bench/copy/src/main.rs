//! Copies one path to or from a pod of the cluster that `KUBECONFIG` names.

use kubernetes::{Error, Result, client::ApiClient, config, utils};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let client = ApiClient::new(config::load_kube_config()?)?;
    let copy = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["up", namespace, pod, from, to] => utils::copy_to_pod(&client, pod, namespace, from, to),
        ["down", namespace, pod, from, to] => utils::copy_from_pod(&client, pod, namespace, from, to),
        _ => return Err(Error::other("usage: bench-copy up|down NAMESPACE POD FROM TO")),
    };
    copy.call().map(drop)
}
