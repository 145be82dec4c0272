//! Keeping OIDC tokens in the kubeconfig, which kubectl and other programs share.

use std::path::Path;

use serde_json::Value;

use super::{Oidc, OidcTokens, files, save};
use crate::{Error, Result, yaml};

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
        // A stale lock must not cost the only copy of a token.
        let _lock = save::lock(path).ok();
        let mut document = yaml::first_document(&files::read(path)?)?;
        let config =
            self.provider_config(&mut document).ok_or_else(|| Error::config("the user has changed"))?;
        config["id-token"] = tokens.id.clone().into();
        config["refresh-token"] = tokens.refresh.clone().into();
        Ok(save::write(path, &document)?)
    }

    /// `None` if the entry is gone, or now belongs to another issuer or client.
    fn provider_config<'a>(&self, document: &'a mut Value) -> Option<&'a mut Value> {
        let user =
            document.get_mut("users")?.as_array_mut()?.iter_mut().find(|user| user["name"] == self.user)?;
        let config = user.pointer_mut("/user/auth-provider/config")?;
        (config["idp-issuer-url"] == self.issuer && config["client-id"] == self.client_id).then_some(config)
    }
}
