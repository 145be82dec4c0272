//! Requests as they go on the wire, with nothing inferred or decoded on the way.

use std::io::{BufRead, BufReader};

use kubernetes::{Error, Value, client::ApiClient, dynamic::DynamicClient, request::Raw, serde_json};

pub const JSON: &str = "application/json-patch+json";
pub const MERGE: &str = "application/merge-patch+json";
pub const STRATEGIC: &str = "application/strategic-merge-patch+json";
pub const APPLY: &str = "application/apply-patch+yaml";

#[derive(Debug)]
pub struct Answer {
    pub code: u16,
    pub body: Value,
    pub warnings: Vec<String>,
}

impl Answer {
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.code < 300, "{self:?}");
        self.body
    }

    /// `reason` is empty if the Status has none.
    #[track_caller]
    pub fn refused(self, code: u16, reason: &str) -> Value {
        assert_eq!((self.code, self.body["reason"].as_str().unwrap_or_default()), (code, reason), "{self:?}");
        self.body
    }
}

#[derive(Clone)]
pub struct Collection {
    client: DynamicClient,
    path: String,
    query: Vec<(String, String)>,
    accept: Option<String>,
}

impl Collection {
    pub fn new(client: &ApiClient, path: &str) -> Self {
        Self { client: DynamicClient::new(client), path: path.into(), query: Vec::new(), accept: None }
    }

    pub fn namespaced(client: &ApiClient, api_version: &str, namespace: &str, plural: &str) -> Self {
        let root = if api_version == "v1" { "api" } else { "apis" };
        Self::new(client, &format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"))
    }

    /// The same, with one more query parameter.
    pub fn with(&self, name: &str, value: &str) -> Self {
        Self { query: [self.query.clone(), vec![(name.into(), value.into())]].concat(), ..self.clone() }
    }

    pub fn accepting(&self, media_type: &str) -> Self {
        Self { accept: Some(media_type.into()), ..self.clone() }
    }

    pub fn create(&self, body: Value) -> Answer {
        self.post("", body)
    }

    pub fn post(&self, name: &str, body: Value) -> Answer {
        send(self.request("POST", name).body(body))
    }

    pub fn list(&self) -> Answer {
        self.get("")
    }

    pub fn get(&self, name: &str) -> Answer {
        send(self.request("GET", name))
    }

    pub fn put(&self, name: &str, body: Value) -> Answer {
        send(self.request("PUT", name).body(body))
    }

    pub fn patch(&self, name: &str, content_type: &str, body: Value) -> Answer {
        send(self.request("PATCH", name).header("Content-Type", content_type).body(body))
    }

    pub fn delete(&self, name: &str) -> Answer {
        send(self.request("DELETE", name))
    }

    pub fn delete_with(&self, name: &str, options: Value) -> Answer {
        send(self.request("DELETE", name).body(options))
    }

    pub fn watch(&self) -> impl Iterator<Item = Value> + use<> {
        let body = self.request("GET", "").query("watch", "true").call_raw().unwrap();
        BufReader::new(body).lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    fn request(&self, method: &str, name: &str) -> Raw {
        let request = self.client.request(method, format!("{}/{name}", self.path).trim_end_matches('/'));
        let request = self.accept.iter().fold(request, |request, accept| request.header("Accept", accept));
        self.query.iter().fold(request, |request, (name, value)| request.query(name, value))
    }
}

fn send(request: Raw) -> Answer {
    match request.call_with_http_info() {
        Ok(reply) => {
            let warnings = reply.headers.get_all("Warning").map(String::from).collect();
            Answer { code: reply.status, body: reply.data, warnings }
        }
        Err(Error::Api(refusal)) => {
            let body = serde_json::from_str(refusal.body()).unwrap_or_default();
            Answer { code: refusal.status(), body, warnings: Vec::new() }
        }
        Err(error) => panic!("{error}"),
    }
}
