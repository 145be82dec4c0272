//! The parts of a kubectl plugin: flags, arguments, printers and a terminal. Needs the feature `cli`.
//!
//! [Writing a CLI](crate::guide::cli) is its manual. This is a whole `kubectl get`:
//!
//! ```no_run
//! use kubernetes::{clap, cli::*};
//!
//! #[derive(clap::Parser)]
//! struct Get {
//!     #[command(flatten)]
//!     resources: ResourceArgs,
//!     #[command(flatten)]
//!     output: PrintFlags,
//!     #[command(flatten)]
//!     config: ConfigFlags,
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     run(|Get { resources, output, config }| {
//!         output.printer(std::io::stdout())?.get(&resources.select(&config)?).map(drop)
//!     })
//! }
//! ```
//!
//! For a terminal in a container, see [`Exec::interact`](crate::request::Exec::interact).

mod config_flags;
mod format;
mod get;
mod printer;
mod resource_args;
mod selection;
mod sort;
mod table_writer;
mod terminal;

use std::{
    io::{self, Write},
    process::{ExitCode, Termination},
};

use clap::{CommandFactory, FromArgMatches};
pub use config_flags::{ConfigFlags, parse_timeout};
pub use format::PrintFlags;
pub use printer::{Printer, object_name};
pub use resource_args::ResourceArgs;
pub use selection::Selection;
pub use table_writer::TableWriter;

use crate::{Error, Result};

/// Parses the arguments, runs `program`, and ends as kubectl does.
///
/// A wrong argument or an error is told on standard error, with any [diagnoses](Error::diagnoses), and the exit
/// code is 1. A closed pipe, as after `| head`, is a quiet success.
/// Of a flag that is given twice, the last counts.
///
/// Needs the feature `cli`.
pub fn run<A: CommandFactory + FromArgMatches, T: Termination>(
    program: impl FnOnce(A) -> Result<T>,
) -> ExitCode {
    let matches = A::command().args_override_self(true).try_get_matches();
    // There is nowhere to tell of a failure to print an error.
    match matches.and_then(|matches| A::from_arg_matches(&matches)).map(program) {
        Ok(Ok(outcome)) => outcome.report(),
        Ok(Err(error)) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            let lines: Vec<_> = error.to_string().lines().map(table_writer::escaped).collect();
            writeln!(io::stderr(), "error: {}", lines.join("\n")).ok();
            for diagnosis in error.diagnoses() {
                writeln!(io::stderr(), "\n{diagnosis}").ok();
            }
            ExitCode::FAILURE
        }
        Err(usage) => {
            usage.print().ok();
            u8::from(usage.use_stderr()).into()
        }
    }
}

fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
}
