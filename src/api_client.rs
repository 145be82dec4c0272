//! The handle that every API class is made from.

use std::{
    fmt,
    sync::{Arc, Mutex},
};

use crate::{Result, config::Configuration, transport::Transport};

/// A connection to one cluster. Clones are cheap and share the connections and the credentials, so
/// make one and pass it around, between threads too.
///
/// ```no_run
/// use kubernetes::{client::ApiClient, config};
///
/// let client = ApiClient::new(config::load_config()?)?;
/// println!("{} on {}", client.default_namespace(), client.configuration().host);
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone)]
pub struct ApiClient {
    shared: Arc<Shared>,
}

struct Shared {
    transport: Transport,
    /// The names of the models whose protobuf this server has filled with more than they know.
    json_only: Mutex<Vec<&'static str>>,
}

impl ApiClient {
    /// Checks the configuration and reads the files that it names. Nothing is sent, and no
    /// credential plugin runs, before the first request.
    pub fn new(configuration: Configuration) -> Result<Self> {
        let shared = Shared { transport: Transport::new(configuration)?, json_only: Mutex::default() };
        Ok(Self { shared: Arc::new(shared) })
    }

    /// The namespace of the kubeconfig's context or of the pod, or else `default`.
    pub fn default_namespace(&self) -> &str {
        self.configuration().namespace.as_deref().filter(|name| !name.is_empty()).unwrap_or("default")
    }

    /// The configuration that this client was made from.
    pub fn configuration(&self) -> &Configuration {
        self.transport().configuration()
    }

    pub(crate) fn transport(&self) -> &Transport {
        &self.shared.transport
    }

    pub(crate) fn json_only(&self) -> &Mutex<Vec<&'static str>> {
        &self.shared.json_only
    }
}

impl fmt::Debug for ApiClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ApiClient").field(self.configuration()).finish()
    }
}
