//! TLS settings, from PEM text.

mod diagnosis;
mod halves;
mod pem;
mod verifier;

use std::{io, sync::Arc};

use rustls::{
    AlertDescription, ClientConfig, ClientConnection,
    crypto::CryptoProvider,
    pki_types::{PrivateKeyDer, ServerName, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};

pub(super) use self::verifier::Trust;
use self::{
    diagnosis::{AWS_LC_CURE, P521, contains, explain},
    pem::certificates,
    verifier::Verifier,
};
use super::{Connection, failure::misconfigured};
use crate::{Error, Result};

/// A client certificate with its chain, and its key, both in PEM.
#[derive(Clone, PartialEq)]
pub(super) struct Identity {
    pub certificate: String,
    pub key: String,
}

/// Resumed sessions keep their identity, so a new certificate needs a new `Tls`.
pub(super) struct Tls {
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
}

impl Tls {
    pub(super) fn new(name: &str, trust: Trust<'_>, identity: Option<&Identity>) -> Result<Self> {
        let name = ServerName::try_from(name.trim_matches(['[', ']']).to_owned())
            .map_err(|_| Error::config(format!("{name:?} is not a valid TLS server name")))?;
        let provider = Arc::new(provider());
        let verifier = Verifier::new(trust, provider.signature_verification_algorithms)?;
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()
            .map_err(Error::config)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            Some(identity) => {
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.load(&provider)?)))
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Self { config: Arc::new(config), name })
    }

    pub(super) fn handshake(&self, connect: &dyn Fn() -> io::Result<Connection>) -> io::Result<Connection> {
        self.attempt(Arc::clone(&self.config), connect).map_err(|error| match error.downcast() {
            Ok(rustls::Error::AlertReceived(AlertDescription::HandshakeFailure))
                if self.wants_p521(connect) =>
            {
                misconfigured(format!("TLS: the server's key is on the curve P-521 ({AWS_LC_CURE})"))
            }
            Ok(error) => explain(error),
            Err(error) => error,
        })
    }

    fn attempt(
        &self,
        config: Arc<ClientConfig>,
        connect: &dyn Fn() -> io::Result<Connection>,
    ) -> io::Result<Connection> {
        let session = ClientConnection::new(config, self.name.clone()).map_err(io::Error::other)?;
        halves::handshake(session, connect()?)
    }

    /// A server sends the same alert when it shares no cipher with us and when we could not check its
    /// key's signature. Offering P-521 in a second handshake, which trusts nobody, tells them apart.
    fn wants_p521(&self, connect: &dyn Fn() -> io::Result<Connection>) -> bool {
        let mut config = ClientConfig::clone(&self.config);
        let probe = Verifier::probe(provider().signature_verification_algorithms);
        config.dangerous().set_certificate_verifier(Arc::new(probe));
        !cfg!(feature = "aws-lc-rs")
            && (self.attempt(Arc::new(config), connect))
                .is_err_and(|error| matches!(error.downcast(), Ok(rustls::Error::InvalidCertificate(_))))
    }
}

#[cfg(feature = "aws-lc-rs")]
fn provider() -> CryptoProvider {
    rustls::crypto::aws_lc_rs::default_provider()
}

#[cfg(not(feature = "aws-lc-rs"))]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but starts ten times faster")]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

impl Identity {
    pub(super) fn check(&self) -> Result<()> {
        self.load(&provider()).map(drop)
    }

    // rustls' own loader refuses X.509 v1 certificates, which API servers accept.
    fn load(&self, provider: &CryptoProvider) -> Result<CertifiedKey> {
        let chain = certificates(&self.certificate, "the client certificate")?;
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes()).map_err(|_| {
            Error::config("the client key holds no private key in PEM, or only an encrypted one")
        })?;
        // Every format is tried, since kubectl ignores the PEM label.
        let der = || key.secret_der().to_vec();
        let formats = [
            PrivateKeyDer::Pkcs8(der().into()),
            PrivateKeyDer::Pkcs1(der().into()),
            PrivateKeyDer::Sec1(der().into()),
        ];
        let loaded = formats.into_iter().find_map(|key| provider.key_provider.load_private_key(key).ok());
        let key =
            loaded.ok_or_else(|| match contains(key.secret_der(), P521) && !cfg!(feature = "aws-lc-rs") {
                true => Error::config(format!("the client key is on the curve P-521 ({AWS_LC_CURE})")),
                false => Error::config(
                    "the client key cannot be used: it must be RSA of 2048 bits or more, ECDSA or Ed25519",
                ),
            })?;
        if chain.first().zip(key.public_key()).is_some_and(|(leaf, public)| !contains(leaf, &public)) {
            return Err(Error::config("the client key does not belong to the client certificate"));
        }
        Ok(CertifiedKey::new(chain, key))
    }
}
