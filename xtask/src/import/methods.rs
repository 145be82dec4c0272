//! The operations of a description.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::Description;
use crate::{
    catalogue::{Builder, Catalogue, Method, Span, Type},
    naming, options,
};

pub fn merge(catalogue: &mut Catalogue, description: &Description) -> Result<()> {
    for (path, item) in description.section("paths")? {
        for (verb, operation) in item.as_object().into_iter().flatten() {
            let (Some(id), Some(tag)) = (operation["operationId"].as_str(), operation["tags"][0].as_str())
            else {
                continue;
            };
            // `.watch()` on a list stands in for these.
            if id.starts_with("watch") {
                continue;
            }
            let operation = Operation { catalogue, description, path, verb, item, operation };
            let method = operation.method().with_context(|| id.to_owned())?;
            let (class, name) = naming::method(tag, id);
            let known = catalogue.classes.entry(class).or_default().entry(name).or_insert(method);
            known.span.include(description.release);
        }
    }
    Ok(())
}

struct Operation<'a> {
    catalogue: &'a Catalogue,
    description: &'a Description,
    path: &'a str,
    verb: &'a str,
    item: &'a Value,
    operation: &'a Value,
}

impl Operation<'_> {
    fn method(&self) -> Result<Method> {
        let builder = self.builder()?;
        for option in self.parameters("query").filter_map(|parameter| parameter["name"].as_str()) {
            ensure!(options::is_known(builder, option), "add `{option}` to xtask/src/options.rs");
        }
        let names = self.parameters("path").filter_map(|parameter| parameter["name"].as_str());
        let mut arguments: Vec<String> = names.map(String::from).collect();
        arguments.sort();
        arguments.dedup();
        let body = match self.parameters("body").next() {
            Some(body) if matches!(builder, Builder::Create | Builder::Replace) => {
                Some(self.description.type_of(&body["schema"])?)
            }
            _ => None,
        };
        // The default RBAC role for these two allows them only without the slash.
        let is_issuer = self.path.starts_with("/openid/") || self.path.starts_with("/.well-known/");
        Ok(Method {
            span: Span::of(self.description.release),
            builder,
            verb: self.verb.to_uppercase(),
            path: if is_issuer { self.path.trim_end_matches('/') } else { self.path }.into(),
            arguments,
            body,
            reply: builder.is_typed().then(|| self.reply(builder)).transpose()?,
        })
    }

    fn parameters(&self, place: &str) -> impl Iterator<Item = &Value> {
        let lists = [self.operation, self.item].map(|holder| holder["parameters"].as_array());
        let parameters =
            lists.into_iter().flatten().flatten().map(|parameter| self.description.resolve(parameter));
        parameters.filter(move |parameter| parameter["in"] == place)
    }

    fn last_segment(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn builder(&self) -> Result<Builder> {
        Ok(match (self.operation["x-kubernetes-action"].as_str(), self.last_segment()) {
            (None, _) if reply_schema(self.operation)["$ref"].is_string() => Builder::Get,
            (None, _) => Builder::Text,
            (Some("get"), "log") => Builder::Log,
            (Some("get"), _) => Builder::Read,
            (Some("list"), _) => Builder::List,
            (Some("post"), _) => Builder::Create,
            (Some("put"), _) => Builder::Replace,
            (Some("patch"), _) => Builder::Patch,
            (Some("delete"), _) => Builder::Delete,
            (Some("deletecollection"), _) => Builder::DeleteCollection,
            (Some("connect"), "exec") => Builder::Exec,
            (Some("connect"), "attach") => Builder::Attach,
            (Some("connect"), "portforward") => Builder::PortForward,
            (Some("connect" | "proxy"), _) => Builder::Proxy,
            (Some(action), _) => bail!("unknown action {action}"),
        })
    }

    /// What the server really answers, which is not always what the description says.
    fn reply(&self, builder: Builder) -> Result<Type> {
        match (builder, self.last_segment()) {
            (Builder::Create, "eviction" | "binding" | "bindings" | "rollback") => {
                Ok(Type::Model("meta.v1.Status".into()))
            }
            // Unless it is a Status, a delete's reply is what a GET of its path gives.
            (Builder::Delete | Builder::DeleteCollection, _) if self.item["get"].is_object() => {
                self.description.type_of(reply_schema(&self.item["get"]))
            }
            (Builder::Delete | Builder::DeleteCollection, _) => {
                let get =
                    self.catalogue.methods().find(|method| method.verb == "GET" && method.path == self.path);
                get.and_then(|method| method.reply.clone()).context("nothing reads this path")
            }
            _ => self.description.type_of(reply_schema(self.operation)),
        }
    }
}

fn reply_schema(operation: &Value) -> &Value {
    let responses = &operation["responses"];
    &responses.get("200").unwrap_or(&responses["201"])["schema"]
}
