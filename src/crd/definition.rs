//! A kind's definition, and what it has besides the schema.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use super::{
    Install, convert,
    node::{Node, Type},
};
use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::ApiResource,
    model::{Resource, V1CustomResourceDefinition},
};

/// The CustomResourceDefinition of a Rust type. Needs the feature `schemars`.
///
/// It has one version. If the type has a `status`, that is a subresource. For anything that has no method here,
/// change what [`build`](Self::build) returns and give that to [`apply_from_dict`](crate::utils::apply_from_dict).
#[derive(Clone, Debug)]
#[must_use = "a definition does nothing until it is built or installed"]
pub struct Definition {
    pub(super) resource: ApiResource,
    /// As schemars wrote it.
    schema: Value,
    short_names: Vec<String>,
    categories: Vec<String>,
    columns: Vec<(String, String)>,
    scale: Value,
    rules: Vec<Value>,
}

impl Definition {
    /// For a kind from [`custom_resource!`](crate::custom_resource), or any other `Resource` with a schema.
    pub fn of<T: Resource + JsonSchema>() -> Self {
        Self {
            resource: ApiResource::of::<T>(),
            schema: SchemaSettings::draft2020_12().into_generator().into_root_schema_for::<T>().into(),
            short_names: Vec::new(),
            categories: Vec::new(),
            columns: Vec::new(),
            scale: Value::Null,
            rules: Vec::new(),
        }
    }

    /// The other names that kubectl takes for the kind.
    pub fn short_names(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { short_names: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The groups of kinds that it belongs to, such as the `all` of `kubectl get all`.
    pub fn categories(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { categories: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Adds a printer column, which shows the field at a path such as `.spec.replicas`. The schema gives its type.
    ///
    /// With any column, the server leaves out the age: that is `.metadata.creationTimestamp`.
    #[doc(alias = "printer_column", alias = "printcolumn")]
    pub fn column(mut self, name: impl Into<String>, json_path: impl Into<String>) -> Self {
        self.columns.push((name.into(), json_path.into()));
        self
    }

    /// Adds the scale subresource, from paths such as `.spec.replicas` and `.status.replicas`.
    pub fn scale(mut self, spec_replicas_path: &str, status_replicas_path: &str) -> Self {
        self.scale["specReplicasPath"] = spec_replicas_path.into();
        self.scale["statusReplicasPath"] = status_replicas_path.into();
        self
    }

    /// The path of the pods' selector as text, which an autoscaler needs of the [`scale`](Self::scale) subresource.
    pub fn label_selector_path(mut self, path: &str) -> Self {
        self.scale["labelSelectorPath"] = path.into();
        self
    }

    /// Adds a CEL rule on the whole object. [`crd::rule`](super::rule) adds one to a type or a field.
    pub fn rule(mut self, rule: &str, message: &str) -> Self {
        self.rules.push(json!({"rule": rule, "message": message}));
        self
    }

    /// The definition, or an error that names the type or the path that it cannot express.
    pub fn build(&self) -> Result<V1CustomResourceDefinition> {
        let kind = &self.resource.kind;
        let json = self
            .to_json()
            .map_err(|problem| Error::input(format_args!("cannot define {kind}: {problem}")))?;
        Ok(serde_json::from_value(json)?)
    }

    /// Creates or updates the definition, and waits until the kind is served.
    pub fn install(&self, client: &ApiClient) -> Install {
        Install::new(client, self.clone())
    }

    pub(super) fn name(&self) -> String {
        format!("{}.{}", self.resource.plural, self.resource.group)
    }

    fn to_json(&self) -> Result<Value, String> {
        let ApiResource { group, version, kind, plural, namespaced, .. } = &self.resource;
        let root = self.root()?;
        let column = |(name, path): &(String, String)| {
            Ok(json!({"name": name, "jsonPath": path, "type": column_type(&root, path)?}))
        };
        let columns: Vec<Value> = self.columns.iter().map(column).collect::<Result<_, String>>()?;
        for path in self.scale.as_object().into_iter().flat_map(|paths| paths.values()) {
            field_at(&root, path.as_str().unwrap_or_default())?;
        }
        let status = root.properties.contains_key("status").then(|| json!({}));
        // A null is read as absent.
        let some = |list: Value| if list == json!([]) { Value::Null } else { list };
        Ok(json!({
            "metadata": {"name": self.name()},
            "apiVersion": V1CustomResourceDefinition::API_VERSION,
            "kind": V1CustomResourceDefinition::KIND,
            "spec": {
                "group": group,
                "scope": if *namespaced { "Namespaced" } else { "Cluster" },
                "names": {
                    "kind": kind,
                    "plural": plural,
                    "singular": kind.to_lowercase(),
                    "shortNames": some(json!(self.short_names)),
                    "categories": some(json!(self.categories)),
                },
                "versions": [{
                    "name": version,
                    "served": true,
                    "storage": true,
                    "schema": {"openAPIV3Schema": root.to_schema()},
                    "subresources": {"status": status, "scale": self.scale},
                    "additionalPrinterColumns": some(columns.into()),
                }],
            },
        }))
    }

    fn root(&self) -> Result<Node, String> {
        let mut root = convert::structural(&self.schema, &self.resource.kind)?;
        if root.ty != Type::Object {
            return Err("it is not written as an object".into());
        }
        // The server keeps these itself, and lets a schema say next to nothing of them.
        for (name, ty) in [("apiVersion", Type::String), ("kind", Type::String), ("metadata", Type::Object)] {
            root.properties.insert(name.into(), Node { ty, ..Node::default() });
            root.required.remove(name);
        }
        root.annotations.remove("title");
        root.rules.extend(self.rules.iter().cloned());
        Ok(root)
    }
}

/// The field at a path, or `None` where the schema does not say. A misspelt path would only ever show nothing.
fn field_at<'a>(root: &'a Node, path: &str) -> Result<Option<&'a Node>, String> {
    let steps = path.strip_prefix('.').ok_or_else(|| format!("the path `{path}` must start with a dot"))?;
    if steps.starts_with("metadata.") || steps.contains(['\\', '*']) || steps.contains("..") {
        return Ok(None);
    }
    // An index or a filter leads to an item, whatever it says.
    let mut pieces = steps.split('[');
    let first = pieces.next().unwrap_or_default();
    let later = pieces.map(|piece| piece.rsplit_once(']').map_or("", |(_, rest)| rest));
    let mut node = root;
    for (index, names) in [first].into_iter().chain(later).enumerate() {
        if index > 0 {
            let Some(items) = &node.items else { return Ok(None) };
            node = items;
        }
        for name in names.split('.').filter(|name| !name.is_empty()) {
            node = match node.properties.get(name).or(node.values.as_deref()) {
                Some(field) => field,
                None if node.keeps_unknown_fields() => return Ok(None),
                None => return Err(format!("the path `{path}` leads nowhere: there is no field `{name}`")),
            };
        }
    }
    Ok(Some(node))
}

fn column_type(root: &Node, path: &str) -> Result<&'static str, String> {
    Ok(match field_at(root, path)? {
        None if [".metadata.creationTimestamp", ".metadata.deletionTimestamp"].contains(&path) => "date",
        None if path == ".metadata.generation" => "integer",
        Some(node) if node.checks.get("format").is_some_and(|format| format == "date-time") => "date",
        Some(Node { ty: Type::Integer, .. }) => "integer",
        Some(Node { ty: Type::Number, .. }) => "number",
        Some(Node { ty: Type::Boolean, .. }) => "boolean",
        _ => "string",
    })
}
