//! A small kubectl. Unlike the other examples, it acts on whatever you name.
//!
//! ```sh
//! cargo run --example cli -- get deploy --all-namespaces
//! cargo run --example cli -- logs web-0 --follow --tail 10
//! cargo run --example cli -- exec web-0 -- ls /
//! cargo run --example cli -- -n shop apply -f examples/yaml
//! ```

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    thread,
};

use clap::{Args, Parser, Subcommand};
use kubernetes::{
    Error, Result,
    client::*,
    config::{self, KubeConfig},
    dynamic::{DynamicClient, Resources},
    utils,
};

/// Lists objects, reads logs, runs commands and applies manifests.
#[derive(Parser)]
#[command(name = "cli")]
struct Cli {
    /// The kubeconfig's context, in place of the current one
    #[arg(long, global = true)]
    context: Option<String>,
    /// The namespace, in place of the context's
    #[arg(short, long, global = true)]
    namespace: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the objects of a kind
    Get(Get),
    /// Print a container's log
    Logs(Logs),
    /// Run a command in a container, and exit with its code
    Exec(Exec),
    /// Create or update the objects of a file or a folder
    Apply(Apply),
}

#[derive(Args)]
struct Get {
    /// Any name that kubectl takes, such as `po` or `deployments.apps`
    kind: String,
    /// Only the objects with these labels, as in `app=web`
    #[arg(short = 'l', long)]
    selector: Option<String>,
    /// List across the cluster
    #[arg(short = 'A', long)]
    all_namespaces: bool,
}

#[derive(Args)]
struct Logs {
    pod: String,
    /// The container, if the pod has several
    #[arg(short, long)]
    container: Option<String>,
    /// Go on until the container ends
    #[arg(short, long)]
    follow: bool,
    /// Start this many lines from the end
    #[arg(long)]
    tail: Option<u32>,
}

#[derive(Args)]
struct Exec {
    pod: String,
    /// The container, if the pod has several
    #[arg(short, long)]
    container: Option<String>,
    /// Pass standard input on
    #[arg(short = 'i', long)]
    stdin: bool,
    /// The program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

#[derive(Args)]
struct Apply {
    /// A YAML or JSON file, or a folder of them
    #[arg(short, long)]
    filename: PathBuf,
    /// Have the server check the objects and store nothing
    #[arg(long)]
    dry_run: bool,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        // The reader of our output has left, as `head` does.
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    let mut configuration = match &cli.context {
        Some(context) => KubeConfig::load()?.configuration_for(context)?,
        None => config::load_config()?,
    };
    configuration.namespace = cli.namespace.clone().or(configuration.namespace);
    let client = ApiClient::new(configuration)?;
    match cli.command {
        Command::Get(options) => get(&client, options)?,
        Command::Logs(options) => logs(&client, options)?,
        Command::Exec(options) => return exec(&client, options),
        Command::Apply(options) => apply(&client, cli.namespace, options)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn get(client: &ApiClient, options: Get) -> Result<()> {
    let mut objects = DynamicClient::new(client).find(&options.kind)?;
    if options.all_namespaces {
        objects = objects.all_namespaces();
    }
    let list = objects.list().label_selector(options.selector.unwrap_or_default());
    for object in list.metadata_only().iter() {
        let object = object?;
        match (object.metadata().namespace(), object.metadata().name()) {
            ("", name) => writeln!(io::stdout(), "{name}")?,
            (namespace, name) => writeln!(io::stdout(), "{namespace}/{name}")?,
        }
    }
    Ok(())
}

fn logs(client: &ApiClient, options: Logs) -> Result<()> {
    let mut log = Resources::<V1Pod>::new(client).log(&options.pod);
    if let Some(container) = options.container {
        log = log.container(container);
    }
    if let Some(lines) = options.tail {
        log = log.tail_lines(lines.into());
    }
    if options.follow {
        for line in log.follow() {
            writeln!(io::stdout(), "{}", line?)?;
        }
    } else {
        io::copy(&mut log.call_raw()?, &mut io::stdout())?;
    }
    Ok(())
}

fn exec(client: &ApiClient, options: Exec) -> Result<ExitCode> {
    let mut exec = Resources::<V1Pod>::new(client).exec(&options.pod).command(options.command);
    if let Some(container) = options.container {
        exec = exec.container(container);
    }
    let mut child = exec.stdin(options.stdin).spawn()?;

    // Not joined: it may wait for input long after the command has ended.
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || io::copy(&mut io::stdin(), &mut stdin));
    }
    let stderr =
        child.stderr.take().map(|mut stderr| thread::spawn(move || io::copy(&mut stderr, &mut io::stderr())));
    if let Some(mut stdout) = child.stdout.take() {
        io::copy(&mut stdout, &mut io::stdout())?;
    }
    if let Some(copier) = stderr {
        copier.join().expect("a copy does not panic")?;
    }
    Ok(u8::try_from(child.wait()?).map_or(ExitCode::FAILURE, ExitCode::from))
}

fn apply(client: &ApiClient, namespace: Option<String>, options: Apply) -> Result<()> {
    let mut apply =
        utils::apply_from_yaml(client, options.filename).field_manager("example-cli").verbose(true);
    // As with kubectl, an object that names another namespace is then refused.
    if let Some(namespace) = namespace {
        apply = apply.namespace(namespace);
    }
    if options.dry_run {
        apply = apply.dry_run("All");
    }
    apply.call().map(drop)
}
