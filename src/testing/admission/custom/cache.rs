//! What has been compiled from a definition's text, kept for all the fakes of a process.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use crate::sync::lock;

const MAX_ENTRIES: usize = 2000;

pub struct Cache<T>(Mutex<BTreeMap<String, Arc<T>>>);

impl<T> Cache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get_or_compile<E>(
        &self,
        source: &str,
        compile: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        if let Some(compiled) = lock(&self.0).get(source) {
            return Ok(compiled.clone());
        }
        let compiled = Arc::new(compile()?);
        let mut entries = lock(&self.0);
        if entries.len() >= MAX_ENTRIES {
            entries.clear();
        }
        entries.insert(source.into(), compiled.clone());
        Ok(compiled)
    }
}
