//! Recording what the library logs.

use std::sync::Mutex;

use log::{LevelFilter, Log, Metadata, Record};

/// The process's logger, which gets the lines of every test in it.
pub struct Logs(Mutex<Vec<(String, String)>>);

impl Logs {
    /// Records `level` and above from now on.
    pub fn record(level: LevelFilter) -> &'static Self {
        static LOGS: Logs = Logs(Mutex::new(Vec::new()));
        // It fails only if another test has installed it.
        log::set_logger(&LOGS).ok();
        log::set_max_level(level);
        &LOGS
    }

    /// Each line's target and message.
    pub fn lines(&self) -> Vec<(String, String)> {
        self.0.lock().unwrap().clone()
    }
}

impl Log for Logs {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        self.0.lock().unwrap().push((record.target().into(), record.args().to_string()));
    }

    fn flush(&self) {}
}
