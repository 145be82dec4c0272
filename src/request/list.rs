//! Listing a collection.

use super::{
    Call, Items, Response,
    macros::{calls, plain_builder},
    negotiate::METADATA_LIST,
};
use crate::{
    Result,
    codec::{Sink, json},
    model::{ItemList, ObjectList, PartialObjectMetadata, table::Table},
};

plain_builder! {
    /// Lists or watches a collection. `L` is the list's type, such as `V1PodList`.
    #[must_use = "a builder sends nothing until `.call()`, `.iter()` or `.watch()`"]
    List<L>
}

impl<L: ItemList> List<L> {
    calls! {
        /// Sends one request and returns its list: the whole collection, or one page if `limit` is set.
        L; |call| send(call)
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

    /// Asks for the server's own columns, which are what `kubectl get` prints. See [`table`](crate::table).
    pub fn table(self) -> List<Table> {
        List::of(self.call.ask_for_table())
    }

    fn finish(self) -> Call {
        self.call.expecting_list()
    }
}

impl List<Table> {
    /// What each row has of its object: `Metadata`, which is the default, or the whole `Object`.
    pub fn include_object(mut self, value: impl Into<String>) -> Self {
        let value = value.into();
        if value == "None" {
            self.call.refuse("rows are told apart by their metadata, so it cannot be left out");
        }
        self.call.set("includeObject", value);
        self
    }
}

fn send<L: ItemList>(mut call: Call) -> Result<Response<L>> {
    let mut items = Vec::new();
    let Response { data: envelope, status, headers } = read_list(&mut call, &mut items)?;
    // By way of text, so that the program needs no second instance of the decoder.
    let mut list: L = json::parse(&call, &envelope)?;
    list.set_items(items);
    Ok(Response { data: list, status, headers })
}

/// Puts the items into `sink`, and returns the rest of the list as JSON.
fn read_list(call: &mut Call, sink: &mut dyn Sink) -> Result<Response<Vec<u8>>> {
    call.prefer_protobuf(sink.schema());
    loop {
        let outcome = call.exchange(&mut |headers, body| {
            // An earlier try may have left some.
            while sink.discard() {}
            let mut page = call.whole_list(headers, body);
            while page.next_item(sink)? {}
            page.envelope()
        });
        if !outcome.as_ref().is_err_and(|error| call.fall_back_to_json(error)) {
            return outcome;
        }
    }
}
