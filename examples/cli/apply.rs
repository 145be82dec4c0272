use std::path::PathBuf;

use kubernetes::{Result, clap, cli::ConfigFlags, utils};

/// Create or update the objects of a file or a folder
#[derive(clap::Args)]
pub struct Apply {
    #[arg(short, long)]
    filename: PathBuf,
    /// Have the server check the objects and store nothing
    #[arg(long)]
    dry_run: bool,
}

impl Apply {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        let mut apply = utils::apply_from_yaml(&flags.client()?, self.filename);
        // As with kubectl, an object that names another namespace is then refused.
        if let Some(namespace) = flags.named_namespace() {
            apply = apply.namespace(namespace);
        }
        if self.dry_run {
            apply = apply.dry_run("All");
        }
        apply.field_manager("example-cli").verbose(true).call().map(drop)
    }
}
