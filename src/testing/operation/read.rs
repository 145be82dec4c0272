//! Get and list.

use std::ops::Bound;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::{Operation, invalid_option, unsupported_option};
use crate::testing::{
    convert,
    failure::{Failure, Outcome},
    http::Request,
    json::Json,
    selector::Selector,
    store,
};

/// The `resourceVersion` parameter. `None` stands for "any": empty or zero.
pub fn requested_version(request: &Request) -> Outcome<Option<u64>> {
    match request.option("resourceVersion") {
        "" | "0" => Ok(None),
        text => text
            .parse()
            .map(Some)
            .map_err(|_| Failure::internal(format_args!("invalid resource version {text:?}"))),
    }
}

/// Where a page starts.
struct Position {
    version: u64,
    /// The key of the last object of the page before.
    after: String,
}

impl Position {
    fn to_token(&self) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(format!("{} {}", self.version, self.after))
    }

    fn from_token(token: &str) -> Option<Self> {
        let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).ok()?).ok()?;
        let (version, after) = text.split_once(' ')?;
        Some(Self { version: version.parse().ok()?, after: after.into() })
    }
}

impl Operation<'_> {
    pub fn get(&self, request: &Request) -> Outcome<Value> {
        self.reached_version(request)?;
        Ok(self.view(self.current()?))
    }

    pub fn list(&self, request: &Request) -> Outcome<Value> {
        let selector = Selector::new(&self.kind, &self.namespace, request)?;
        // At version 0 the real server answers from its cache, which does not page.
        let is_paged = request.option("resourceVersion") != "0" || !request.option("continue").is_empty();
        let limit = request.integer("limit")?.and_then(|limit| usize::try_from(limit).ok());
        let limit = limit.filter(|limit| *limit > 0 && is_paged);
        let start = self.start(request, limit.is_some())?;
        let objects = self.store.snapshot(&self.kind.collection, start.version)?;
        let mut rest = (objects.range::<str, _>((Bound::Excluded(start.after.as_str()), Bound::Unbounded)))
            .map(|(_, object)| object)
            .filter(|object| selector.covers_namespace_of(object));

        let mut items = Vec::new();
        for stored in rest.by_ref() {
            items.extend(
                Some(convert::to_version(&self.kind, stored)?).filter(|object| selector.matches(object)),
            );
            if Some(items.len()) == limit {
                break;
            }
        }
        let mut metadata = json!({"resourceVersion": start.version.to_string()});
        if let (remaining @ 1.., Some(last)) = (rest.count(), items.last()) {
            metadata.set("/continue", Position { after: store::key_of(last), ..start }.to_token());
            metadata.set("/remainingItemCount", selector.is_empty().then_some(remaining));
        } else if self.kind.is_custom() {
            metadata.set("/continue", "");
        }
        if !self.kind.is_custom() {
            items
                .iter_mut()
                .for_each(|item| ["/apiVersion", "/kind"].into_iter().for_each(|field| item.remove(field)));
        }
        let mut list =
            json!({"apiVersion": self.kind.api_version, "kind": self.kind.list_kind, "metadata": metadata});
        list.set("/items", items);
        Ok(list)
    }

    fn start(&self, request: &Request, is_limited: bool) -> Outcome<Position> {
        let (token, rule) = (request.option("continue"), request.option("resourceVersionMatch"));
        let forbidden = |why| Err(invalid_option("resourceVersionMatch", &format!("Forbidden: {why}")));
        match (rule, request.option("resourceVersion")) {
            _ if request.has("sendInitialEvents") => {
                return Err(invalid_option("sendInitialEvents", "Forbidden: it is for watches"));
            }
            ("", _) => {}
            (_, "") => return forbidden("it needs a resourceVersion"),
            _ if !token.is_empty() => return forbidden("it cannot go with continue"),
            ("Exact", "0") => return forbidden("version 0 cannot be matched exactly"),
            ("Exact" | "NotOlderThan", _) => {}
            (other, _) => return Err(unsupported_option("resourceVersionMatch", other)),
        }
        if token.is_empty() {
            let is_exact = rule == "Exact" || (rule.is_empty() && is_limited);
            let version = self.reached_version(request)?.filter(|_| is_exact);
            return Ok(Position { version: version.unwrap_or(self.store.version()), after: String::new() });
        }
        if requested_version(request)?.is_some() {
            return Err(Failure::bad_request(
                "specifying resource version is not allowed when using continue",
            ));
        }
        let position =
            Position::from_token(token).ok_or_else(|| Failure::bad_request("invalid continue token"))?;
        self.store.check_fresh(position.version).map_err(|failure| {
            failure.continuing_at(
                Position { version: self.store.version(), after: position.after.clone() }.to_token(),
            )
        })?;
        Ok(position)
    }

    /// The requested version, unless it is in the future.
    fn reached_version(&self, request: &Request) -> Outcome<Option<u64>> {
        let current = self.store.version();
        match requested_version(request)? {
            Some(version) if version > current => {
                let message = format!("Timeout: Too large resource version: {version}, current: {current}");
                Err(Failure::new(504, "Timeout", message)
                    .caused_by("ResourceVersionTooLarge", "Too large resource version"))
            }
            version => Ok(version),
        }
    }
}
