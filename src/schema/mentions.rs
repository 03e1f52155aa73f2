//! The signs by which flags are told in files where no command is followed.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::{Regex, RegexBuilder};
use serde::Deserialize;

use super::bundled;
use crate::model::{Names, Shape, Tool};
use crate::source::path;

pub static SIGNS: LazyLock<Signs> =
    LazyLock::new(|| bundled(include_str!("../../schemas/mentions.toml")));

#[derive(Deserialize)]
pub struct Signs {
    pub files: FileSigns,
    pub words: Words,
    tools: BTreeMap<String, ToolSigns>,
}

#[derive(Deserialize)]
pub struct FileSigns {
    never: List,
    documents: List,
    pub manuals: List,
    sources: List,
    pub recipes: List,
    pub continued: List,
    pub workspaces: List,
    pub settings: List,
}

#[derive(Deserialize)]
pub struct Words {
    pub generic_prefixes: List,
    pub download: Pattern,
    pub source: Pattern,
    pub own_source: Pattern,
    pub older_release: Pattern,
    pub needs: Pattern,
    pub module_options: Pattern,
}

/// A tool needs none of these.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolSigns {
    /// What all the names match that are worth a look.
    pub names: Pattern,
    /// What a name may hold besides letters, digits, dashes and underscores.
    pub marks: String,
    /// What makes the flags after it the tool's own, where no command was followed.
    pub call: Pattern,
    /// Where there are any, only a name that one of these finds may be another reader's.
    pub readers: Vec<Reader>,
    pub common: Pattern,
    pub foreign: Pattern,
    pub unread: List,
    pub forms: Vec<Form>,
}

/// The group `name` is one that such a file declares or tests.
#[derive(Deserialize)]
pub struct Reader {
    pub files: List,
    pub pattern: Pattern,
}

/// A way to write an option without its flag. `NAME` in the pattern stands for the name. The group
/// `value` starts where the value does, `lead` is what the rows of one list share, and `word` is
/// the whole of a garbled flag.
#[derive(Deserialize)]
pub struct Form {
    pub shape: Shape,
    pub files: Option<List>,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileKind {
    Document,
    Source,
    /// Any other text: a script, a recipe, settings.
    Script,
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct List(String);

/// It is compiled when it is first used.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct Pattern(String, OnceLock<Regex>);

impl Signs {
    pub fn of(&'static self, tool: Tool) -> &'static ToolSigns {
        static NONE: LazyLock<ToolSigns> = LazyLock::new(ToolSigns::default);
        self.tools.get(tool.name).unwrap_or(&NONE)
    }

    /// `None` for a file whose flags say nothing about today's project.
    pub fn kind_of(&'static self, tree_path: &str) -> Option<FileKind> {
        let FileSigns { never, documents, sources, settings, .. } = &self.files;
        let name = path::file_name(tree_path).to_ascii_lowercase();
        match () {
            () if sources.has(&name) => Some(FileKind::Source),
            () if never.has(&name) => None,
            () if documents.has(&name) && !settings.has(&name) => Some(FileKind::Document),
            () => Some(FileKind::Script),
        }
    }
}

impl List {
    pub fn has(&'static self, name: &str) -> bool {
        Names(&self.0).has(&name.to_ascii_lowercase())
    }
}

impl From<String> for Pattern {
    fn from(pattern: String) -> Self {
        Self(pattern, OnceLock::new())
    }
}

impl Pattern {
    pub fn regex(&self) -> &Regex {
        // LaTeX and Markdown escape an underscore.
        const NAME: &str = r"(?<name>[A-Za-z](?:[A-Za-z0-9]|\\?_)*[A-Za-z0-9])";
        self.1.get_or_init(|| {
            let mut builder = RegexBuilder::new(&self.0.replace("NAME", NAME));
            builder.ignore_whitespace(true).build().expect("a bundled pattern is valid")
        })
    }

    pub fn is_given(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.is_given() && self.regex().is_match(text)
    }
}
