//! A `meta.k8s.io/v1` Table, whose rows can stand where a list's items do.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error, ser::SerializeMap};
use serde_json::{Map, Value, json};

use super::{
    ItemList, PartialObjectMetadata, V1ListMeta, V1ObjectMeta,
    macros::slice_methods,
    sealed::{HoldsItems, Identified, Identity, SharedColumns},
};

/// Objects as rows. It iterates over them.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    columns: Arc<[Column]>,
    rows: Vec<Row>,
    metadata: V1ListMeta,
}

/// One column of a [`Table`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Column {
    /// As in `Ready`. kubectl prints it in capitals.
    pub name: String,
    /// `string`, `integer`, `number`, `boolean` or `date`. A date's cell is text, such as `5m`.
    #[serde(rename = "type")]
    pub type_: String,
    /// `name` for the column that names the object.
    pub format: String,
    /// The server's explanation.
    pub description: String,
    /// Above 0 for a column that only `-o wide` shows.
    pub priority: i32,
}

/// One object's cells, with its metadata and the columns that they belong to.
#[derive(Clone, PartialEq)]
pub struct Row {
    columns: SharedColumns,
    cells: Vec<Value>,
    /// The rest of a whole object is among its unknown fields.
    object: PartialObjectMetadata,
}

impl Table {
    /// The columns, wide ones included.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// A row for each object.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The list's version and continue token.
    pub fn metadata(&self) -> &V1ListMeta {
        &self.metadata
    }

    slice_methods!(rows, Row);
}

impl Row {
    /// The columns, wide ones included.
    pub fn columns(&self) -> &[Column] {
        self.columns.as_deref().unwrap_or_default()
    }

    /// A string, number, boolean or null for each column.
    pub fn cells(&self) -> &[Value] {
        &self.cells
    }

    /// The cell in the column of this name, whatever its case.
    pub fn cell(&self, column: &str) -> Option<&Value> {
        self.cells.get(self.columns().iter().position(|it| it.name.eq_ignore_ascii_case(column))?)
    }

    /// The object's name, labels and the like.
    pub fn metadata(&self) -> &V1ObjectMeta {
        self.object.metadata()
    }

    /// What the row has of the object: its metadata or, after `.include_object("Object")`, all of it.
    pub fn object(&self) -> Value {
        json!(self.object)
    }

    /// The row that the API server makes for a kind without columns of its own.
    pub(crate) fn of_object(object: PartialObjectMetadata) -> Self {
        let cells =
            vec![object.metadata().name().into(), json!(object.metadata())["creationTimestamp"].take()];
        Self { columns: Some(default_columns()), cells, object }
    }
}

fn default_columns() -> Arc<[Column]> {
    let column = |[name, type_, format]: [&str; 3]| Column {
        name: name.into(),
        type_: type_.into(),
        format: format.into(),
        ..Column::default()
    };
    [["Name", "string", "name"], ["Created At", "date", ""]].map(column).into()
}

/// A row, or a watch event's Table of one row, or an object from a server that has no Tables.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnyRow {
    cells: Option<Vec<Value>>,
    object: Option<PartialObjectMetadata>,
    column_definitions: Option<Vec<Column>>,
    rows: Option<Vec<Row>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let AnyRow { cells, object, column_definitions, rows, rest } = AnyRow::deserialize(deserializer)?;
        let columns = column_definitions.filter(|columns| !columns.is_empty()).map(Into::into);
        match (cells, rows.and_then(|mut rows| rows.pop())) {
            (Some(cells), _) => Ok(Self { columns, cells, object: object.unwrap_or_default() }),
            (None, Some(row)) => Ok(Self { columns, ..row }),
            (None, None) => {
                serde_json::from_value(rest.into()).map(Self::of_object).map_err(D::Error::custom)
            }
        }
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(3))?;
        map.serialize_entry("columnDefinitions", self.columns())?;
        map.serialize_entry("cells", &self.cells)?;
        map.serialize_entry("object", &self.object)?;
        map.end()
    }
}

/// Leaves out the rest of the object, which may be a Secret's data.
impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row")
            .field("name", &self.metadata().name())
            .field("cells", &self.cells)
            .finish_non_exhaustive()
    }
}

impl<'de> Deserialize<'de> for Table {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(Value::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl Table {
    fn from_value(mut reply: Value) -> serde_json::Result<Self> {
        let columns: Option<Vec<Column>> = Deserialize::deserialize(&reply["columnDefinitions"])?;
        let columns = columns.map_or_else(default_columns, Into::into);
        let (metadata, mut rows): (Option<_>, Option<Vec<Row>>) = if reply["metadata"]["name"].is_string() {
            (None, Some(vec![Row::of_object(serde_json::from_value(reply.take())?)]))
        } else {
            (Deserialize::deserialize(&reply["metadata"])?, Deserialize::deserialize(&reply["rows"])?)
        };
        rows.iter_mut().flatten().for_each(|row| row.columns = Some(Arc::clone(&columns)));
        Ok(Self { columns, rows: rows.unwrap_or_default(), metadata: metadata.unwrap_or_default() })
    }
}

impl Identified for Row {
    fn identity(&self) -> Identity<'_> {
        self.metadata().into()
    }

    fn metadata_of(row: &Self) -> std::borrow::Cow<'_, V1ObjectMeta> {
        std::borrow::Cow::Borrowed(row.metadata())
    }

    fn share_columns(&mut self, columns: &mut SharedColumns) {
        match self.columns {
            Some(_) => columns.clone_from(&self.columns),
            None => self.columns.clone_from(columns),
        }
    }
}

impl ItemList for Table {
    type Item = Row;
}

impl HoldsItems<Row> for Table {
    fn set_items(&mut self, rows: Vec<Row>) {
        self.rows = rows;
        for row in &mut self.rows {
            row.columns.get_or_insert_with(|| Arc::clone(&self.columns));
        }
    }
}

impl IntoIterator for Table {
    type Item = Row;
    type IntoIter = std::vec::IntoIter<Row>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.into_iter()
    }
}

impl<'a> IntoIterator for &'a Table {
    type Item = &'a Row;
    type IntoIter = std::slice::Iter<'a, Row>;

    fn into_iter(self) -> Self::IntoIter {
        self.rows.iter()
    }
}
