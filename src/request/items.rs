//! Every object of a collection, through all its pages.

use std::{
    collections::HashSet,
    fmt,
    hash::{BuildHasher, RandomState},
    iter::FusedIterator,
    marker::PhantomData,
};

use super::Call;
use crate::{
    Error, Result,
    codec::{Page, Sink},
    model::{Object, sealed::Identity},
};

const DEFAULT_PAGE_SIZE: u32 = 500;

/// How often in a row a page may break off without giving a new object.
const FRUITLESS_TRIES: u32 = 3;

/// The objects of a collection, from [`List::iter`](super::List::iter). It ends after its first error,
/// unless that is one to [skip](Self::skip_undecodable).
///
/// A page that breaks off is asked for again, and a continue token that has expired is replaced by the one
/// that the server offers. No object is yielded twice. After either, the objects are no longer all from one
/// moment: a later one may be newer than an earlier one.
#[must_use = "nothing is listed until the iterator is used"]
pub struct Items<T> {
    pager: Pager,
    item: PhantomData<fn() -> T>,
}

impl<T: Object> Items<T> {
    pub(super) fn new(mut call: Call) -> Self {
        call.prefer_protobuf(T::as_model().map(|model| model.schema));
        if call.get("limit").is_none() {
            call.set("limit", DEFAULT_PAGE_SIZE.to_string());
        }
        let pager = Pager {
            call,
            page: None,
            is_done: false,
            hasher: RandomState::new(),
            yielded_from_page: Vec::new(),
            yielded_before_cut: HashSet::new(),
            fruitless_tries: 0,
            on_undecodable: None,
        };
        Self { pager, item: PhantomData }
    }

    /// Goes on past each object that does not fit `T`, and gives its error to `report`.
    ///
    /// [`Error::undecodable_object`] tells which object it is. Any other error still ends the iterator.
    pub fn skip_undecodable(mut self, report: impl FnMut(Error) + Send + 'static) -> Self {
        self.pager.on_undecodable = Some(Box::new(report));
        self
    }
}

impl<T: Object> Iterator for Items<T> {
    type Item = Result<T>;

    fn next(&mut self) -> Option<Result<T>> {
        let mut decoded = Vec::new();
        self.pager.advance(&mut decoded).map(|()| decoded.pop()).transpose()
    }
}

impl<T: Object> FusedIterator for Items<T> {}

impl<T> fmt::Debug for Items<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Items({})", self.pager.call)
    }
}

struct Pager {
    /// The request for the current page.
    call: Call,
    page: Option<Box<dyn Page>>,
    is_done: bool,
    /// Objects are remembered by a hash of namespace and name: 8 bytes each, however large the page.
    hasher: RandomState,
    yielded_from_page: Vec<u64>,
    /// Kept to the end: on a second try, new objects can push these to a later page.
    yielded_before_cut: HashSet<u64>,
    fruitless_tries: u32,
    on_undecodable: Option<Box<dyn FnMut(Error) + Send>>,
}

impl Pager {
    /// Puts the next object into `sink`, unless there is none.
    fn advance(&mut self, sink: &mut dyn Sink) -> Result<()> {
        while !self.is_done {
            let step = match self.page.as_mut().map(|page| page.next_item(sink)) {
                None => self.open_page(),
                Some(Ok(true)) if self.is_new(&sink.last_identity()) => break,
                Some(Ok(true)) => {
                    sink.discard();
                    Ok(())
                }
                Some(Ok(false)) => self.turn_page(),
                Some(Err(error)) if error.undecodable_object().is_some() => self.skip(error),
                Some(Err(error)) => self.reopen_page(error),
            };
            step.inspect_err(|_| (self.is_done, self.page) = (true, None))?;
        }
        Ok(())
    }

    fn skip(&mut self, error: Error) -> Result<()> {
        let is_new = error.undecodable_object().is_some_and(|object| self.is_new(&object.into()));
        match &mut self.on_undecodable {
            Some(report) if is_new => report(error),
            Some(_) => {}
            None => return Err(error),
        }
        Ok(())
    }

    fn open_page(&mut self) -> Result<()> {
        match self.call.open() {
            Ok(body) => self.page = Some(self.call.page(body.0)),
            Err(error) if self.call.fall_back_to_json(&error) => {}
            Err(error) => {
                let expired = error.api_status().filter(|_| error.status() == Some(410));
                let token = expired.map(|status| status.metadata().continue_()).unwrap_or_default();
                if token.is_empty() || !self.may_try_again() {
                    return Err(error);
                }
                log::info!("{}: the continue token expired; going on from a newer version", self.call);
                self.continue_from(token);
            }
        }
        Ok(())
    }

    fn is_new(&mut self, identity: &Identity<'_>) -> bool {
        let key = self.hasher.hash_one((identity.namespace, identity.name));
        let is_new = !self.yielded_before_cut.contains(&key);
        if is_new {
            self.yielded_from_page.push(key);
            self.fruitless_tries = 0;
        }
        is_new
    }

    fn turn_page(&mut self) -> Result<()> {
        let metadata = self.page.take().map(|page| page.metadata()).transpose()?.unwrap_or_default();
        self.yielded_from_page.clear();
        self.fruitless_tries = 0;
        match metadata.continue_() {
            "" => self.is_done = true,
            token if self.call.get("continue") == Some(token) => {
                return Err(Error::decode(format_args!(
                    "{}: the server sends the same page again",
                    self.call
                )));
            }
            token => self.continue_from(token),
        }
        Ok(())
    }

    fn continue_from(&mut self, token: &str) {
        self.call.set("continue", token.into());
        // The token holds the version, and the server refuses both together.
        self.call.take("resourceVersion");
        self.call.take("resourceVersionMatch");
    }

    /// After a cut, or protobuf that needs JSON. The server gives up on a reply after a minute, so a caller that
    /// is slow over each item gets here too.
    fn reopen_page(&mut self, error: Error) -> Result<()> {
        // Objects without names, which some aggregated APIs send, could not be told apart on a second try.
        let nameless = self.yielded_from_page.contains(&self.hasher.hash_one(("", "")));
        let fell_back = self.call.fall_back_to_json(&error);
        if nameless || !(fell_back || matches!(error, Error::Connection(_)) && self.may_try_again()) {
            return Err(error);
        }
        if !fell_back {
            log::info!("{error}; asking for the page again");
        }
        self.page = None;
        self.yielded_before_cut.extend(self.yielded_from_page.drain(..));
        Ok(())
    }

    fn may_try_again(&mut self) -> bool {
        self.fruitless_tries += 1;
        self.fruitless_tries <= FRUITLESS_TRIES
    }
}
