//! Label selectors: from text or from an object's field, to text, and against labels.
//!
//! ```
//! use kubernetes::{client::*, labels::Selector};
//!
//! let selector: Selector = "tier in (web,api), !canary".parse()?;
//! let metadata = V1ObjectMeta::new().with_labels([("tier", "web")]);
//! assert!(selector.matches(metadata.labels()));
//! assert_eq!(selector.to_string(), "!canary,tier in (api,web)");
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod syntax;

use std::{collections::BTreeMap, fmt, str::FromStr};

#[cfg(feature = "testing")]
pub(crate) use syntax::{is_label_key, is_label_value, is_subdomain};

use crate::{
    Error, Result,
    model::{V1LabelSelector, V1LabelSelectorRequirement},
};

/// A checked label selector. It prints as the text that `.label_selector(..)` takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    /// In the order of their keys. All must hold.
    requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: String,
    operator: Operator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Operator {
    Exists,
    DoesNotExist,
    Equals(String),
    NotEquals(String),
    In(Vec<String>),
    NotIn(Vec<String>),
    GreaterThan(i64),
    LessThan(i64),
}

impl Selector {
    /// Selects every object. Its text is empty.
    pub fn everything() -> Self {
        Self { requirements: Vec::new() }
    }

    /// Selects no object. Its text contradicts itself, so that the server agrees.
    pub fn nothing() -> Self {
        let requirement = |operator| Requirement { key: "nothing".into(), operator };
        Self { requirements: [Operator::Exists, Operator::DoesNotExist].map(requirement).into() }
    }

    /// A field as Kubernetes reads it: an absent one selects nothing, and an empty one everything.
    ///
    /// Pass the field, as in `spec.selector.as_deref()`. What a getter returns goes through `try_from`.
    pub fn from_field(field: Option<&V1LabelSelector>) -> Result<Self> {
        let Some(selector) = field else { return Ok(Self::nothing()) };
        let expressions = selector.match_expressions().iter().map(Requirement::from_expression);
        Self::new(equalities(selector.match_labels()).map(Ok).chain(expressions).collect::<Result<_>>()?)
    }

    /// Selects the objects that have all these labels. With none it selects nothing, as a Service does.
    pub fn from_labels(labels: &BTreeMap<String, String>) -> Result<Self> {
        if labels.is_empty() { Ok(Self::nothing()) } else { Self::new(equalities(labels).collect()) }
    }

    /// Whether an object with these labels is selected.
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.matches_with(&|key| labels.get(key).map(String::as_str))
    }

    /// The selector as an object's field. That has no form for `>` and `<`.
    pub fn to_label_selector(&self) -> Result<V1LabelSelector> {
        let mut selector = V1LabelSelector::new();
        for requirement @ Requirement { key, operator } in &self.requirements {
            let (name, values) = match operator {
                Operator::Equals(value) if !selector.match_labels().contains_key(key) => {
                    selector.match_labels_mut().insert(key.clone(), value.clone());
                    continue;
                }
                Operator::Exists => ("Exists", None),
                Operator::DoesNotExist => ("DoesNotExist", None),
                Operator::Equals(_) | Operator::In(_) => ("In", Some(operator.values().into())),
                Operator::NotEquals(_) | Operator::NotIn(_) => ("NotIn", Some(operator.values().into())),
                Operator::GreaterThan(_) | Operator::LessThan(_) => {
                    return Err(invalid(format_args!("{requirement} can only be written as text")));
                }
            };
            let mut expression = V1LabelSelectorRequirement::new().with_key(key).with_operator(name);
            expression.values = values;
            selector.match_expressions_mut().push(expression);
        }
        Ok(selector)
    }

    #[cfg(any(feature = "cli", feature = "testing"))]
    pub(crate) fn matches_object(&self, object: &serde_json::Value) -> bool {
        self.matches_with(&|key| object["metadata"]["labels"][key].as_str())
    }

    fn matches_with<'a>(&self, label: &dyn Fn(&str) -> Option<&'a str>) -> bool {
        self.requirements.iter().all(|Requirement { key, operator }| operator.accepts(label(key)))
    }

    fn new(mut requirements: Vec<Requirement>) -> Result<Self> {
        for Requirement { key, operator } in &mut requirements {
            if let Operator::In(values) | Operator::NotIn(values) = operator {
                values.sort_unstable();
                values.dedup();
            }
            syntax::check(key, operator.values())?;
        }
        requirements.sort_by(|a, b| a.key.cmp(&b.key));
        Ok(Self { requirements })
    }
}

fn equalities(labels: &BTreeMap<String, String>) -> impl Iterator<Item = Requirement> {
    labels
        .iter()
        .map(|(key, value)| Requirement { key: key.clone(), operator: Operator::Equals(value.clone()) })
}

fn invalid(cause: impl fmt::Display) -> Error {
    Error::input(format_args!("the label selector is not valid: {cause}"))
}

impl Requirement {
    fn from_expression(expression: &V1LabelSelectorRequirement) -> Result<Self> {
        let operator = match (expression.operator(), expression.values()) {
            ("Exists", []) => Operator::Exists,
            ("DoesNotExist", []) => Operator::DoesNotExist,
            ("In", values @ [_, ..]) => Operator::In(values.into()),
            ("NotIn", values @ [_, ..]) => Operator::NotIn(values.into()),
            (name, values) => {
                return Err(invalid(format_args!("{name:?} is no operator for {} values", values.len())));
            }
        };
        Ok(Self { key: expression.key().into(), operator })
    }
}

impl Operator {
    fn values(&self) -> &[String] {
        match self {
            Self::Equals(value) | Self::NotEquals(value) => std::slice::from_ref(value),
            Self::In(values) | Self::NotIn(values) => values,
            _ => &[],
        }
    }

    fn accepts(&self, label: Option<&str>) -> bool {
        let is_listed = || self.values().iter().any(|value| Some(value.as_str()) == label);
        let number = || label?.parse::<i64>().ok();
        match self {
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::Equals(_) | Self::In(_) => is_listed(),
            Self::NotEquals(_) | Self::NotIn(_) => !is_listed(),
            Self::GreaterThan(bound) => number().is_some_and(|number| number > *bound),
            Self::LessThan(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

/// Refuses an empty selector: a getter returns the same for an absent one, which means the opposite.
impl TryFrom<&V1LabelSelector> for Selector {
    type Error = Error;

    fn try_from(selector: &V1LabelSelector) -> Result<Self> {
        Some(Self::from_field(Some(selector))?).filter(|it| !it.requirements.is_empty()).ok_or_else(|| {
            Error::input("the label selector is absent or empty; `Selector::from_field` tells the two apart")
        })
    }
}

/// Empty text selects everything, as it does in a query.
impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::new(syntax::parse(text)?)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.requirements.iter().map(Requirement::to_string).collect::<Vec<_>>().join(","))
    }
}

impl From<Selector> for String {
    fn from(selector: Selector) -> Self {
        selector.to_string()
    }
}

impl From<&Selector> for String {
    fn from(selector: &Selector) -> Self {
        selector.to_string()
    }
}
