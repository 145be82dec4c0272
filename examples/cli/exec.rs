use std::process::ExitCode;

use kubernetes::{Result, clap, cli::ConfigFlags, client::*, utils::Pods};

/// Run a command in a container, and exit with its code
#[derive(clap::Args)]
pub struct Exec {
    /// POD or TYPE/NAME
    target: String,
    #[arg(short, long, default_value = "")]
    container: String,
    #[arg(short = 'i', long)]
    stdin: bool,
    #[arg(short, long)]
    tty: bool,
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

impl Exec {
    pub fn run(self, flags: &ConfigFlags) -> Result<ExitCode> {
        let client = flags.client()?;
        let namespace = client.default_namespace();
        let pod = Pods::find(&client, &self.target, namespace)?.pick_for_exec()?;
        let exec = CoreV1Api::new(&client).connect_get_namespaced_pod_exec(pod.metadata().name(), namespace);
        let code = exec
            .command(self.command)
            .container(self.container)
            .stdin(self.stdin)
            .tty(self.tty)
            .interact()?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }
}
