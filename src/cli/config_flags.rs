//! kubectl's global flags.

use std::{path::PathBuf, sync::OnceLock, time::Duration};

use crate::{
    Result,
    api_client::ApiClient,
    config::{self, Configuration, KubeConfig, Overrides},
    utils::parse_duration,
};

/// kubectl's global flags, to flatten into any command. They are accepted before and after a subcommand.
///
/// Needs the feature `cli`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Connection")]
#[non_exhaustive]
pub struct ConfigFlags {
    /// The one kubeconfig to use, in place of the usual ones.
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<std::ffi::OsString>,
    /// The flags that change the kubeconfig's settings.
    #[command(flatten)]
    pub overrides: Overrides,
    /// How long one request may take, as in 30s or 2m. 0 means no limit.
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_timeout)]
    pub request_timeout: Option<Duration>,
    #[command(flatten, next_help_heading = None::<&str>)]
    _end_of_heading: NoArgs,
    #[arg(skip)]
    client: OnceLock<ApiClient>,
}

// A heading would otherwise take in the flags that the user's command declares after these.
#[derive(Clone, Debug, Default, clap::Args)]
struct NoArgs {}

impl ConfigFlags {
    /// The client that these flags describe. It is made once, so later changes to them do not count.
    pub fn client(&self) -> Result<ApiClient> {
        if let Some(client) = self.client.get() {
            return Ok(client.clone());
        }
        let client = ApiClient::new(self.configuration()?)?;
        Ok(self.client.get_or_init(|| client).clone())
    }

    /// The settings that these flags describe, for a program that changes them further.
    pub fn configuration(&self) -> Result<Configuration> {
        let configuration = match self.file() {
            Some(path) => config::load_file_with(&path, &self.overrides)?,
            None => config::load_config_with(&self.overrides)?,
        };
        Ok(configuration.with_request_timeout(self.request_timeout.filter(|timeout| !timeout.is_zero())))
    }

    /// The namespace, if `-n` named one. The client's `default_namespace` is the one in effect either way.
    pub fn named_namespace(&self) -> Option<&str> {
        self.overrides.namespace.as_deref().filter(|namespace| !namespace.is_empty())
    }

    /// The kubeconfig to show or to edit, without the overrides. Its file need not exist yet.
    pub fn open_kubeconfig(&self) -> Result<KubeConfig> {
        KubeConfig::open(self.file().map_or_else(KubeConfig::default_paths, |path| vec![path]))
    }

    /// A script's unset variable gives an empty flag, which kubectl ignores.
    fn file(&self) -> Option<PathBuf> {
        self.kubeconfig.as_ref().filter(|path| !path.is_empty()).map(Into::into)
    }
}

/// Reads the value of a flag such as `--timeout`: `5m`, `1.5s`, or a bare number of seconds.
///
/// Needs the feature `cli`.
pub fn parse_timeout(text: &str) -> Result<Duration> {
    let seconds = text.strip_suffix('s').unwrap_or(text).parse().ok();
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .map_or_else(|| parse_duration(text), Ok)
}
