//! The table that `kubernetes-codegen` prints. Users store it, so its grammar may only grow.

/// Declares a model for a custom resource, which behaves as the built-in [models](crate::model) do.
///
/// `kubernetes-codegen` writes these from a definition: see the [guide](crate::guide::custom_resources). A kind
/// gets `api_version`, `kind` and `metadata`, and implements [`Resource`](crate::model::Resource).
///
/// ```
/// kubernetes::custom_model! {
///     /// A copy of a database.
///     #[kind("example.com/v1", "Backup", "backups", Namespaced)]
///     pub struct Backup {
///         spec: Box<BackupSpec>, "spec", model(with_spec, spec_mut, BackupSpec);
///     }
/// }
///
/// kubernetes::custom_model! {
///     pub struct BackupSpec {
///         /// What to copy.
///         table_names: Vec<String>, "tableNames", list(with_table_names, table_names_mut, text);
///         days: i32, "days", copy(with_days, i32), Nullable;
///         password: String, "password", text(with_password), Secret;
///     }
/// }
///
/// let mut backup = Backup::new();
/// backup.spec_mut().table_names_mut().push("orders".into());
/// assert_eq!(kubernetes::json!(backup)["spec"]["tableNames"][0], "orders");
/// ```
///
/// A line has the field's name, its type, its name in JSON and its accessors:
///
/// | Type | Accessors |
/// |---|---|
/// | `String` | `text(with_x)` |
/// | `bool`, `i32`, `i64`, `f64`, `DateTime<Utc>` | `copy(with_x, T)` |
/// | `Quantity`, `IntOrString`, `ByteString`, `Value` | `value(with_x, T)` |
/// | `Box<T>` of a model | `model(with_x, x_mut, T)` |
/// | `Vec<T>` | `list(with_x, x_mut, ITEM)` |
/// | `BTreeMap<String, T>` | `map(with_x, x_mut, ITEM)` |
///
/// `ITEM` says what the setter takes: `text` for strings, `value T` for what converts into `T`, `plain T` for `T`
/// alone and, in a map, `texts` for lists of strings. The scope is `Namespaced` or `Cluster`. A `Nullable`
/// field keeps an explicit `null`, among the model's `unknown_fields()`. `Debug` hides a `Secret` one.
///
/// In place of a struct, the macro takes any number of lines `pub type Name = Model;`.
#[macro_export]
macro_rules! custom_model {
    (
        $(#[doc = $doc:tt])*
        #[kind($api_version:literal, $kind:literal, $plural:literal, $scope:ident)]
        pub struct $name:ident { $($rows:tt)* }
    ) => {
        $crate::__custom_model! {
            $(#[doc = $doc])*
            $name ($api_version, $kind) {
                /// The kind's group and version. It is written even if unset.
                api_version: ::std::string::String, "apiVersion", text(with_api_version);
                /// The kind's name. It is written even if unset.
                kind: ::std::string::String, "kind", text(with_kind);
                /// The object's name, labels and the like.
                metadata: ::std::boxed::Box<$crate::model::V1ObjectMeta>, "metadata",
                    model(with_metadata, metadata_mut, $crate::model::V1ObjectMeta);
                $($rows)*
            }
        }

        impl $crate::model::Resource for $name {
            const API_VERSION: &'static str = $api_version;
            const KIND: &'static str = $kind;
            const PLURAL: &'static str = $plural;
            const NAMESPACED: bool = $crate::__is_namespaced!($scope);

            #[inline]
            fn metadata(&self) -> &$crate::model::V1ObjectMeta {
                self.metadata()
            }
        }
    };
    ($(#[doc = $doc:tt])* pub struct $name:ident $rows:tt) => {
        $crate::__custom_model! { $(#[doc = $doc])* $name () $rows }
    };
    ($($(#[doc = $doc:tt])* pub type $name:ident = $model:ty;)+) => {
        $(
            $(#[doc = $doc])*
            #[allow(dead_code, clippy::all)]
            pub type $name = $model;
        )+
    };
}

/// Adds what a built-in model's line says about protobuf.
#[doc(hidden)]
#[macro_export]
macro_rules! __custom_model {
    (
        $(#[doc = $doc:tt])*
        $name:ident ($($api_version:literal, $kind:literal)?) {
            $(
                $(#[doc = $field_doc:tt])*
                $field:ident: $ty:ty, $wire:literal, $shape:ident $accessors:tt $(, $mark:ident)*;
            )*
        }
    ) => {
        $crate::__model! {
            // A program uses few of the fields, and did not choose their names.
            @custom #[allow(dead_code, deprecated, clippy::all)]
            $(#[doc = $doc])*
            $name $(($api_version, $kind))? {
                $(
                    $(#[doc = $field_doc])*
                    $field: $ty, $wire, 0, Kept, Plain $($mark)*, $shape $accessors;
                )*
            }
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __is_namespaced {
    (Namespaced) => {
        true
    };
    (Cluster) => {
        false
    };
}
