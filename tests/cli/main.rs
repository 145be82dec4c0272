//! The parts of a CLI, where the comparison with kubectl in the cluster suite is not enough.

mod jsonpath;
mod labels;
mod printers;
mod tables;

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: kubernetes::Result<T>, words: &str) {
    let error = outcome.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}
