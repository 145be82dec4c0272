//! What the fake with `admission(true)` and a real API server must both do.

mod built_in;
mod custom;
mod definitions;
mod ownership;
