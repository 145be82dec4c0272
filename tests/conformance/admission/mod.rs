//! What the fake with `admission(true)` and a real API server must both do.

mod custom;
mod definitions;
