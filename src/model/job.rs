//! Commands, and the ways through the files that hold them.

use std::sync::Arc;

use super::{Context, Fault, Limit, Need, Output, Tool};
use crate::source::{Span, Text, has_unknown};

/// One argument of a command, after quoting and expansion.
pub type Word = Text;

/// One way through a script, workflow or document: one matrix leg, one branch.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// `linux (Debug)`, a preset's or a config's name; empty where the file says it all.
    pub name: String,
    /// What stands for the name in its id, if not the name itself.
    pub key: Option<JobKey>,
    /// What it takes to be true and the plainest way of the same name does not.
    pub assumed: Vec<String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct JobKey {
    /// `linux (type=Debug)`.
    pub brief: String,
    /// With all of its leg and its stage, for jobs that are alike in brief.
    pub full: String,
}

/// Steps are shared, since the ways through a script have most of them in common.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Run(Arc<Invocation>),
    /// The step uses an artifact.
    Needs(Arc<Need>),
    /// The step makes or fetches an artifact with no build flags: `pip wheel`, a download. A job
    /// on a fresh machine begins with one whose build folder is absent.
    Makes(Output),
    /// The step runs something that was not followed, and may make anything.
    Opaque,
    /// A fault in the host's own text.
    Fault(Arc<Fault>),
    /// Text that was not checked, and why: a limit, or a form that flaglint cannot read.
    Unchecked {
        span: Span,
        limit: Arc<Limit>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Invocation {
    pub tool: Tool,
    /// The program's word; for a driver, the script's path.
    pub program: Word,
    pub words: Vec<Word>,
    /// The whole command as it is written. Commands are counted by its start.
    pub span: Span,
    /// The steps and calls that led here, outermost first. A comment above one suppresses.
    pub callers: Vec<Span>,
    pub context: Context,
    /// The rc lines that a log announces, in rc syntax. They stand in for the rc files.
    pub announced: Vec<Text>,
    /// The flags that an independent branch, or another value for a default, would add or change.
    pub optional: Vec<String>,
    /// The script comes here by outcomes of its tests that nobody is known to bring about together.
    pub is_conjecture: bool,
    /// For such a command, the innermost conditional code around it.
    pub branch: Option<Span>,
    /// A log shows that its script goes on if it fails, as before `|| true`.
    pub is_tolerated: bool,
}

impl Job {
    pub fn new(name: &str, steps: Vec<Step>) -> Self {
        Self { name: name.to_owned(), key: None, assumed: Vec::new(), steps }
    }

    pub fn invocations(&self) -> impl Iterator<Item = &Arc<Invocation>> {
        self.steps.iter().filter_map(|step| if let Step::Run(it) = step { Some(it) } else { None })
    }
}

impl Step {
    pub fn unchecked(span: Span, limit: Limit) -> Self {
        Self::Unchecked { span, limit: Arc::new(limit) }
    }
}

impl Invocation {
    pub fn new(tool: Tool, program: Word, words: Vec<Word>, span: Span, context: Context) -> Self {
        let (callers, announced, optional, is_conjecture, branch) = Default::default();
        Self {
            tool,
            program,
            words,
            span,
            callers,
            context,
            announced,
            optional,
            is_conjecture,
            branch,
            is_tolerated: false,
        }
    }

    /// Whether another branch may give the option with this name, or give it another value.
    pub fn may_get(&self, name: &str) -> bool {
        fn bare(word: &str) -> Option<&str> {
            super::bare_name(word).split(['=', ':']).next()
        }
        self.optional.iter().any(|word| bare(word) == bare(name))
    }

    /// Tells a configure or build command from those around it, such as `cmake --version`.
    pub fn shapes_build(&self) -> bool {
        (self.tool.shapes_build)(&self.words)
    }

    pub fn has_unknown_word(&self) -> bool {
        self.words.iter().any(|word| has_unknown(word))
    }
}
