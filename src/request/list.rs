//! Listing a collection.

use super::{
    Call, Items,
    macros::{calls, plain_builder},
    page::Page,
};
use crate::{
    Result,
    model::{ItemList, ObjectList, PartialObjectMetadata},
    transport::Body,
};

/// Servers too old for the first type send whole objects, which decode as well.
pub(crate) const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

plain_builder! {
    /// Lists or watches a collection. `L` is the list's type, such as `V1PodList`.
    #[must_use = "a builder sends nothing until `.call()`, `.iter()` or `.watch()`"]
    List<L>
}

impl<L: ItemList> List<L> {
    calls! {
        /// Sends one request and returns its list: the whole collection, or one page if `limit` is set.
        L, decode
    }

    /// Yields the objects of every page, each as it is decoded, so memory stays flat however long the list.
    /// Pages hold 500 objects unless `limit` says otherwise.
    pub fn iter(self) -> Items<L::Item> {
        Items::new(self.call)
    }

    /// Asks for each object's metadata alone, which is far less to send and to decode.
    pub fn metadata_only(mut self) -> List<ObjectList<PartialObjectMetadata>> {
        self.call.set_header("Accept".into(), METADATA_LIST.into());
        List::of(self.call)
    }

    fn finish(self) -> Call {
        self.call.expecting_list()
    }
}

fn decode<L: ItemList>(call: &Call, body: Body) -> Result<L> {
    let mut page = Page::new(call, body, call.client.transport().max_reply_bytes());
    // Only a `Value` has a list of unknown kind, and it has room for a Table's rows too.
    page.takes_other_forms = !call.reply_check().knows_kind();
    let mut items = Vec::new();
    while let Some(item) = page.next_item()? {
        items.push(item);
    }
    let mut list: L = page.envelope()?;
    list.set_items(items);
    Ok(list)
}
