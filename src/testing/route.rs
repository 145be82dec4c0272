//! From a request to the code that answers it.

use std::io;

use serde_json::Value;

use super::{
    Action, discovery,
    failure::{Failure, Outcome},
    form::Form,
    http::{Connection, Request, Response},
    operation::Operation,
    protobuf,
    reaction::Answer,
    state::{Shared, State},
    streams::{Exec, Log},
    watch::Watch,
};
use crate::yaml;

pub enum Reply {
    Whole(Response),
    Watch(Watch),
    Log(Log),
    Exec(Exec),
}

/// An error closes the connection.
pub fn respond(shared: &Shared, request: &Request, connection: &mut Connection) -> io::Result<()> {
    let body = decode(request);
    let action = Action::new(request, body.clone().unwrap_or_default());
    // Read together, so that a cut reaches every watch that the test can see among the actions.
    let cuts = {
        let mut state = shared.state();
        if !action.api_version.is_empty() {
            state.actions.push(action.clone());
        }
        state.cuts
    };
    let reply = match shared.reactors.answer(&action) {
        Answer::HangUp => return Err(io::ErrorKind::ConnectionAborted.into()),
        Answer::Respond(response) => Ok(Reply::Whole(response)),
        answer => shared.change(|state| dispatch(state, request, &action, body?, answer)),
    };
    match reply.unwrap_or_else(|failure| Reply::Whole(failure.into())) {
        Reply::Whole(response) => response.write(connection.get_ref()),
        Reply::Watch(watch) => watch.serve(shared, cuts, connection.get_ref()),
        Reply::Log(log) => log.serve(shared, cuts, connection.get_ref()),
        Reply::Exec(exec) => exec.serve(connection.get_ref()),
    }
}

fn decode(request: &Request) -> Outcome<Value> {
    let json = || serde_json::from_slice(&request.body).map_err(Failure::bad_request);
    match request.content_type() {
        _ if request.body.is_empty() => Ok(Value::Null),
        "application/yaml" | "application/apply-patch+yaml" => {
            json().or_else(|_| yaml::first_document(&request.body).map_err(Failure::bad_request))
        }
        other if other.is_empty() || other.ends_with("json") => json(),
        protobuf::MEDIA_TYPE if request.method == "POST" => protobuf::decode(&request.body),
        other => Err(Failure::unsupported_body(format_args!("a {} of {other}", request.method))),
    }
}

fn dispatch(
    state: &mut State,
    request: &Request,
    action: &Action,
    body: Value,
    answer: Answer,
) -> Outcome<Reply> {
    if action.api_version.is_empty() {
        return discovery::respond(state, request).map(Reply::Whole);
    }
    if action.plural() == "watch" {
        return Err(Failure::gap("the deprecated /watch/ paths; use ?watch=true"));
    }
    let Some(kind) =
        state.store.kind(|kind| kind.plural == action.plural() && kind.api_version == action.api_version)
    else {
        return Ok(Reply::Whole(discovery::unknown_path()));
    };
    let mut operation = Operation::requested(&mut state.store, kind, request, action)?;
    match (action.resource.as_str(), answer) {
        ("pods/log", Answer::Log(text)) => return Log::canned(&operation, request, &text).map(Reply::Log),
        ("pods/log", Answer::Pass) => {
            return Log::written(&operation, request, state.controllers.as_ref()).map(Reply::Log);
        }
        ("pods/exec", Answer::Exec(exit)) => {
            return Exec::new(&operation, request, Some(exit)).map(Reply::Exec);
        }
        ("pods/exec", Answer::Pass) => return Exec::new(&operation, request, None).map(Reply::Exec),
        (_, Answer::Pass) => {}
        _ => return Err(Failure::gap(format_args!("a log or exec reaction to `{action}`"))),
    }
    let form = Form::accepted(request, &operation)?;
    if action.verb == "watch" {
        return Watch::new(&operation, request, form).map(Reply::Watch);
    }
    let response = match perform(&mut operation, request, action, body) {
        Ok((code, reply)) => Response::json(code, &form.of(reply)),
        Err(failure) => failure.into(),
    };
    Ok(Reply::Whole(operation.warnings.iter().fold(response, |response, text| response.warning(text))))
}

fn perform(
    operation: &mut Operation,
    request: &Request,
    action: &Action,
    body: Value,
) -> Outcome<(u16, Value)> {
    let ok = |reply| (200, reply);
    let created = |reply| (201, reply);
    let is_stored = operation.kind.allows("", "get");
    match (action.verb.as_str(), action.subresource()) {
        ("list", "") => operation.list(request).map(ok),
        ("create", "") if is_stored => operation.create(body).map(created),
        ("create", "") if action.resource == "bindings" => operation.bind(body).map(created),
        ("create", "binding") => operation.bind(body).map(created),
        ("create", "eviction") => operation.evict(body).map(created),
        ("get", "" | "status" | "scale" | "approval") => operation.get(request).map(ok),
        ("update", "" | "status" | "scale" | "approval" | "finalize") => operation.replace(body),
        ("patch", "" | "status" | "scale" | "approval") => operation.patch(request, body),
        ("delete", "") => operation.delete(request, body).map(ok),
        ("deletecollection", "") => operation.delete_collection(request, body).map(ok),
        (verb, _) => {
            Err(Failure::gap(format_args!("{verb} on {}; a reactor can answer it", action.resource)))
        }
    }
}
