//! `src/dynamic/generated/`: the API groups that Kubernetes itself serves.

use std::collections::BTreeSet;

use super::Output;
use crate::catalogue::Catalogue;

pub fn generate(catalogue: &Catalogue, output: &mut Output) {
    let methods = catalogue.classes.values().flat_map(|methods| methods.values());
    let groups: BTreeSet<&str> = methods
        .filter_map(|method| method.path.strip_prefix("/apis/")?.split('/').next())
        .filter(|group| !group.starts_with('{'))
        .chain([""])
        .collect();
    let lines: String = groups.iter().map(|group| format!("    {group:?},\n")).collect();
    output.add(
        "src/dynamic/generated/mod.rs",
        &format!("pub(super) const BUILT_IN_GROUPS: &[&str] = &[\n{lines}];"),
    );
}
