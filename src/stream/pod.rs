//! The pod behind a stream.

use std::time::Duration;

use serde_json::Value;

use crate::{
    Result,
    request::{Call, json},
    transport::Stopper,
};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Reads the pod whose subresource `call` addresses, with the same headers.
/// As a `Value`, which spares every build the decoder of a pod.
pub(super) fn read_pod(call: &Call, stopper: &Stopper) -> Result<Value> {
    let mut request = call.http_request()?;
    let path_end = request.target.find('?').unwrap_or(request.target.len());
    request.target.truncate(path_end.saturating_sub(call.path.after_name().len()));
    request.method = "GET";
    request.headers.push(("Accept".into(), "application/json".into()));
    request.timeout = request.timeout.or(Some(TIMEOUT));
    let reply = call.client.transport().open_stream(&request, stopper, Some(TIMEOUT))?;
    json::object(call, reply.body)
}
