//! The state machine behind watches, waits and informers: list, watch, recover.

use std::{
    collections::VecDeque,
    fmt, mem, thread,
    time::{Duration, Instant},
};

use super::{
    Stopper,
    events::{Event, Events},
    known::{Difference, Known},
    listing::Listing,
    recovery::{Recovery, is_version_lost},
    requests::{Requests, Start},
    stack::Stack,
};
use crate::{
    Error, Result,
    request::{Call, json},
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Added,
    Modified,
    Deleted,
}

pub(crate) enum Step {
    /// The object is on top of the stack, for the caller to take.
    Change(Change),
    /// The changes so far add up to a whole list.
    Listed,
    /// A failure that the reflector will try to outlast.
    Setback(Error),
    /// A failure that will not pass by itself. Only an endless reflector goes on after it.
    Failed(Error),
}

/// What is due before anything more is read.
enum Due {
    Step(Step),
    /// A deletion that only a list revealed, with JSON that stands for the object.
    Gone(String),
}

enum State {
    /// The next request goes out after this pause.
    Paused(Duration),
    Listing(Box<Listing>),
    Watching(Box<Events>),
    Ended,
}

/// Where the next request begins.
enum Position {
    /// At the caller's own options, which the server has not yet accepted.
    AsGiven,
    After(String),
    /// No version stands for what has been yielded.
    Unknown,
}

pub(crate) struct Reflector {
    requests: Requests,
    state: State,
    position: Position,
    /// `None` if the caller asked only for changes, so that there is no state to compare a list with.
    known: Option<Known>,
    due: VecDeque<Due>,
    recovery: Recovery,
    never_gives_up: bool,
}

impl Reflector {
    pub(super) fn new(call: Call) -> Self {
        let requests = Requests::new(call);
        let start = requests.start();
        Self {
            requests,
            state: State::Paused(Duration::ZERO),
            position: if start == Start::List { Position::Unknown } else { Position::AsGiven },
            known: (start != Start::Changes).then(Known::default),
            due: VecDeque::new(),
            recovery: Recovery::new(),
            never_gives_up: false,
        }
    }

    /// A reflector that begins with a list, whatever the options say, and goes on after [`Step::Failed`].
    pub(crate) fn endless(call: Call) -> Self {
        let mut reflector = Self::new(call);
        (reflector.position, reflector.known) = (Position::Unknown, Some(Known::default()));
        (reflector.requests.time_limit, reflector.never_gives_up) = (None, true);
        reflector
    }

    /// A reflector that ends after `time_limit`, and keeps its objects' JSON for [`body`](Self::body).
    pub(super) fn for_wait(call: Call, time_limit: Duration) -> Self {
        let mut reflector = Self::new(call);
        reflector.requests.time_limit = Some(time_limit);
        reflector.known.iter_mut().for_each(Known::keep_bodies);
        reflector
    }

    pub(super) fn body(&self, name: &str) -> Option<&str> {
        self.known.as_ref()?.body(name)
    }

    pub(crate) fn stopper(&self) -> &Stopper {
        &self.requests.stopper
    }

    pub(crate) fn resource_version(&self) -> Option<&str> {
        match &self.position {
            _ if matches!(self.due.front(), Some(Due::Gone(_) | Due::Step(Step::Change(_)))) => None,
            Position::AsGiven => self.requests.given_version(),
            Position::After(version) => Some(version.as_str()).filter(|version| !version.is_empty()),
            Position::Unknown => None,
        }
    }

    /// Blocks until there is something to tell. `None` once stopped, out of time or failed.
    pub(crate) fn next(&mut self, stack: &mut dyn Stack) -> Option<Step> {
        while !self.stopper().is_stopped() || self.holds_event() {
            let outcome = match self.due.pop_front() {
                Some(Due::Step(step)) => return Some(step),
                Some(Due::Gone(text)) => match stack.push_json(&text) {
                    Ok(()) => return Some(Step::Change(Change::Deleted)),
                    Err(error) => Err(json::undecodable(&self.requests.call, &text, &error)),
                },
                None => match mem::replace(&mut self.state, State::Ended) {
                    State::Paused(pause) => self.connect(pause),
                    State::Listing(listing) => self.read_item(listing, stack),
                    State::Watching(events) => self.read_event(events, stack),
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
        matches!(self.state, State::Watching(_)) && !self.due.is_empty()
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
                return self.advance(Box::new(listing));
            }
            (Position::Unknown, None) => {
                return Err(Error::failed(format_args!(
                    "{self}: the watch broke before the server named a version, so changes may have been missed"
                )));
            }
        };
        self.recovery.connected();
        Ok(State::Watching(Box::new(events)))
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

    fn read_item(&mut self, mut listing: Box<Listing>, stack: &mut dyn Stack) -> Result<State> {
        if let (Some(page), Some(known)) = (listing.push_item(stack)?, &mut self.known) {
            let added = Due::Step(Step::Change(Change::Added));
            match known.record(stack, page.item_text(), page.item_kind()) {
                Difference::None => stack.discard(),
                Difference::New => self.due.push_back(added),
                Difference::Changed => self.due.push_back(Due::Step(Step::Change(Change::Modified))),
                Difference::Replaces(old) => self.due.extend([Due::Gone(old), added]),
            }
        }
        // Looking ahead makes the list's version known as its last object is handed over.
        self.advance(listing)
    }

    fn advance(&mut self, mut listing: Box<Listing>) -> Result<State> {
        let Some(version) = listing.advance(&self.requests)? else {
            return Ok(State::Listing(listing));
        };
        self.due.extend(self.known.iter_mut().flat_map(Known::sweep).map(Due::Gone));
        self.due.push_back(Due::Step(Step::Listed));
        self.position = Position::After(version);
        self.recovery.disconnected();
        Ok(State::Paused(Duration::ZERO))
    }

    fn read_event(&mut self, mut events: Box<Events>, stack: &mut dyn Stack) -> Result<State> {
        match events.next(stack)? {
            Some(Event::Bookmark(version)) => self.move_to(&version),
            Some(Event::Change(change, text)) => self.note_change(change, text, stack),
            None => {
                log::debug!(target: "kubernetes", "{self}: the server ended the watch; watching again");
                return Ok(self.pause(None));
            }
        }
        Ok(State::Watching(events))
    }

    fn note_change(&mut self, change: Change, text: &str, stack: &mut dyn Stack) {
        // Initial events are in no order of versions. Only another type of event proves that they are over.
        if change != Change::Added || self.known.is_none() || self.resource_version().is_some() {
            self.move_to(stack.top().resource_version);
        }
        match &mut self.known {
            Some(known) if change == Change::Deleted => known.forget(&stack.top()),
            Some(known) => {
                if matches!(known.record(stack, text, None), Difference::None) {
                    return stack.discard();
                }
            }
            None => {}
        }
        self.due.push_back(Due::Step(Step::Change(change)));
    }

    fn move_to(&mut self, version: &str) {
        if !version.is_empty() && self.resource_version() != Some(version) {
            self.position = Position::After(version.into());
            self.recovery.progressed();
        }
    }

    fn recover(&mut self, error: Error) {
        let may_pass = if is_version_lost(&error) {
            self.known.is_some()
        } else {
            self.recovery.should_retry(&error, matches!(self.position, Position::AsGiven))
        };
        if !may_pass && !self.never_gives_up {
            self.state = State::Ended;
            return self.due.push_back(Due::Step(Step::Failed(error)));
        }
        // Watching from the same version would meet an object that cannot be decoded again and again.
        if is_version_lost(&error) || !may_pass {
            self.position = Position::Unknown;
        }
        let next = if matches!(self.position, Position::Unknown) { "listing" } else { "watching" };
        log::warn!(target: "kubernetes", "{error}; {next} again");
        self.state = self.pause(Some(&error));
        self.due.push_back(Due::Step(if may_pass { Step::Setback(error) } else { Step::Failed(error) }));
    }

    fn pause(&mut self, error: Option<&Error>) -> State {
        // The list named no version, as some aggregated APIs do, so only another list can show what is gone.
        if matches!(&self.position, Position::After(version) if version.is_empty()) {
            self.position = Position::Unknown;
        }
        State::Paused(self.recovery.delay(error))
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
