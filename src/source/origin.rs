//! Where a piece of text was written, by whom, and how it reached a command.

use std::sync::Arc;

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    pub author: Author,
    /// The text was read from `span`, not computed there as the value of `$CC` is. Lengths cannot
    /// tell the two apart, since a value may be as long as its variable's name.
    pub(super) is_copy: bool,
    /// The last hop on the way from `span` to the command.
    pub(super) last_hop: Option<Arc<(Hop, Origin)>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Author {
    /// Written in a place that the user edits.
    User,
    /// Added by an action or a packaging tool. The span is the place that calls it.
    Fixed,
    /// Composed by a driver because of these flags of its own. The span is in the driver.
    Driver(Arc<[Flag]>),
}

/// One step on a text's way to a command. The span is where it was substituted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hop {
    pub passage: Passage,
    pub name: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passage {
    /// A variable that always holds this text.
    Variable,
    /// An assignment or expression that only some ways through the script take.
    Branch,
    /// One leg of a matrix.
    Matrix,
    /// An input of a reusable workflow, action or template.
    Input,
    /// An argument of a script or function, or a variable that its caller set.
    Argument,
}

impl Origin {
    pub fn new(span: Span, author: Author) -> Self {
        Self { span, author, is_copy: false, last_hop: None }
    }

    pub fn user(span: Span) -> Self {
        Self::new(span, Author::User)
    }

    /// For the user's text as a reader decodes it from `span`.
    pub fn copy(span: Span) -> Self {
        Self { is_copy: true, ..Self::user(span) }
    }

    pub fn is_users(&self) -> bool {
        self.author == Author::User
    }

    /// Whether a text of this length maps to the span byte for byte.
    pub(super) fn maps_bytes(&self, length: usize) -> bool {
        self.is_copy && self.span.range().len() == length
    }

    pub fn through(&self, hop: Hop) -> Self {
        Self { last_hop: Some(Arc::new((hop, self.clone()))), ..self.clone() }
    }

    pub fn came_through(&self, passage: Passage) -> bool {
        self.hops().any(|hop| hop.passage == passage)
    }

    /// The hops from the command back to where the text is written.
    pub fn hops(&self) -> impl Iterator<Item = &Hop> {
        std::iter::successors(self.last_hop.as_deref(), |(_, earlier)| earlier.last_hop.as_deref())
            .map(|(hop, _)| hop)
    }
}

/// A flag as a finding names it: one that was given, or one whose absence matters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flag {
    /// As typed, without its value: `--parallel`, `-DUSE_GPU`, or `USE_GPU` in a preset.
    pub name: String,
    pub value: Option<String>,
    /// The value stands in words of its own, not after a `=`.
    pub value_is_apart: bool,
    pub stance: Stance,
    /// Where the name is written. `None` for an absent flag.
    pub origin: Option<Origin>,
    /// Where the value is written, which may be another place: a matrix entry, a variable.
    pub value_origin: Option<Origin>,
    /// The options through which it acts, nearest first: `enable_pybind` for a wheel.
    pub through: Vec<String>,
}

/// What a flag asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    On,
    Off,
    /// A value other than on or off.
    Value,
    Absent,
}

impl Flag {
    pub fn given(name: impl Into<String>, stance: Stance, origin: Option<Origin>) -> Self {
        Self {
            name: name.into(),
            value: None,
            value_is_apart: false,
            stance,
            origin,
            value_origin: None,
            through: Vec::new(),
        }
    }

    pub fn absent(name: impl Into<String>) -> Self {
        Self::given(name, Stance::Absent, None)
    }

    pub fn with_value(self, value: &super::Text) -> Self {
        Self { value: Some(value.to_string()), value_origin: value.origin(), ..self }
    }

    pub fn span(&self) -> Option<Span> {
        self.origin.as_ref().map(|origin| origin.span)
    }

    pub fn is_users(&self) -> bool {
        self.origin.as_ref().is_some_and(Origin::is_users)
    }

    /// Where the value is written, if the user wrote it.
    pub fn users_value(&self) -> Option<&Origin> {
        self.value_origin.as_ref().filter(|origin| origin.is_users())
    }

    /// That place, or else the name's.
    pub fn value_span(&self) -> Option<Span> {
        self.users_value().map(|origin| origin.span).or(self.span())
    }

    /// The driver's own flags, if a driver composed this one.
    pub fn causes(&self) -> Option<&[Flag]> {
        match &self.origin.as_ref()?.author {
            Author::Driver(causes) => Some(causes),
            Author::User | Author::Fixed => None,
        }
    }
}
