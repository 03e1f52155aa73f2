//! Meson's words, as argparse reads them.

use std::collections::BTreeMap;

use super::options::{Assignment, option_of_flag};
use super::release::InUse;
use crate::model::{
    BadValue, Fact, Fault, Flaw, Layer, Placement, Slip, TYPOGRAPHIC_DASHES, UnknownName, Word,
    name_of, nearest,
};
use crate::schema::meson::{MESON_TABLE, Takes, ToolFlag};
use crate::source::partial::UNKNOWN_TEXT;
use crate::source::{
    Flag, MARKERS, Span, Stance, Text, UNKNOWN_WORDS, has_unknown, partial, pattern,
};

type Flags = BTreeMap<String, ToolFlag>;

#[derive(Default)]
pub struct Line {
    pub command: &'static str,
    pub assignments: Vec<Assignment>,
    /// The flags that set no option, by their full names, each with its value.
    pub flags: Vec<(&'static str, Flag, Text)>,
    pub operands: Vec<Word>,
    /// Some word may stand for any flags or folders.
    pub is_open: bool,
    pub accounted: Vec<bool>,
    pub facts: Vec<Fact>,
}

/// The command, and how many words name it: none in the bare form of `setup`.
pub fn command(words: &[Word]) -> (&'static str, usize) {
    let named = |first: &Word| MESON_TABLE.commands.iter().find(|it| *it == first.as_str());
    match words.first().and_then(named) {
        Some(command) => (command, 1),
        // Meson's own scripts, which are no commands.
        None if words.first().is_some_and(|first| first.as_str() == "--internal") => ("", 0),
        // An unknown word may name any command, which only its flags can show.
        None if words.first().is_some_and(|first| partial::known_start(first).is_empty())
            && !words.iter().any(|word| word.starts_with("-D")) =>
        {
            ("", 0)
        }
        None => ("setup", 0),
    }
}

pub fn configures(words: &[Word]) -> bool {
    let (command, length) = command(words);
    let asks = |word: &Word| ["-h", "--help", "-v", "--version"].contains(&word.as_str());
    command == "setup" && !words.iter().any(asks)
        || command == "configure" && words[length..].iter().any(|word| word.starts_with('-'))
}

pub fn read(words: &[Word], release: InUse) -> Line {
    let (command, mut position) = command(words);
    let accounted = words.iter().map(|word| !has_unknown(word)).collect();
    let line = Line { command, accounted, ..Line::default() };
    let Some(flags) = MESON_TABLE.flags.get(command) else { return line };
    let mut reader = Reader { words, flags, release, line };
    // By the value it is no compiler's flag, and with a `d` it may have been meant as `-D`.
    let lost_start = pattern!("^(?:-[a-ce-z]|[a-z])[a-z0-9_:-]+=(?:true|false|enabled|disabled)$");
    while let Some(word) = words.get(position) {
        position += match word.as_str() {
            "--" => {
                reader.line.operands.extend_from_slice(&words[position + 1..]);
                break;
            }
            _ if flags.contains_key("-D") && lost_start.is_match(word) => reader.lost_start(word),
            _ if word.starts_with('-') && word.len() > 1 => reader.flag(position),
            _ => reader.operand(position),
        };
    }
    reader.line
}

impl Line {
    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|(own, ..)| *own == name)
    }
}

struct Reader<'a> {
    words: &'a [Word],
    flags: &'static Flags,
    release: InUse<'a>,
    line: Line,
}

/// Its methods return how many words they have read.
impl Reader<'_> {
    /// Meson has no such flag, and takes the word without a dash for a folder.
    fn lost_start(&mut self, word: &Word) -> usize {
        let meant = Some(format!("-D{}", word.trim_start_matches('-')));
        let fault = Fault::in_text(Slip::NoFlag, word).named(name_of(word));
        let fault = fault.because("a definition starts with `-D`").meant(meant, word.exact_span());
        let stops = word.starts_with('-') || !self.line.operands.is_empty();
        self.line.facts.push(if stops { fault } else { fault.tolerated() }.into());
        1
    }

    fn operand(&mut self, position: usize) -> usize {
        let word = &self.words[position];
        if let Some(rest) = word.strip_prefix(TYPOGRAPHIC_DASHES) {
            let dashes = if rest.starts_with('D') { "-" } else { "--" };
            let meant = [dashes, rest.trim_start_matches('-')].concat();
            let fault = Fault::in_text(Slip::TypographicDash, word).named(word);
            self.line
                .facts
                .push(fault.meant(word.known().map(|_| meant), word.exact_span()).into());
        } else if word.contains(UNKNOWN_WORDS) && word.trim_matches(MARKERS).is_empty()
            || word.starts_with('@')
        {
            // `@file` stands for the lines of that file.
            self.line.is_open = true;
            self.line.accounted[position] = false;
        } else {
            // A word that is one unknown may as well be a flag.
            self.line.accounted[position] =
                !word.contains(UNKNOWN_WORDS) && word.as_str() != UNKNOWN_TEXT;
            self.line.operands.push(word.clone());
        }
        1
    }

    fn flag(&mut self, position: usize) -> usize {
        let word = &self.words[position];
        let is_long = word.starts_with("--");
        let end =
            if is_long { word.find('=').unwrap_or(word.len()) } else { word.ceil_char_boundary(2) };
        let typed = word.slice(0..end);
        let mut flag = Flag::given(typed.as_str(), Stance::On, typed.origin());
        let Some((name, known)) = self.look_up(&typed, &flag) else {
            self.line.is_open = true;
            return 1;
        };
        let too_old = self.release.lacks(known.since, |it| Fault::in_flag(it, &flag));
        self.line.facts.extend(too_old.map(Fact::from));
        let joined = (end < word.len())
            .then(|| word.part(word[end..].strip_prefix('=').unwrap_or(&word[end..])));
        let next = self.words.get(position + 1).filter(|next| {
            !next.starts_with('-') || next.contains(' ') || next.parse::<f64>().is_ok()
        });
        let (value, length) = match (known.takes, joined, next) {
            (Takes::Nothing, Some(value), _) if is_long => {
                let fault = Fault::in_flag(BadValue::Unwanted(value.to_string()), &flag);
                let meant = option_of_flag(name).map(|option| format!("-D{option}={value}"));
                self.line.facts.push(fault.meant(meant, word.exact_span()).into());
                return 1;
            }
            (Takes::Nothing, Some(_), _) => {
                // Further letters follow, which only the commands that set no option have.
                self.line.accounted[position] = false;
                return 1;
            }
            (Takes::Nothing, ..) | (Takes::Optional, None, None) => (None, 1),
            (_, Some(value), _) => (Some(value), 1),
            (_, None, Some(next)) => (Some(next.clone()), 2),
            (Takes::One, None, None) => {
                self.line.facts.push(Fault::in_flag(BadValue::Missing(1), &flag).into());
                return 1;
            }
        };
        let own = &self.words[position..position + length];
        for (accounted, word) in self.line.accounted[position..].iter_mut().zip(own) {
            *accounted = !word.contains(UNKNOWN_WORDS);
        }
        if let Some(value) = &value {
            flag = Flag {
                stance: Stance::Value,
                value_is_apart: length == 2,
                ..flag.with_value(value)
            };
        }
        let value = value.unwrap_or_else(|| word.part("true"));
        match option_of_flag(name).filter(|_| self.flags.contains_key("-D")) {
            _ if name == "-D" => self.definition(position, length, &value),
            Some(option) => self.line.assignments.push(Assignment {
                name: typed.part(&option),
                flag,
                value,
                layer: Layer::command_line(),
                extent: extent(own),
            }),
            None => self.line.flags.push((name, flag, value)),
        }
        length
    }

    fn definition(&mut self, position: usize, length: usize, text: &Text) {
        let words = &self.words[position..position + length];
        let (name, value) =
            text.split_once('=').map_or((text.as_str(), None), |(name, it)| (name, Some(it)));
        let origin = match words {
            [only] => only.origin_of(0..only.len() - text.len() + name.len()),
            _ => text.part(name).origin(),
        };
        let flag = Flag::given(format!("-D{name}"), Stance::Value, origin);
        match value {
            _ if has_unknown(name) => self.line.accounted[position + length - 1] = false,
            None => self.line.facts.push(Fault::in_flag(Slip::Unassigned, &flag).into()),
            Some(value) => self.line.assignments.push(Assignment {
                flag: flag.with_value(&text.part(value)),
                name: text.part(name),
                value: text.part(value),
                layer: Layer::command_line(),
                extent: extent(words),
            }),
        }
    }

    /// argparse also takes the start of a long flag, if it fits only one.
    fn look_up(&mut self, typed: &Text, flag: &Flag) -> Option<(&'static str, &'static ToolFlag)> {
        let name = typed.known()?;
        let fits = |(full, known): &(&String, &ToolFlag)| {
            name.len() > 2 && full.starts_with(name) && self.release.before(known.since).is_none()
        };
        let mut found: Vec<_> = self.flags.get_key_value(name).into_iter().collect();
        if found.is_empty() {
            found.extend(self.flags.iter().filter(fits));
        }
        let severity = self.release.severity_by_table();
        let homes = MESON_TABLE.flags.iter().filter(|(_, flags)| flags.contains_key(name));
        let homes: Vec<_> = homes.map(|(command, _)| format!("meson {command}")).collect();
        let here = format!("meson {}", self.line.command);
        let fact = match found[..] {
            [(name, known)] => return Some((name, known)),
            [_, ..] => {
                let names = found.iter().map(|(name, _)| (*name).clone()).collect();
                Fault::in_flag(Flaw::Ambiguous(names), flag).severity(severity).into()
            }
            [] if !homes.is_empty() => {
                Fault::in_flag(Placement::Foreign { here, homes }, flag).severity(severity).into()
            }
            [] => Fact::UnknownName(UnknownName {
                flag: flag.clone(),
                name: typed.clone(),
                owner: format!("`{here}`"),
                suggestion: nearest(name, self.flags.keys().map(String::as_str)).map(str::to_owned),
                declared: None,
                help: None,
                severity,
            }),
        };
        self.line.facts.push(fact);
        None
    }
}

/// The bytes of a flag's words, if they stand together and nothing else does.
fn extent(words: &[Word]) -> Option<Span> {
    let (first, last) = (words.first()?.exact_span()?, words.last()?.exact_span()?);
    (first == last || first.file == last.file && last.start == first.end + 1)
        .then(|| first.cover(last))
}
