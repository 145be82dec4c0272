//! TLS settings, from PEM text.

mod halves;
mod verifier;

use std::{io, sync::Arc};

use rustls::{
    AlertDescription, CertificateError, ClientConfig, ClientConnection,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};

pub(super) use self::verifier::Trust;
use self::verifier::Verifier;
use super::{dial::Connection, failure::misconfigured};
use crate::{Error, Result};

const P521_CURE: &str = "P-521 needs the feature `aws-lc-rs` of kubernetes-blocking";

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

    pub(super) fn handshake(&self, connection: Connection) -> io::Result<Connection> {
        let session = ClientConnection::new(Arc::clone(&self.config), self.name.clone()).map_err(explain)?;
        halves::handshake(session, connection)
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
        const P521_OID: &[u8] = &[0x06, 0x05, 0x2b, 0x81, 0x04, 0x00, 0x23];
        let cure = match contains(key.secret_der(), P521_OID) && !cfg!(feature = "aws-lc-rs") {
            true => P521_CURE,
            false => "it must be RSA of 2048 bits or more, ECDSA or Ed25519",
        };
        let key = (provider.key_provider.load_private_key(key))
            .map_err(|_| Error::config(format!("the client key cannot be used: {cure}")))?;
        if chain.first().zip(key.public_key()).is_some_and(|(leaf, public)| !contains(leaf, &public)) {
            return Err(Error::config("the client key does not belong to the client certificate"));
        }
        Ok(CertifiedKey::new(chain, key))
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len().max(1)).any(|window| window == part)
}

/// Damaged blocks are skipped, as kubectl skips them.
fn certificates(pem: &str, what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect();
    if found.is_empty() {
        return Err(Error::config(format!("{what} holds no certificate in PEM")));
    }
    Ok(found)
}

/// Tells a wrong setting, which no retry cures, from a broken connection.
fn explain(error: rustls::Error) -> io::Error {
    use AlertDescription as Alert;
    use rustls::Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    let cure = match &error {
        InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
            "the server's certificate is not signed by a trusted CA; check certificate-authority"
        }
        InvalidCertificate(CertificateError::NotValidForNameContext { .. }) => {
            "use one of those names as the server address or as tls-server-name"
        }
        InvalidCertificate(
            CertificateError::UnsupportedSignatureAlgorithmContext { .. }
            | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. },
        )
        | AlertReceived(Alert::HandshakeFailure)
            if !cfg!(feature = "aws-lc-rs") =>
        {
            return misconfigured(format!("TLS: {error} (check the server's key type: {P521_CURE})"));
        }
        InvalidCertificate(_) => "the server's certificate cannot be accepted",
        AlertReceived(
            Alert::BadCertificate
            | Alert::CertificateExpired
            | Alert::CertificateRequired
            | Alert::CertificateRevoked
            | Alert::CertificateUnknown
            | Alert::UnknownCA
            | Alert::UnsupportedCertificate,
        ) => "the server wants another client certificate",
        AlertReceived(Alert::HandshakeFailure | Alert::ProtocolVersion) | PeerIncompatible(_) => {
            "the server shares no TLS version or cipher with this client"
        }
        InvalidMessage(rustls::InvalidMessage::InvalidContentType) => {
            return io::Error::other("the reply is not TLS (is it an http:// address?)");
        }
        _ => return io::Error::other(format!("TLS: {error}")),
    };
    misconfigured(format!("TLS: {error} ({cure})"))
}
