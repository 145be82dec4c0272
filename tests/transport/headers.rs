use std::sync::mpsc;

use test_support::subprocess;

use super::*;

#[test]
fn a_request_header_replaces_the_default() {
    let server = MockServer::script([ok()]);
    let configuration = settings(&server).with_token("t").with_default_header("X-Team", "a");
    let call = VersionApi::new(&client(configuration)).get_code();
    call.clone().call().unwrap();
    call.header("AUTHORIZATION", "Bearer own").header("x-team", "b").call().unwrap();
    for (request, (token, team)) in server.requests().iter().zip([("Bearer t", "a"), ("Bearer own", "b")]) {
        assert_eq!(request.header_values("authorization"), [token]);
        assert_eq!(request.header_values("x-team"), [team]);
        assert!(request.header("user-agent").unwrap().starts_with("kubernetes-blocking/"));
    }
}

#[test]
fn a_header_that_could_split_the_request_is_refused() {
    let server = MockServer::script([ok()]);
    for (name, value) in [
        ("x", "hunter2\r\nInjected: 1"),
        ("x", "hunter2\n"),
        ("x", "hunter2\0"),
        ("x: hunter2\r\ny", "1"),
        ("Content-Length", "0"),
        ("Transfer-Encoding", "chunked"),
    ] {
        let error =
            VersionApi::new(&client(settings(&server))).get_code().header(name, value).call().unwrap_err();
        assert!(matches!(error, Error::Input(_)) && !error.to_string().contains("hunter2"), "{error}");
        assert!(ApiClient::new(settings(&server).with_default_header(name, value)).is_err());
    }
    assert_eq!(server.connections(), 0);
}

fn warning_server() -> MockServer {
    let warn = |response: Response, text: &str| response.header("Warning", &format!("299 - {text:?}"));
    MockServer::script([
        warn(warn(ok(), "old, \"very\""), "unknown field"),
        warn(Response::bytes(422, ""), "unknown field"),
    ])
}

#[test]
fn a_handler_gets_every_warning_also_from_a_refusal() {
    let server = warning_server();
    let (sender, warnings) = mpsc::channel();
    let client =
        client(settings(&server).with_warning_handler(move |text| sender.send(text.to_owned()).unwrap()));
    get(&client).unwrap();
    get(&client).unwrap_err();
    assert_eq!(warnings.try_iter().collect::<Vec<_>>(), ["old, \"very\"", "unknown field", "unknown field"]);
}

#[test]
fn thousands_of_warnings_arrive_in_order() {
    let texts: Vec<_> = (0..5000).map(|index| format!("unknown field spec.{index:0>100}")).collect();
    let reply = texts.iter().fold(ok(), |reply, text| reply.header("warning", &format!("299 - {text:?}")));
    let server = MockServer::script([reply, ok()]);
    let (sender, warnings) = mpsc::channel();
    let client =
        client(settings(&server).with_warning_handler(move |text| sender.send(text.to_owned()).unwrap()));
    let call = VersionApi::new(&client).get_code();
    assert_eq!(call.call_with_http_info().unwrap().headers.get_all("Warning").count(), 5000);
    post(&client).unwrap();
    assert_eq!((warnings.try_iter().collect::<Vec<_>>(), server.connections()), (texts, 1));
}

#[test]
fn without_a_handler_each_warning_is_printed_once() {
    if subprocess::is_child() {
        let server = warning_server();
        get(&client(settings(&server))).unwrap();
        get(&client(settings(&server))).unwrap_err();
    } else {
        let stderr = subprocess::passes(&mut subprocess::this_test());
        assert_eq!(stderr, "Warning: old, \"very\"\nWarning: unknown field\n");
    }
}

#[test]
fn a_request_logs_one_line_and_no_level_shows_the_token() {
    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test());
        return;
    }
    let logs = test_support::Logs::record(log::LevelFilter::Trace);
    let server = MockServer::script([ok()]);
    post(&client(settings(&server).with_token("Z".repeat(64)))).unwrap();

    let lines = logs.lines();
    let ours: Vec<_> = lines.iter().filter(|(target, _)| target.starts_with("kubernetes")).collect();
    assert!(ours.len() == 1 && ours[0].1.starts_with("POST /api/v1/namespaces/default/configmaps: 200 in "));
    assert!(lines.len() > 1 && lines.iter().all(|(_, line)| !line.contains("ZZZZ")), "{lines:?}");
}
