//! Declaring a kind from its spec and its status.

use schemars::{Schema, json_schema};
use serde::{Deserialize, Serialize};

use crate::model::V1ObjectMeta;

/// Declares a kind whose spec and status are types of your own. Needs the feature `schemars`.
///
/// Both must implement `Clone`, `Debug`, `Serialize`, `Deserialize` and `JsonSchema`. So does the kind, and also
/// [`Resource`](crate::model::Resource). It has the fields `metadata`, `spec` and, if declared, `status`, which is an
/// `Option`. It writes its `apiVersion` and `kind`. The scope is `Namespaced` or `Cluster`.
///
/// ```
/// use kubernetes::schemars::{self, JsonSchema};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
/// struct BackupSpec { database: String }
///
/// #[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
/// struct BackupStatus { phase: String }
///
/// kubernetes::custom_resource! {
///     /// A copy of a database.
///     #[kind("example.com/v1", "Backup", "backups", Namespaced)]
///     #[derive(PartialEq)] // any further attributes come after `kind`
///     struct Backup { spec: BackupSpec, status: BackupStatus }
/// }
///
/// let mut backup = Backup::new("nightly", BackupSpec { database: "orders".into() });
/// backup.metadata.labels_mut().insert("tier".into(), "gold".into());
/// assert_eq!(kubernetes::json!(backup)["kind"], "Backup");
/// ```
#[macro_export]
macro_rules! custom_resource {
    (
        $(#[doc = $doc:tt])*
        #[kind($api_version:literal, $kind:literal, $plural:literal, $scope:ident)]
        $(#[$attribute:meta])*
        $vis:vis struct $name:ident { spec: $spec:ty $(, status: $status:ty)? $(,)? }
    ) => {
        $(#[doc = $doc])*
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $vis struct $name {
            /// The object's name, labels and the like.
            $vis metadata: $crate::model::V1ObjectMeta,
            /// What is wanted.
            $vis spec: $spec,
            $(
                /// What its controller last saw.
                $vis status: ::std::option::Option<$status>,
            )?
        }

        #[allow(dead_code)]
        impl $name {
            /// An object of that name.
            $vis fn new(name: impl ::std::convert::Into<::std::string::String>, spec: $spec) -> Self {
                let metadata = $crate::model::V1ObjectMeta::new().with_name(name);
                Self { metadata, spec, $(status: ::std::option::Option::<$status>::None,)? }
            }

            /// The metadata, as a model has it.
            $vis fn metadata_mut(&mut self) -> &mut $crate::model::V1ObjectMeta {
                &mut self.metadata
            }
        }

        impl $crate::model::Resource for $name {
            const API_VERSION: &'static str = $api_version;
            const KIND: &'static str = $kind;
            const PLURAL: &'static str = $plural;
            const NAMESPACED: bool = $crate::__is_namespaced!($scope);

            fn metadata(&self) -> &$crate::model::V1ObjectMeta {
                &self.metadata
            }
        }

        impl $crate::__private::serde::Serialize for $name {
            fn serialize<__S>(&self, serializer: __S) -> ::std::result::Result<__S::Ok, __S::Error>
            where
                __S: $crate::__private::serde::Serializer,
            {
                let written = $crate::__private::WrittenObject::<$spec $(, $status)?> {
                    api_version: $api_version,
                    kind: $kind,
                    metadata: &self.metadata,
                    spec: &self.spec,
                    status: ::std::option::Option::None $(.or(::std::option::Option::<$status>::as_ref(&self.status)))?,
                };
                $crate::__private::serde::Serialize::serialize(&written, serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<__D>(deserializer: __D) -> ::std::result::Result<Self, __D::Error>
            where
                __D: $crate::__private::serde::Deserializer<'de>,
            {
                let read: $crate::__private::ReadObject<$spec $(, $status)?> =
                    $crate::__private::serde::Deserialize::deserialize(deserializer)?;
                ::std::result::Result::Ok(Self {
                    metadata: read.metadata,
                    spec: read.spec,
                    $(status: ::std::convert::identity::<::std::option::Option<$status>>(read.status),)?
                })
            }
        }

        impl $crate::schemars::JsonSchema for $name {
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(::std::stringify!($name))
            }

            fn json_schema(generator: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                let parts = [generator.subschema_for::<$spec>() $(, generator.subschema_for::<$status>())?];
                $crate::__private::kind_schema(&[$($doc),*], &parts)
            }
        }
    };
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
pub struct ReadObject<Spec, Status = serde::de::IgnoredAny> {
    #[serde(default)]
    pub metadata: V1ObjectMeta,
    pub spec: Spec,
    pub status: Option<Status>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenObject<'a, Spec, Status = ()> {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub metadata: &'a V1ObjectMeta,
    pub spec: &'a Spec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<&'a Status>,
}

/// `parts` are the spec and any status.
pub fn kind_schema(doc_lines: &[&str], parts: &[Schema]) -> Schema {
    let text = json_schema!({"type": "string"});
    let mut properties =
        serde_json::json!({"apiVersion": text, "kind": text, "metadata": {"type": "object"}});
    for (name, part) in ["spec", "status"].into_iter().zip(parts) {
        properties[name] = part.clone().into();
    }
    let mut schema = json_schema!({"type": "object", "properties": properties, "required": ["spec"]});
    let lines: Vec<&str> = doc_lines.iter().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    if !lines.is_empty() {
        schema.insert("description".into(), lines.join("\n").into());
    }
    schema
}
