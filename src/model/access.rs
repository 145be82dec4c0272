//! The bodies of the models' accessors. With one plain call in each, ten thousand of them compile quickly.

use std::collections::BTreeMap;

pub fn text(field: &Option<String>) -> &str {
    field.as_deref().unwrap_or_default()
}

pub fn model<'a, T>(field: &'a Option<Box<T>>, empty: &'a T) -> &'a T {
    field.as_deref().unwrap_or(empty)
}

pub fn list<T>(field: &Option<Vec<T>>) -> &[T] {
    field.as_deref().unwrap_or_default()
}

pub fn map<T>(field: &Option<BTreeMap<String, T>>) -> &BTreeMap<String, T> {
    field.as_ref().unwrap_or(const { &BTreeMap::new() })
}

pub fn set<T>(field: &mut Option<T>, value: impl Into<T>) {
    *field = Some(value.into());
}

pub fn set_model<T>(field: &mut Option<Box<T>>, value: T) {
    *field = Some(Box::new(value));
}

pub fn set_list<T>(field: &mut Option<Vec<T>>, items: impl IntoIterator<Item = impl Into<T>>) {
    *field = Some(items.into_iter().map(Into::into).collect());
}

pub fn set_texts(field: &mut Option<Vec<String>>, items: impl IntoIterator<Item = impl AsRef<str>>) {
    *field = Some(texts(items));
}

pub fn set_map<T>(
    field: &mut Option<BTreeMap<String, T>>,
    entries: impl IntoIterator<Item = (impl AsRef<str>, impl Into<T>)>,
) {
    *field = Some(entries.into_iter().map(|(key, value)| (key.as_ref().to_owned(), value.into())).collect());
}

pub fn set_text_map(
    field: &mut Option<BTreeMap<String, String>>,
    entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
) {
    set_map(field, entries.into_iter().map(|(key, value)| (key, value.as_ref().to_owned())));
}

pub fn set_texts_map(
    field: &mut Option<BTreeMap<String, Vec<String>>>,
    entries: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = impl AsRef<str>>)>,
) {
    set_map(field, entries.into_iter().map(|(key, items)| (key, texts(items))));
}

fn texts(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect()
}
