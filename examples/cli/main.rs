//! A small kubectl, with its spelling, its output and its exit codes. It acts on whatever you name.
//!
//! ```sh
//! cargo run --example cli --features cli -- get deploy,svc -A -o wide
//! cargo run --example cli --features cli -- logs -l app=web --follow --prefix
//! cargo run --example cli --features cli -- exec -it deploy/web -- sh
//! cargo run --example cli --features cli -- config get-contexts
//! ```

mod apply;
mod config;
mod exec;
mod get;
mod logs;

use std::process::ExitCode;

use kubernetes::{clap, cli};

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
}

fn main() -> ExitCode {
    cli::run(|Cli { command, flags }| {
        match command {
            Command::Get(get) => get.run(&flags)?,
            Command::Logs(logs) => logs.run(&flags)?,
            Command::Exec(exec) => return exec.run(&flags),
            Command::Config(config) => config.run(&flags)?,
            Command::Apply(apply) => apply.run(&flags)?,
        }
        Ok(ExitCode::SUCCESS)
    })
}
