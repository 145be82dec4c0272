//! Keeping OIDC tokens in the kubeconfig, which kubectl and other programs share.

use std::{
    fs::{self, File, OpenOptions},
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde_json::Value;

use super::{Oidc, OidcTokens, files};
use crate::{Error, Result, yaml};

const LOCK_TRIES: u32 = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

impl Oidc {
    /// The tokens that the kubeconfig holds now.
    pub(crate) fn saved_tokens(&self) -> Option<OidcTokens> {
        let mut document = yaml::first_document(&files::read(self.file.as_ref()?).ok()?).ok()?;
        let config = self.provider_config(&mut document)?;
        let text = |key: &str| config[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        Some(OidcTokens { id: text("id-token"), refresh: text("refresh-token") })
    }

    /// Does nothing if the kubeconfig did not come from a file.
    pub(crate) fn save_tokens(&self, tokens: &OidcTokens) -> Result<()> {
        let Some(path) = &self.file else { return Ok(()) };
        self.rewrite(path, tokens).map_err(|error| {
            Error::config(format!("the renewed OIDC tokens cannot be saved to {}: {error}", path.display()))
        })
    }

    fn rewrite(&self, path: &Path, tokens: &OidcTokens) -> Result<()> {
        let _lock = lock_as_kubectl_does(path);
        let mut document = yaml::first_document(&files::read(path)?)?;
        let config =
            self.provider_config(&mut document).ok_or_else(|| Error::config("the user has changed"))?;
        config["id-token"] = tokens.id.clone().into();
        config["refresh-token"] = tokens.refresh.clone().into();
        // Writes to a symbolic link's target, so that the link is not replaced.
        Ok(replace(&fs::canonicalize(path)?, yaml::to_string(&document)?.as_bytes())?)
    }

    /// `None` if the entry is gone, or now belongs to another issuer or client.
    fn provider_config<'a>(&self, document: &'a mut Value) -> Option<&'a mut Value> {
        let user =
            document.get_mut("users")?.as_array_mut()?.iter_mut().find(|user| user["name"] == self.user)?;
        let config = user.pointer_mut("/user/auth-provider/config")?;
        (config["idp-issuer-url"] == self.issuer && config["client-id"] == self.client_id).then_some(config)
    }
}

/// A file that is removed on drop.
struct TempFile(PathBuf);

impl TempFile {
    fn create(beside: &Path, suffix: &str) -> io::Result<(Self, File)> {
        let mut path = beside.as_os_str().to_owned();
        path.push(suffix);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.write(true).create_new(true).open(&path)?;
        Ok((Self(path.into()), file))
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}

/// Gives up after a while and lets the write go on: a stale lock must not cost the only copy of a token.
fn lock_as_kubectl_does(path: &Path) -> Option<TempFile> {
    for _ in 0..LOCK_TRIES {
        match TempFile::create(path, ".lock") {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => thread::sleep(LOCK_PAUSE),
            outcome => return outcome.ok().map(|(lock, _)| lock),
        }
    }
    None
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path)?;
    let (draft, mut file) = TempFile::create(path, &format!(".{:x}.tmp", RandomState::new().hash_one(path)))?;
    file.write_all(content)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Keeps the owner when run under sudo. For other users this may fail, which does no harm.
        fchown(&file, Some(old.uid()), Some(old.gid())).ok();
    }
    file.set_permissions(old.permissions())?;
    file.sync_all()?;
    drop(file);
    fs::rename(&draft.0, path)
}
