//! From a Service to a pod and a port that can be forwarded to.

use super::pod_ready;
use crate::{
    Error, Result,
    api::CoreV1Api,
    api_client::ApiClient,
    model::{IntOrString, V1Pod, V1Service, V1ServicePort},
};

/// Where a Service's port leads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServiceTarget {
    /// The name of a ready pod, in the Service's namespace.
    pub pod: String,
    /// The pod's port.
    pub port: u16,
}

/// Finds a ready pod behind a Service, as `kubectl port-forward svc/NAME` does.
///
/// `port` is the number or the name of one of the Service's TCP ports.
///
/// ```no_run
/// # use kubernetes::{client::CoreV1Api, utils};
/// # fn run(client: kubernetes::client::ApiClient) -> kubernetes::Result<()> {
/// let target = utils::resolve_service(&client, "grafana", "monitoring", "http")?;
/// let v1 = CoreV1Api::new(&client);
/// let stream = v1.connect_get_namespaced_pod_portforward(&target.pod, "monitoring").ports(target.port).call()?;
/// # Ok(()) }
/// ```
pub fn resolve_service(
    client: &ApiClient,
    name: &str,
    namespace: &str,
    port: impl Into<IntOrString>,
) -> Result<ServiceTarget> {
    resolve(&CoreV1Api::new(client), name, namespace, &port.into())
}

// Inline, so that only programs that call it compile the decoders of a Service and a pod.
#[inline]
fn resolve(v1: &CoreV1Api, name: &str, namespace: &str, port: &IntOrString) -> Result<ServiceTarget> {
    let failure = |cause: String| Error::failed(format_args!("the Service {namespace}/{name} {cause}"));
    let service = v1.read_namespaced_service(name, namespace).call()?;
    let target = target_port(&service, port).map_err(failure)?;
    let labels = service.spec().selector().iter().map(|(key, value)| format!("{key}={value}"));
    let selector = labels.collect::<Vec<_>>().join(",");
    if selector.is_empty() {
        return Err(failure("has no selector, so no pod stands behind it".into()));
    }
    let (mut selected, mut ready) = (0, 0);
    for pod in v1.list_namespaced_pod(namespace).label_selector(&selector).iter() {
        let pod = pod?;
        selected += 1;
        if is_ready(&pod) {
            ready += 1;
            if let Some(port) = number_in(&pod, &target) {
                return Ok(ServiceTarget { pod: pod.metadata().name().to_owned(), port });
            }
        }
    }
    Err(failure(match ready {
        0 => format!("has no ready pod among the {selected} that match {selector}"),
        _ => format!("leads to the port {target}, which none of its ready pods has"),
    }))
}

fn target_port(service: &V1Service, wanted: &IntOrString) -> Result<IntOrString, String> {
    let ports = service.spec().ports().iter().filter(|port| matches!(port.protocol(), "" | "TCP"));
    let (wanted, number) = (wanted.to_string(), |port: &V1ServicePort| port.port().unwrap_or(0));
    let Some(port) = ports.clone().find(|port| port.name() == wanted || number(port).to_string() == wanted)
    else {
        let known: Vec<_> =
            ports.map(|port| format!("{} {}", number(port), port.name()).trim().to_owned()).collect();
        return Err(format!("has no TCP port {wanted}; it has [{}]", known.join(", ")));
    };
    // Clients of a headless Service dial the pods themselves, so nothing translates its ports.
    let target = port.target_port().filter(|_| service.spec().cluster_ip() != "None");
    Ok(target.cloned().unwrap_or(IntOrString::Int(number(port))))
}

fn is_ready(pod: &V1Pod) -> bool {
    pod.metadata().deletion_timestamp().is_none() && pod_ready(pod).unwrap_or(false)
}

fn number_in(pod: &V1Pod, port: &IntOrString) -> Option<u16> {
    let number = match port {
        IntOrString::Int(number) => *number,
        IntOrString::String(name) => {
            let sidecars = pod.spec().init_containers().iter().filter(|it| it.restart_policy() == "Always");
            let mut ports = pod.spec().containers().iter().chain(sidecars).flat_map(|it| it.ports());
            ports.find(|port| port.name() == name)?.container_port()?
        }
    };
    number.try_into().ok()
}
