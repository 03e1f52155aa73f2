//! Reads what a project's own message or help text says about a flag, whatever the tool.
//!
//! The flag must be what the sentence speaks of: "with X, old files are ignored" says nothing of X.

use std::sync::LazyLock;

use regex::Regex;

use super::{Guard, bare_name};
use crate::source::{Flag, is_word_character, single_spaced};

/// Stands for the flag in a simplified message.
const FLAG: &str = "§";
const KIND: &str =
    "(cmake |cache |build )?(option|flag|variable|argument|switch|setting|parameter)s?";
const VERB: &str =
    "(is|was|got|are|has|have|will)( have| be| been| being| now| currently| silently)*";
const RETIRED: [&str; 6] =
    ["deprecated", "obsolete", "renamed", "removed", "replaced", "superseded"];
const NO_LONGER: &str = "no longer";
const IGNORED: &str = "(ignored|not used|unused|no effect|no impact)";

/// A text that calls its own subject deprecated without naming it.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let end = r"( ?[:.!,;()*\]]| -|- |$| in | since| use| and (will|has|is|no|ignored|unused))";
    let rest = format!(r"( (option|flag|alias|name|spelling)\b|( {KIND})?{end})");
    let sentence = format!("this {KIND} {VERB} (ignored and {VERB} )?{}", deprecated());
    compile(&format!(r"(^\**|[.:(\[] ?)(deprecated|obsolete){rest}|{sentence}"))
});

/// Whether a message calls a flag deprecated. It need not name one that `is_sole_cause` of it.
pub fn deprecates(guard: &Guard, flag: &Flag, is_sole_cause: bool) -> bool {
    calls_deprecated(&guard.message, flag)
        || is_sole_cause && (guard.is_deprecation || implies_deprecated(&guard.message, flag))
}

/// Whether a help text says that its own option is deprecated, and not one of its choices.
pub fn help_deprecates(help: &str, has_choices: bool) -> bool {
    /// A longer text describes several things, such as each key of a list.
    const LONGEST: usize = 240;
    let help = help.to_lowercase();
    if !has_any(&help, &["deprecated", "obsolete", "will be removed"]) {
        return false;
    }
    let help = single_spaced(&help);
    HEADING.find_iter(&help).any(|found| {
        let is_sentence = found.as_str().starts_with(['.', 't']);
        let is_last = found.end() >= help.trim_end_matches('.').len();
        found.start() == 0 || help.len() <= LONGEST && (is_sentence || is_last && !has_choices)
    })
}

fn calls_deprecated(message: &str, flag: &Flag) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let before =
            format!("(deprecated|obsolete|instead of)( {KIND}( list| name)?)?:? (the )?{FLAG}");
        compile(&format!(
            "{}|{before}|^{FLAG}[:,] (please )?use .* instead",
            as_subject(&deprecated())
        ))
    });
    let message = simplify(message, flag);
    may_deprecate(&message) && PATTERN.is_match(&message)
}

fn implies_deprecated(message: &str, flag: &Flag) -> bool {
    static SENTENCE: LazyLock<Regex> =
        LazyLock::new(|| compile(&format!("([^,.:;{FLAG}]*) {VERB} {}", deprecated())));
    let message = simplify(message, flag);
    if !may_deprecate(&message) {
        return false;
    }
    let own =
        words(&format!("{} {}", bare_name(&flag.name), flag.value.as_deref().unwrap_or_default()));
    let is_own = |word: &str| {
        let is_common = ["use", "with", "enable", "build", "the"].contains(&word);
        word.len() > 2 && !is_common && own.split(' ').any(|own| own == word)
    };
    HEADING.is_match(&message)
        || SENTENCE.captures_iter(&message).any(|found| words(&found[1]).split(' ').any(is_own))
}

pub fn calls_ignored(message: &str, flag: &Flag) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let before = format!("ignor(ing|ed:) (the )?({KIND} |value of )?{FLAG}");
        let after =
            format!(r"^([^ ]+ ){{0,3}}{FLAG}.*ignoring( it| this( [^ ]+)?| the {KIND})?[.!]?$");
        compile(&format!("{}|{before}|{after}", as_subject(IGNORED)))
    });
    let message = simplify(message, flag);
    has_any(&message, &["ignor", "used", "no effect", "no impact"]) && PATTERN.is_match(&message)
}

/// Where a message names a flag as a whole word.
pub fn mention(message: &str, flag: &Flag) -> Option<usize> {
    let name = bare_name(&flag.name);
    message.match_indices(name).map(|(start, _)| start).find(|start| {
        let before = &message[..*start];
        !name.is_empty()
            && (!before.ends_with(is_word_character) || before.ends_with("-D"))
            && !message[start + name.len()..].starts_with(is_word_character)
    })
}

/// "X is ignored", "X and Y are ignored", or "X needs Y, and is ignored".
fn as_subject(state: &str) -> String {
    let others = r"((, [^ ]+)*,? (and|or) [^ ]+)?( \([^)]*\))?";
    let direct = format!("{FLAG}{others}:? ({KIND} )?({VERB} )?{state}( |$|[[:punct:]])");
    format!(r"{direct}|^([^ ]+ ){{0,3}}{FLAG}.* (and|it) {VERB} {state}")
}

/// In lower case and without quotes, with a mark for the flag and its value.
fn simplify(message: &str, flag: &Flag) -> String {
    let unquoted = message.replace(['`', '\'', '"'], "");
    let parts = unquoted.split_whitespace().map(|word| match mention(word, flag) {
        Some(_) => format!("{FLAG}{}", &word[word.trim_end_matches([',', '.', ':', ';']).len()..]),
        None => word.to_lowercase(),
    });
    parts.collect::<Vec<_>>().join(" ")
}

/// The pattern for what is said of a deprecated flag.
fn deprecated() -> String {
    let lost = "supported|available|used|needed|necessary|exists?|works?|has|does";
    format!("({}|{NO_LONGER} ({lost}))", RETIRED.join("|"))
}

fn may_deprecate(message: &str) -> bool {
    has_any(message, &RETIRED) || has_any(message, &[NO_LONGER, "instead"])
}

/// Spares most runs the time that compiling a pattern takes.
fn has_any(message: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| message.contains(sign))
}

fn words(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], " ")
}

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are fixed")
}
