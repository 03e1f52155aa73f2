//! YAML as a tree whose scalars map back to their bytes. Only this module knows the parser.

mod node;
mod scalar;

use std::ops::Range;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{MAX_NESTING, SourceFile, Span};

pub use node::{Node, Type};

/// How many nodes the aliases of one file may stand for, so that no walk needs its own budget.
const MAX_ALIASED_NODES: usize = 1_000_000;

#[derive(Debug)]
pub enum Error {
    Syntax {
        span: Span,
        message: String,
    },
    /// The text may be valid, but lies beyond a limit.
    Limit {
        span: Span,
        message: String,
    },
}

/// The documents of a file. An alias shares its anchor's node, and merge keys are applied.
pub fn parse(file: &SourceFile) -> Result<Vec<Node>, Error> {
    let options = granit_parser::options! { emit_comments: false };
    let mut builder = Builder::default();
    for event in Parser::new_from_str_with_options(&file.text, options) {
        let (event, place) = event.map_err(|error| {
            let start = file.text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
            let span = file.span(start..file.text.ceil_char_boundary(start + 1));
            match error.kind() {
                ErrorKind::RecursionLimitExceeded => too_deep(span),
                _ => Error::Syntax { span, message: error.info() },
            }
        })?;
        builder.accept(file, event, place.byte_range().unwrap_or_default())?;
    }
    Ok(builder.documents)
}

fn too_deep(span: Span) -> Error {
    let message = format!("the YAML is nested deeper than the limit of {MAX_NESTING} levels");
    Error::Limit { span, message }
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Collection>,
    /// Only finished nodes have an entry, which rules out cycles.
    anchors: FxHashMap<usize, (Node, Extent)>,
    aliased_nodes: usize,
}

struct Collection {
    start: usize,
    anchor: usize,
    children: Vec<Node>,
    extent: Extent,
}

/// The size of a node once its aliases are expanded.
#[derive(Clone, Copy)]
struct Extent {
    nodes: usize,
    depth: usize,
}

impl Extent {
    const LEAF: Self = Self { nodes: 1, depth: 1 };
}

impl Builder {
    fn accept(
        &mut self,
        file: &SourceFile,
        event: Event,
        range: Range<usize>,
    ) -> Result<(), Error> {
        let span = file.span(range.clone());
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_typed = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                let value = if is_typed && range.is_empty() { "" } else { &value };
                let kind = if is_typed { Type::of_plain(value) } else { Type::String };
                let node = Node::scalar(kind, scalar::align(file, range, value, style), span);
                self.add(node, Extent::LEAF, anchor_id);
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.check_depth(1, span)?;
                self.open.push(Collection {
                    start: range.start,
                    anchor: anchor_id,
                    children: Vec::new(),
                    extent: Extent::LEAF,
                });
            }
            Event::SequenceEnd { .. } => self.close(span, Node::list),
            Event::MappingEnd { .. } => self.close(span, mapping),
            Event::Alias { anchor_id, .. } => self.add_alias(anchor_id, span)?,
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, end: Span, make: fn(Vec<Node>, Span) -> Node) {
        if let Some(Collection { start, anchor, children, extent }) = self.open.pop() {
            let start = Span::new(end.file, start..start);
            let span = start.cover(children.last().map_or(end, Node::span));
            self.add(make(children, Span { start: start.start, ..span }), extent, anchor);
        }
    }

    fn add_alias(&mut self, anchor: usize, span: Span) -> Result<(), Error> {
        let Some((node, extent)) = self.anchors.get(&anchor).cloned() else {
            return Err(Error::Syntax { span, message: "an alias refers to itself".to_owned() });
        };
        self.check_depth(extent.depth, span)?;
        self.aliased_nodes += extent.nodes;
        if self.aliased_nodes > MAX_ALIASED_NODES {
            let message = format!("the YAML aliases exceed the limit of {MAX_ALIASED_NODES} nodes");
            return Err(Error::Limit { span, message });
        }
        self.add(node, extent, 0);
        Ok(())
    }

    fn check_depth(&self, added: usize, span: Span) -> Result<(), Error> {
        if self.open.len() + added <= MAX_NESTING { Ok(()) } else { Err(too_deep(span)) }
    }

    /// The parser numbers anchors from 1.
    fn add(&mut self, node: Node, extent: Extent, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), extent));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.children.push(node);
                parent.extent.nodes += extent.nodes;
                parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
            }
            None => self.documents.push(node),
        }
    }
}

/// Pairs keys with values. A mapping's own keys win over merged ones, and earlier merges over later.
fn mapping(children: Vec<Node>, span: Span) -> Node {
    let mut entries = Vec::with_capacity(children.len() / 2);
    let mut merged = Vec::new();
    let mut children = children.into_iter();
    while let (Some(key), Some(value)) = (children.next(), children.next()) {
        if key.as_str() == "<<" {
            merged.extend(value.one_or_many().iter().flat_map(Node::entries).cloned());
        } else {
            entries.push((key, value));
        }
    }
    if !merged.is_empty() {
        let mut taken: FxHashSet<_> =
            entries.iter().map(|(key, _)| key.as_str().to_owned()).collect();
        merged.retain(|(key, _)| taken.insert(key.as_str().to_owned()));
        entries.splice(0..0, merged);
    }
    Node::map(entries, span)
}

#[cfg(test)]
mod tests;
