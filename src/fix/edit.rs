//! Applies edits to one text, and tidies what a deletion leaves behind.

use std::cmp::Reverse;
use std::ops::Range;

use crate::model::Edit;
use crate::source::{SourceFile, path};

const BLANKS: [char; 2] = [' ', '\t'];
/// Those of a shell, PowerShell and a batch file.
const CONTINUATIONS: [char; 3] = ['\\', '`', '^'];

pub fn apply(file: &SourceFile, mut edits: Vec<&Edit>) -> String {
    let name = path::file_name(&file.path);
    let is_rc_file = name.contains("bazelrc") || path::extension(name) == "rc";
    let mut text = file.text.clone();
    // From the end, so that the spans still to come stay right.
    edits.sort_by_key(|edit| Reverse(edit.span));
    let mut untouched = text.len();
    for Edit { span, replacement } in edits {
        let mut range = span.range();
        if range.end > untouched || text.get(range.clone()).is_none() {
            continue;
        }
        if replacement.is_empty() {
            range = with_leftovers(&text, with_quotes(&text, range), is_rc_file);
        }
        untouched = range.start;
        text.replace_range(range, replacement);
    }
    text
}

/// Widens the deletion of a whole quoted word over its quotes, unless it is a key's value.
fn with_quotes(text: &str, words: Range<usize>) -> Range<usize> {
    let is_whole_word = ['"', '\''].into_iter().any(|quote| {
        let before = text[..words.start].strip_suffix(quote);
        let after = text[words.end..].strip_prefix(quote);
        before.zip(after).is_some_and(|(before, after)| {
            before.ends_with(char::is_whitespace)
                && !before.trim_end_matches(BLANKS).ends_with([':', '='])
                && after.chars().next().is_none_or(|next| next.is_whitespace() || next == ')')
        })
    });
    if is_whole_word { words.start - 1..words.end + 1 } else { words }
}

/// Widens a deletion over the blanks, the line or the continuation that it makes pointless.
fn with_leftovers(text: &str, words: Range<usize>, is_rc_file: bool) -> Range<usize> {
    let line_start = text[..words.start].rfind('\n').map_or(0, |end| end + 1);
    let next_line = text[words.end..].find('\n').map_or(text.len(), |end| words.end + end + 1);
    let before = &text[line_start..words.start];
    let after = text[words.end..next_line].trim_end_matches(['\r', '\n']);
    let continued = continuation_before(text, line_start);
    let leader = before.trim_matches(BLANKS);
    let is_bare = leader.is_empty()
        || (continued.is_none() && (leader == "-" || is_rc_file && !leader.contains(BLANKS)));
    let follower = after.trim_matches(BLANKS);

    if is_bare && follower.is_empty() {
        return continued.map_or(line_start..next_line, |mark| mark..words.end + after.len());
    }
    if leader.is_empty() && follower.len() == 1 && follower.ends_with(CONTINUATIONS) {
        return line_start..next_line;
    }
    let blanks_before = before.len() - before.trim_end_matches(BLANKS).len();
    let blanks_after = after.len() - after.trim_start_matches(BLANKS).len();
    let is_glued = after.starts_with(|next: char| next.is_alphanumeric());
    if leader.is_empty() || blanks_before == 0 && before.ends_with(['"', '\'', '(', '[']) {
        words.start..words.end + blanks_after
    } else if is_glued {
        words
    } else {
        words.start - blanks_before..words.end
    }
}

/// Where the continuation at the end of the line before starts, with the blanks before it.
fn continuation_before(text: &str, line_start: usize) -> Option<usize> {
    let above = text[..line_start].strip_suffix('\n')?;
    let above = above.strip_suffix('\r').unwrap_or(above);
    let code = above.strip_suffix(CONTINUATIONS)?;
    let is_mark = above.ends_with('\\') || code.ends_with(BLANKS);
    is_mark.then(|| code.trim_end_matches(BLANKS).len())
}

#[cfg(test)]
mod tests {
    use super::with_leftovers;

    /// Deletes the text between `«` and `»`.
    fn delete(marked: &str, is_rc_file: bool) -> String {
        let start = marked.find('«').unwrap();
        let end = marked.find('»').unwrap() - '«'.len_utf8();
        let mut text = marked.replace(['«', '»'], "");
        text.replace_range(with_leftovers(&text, start..end, is_rc_file), "");
        text
    }

    #[test]
    fn a_deletion_takes_its_blanks_along() {
        assert_eq!(delete("cmake -DA «-DA» -DB\n", false), "cmake -DA -DB\n");
        assert_eq!(delete("cmake -DA «-DA»\r\n", false), "cmake -DA\r\n");
        assert_eq!(delete("X=\"«-DA» -DB\"", false), "X=\"-DB\"");
        assert_eq!(delete("a \\\n  «-DA» -DB\n", false), "a \\\n  -DB\n");
        assert_eq!(delete("ignore[one, «two, »three]", false), "ignore[one, three]");
    }

    #[test]
    fn a_deletion_keeps_continuations_whole() {
        assert_eq!(delete("a \\\n  «-DA» \\\n  -DB\n", false), "a \\\n  -DB\n");
        assert_eq!(delete("a \\\n  «-DA»\nnext\n", false), "a\nnext\n");
        assert_eq!(delete("a `\r\n  «-DA»\r\nnext\r\n", false), "a\r\nnext\r\n");
    }

    #[test]
    fn a_line_that_is_left_bare_goes() {
        assert_eq!(delete("args:\n  - «-DA»\n  - -DB\n", false), "args:\n  - -DB\n");
        assert_eq!(delete("build -k\nbuild «-k»\n", true), "build -k\n");
        assert_eq!(delete("make «-k»\n", false), "make\n");
    }
}
