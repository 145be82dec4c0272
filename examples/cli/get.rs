use kubernetes::{Result, clap, cli::*};

/// Print objects
#[derive(clap::Args)]
pub struct Get {
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    output: PrintFlags,
    /// Go on to print each change
    #[arg(short, long)]
    watch: bool,
}

impl Get {
    pub fn run(self, flags: &ConfigFlags) -> Result<()> {
        let mut printer = self.output.printer(std::io::stdout())?;
        let selection = self.resources.select(flags)?;
        if self.watch {
            printer.watch(&selection)?;
        } else if printer.get(&selection)? == 0 && self.output.output.is_none() {
            eprintln!("No resources found");
        }
        Ok(())
    }
}
