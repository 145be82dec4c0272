//! The loop behind watches, waits and informers: list, watch, recover. client-go calls it a reflector.

use std::{
    collections::VecDeque,
    fmt, mem, thread,
    time::{Duration, Instant},
};

use super::{
    known::{Difference, Known},
    listing::Listing,
    recovery::{Recovery, is_version_lost},
    requests::{Requests, Start},
    state::{Position, State},
};
use crate::{
    Error, Result,
    codec::{Change, Event, Events, Sink, json},
    model::{reflect::Schema, sealed::SharedColumns},
    request::Call,
    sync::Stopper,
};

pub(crate) enum Step {
    /// The object is the last in the sink, for the caller to take.
    Change(Change),
    /// The changes so far add up to a whole list.
    Listed,
    /// An object that was skipped. The error names it.
    Undecodable(Error),
    /// A transient failure. The reflector tries again.
    Retrying(Error),
    /// Any other failure. Only an informer's reflector goes on after it.
    Failed(Error),
}

/// What must be handed over before anything more is read.
enum Pending {
    Step(Step),
    /// A deletion that came without a usable object, and JSON that stands for that.
    Tombstone(String),
}

pub(crate) struct Reflector {
    requests: Requests,
    state: State,
    position: Position,
    /// `None` if the caller asked only for changes, so that there is no state to compare a list with.
    known: Option<Known>,
    pending: VecDeque<Pending>,
    recovery: Recovery,
    columns: SharedColumns,
    never_gives_up: bool,
    /// Whether an object that does not fit is [`Step::Undecodable`] rather than [`Step::Failed`].
    pub(super) skips_undecodable: bool,
    /// Whether the last step was a deletion that came without its object. To an informer, only the identity of what
    /// stands for that is true.
    pub(crate) is_stand_in: bool,
}

impl Reflector {
    /// `model` is that of the sink that [`next`](Self::next) will be given.
    pub(super) fn new(mut call: Call, model: Option<&'static Schema>) -> Self {
        call.prefer_protobuf(model);
        let requests = Requests::new(call);
        let start = requests.start();
        let mut known = (start != Start::Changes).then(Known::default);
        // A row's cells cannot be made from its identity.
        known.iter_mut().filter(|_| requests.call.is_table).for_each(Known::keep_bodies);
        Self {
            requests,
            state: State::Connecting(Duration::ZERO),
            position: if start == Start::List { Position::Unknown } else { Position::AsGiven },
            known,
            pending: VecDeque::new(),
            recovery: Recovery::new(),
            columns: None,
            never_gives_up: false,
            skips_undecodable: false,
            is_stand_in: false,
        }
    }

    /// Begins with a list, whatever the options say, and goes on after any failure.
    pub(crate) fn for_informer(call: Call, model: Option<&'static Schema>) -> Self {
        let mut reflector = Self::new(call, model);
        (reflector.position, reflector.known) =
            (Position::Unknown, Some(reflector.known.take().unwrap_or_default()));
        reflector.known.iter_mut().for_each(Known::borrow_bodies);
        (reflector.never_gives_up, reflector.skips_undecodable) = (true, true);
        reflector.requests.time_limit = None;
        reflector
    }

    /// Ends after `time_limit`, and keeps its objects' JSON for [`body`](Self::body).
    pub(super) fn for_wait(call: Call, model: Option<&'static Schema>, time_limit: Duration) -> Self {
        let mut reflector = Self::new(call, model);
        reflector.requests.time_limit = Some(time_limit);
        reflector.known.iter_mut().for_each(Known::keep_bodies);
        reflector
    }

    /// Whether the stopper that came with the call has ended it, and not the time limit.
    pub(super) fn was_stopped_by_caller(&self) -> bool {
        self.requests.call.stopper.as_ref().is_some_and(Stopper::is_stopped)
    }

    pub(super) fn body(&self, name: &str) -> Option<&str> {
        self.known.as_ref()?.body(name)
    }

    pub(crate) fn stopper(&self) -> &Stopper {
        &self.requests.stopper
    }

    pub(crate) fn resource_version(&self) -> Option<&str> {
        match &self.position {
            _ if matches!(
                self.pending.front(),
                Some(Pending::Tombstone(_) | Pending::Step(Step::Change(_)))
            ) =>
            {
                None
            }
            Position::AsGiven => self.requests.given_version(),
            Position::After(version) => Some(version.as_str()).filter(|version| !version.is_empty()),
            Position::Unknown => None,
        }
    }

    /// Blocks until there is a step to return. `None` once stopped, out of time or failed.
    pub(crate) fn next(&mut self, sink: &mut dyn Sink) -> Option<Step> {
        self.next_step(sink).inspect(|_| sink.share_columns(&mut self.columns))
    }

    fn next_step(&mut self, sink: &mut dyn Sink) -> Option<Step> {
        while !self.stopper().is_stopped() || self.holds_event() {
            self.is_stand_in = matches!(self.pending.front(), Some(Pending::Tombstone(_)));
            let outcome = match self.pending.pop_front() {
                Some(Pending::Step(step)) => return Some(step),
                Some(Pending::Tombstone(text)) => match json::push(&self.requests.call, &text, sink) {
                    Ok(()) => return Some(Step::Change(Change::Deleted)),
                    Err(error) => Err(error),
                },
                None => match mem::replace(&mut self.state, State::Ended) {
                    State::Connecting(pause) => self.connect(pause),
                    State::Listing(listing) => self.read_item(listing, sink),
                    State::Watching(events) => self.read_event(events, sink),
                    State::Ended => break,
                },
            };
            match outcome {
                Ok(state) => self.state = state,
                Err(_) if self.stopper().is_stopped() => {}
                Err(error) => self.recover(error),
            }
        }
        self.state = State::Ended;
        self.stopper().stop();
        None
    }

    /// An event that has moved the position must be handed over, even if a stop came while it was decoded.
    fn holds_event(&self) -> bool {
        matches!(self.state, State::Watching(_)) && !self.pending.is_empty()
    }

    fn connect(&mut self, pause: Duration) -> Result<State> {
        self.start_timer()?;
        if !self.stopper().sleep(pause) {
            return Ok(State::Ended);
        }
        let events = match (&self.position, &mut self.known) {
            (Position::After(version), _) => self.requests.watch_from(version)?,
            (Position::AsGiven, _) => {
                let events = self.requests.watch_as_given()?;
                let version = self.requests.given_version();
                self.position = version.map_or(Position::Unknown, |version| Position::After(version.into()));
                events
            }
            (Position::Unknown, Some(known)) => {
                known.begin_list();
                let listing = Listing::open(&self.requests)?;
                self.recovery.connected();
                return self.advance(listing);
            }
            (Position::Unknown, None) => {
                return Err(Error::failed(format_args!(
                    "{self}: the watch broke before the server named a version, so changes may have been missed"
                )));
            }
        };
        self.recovery.connected();
        Ok(State::Watching(events))
    }

    /// Only a thread can end every kind of wait on time: for a name, a plugin, a connection or a byte.
    fn start_timer(&mut self) -> Result<()> {
        if let Some(limit) = self.requests.time_limit.take() {
            self.requests.deadline = Instant::now().checked_add(limit);
            let stopper = self.stopper().clone();
            thread::Builder::new().name("watch timer".into()).spawn(move || {
                stopper.sleep(limit);
                stopper.stop();
            })?;
        }
        Ok(())
    }

    fn read_item(&mut self, mut listing: Listing, sink: &mut dyn Sink) -> Result<State> {
        match (listing.page.next_item(sink), &mut self.known) {
            (Ok(true), Some(known)) => {
                let [added, modified] =
                    [Change::Added, Change::Modified].map(Step::Change).map(Pending::Step);
                match known.record(sink, listing.page.item_json(), listing.page.item_kind()) {
                    Difference::None => drop(sink.discard()),
                    Difference::New => self.pending.push_back(added),
                    Difference::Changed => self.pending.push_back(modified),
                    Difference::Replaces(old) => self.pending.extend([Pending::Tombstone(old), added]),
                }
            }
            (Ok(_), _) => {}
            (Err(error), _) => self.skip(Change::Added, error)?,
        }
        // Looking ahead makes the list's version known as its last object is handed over.
        self.advance(listing)
    }

    fn advance(&mut self, mut listing: Listing) -> Result<State> {
        let Some(version) = listing.advance(&self.requests)? else {
            return Ok(State::Listing(listing));
        };
        self.pending.extend(self.known.iter_mut().flat_map(Known::sweep).map(Pending::Tombstone));
        self.pending.push_back(Pending::Step(Step::Listed));
        self.position = Position::After(version);
        self.recovery.disconnected();
        Ok(State::Connecting(Duration::ZERO))
    }

    fn read_event(&mut self, mut events: Box<dyn Events>, sink: &mut dyn Sink) -> Result<State> {
        match events.next(sink)? {
            Some(Event::Bookmark(version)) => self.move_to(&version),
            Some(Event::Change(change, json)) => self.note_change(change, json, sink),
            Some(Event::Undecodable(change, error)) => {
                let version = error.undecodable_object().map(|object| object.resource_version().to_owned());
                self.skip(change, error)?;
                self.move_past(change, &version.unwrap_or_default());
            }
            None => {
                log::debug!(target: "kubernetes", "{self}: the server ended the watch; watching again");
                return Ok(self.pause(None));
            }
        }
        Ok(State::Watching(events))
    }

    fn note_change(&mut self, change: Change, json: Option<&str>, sink: &mut dyn Sink) {
        self.move_past(change, sink.last_identity().resource_version);
        // An object that was skipped so far is new to the caller, and its deletion is nothing to them.
        let change = match &mut self.known {
            None => Some(change),
            Some(known) if change == Change::Deleted => {
                (known.forget(&sink.last_identity()) || !self.skips_undecodable).then_some(change)
            }
            Some(known) => match known.record(sink, json, None) {
                Difference::None => None,
                Difference::New if self.skips_undecodable => Some(Change::Added),
                _ => Some(change),
            },
        };
        match change {
            Some(change) => self.pending.push_back(Pending::Step(Step::Change(change))),
            None => drop(sink.discard()),
        }
    }

    /// Passes over the object that `error` names, or else returns the error.
    fn skip(&mut self, change: Change, error: Error) -> Result<()> {
        let Some(object) = error.undecodable_object().filter(|_| self.skips_undecodable) else {
            return Err(error);
        };
        let known = self.known.as_mut();
        let gone =
            known.and_then(|known| known.record_undecodable(&object.into(), change == Change::Deleted));
        self.pending.push_back(Pending::Step(Step::Undecodable(error)));
        self.pending.extend(gone.map(Pending::Tombstone));
        Ok(())
    }

    fn move_past(&mut self, change: Change, version: &str) {
        // Initial events are in no order of versions. Only another type of event proves that they are over.
        if change != Change::Added
            || self.known.is_none()
            || matches!(&self.position, Position::After(at) if !at.is_empty())
        {
            self.move_to(version);
        }
    }

    fn move_to(&mut self, version: &str) {
        if !version.is_empty() && self.resource_version() != Some(version) {
            self.position = Position::After(version.into());
            self.recovery.progressed();
        }
    }

    fn recover(&mut self, error: Error) {
        if self.requests.call.fall_back_to_json(&error) {
            // Until an object has been handed over, the caller's own request can simply be made again.
            let is_unused = self.known.as_ref().is_some_and(Known::is_empty) && !self.never_gives_up;
            if is_unused
                && matches!(self.position, Position::Unknown)
                && self.requests.start() == Start::InitialEvents
            {
                self.position = Position::AsGiven;
            }
            self.state = State::Connecting(Duration::ZERO);
            return;
        }
        let should_retry = if is_version_lost(&error) {
            self.known.is_some()
        } else {
            self.recovery.should_retry(&error, matches!(self.position, Position::AsGiven))
        };
        if !should_retry && !self.never_gives_up {
            self.state = State::Ended;
            return self.pending.push_back(Pending::Step(Step::Failed(error)));
        }
        // Watching from the same version would meet the same failure again.
        if is_version_lost(&error) || !should_retry {
            self.position = Position::Unknown;
        }
        let next = if matches!(self.position, Position::Unknown) { "listing" } else { "watching" };
        log::warn!(target: "kubernetes", "{error}; {next} again");
        self.state = self.pause(Some(&error));
        self.pending.push_back(Pending::Step(if should_retry {
            Step::Retrying(error)
        } else {
            Step::Failed(error)
        }));
    }

    fn pause(&mut self, error: Option<&Error>) -> State {
        // The list named no version, as some aggregated APIs do, so only another list can show what is gone.
        if matches!(&self.position, Position::After(version) if version.is_empty()) {
            self.position = Position::Unknown;
        }
        State::Connecting(self.recovery.delay(error))
    }
}

/// Also ends the timer's thread.
impl Drop for Reflector {
    fn drop(&mut self) {
        self.stopper().stop();
    }
}

impl fmt::Display for Reflector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.requests.call.fmt(f)
    }
}
