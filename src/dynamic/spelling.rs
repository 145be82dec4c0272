//! The names that kubectl takes for a kind: `NAME`, `NAME.GROUP` and `NAME.VERSION.GROUP`.

use super::ApiResource;

type Test<'a> = &'a dyn Fn(&ApiResource) -> bool;

/// `resources` is in order of priority, so among equally good matches the first wins.
pub(super) fn resolve<'a>(resources: &'a [ApiResource], spelling: &str) -> Option<&'a ApiResource> {
    let (name, qualifier) = spelling.split_once('.').unwrap_or((spelling, ""));
    if name.is_empty() {
        return None;
    }
    let is_name = |candidate: &String| candidate.eq_ignore_ascii_case(name);
    // A full name wins over a short name, even one in a group of higher priority.
    let names: [Test; 3] = [
        &|resource| is_name(&resource.plural) || is_name(&resource.singular),
        &|resource| resource.short_names.iter().any(is_name),
        &|resource| is_name(&resource.kind),
    ];
    let places: [Test; 3] = [
        &|resource| {
            qualifier.split_once('.').is_some_and(|(version, group)| {
                resource.version == version && (group.is_empty() || resource.group == group)
            })
        },
        &|resource| qualifier.is_empty() || resource.group == qualifier,
        // As in `ingresses.networking`.
        &|resource| resource.group.starts_with(qualifier),
    ];
    let mut tests = places.iter().flat_map(|place| names.iter().map(move |name| (place, name)));
    let found = tests
        .find_map(|(place, name)| resources.iter().find(|resource| place(resource) && name(resource)))?;
    if is_name(&found.plural) {
        return Some(found);
    }
    // Any other name stands for the kind, and of a kind's plurals kubectl takes the last.
    resources.iter().rfind(|resource| resource.is(&found.api_version(), &found.kind))
}
