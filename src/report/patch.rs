//! Fixes as a unified diff.

use std::io::{self, Write};

use similar::TextDiff;

use super::Locator;
use super::text::{Colour, inert, one_line};
use crate::fix::Change;

/// `start` is what the file has before its text: a byte order mark, or nothing.
pub fn write(
    out: &mut dyn Write,
    locator: Locator,
    tree_path: &str,
    start: &str,
    change: &Change,
) -> io::Result<()> {
    let (secrets, path) = (&locator.sources.secrets, &locator.path(tree_path));
    let is_private = locator.sources.load(tree_path).is_ok_and(|file| secrets.is_private(&file));
    let mut has_secret = false;
    // `patch` ends a name at a blank, unless a tab follows the name.
    let path = one_line(path) + if path.contains(' ') { "\t" } else { "" };
    let [before, after] = [&change.before, &change.after].map(|text| format!("{start}{text}"));
    let diff = TextDiff::from_lines(&before, &after);
    let text = diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}")).to_string();
    for (position, line) in text.split_inclusive('\n').enumerate() {
        // Tabs and line ends stay, so that the patch applies.
        let content = line.trim_end_matches(['\r', '\n']);
        let masked = match content.split_at_checked(1).filter(|_| position > 1) {
            Some((sign @ ("+" | "-" | " "), text)) => {
                sign.to_owned() + &secrets.mask_lines(text, is_private)
            }
            _ => content.to_owned(),
        };
        has_secret |= masked != content;
        let mut shown = masked.split('\t').map(inert).collect::<Vec<_>>().join("\t");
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
    if has_secret {
        writeln!(
            out,
            "The lines above have secrets masked, so they do not apply as a patch. Use --fix."
        )?;
    }
    Ok(())
}

/// Whether GitHub would obey a line of context. A batch file's `:: remark` must stay as it is.
fn is_workflow_command(line: &str) -> bool {
    let command = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
    command.is_some_and(|(name, _)| name.starts_with(char::is_alphabetic))
}
