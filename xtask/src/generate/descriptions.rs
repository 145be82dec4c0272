//! The hand-written line on each model and field. `xtask/descriptions/README.md` has the format.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, bail, ensure};

use super::package_and_name;
use crate::catalogue::{Catalogue, Type};

const FOLDER: &str = "xtask/descriptions";

/// Where the kinds of `extensions` went.
const HEIRS_OF_EXTENSIONS: [&str; 3] = ["apps", "networking", "autoscaling"];

/// A model's lines by wire name. Its own line has an empty one.
type Lines = BTreeMap<String, String>;

pub struct Descriptions {
    /// By definition.
    models: BTreeMap<String, Lines>,
}

impl Descriptions {
    pub fn load(root: &Path, catalogue: &Catalogue) -> Result<Self> {
        let mut entries = Entries::default();
        for file in fs::read_dir(root.join(FOLDER))? {
            let path = file?.path();
            if path.extension().is_some_and(|extension| extension == "txt") {
                entries.parse(&fs::read_to_string(&path)?).with_context(|| path.display().to_string())?;
            }
        }
        Self::resolve(&entries, catalogue)
    }

    /// Fails if the default build has a model or a field without a line, or if a line describes nothing.
    fn resolve(entries: &Entries, catalogue: &Catalogue) -> Result<Self> {
        let (mut models, mut missing) = (BTreeMap::<String, Lines>::new(), Vec::new());
        let mut unused = entries.lines.clone();
        for (definition, model) in &catalogue.models {
            let lines = models.entry(definition.clone()).or_default();
            for wire in model.published_fields().map(|(wire, _)| wire.as_str()).chain([""]) {
                let written = entries.find(definition, wire).map(|(key, line)| {
                    unused.remove(key);
                    line.clone()
                });
                match written.or_else(|| common_line(catalogue, definition, wire)) {
                    Some(line) => drop(lines.insert(wire.into(), line)),
                    None if model.span.is_legacy() => {}
                    None => missing.push(format!("{definition} {wire}")),
                }
            }
        }
        ensure!(missing.is_empty(), "write a line in {FOLDER}/ for each of:\n{}", missing.join("\n"));
        ensure!(unused.is_empty(), "no model or field takes these lines: {:?}", unused.keys());
        Ok(Self { models })
    }

    pub fn model(&self, definition: &str) -> Option<&str> {
        self.field(definition, "")
    }

    pub fn field(&self, definition: &str, wire: &str) -> Option<&str> {
        self.models.get(definition)?.get(wire).map(String::as_str)
    }
}

/// What is the same in every kind, and in every list.
fn common_line(catalogue: &Catalogue, definition: &str, wire: &str) -> Option<String> {
    let model = &catalogue.models[definition];
    let item = catalogue.item_of(definition).map(|item| catalogue.models[item].name());
    let held = model.fields.get(wire).map(|field| &field.ty).and_then(Type::model);
    let line = match (wire, held, item) {
        ("", _, Some(item)) => return Some(format!("A list of [`{item}`], or one page of it.")),
        ("items", _, Some(_)) => {
            "The objects. Count and iterate with the list's own `len()` and `iter()`: the field is an `Option`."
        }
        ("metadata", Some("meta.v1.ListMeta"), _) => "The list's version, and the token for its next page.",
        _ if model.kind.is_none() => return None,
        ("apiVersion", ..) => "The kind's group and version. It is written even if unset.",
        ("kind", ..) => "The kind's name. It is written even if unset.",
        ("metadata", Some("meta.v1.ObjectMeta"), _) => {
            "The object's name, namespace, labels, annotations and owners."
        }
        _ => return None,
    };
    Some(line.into())
}

/// The files as written. A subject is `GROUP.Name`, or `GROUP.VERSION.Name` for one version.
#[derive(Default)]
struct Entries {
    /// By subject and wire name.
    lines: BTreeMap<(String, String), String>,
    /// For `A like B`, B by A.
    bases: BTreeMap<String, String>,
}

impl Entries {
    fn parse(&mut self, text: &str) -> Result<()> {
        let mut subject = "";
        for line in text.lines().filter(|line| !line.is_empty()) {
            let Some((head, description)) = line.split_once(':') else { bail!("no colon in {line:?}") };
            let wire = head.strip_prefix("  ").unwrap_or_default();
            if wire.is_empty() {
                subject = head;
                if let Some((name, base)) = head.split_once(" like ") {
                    subject = name;
                    self.bases.insert(name.into(), base.into());
                }
            }
            if !description.trim().is_empty() {
                let earlier = self.lines.insert((subject.into(), wire.into()), description.trim().into());
                ensure!(earlier.is_none(), "{subject} {wire} is described twice");
            }
        }
        Ok(())
    }

    /// The line for this version, or else for every version. After each comes the line of what it is like.
    fn find(&self, definition: &str, wire: &str) -> Option<(&(String, String), &String)> {
        let mut subjects = subjects_of(definition);
        let mut next = 0;
        while let Some(subject) = subjects.get(next) {
            if let Some(found) = self.lines.get_key_value(&(subject.clone(), wire.into())) {
                return Some(found);
            }
            let base = self.bases.get(subject).filter(|base| !subjects.contains(base));
            next += 1;
            subjects.splice(next..next, base.into_iter().flat_map(|base| subjects_of(base)));
        }
        None
    }
}

fn subjects_of(definition: &str) -> Vec<String> {
    let (package, name) = package_and_name(definition);
    let group = package.split('.').next().unwrap_or_default();
    let groups = if group == "extensions" { &HEIRS_OF_EXTENSIONS[..] } else { &[group] };
    [definition.into()].into_iter().chain(groups.iter().map(|group| format!("{group}.{name}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEASES: &str = "coordination.Lease: Any.\n  spec: Shared.\n";

    /// With a catalogue of two Leases, one legacy, and a LeaseCandidate. Each has only a `spec`.
    fn resolve(text: &str) -> Result<Descriptions> {
        let mut catalogue = Catalogue::load(&crate::repository_root())?;
        let kept =
            ["coordination.v1.Lease", "coordination.v1beta1.Lease", "coordination.v1beta1.LeaseCandidate"];
        catalogue.models.retain(|definition, _| kept.contains(&definition.as_str()));
        let mut entries = Entries::default();
        entries.parse(text)?;
        Descriptions::resolve(&entries, &catalogue)
    }

    #[test]
    fn a_line_serves_every_version_and_like_models_unless_they_have_their_own() -> Result<()> {
        let text = format!("{LEASES}coordination.LeaseCandidate like coordination.Lease: Other.\n");
        let shared = resolve(&text)?;
        assert_eq!(shared.field("coordination.v1beta1.Lease", "spec"), Some("Shared."));
        assert_eq!(shared.field("coordination.v1beta1.LeaseCandidate", "spec"), Some("Shared."));
        assert_eq!(shared.model("coordination.v1beta1.LeaseCandidate"), Some("Other."));

        let apart = resolve(&format!("{text}coordination.v1.Lease:\n  spec: Own.\n"))?;
        assert_eq!(apart.field("coordination.v1.Lease", "spec"), Some("Own."));
        assert_eq!(apart.model("coordination.v1.Lease"), Some("Any."));
        assert_eq!(apart.field("coordination.v1beta1.Lease", "spec"), Some("Shared."));
        Ok(())
    }

    #[test]
    fn a_line_that_is_missing_stray_or_repeated_is_refused() {
        for (more, expected) in [
            ("", "coordination.v1beta1.LeaseCandidate spec"),
            ("coordination.LeaseCandidate: A.", "coordination.v1beta1.LeaseCandidate spec"),
            ("coordination.LeaseCandidate like coordination.LeaseCandidate: A.", "LeaseCandidate spec"),
            ("coordination.LeaseCandidate: A.\n  spec: B.\n  spek: C.", "spek"),
            ("  spec: Again.", "described twice"),
        ] {
            let message = resolve(&format!("{LEASES}{more}")).err().unwrap().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
