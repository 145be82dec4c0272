use std::io::{Write, stdout};

use kubernetes::{Error, Result, clap, cli::*, config::KubeConfig, json, serde_json::Map};

/// Show or change the kubeconfig
#[derive(clap::Subcommand)]
pub enum Config {
    /// Print the merged kubeconfig
    View(View),
    /// List the contexts
    GetContexts {
        #[arg(short, long, value_parser = ["name"])]
        output: Option<String>,
    },
    /// Make a context the current one
    UseContext { name: String },
    /// Create a context, or change its --cluster, --user or --namespace
    SetContext {
        #[arg(required_unless_present = "current", conflicts_with = "current")]
        name: Option<String>,
        #[arg(long)]
        current: bool,
    },
    /// Rename a context
    RenameContext { old: String, new: String },
    /// Remove a context
    DeleteContext { name: String },
}

#[derive(clap::Args)]
pub struct View {
    #[arg(long)]
    minify: bool,
    #[arg(long)]
    flatten: bool,
    /// Show the secrets
    #[arg(long)]
    raw: bool,
}

impl Config {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        let (mut kubeconfig, flags) = (flags.open_kubeconfig()?, &flags.overrides);
        let message = match self {
            Self::View(view) => return view.run(kubeconfig, flags.context.as_deref()),
            Self::GetContexts { output } => return get_contexts(&kubeconfig, output.is_some()),
            Self::UseContext { name } => {
                kubeconfig.use_context(&name)?;
                format!("Switched to context {name:?}.")
            }
            Self::SetContext { name, .. } => {
                let name = name.or(kubeconfig.current_context().map(|context| context.name.clone()));
                let name = name.ok_or_else(|| Error::other("no current context is set"))?;
                let is_new = kubeconfig.contexts().iter().all(|context| context.name != name);
                let fields =
                    [("cluster", &flags.cluster), ("user", &flags.user), ("namespace", &flags.namespace)];
                let given =
                    fields.into_iter().filter_map(|(key, flag)| Some((key.into(), json!(flag.as_ref()?))));
                kubeconfig.set_context(&name, Map::from_iter(given).into())?;
                format!("Context {name:?} {}.", if is_new { "created" } else { "modified" })
            }
            Self::RenameContext { old, new } => {
                kubeconfig.rename_context(&old, &new)?;
                format!("Context {old:?} renamed to {new:?}.")
            }
            Self::DeleteContext { name } => {
                kubeconfig.delete_context(&name)?;
                format!("deleted context {name} from {}", kubeconfig.path().unwrap_or("".as_ref()).display())
            }
        };
        kubeconfig.save()?;
        Ok(writeln!(stdout(), "{message}")?)
    }
}

impl View {
    fn run(self, mut kubeconfig: KubeConfig, context: Option<&str>) -> Result<()> {
        if self.minify {
            context.map(|name| kubeconfig.use_context(name)).transpose()?;
            kubeconfig = kubeconfig.minify()?;
        }
        if self.flatten {
            kubeconfig = kubeconfig.flatten()?;
        }
        let text =
            if self.raw || self.flatten { kubeconfig.to_yaml_with_secrets() } else { kubeconfig.to_yaml() };
        Ok(stdout().write_all(text.as_bytes())?)
    }
}

fn get_contexts(kubeconfig: &KubeConfig, only_names: bool) -> Result<()> {
    let mut contexts = kubeconfig.contexts().to_vec();
    contexts.sort_by(|a, b| a.name.cmp(&b.name));
    let mut table = TableWriter::new(stdout());
    let shown = if only_names { 1..2 } else { 0..5 };
    if !only_names {
        table.row(["CURRENT", "NAME", "CLUSTER", "AUTHINFO", "NAMESPACE"])?;
    }
    for it in &contexts {
        let mark = if kubeconfig.current_context() == Some(it) { "*" } else { "" };
        table.row(
            &[mark, &it.name, &it.cluster, &it.user, it.namespace.as_deref().unwrap_or("")][shown.clone()],
        )?;
    }
    table.flush()
}
