//! `tests/cluster/src/generated/`: every kind of the default build, so that a test cannot forget a new one.

use super::Output;
use crate::catalogue::Catalogue;

pub fn generate(catalogue: &Catalogue, output: &mut Output) {
    let models = catalogue.collections().into_keys().map(|definition| &catalogue.models[definition]);
    let lines: String = models
        .filter(|model| model.kind.is_some() && !model.span.is_legacy())
        .map(|model| format!("            $function::<kubernetes::model::{}>,\n", model.name()))
        .collect();
    let text = format!(
        "/// An array of a generic function, once for each kind that has a collection.\n\
         #[macro_export]\n\
         macro_rules! for_each_kind {{\n    ($function:ident) => {{\n        [\n{lines}        ]\n    }};\n}}"
    );
    output.add("tests/cluster/src/generated/mod.rs", &text);
}
