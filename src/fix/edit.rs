//! Applies edits to one text, and tidies what a deletion leaves behind.

use std::cmp::Reverse;
use std::ops::Range;

use crate::model::Edit;
use crate::source::{SourceFile, path};

const BLANKS: [char; 2] = [' ', '\t'];
/// Those of a shell, PowerShell and a batch file.
const CONTINUATIONS: [char; 3] = ['\\', '`', '^'];

/// The kinds of file whose lines need more care than a script's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Script,
    /// A line that holds only its command is pointless.
    RcFile,
    /// A continuation reaches over comments and blank lines.
    Dockerfile,
}

impl Layout {
    fn of(tree_path: &str) -> Self {
        let name = path::file_name(tree_path).to_ascii_lowercase();
        if name.contains("bazelrc") || path::extension(&name) == "rc" {
            Self::RcFile
        } else if name.split(['.', '-', '_']).any(|it| matches!(it, "dockerfile" | "containerfile"))
            && !matches!(path::extension(&name), "sh" | "md" | "yml" | "yaml")
        {
            Self::Dockerfile
        } else {
            Self::Script
        }
    }
}

pub fn apply(file: &SourceFile, mut edits: Vec<&Edit>) -> String {
    let layout = Layout::of(&file.path);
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
            range = with_leftovers(&text, with_quotes(&text, range), layout);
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
fn with_leftovers(text: &str, words: Range<usize>, layout: Layout) -> Range<usize> {
    let line_start = text[..words.start].rfind('\n').map_or(0, |end| end + 1);
    let next_line = text[words.end..].find('\n').map_or(text.len(), |end| words.end + end + 1);
    let before = &text[line_start..words.start];
    let after = text[words.end..next_line].trim_end_matches(['\r', '\n']);
    let continued = match layout {
        Layout::Dockerfile if text[words.start..].starts_with('#') => None,
        Layout::Dockerfile => continuation_before(text, above_comments(text, line_start)),
        _ => continuation_before(text, line_start),
    };
    let leader = before.trim_matches(BLANKS);
    let is_bare = leader.is_empty()
        || (continued.is_none()
            && (leader == "-" || layout == Layout::RcFile && !leader.contains(BLANKS)));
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

/// Where the comments and blank lines that stand right above a line start.
fn above_comments(text: &str, line_start: usize) -> usize {
    let is_skipped = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let lines = text[..line_start].split_inclusive('\n').rev();
    line_start - lines.take_while(is_skipped).map(str::len).sum::<usize>()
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
    use super::Layout::{self, Dockerfile, RcFile, Script};
    use super::with_leftovers;

    /// Deletes the text between `«` and `»`.
    fn delete(marked: &str, layout: Layout) -> String {
        let start = marked.find('«').unwrap();
        let end = marked.find('»').unwrap() - '«'.len_utf8();
        let mut text = marked.replace(['«', '»'], "");
        text.replace_range(with_leftovers(&text, start..end, layout), "");
        text
    }

    #[test]
    fn a_deletion_takes_its_blanks_along() {
        assert_eq!(delete("cmake -DA «-DA» -DB\n", Script), "cmake -DA -DB\n");
        assert_eq!(delete("cmake -DA «-DA»\r\n", Script), "cmake -DA\r\n");
        assert_eq!(delete("X=\"«-DA» -DB\"", Script), "X=\"-DB\"");
        assert_eq!(delete("a \\\n  «-DA» -DB\n", Script), "a \\\n  -DB\n");
        assert_eq!(delete("ignore[one, «two, »three]", Script), "ignore[one, three]");
    }

    #[test]
    fn a_deletion_keeps_continuations_whole() {
        assert_eq!(delete("a \\\n  «-DA» \\\n  -DB\n", Script), "a \\\n  -DB\n");
        assert_eq!(delete("a \\\n  «-DA»\nnext\n", Script), "a\nnext\n");
        assert_eq!(delete("a `\r\n  «-DA»\r\nnext\r\n", Script), "a\r\nnext\r\n");
    }

    #[test]
    fn a_dockerfile_continues_over_comments() {
        assert_eq!(delete("RUN a \\\n  # why\n  «-DA»\nCMD b\n", Dockerfile), "RUN a\nCMD b\n");
        assert_eq!(delete("RUN a \\\n  «# why»\n  && b\n", Dockerfile), "RUN a \\\n  && b\n");
    }

    #[test]
    fn a_line_that_is_left_bare_goes() {
        assert_eq!(delete("args:\n  - «-DA»\n  - -DB\n", Script), "args:\n  - -DB\n");
        assert_eq!(delete("build -k\nbuild «-k»\n", RcFile), "build -k\n");
        assert_eq!(delete("make «-k»\n", Script), "make\n");
    }
}
