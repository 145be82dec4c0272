//! Certificates from PEM text.

use rustls::pki_types::{CertificateDer, pem::PemObject};

use crate::{Error, Result};

/// Damaged blocks are skipped, as kubectl skips them.
pub(super) fn certificates(pem: &str, what: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem.as_bytes()).flatten().collect();
    if found.is_empty() {
        return Err(Error::config(format!("{what} holds no certificate in PEM")));
    }
    Ok(found)
}
