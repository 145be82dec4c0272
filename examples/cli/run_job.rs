use std::{
    io::{Write, stdout},
    process::ExitCode,
    time::Duration,
};

use kubernetes::{Result, clap, cli::ConfigFlags, dynamic::DynamicClient, utils::run_cron_job};

use crate::parse_timeout;

/// Run a CronJob's Job now, print its log, and exit with its container's code
#[derive(clap::Args)]
pub struct RunJob {
    /// cronjob/NAME
    target: String,
    /// Delete the Job at the end
    #[arg(long)]
    rm: bool,
    #[arg(long, default_value = "0", value_parser = parse_timeout)]
    timeout: Duration,
}

impl RunJob {
    pub fn run(self, flags: &ConfigFlags) -> Result<ExitCode> {
        let (kind, name) = self.target.split_once('/').unwrap_or(("cronjob", &self.target));
        let job = run_cron_job(&DynamicClient::new(&flags.client()?).find(kind)?, name);
        let outcome = job
            .delete(self.rm)
            .timeout(self.timeout)
            .call_with_progress(|line| drop(stdout().write_all(&line.bytes)))?;
        outcome.log_errors.iter().for_each(|error| eprintln!("warning: {error}"));
        if !outcome.succeeded {
            eprintln!("error: {outcome}");
        }
        Ok(outcome.exit_code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1).into())
    }
}
