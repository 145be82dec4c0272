//! Deploys a folder: shows the diff, applies, waits and prunes, or says why not and rolls back.

use kubernetes::{Result, client::ApiClient, config, utils::*};
use std::{env, time::Duration};

fn main() -> Result<()> {
    deploy(&ApiClient::new(config::load_config()?)?, &env::args().nth(1).unwrap_or("deploy".into()))
}

pub fn deploy(client: &ApiClient, dir: &str) -> Result<()> {
    let apply = Bundle::from_path_recursive(dir)?.apply(client).prune("shop").wait(Duration::from_secs(300));
    let diff = apply.diff().call()?;
    print!("{diff}");
    let mut rollbacks = diff.rollbacks()?;
    let outcome = apply.call_with_progress(|event| {
        println!("{event}");
        if let ManifestEvent::Pruned(_) = event {
            rollbacks.clear(); // All is ready by now, and the old pods may need what has gone.
        }
    });
    let Err(error) = outcome else { return Ok(()) };
    error.diagnoses().iter().for_each(|diagnosis| eprintln!("{diagnosis}"));
    for undo in rollbacks {
        match undo.call() {
            Ok((workload, _)) => eprintln!("{} has its old pod template", workload["metadata"]["name"]),
            Err(error) => eprintln!("cannot roll back: {error}"),
        }
    }
    Err(error)
}
