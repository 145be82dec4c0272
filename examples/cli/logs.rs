use std::io::{Write, stdout};

use kubernetes::{Result, clap, cli::ConfigFlags, utils::Pods};

/// Print the log of a pod, or of all that a selector matches
#[derive(clap::Args)]
pub struct Logs {
    /// POD or TYPE/NAME
    #[arg(required_unless_present = "selector", conflicts_with = "selector")]
    target: Option<String>,
    #[arg(short = 'l', long)]
    selector: Option<String>,
    #[arg(short, long, default_value = "")]
    container: String,
    #[arg(short, long)]
    follow: bool,
    #[arg(long, allow_negative_numbers = true)]
    tail: Option<i64>,
    /// Start each line with its pod and container
    #[arg(long)]
    prefix: bool,
}

impl Logs {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        let client = flags.client()?;
        let namespace = client.default_namespace();
        let (pods, tail) = match self.target {
            Some(target) => {
                (Pods::of(&client, &Pods::find(&client, &target, namespace)?.pick_for_logs()?)?, -1)
            }
            None => (Pods::selected(&client, self.selector.unwrap_or_default().parse()?, namespace), 10),
        };
        let logs = pods.logs().container(self.container).tail_lines(self.tail.unwrap_or(tail));
        for line in if self.follow { logs.follow() } else { logs.iter() } {
            let line = line?;
            let prefix = self.prefix.then(|| format!("[pod/{}/{}] ", line.pod, line.container));
            stdout().write_all(&[prefix.unwrap_or_default().as_bytes(), &line.bytes].concat())?;
        }
        Ok(())
    }
}
