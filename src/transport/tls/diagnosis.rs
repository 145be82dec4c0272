//! Why a handshake failed, and what would cure it.

use std::io;

use rustls::{AlertDescription as Alert, CertificateError, Error};

use crate::transport::failure::misconfigured;

pub(super) const AWS_LC_CURE: &str = "that needs the feature `aws-lc-rs` of kubernetes-blocking";

// Object identifiers in DER.
pub(super) const P521: &[u8] = b"\x06\x05\x2b\x81\x04\x00\x23";
const RSA: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
const RSA_WITH_SHA1: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x05";
const ECDSA_WITH_SHA1: &[u8] = b"\x06\x07\x2a\x86\x48\xce\x3d\x04\x01";
const ECDSA_WITH_SHA512: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x04\x03\x04";

/// The length of the public key info of a 2048-bit RSA key, with the shortest exponent.
const RSA_2048_INFO_BYTES: usize = 288;

/// Whose key is too short. rustls would report a bad signature.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0} has an RSA key of fewer than 2048 bits, which is too weak to trust (replace it with a stronger one)"
)]
pub(super) struct WeakKey(pub &'static str);

pub(super) fn is_weak_rsa(public_key_info: &[u8]) -> bool {
    contains(public_key_info, RSA) && public_key_info.len() < RSA_2048_INFO_BYTES
}

pub(super) fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len().max(1)).any(|window| window == part)
}

/// Tells a wrong setting, which no retry cures, from a broken connection.
pub(super) fn explain(error: Error) -> io::Error {
    use Error::{AlertReceived, InvalidCertificate, InvalidMessage, PeerIncompatible};
    let cure = match &error {
        InvalidCertificate(CertificateError::Other(other)) if other.0.is::<WeakKey>() => {
            return misconfigured(format!("TLS: {}", other.0));
        }
        InvalidCertificate(CertificateError::UnsupportedSignatureAlgorithmContext {
            signature_algorithm_id,
            ..
        }) => return unsupported_signature(signature_algorithm_id, &[]),
        InvalidCertificate(CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext {
            signature_algorithm_id,
            public_key_algorithm_id,
        }) => return unsupported_signature(signature_algorithm_id, public_key_algorithm_id),
        InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
            "the server's certificate is not signed by a trusted CA; check certificate-authority"
        }
        InvalidCertificate(CertificateError::NotValidForNameContext { .. }) => {
            "use one of those names as the server address or as tls-server-name"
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
        AlertReceived(Alert::HandshakeFailure | Alert::InsufficientSecurity | Alert::ProtocolVersion)
        | PeerIncompatible(_) => {
            "the server shares no TLS version or cipher with this client, which has no CBC ciphers; let the \
             server offer TLS 1.3, or ECDHE with AES-GCM or ChaCha20"
        }
        InvalidMessage(rustls::InvalidMessage::InvalidContentType) => {
            return io::Error::other("the reply is not TLS (is it an http:// address?)");
        }
        _ => return io::Error::other(format!("TLS: {error}")),
    };
    misconfigured(format!("TLS: {error} ({cure})"))
}

/// rustls' own message is a dump of the identifiers.
fn unsupported_signature(signature: &[u8], key: &[u8]) -> io::Error {
    const REISSUE: &str = "issue it again with SHA-256, under an RSA, P-256 or P-384 key";
    let has_ring = !cfg!(feature = "aws-lc-rs");
    let cause = if has_ring && contains(key, P521) {
        format!("by a key on the curve P-521 ({AWS_LC_CURE})")
    } else if has_ring && contains(signature, ECDSA_WITH_SHA512) {
        format!("with ECDSA and SHA-512 ({AWS_LC_CURE}, or else {REISSUE})")
    } else if contains(signature, RSA_WITH_SHA1) || contains(signature, ECDSA_WITH_SHA1) {
        format!("with SHA-1, which is too weak to trust ({REISSUE})")
    } else {
        format!("with an algorithm that this client lacks ({REISSUE})")
    };
    misconfigured(format!("TLS: a certificate of the server is signed {cause}"))
}
