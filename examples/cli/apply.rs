use std::{io::stdin, path::PathBuf, process::ExitCode, time::Duration};

use kubernetes::{
    Result, clap,
    cli::{ConfigFlags, object_name},
    utils::{Bundle, ManifestEvent, WriteManifests},
};

use crate::{DryRun, parse_timeout, say};

/// Show what an apply would change. Exits with 0 if nothing would, 1 if something would, and 2 on an error
#[derive(clap::Args)]
pub struct Diff {
    /// A file or a folder, or - for standard input
    #[arg(short, long, required = true, value_delimiter = ',')]
    filename: Vec<PathBuf>,
    #[arg(short = 'R', long)]
    recursive: bool,
    /// Delete the members of the set that the files no longer have
    #[arg(long, requires = "applyset")]
    prune: bool,
    #[arg(long, value_name = "NAME", requires = "prune")]
    applyset: Option<String>,
    #[arg(long, default_value = "example-cli")]
    field_manager: String,
    #[arg(long)]
    force_conflicts: bool,
    /// How many requests to have under way at once
    #[arg(long, default_value_t = 16)]
    concurrency: usize,
    /// Always on
    #[arg(long)]
    server_side: bool,
}

/// Create or update objects
#[derive(clap::Args)]
pub struct Apply {
    #[command(flatten)]
    what: Diff,
    #[command(flatten)]
    dry_run: DryRun,
    /// Wait until every object is ready
    #[arg(long)]
    wait: bool,
    #[arg(long, default_value = "5m", value_parser = parse_timeout)]
    timeout: Duration,
}

impl Diff {
    fn job(self, flags: &ConfigFlags) -> Result<WriteManifests> {
        let read = |path: &PathBuf| match path.to_str() {
            Some("-") => Bundle::from_reader(stdin()),
            _ if self.recursive => Bundle::from_path_recursive(path),
            _ => Bundle::from_path(path),
        };
        let mut job = self.filename.iter().map(read).collect::<Result<Bundle>>()?.apply(&flags.client()?);
        // As with kubectl, an object that names another namespace is then refused.
        if let Some(namespace) = flags.named_namespace() {
            job = job.namespace(namespace);
        }
        if let Some(set) = self.applyset {
            job = job.prune(set.trim_start_matches("secrets/").trim_start_matches("secret/"));
        }
        Ok(job.field_manager(self.field_manager).force(self.force_conflicts).concurrency(self.concurrency))
    }

    pub fn run(self, flags: &ConfigFlags) -> Result<ExitCode> {
        let diff = self.job(flags)?.diff().call()?;
        say(&diff);
        Ok(u8::from(diff.has_changes()).into())
    }
}

impl Apply {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        let (mut job, note) = (self.what.job(flags)?, self.dry_run.note());
        if self.dry_run.is_on() {
            job = job.dry_run("All");
        }
        if self.wait {
            job = job.wait(self.timeout);
        }
        let applied = job.call_with_progress(|event| match event {
            ManifestEvent::Applied(object) => {
                say(format!("{} serverside-applied{note}\n", object_name(object)))
            }
            ManifestEvent::Pruned(object) => say(format!("{} pruned{note}\n", object_name(object))),
            _ => eprintln!("{event}"),
        });
        applied.map(drop)
    }
}
