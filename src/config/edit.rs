//! Changing a kubeconfig. Each change is made in memory and noted, to be made again on the file as it is when saved.

use std::{path, sync::Arc};

use serde_json::{Map, Value, json};

use super::{
    Context, KubeConfig,
    entry::{Entry, Kind},
};
use crate::{Error, Result};

pub(super) const PATH_KEYS: [&str; 4] =
    ["certificate-authority", "client-certificate", "client-key", "tokenFile"];

/// Keys of which an entry should have only one, so that setting one removes the others.
const RIVALS: [&[&str]; 4] = [
    &["certificate-authority", "certificate-authority-data", "insecure-skip-tls-verify"],
    &["client-certificate", "client-certificate-data"],
    &["client-key", "client-key-data"],
    &["token", "tokenFile"],
];

#[derive(Clone)]
pub(super) enum Edit {
    /// With a merge patch.
    Set(Kind, String, Value),
    Rename(Kind, String, String),
    Delete(Kind, String),
    UseContext(String),
}

/// Nothing is written until [`save`](Self::save).
///
/// ```
/// use kubernetes::{config::KubeConfig, json};
///
/// let mut kubeconfig = KubeConfig::new();
/// kubeconfig.set_cluster("lab", json!({"server": "https://lab.example"}))?;
/// kubeconfig.set_user("me", json!({"token": "abc"}))?;
/// kubeconfig.set_context("lab", json!({"cluster": "lab", "user": "me"}))?;
/// kubeconfig.use_context("lab")?;
/// assert!(kubeconfig.to_yaml().contains("token: REDACTED"));
/// # Ok::<(), kubernetes::Error>(())
/// ```
impl KubeConfig {
    /// Creates a cluster entry, or merges `fields` into it. They have a kubeconfig's keys, and null removes one.
    ///
    /// A relative path starts at the working directory. Setting a file removes its `-data` and the reverse, and a
    /// CA and `insecure-skip-tls-verify` remove each other.
    pub fn set_cluster(&mut self, name: &str, fields: Value) -> Result<()> {
        self.set(Kind::Cluster, name, fields)
    }

    /// [`set_cluster`](Self::set_cluster) for a user entry. `token` and `tokenFile` remove each other.
    #[doc(alias = "set_credentials")]
    pub fn set_user(&mut self, name: &str, fields: Value) -> Result<()> {
        self.set(Kind::User, name, fields)
    }

    /// [`set_cluster`](Self::set_cluster) for a context, whose keys are `cluster`, `user` and `namespace`.
    pub fn set_context(&mut self, name: &str, fields: Value) -> Result<()> {
        self.set(Kind::Context, name, fields)
    }

    /// Renames a cluster entry, in the contexts that name it too.
    pub fn rename_cluster(&mut self, old: &str, new: &str) -> Result<()> {
        self.rename(Kind::Cluster, old, new)
    }

    /// Renames a user entry, in the contexts that name it too.
    pub fn rename_user(&mut self, old: &str, new: &str) -> Result<()> {
        self.rename(Kind::User, old, new)
    }

    /// Renames a context. If it is the current one, it stays so.
    pub fn rename_context(&mut self, old: &str, new: &str) -> Result<()> {
        self.rename(Kind::Context, old, new)
    }

    /// Removes a cluster entry. As with kubectl, whatever names it is left as it is.
    pub fn delete_cluster(&mut self, name: &str) -> Result<()> {
        self.delete(Kind::Cluster, name)
    }

    /// Removes a user entry. As with kubectl, whatever names it is left as it is.
    pub fn delete_user(&mut self, name: &str) -> Result<()> {
        self.delete(Kind::User, name)
    }

    /// Removes a context. As with kubectl, `current-context` is left as it is.
    pub fn delete_context(&mut self, name: &str) -> Result<()> {
        self.delete(Kind::Context, name)
    }

    /// Makes an existing context the current one.
    pub fn use_context(&mut self, name: &str) -> Result<()> {
        self.entry(Kind::Context, name)?;
        if self.current_context.replace(name.into()).as_deref() != Some(name) {
            self.edits.push((Arc::clone(&self.default_source), Edit::UseContext(name.into())));
        }
        Ok(())
    }

    fn set(&mut self, kind: Kind, name: &str, fields: Value) -> Result<()> {
        check_name(kind, name)?;
        let patch = complete(fields)?;
        let mut entry = self.entries(kind).get(name).cloned().unwrap_or_else(|| self.new_entry(kind, name));
        merge(&mut entry.value, &patch);
        entry.check_types()?;
        self.put(name, entry, Edit::Set(kind, name.into(), patch))
    }

    fn rename(&mut self, kind: Kind, old: &str, new: &str) -> Result<()> {
        check_name(kind, new)?;
        let entry = Entry { name: new.into(), ..self.entry(kind, old)?.clone() };
        if self.entries(kind).contains_key(new) {
            return Err(self.error(format_args!("there is a {kind} {new:?} already")));
        }
        self.put(old, entry, Edit::Rename(kind, old.into(), new.into()))?;
        if kind == Kind::Context {
            return if self.current_context.as_deref() == Some(old) { self.use_context(new) } else { Ok(()) };
        }
        let contexts = self.entries(Kind::Context).values().filter(|it| it.value[kind.key()] == old);
        let names: Vec<_> = contexts.map(|context| context.name.clone()).collect();
        names.iter().try_for_each(|name| self.set_context(name, json!({kind.key(): new})))
    }

    fn delete(&mut self, kind: Kind, name: &str) -> Result<()> {
        let source = Arc::clone(&self.entry(kind, name)?.source);
        self.entries[kind as usize].remove(name);
        self.contexts.retain(|context| kind != Kind::Context || context.name != name);
        self.edits.push((source, Edit::Delete(kind, name.into())));
        Ok(())
    }

    /// Puts `entry` in the place of the one called `old`, if there is one.
    fn put(&mut self, old: &str, entry: Entry, edit: Edit) -> Result<()> {
        if let Some(context) = Context::read(&entry)? {
            match self.contexts.iter_mut().find(|context| context.name == old) {
                Some(place) => *place = context,
                None => self.contexts.push(context),
            }
        }
        self.edits.push((Arc::clone(&entry.source), edit));
        let entries = &mut self.entries[entry.kind as usize];
        entries.remove(old);
        entries.insert(entry.name.clone(), entry);
        Ok(())
    }
}

impl Edit {
    /// Makes the change in a file's document, which has been checked to be a kubeconfig.
    pub(super) fn apply(&self, document: &mut Map<String, Value>) -> Result<()> {
        let (kind, name) = match self {
            Self::Set(kind, name, _) | Self::Rename(kind, name, _) | Self::Delete(kind, name) => (kind, name),
            Self::UseContext(name) => {
                document.insert("current-context".into(), name.as_str().into());
                return Ok(());
            }
        };
        let list = document.entry(format!("{kind}s")).or_insert(Value::Null);
        let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
        let position = |name: &String| items.iter().position(|item| item["name"] == *name);
        match (self, position(name)) {
            (Self::Set(.., patch), Some(index)) => merge(&mut items[index][kind.key()], patch),
            (Self::Set(.., patch), None) => {
                let mut item = json!({"name": name});
                merge(&mut item[kind.key()], patch);
                items.push(item);
            }
            (Self::Rename(.., new), Some(index)) if position(new).is_none() => {
                items[index]["name"] = new.as_str().into()
            }
            (Self::Rename(..), _) => {
                return Err(Error::config(format_args!(
                    "the {kind} {name:?} cannot be renamed: the file has changed"
                )));
            }
            _ => items.retain(|item| item["name"] != *name),
        }
        *list = items.into();
        Ok(())
    }
}

fn check_name(kind: Kind, name: &str) -> Result<()> {
    if name.is_empty() { Err(Error::input(format_args!("a {kind} needs a name"))) } else { Ok(()) }
}

/// Whether Go would write the value: it leaves out each type's zero.
pub(super) fn is_set(value: &Value) -> bool {
    ![Value::Null, "".into(), false.into(), json!([]), json!({})].contains(value)
}

/// Makes a patch's paths absolute, and has it remove the rivals of the keys that it sets.
pub(super) fn complete(patch: Value) -> Result<Value> {
    let Value::Object(mut fields) = patch else {
        return Err(Error::input("the fields of a kubeconfig's entry must be a JSON object"));
    };
    for (_, value) in fields.iter_mut().filter(|(key, _)| PATH_KEYS.contains(&key.as_str())) {
        if let Some(path) = value.as_str().filter(|path| !path.is_empty()) {
            *value = serde_json::to_value(path::absolute(path)?)?;
        }
    }
    for keys in RIVALS {
        if keys.iter().any(|key| fields.get(*key).is_some_and(is_set)) {
            keys.iter().for_each(|key| _ = fields.entry(*key).or_insert(Value::Null));
        }
    }
    Ok(fields.into())
}

/// A JSON merge patch.
pub(super) fn merge(target: &mut Value, patch: &Value) {
    let Value::Object(changes) = patch else { return target.clone_from(patch) };
    let mut fields = if let Value::Object(fields) = target.take() { fields } else { Map::new() };
    for (key, change) in changes {
        match change {
            Value::Null => drop(fields.remove(key)),
            _ => merge(fields.entry(key).or_insert(Value::Null), change),
        }
    }
    *target = fields.into();
}
