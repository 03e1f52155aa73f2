//! Turns what the reader is to fill in, or to choose from, into unknown text.

use crate::languages::texts::substitute;
use crate::languages::ways::Dialect;
use crate::model::{Names, Tools};
use crate::source::{Text, is_name_character, pattern};

/// Nouns that stand for a name or value when they are all that is written, or end it in capitals.
const STAND_INS: [&str; 30] = [
    "option",
    "options",
    "opt",
    "flag",
    "flags",
    "args",
    "name",
    "value",
    "val",
    "var",
    "variable",
    "key",
    "setting",
    "feature",
    "foo",
    "bar",
    "baz",
    "something",
    "path",
    "dir",
    "directory",
    "folder",
    "file",
    "type",
    "version",
    "target",
    "config",
    "preset",
    "number",
    "etc",
];

/// Nouns that stand for a value only in capitals.
const CAPITAL_STAND_INS: [&str; 9] = [
    "arch",
    "architecture",
    "backend",
    "compiler",
    "generator",
    "level",
    "mode",
    "platform",
    "unit",
];

pub fn hide(tools: &Tools, command: &Text, dialect: Dialect) -> Text {
    let command = hide_brackets(command, dialect);
    let mut hidden = Text::default();
    let mut done = 0;
    let mut previous = "";
    for word in command.split_whitespace() {
        if let Some((part, is_whole)) = stand_in(tools, word, previous) {
            let start = part.as_ptr() as usize - command.as_ptr() as usize;
            let Some(span) = command.part(part).span() else { continue };
            hidden.push_slice(&command, done..start);
            hidden.push(&if is_whole { Text::unknown_words(span) } else { Text::unknown(span) });
            done = start + part.len();
        }
        previous = word;
    }
    hidden.push_slice(&command, done..command.len());
    hidden
}

/// `<path>`, `[options]`, `{a,b}` and `=(a|b)`, with one level of their own kind inside.
fn hide_brackets(command: &Text, dialect: Dialect) -> Text {
    if !command.contains(['<', '[', '{', '(']) {
        return command.clone();
    }
    let brackets = pattern!(
        r"(?x)
          <[^<>\ \t\n(&](?:[^<>\n]|<[^<>\n]*>)*>
        | \[[^\[\]\n](?:[^\[\]]|\[[^\[\]]*\])*\]
        | \{\{[^{}\n]*\}\} | \{[^{}\ \t\n][^{}\n]*\}
        | \([^()\ \t\n]*\|[^()\n]*\)"
    );
    substitute(command, brackets, |found, span| {
        let (written, range) = (&found[0], found.get_match().range());
        let (before, after) = (&command[..range.start], &command[range.end..]);
        let is_code = (before.ends_with(['$', '@', '<']) && !written.starts_with("{{"))
            || (written.starts_with("[ ")
                && !written[1..].trim_start().starts_with("--")
                && !written.starts_with("[ -D"))
            || written.starts_with("[[")
            || (written.starts_with('[') && before.ends_with('.'))
            || (dialect == Dialect::PowerShell && after.starts_with("::"));
        let is_value =
            before.rsplit(char::is_whitespace).next().is_some_and(|word| word.contains('='));
        (!is_code).then(|| if is_value { Text::unknown(span) } else { Text::unknown_words(span) })
    })
}

/// The part of a word that is no real text, and whether it may stand for several words.
fn stand_in<'a>(tools: &Tools, word: &'a str, previous: &str) -> Option<(&'a str, bool)> {
    let word = word.trim_end_matches(['\\', ';']).trim_matches(['"', '\'']);
    let word = word.rsplit_once("=\"-").map_or(word, |(before, _)| &word[before.len() + 2..]);
    let (name, value) = match word.split_once('=') {
        Some((name, value)) => (name, value.trim_matches(['"', '\''])),
        None if pattern!(r"^-j(?:[A-Z_]+|[nx#])$").is_match(word) => {
            return Some((&word["-j".len()..], false));
        }
        None if word.starts_with('-') => (word, ""),
        None if previous.starts_with('-') && !previous.contains('=') => (previous, word),
        None => ("", word),
    };
    let is_plain = |part: &str| !part.contains(['"', '\'', '$', '(', ')', '`']);
    if (word == "…" || word.len() > 2 && word.bytes().all(|it| it == b'.'))
        || (word.starts_with('-') && is_vague_name(tools, name))
        || is_vague_words(word)
    {
        return is_plain(word).then_some((word, true));
    }
    let is_vague = is_made_up_path(value)
        || value.eq_ignore_ascii_case("xx")
        || (!name.is_empty() && is_vague_value(name, value));
    (is_vague && !value.is_empty() && is_plain(value)).then_some((value, false))
}

/// `-DOPTION`, `-DUSE_XXX`, `-DUSE_*`, `--flag`, `--a|--b`.
pub fn is_vague_name(tools: &Tools, name: &str) -> bool {
    let bare = name.strip_prefix("-D").unwrap_or(name.trim_start_matches('-'));
    let bare = bare.split(':').next().unwrap_or(bare).to_ascii_lowercase();
    let noun = |part: &str| {
        STAND_INS[..18].contains(&part.trim_end_matches(|it: char| it.is_ascii_digit()))
    };
    let mut parts = bare.split(['_', '-']);
    name.contains(['*', '|', '…'])
        || name.contains("...")
        || Names(
            "arg *-flags *_flag *_option *_option_name *_feature *_feature_name *_dependency *_component *_x",
        )
        .has(&bare)
        || parts.clone().all(|part| {
            noun(part.trim_start_matches("some"))
                || (matches!(part, "some" | "my" | "other" | "x") || tools.interpret(part))
                    && bare.len() > part.len()
        }) && !tools.package_settings().any(|setting| setting.eq_ignore_ascii_case(&bare))
        || parts.any(|part| {
            matches!(part, "xxx" | "xx" | "xyz" | "yyy" | "foo" | "your" | "something")
                || part.ends_with("name") && part.len() > "hostname".len()
        })
}

/// `OPTIONS` or `EXTRA_ARGS`, as a word of its own.
fn is_vague_words(word: &str) -> bool {
    ["OPTIONS", "FLAGS", "ARGS"].iter().any(|noun| word.trim_end_matches('.').ends_with(noun))
        && word.starts_with(char::is_uppercase)
        && is_capitals(word.trim_end_matches('.'))
}

fn is_made_up_path(value: &str) -> bool {
    let value = value.to_ascii_lowercase().replace(['\\', '_', '-'], "/");
    let is_label = value.starts_with("//") || value.starts_with('@') || value.contains("://");
    !is_label
        && (["path/to", "pathto", "/.../", "…"].iter().any(|sign| value.contains(sign))
            || value.starts_with("...")
            || (value.contains('/')
                && value.split('/').any(|part| matches!(part, "your" | "somewhere" | "xxx"))))
}

/// `ON|OFF`, `ON/OFF`, `...`, `xxx`, `value`, or `BUILD_TYPE` in capitals.
pub fn is_vague_value(name: &str, value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let last = lower.rsplit(['_', '-']).next().unwrap_or_default();
    let is_choice = |part: &str| !part.is_empty() && part.chars().all(is_name_character);
    let takes_path = matches!(name, "-S" | "-B" | "-C" | "--build" | "--install" | "--test-dir");
    let letters = |text: &str| text.to_ascii_lowercase().replace(['_', '-'], "");
    let is_letter = matches!(value, "N" | "X" | "n" | "x") && !name.starts_with("-D");
    value.contains('|')
        || value.starts_with('?')
        // AsciiDoc closes its code with one.
        || value.ends_with('+') && !value.ends_with("++")
        || (!takes_path && spells_out(name, &lower))
        || (value.ends_with("...") && !value.contains('/'))
        || (!takes_path && value.contains('/') && value.split('/').all(is_choice))
        || ["xx", "x.y", "yy", "your", "my_", "my-", "some_", "some-"]
            .iter()
            .any(|sign| lower.starts_with(sign))
        || (is_letter || value == "X")
        || (matches!(name, "-j" | "--jobs" | "--parallel")
            && value.starts_with(char::is_alphabetic))
        || matches!(lower.as_str(), "bool" | "boolean" | "generator" | "on_or_off" | "on,off")
        || (value.len() >= 8
            && letters(name).ends_with(&letters(value))
            && !letters(value).is_empty())
        || (STAND_INS.contains(&lower.strip_prefix("my").unwrap_or(&lower)) && lower != "opt")
        || (is_capitals(value)
            && (STAND_INS.contains(&last)
                || CAPITAL_STAND_INS.contains(&last)
                || value.len() > 3 && name.to_ascii_uppercase().ends_with(value)))
}

/// `--precision precision` or `-p precision`: the value is the option's own name.
fn spells_out(name: &str, value: &str) -> bool {
    /// Shorter words are real values as often: `-d debug`, `-r release`.
    const SHORTEST: usize = 8;
    let is_words = value.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    match name.strip_prefix('-') {
        Some(letter) if letter.len() == 1 => {
            is_words && value.len() >= SHORTEST && value.starts_with(letter)
        }
        _ => name.strip_prefix("--").is_some_and(|long| long.replace('-', "_") == value),
    }
}

fn is_capitals(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|it| it.is_ascii_uppercase() || it == '_')
}
