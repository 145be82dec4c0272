//! Settings and refusals of an election. The cluster suite has the contests.

use kubernetes::{Error, leaderelection::*};

use super::*;

fn run(server: &MockServer, identity: &str, seconds: [u64; 3]) -> Error {
    let lock = LeaseLock::new(api(server).api_client(), "lock", "ns", identity);
    let [lease, renew, retry] = seconds.map(Duration::from_secs);
    let config = Config::new(lock, lease, renew, retry, |_| panic!("it led"), || panic!("it stepped down"));
    LeaderElection::new(config).run().unwrap_err()
}

#[test]
fn unsafe_settings_are_refused() {
    let server = MockServer::script([forbidden()]);
    let cases = [
        ("", [15, 10, 2], "identity"),
        ("a", [10, 10, 2], "longer than renew_deadline"),
        ("a", [15, 6, 5], "1.2 times"),
        ("a", [15, 10, 0], "zero"),
        ("a", [u64::MAX, 10, 2], "longer than a Lease"),
    ];
    for (identity, seconds, cause) in cases {
        let error = run(&server, identity, seconds);
        assert!(matches!(error, Error::Input(_)) && error.to_string().contains(cause), "{error}");
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_candidate_without_the_rights_fails_at_once() {
    let server = MockServer::script([forbidden()]);
    assert!(run(&server, "a", [150, 100, 2]).is_forbidden());
    assert_eq!(server.requests().len(), 1);
}
