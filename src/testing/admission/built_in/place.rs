//! A value that knows its path, and where to report a fault in it.

use std::{cell::RefCell, collections::HashSet, fmt::Display};

use serde_json::Value;

use crate::testing::{
    faults::Faults,
    json::{Json, entries},
    schema::join,
};

#[derive(Clone)]
pub struct Place<'a> {
    /// Null if absent.
    pub value: &'a Value,
    path: String,
    faults: &'a RefCell<Faults>,
}

impl<'a> Place<'a> {
    pub fn root(value: &'a Value, faults: &'a RefCell<Faults>) -> Self {
        Self { value, path: String::new(), faults }
    }

    /// `dotted` may lead through several objects.
    pub fn field(&self, dotted: &str) -> Self {
        let value = dotted.split('.').fold(self.value, |value, name| &value[name]);
        Self { value, path: join(&self.path, dotted), ..*self }
    }

    pub fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.clone();
        let items = self.value.items("").iter().enumerate();
        items.map(move |(index, value)| Self { value, path: format!("{}[{index}]", list.path), ..list })
    }

    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let map = self.clone();
        entries(self.value).map(move |(key, value)| {
            (key.as_str(), Self { value, path: format!("{}[{key}]", map.path), ..map })
        })
    }

    /// The same path with another value: the server reports some faults at the list or map that holds them.
    pub fn showing(&self, value: &'a Value) -> Self {
        Self { value, ..self.clone() }
    }

    pub fn is_set(&self) -> bool {
        !self.value.is_null() && self.value != ""
    }

    pub fn has(&self, dotted: &str) -> bool {
        self.field(dotted).is_set()
    }

    pub fn text(&self) -> &'a str {
        self.value.text("")
    }

    pub fn number(&self) -> i64 {
        self.value.number("")
    }

    pub fn fault(&self, message: impl Display) {
        self.faults.borrow_mut().add(&self.path, message);
    }

    pub fn invalid(&self, rule: impl Display) {
        self.faults.borrow_mut().invalid(&self.path, self.value, rule);
    }

    pub fn unsupported(&self, supported: &str) {
        self.faults.borrow_mut().unsupported(&self.path, self.value, supported.split(' '));
    }

    pub fn forbidden(&self, why: impl Display) {
        self.faults.borrow_mut().forbidden(&self.path, why);
    }

    pub fn duplicate(&self) {
        self.faults.borrow_mut().duplicate(&self.path, self.value);
    }

    pub fn require(&self) {
        if !self.is_set() {
            self.faults.borrow_mut().required(&self.path);
        }
    }

    pub fn forbid(&self, why: impl Display) {
        if self.is_set() {
            self.forbidden(why);
        }
    }

    /// Exactly one of the fields `choices`, each of which is a `what`.
    pub fn require_one(&self, choices: &str, what: &str) {
        let mut given = choices.split(' ').filter(|name| self.has(name));
        if given.next().is_none() {
            self.fault(format_args!("Required value: must specify a {what}"));
        }
        given.for_each(|name| self.field(name).forbidden(format_args!("may not specify more than 1 {what}")));
    }
}

/// The places whose value an earlier one has.
pub fn repeats<'a>(places: impl Iterator<Item = Place<'a>>) -> impl Iterator<Item = Place<'a>> {
    let mut seen = HashSet::new();
    places.filter(move |place| place.is_set() && !seen.insert(place.value))
}
