//! The command line.

use std::{
    fs,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, error::ErrorKind};
use kubernetes::{
    Error, Result, Value,
    client::{ApiClient, ApiextensionsV1Api},
    config::{self, KubeConfig, Overrides},
    serde_json,
};

/// Prints a Rust module with models for CustomResourceDefinitions, for the crate kubernetes-blocking.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A definition to read from the cluster, such as certificates.cert-manager.io; may be repeated
    #[arg(long = "crd", value_name = "NAME")]
    names: Vec<String>,
    /// The kubeconfig to use for --crd
    #[arg(long, value_name = "FILE", requires = "names")]
    kubeconfig: Option<PathBuf>,
    /// The context to use for --crd
    #[arg(long, value_name = "NAME", requires = "names")]
    context: Option<String>,
    /// Write the module to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing, and exit with 1 if the output file is not up to date
    #[arg(long, requires = "output")]
    check: bool,
}

fn main() -> ExitCode {
    let mut arguments = Arguments::parse();
    if arguments.paths.is_empty() && arguments.names.is_empty() {
        if io::stdin().is_terminal() {
            Arguments::command().error(ErrorKind::MissingRequiredArgument, "give a PATH or --crd").exit();
        }
        arguments.paths.push("-".into());
    }
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let mut definitions = Vec::new();
    for path in &arguments.paths {
        definitions.extend(kubernetes_codegen::read_definitions(path)?);
    }
    if !arguments.names.is_empty() {
        definitions.extend(fetch(arguments)?);
    }
    let module = kubernetes_codegen::generate(&definitions)?;
    match &arguments.output {
        None => Ok(io::stdout().write_all(module.as_bytes())?),
        Some(file) if arguments.check => check(file, &module),
        Some(file) => fs::write(file, module).map_err(|error| failure("write", file, &error)),
    }
}

fn fetch(arguments: &Arguments) -> Result<Vec<Value>> {
    let overrides = Overrides::new().with_context(arguments.context.clone().unwrap_or_default());
    let configuration = match &arguments.kubeconfig {
        Some(file) => KubeConfig::from_file(file)?.configuration_with(&overrides)?,
        None => config::load_config_with(&overrides)?,
    };
    let api = ApiextensionsV1Api::new(&ApiClient::new(configuration)?);
    let read = |name: &String| Ok(serde_json::to_value(api.read_custom_resource_definition(name).call()?)?);
    arguments.names.iter().map(read).collect()
}

fn check(file: &Path, module: &str) -> Result<()> {
    let stored = fs::read_to_string(file).map_err(|error| failure("read", file, &error))?;
    // Git may have changed the line ends.
    if stored.lines().eq(module.lines()) {
        return Ok(());
    }
    Err(Error::other(format!("{} is out of date; run this again without --check", file.display())))
}

fn failure(verb: &str, file: &Path, error: &io::Error) -> Error {
    Error::other(format!("cannot {verb} {}: {error}", file.display()))
}
