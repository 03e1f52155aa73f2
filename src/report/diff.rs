//! Fixes as a unified diff.

use std::io::{self, Write};

use similar::TextDiff;

use super::text::{Colour, inert, one_line};
use crate::fix::Change;

/// `start` is what the file has before its text: a byte order mark, or nothing.
pub fn write(out: &mut dyn Write, path: &str, start: &str, change: &Change) -> io::Result<()> {
    // `patch` ends a name at a blank, unless a tab follows the name.
    let path = one_line(path) + if path.contains(' ') { "\t" } else { "" };
    let [before, after] = [&change.before, &change.after].map(|text| format!("{start}{text}"));
    let diff = TextDiff::from_lines(&before, &after);
    let text = diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
    for line in text.split_inclusive('\n') {
        // Tabs and line ends stay, so that the patch applies.
        let content = line.trim_end_matches(['\r', '\n']);
        let mut shown = content.split('\t').map(inert).collect::<Vec<_>>().join("\t");
        if is_workflow_command(content) {
            shown = shown.replacen("::", r"\::", 1);
        }
        let painted = match content.chars().next() {
            Some('+') => Colour::Green.paint(shown),
            Some('-') => Colour::Red.paint(shown),
            Some('@') => Colour::Cyan.paint(shown),
            _ => shown,
        };
        write!(out, "{painted}{}", &line[content.len()..])?;
    }
    Ok(())
}

/// Whether GitHub would obey a line of context. A batch file's `:: remark` must stay as it is.
fn is_workflow_command(line: &str) -> bool {
    let command = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
    command.is_some_and(|(name, _)| name.starts_with(char::is_alphabetic))
}
