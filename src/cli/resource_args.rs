//! From the arguments of `kubectl get` to what they select.

use std::{io, path::PathBuf};

use serde_json::Value;

use super::{
    ConfigFlags, Selection,
    selection::{Target, Which},
};
use crate::{
    Error, Result,
    dynamic::{DynamicClient, Resources},
    labels::Selector,
    model::{sealed::Identified, type_of},
    utils::Manifest,
    yaml,
};

/// The arguments and flags by which kubectl picks objects, to flatten into a command.
///
/// Needs the feature `cli`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct ResourceArgs {
    /// Types with commas between and then any names, or any number of TYPE/NAME.
    #[arg(value_name = "TYPE NAME | TYPE/NAME")]
    pub resources: Vec<String>,
    /// Only the objects with these labels, as in app=web.
    #[arg(short = 'l', long)]
    pub selector: Option<String>,
    /// Only the objects with these fields, as in status.phase=Running.
    #[arg(long, value_name = "SELECTOR")]
    pub field_selector: Option<String>,
    /// Look in every namespace.
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// The objects that this file or folder names. A dash stands for standard input.
    #[arg(short, long, value_name = "PATH", value_delimiter = ',')]
    pub filename: Vec<PathBuf>,
    /// Read subfolders too.
    #[arg(short = 'R', long)]
    pub recursive: bool,
    /// Pass over a named object that does not exist.
    #[arg(long)]
    pub ignore_not_found: bool,
}

impl ResourceArgs {
    /// Checks the arguments, reads any files and looks up the kinds. It fetches no object yet.
    pub fn select(&self, config: &ConfigFlags) -> Result<Selection> {
        let dynamic = DynamicClient::new(&config.client()?);
        let mut selection = Selection { targets: Vec::new(), is_single: false, arguments: self.clone() };
        let has_selector =
            [&self.selector, &self.field_selector].into_iter().flatten().any(|it| !it.is_empty());
        let pairs: Vec<_> = self.resources.iter().filter_map(|argument| argument.split_once('/')).collect();
        match (&self.resources[..], &self.filename[..]) {
            ([], []) => return Err(Error::input("name a type, as in `pods`, or a file with -f")),
            ([_, ..], [_, ..]) => return Err(Error::input("name objects either by arguments or with -f")),
            ([], paths) => {
                selection.targets = self.targets_in_files(&dynamic, config.named_namespace())?;
                selection.is_single = selection.targets.len() == 1 && !paths.iter().any(|path| path.is_dir());
            }
            _ if !pairs.is_empty() && pairs.len() < self.resources.len() => {
                return Err(Error::input("with TYPE/NAME, every argument must have that form"));
            }
            _ if has_selector && (!pairs.is_empty() || self.resources.len() > 1) => {
                return Err(Error::input("a name cannot be given along with a selector"));
            }
            ([types, names @ ..], _) if pairs.is_empty() => {
                for resources in dynamic.find_all(types.trim_end_matches(','))? {
                    if names.is_empty() {
                        let resources =
                            if self.all_namespaces { resources.all_namespaces() } else { resources.clone() };
                        selection.targets.push(Target { resources, which: Which::All });
                    }
                    for name in names {
                        selection.targets.push(self.named(resources.clone(), name)?);
                    }
                }
                selection.is_single = names.len() == 1 && selection.targets.len() == 1;
            }
            _ => {
                let targets = pairs.iter().map(|(kind, name)| self.named(dynamic.find(kind)?, name));
                selection.targets = targets.collect::<Result<_>>()?;
                selection.is_single = pairs.len() == 1;
            }
        }
        Ok(selection)
    }

    fn named(&self, resources: Resources<Value>, name: &str) -> Result<Target> {
        if self.all_namespaces && resources.api_resource().namespaced {
            return Err(Error::input("an object cannot be found by its name across all namespaces"));
        }
        Ok(Target { resources, which: Which::Named(name.into()) })
    }

    fn targets_in_files(
        &self,
        dynamic: &DynamicClient,
        named_namespace: Option<&str>,
    ) -> Result<Vec<Target>> {
        let selector: Selector = self.selector.as_deref().unwrap_or_default().parse()?;
        let mut targets = Vec::new();
        for path in &self.filename {
            let manifests = match path.to_str() {
                Some("-") => Manifest::from_text(yaml::read_limited(&mut io::stdin())?)?,
                _ => Manifest::from_tree(path, self.recursive)?,
            };
            for Manifest { object, origin } in manifests {
                let (api_version, kind) = type_of(&object);
                let (mut resources, own) = (dynamic.resource(api_version, kind)?, object.identity());
                if own.name.is_empty() {
                    return Err(Error::input(format_args!("{origin}: the {kind} has no name")));
                }
                if resources.api_resource().namespaced && !own.namespace.is_empty() {
                    if let Some(named) =
                        named_namespace.filter(|named| *named != own.namespace && !self.all_namespaces)
                    {
                        return Err(Error::input(format_args!(
                            "{origin}: its namespace is {:?}, not {named:?}",
                            own.namespace
                        )));
                    }
                    resources = resources.in_namespace(own.namespace);
                }
                if selector.matches_object(&object) {
                    targets.push(Target { resources, which: Which::Named(own.name.into()) });
                }
            }
        }
        Ok(targets)
    }
}
