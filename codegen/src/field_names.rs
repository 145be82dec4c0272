//! The Python client's names for fields. `xtask` compiles this file too, for the built-in models.

use heck::ToSnakeCase;

/// Rust's keywords, and the two names that would hide a trait's method.
const RESERVED: &str = "abstract as async await become box break const continue crate default do dyn else enum \
    extern false final fn for from gen if impl in let loop macro match mod move mut override priv pub ref return \
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield";

/// Python 37's name for a field, without its leading underscore: `podIPs` is `pod_ips`.
pub fn field_stem(wire: &str) -> String {
    let acronym = wire.strip_suffix('s').filter(|rest| rest.ends_with(|c: char| c.is_ascii_uppercase()));
    acronym.map_or_else(|| wire.to_snake_case(), |rest| rest.to_snake_case() + "s")
}

/// The Rust name of a field or an option.
pub fn field(wire: &str) -> String {
    let stem = field_stem(wire);
    if RESERVED.split(' ').any(|word| word == stem) { stem + "_" } else { stem }
}
