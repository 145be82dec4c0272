//! What the newest release no longer has: when it went, and what replaced it.

use std::collections::BTreeMap;

use super::package_and_name;
use crate::catalogue::{Catalogue, Method, Model, Span};

pub const LEGACY: &str = "#[cfg(feature = \"legacy\")]";
/// The published rustdoc has the feature on, so each item must say this itself.
pub const NEEDS_LEGACY: &str = "Needs the feature `legacy`.";

const POD_SECURITY: &str = "Pod Security admission, which a namespace's labels configure";
const MUTATING_WEBHOOK: &str = "a webhook in a `V1MutatingWebhookConfiguration`";

/// The successors that no name leads to. The first entry wins whose key is part of a model's definition, a
/// class's name or `Class::method`, in lower case without underscores.
const SUCCESSORS: &[(&str, &str)] = &[
    ("podsecuritypolic", POD_SECURITY),
    ("strategyoptions", POD_SECURITY),
    (".v1beta1.allowed", POD_SECURITY),
    (".v1beta1.hostportrange", POD_SECURITY),
    (".v1beta1.idrange", POD_SECURITY),
    ("thirdpartyresource", "a `V1CustomResourceDefinition`"),
    ("extensions.v1beta1.apiversion", "`V1CustomResourceDefinitionVersion`"),
    ("scheduledjob", "the `cron_job` methods of `BatchV1Api`"),
    ("dummyscale", "the `replication_controller_scale` methods of `CoreV1Api`"),
    ("extensionsapi", "`AppsApi` or `NetworkingApi`"),
    ("extensionsv1beta1api::getapiresources", "the same method of `AppsV1Api` or `NetworkingV1Api`"),
    ("rollback", "a patch that restores an older ReplicaSet's pod template"),
    ("initializer", MUTATING_WEBHOOK),
    ("settings", MUTATING_WEBHOOK),
    ("externaladmissionhook", "a webhook in a `V1ValidatingWebhookConfiguration`"),
    (".admissionhookclientconfig", "`AdmissionregistrationV1WebhookClientConfig`"),
    ("admissionregistration.v1alpha1.rule", "`V1RuleWithOperations`"),
    ("admissionregistration.v1beta1.webhook", "`V1MutatingWebhook` or `V1ValidatingWebhook`"),
    ("auditregistration", "the API server's `--audit-webhook-config-file`"),
    ("clustercidr", "the network plugin's own address management"),
    ("apiextensions.v1beta1.json", "`Value`"),
    ("runtime.rawextension", "`Value`"),
    (".scalespec", "`V1ScaleSpec`"),
    (".scalestatus", "`V1ScaleStatus`"),
    (".scale", "`V1Scale`"),
    ("core.v1.handler", "`V1LifecycleHandler`"),
    ("core.v1.claimsource", "the fields of `V1PodResourceClaim`"),
    ("core.v1.workloadreference", "`V1PodSchedulingGroup`"),
    (".runtimeclassspec", "the fields of `V1RuntimeClass`"),
    ("resourceclass", "a `V1DeviceClass`"),
    (".resourcehandle", "`V1DeviceAllocationResult`"),
    (".resourceclaimparametersreference", "`V1DeviceClaim`"),
    (".migrationcondition", "`V1Condition`"),
    (".groupversionresource", "`V1GroupResource`"),
    ("scheduling.v1alpha1.podgrouppolicy", "`V1beta1PodGroupSchedulingPolicy`"),
    ("scheduling.v1alpha1.podgroup", "`V1beta1PodGroupTemplate`"),
];

/// The last paragraph of an item's rustdoc, if it is legacy.
pub fn feature_doc(is_legacy: bool) -> String {
    if is_legacy { format!("    ///\n    /// {NEEDS_LEGACY}\n") } else { String::new() }
}

/// The deprecation note of a field, or `None` while the newest release has it.
pub fn field_note(catalogue: &Catalogue, span: Span) -> Option<String> {
    let removed = catalogue.removed_in(span)?;
    // Only some of the old releases are imported, so the exact one is not always known.
    let word = if removed.0 == span.last.0 + 1 { "in" } else { "by" };
    Some(format!("removed {word} Kubernetes {removed}"))
}

pub fn model_note(catalogue: &Catalogue, definition: &str) -> Option<String> {
    let (_, name) = package_and_name(definition);
    let old = &catalogue.models[definition];
    let candidates = catalogue.models.iter().filter(|(other, model)| {
        let is_alike = package_and_name(other).1 == name && has_metadata(model) == has_metadata(old);
        is_alike && catalogue.removed_in(model.span).is_none()
    });
    let group = |definition: &str| definition.split('.').next().map(String::from);
    let same_group = |other: &str| group(other) == group(definition);
    let successor = candidates
        .filter(|(other, _)| same_group(other) || definition.starts_with("extensions."))
        .max_by_key(|(other, _)| (same_group(other), maturity(other)));
    note(catalogue, old.span, definition, successor.map(|(_, model)| model.name().into()))
}

fn has_metadata(model: &Model) -> bool {
    model.fields.contains_key("metadata")
}

pub fn method_note(catalogue: &Catalogue, class: &str, name: &str) -> Option<String> {
    let successor = successor_method(catalogue, class, name).map(|(class, name)| format!("{class}::{name}"));
    note(catalogue, catalogue.classes[class][name].span, &format!("{class}::{name}"), successor)
}

pub fn class_note(catalogue: &Catalogue, class: &str) -> Option<String> {
    let methods = &catalogue.classes[class];
    // Every class has discovery, so that says nothing of where its kinds went.
    let telling = methods.keys().filter(|name| !name.starts_with("get_api_") || methods.len() == 1);
    let mut successors: Vec<&str> =
        telling.filter_map(|name| Some(successor_method(catalogue, class, name)?.0)).collect();
    successors.sort_unstable();
    successors.dedup();
    note(catalogue, class_span(methods), class, (!successors.is_empty()).then(|| successors.join("` or `")))
}

pub fn class_span(methods: &BTreeMap<String, Method>) -> Span {
    methods.values().map(|method| method.span).reduce(Span::union).expect("a class has a method")
}

/// The current method that does the same job.
fn successor_method<'a>(catalogue: &'a Catalogue, class: &str, name: &str) -> Option<(&'a str, &'a str)> {
    let name = match name.strip_prefix("proxy_") {
        Some(rest) => match rest.strip_suffix("_with_path") {
            Some(rest) => format!("connect_{rest}_proxy_with_path"),
            None => format!("connect_{rest}_proxy"),
        },
        None => name.into(),
    };
    let group = |class: &str| class.rsplit_once('V').map_or(class, |(group, _)| group).to_owned();
    // The kinds of `extensions` went to other groups, but every group has these two methods.
    let moved = class.starts_with("Extensions") && !name.starts_with("get_api_");
    let candidates = catalogue.classes.iter().filter_map(|(other, methods)| {
        let (name, method) = methods.get_key_value(&name)?;
        let is_current = catalogue.removed_in(method.span).is_none();
        (is_current && (moved || group(other) == group(class))).then_some((other.as_str(), name.as_str()))
    });
    candidates.max_by_key(|(other, _)| maturity(other))
}

/// Orders the versions of one group: stable above beta above alpha, then by number.
fn maturity(name: &str) -> (bool, bool, &str) {
    (!name.contains("alpha"), !name.contains("beta"), name)
}

fn note(catalogue: &Catalogue, span: Span, name: &str, successor: Option<String>) -> Option<String> {
    let removed = field_note(catalogue, span)?;
    let name = name.to_lowercase().replace('_', "");
    let renamed =
        || SUCCESSORS.iter().find(|(part, _)| name.contains(part)).map(|(_, advice)| advice.to_string());
    Some(match successor.map(|successor| format!("`{successor}`")).or_else(renamed) {
        Some(successor) => format!("{removed}; use {successor}"),
        None => format!("{removed}, with no direct replacement"),
    })
}

#[test]
fn every_named_successor_is_current() -> anyhow::Result<()> {
    let catalogue = Catalogue::load(&crate::repository_root())?;
    let quoted = SUCCESSORS.iter().flat_map(|(_, advice)| advice.split('`').skip(1).step_by(2));
    for name in quoted.filter(|name| name.starts_with(char::is_uppercase) && *name != "Value") {
        let model = catalogue.models.values().find(|model| model.name() == name).map(|model| model.span);
        let span = model.or(catalogue.classes.get(name).map(class_span));
        assert!(span.is_some_and(|span| catalogue.removed_in(span).is_none()), "{name}");
    }
    Ok(())
}
