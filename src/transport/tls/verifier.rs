//! Judging a server's certificate as kubectl does.

use std::sync::OnceLock;

use rustls::{
    CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

use super::certificates;
use crate::Result;

/// Whose certificates are accepted.
#[derive(Clone, Copy)]
pub(in crate::transport) enum Trust<'a> {
    Anyone,
    System,
    /// The CAs in this PEM text.
    Only(&'a str),
    SystemAnd(&'a str),
}

#[derive(Debug)]
pub(super) struct Verifier {
    /// `None` accepts anything.
    roots: Option<RootCertStore>,
    trusted: Vec<CertificateDer<'static>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub(super) fn new(trust: Trust<'_>, algorithms: WebPkiSupportedAlgorithms) -> Result<Self> {
        let configured = |pem| certificates(pem, "the certificate authority");
        let trusted = match trust {
            Trust::Anyone => return Ok(Self { roots: None, trusted: Vec::new(), algorithms }),
            Trust::System => system_roots().to_vec(),
            Trust::Only(pem) => configured(pem)?,
            Trust::SystemAnd(pem) => [system_roots(), &configured(pem)?].concat(),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().map(|der| CertificateDer::from(der.as_ref())));
        Ok(Self { roots: Some(roots), trusted, algorithms })
    }
}

/// Loading them takes longer than a whole request, so it is done once, and only without a CA.
fn system_roots() -> &'static [CertificateDer<'static>] {
    static ROOTS: OnceLock<Vec<CertificateDer<'static>>> = OnceLock::new();
    ROOTS.get_or_init(|| {
        let loaded = rustls_native_certs::load_native_certs();
        for error in &loaded.errors {
            log::warn!("cannot load the system's root certificates: {error}");
        }
        loaded.certs
    })
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(leaf)?;
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            roots,
            intermediates,
            now,
            self.algorithms.all,
        ) {
            // A leaf that is itself trusted needs no issuer, and may be a CA (`Other`). Its dates
            // are checked before either.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::BadSignature | CertificateError::Other(_),
            )) if self.trusted.iter().any(|trusted| trusted.as_ref() == leaf.as_ref()) => {}
            outcome => outcome?,
        }
        verify_server_name(&parsed, name)?;
        Ok(ServerCertVerified::assertion())
    }

    // A signature proves nothing about an unverified certificate, and checking it would refuse X.509 v1.
    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.roots {
            Some(_) => verify_tls12_signature(message, leaf, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.roots {
            Some(_) => verify_tls13_signature(message, leaf, signature, &self.algorithms),
            None => Ok(HandshakeSignatureValid::assertion()),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
