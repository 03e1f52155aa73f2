//! A comment on a line of its own: how each kind of file spells one, and where it changes nothing.

use std::ops::Range;

use regex::Regex;

use super::cmake;
use super::continuation::CONTINUATIONS;
use super::outline::{self, GAP, Language};
use crate::source::{SourceFile, path, pattern};

/// Whole lines to insert at an offset.
pub struct CommentLine {
    pub at: usize,
    pub text: String,
    form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Outlined(Language),
    Make,
    Groovy,
    Python,
    CMake,
    Toml,
}

/// A comment above a line, if the line looks like the start of something.
pub fn above(file: &SourceFile, line: usize, words: &str) -> Option<CommentLine> {
    let form = Form::of(file)?;
    let text = |line: usize| file.line_range(line).map_or("", |range| &file.text[range]);
    let (own, at) = (text(line), file.line_range(line)?.start);
    let mut earlier = (1..line).rev().map(|line| text(line).trim());
    let previous = match form {
        // A continuation reaches over comments and blank lines.
        Form::Outlined(Language::Dockerfile) => {
            earlier.find(|it| !it.is_empty() && !it.starts_with('#'))
        }
        _ => earlier.next(),
    };
    let previous = previous.unwrap_or_default();
    let starts_something = match form {
        Form::Outlined(Language::Markdown) => !own.trim().is_empty(),
        Form::Outlined(Language::Yaml) => {
            pattern!(r#"^[ ]*(- |["']?[A-Za-z0-9_. -]+["']?:( |$))"#).is_match(own)
        }
        Form::Outlined(Language::Restructured) => {
            previous.is_empty() && pattern!(r"^ *\.\. (source)?code|^[A-Za-z].*:: *$").is_match(own)
        }
        _ => !previous.ends_with(CONTINUATIONS) && !own.trim_start().starts_with('#'),
    };
    let end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let margin = &own[..own.len() - own.trim_start().len()];
    let text = match form {
        Form::Outlined(Language::Markdown) => format!("{margin}<!-- {words} -->{end}"),
        Form::Outlined(Language::Restructured) => format!("{margin}.. {words}{end}{end}"),
        Form::Outlined(Language::Batch) => format!("{margin}@REM {words}{end}"),
        Form::Groovy => format!("{margin}// {words}{end}"),
        // After a tab, it would be a line of the recipe.
        Form::Make => format!("# {words}{end}"),
        _ => format!("{margin}# {words}{end}"),
    };
    starts_something.then_some(CommentLine { at, text, form })
}

impl CommentLine {
    pub fn range(&self) -> Range<usize> {
        self.at..self.at + self.text.len()
    }

    pub fn added_to(&self, file: &SourceFile) -> SourceFile {
        file.with_text(self.inserted(file, &self.text))
    }

    /// Whether it is read as a comment, and so is no part of a string, a here-document or a table.
    pub fn is_harmless(&self, file: &SourceFile) -> bool {
        let before = &file.text[..self.at];
        let keeps_outline = |text: &str| {
            let wanted = outline::of(file);
            wanted.is_some() && wanted == outline::of(&file.with_text(self.inserted(file, text)))
        };
        // Only a string takes any number of closing brackets.
        let is_outside_strings = |parses: &dyn Fn(&str) -> bool| {
            parses(&file.text) && !parses(&self.inserted(file, &format!("{}\n", ")".repeat(64))))
        };
        let is_within = |enclosed: &Regex| {
            enclosed.find_iter(&file.text).any(|it| it.start() < self.at && self.at < it.end())
        };
        match self.form {
            Form::Outlined(Language::Yaml) => keeps_outline(&self.text),
            Form::Outlined(Language::Markdown) => {
                let front_matter = pattern!(r"(?s)\A(?:---|\+\+\+)\r?\n.*?\n(?:---|\+\+\+)");
                !is_within(front_matter)
                    && keeps_outline(&self.text.replacen("<!--", &format!("<!--{GAP}"), 1))
            }
            // An indented directive may be an example in another's block.
            Form::Outlined(Language::Restructured) => !self.text.starts_with(' '),
            Form::Outlined(Language::RcFile) => true,
            // The words would become items of the loop.
            Form::Outlined(Language::Batch) if is_within(pattern!(r"(?i-u:\bin *\()[^)]*\)")) => {
                false
            }
            Form::Outlined(_) => {
                let start = self.range().end - self.text.trim_start().len();
                outline::is_comment(&self.added_to(file), start..start + self.text.trim().len())
            }
            Form::Make => {
                let count = |directive: &Regex| directive.find_iter(before).count();
                count(pattern!(r"(?m)^[ \t]*(?:(?:export|override|private)[ \t]+)*define[ \t]"))
                    == count(pattern!(r"(?m)^[ \t]*endef(?-u:\b)"))
            }
            // From left to right, since a comment or a string may hold the marks of another.
            Form::Groovy => !is_within(pattern!(
                r#"(?s)//[^\n]*|/\*.*?\*/|'''(?:\\.|.)*?'''|"""(?:\\.|.)*?"""|\$/.*?/\$|'(?:\\.|[^'\n])*'|"(?:\\.|[^"\n])*""#
            )),
            Form::Python => is_outside_strings(&|it| ruff_python_parser::parse_module(it).is_ok()),
            Form::CMake => is_outside_strings(&|it| cmake::parse(it).1.is_none()),
            Form::Toml => is_outside_strings(&|it| toml::de::DeTable::parse(it).is_ok()),
        }
    }

    fn inserted(&self, file: &SourceFile, text: &str) -> String {
        [&file.text[..self.at], text, &file.text[self.at..]].concat()
    }
}

impl Form {
    /// `None` for a file that has no comments, or whose syntax is not known.
    fn of(file: &SourceFile) -> Option<Self> {
        let name = path::file_name(&file.path).to_ascii_lowercase();
        let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
        Some(match (Language::of(file), stem, path::extension(&name)) {
            (Language::Json, ..) | (_, _, "mdx") => return None,
            (Language::Other, _, "py") => Self::Python,
            (Language::Other, _, "toml") => Self::Toml,
            (Language::Other, _, "cmake") | (_, "cmakelists", "txt") => Self::CMake,
            (Language::Other, "makefile" | "gnumakefile", _) | (_, _, "mk") => Self::Make,
            (Language::Other, "jenkinsfile", _) | (_, _, "groovy" | "jenkinsfile") => Self::Groovy,
            (Language::Other, "pkgbuild" | "apkbuild", _) => Self::Outlined(Language::Shell),
            (Language::Other, ..) => return None,
            (language, ..) => Self::Outlined(language),
        })
    }
}
