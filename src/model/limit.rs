//! Why something was not checked in full. All such reasons are put into words here.

use serde::{Deserialize, Serialize};

use crate::source::{Sources, Span, has_unknown, path};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    /// What has too much, the documented bound, and its unit.
    Exceeded(&'static str, usize, &'static str),
    /// A reader or an evaluator stopped early, and gave this account.
    Stopped(String),
    /// The text is not in a form of this language that flaglint reads, for this cause.
    Unparsed(&'static str, String),
    CarriageReturns,
    /// The command's project, script or workspace, which the tree does not hold.
    Absent(String),
    /// The command is for a project that is related to this one, and has flags like its own.
    Related,
    /// The file that holds the command's options, and the cause.
    Unreadable(String, String),
    NoParser(String),
    ComputedOptions(String),
    /// A table of one release stands in for this driver.
    Described(String),
    UnexplainedStop(Span),
    UnknownCommand(String),
    SyntaxError(Span),
    GuessedProject,
    UnseenSettings,
    /// A word for which the tool did not account.
    Word(String),
    /// A flag whose name is neither known nor certainly wrong.
    Unjudged(String, Opener, Option<Span>),
    /// A flag, and the program that gets it and was not read.
    HandedOn(String, String),
    /// A driver's call that may or may not happen.
    UncertainCall(Span),
    /// A driver's call of a script that has several ways through it.
    SeveralWays(Span),
    /// The limit of a command that this one runs.
    Forwarded(Span, Box<Limit>),
}

/// What may read names that a project does not spell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opener {
    Fetch,
    /// An absent or computed subdirectory or include.
    UnreadCode,
    /// An unseen module that the project is built on, and that may declare its options.
    UnreadModule,
    /// `cmake_language(EVAL)`, or an option whose whole name is computed.
    Eval,
    /// A scan of `VARIABLES` or `CACHE_VARIABLES`.
    Scan,
    /// Code or a template that the project writes or chooses itself, out of the files of the tree.
    Generated,
    /// A limit was reached.
    Limit,
    Toolchain,
    Package,
    ComputedName,
    OtherProject,
    Macro,
    Alias,
}

/// How fully a command was checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    Full,
    Partial,
    /// Its project is out of reach, so it got the tool's own checks at most.
    Skipped,
}

impl Coverage {
    pub fn of(limits: &[Limit]) -> Self {
        let skips = |it: &Limit| {
            matches!(
                it,
                Limit::Absent(_) | Limit::Related | Limit::Unreadable(..) | Limit::NoParser(_)
            )
        };
        match limits {
            [] => Self::Full,
            _ if limits.iter().any(skips) => Self::Skipped,
            _ => Self::Partial,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Partial => "partial",
            Self::Skipped => "skipped",
        }
    }
}

impl Limit {
    /// Whether the values of the command's own options may be other than they seem.
    pub fn clouds_values(&self) -> bool {
        !matches!(self, Self::Unjudged(..) | Self::HandedOn(..) | Self::Described(_))
    }

    pub fn describe(&self, sources: &Sources) -> String {
        let place = |span: &Span| sources.name_place(*span);
        path::display(&match self {
            Self::Exceeded(what, most, unit) => {
                format!("{what} has more than the limit of {most} {unit}")
            }
            Self::Stopped(account) => account.clone(),
            Self::Unparsed(language, cause) => format!("it cannot be read as {language}: {cause}"),
            Self::CarriageReturns => "its lines end in carriage returns alone, which make it one \
                line to a shell; save it with LF line ends"
                .to_owned(),
            Self::Absent(what) => format!("{what} is not in the tree"),
            Self::Related => "it builds a related project that is not in the tree".to_owned(),
            Self::Unreadable(file, cause) => format!("{file} cannot be read: {cause}"),
            Self::NoParser(driver) => format!("{driver} does not reach argparse"),
            Self::ComputedOptions(driver) => {
                format!("some options of {driver} are known only when it runs")
            }
            Self::Described(driver) => format!("{driver} is known only from a bundled table"),
            Self::UnexplainedStop(at) => format!("no flag explains why it stops at {}", place(at)),
            Self::UnknownCommand(word) => format!("`{word}` is not one of the tool's commands"),
            Self::SyntaxError(at) => format!("the project has a syntax error at {}", place(at)),
            Self::GuessedProject => {
                "its source folder is not known, and was told by its flags".into()
            }
            Self::UnseenSettings => {
                "something that cannot be read may set further variables".into()
            }
            Self::Word(word) if has_unknown(word) => "it holds an unknown word".to_owned(),
            Self::Word(word) => format!("`{word}` was not judged"),
            Self::Unjudged(flag, opener, at) => {
                let at = at.map(|at| format!(" at {}", place(&at))).unwrap_or_default();
                format!("`{flag}` was not judged: {}{at} may read it", opener.describe())
            }
            Self::HandedOn(flag, program) => {
                format!("`{flag}` goes on to `{program}`, which was not read")
            }
            Self::UncertainCall(at) => format!("whether it runs {} is not known", place(at)),
            Self::SeveralWays(at) => {
                format!("only one way was followed through the script that {} runs", place(at))
            }
            Self::Forwarded(at, limit) => {
                format!("in what it runs at {}, {}", place(at), limit.describe(sources))
            }
        })
    }
}

impl Opener {
    fn describe(self) -> &'static str {
        match self {
            Self::Fetch => "the dependency fetched",
            Self::UnreadCode | Self::UnreadModule => "code that was not read",
            Self::Eval => "the code computed",
            Self::Scan => "the scan of variables",
            Self::Generated => "the code generated",
            Self::Limit => "code past the limit met",
            Self::Toolchain => "a toolchain or hook outside the tree",
            Self::Package => "an installed package",
            Self::ComputedName => "a name that the project computes",
            Self::OtherProject => "another project or repository",
            Self::Macro => "a setting that a macro declares",
            Self::Alias => "an alias that is defined elsewhere",
        }
    }
}
