//! The generator, its command line, and the models that it prints. The cluster suite puts those to a real server.

mod command;
mod models;
mod output;

#[rustfmt::skip]
#[path = "../generated/gadgets.rs"]
mod gadgets;
#[rustfmt::skip]
#[path = "../generated/odd.rs"]
mod odd;
/// What release 0.1 printed. Users have such files, so it is never regenerated or edited.
mod released {
    include!("../released/gadgets_0_1.rs");
}

use std::path::{Path, PathBuf};

fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(relative)
}
