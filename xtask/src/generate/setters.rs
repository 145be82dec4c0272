//! `src/request/generated/`: the setters of the options that only become a query parameter.

use super::{Output, layout, lifecycle};
use crate::{
    catalogue::Builder,
    naming,
    options::{self, CallOption, OptionType},
};

pub fn generate(output: &mut Output) {
    let mut text = String::from("use super::*;\n");
    for builder in Builder::ALL {
        let setters: String = options::of(builder).filter_map(setter).collect();
        if !setters.is_empty() {
            let generics = if builder.is_typed() { "<T>" } else { "" };
            text += &format!("\nimpl{generics} {}{generics} {{{setters}}}\n", builder.name());
        }
    }
    output.add("src/request/generated/mod.rs", &text);
}

fn setter(option: &CallOption) -> Option<String> {
    let value = match option.ty {
        OptionType::String => "value.into()",
        OptionType::Integer | OptionType::Bool => "value.to_string()",
        OptionType::Custom(_) => return None,
    };
    let mut text = format!("\n{}", layout::doc_comment(4, option.explanation));
    for alias in naming::field_aliases(option.wire) {
        text += &format!("    #[doc(alias = {alias:?})]\n");
    }
    if let Some(note) = option.legacy {
        text += &lifecycle::feature_doc(true);
        text += &format!("    {}\n    #[deprecated = {note:?}]\n", lifecycle::LEGACY);
    }
    text += &format!("    pub fn {}(mut self, value: {}) -> Self {{\n", option.name(), option.parameter());
    Some(text + &format!("        self.call.set({:?}, {value});\n        self\n    }}\n", option.wire))
}
