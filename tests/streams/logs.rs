use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use kubernetes::{
    Error, Result,
    chrono::{DateTime, SecondsFormat, TimeDelta, Utc},
    request::Log,
};
use serde_json::json;
use test_support::{MockServer, Request, Response};

use crate::{assert_says, v1};

/// A line's time, in milliseconds from the start, and its text.
type Line = (i64, String);

fn log(server: &MockServer) -> Log {
    v1(server).read_namespaced_pod_log("pod", "default")
}

fn follow(log: Log) -> Result<Vec<String>> {
    log.follow().collect()
}

fn time(milliseconds: i64) -> DateTime<Utc> {
    DateTime::UNIX_EPOCH + TimeDelta::days(20_000) + TimeDelta::milliseconds(milliseconds)
}

fn lines(lines: &[(i64, &str)]) -> Vec<Line> {
    lines.iter().map(|(at, text)| (*at, (*text).to_owned())).collect()
}

/// What a kubelet would send for `request`.
fn render(lines: &[Line], request: &Request) -> Vec<u8> {
    let since =
        request.query("sinceTime").map(|since| since.replace("%3A", ":").parse::<DateTime<Utc>>().unwrap());
    let tail = request.query("tailLines").map_or(usize::MAX, |tail| tail.parse().unwrap());
    let shown = lines[lines.len().saturating_sub(tail)..].iter().filter(|(at, _)| Some(time(*at)) >= since);
    let stamp = |at| time(at).to_rfc3339_opts(SecondsFormat::Nanos, true);
    shown.flat_map(|(at, text)| format!("{} {text}\n", stamp(*at)).into_bytes()).collect()
}

fn pod(uid: &str, state: &str) -> Response {
    let status = json!({"name": "main", "restartCount": 0, "state": {state: {}}});
    Response::json(200, json!({"metadata": {"uid": uid}, "status": {"containerStatuses": [status]}}))
}

fn cut(bytes: Vec<u8>) -> Response {
    Response::chunked(move |peer| if bytes.is_empty() { Ok(()) } else { peer.chunk(&bytes) })
}

/// Gives `logs` and `pods` the number of log requests that came before.
fn server(
    logs: impl Fn(usize, &Request) -> Response + Send + Sync + 'static,
    pods: impl Fn(usize) -> Response + Send + Sync + 'static,
) -> MockServer {
    let count = AtomicUsize::new(0);
    MockServer::start(move |request| match request.path().ends_with("/log") {
        true => logs(count.fetch_add(1, SeqCst), request),
        false => pods(count.load(SeqCst)),
    })
}

#[test]
fn any_log_cut_anywhere_arrives_whole() {
    const CUTS: usize = 4;
    let check = |seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut clock = 0;
        // Equal lines, equal times, and times a little out of order.
        let all: Vec<Line> = (0..rng.usize(1..60))
            .map(|_| {
                clock += [0, 0, 0, 1, 400][rng.usize(..5)];
                (clock - [0, 0, 0, 1][rng.usize(..4)], ["a", "a", "é b", ""][rng.usize(..4)].to_owned())
            })
            .collect();
        let expected: Vec<_> = all.iter().map(|(_, text)| text.clone()).collect();
        let rng = Mutex::new(rng);
        let logs = move |number, request: &Request| {
            let (mut bytes, mut rng) = (render(&all, request), rng.lock().unwrap());
            if number >= CUTS {
                return Response::bytes(200, bytes);
            }
            bytes.truncate(rng.usize(..=bytes.len()));
            // The API server ends cleanly when it is the node that was cut off.
            if rng.bool() { cut(bytes) } else { Response::bytes(200, bytes) }
        };
        let server = server(logs, |number| pod("a", if number < CUTS { "running" } else { "terminated" }));
        assert_eq!(follow(log(&server)).unwrap(), expected, "seed {seed}");
    };
    std::thread::scope(|scope| (0..60).for_each(|seed| drop(scope.spawn(move || check(seed)))));
}

#[test]
fn a_tail_is_not_taken_again() {
    let all = lines(&[(0, "a"), (0, "b"), (0, "c"), (0, "d"), (0, "e"), (0, "f")]);
    for (tail, first_pass, expected) in [(1, 1, &["c", "d", "e", "f"][..]), (0, 2, &["d", "e", "f"])] {
        let all = all.clone();
        let logs = move |number, request: &Request| match request.query("follow") {
            None => Response::bytes(200, render(&all[..3], request)),
            Some(_) if number < first_pass => cut(render(&all[..3], request)),
            Some(_) => Response::bytes(200, render(&all, request)),
        };
        let server = server(logs, |_| pod("a", "terminated"));
        assert_eq!(follow(log(&server).tail_lines(tail)).unwrap(), expected);
    }
}

#[test]
fn a_rotated_log_goes_on_and_an_outage_is_waited_out() {
    let logs = |number, request: &Request| match number {
        0 => cut(render(&lines(&[(0, "old")]), request)),
        1 => Response::failure(500, "InternalError", "the node is away"),
        _ => Response::bytes(200, render(&lines(&[(5, "new")]), request)),
    };
    let server = server(logs, |_| pod("a", "terminated"));
    assert_eq!(follow(log(&server).since_seconds(60)).unwrap(), ["old", "new"]);
    assert!(server.requests().last().unwrap().query("sinceSeconds").is_none());
}

#[test]
fn lines_that_may_be_lost_are_an_error() {
    let once = |_, request: &Request| cut(render(&lines(&[(0, "a")]), request));
    let replaced = server(once, {
        let reads = AtomicUsize::new(0);
        move |_| pod(&reads.fetch_add(1, SeqCst).to_string(), "running")
    });
    assert_says(follow(log(&replaced)).unwrap_err(), "was replaced");

    let gone = || Response::failure(404, "NotFound", "gone");
    let deleted =
        server(move |number, request| if number == 0 { once(0, request) } else { gone() }, move |_| gone());
    assert!(follow(log(&deleted)).unwrap_err().is_not_found());

    let untimed = server(|_, _| cut(b"no time\n".to_vec()), |_| pod("a", "running"));
    assert!(matches!(follow(log(&untimed)), Err(Error::Connection(_))));
}

#[test]
fn following_needs_no_right_to_read_the_pod() {
    let all = lines(&[(0, "a"), (1, "b\r")]);
    let logs = move |number, request: &Request| match number {
        0 => cut(render(&all[..1], request)),
        _ => Response::bytes(200, render(&all, request)),
    };
    let server = server(logs, |_| Response::failure(403, "Forbidden", "no"));
    assert_eq!(follow(log(&server)).unwrap(), ["a", "b"]);
}

#[test]
fn a_long_line_is_cut_between_characters_and_resumed_between_pieces() {
    let line = "€".repeat(1_200_000);
    let all = vec![(0, line.clone()), (0, "x".repeat(1 << 20)), (0, "end".to_owned())];
    let logs = move |number, request: &Request| match number {
        0 => cut(render(&all, request)[..2_500_000].to_vec()),
        _ => Response::bytes(200, render(&all, request)),
    };
    let pieces = follow(log(&server(logs, |_| pod("a", "terminated")))).unwrap();
    let full = (1 << 20) - 1;
    assert_eq!(
        pieces.iter().map(String::len).collect::<Vec<_>>(),
        [full, full, full, 3_600_000 - 3 * full, 1 << 20, 3]
    );
    assert!(pieces[..4].concat() == line);
}

/// The log is cut after one line, and a new pod of the same name has another.
fn replaced_log(number: usize, request: &Request) -> Response {
    match number {
        0 => cut(render(&lines(&[(0, "old pod")]), request)),
        _ => Response::bytes(200, render(&lines(&[(5000, "new pod")]), request)),
    }
}

#[test]
fn a_replacement_is_never_followed_however_the_reads_of_the_pod_fail() {
    let down = || Response::failure(500, "InternalError", "etcd is down");
    let denied = || Response::failure(403, "Forbidden", "no");
    let (old, new) = (|| pod("old", "running"), || pod("new", "terminated"));
    for (reads, cause) in [
        (vec![old(), down(), down(), new()], "was replaced"),
        (vec![down(), old(), new()], "was replaced"),
        // Between the read and the request for the log.
        (vec![old(), old(), new()], "was replaced"),
        (vec![old(), old(), down(), new()], "was replaced"),
        (vec![Response::json(200, json!({"metadata": {"uid": "old"}})), new()], "was replaced"),
        (vec![old(), denied()], "403"),
        (vec![old(), Response::failure(404, "NotFound", "gone")], "404"),
        (vec![old(), Response::json(200, json!({"error": "login required"}))], "not the Pod"),
        (vec![down(), down(), down(), new()], "may be that of a replacement"),
        (vec![denied()], "may be that of a replacement"),
    ] {
        for previous in [false, true] {
            let (reads, count) = (reads.clone(), AtomicUsize::new(0));
            let server =
                server(replaced_log, move |_| reads[count.fetch_add(1, SeqCst).min(reads.len() - 1)].clone());
            let mut lines = log(&server).previous(previous).follow();
            assert_eq!(lines.next().unwrap().unwrap(), "old pod");
            assert_says(lines.next().unwrap().unwrap_err(), cause);
        }
    }
}
