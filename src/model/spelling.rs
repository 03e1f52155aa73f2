//! How flags are written, and how they and lists read in messages.

use crate::source::Flag;

/// What a word processor or a web page makes of `-` and `--`.
pub const TYPOGRAPHIC_DASHES: [char; 7] =
    ['\u{2010}', '\u{2011}', '\u{2012}', '\u{2013}', '\u{2014}', '\u{2015}', '\u{2212}'];

/// The flag with its value, as a message shows it.
pub fn spelt(flag: &Flag) -> String {
    const LONGEST_VALUE: usize = 60;
    let Some(value) = &flag.value else { return flag.name.clone() };
    let is_short = flag.name.len() == 2 && flag.name.starts_with('-');
    let separator = if is_short || flag.value_is_apart { ' ' } else { '=' };
    format!("{}{separator}{}", flag.name, cut_short(value, LONGEST_VALUE))
}

/// "`a`, `b` or `c`", cut short after a dozen entries.
pub fn quoted_list<Item: AsRef<str>>(
    items: impl IntoIterator<Item = Item>,
    conjunction: &str,
) -> String {
    let quoted = items.into_iter().map(|item| format!("`{}`", item.as_ref()));
    enumeration(&first_of(quoted.collect(), 11), conjunction)
}

/// "a, b or c".
pub fn enumeration(items: &[String], conjunction: &str) -> String {
    match items {
        [rest @ .., last] if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => items.concat(),
    }
}

/// So many items, and then the number of the others unless there is only one.
pub fn first_of(mut items: Vec<String>, most: usize) -> Vec<String> {
    if items.len() > most + 1 {
        let more = format!("{} more", items.len() - most);
        items.splice(most.., [more]);
    }
    items
}

/// So many bytes of a text, and an ellipsis for any more.
pub fn cut_short(text: &str, longest: usize) -> String {
    let shown = &text[..text.floor_char_boundary(longest)];
    [shown, if shown.len() < text.len() { "…" } else { "" }].concat()
}

pub fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{meant}`?")
}

/// A flag's word without its value.
pub fn name_of(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

/// A flag's name without its dashes or its `-D`.
pub fn bare_name(name: &str) -> &str {
    name.strip_prefix("-D").unwrap_or(name).trim_start_matches('-')
}
