//! Running a job again after an error.

use std::{thread, time::Duration};

use crate::{Error, Result, error::ApiError, sync::Backoff};

/// Five tries, 10 ms apart: for conflicts with other writers like oneself.
pub const DEFAULT_RETRY: Backoff = Backoff::new(5, Duration::from_millis(10), 1.0).with_jitter(0.1);

/// Four tries, with pauses of 10, 50 and 250 ms: for conflicts with a busy controller.
pub const DEFAULT_BACKOFF: Backoff = Backoff::new(4, Duration::from_millis(10), 5.0).with_jitter(0.1);

/// Eleven tries, with only the pauses that the server asks for.
pub const DEFAULT_RETRY_AFTER_BACKOFF: Backoff = Backoff::new(11, Duration::ZERO, 1.0);

/// Runs `job` again while it loses to another writer, as [`DEFAULT_RETRY`] allows. It must read afresh each time.
///
/// For another backoff, use `on_error(backoff, Error::is_conflict, job)`.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let apps = AppsV1Api::new(&fake.client());
/// # use kubernetes::{client::*, utils};
/// utils::retry_on_conflict(|| {
///     let mut web = apps.read_namespaced_deployment("web", "default").call()?;
///     web.spec_mut().replicas = Some(web.spec().replicas().unwrap_or(1) + 1);
///     apps.replace_namespaced_deployment("web", "default", web).call()
/// })?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn retry_on_conflict<T>(job: impl FnMut() -> Result<T>) -> Result<T> {
    on_error(DEFAULT_RETRY, Error::is_conflict, job)
}

/// Runs `job` again while its error is `retriable` and `backoff` allows. Returns the last outcome.
///
/// A pause is at least as long as the server's `Retry-After` asks.
#[doc(alias = "on_retry_after_error")]
pub fn on_error<T>(
    mut backoff: Backoff,
    mut retriable: impl FnMut(&Error) -> bool,
    mut job: impl FnMut() -> Result<T>,
) -> Result<T> {
    loop {
        match job() {
            Err(error) if retriable(&error) && pause_after(&error, &mut backoff) => {}
            outcome => return outcome,
        }
    }
}

/// Returns false, at once, if the tries are used up.
fn pause_after(error: &Error, backoff: &mut Backoff) -> bool {
    let Some(pause) = backoff.next_pause() else { return false };
    log::debug!(target: "kubernetes", "{error}; trying again");
    thread::sleep(pause.max(error.api().and_then(ApiError::retry_after).unwrap_or_default()));
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses_in_ms(mut backoff: Backoff) -> Vec<u128> {
        std::iter::from_fn(|| backoff.next_pause()).map(|pause| pause.as_millis()).collect()
    }

    #[test]
    fn the_defaults_pause_as_pythons_do() {
        assert_eq!(pauses_in_ms(DEFAULT_RETRY.with_jitter(0.0)), [10; 4]);
        assert_eq!(pauses_in_ms(DEFAULT_BACKOFF.with_jitter(0.0)), [10, 50, 250]);
        assert_eq!(pauses_in_ms(DEFAULT_RETRY_AFTER_BACKOFF), [0; 10]);
        assert!((250..=275).contains(&pauses_in_ms(DEFAULT_BACKOFF)[2]));
    }

    #[test]
    fn odd_settings_do_not_panic() {
        let second = Duration::from_secs(1);
        assert_eq!(pauses_in_ms(Backoff::new(0, second, 1.0)), [0; 0]);
        assert_eq!(
            pauses_in_ms(Backoff::new(4, second, f64::INFINITY).with_cap(2 * second)),
            [1000, 2000, 2000]
        );
        for odd in [0.0, -1.0, f64::NAN] {
            assert_eq!(pauses_in_ms(Backoff::new(3, second, odd).with_jitter(odd)), [1000; 2]);
        }
    }
}
