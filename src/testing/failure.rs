//! Refusals, with the real server's codes and reasons.

use std::fmt::Display;

use serde_json::{Value, json};

use super::{faults::Fault, json::Json, kinds::Kind};

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Debug)]
pub struct Failure {
    code: u16,
    reason: String,
    message: String,
    details: Value,
    continue_token: Option<String>,
}

impl Failure {
    pub fn new(code: u16, reason: &str, message: impl Display) -> Self {
        Self {
            code,
            reason: reason.into(),
            message: message.to_string(),
            details: Value::Null,
            continue_token: None,
        }
    }

    /// Something that the real server does and the fake does not.
    pub fn gap(what: impl Display) -> Self {
        Self::new(501, "NotImplemented", format_args!("the fake cluster does not implement {what}"))
    }

    pub fn unsupported_body(what: impl Display) -> Self {
        let message =
            format!("the fake cluster does not implement {what}; send JSON, as `kubectl create -f` does");
        Self::new(415, "UnsupportedMediaType", message)
    }

    pub fn bad_request(message: impl Display) -> Self {
        Self::new(400, "BadRequest", message)
    }

    /// The real server gives no reason when its own code returns a plain error.
    pub fn internal(message: impl Display) -> Self {
        Self::new(500, "", message)
    }

    pub fn expired(message: impl Display) -> Self {
        Self::new(410, "Expired", message)
    }

    pub fn no_such_path() -> Self {
        Self::new(404, "NotFound", "the server could not find the requested resource")
    }

    pub fn not_found(kind: &Kind, name: &str) -> Self {
        Self::new(404, "NotFound", format_args!("{} {name:?} not found", kind.resource())).about(kind, name)
    }

    pub fn already_exists(kind: &Kind, name: &str) -> Self {
        let message = format!("{} {name:?} already exists", kind.resource());
        Self::new(409, "AlreadyExists", message).about(kind, name)
    }

    pub fn conflict(kind: &Kind, name: &str, why: impl Display) -> Self {
        let message = format!("Operation cannot be fulfilled on {} {name:?}: {why}", kind.resource());
        Self::new(409, "Conflict", message).about(kind, name)
    }

    pub fn forbidden(kind: &Kind, name: &str, why: impl Display) -> Self {
        let message = format!("{} {name:?} is forbidden: {why}", kind.resource());
        Self::new(403, "Forbidden", message).about(kind, name)
    }

    /// A refusal for one [`Fault`].
    pub fn invalid(kind: &str, name: &str, field: &str, fault: impl Display) -> Self {
        Self::faulty(kind, name, &[Fault::new(field, fault)])
    }

    /// `kind` may end in its group, as in `Deployment.apps`.
    pub fn faulty(kind: &str, name: &str, faults: &[Fault]) -> Self {
        let cause =
            |fault: &Fault| json!({"reason": fault.reason, "message": fault.message, "field": fault.field});
        let (bare, group) = kind.split_once('.').unzip();
        let causes: Value = faults.iter().map(cause).collect();
        let mut details = json!({"name": name, "kind": bare.unwrap_or(kind), "causes": causes});
        details.set("/group", group);
        let all: Vec<_> = faults.iter().map(|fault| format!("{}: {}", fault.field, fault.message)).collect();
        let all = if all.len() > 1 { format!("[{}]", all.join(", ")) } else { all.concat() };
        Self { details, ..Self::new(422, "Invalid", format_args!("{kind} {name:?} is invalid: {all}")) }
    }

    pub fn about(self, kind: &Kind, name: &str) -> Self {
        Self { details: details(kind, name), ..self }
    }

    pub fn caused_by(self, reason: &str, message: impl Display) -> Self {
        self.with_causes(vec![json!({"reason": reason, "message": message.to_string()})])
    }

    pub fn with_causes(mut self, causes: Vec<Value>) -> Self {
        self.details.set("/causes", causes);
        self
    }

    /// For an expired page: the token that goes on from the same object, at the newest version.
    pub fn continuing_at(self, token: String) -> Self {
        Self { continue_token: Some(token), ..self }
    }

    pub fn code(&self) -> u16 {
        self.code
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn to_status(&self) -> Value {
        let mut status = status("Failure");
        status.set("/code", self.code);
        status.set("/message", self.message.as_str());
        status.set("/reason", Some(self.reason.as_str()).filter(|reason| !reason.is_empty()));
        status.set("/details", self.details.clone());
        status.set("/metadata/continue", self.continue_token.clone());
        status
    }
}

/// `outcome` is `Success` or `Failure`.
pub fn status(outcome: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": outcome})
}

/// How a Status names an object.
pub fn details(kind: &Kind, name: &str) -> Value {
    let mut details = json!({"name": name, "kind": kind.plural});
    details.set("/group", Some(kind.group.as_str()).filter(|group| !group.is_empty()));
    details
}
