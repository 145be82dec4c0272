//! Judging a server's certificate as kubectl does.

use std::sync::{Arc, OnceLock};

use rustls::{
    CertificateError, DigitallySignedStruct, OtherError, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};

use super::{
    diagnosis::{WeakKey, contains, is_weak_rsa},
    pem::certificates,
};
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
    is_probe: bool,
}

impl Verifier {
    pub(super) fn new(trust: Trust<'_>, algorithms: WebPkiSupportedAlgorithms) -> Result<Self> {
        let configured = |pem| certificates(pem, "the certificate authority");
        let trusted = match trust {
            Trust::Anyone => {
                return Ok(Self { roots: None, trusted: Vec::new(), algorithms, is_probe: false });
            }
            Trust::System => system_roots().to_vec(),
            Trust::Only(pem) => configured(pem)?,
            Trust::SystemAnd(pem) => [system_roots(), &configured(pem)?].concat(),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().map(|der| CertificateDer::from(der.as_ref())));
        Ok(Self { roots: Some(roots), trusted, algorithms, is_probe: false })
    }

    /// Offers P-521 too, and accepts no certificate.
    pub(super) fn probe(algorithms: WebPkiSupportedAlgorithms) -> Self {
        Self { roots: Some(RootCertStore::empty()), trusted: Vec::new(), algorithms, is_probe: true }
    }
}

fn weak_key(owner: &'static str) -> rustls::Error {
    CertificateError::Other(OtherError(Arc::new(WeakKey(owner)))).into()
}

fn has_weak_key(certificate: &CertificateDer<'_>) -> bool {
    ParsedCertificate::try_from(certificate)
        .is_ok_and(|parsed| is_weak_rsa(&parsed.subject_public_key_info()))
}

fn has_weak_issuer(roots: &RootCertStore, leaf: &CertificateDer<'_>, chain: &[CertificateDer<'_>]) -> bool {
    let mut weak_roots = roots.roots.iter().filter(|root| is_weak_rsa(&root.subject_public_key_info));
    chain.iter().any(has_weak_key)
        || weak_roots.any(|root| chain.iter().chain([leaf]).any(|issued| contains(issued, &root.subject)))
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
        if is_weak_rsa(&parsed.subject_public_key_info()) {
            return Err(weak_key("the server"));
        }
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
            Err(rustls::Error::InvalidCertificate(CertificateError::BadSignature))
                if has_weak_issuer(roots, leaf, intermediates) =>
            {
                return Err(weak_key("the certificate authority"));
            }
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
        let mut schemes = self.algorithms.supported_schemes();
        schemes.extend(self.is_probe.then_some(SignatureScheme::ECDSA_NISTP521_SHA512));
        schemes
    }
}
