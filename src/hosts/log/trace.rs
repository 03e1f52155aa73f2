//! The words of a command that a log shows after expansion.

use std::sync::LazyLock;

use regex::Regex;

use super::line::pattern;
use crate::model::Word;
use crate::source::Text;

/// Whether a command can be a build, use an artifact, or change the folder.
pub fn matters(command: &str) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"cmake|ctest|bazel|(?i:build)\S*\.(?:py|sh|bat)|\.whl|^(?:cd|pushd|popd|rm|git clone|pip3?|python[\d.]*)(?: |$)|CMAKE_ARGS|BAZEL",
        )
    });
    SIGNS.is_match(command)
}

/// Whether a command that does not matter certainly makes no artifact either.
pub fn is_harmless(command: &str) -> bool {
    let program = command.split(' ').next().unwrap_or_default();
    program.contains('=')
        || [
            "echo", "export", "set", "ls", "cat", "[", "[[", "test", "mkdir", "pwd", "ccache",
            "true",
        ]
        .contains(&program)
}

/// Backslashes stay as they are: a trace quotes with `'`, and an agent prints Windows paths.
pub fn words(command: &Text, is_cut: bool) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut word: Option<Word> = None;
    let mut quote = None;
    for (offset, character) in command.char_indices() {
        let is_quote =
            quote == Some(character) || (quote.is_none() && matches!(character, '\'' | '"'));
        if is_quote {
            quote = quote.xor(Some(character));
            word.get_or_insert_with(|| command.slice(offset + 1..offset + 1));
        } else if character.is_whitespace() && quote.is_none() {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push_slice(command, offset..offset + character.len_utf8());
        }
    }
    words.extend(word);
    if (is_cut || quote.is_some())
        && let Some(last) = words.last_mut()
        && let Some(span) = last.span()
    {
        *last = Text::unknown_words(span);
    }
    rejoin_compiler_flags(words)
}

/// Some shells trace without quotes, which spills `-DCMAKE_C_FLAGS=-g -O0` into several words.
fn rejoin_compiler_flags(words: Vec<Word>) -> Vec<Word> {
    static OWN_FLAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:--|-[SBGATC]$|-[GB][A-Za-z]|-D$|-D[A-Za-z]\w*(?::\w+)?=)"));
    let mut joined: Vec<Word> = Vec::new();
    for word in words {
        let is_spilt = word.starts_with('-') && !OWN_FLAG.is_match(&word);
        let holds_flags =
            |last: &&mut Word| last.split_once('=').is_some_and(|(name, _)| name.contains("FLAGS"));
        match (joined.last_mut().filter(holds_flags), word.origin()) {
            (Some(last), Some(origin)) if is_spilt => {
                last.push_str(" ", origin);
                last.push(&word);
            }
            _ => joined.push(word),
        }
    }
    joined
}
