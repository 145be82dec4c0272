//! Types as links, for the pages in `classes/` and `models/`.

use crate::{
    catalogue::{Builder, Catalogue, Type},
    generate::{package_and_name, rust_type},
};

/// `core.v1.Pod` is on the page `core.v1.md`.
pub fn page_of(definition: &str) -> String {
    format!("{}.md", package_and_name(definition).0)
}

pub fn builder(builder: Builder, root: &str) -> String {
    let name = builder.name();
    format!("[{name}]({root}builders.md#{})", name.to_lowercase())
}

pub struct Links<'a> {
    pub catalogue: &'a Catalogue,
    /// The way from the page to `models/`.
    pub folder: &'a str,
}

impl Links<'_> {
    pub fn url(&self, definition: &str) -> String {
        let anchor = self.catalogue.models[definition].name().to_lowercase();
        format!("{}{}#{anchor}", self.folder, page_of(definition))
    }

    pub fn model(&self, definition: &str) -> String {
        format!("[{}]({})", self.catalogue.models[definition].name(), self.url(definition))
    }

    pub fn ty(&self, ty: &Type) -> String {
        let name = rust_type(self.catalogue, ty);
        match ty {
            Type::Model(definition) => self.model(definition),
            Type::List(item) => format!("Vec\\<{}>", self.ty(item)),
            Type::Map(value) => format!("BTreeMap\\<String, {}>", self.ty(value)),
            Type::String | Type::Int32 | Type::Int64 | Type::Double | Type::Bool => name,
            _ => {
                let anchor = name.trim_end_matches("<Utc>").to_lowercase();
                format!("[{}](../values.md#{anchor})", name.replace('<', "\\<"))
            }
        }
    }
}
