use std::{io::stdout, time::Duration};

use kubernetes::{Result, clap, cli::*, utils::*};

use crate::{DryRun, parse_timeout, say};

/// Manage the rollout of a Deployment, a StatefulSet or a DaemonSet
#[derive(clap::Subcommand)]
pub enum Rollout {
    /// Wait until it is complete, or say why it will not be
    Status {
        #[command(flatten)]
        targets: ResourceArgs,
        #[arg(long, default_value = "0", value_parser = parse_timeout)]
        timeout: Duration,
        /// With false, tell how far it is and do not wait
        #[arg(short, long, default_value_t = true, default_missing_value = "true")]
        #[arg(action = clap::ArgAction::Set, num_args = 0..=1, require_equals = true)]
        watch: bool,
    },
    /// List the revisions
    History(ResourceArgs),
    /// Go back to an earlier revision
    Undo {
        #[command(flatten)]
        targets: ResourceArgs,
        #[arg(long, default_value_t = 0)]
        to_revision: i64,
        #[command(flatten)]
        dry_run: DryRun,
    },
    /// Replace the pods
    Restart(ResourceArgs),
    /// Roll out no changes for now
    Pause(ResourceArgs),
    /// Roll out changes again
    Resume(ResourceArgs),
}

impl Rollout {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        use self::Rollout::*;
        let (Status { targets, .. }
        | History(targets)
        | Undo { targets, .. }
        | Restart(targets)
        | Pause(targets)
        | Resume(targets)) = &self;
        for found in targets.select(flags)?.objects_with_handles() {
            let (object, workloads) = found?;
            let name = object["metadata"]["name"].as_str().unwrap_or_default();
            let tell = |what: &str| say(format!("{} {what}\n", object_name(&object)));
            match &self {
                Status { timeout, watch, .. } => {
                    let wait = rollout_status(&workloads, name).timeout(if *watch {
                        *timeout
                    } else {
                        Duration::ZERO
                    });
                    let outcome = wait.call_with_progress(|state| match state {
                        Readiness::Failed(_) => {}
                        line => say(format!("{line}\n")),
                    });
                    match outcome {
                        Err(error) if *watch || !error.is_timeout() => return Err(error),
                        _ => {}
                    }
                }
                History(_) => {
                    let (revisions, mut table) =
                        (rollout_history(&workloads, name)?, TableWriter::new(stdout()));
                    tell("");
                    // kubectl's columns are closer together here than in its other tables.
                    say("REVISION  CHANGE-CAUSE\n");
                    for Revision { number, change_cause, .. } in revisions {
                        let cause = if change_cause.is_empty() { "<none>" } else { &change_cause };
                        table.row([format!("{number:<8}  {cause}")])?;
                    }
                    table.flush()?;
                    say("\n");
                }
                Undo { to_revision, dry_run, .. } => {
                    let undo = rollout_undo(&workloads, name).to_revision(*to_revision);
                    let what = match if dry_run.is_on() { undo.dry_run("All") } else { undo }.call()? {
                        (_, true) => "rolled back".into(),
                        _ => format!(
                            "skipped rollback (current template already matches revision {to_revision})"
                        ),
                    };
                    tell(&(what + dry_run.note()));
                }
                Restart(_) => rollout_restart(&workloads, name).map(|_| tell("restarted"))?,
                Pause(_) => rollout_pause(&workloads, name).map(|_| tell("paused"))?,
                Resume(_) => rollout_resume(&workloads, name).map(|_| tell("resumed"))?,
            }
        }
        Ok(())
    }
}
