//! What a host or a tool finds wrong in the grammar that it reads. Rules put it into words.

use super::{Flaw, Severity, spelt};
use crate::source::{Flag, Span, Text};

/// No stage reads the clauses `reason`, `remedy` and `consequence`. They hold what only one tool
/// knows, and a rule sets them into its own sentences.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub flaw: Flaw,
    /// The text at fault, as a message shows it.
    pub subject: String,
    /// The place to edit. Without one, there is no finding.
    pub span: Option<Span>,
    /// What the real tool does about it.
    pub severity: Severity,
    /// The option concerned, as it was typed.
    pub name: Option<String>,
    /// The flag whose author answers for the fault. Without one, it stands whoever wrote the text.
    pub flag: Option<Flag>,
    /// The text that was likely meant. An empty one asks for a removal.
    pub meant: Option<String>,
    /// The bytes that a fix may replace by it.
    pub replaces: Option<Span>,
    pub related: Vec<(Related, Span)>,
    pub reason: Option<String>,
    pub remedy: Option<String>,
    pub consequence: Option<&'static str>,
}

/// How another place takes part in a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Related {
    OtherFlag,
    FirstCopy,
    Winner,
    Declaration,
    Requirement,
    Pin,
    /// One link of a cycle.
    Link,
    Lost,
    /// The last word that a command gets.
    End,
    /// The project or a config adds a compiler's flag here.
    Added,
    /// The tool gives the variable a value here.
    Filled,
    Policies,
    Build,
    /// The project stops here, with these words if it has any.
    Refusal(String),
}

impl Fault {
    /// A fault at which the real tool stops, until the caller says more.
    pub fn new(
        flaw: impl Into<Flaw>,
        span: impl Into<Option<Span>>,
        subject: impl ToString,
    ) -> Self {
        Self {
            flaw: flaw.into(),
            subject: subject.to_string(),
            span: span.into(),
            severity: Severity::Error,
            name: None,
            flag: None,
            meant: None,
            replaces: None,
            related: Vec::new(),
            reason: None,
            remedy: None,
            consequence: None,
        }
    }

    pub fn in_text(flaw: impl Into<Flaw>, text: &Text) -> Self {
        Self::new(flaw, text.span(), text)
    }

    /// In a flag's name.
    pub fn in_flag(flaw: impl Into<Flaw>, flag: &Flag) -> Self {
        Self::new(flaw, flag.span(), &flag.name).of(flag)
    }

    /// In a flag together with its value.
    pub fn in_setting(flaw: impl Into<Flaw>, flag: &Flag) -> Self {
        Self::new(flaw, flag.span(), spelt(flag)).of(flag)
    }

    /// In a flag's value, which is shown at the name if the user wrote only that.
    pub fn in_value(flaw: impl Into<Flaw>, flag: &Flag) -> Self {
        Self::new(flaw, flag.value_span(), flag.value.as_ref().unwrap_or(&flag.name)).of(flag)
    }

    pub fn of(self, flag: &Flag) -> Self {
        Self { flag: Some(flag.clone()), ..self.named(&flag.name) }
    }

    pub fn named(self, name: impl ToString) -> Self {
        Self { name: Some(name.to_string()), ..self }
    }

    pub fn showing(self, subject: impl ToString) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// The real tool goes on.
    pub fn tolerated(self) -> Self {
        self.severity(Severity::Warning)
    }

    pub fn meant(self, meant: Option<impl ToString>, replaces: Option<Span>) -> Self {
        Self { meant: meant.map(|meant| meant.to_string()), replaces, ..self }
    }

    pub fn with(mut self, part: Related, span: impl Into<Option<Span>>) -> Self {
        self.related.extend(span.into().map(|span| (part, span)));
        self
    }

    pub fn because(self, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..self }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub fn so(self, consequence: &'static str) -> Self {
        Self { consequence: Some(consequence), ..self }
    }
}
