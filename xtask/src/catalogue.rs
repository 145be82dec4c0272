//! The facts about every imported release: names, types, paths, merge keys and protobuf numbers.

mod protobuf;
mod release;
mod text;

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};

pub use protobuf::{NUMBER_LIMIT, Protobuf};
pub use release::{Release, Span};

const FOLDER: &str = "xtask/catalogue";

#[derive(Debug, Default, PartialEq)]
pub struct Catalogue {
    /// Oldest first.
    pub releases: Vec<Release>,
    /// By definition, as in `core.v1.Pod`.
    pub models: BTreeMap<String, Model>,
    /// By class, then by method.
    pub classes: BTreeMap<String, BTreeMap<String, Method>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub span: Span,
    /// Every name that Python has given the model.
    pub names: BTreeMap<String, Span>,
    pub kind: Option<Kind>,
    /// Whether an apply replaces it as a whole.
    pub is_atomic: bool,
    /// By wire name.
    pub fields: BTreeMap<String, Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub api_version: String,
    pub kind: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub ty: Type,
    pub span: Span,
    pub protobuf: Option<Protobuf>,
    /// How a strategic merge treats the field: `merge`, `retainKeys`, both with a comma, or `replace`.
    pub patch_strategy: Option<String>,
    pub merge_key: Option<String>,
    pub is_required: bool,
    /// How an apply merges the field, if not as its type usually does: `atomic` or `granular` for an object,
    /// and `set` or `map=KEY,KEY` for a list.
    pub topology: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    String,
    Int32,
    Int64,
    Double,
    Bool,
    Time,
    MicroTime,
    Quantity,
    IntOrString,
    Bytes,
    Json,
    RawJson,
    Model(String),
    List(Box<Type>),
    Map(Box<Type>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Method {
    pub span: Span,
    pub builder: Builder,
    pub verb: String,
    pub path: String,
    /// The path's placeholders, in the order of the method's arguments.
    pub arguments: Vec<String>,
    pub body: Option<Type>,
    pub reply: Option<Type>,
}

/// The type in `kubernetes::request` that a method returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Builder {
    Get,
    Text,
    Read,
    List,
    Create,
    Replace,
    Patch,
    Delete,
    DeleteCollection,
    Proxy,
    Log,
    Exec,
    Attach,
    PortForward,
}

/// Where the objects of a kind live.
pub struct Collection {
    pub plural: String,
    pub namespaced: bool,
}

impl Catalogue {
    pub fn load(root: &Path) -> Result<Self> {
        Self::read(root, &["releases.txt", "models.txt", "methods.txt"])
    }

    /// The catalogue and `CustomObjectsApi`, which no description holds.
    pub fn load_with_custom_objects(root: &Path) -> Result<Self> {
        Self::read(root, &["releases.txt", "models.txt", "methods.txt", "custom-objects.txt"])
    }

    fn read(root: &Path, files: &[&str]) -> Result<Self> {
        let mut catalogue = Self::default();
        for file in files {
            let path = root.join(FOLDER).join(file);
            let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
            text::parse(&text, &mut catalogue).with_context(|| path.display().to_string())?;
        }
        Ok(catalogue)
    }

    pub fn save(&self, root: &Path) -> Result<()> {
        let folder = root.join(FOLDER);
        fs::write(folder.join("releases.txt"), text::releases(self))?;
        fs::write(folder.join("models.txt"), text::models(self))?;
        fs::write(folder.join("methods.txt"), text::methods(self))?;
        Ok(())
    }

    pub fn methods(&self) -> impl Iterator<Item = &Method> {
        self.classes.values().flat_map(BTreeMap::values)
    }

    /// The first imported release that lacks what `span` covers.
    pub fn removed_in(&self, span: Span) -> Option<Release> {
        self.releases.iter().copied().find(|release| *release > span.last)
    }

    /// The definition of a list's items.
    pub fn item_of(&self, list: &str) -> Option<&str> {
        match &self.models[list].fields.get("items")?.ty {
            Type::List(item) if list.ends_with("List") => item.model(),
            _ => None,
        }
    }

    /// The kinds that have a collection of their own, by definition.
    pub fn collections(&self) -> BTreeMap<&str, Collection> {
        let mut collections = BTreeMap::new();
        for method in self.methods().filter(|method| !method.path.contains("{name}")) {
            let kind = match method.builder {
                Builder::List => {
                    method.reply.as_ref().and_then(Type::model).and_then(|list| self.item_of(list))
                }
                Builder::Create => method.body.as_ref().and_then(Type::model),
                _ => None,
            };
            let (Some(kind), Some((_, plural))) = (kind, method.path.rsplit_once('/')) else { continue };
            let collection =
                collections.entry(kind).or_insert(Collection { plural: plural.into(), namespaced: false });
            collection.namespaced |= method.path.contains("{namespace}");
        }
        collections
    }
}

impl Model {
    /// The Rust name: the one that the newest release gave it.
    pub fn name(&self) -> &str {
        self.names.iter().max_by_key(|(_, span)| span.last).map(|(name, _)| name).expect("a model has a name")
    }

    /// The fields of the Rust type. Old releases add none to a current model.
    pub fn published_fields(&self) -> impl Iterator<Item = (&String, &Field)> {
        self.fields.iter().filter(|(_, field)| self.span.is_legacy() || !field.span.is_legacy())
    }
}

impl Method {
    /// What follows the object's name in the path, as in `status`.
    pub fn subresource(&self) -> Option<&str> {
        self.path.split_once("{name}/").map(|(_, part)| part)
    }
}

impl Type {
    pub fn model(&self) -> Option<&str> {
        match self {
            Self::Model(definition) => Some(definition),
            _ => None,
        }
    }

    /// The type inside all lists and maps.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List(inner) | Self::Map(inner) => inner.innermost(),
            _ => self,
        }
    }
}

impl Builder {
    pub const ALL: [Self; 14] = [
        Self::Get,
        Self::Text,
        Self::Read,
        Self::List,
        Self::Create,
        Self::Replace,
        Self::Patch,
        Self::Delete,
        Self::DeleteCollection,
        Self::Proxy,
        Self::Log,
        Self::Exec,
        Self::Attach,
        Self::PortForward,
    ];

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    /// Whether the builder takes its reply's type as a parameter.
    pub fn is_typed(self) -> bool {
        !matches!(self, Self::Text | Self::Proxy) && !self.is_stream()
    }

    pub fn is_stream(self) -> bool {
        matches!(self, Self::Log | Self::Exec | Self::Attach | Self::PortForward)
    }
}
