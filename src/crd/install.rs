//! Applying a definition, and waiting until its kind can be used.

use std::time::Duration;

use super::Definition;
use crate::{
    Result,
    api_client::ApiClient,
    dynamic::{DynamicClient, Resources},
    model::V1CustomResourceDefinition,
    request::DEFAULT_FIELD_MANAGER,
    utils::{Readiness, WaitReady, wait_ready},
    watch::Stopper,
};

/// What [`Definition::install`] returns. Needs the feature `schemars`.
///
/// It applies the definition on the server's side, so it can run at each start of a program. It needs the rights to
/// create, patch, get, list and watch definitions.
#[derive(Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Install {
    client: ApiClient,
    definition: Definition,
    field_manager: String,
    force: bool,
    wait: WaitReady<V1CustomResourceDefinition>,
}

impl Install {
    pub(super) fn new(client: &ApiClient, definition: Definition) -> Self {
        let wait = wait_ready(&Resources::new(client), &definition.name()).timeout(Duration::from_secs(60));
        Self {
            client: client.clone(),
            definition,
            field_manager: DEFAULT_FIELD_MANAGER.into(),
            force: false,
            wait,
        }
    }

    /// The name under which the server records who set each field.
    pub fn field_manager(self, value: impl Into<String>) -> Self {
        Self { field_manager: value.into(), ..self }
    }

    /// Whether to take over a definition that another manager wrote differently, rather than fail with a conflict.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// How long to wait for the server to establish the definition: 60 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { wait: self.wait.timeout(timeout), ..self }
    }

    /// Ends the wait from any thread.
    pub fn stopper(&self) -> Stopper {
        self.wait.stopper()
    }

    crate::sync::stop_with!();

    /// Returns the definition as stored, once the kind is served and kubectl can find it.
    pub fn call(self) -> Result<V1CustomResourceDefinition> {
        self.call_with_progress(|_| {})
    }

    /// Like [`call`](Self::call), and tells `progress` what the wait is for.
    pub fn call_with_progress(self, progress: impl FnMut(&Readiness)) -> Result<V1CustomResourceDefinition> {
        let apply =
            Resources::<V1CustomResourceDefinition>::new(&self.client).apply(self.definition.build()?);
        apply.field_manager(self.field_manager).force(self.force).call()?;
        let established = self.wait.call_with_progress(progress)?;
        // Discovery lags behind, and a lookup waits for it.
        let resource = &self.definition.resource;
        DynamicClient::new(&self.client).resource(&resource.api_version(), &resource.kind)?;
        Ok(established)
    }
}
