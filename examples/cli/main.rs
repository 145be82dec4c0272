//! A small kubectl, with its spelling, its output and its exit codes. It acts on whatever you name.
//!
//! ```sh
//! cargo run --example cli --features cli -- get deploy,svc -A -o wide
//! cargo run --example cli --features cli -- logs -l app=web --follow --prefix
//! cargo run --example cli --features cli -- exec -it deploy/web -- sh
//! cargo run --example cli --features cli -- config get-contexts
//! cargo run --example cli --features cli -- apply -f deploy -R --prune --applyset shop --wait
//! cargo run --example cli --features cli -- rollout undo deploy/web
//! ```

mod apply;
mod config;
mod exec;
mod get;
mod logs;
mod rollout;
mod run_job;

use std::{
    fmt::Display,
    io::{Write, stdout},
    process::ExitCode,
    time::Duration,
};

use kubernetes::{
    Result,
    clap::{self, CommandFactory},
    cli,
};

/// A small kubectl.
#[derive(clap::Parser)]
#[command(name = "cli")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: cli::ConfigFlags,
}

#[derive(clap::Subcommand)]
enum Command {
    Get(get::Get),
    Logs(logs::Logs),
    Exec(exec::Exec),
    #[command(subcommand)]
    Config(config::Config),
    Apply(apply::Apply),
    Diff(apply::Diff),
    #[command(subcommand)]
    Rollout(rollout::Rollout),
    RunJob(run_job::RunJob),
}

#[derive(clap::Args)]
struct DryRun {
    /// Have the server check the change and store nothing
    #[arg(long, value_parser = ["none", "server"], default_value = "none")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "server")]
    dry_run: String,
}

impl DryRun {
    fn is_on(&self) -> bool {
        self.dry_run == "server"
    }

    fn note(&self) -> &str {
        if self.is_on() { " (server dry run)" } else { "" }
    }
}

/// To kubectl, zero means no limit.
fn parse_timeout(text: &str) -> Result<Duration> {
    cli::parse_timeout(text).map(|timeout| if timeout.is_zero() { Duration::MAX } else { timeout })
}

/// A closed pipe is no reason to leave a deploy half done.
fn say(text: impl Display) {
    write!(stdout(), "{text}").ok();
}

fn main() -> ExitCode {
    let mut has_compared = false;
    let code = cli::run(|Cli { command, flags }| {
        match command {
            Command::Get(get) => get.run(&flags)?,
            Command::Logs(logs) => logs.run(&flags)?,
            Command::Exec(exec) => return exec.run(&flags),
            Command::Config(config) => config.run(&flags)?,
            Command::Apply(apply) => apply.run(&flags)?,
            Command::Diff(diff) => return diff.run(&flags).inspect(|_| has_compared = true),
            Command::Rollout(rollout) => rollout.run(&flags)?,
            Command::RunJob(job) => return job.run(&flags),
        }
        Ok(ExitCode::SUCCESS)
    });
    // To `diff`, 1 means a difference, so its errors and wrong arguments are 2.
    let is_diff = || {
        Cli::command()
            .ignore_errors(true)
            .try_get_matches()
            .is_ok_and(|it| it.subcommand_name() == Some("diff"))
    };
    if code == ExitCode::FAILURE && !has_compared && is_diff() { 2.into() } else { code }
}
