//! Builds the JSON value of one YAML document from the parser's events.

use std::{
    borrow::Cow,
    collections::HashMap,
    io::{BufReader, Chain, Read},
};

use libyaml_safer::{Encoding, EventData, Parser, ScalarStyle};
use serde_json::{Map, Value};

use super::{
    budget::{self, Budget, MAX_DEPTH},
    fault::{Fault, NO_BREAK_SPACE},
    marker,
    scalar::Scalar,
};

const CORE_TAG: &str = "tag:yaml.org,2002:";
const SCALAR_TAGS: [&str; 7] = ["str", "int", "float", "bool", "null", "binary", "timestamp"];

/// `alias_room` is how much more the aliases of the file may expand to.
pub(super) fn value(text: &str, budget: &mut Budget, alias_room: &mut usize) -> Result<Value, Fault> {
    let marked = marker::mark(text, budget)?;
    // As in kubectl, a block scalar on an unfinished last line ends with a line break. The parser needs one too.
    let ending = if text.ends_with('\n') { "" } else { "\n" };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // The parser decodes a whole buffer at once, so small buffers keep its memory low.
    parser.set_input(BufReader::new(marked.as_bytes().chain(ending.as_bytes())));
    let is_marked = matches!(marked, Cow::Owned(_));
    Builder { parser, text, is_marked, line: 1, anchors: HashMap::new(), deepest: 0, budget, alias_room }
        .document()
}

struct Builder<'a> {
    parser: Parser<BufReader<Chain<&'a [u8], &'a [u8]>>>,
    text: &'a str,
    is_marked: bool,
    /// Of the last event.
    line: usize,
    /// `None` while the anchor's own node is being read.
    anchors: HashMap<String, Option<Anchored>>,
    /// The greatest depth reached inside the node that is being read.
    deepest: usize,
    budget: &'a mut Budget,
    alias_room: &'a mut usize,
}

struct Anchored {
    node: Node,
    cost: usize,
    /// How many levels of lists and mappings it has.
    height: usize,
}

#[derive(Clone)]
enum Node {
    /// As written without quotes or a tag.
    Plain(String),
    Scalar(Scalar),
    Collection(Value),
}

impl Builder<'_> {
    fn document(&mut self) -> Result<Value, Fault> {
        let value = loop {
            match self.next()? {
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => {}
                EventData::StreamEnd => return Ok(Value::Null),
                event => break self.value(event, 0)?,
            }
        };
        self.next()?;
        match self.next() {
            Ok(EventData::StreamEnd) => Ok(value),
            _ => Err(Fault::new("more text follows the end of this document; put `---` before it", 1)),
        }
    }

    fn next(&mut self) -> Result<EventData, Fault> {
        let event = self.parser.parse().map_err(|error| Fault::from_yaml(&error, self.text))?;
        self.line = event.start_mark.line as usize + 1;
        Ok(event.data)
    }

    fn fault(&self, problem: &str) -> Fault {
        Fault::new(problem, self.line)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.budget.spend(bytes).map_err(|fault| fault.at(self.line))
    }

    fn reach(&mut self, depth: usize) -> Result<(), Fault> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH { Err(Fault::too_deep().at(self.line)) } else { Ok(()) }
    }

    fn value(&mut self, event: EventData, depth: usize) -> Result<Value, Fault> {
        let scalar = match self.node(event, depth)? {
            Node::Collection(value) => return Ok(value),
            Node::Plain(text) => Scalar::plain(text),
            Node::Scalar(scalar) => scalar,
        };
        scalar.into_value().ok_or_else(|| self.fault("JSON has no infinity or NaN; put the value in quotes"))
    }

    /// `None` for the merge key.
    fn key(&mut self, event: EventData, depth: usize) -> Result<Option<String>, Fault> {
        let opens = matches!(event, EventData::SequenceStart { .. } | EventData::MappingStart { .. });
        let line = self.line;
        let scalar = match self.node(event, depth) {
            Err(fault) if fault.is_limit() || !opens => return Err(fault),
            Err(_) | Ok(Node::Collection(_)) => {
                let problem = "a key is a list or a mapping; is this a template that was not rendered?";
                return Err(Fault::new(problem, line));
            }
            Ok(Node::Plain(text)) if text == "<<" => return Ok(None),
            Ok(Node::Plain(text)) if text.starts_with(NO_BREAK_SPACE) => {
                return Err(self.fault("a key is indented with no-break spaces (U+00A0); use plain ones"));
            }
            Ok(Node::Plain(text)) => Scalar::plain(text),
            Ok(Node::Scalar(scalar)) => scalar,
        };
        scalar.into_key().map(Some).ok_or_else(|| self.fault("a key is null; put it in quotes"))
    }

    /// `depth` is how many lists and mappings are around it.
    fn node(&mut self, mut event: EventData, depth: usize) -> Result<Node, Fault> {
        let anchor = match &mut event {
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchor.take(),
            _ => None,
        };
        let Some(name) = anchor else { return self.content(event, depth) };
        self.spend(budget::DOCUMENT + name.len())?;
        self.anchors.insert(name.clone(), None);
        let (used, deepest) = (self.budget.used(), std::mem::replace(&mut self.deepest, depth));
        let node = self.content(event, depth)?;
        let (cost, height) = (self.budget.used() - used, self.deepest - depth);
        self.deepest = self.deepest.max(deepest);
        // If the node redefines this anchor inside itself, that later definition wins.
        if self.anchors.get(&name).is_some_and(Option::is_none) {
            self.spend(cost)?;
            self.anchors.insert(name, Some(Anchored { node: node.clone(), cost, height }));
        }
        Ok(node)
    }

    fn content(&mut self, event: EventData, depth: usize) -> Result<Node, Fault> {
        self.spend(budget::VALUE)?;
        match event {
            EventData::Scalar { tag, value, style, .. } => self.scalar(tag.as_deref(), value, style),
            EventData::Alias { anchor } => self.alias(&anchor, depth),
            EventData::SequenceStart { tag, .. } | EventData::MappingStart { tag, .. }
                if scalar_tag(tag.as_deref()).is_some() =>
            {
                Err(self.fault("a value does not fit its tag"))
            }
            EventData::SequenceStart { .. } => self.list(depth + 1).map(Node::Collection),
            EventData::MappingStart { .. } => self.mapping(depth + 1).map(Node::Collection),
            _ => Err(self.fault("did not find expected node content")),
        }
    }

    fn scalar(&mut self, tag: Option<&str>, mut text: String, style: ScalarStyle) -> Result<Node, Fault> {
        if self.is_marked {
            text = marker::unmark(text).ok_or_else(|| self.fault("a tag needs a space after it"))?;
        }
        text.shrink_to_fit();
        self.spend(budget::STRING + text.len())?;
        if let Some(tag) = scalar_tag(tag) {
            let scalar =
                Scalar::tagged(tag, text).ok_or_else(|| self.fault("a value does not fit its tag"))?;
            return Ok(Node::Scalar(scalar));
        }
        let is_typed = tag.is_none_or(|tag| tag.strip_prefix(CORE_TAG) == Some("merge"));
        Ok(if is_typed && style == ScalarStyle::Plain {
            Node::Plain(text)
        } else {
            Node::Scalar(Scalar::Text(text))
        })
    }

    fn alias(&mut self, name: &str, depth: usize) -> Result<Node, Fault> {
        let Anchored { node, cost, height } = match self.anchors.get(name) {
            None => return Err(self.fault("an alias names no earlier anchor of this document")),
            // An alias inside its own anchor would nest without end.
            Some(None) => return Err(Fault::too_deep().at(self.line)),
            Some(Some(anchored)) => anchored,
        };
        let too_large = || Fault::limit("the aliases expand to more than the limit of 64 MiB").at(self.line);
        *self.alias_room = self.alias_room.checked_sub(*cost).ok_or_else(too_large)?;
        self.budget.spend(*cost).map_err(|fault| fault.at(self.line))?;
        let node = node.clone();
        self.reach(depth + height).map(|()| node)
    }

    fn list(&mut self, depth: usize) -> Result<Value, Fault> {
        self.reach(depth)?;
        let mut items = Vec::new();
        loop {
            let event = self.next()?;
            if event == EventData::SequenceEnd {
                return Ok(items.into());
            }
            self.spend(if items.is_empty() { budget::LIST } else { 0 })?;
            items.push(self.value(event, depth)?);
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, Fault> {
        self.reach(depth)?;
        let mut fields = Map::new();
        loop {
            let event = self.next()?;
            if event == EventData::MappingEnd {
                return Ok(fields.into());
            }
            self.spend(if fields.is_empty() { budget::MAPPING } else { 0 })?;
            let (key, line) = (self.key(event, depth)?, self.line);
            let value = self.next().and_then(|event| self.value(event, depth))?;
            match key {
                Some(key) => drop(fields.insert(key, value)),
                None => merge(&mut fields, value).map_err(|problem| Fault::new(problem, line))?,
            }
        }
    }
}

/// The name of a tag that gives a scalar its type. Under any other tag a scalar is text.
fn scalar_tag(tag: Option<&str>) -> Option<&str> {
    tag?.strip_prefix(CORE_TAG).filter(|name| SCALAR_TAGS.contains(name))
}

/// Unlike in the YAML standard, merged keys replace those written before the `<<`.
fn merge(fields: &mut Map<String, Value>, merged: Value) -> Result<(), &'static str> {
    let mappings = if let Value::Array(mappings) = merged { mappings } else { vec![merged] };
    for mapping in mappings.into_iter().rev() {
        let Value::Object(mapping) = mapping else {
            return Err("`<<` takes a mapping or a list of mappings");
        };
        fields.extend(mapping);
    }
    Ok(())
}
