//! Every Rust example of `docs/reference`, word for word, as a function that nothing calls.
//!
//! As doctests they would take an hour. `cargo clippy --workspace` checks them in seconds, and with
//! `--all-features` the legacy ones too.

#[rustfmt::skip]
#[allow(dead_code, deprecated)]
mod generated;
