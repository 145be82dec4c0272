//! Built-in kinds, from the generated table.

use std::sync::{Arc, LazyLock};

use super::{
    generated::KINDS,
    kinds::{BuiltIn, Fields, Kind, qualified},
    quirks,
};
use crate::model::split_api_version;

pub static BUILT_IN: LazyLock<Vec<Arc<Kind>>> =
    LazyLock::new(|| KINDS.iter().map(|row| Arc::new(kind(row))).collect());

fn kind(row: &BuiltIn) -> Kind {
    let (group, version) = split_api_version(row.api_version);
    Kind {
        api_version: row.api_version.into(),
        group: group.into(),
        version: version.into(),
        kind: row.kind.into(),
        list_kind: format!("{}List", row.kind),
        plural: row.plural.into(),
        singular: row.kind.to_lowercase(),
        short_names: quirks::short_names(row.kind),
        categories: quirks::categories(group, row.kind),
        namespaced: row.namespaced,
        verbs: row.verbs.to_vec(),
        fields: Fields::BuiltIn(row.schema),
        // Events are served in two groups.
        collection: qualified(row.plural, if row.kind == "Event" { "" } else { group }),
        converts_by_webhook: false,
    }
}
