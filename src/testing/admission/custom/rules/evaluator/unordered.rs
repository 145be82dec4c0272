//! A list of the type `set` or `map` in a rule: `==` ignores its order, and `+` merges.

use cel::{
    ExecutionError,
    common::{
        traits::{Adder, Container, Indexer, Iterable, Sizer, Zeroer},
        types::{CelList, CelMap, CelMapKey, LIST_TYPE, Type},
        value::{BuiltinRef, CowVal, Val},
    },
};

#[derive(Clone, Debug)]
pub struct Unordered<'v> {
    pub items: CelList<'v>,
    /// Empty for a set.
    pub keys: Vec<String>,
}

impl Unordered<'_> {
    fn is_same_item(&self, left: &dyn Val, right: &dyn Val) -> bool {
        match (left.downcast_ref::<CelMap>(), right.downcast_ref::<CelMap>()) {
            (Some(left), Some(right)) if !self.keys.is_empty() => self.keys.iter().all(|key| {
                let key = CelMapKey::from(key.clone());
                match (left.inner().get(&key), right.inner().get(&key)) {
                    (Some(left), Some(right)) => left.equals(right.as_ref()),
                    (left, right) => left.is_none() && right.is_none(),
                }
            }),
            _ => left.equals(right),
        }
    }
}

impl Adder for Unordered<'_> {
    fn add<'b, 'v>(&'b self, other: &(dyn Val + 'v)) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let others = other
            .downcast_ref::<CelList>()
            .ok_or_else(|| ExecutionError::no_such_overload("_+_", Vec::new()))?;
        let mut items: Vec<Box<dyn Val + 'v>> =
            self.items.inner().iter().map(|item| item.clone_as_boxed()).collect();
        for new in others.inner() {
            match items.iter_mut().find(|item| self.is_same_item(item.as_ref(), new.as_ref())) {
                Some(item) => *item = new.clone(),
                None => items.push(new.clone()),
            }
        }
        Ok(CowVal::owned(Unordered { items: items.into(), keys: self.keys.clone() }))
    }
}

impl Val for Unordered<'_> {
    fn get_type(&self) -> &Type {
        self.items.get_type()
    }

    fn cel_type() -> &'static Type {
        &LIST_TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<CelList>().is_some_and(|others| {
            let is_here = |other: &dyn Val| self.items.inner().iter().any(|item| item.equals(other));
            self.items.equals(other)
                || (self.items.len() == others.len()
                    && others.inner().iter().all(|other| is_here(other.as_ref())))
        })
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    /// Lets everything that expects a plain list take this one.
    fn as_builtin<'b, 'v>(&'b self) -> BuiltinRef<'b, 'v>
    where
        Self: 'v,
    {
        self.items.as_builtin()
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        self.items.as_indexer()
    }

    fn into_indexer<'v>(self: Box<Self>) -> Option<Box<dyn Indexer + 'v>>
    where
        Self: 'v,
    {
        Some(Box::new(self.items))
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        self.items.as_iterable()
    }

    fn as_container(&self) -> Option<&dyn Container> {
        self.items.as_container()
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.items.as_sizer()
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        self.items.as_zeroer()
    }
}
