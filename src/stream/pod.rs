//! The pod behind a stream.

use std::time::Duration;

use serde_json::Value;

use crate::{
    Error, Result,
    model::V1Pod,
    request::{Call, Described, json},
    sync::Stopper,
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Reads the pod whose subresource `call` addresses, with the same headers.
/// It is a `Value`, so that the decoder of a pod is not compiled into every program.
pub(super) fn read_pod(call: &Call, stopper: &Stopper) -> Result<Value> {
    let mut request = call.http_request()?;
    let path_end = request.target.find('?').unwrap_or(request.target.len());
    request.target.truncate(path_end.saturating_sub(call.path.after_name().len()));
    request.method = "GET";
    request.headers.push(("Accept".into(), "application/json".into()));
    request.timeout = request.timeout.or(Some(TIMEOUT));
    let reply = call.client.transport().open_stream(&request, stopper, Some(TIMEOUT))?;
    json::object(&call.clone().expecting(V1Pod::expected()), reply.body)
}

/// Runs `send` and, if the server wants a container to be named, again with the one that kubectl would pick.
/// That container stays set in `call`.
pub(crate) fn with_default_container<T>(
    call: &mut Call,
    stopper: &Stopper,
    mut send: impl FnMut(&Call) -> Result<T>,
) -> Result<T> {
    send(call).or_else(|error| name_container(call, stopper, error).and_then(|()| send(call)))
}

/// Sets the default container if `error` asks for a name and the pod can be read. Otherwise returns `error`.
fn name_container(call: &mut Call, stopper: &Stopper, error: Error) -> Result<()> {
    let message = error.api_status().map(|status| status.message()).unwrap_or_default();
    if error.status() != Some(400) || !message.contains("container name must be specified") {
        return Err(error);
    }
    let pod = read_pod(call, stopper).unwrap_or_default();
    call.set("container", default_container(&pod).ok_or(error)?.into());
    Ok(())
}

pub(crate) fn default_container(pod: &Value) -> Option<&str> {
    let annotated = pod["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"].as_str();
    let lists = ["containers", "initContainers", "ephemeralContainers"];
    let containers = lists.iter().filter_map(|list| pod["spec"][list].as_array()).flatten();
    let mut names = containers.filter_map(|container| container["name"].as_str());
    names.clone().find(|name| Some(*name) == annotated).or_else(|| names.next())
}
