//! Holding a Lease for as long as a controller works.

use std::{sync::mpsc, thread, time::Duration};

use crate::{
    Error, Result,
    leaderelection::{Config, LeaderElection, Leadership, LeaseLock},
    sync::Stopper,
};

/// Waits for the Lease, and calls `work` on this thread. Losing the Lease stops `stopper`.
pub(super) fn lead(
    lock: LeaseLock,
    stopper: &Stopper,
    work: impl FnOnce(&Leadership) -> Result<()>,
) -> Result<()> {
    let [lease, renew, retry] = [15, 10, 2].map(Duration::from_secs);
    let (sender, elected) = mpsc::channel();
    let hand_over = move |leadership| {
        sender.send(leadership).ok();
        Ok(())
    };
    let election = LeaderElection::new(Config::new(lock, lease, renew, retry, hand_over, || ()));
    let resign = election.stopper();
    // Only while waiting. A leader that is stopped must keep the Lease until its work has finished.
    let waiting = stopper.on_stop({
        let resign = resign.clone();
        move || resign.stop()
    });
    let election = thread::Builder::new().name("election".into()).spawn(|| election.run())?;
    let leadership = elected.recv();
    drop(waiting);
    let outcome = leadership.map_or(Ok(()), |leadership| {
        stopper.follow(&leadership.stopper());
        let outcome = work(&leadership);
        // If the term is over, the election ends by itself and says why. A stop would hide that.
        if leadership.is_leader() {
            resign.stop();
        }
        outcome
    });
    election.join().unwrap_or_else(|_| Err(Error::failed("the leader election panicked"))).and(outcome)
}
