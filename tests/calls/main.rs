//! What the builders send and refuse, and replies that a real server cannot be made to give.

mod impostors;
mod lists;
mod refusals;
mod replies;
mod requests;

use kubernetes::client::*;
use test_support::MockServer;

fn client(server: &MockServer) -> ApiClient {
    ApiClient::new(Configuration::new(server.url())).unwrap()
}

fn core_v1(server: &MockServer) -> CoreV1Api {
    CoreV1Api::new(&client(server))
}
