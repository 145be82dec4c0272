//! The JSON of the object that a wait is testing. A ready-made test gets only the user's type, which may
//! lack the fields that it looks at.

use std::{cell::RefCell, ptr};

use serde_json::Value;

thread_local! {
    static UNDER_TEST: RefCell<Option<(Place, String)>> = const { RefCell::new(None) };
}

/// An object's address and size, which no other has while it is borrowed.
type Place = (usize, usize);

/// Puts back the object of an outer wait, after a panic too.
struct Restore(Option<(Place, String)>);

impl Drop for Restore {
    fn drop(&mut self) {
        UNDER_TEST.set(self.0.take());
    }
}

fn place<T>(object: &T) -> Place {
    (ptr::from_ref(object).addr(), size_of::<T>())
}

/// Runs `test`, during which [`as_sent`] gives `json` for `object`.
pub(super) fn with_json<T, V>(object: &T, json: Option<&str>, test: impl FnOnce(&T) -> V) -> V {
    let _restore = Restore(UNDER_TEST.replace(json.map(|json| (place(object), json.to_owned()))));
    test(object)
}

/// What the server sent for `object`, if a wait is testing it.
pub(crate) fn as_sent<T>(object: &T) -> Option<Value> {
    json_at(place(object))
}

fn json_at(place: Place) -> Option<Value> {
    UNDER_TEST.with_borrow(|tested| {
        let (_, json) = tested.as_ref().filter(|(tested, _)| *tested == place)?;
        serde_json::from_str(json).ok()
    })
}
