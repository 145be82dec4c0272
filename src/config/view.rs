//! A kubeconfig as one document, as `kubectl config view` gives it.

use std::path;

use serde_json::{Map, Value, json};

use super::{
    KubeConfig,
    configuration::without_login,
    edit::{PATH_KEYS, is_set},
    entry::{Entry, Kind, Source},
    files,
};
use crate::{Error, Result, model::ByteString, yaml};

const HIDDEN: &str = "REDACTED";
/// In the name of an auth provider's setting, or of a plugin's variable or flag.
const SECRET_WORDS: [&str; 4] = ["secret", "token", "password", "key"];

impl KubeConfig {
    /// A copy with only the current context, its cluster and its user. It belongs to no file.
    pub fn minify(&self) -> Result<Self> {
        let name = self
            .current_context
            .as_ref()
            .ok_or_else(|| self.error(format_args!("current-context is not set")))?;
        let context = self.entry(Kind::Context, name)?;
        let mut copy = self.detached();
        for kind in Kind::ALL {
            let kept = if kind == Kind::Context {
                name
            } else {
                context.value[kind.key()].as_str().unwrap_or_default()
            };
            if !kept.is_empty() {
                self.entry(kind, kept)?;
            }
            copy.entries[kind as usize].retain(|name, _| name == kept);
        }
        copy.contexts.retain(|context| context.name == *name);
        Ok(copy)
    }

    /// A copy that holds the certificates and keys in place of their paths. It belongs to no file.
    pub fn flatten(&self) -> Result<Self> {
        self.map_entries(|entry| {
            for key in ["certificate-authority", "client-certificate", "client-key"] {
                if let (Some(path), _) = entry.fields()?.file_or_data(key)? {
                    let bytes = files::read(&path)
                        .map_err(|error| Error::Config(files::unreadable(&path, key, error)))?;
                    entry.value.as_object_mut().map(|fields| fields.remove(key));
                    entry.value[format!("{key}-data")] = json!(ByteString::from(bytes));
                }
            }
            Ok(())
        })
    }

    /// The merged entries as YAML that is fit to show: without secrets, or keys that kubectl does not know.
    pub fn to_yaml(&self) -> String {
        let mut document = self.document(hide_secrets);
        let known = [
            "apiVersion",
            "kind",
            "clusters",
            "users",
            "contexts",
            "current-context",
            "preferences",
            "extensions",
        ];
        document.retain(|key, _| known.contains(&key.as_str()));
        yaml::to_kubectl_string(&document.into())
    }

    /// The merged entries as YAML, whole. It is `kubectl config view --raw`, but keeps unknown keys.
    pub fn to_yaml_with_secrets(&self) -> String {
        yaml::to_kubectl_string(&self.to_dict())
    }

    /// The merged entries as JSON, with their secrets. Paths are as their files have them.
    pub fn to_dict(&self) -> Value {
        self.document(|_, _| {}).into()
    }

    pub(super) fn with_absolute_paths(&self) -> Result<Self> {
        self.map_entries(|entry| {
            let is_program_path = |command: &str| command.contains(path::is_separator);
            let command = entry.value["exec"]["command"]
                .as_str()
                .is_some_and(is_program_path)
                .then_some("exec/command");
            for key in
                PATH_KEYS.into_iter().chain(command).chain(["auth-provider/config/idp-certificate-authority"])
            {
                let pointer = format!("/{key}");
                let Some(text) =
                    entry.value.pointer(&pointer).and_then(Value::as_str).filter(|it| !it.is_empty())
                else {
                    continue;
                };
                let path = serde_json::to_value(path::absolute(entry.fields()?.anchored(text))?)?;
                entry.value.pointer_mut(&pointer).into_iter().for_each(|value| value.clone_from(&path));
            }
            Ok(())
        })
    }

    fn map_entries(&self, change: fn(&mut Entry) -> Result<()>) -> Result<Self> {
        let mut copy = self.detached();
        copy.entries.iter_mut().flat_map(|entries| entries.values_mut()).try_for_each(change)?;
        Ok(copy)
    }

    /// Its entries keep their sources, where their relative paths start.
    fn detached(&self) -> Self {
        Self { default_source: Source::in_memory("kubeconfig").into(), edits: Vec::new(), ..self.clone() }
    }

    fn document(&self, censor: fn(Kind, &mut Map<String, Value>)) -> Map<String, Value> {
        let mut document = self.rest.clone();
        document.retain(|_, value| is_set(value));
        for kind in Kind::ALL {
            let item = |entry: &Entry| {
                let mut fields = normalised(entry);
                censor(kind, &mut fields);
                json!({"name": entry.name, kind.key(): fields})
            };
            let items: Vec<_> = self.entries(kind).values().map(item).collect();
            document.insert(format!("{kind}s"), Some(items).filter(|items| !items.is_empty()).into());
        }
        let current_context = self.current_context.as_deref().unwrap_or_default();
        let head = [("apiVersion", "v1"), ("kind", "Config"), ("current-context", current_context)];
        document.extend(head.map(|(key, value)| (key.into(), value.into())));
        document
    }
}

/// With the fields that kubectl always writes, and without its others that are empty.
fn normalised(entry: &Entry) -> Map<String, Value> {
    let (mut fields, known) = (entry.value.as_object().cloned().unwrap_or_default(), entry.kind.known_keys());
    fields.retain(|key, value| is_set(value) || !known.contains(&key.as_str()));
    let required: &[_] = match entry.kind {
        Kind::Cluster => &["server"],
        Kind::Context => &["cluster", "user"],
        Kind::User => &[],
    };
    required.iter().for_each(|key| _ = fields.entry(*key).or_insert("".into()));
    if let Some(exec) = fields.get_mut("exec").and_then(Value::as_object_mut) {
        exec.retain(|_, value| is_set(value));
        if exec.get("apiVersion").and_then(Value::as_str).is_some_and(|version| !version.ends_with("/v1")) {
            exec.entry("interactiveMode").or_insert("IfAvailable".into());
        }
        for (key, zero) in [
            ("command", json!("")),
            ("args", Value::Null),
            ("env", Value::Null),
            ("provideClusterInfo", json!(false)),
        ] {
            exec.entry(key).or_insert(zero);
        }
    }
    fields
}

/// Hides more than kubectl, which shows an auth provider's tokens, a plugin's secrets and a URL's password.
fn hide_secrets(kind: Kind, fields: &mut Map<String, Value>) {
    let is_secret = |name: &str| SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word));
    let known = kind.known_keys();
    fields.retain(|key, _| known.contains(&key.as_str()));
    for (key, value) in fields {
        match key.as_str() {
            "token" | "password" => *value = HIDDEN.into(),
            "server" | "proxy-url" => *value = value.as_str().map(without_login).into(),
            key if key.ends_with("-data") => *value = "DATA+OMITTED".into(),
            "auth-provider" => {
                let settings = value.get_mut("config").and_then(Value::as_object_mut).into_iter().flatten();
                settings.filter(|(name, _)| is_secret(name)).for_each(|(_, value)| *value = HIDDEN.into());
            }
            "exec" => {
                for variable in value.get_mut("env").and_then(Value::as_array_mut).into_iter().flatten() {
                    if variable["name"].as_str().is_some_and(is_secret) {
                        variable["value"] = HIDDEN.into();
                    }
                }
                let mut follows_secret_flag = false;
                for argument in value.get_mut("args").and_then(Value::as_array_mut).into_iter().flatten() {
                    let text = argument.as_str().unwrap_or_default().to_owned();
                    let flag = text.split('=').next().filter(|flag| flag.starts_with('-') && is_secret(flag));
                    match flag {
                        Some(flag) if flag != text => *argument = format!("{flag}={HIDDEN}").into(),
                        None if follows_secret_flag && !text.starts_with('-') => *argument = HIDDEN.into(),
                        _ => {}
                    }
                    follows_secret_flag = flag == Some(&text);
                }
            }
            _ => {}
        }
    }
}
