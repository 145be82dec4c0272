//! A token or a client certificate, ready to be sent.

use std::{sync::Arc, time::SystemTime};

use crate::{Error, Result, transport::tls::Identity};

#[derive(Default)]
pub(in crate::transport) struct Credential {
    /// The value of the `Authorization` header, known to be free of line breaks.
    pub authorization: Option<Arc<str>>,
    pub identity: Option<Arc<Identity>>,
    /// By the wall clock, which also runs while a laptop sleeps.
    pub expires: Option<SystemTime>,
}

impl Credential {
    pub(super) fn bearer(token: &str, what: &str) -> Result<Self> {
        if token.is_empty() {
            return Err(Error::config(format!("{what} is empty")));
        }
        if token.contains(char::is_control) {
            return Err(Error::config(format!("{what} holds a line break or a control character")));
        }
        Ok(Self { authorization: Some(format!("Bearer {token}").into()), ..Self::default() })
    }
}
