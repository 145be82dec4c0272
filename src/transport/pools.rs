//! The connections for the current certificates, replaced when those change.

use std::{
    env,
    sync::{Arc, Mutex},
    time::Instant,
};

use super::{
    address::Endpoint,
    agent::Agents,
    dial::Dialer,
    proxy,
    tls::{Identity, Tls, Trust},
};
use crate::{
    Error, Result,
    config::{Configuration, FILE_FRESHNESS, read_pem},
    sync::lock,
};

pub(super) struct Pools {
    configuration: Arc<Configuration>,
    server: Endpoint,
    proxy: Option<Endpoint>,
    current: Mutex<Option<Current>>,
}

struct Current {
    agents: Arc<Agents>,
    configured: Pem,
    /// From a plugin.
    issued: Option<Arc<Identity>>,
    /// `None` asks for the files to be read again.
    read_at: Option<Instant>,
}

#[derive(Clone, Default, PartialEq)]
struct Pem {
    ca: Option<String>,
    identity: Option<Identity>,
}

impl Pools {
    pub(super) fn new(configuration: Arc<Configuration>, server: Endpoint) -> Result<Self> {
        let proxy = proxy::choose(&configuration, &server, &|name| env::var(name).ok())?;
        let pools = Self { configuration, server, proxy, current: Mutex::new(None) };
        pools.agents(None)?;
        Ok(pools)
    }

    pub(super) fn agents(&self, issued: Option<&Arc<Identity>>) -> Result<Arc<Agents>> {
        let mut slot = lock(&self.current);
        let current = match &mut *slot {
            Some(current) if current.issued.as_ref() == issued => current,
            Some(current) => {
                *current = self.build(current.configured.clone(), issued)?;
                current
            }
            None => slot.insert(self.build(self.read()?, issued)?),
        };
        if current.read_at.is_none_or(|read_at| read_at.elapsed() >= FILE_FRESHNESS) {
            current.read_at = Some(Instant::now());
            // Half way through a rotation a file is missing, or the key is not the certificate's.
            if let Err(error) = self.reload(current) {
                log::warn!("keeping the previous certificates: {error}");
            }
        }
        Ok(Arc::clone(&current.agents))
    }

    pub(super) fn expire_files(&self) {
        lock(&self.current).iter_mut().for_each(|current| current.read_at = None);
    }

    fn reload(&self, current: &mut Current) -> Result<()> {
        let configured = self.read()?;
        if configured != current.configured {
            *current = self.build(configured, current.issued.as_ref())?;
        }
        Ok(())
    }

    fn read(&self) -> Result<Pem> {
        if !self.server.is_tls() {
            return Ok(Pem::default());
        }
        let settings = &*self.configuration;
        let certificate =
            read_pem(settings.cert_data.as_deref(), settings.cert_file.as_deref(), "the client certificate")?;
        let key = read_pem(settings.key_data.as_deref(), settings.key_file.as_deref(), "the client key")?;
        let identity = match (certificate, key) {
            (Some(certificate), key) => {
                // As in Python, the certificate's own file may hold the key.
                let key = key.or_else(|| certificate.contains("PRIVATE KEY").then(|| certificate.clone()));
                let key = key.ok_or_else(|| Error::config("the client certificate has no client key"))?;
                Some(Identity { certificate, key })
            }
            (None, _) => None,
        };
        Ok(Pem { ca: settings.ca_pem()?, identity })
    }

    fn build(&self, configured: Pem, issued: Option<&Arc<Identity>>) -> Result<Current> {
        let settings = &*self.configuration;
        // kubectl checks an https proxy against the cluster's CA; most have a public certificate.
        let (trust, proxy_trust) = match &configured.ca {
            _ if !settings.verify_ssl => (Trust::Anyone, Trust::Anyone),
            Some(ca) => (Trust::Only(ca), Trust::SystemAnd(ca)),
            None => (Trust::System, Trust::System),
        };
        let name = settings.tls_server_name.as_ref().unwrap_or(&self.server.address.host);
        let identity = issued.map(Arc::as_ref).or(configured.identity.as_ref());
        let tls_proxy = self.proxy.as_ref().filter(|proxy| proxy.is_tls());
        let dialer = Dialer {
            server: self.server.address.clone(),
            tls: self.server.is_tls().then(|| Tls::new(name, trust, identity)).transpose()?,
            proxy: self.proxy.clone(),
            proxy_tls: tls_proxy.map(|proxy| Tls::new(&proxy.address.host, proxy_trust, None)).transpose()?,
            connect_timeout: settings.connect_timeout,
            keepalive: settings.tcp_keepalive,
        };
        let agents = Arc::new(Agents::new(dialer, settings.connection_pool_maxsize));
        Ok(Current { agents, configured, issued: issued.cloned(), read_at: Some(Instant::now()) })
    }
}
