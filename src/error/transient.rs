//! The one rule for which failures may go away by themselves.

use super::{Error, Tag};

impl Error {
    /// Whether the same request may succeed later, with nothing changed by the caller.
    ///
    /// This does not say that repeating it is safe: a write may already have taken effect.
    pub(crate) fn is_transient(&self) -> bool {
        // 501 says that the server lacks the feature, which waiting does not change.
        self.is_network_failure()
            || self.is_credential_failure()
            || matches!(self.status(), Some(408 | 429 | 500 | 502..))
    }

    /// Whether the server could not be reached, or its reply did not arrive whole and in time.
    pub(crate) fn is_network_failure(&self) -> bool {
        matches!(self, Self::Connection(_) | Self::Timeout(_))
    }

    /// Whether an exec plugin or a token provider failed.
    pub(crate) fn is_credential_failure(&self) -> bool {
        self.tag() == Some(Tag::CredentialFetch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{ApiError, Detail};

    #[test]
    fn overload_and_server_faults_are_transient() {
        let refusal = |status| Error::from(ApiError::new("GET /", status, b"", None));
        for status in [408, 429, 500, 502, 503, 504, 522] {
            assert!(refusal(status).is_transient(), "{status}");
        }
        for status in [302, 400, 401, 403, 404, 409, 410, 422, 501] {
            assert!(!refusal(status).is_transient(), "{status}");
        }
    }

    #[test]
    fn network_and_plugin_failures_are_transient_but_wrong_settings_are_not() {
        let plugin = Error::Config(Detail::new("").tagged(Tag::CredentialFetch));
        assert!([Error::connection(""), Error::timeout(""), plugin].iter().all(Error::is_transient));
        let lasting = [Error::config(""), Error::input(""), Error::decode(""), Error::limit("")];
        assert!(!lasting.iter().any(Error::is_transient));
    }
}
