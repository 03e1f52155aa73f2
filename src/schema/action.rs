//! Third-party actions and tasks: the commands that they compose and the versions that they know.
//!
//! docs/schemas.md describes each key. A template is text with `${{ … }}` expressions.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::Os;

const BUNDLED: &[&str] = &include!("../../schemas/actions/bundled.rs");

type Template = String;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Names without a version. A final `*` stands for any ending.
    pub uses: Vec<String>,
    /// Of the descriptions of one action, the first whose condition holds is used.
    pub when: Option<Template>,
    #[serde(default)]
    pub inputs: BTreeMap<String, Input>,
    pub run: Option<Template>,
    pub shell: Option<Template>,
    /// One more word for a command that is run with no shell.
    pub last_argument: Option<Template>,
    pub directory: Option<Template>,
    #[serde(default)]
    pub env: BTreeMap<String, Template>,
    /// The container or virtual machine in which `run` is run.
    pub image: Option<Template>,
    pub system: Option<System>,
    #[serde(default)]
    pub pins: Pins,
    pub checkout: Option<Checkout>,
    pub needs: Option<Needs>,
    /// The paths, one a line, that it fills with files from elsewhere.
    pub fetches: Option<Template>,
    /// The files that it appends to, each with its text.
    #[serde(default)]
    pub writes: BTreeMap<String, Template>,
    /// It does more than is described, and may make anything.
    #[serde(default)]
    pub opaque: bool,
    /// Oldest first.
    #[serde(default)]
    pub releases: Vec<Release>,
    #[serde(default)]
    pub accepts: Vec<Accepted>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Input {
    pub default: Option<Template>,
    pub aliases: Vec<String>,
    /// The action stops on any other word.
    pub choices: Vec<String>,
    pub lowercase: bool,
    /// The action makes it absolute.
    pub is_path: bool,
    /// The value is a list of quoted strings in brackets, each of which is one word.
    pub is_list: bool,
    /// Single quotes and backticks group words, as double quotes do.
    pub any_quotes: bool,
    /// Put before each word of the value.
    pub prefix: Option<String>,
    /// The prefix goes before each line instead, which is one word.
    pub by_line: bool,
    /// Why turning the input on does nothing.
    pub ignored: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Linux,
    Other,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pins {
    pub cmake: Option<Template>,
    pub bazel: Option<Template>,
    pub cuda: Option<Template>,
}

impl Pins {
    pub fn of(&self, tool: &str) -> Option<&Template> {
        [("cmake", &self.cmake), ("bazel", &self.bazel)]
            .into_iter()
            .find(|it| it.0 == tool)?
            .1
            .as_ref()
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Checkout {
    pub repository: Template,
    pub revision: Template,
    pub path: Template,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Needs {
    /// One pattern a line.
    pub paths: Template,
    /// The folder that the patterns start from.
    pub folder: Option<Template>,
    /// Gives `error`, `warn`, `note` or `ignore`.
    pub if_missing: Template,
    #[serde(default)]
    pub verb: Verb,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    #[default]
    Uploads,
    Copies,
    Installs,
    #[serde(rename = "looks for")]
    LooksFor,
}

impl Verb {
    pub fn name(self) -> &'static str {
        match self {
            Self::Uploads => "uploads",
            Self::Copies => "copies",
            Self::Installs => "installs",
            Self::LooksFor => "looks for",
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub tag: String,
    pub commit: Option<String>,
}

/// The versions that an input takes, on one system.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Accepted {
    pub input: String,
    pub os: Option<Os>,
    pub when: Option<Template>,
    pub versions: Vec<AcceptedVersion>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptedVersion {
    pub version: String,
    /// The tags of the first and the last release that know it.
    pub since: String,
    pub until: Option<String>,
}

pub fn bundled() -> &'static [Action] {
    #[derive(Deserialize)]
    struct Document {
        action: Vec<Action>,
    }
    static ACTIONS: LazyLock<Vec<Action>> = LazyLock::new(|| {
        let parse = |text| toml::from_str::<Document>(text).expect("the tests read every schema");
        BUNDLED.iter().copied().flat_map(|text| parse(text).action).collect()
    });
    &ACTIONS
}

impl Action {
    /// Names are compared without regard to case.
    pub fn describes(&self, name: &str) -> bool {
        self.uses.iter().any(|pattern| match pattern.strip_suffix('*') {
            Some(start) => name.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)),
            None => name.eq_ignore_ascii_case(pattern),
        })
    }

    pub fn does_nothing(&self) -> bool {
        !self.opaque && self.inputs.is_empty() && self.templates().next().is_none()
    }

    /// Whether it changes the files or versions that a later build sees.
    pub fn prepares(&self) -> bool {
        let Pins { cmake, bazel, cuda } = &self.pins;
        self.checkout.is_some()
            || !self.writes.is_empty()
            || [cmake, bazel, cuda].iter().any(|pin| pin.is_some())
    }

    /// Whether the value of an input, or of its alias, makes any difference.
    pub fn reads(&self, input: &str) -> bool {
        let is_named = |name: &String| name.eq_ignore_ascii_case(input);
        let is_mentioned = |template: &String| {
            template.split("inputs.").skip(1).any(|rest| {
                rest.get(..input.len()).is_some_and(|name| name.eq_ignore_ascii_case(input))
            })
        };
        self.inputs.iter().any(|(name, it)| is_named(name) || it.aliases.iter().any(is_named))
            || self.accepts.iter().any(|accepted| is_named(&accepted.input))
            || self.templates().any(is_mentioned)
    }

    fn templates(&self) -> impl Iterator<Item = &Template> {
        let Pins { cmake, bazel, cuda } = &self.pins;
        let command = [&self.run, &self.shell, &self.last_argument, &self.directory, &self.image];
        let others = [&self.when, &self.fetches, cmake, bazel, cuda];
        (command.into_iter().chain(others).flatten())
            .chain(self.env.values().chain(self.writes.values()))
            .chain(self.inputs.values().flat_map(|input| &input.default))
            .chain(self.checkout.iter().flat_map(|it| [&it.repository, &it.revision, &it.path]))
            .chain(self.needs.iter().flat_map(|it| [&it.paths, &it.if_missing]))
            .chain(self.needs.iter().flat_map(|it| &it.folder))
            .chain(self.accepts.iter().flat_map(|accepted| &accepted.when))
    }
}
