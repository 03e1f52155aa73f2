//! `%NAME%`, `!NAME!`, arguments and loop variables.

use regex::{Captures, Regex};

use crate::languages::ways::Way;
use crate::languages::windows::environment_name;
use crate::source::{Hop, Origin, Passage, Span, Text, UNKNOWN_WORDS, has_unknown, path, pattern};

fn references() -> &'static Regex {
    pattern!(
        r"(?x-u)
          %%(?<loop_modifiers>~[a-z]*)?(?<loop>[A-Za-z])?
        | %(?<modifiers>~[a-zA-Z]*)?(?<argument>[0-9*])
        | %(?<early>[A-Za-z_][\w().\#$-]*)(?<early_edit>:(?u:[^%\n])*)?%
        | !(?<late>[A-Za-z_][\w().\#$%-]*)(?<late_edit>:(?u:[^!\n])*)?!"
    )
}

/// What the references in one line or block stand for.
#[derive(Default)]
pub struct Scope<'a> {
    /// cmd expands `%NAME%` in a whole block before it runs any of it.
    pub before: Option<&'a Way>,
    pub loop_variables: Vec<(char, Text)>,
}

impl Scope<'_> {
    pub fn with(&self, variable: char, value: Text) -> Self {
        let mut loop_variables = self.loop_variables.clone();
        loop_variables.push((variable, value));
        Self { before: self.before, loop_variables }
    }

    pub fn expand(&self, text: &Text, way: &Way) -> Text {
        let mut expanded = Text::default();
        let mut done = 0;
        for reference in references().captures_iter(text) {
            let range = reference.get_match().range();
            let Some(origin) = text.origin_of(range.clone()) else { continue };
            expanded.push_slice(text, done..range.start);
            let value = self.value(&reference, origin.span, way);
            expanded.push(&value.unwrap_or_else(|| Text::unknown_words(origin.span)));
            // `%~dp0` ends in a slash already.
            let is_doubled = expanded.ends_with('/') && text[range.end..].starts_with('\\');
            done = range.end + usize::from(is_doubled);
        }
        expanded.push_slice(text, done..text.len());
        expanded
    }

    fn value(&self, reference: &Captures, span: Span, way: &Way) -> Option<Text> {
        let group = |name| reference.name(name).map(|found| found.as_str());
        if let Some(name) = group("early") {
            variable(self.before.unwrap_or(way), name, group("early_edit"), span)
        } else if let Some(name) = group("late") {
            variable(way, name, group("late_edit"), span)
        } else if let Some(which) = group("argument") {
            argument(self.before.unwrap_or(way), which, group("modifiers"), span)
        } else if let Some(letter) = group("loop") {
            let (_, value) =
                self.loop_variables.iter().rfind(|(name, _)| letter.starts_with(*name))?;
            let hop = Hop { passage: Passage::Branch, name: letter.into(), span };
            modified(&value.through(&hop), group("loop_modifiers"), span)
        } else {
            Some(Text::new("%", Origin::user(span)))
        }
    }
}

/// For `"%X%"` and `"value"`: the subject that stands for `X`, and `value`.
pub fn equation(side: &Text, other: &Text, way: &Way) -> Option<(String, Text)> {
    let reference = references().captures(side)?;
    let range = reference.get_match().range();
    let value =
        other.known()?.strip_prefix(&side[..range.start])?.strip_suffix(&side[range.end..])?;
    let name = reference.name("early").or(reference.name("late"));
    let subject = match name.filter(|name| name.len() + 2 == range.len()) {
        Some(name) => environment_name(way, name.as_str()),
        None => reference.name("argument")?.as_str().to_owned(),
    };
    Some((subject, other.part(value)))
}

fn variable(way: &Way, name: &str, edit: Option<&str>, span: Span) -> Option<Text> {
    let name = environment_name(way, name);
    let value = match name.as_str() {
        "CD" => way.directory(span),
        // Commands are taken to succeed.
        "ERRORLEVEL" => Text::new("0", Origin::user(span)),
        _ => way.variable(&name)?.through(&way.hop(&name, span)),
    };
    match edit {
        // Paths are alike with either kind of slash.
        None | Some(":\\=/" | ":/=\\") => Some(value),
        Some(":~0,-1") if value.ends_with(['\\', '/']) => Some(value.slice(0..value.len() - 1)),
        Some(edit) => {
            let (start, length) = edit.strip_prefix(":~")?.split_once(',')?;
            let rest = value.known()?.get(start.parse().ok()?..)?;
            Some(value.part(rest.get(..rest.len().min(length.parse().ok()?))?))
        }
    }
}

fn argument(way: &Way, which: &str, modifiers: Option<&str>, span: Span) -> Option<Text> {
    let hop = Hop { passage: Passage::Argument, name: format!("%{which}").into(), span };
    let Ok(number) = which.parse::<usize>() else {
        let mut all = Text::default();
        for argument in way.process.arguments.iter() {
            all.push(&quoted(&argument.through(&hop), span));
            all.push_str(" ", Origin::user(span));
        }
        return Some(all);
    };
    let value = if number == 0 {
        Text::new(way.process.script.as_deref()?, Origin::user(span))
    } else if way
        .process
        .arguments
        .iter()
        .take(number)
        .any(|earlier| earlier.contains(UNKNOWN_WORDS))
    {
        way.variable(which)?
    } else {
        way.process
            .arguments
            .get(number - 1)
            .map(|argument| argument.through(&hop))
            .unwrap_or_default()
    };
    modified(&value, modifiers, span)
}

fn modified(value: &Text, modifiers: Option<&str>, span: Span) -> Option<Text> {
    let is_full_path = path::is_absolute(value) && !has_unknown(value);
    match modifiers.map(str::to_ascii_lowercase).as_deref() {
        None => Some(quoted(value, span)),
        Some("~") => Some(value.clone()),
        Some("~dp") if is_full_path => Some(value.part(path::before_file_name(value))),
        Some("~f" | "~dpnx") if is_full_path => Some(value.clone()),
        Some(_) => None,
    }
}

/// Arguments arrive without their quotes, and get back those that they must have had.
fn quoted(argument: &Text, span: Span) -> Text {
    if !argument.contains([' ', '\t', '<', '>', '^']) {
        return argument.clone();
    }
    let mut quoted = Text::new("\"", Origin::user(span));
    quoted.push(argument);
    quoted.push_str("\"", Origin::user(span));
    quoted
}
