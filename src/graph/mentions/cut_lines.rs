//! Flags that a lost backslash cuts off a command in a recipe or script that no host follows.

use super::case::Strength;
use super::{ResolvedMention, command, word};
use crate::model::{Break, Fault, Mention, Page, Related, Resolution, Shape, Slip};
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::{path, pattern};

/// Whoever the command is for, the flag never reaches it.
pub fn lost_flags(project: &Project, tree_path: &str, page: &Page) -> Vec<ResolvedMention> {
    if !SIGNS.files.continued.has(path::file_name(tree_path)) {
        return Vec::new();
    }
    let lost = |mention: &Mention| {
        let file = project.sources.get(mention.span.file);
        let before = file.text.get(..mention.span.start as usize)?;
        let (start, _) = before.rmatch_indices('\n').nth(2).unwrap_or_default();
        // A continued line, a line of flags without the mark, and the start of this one.
        let cut = pattern!(r"\\\r?\n[ \t]*(-[^\s=\\]+)(?:[^\n#]*[^\\\s#])?[ \t\r]*\n[ \t]*$");
        let last = cut.captures(&before[start..])?.get(1)?;
        if is_enclosed(before) {
            return None;
        }
        let flag = mention.flag(page.tool);
        let fault = Fault::new(Slip::Lost(Break::NoContinuation), mention.span, &flag).named(flag);
        let fault = fault
            .because(format!("its last line starts with `{}`", last.as_str()))
            .with(Related::End, file.span(start + last.start()..start + last.end()))
            .remedy("end the line before with a backslash");
        let word = word(project, page.tool, mention, None);
        Some(ResolvedMention {
            mention: mention.clone(),
            option: None,
            invocation: command(page.tool, page.projects.first()?, Some(word), mention.span),
            resolution: Resolution { facts: vec![fault.into()], ..Resolution::default() },
            strength: Strength::Evident,
        })
    };
    page.groups.iter().flatten().filter(|it| it.shape == Shape::Flag).filter_map(lost).collect()
}

/// Whether the last lines of flags stand in an array or in quotes, where they need no backslash.
fn is_enclosed(before: &str) -> bool {
    let mut lines = before.trim_end().rsplit('\n');
    let flags: Vec<_> =
        lines.clone().take_while(|line| line.trim_start().starts_with('-')).collect();
    let text = flags.concat() + lines.nth(flags.len()).unwrap_or_default();
    let count = |mark: char| text.matches(mark).count();
    count('(') > count(')') || count('"') % 2 == 1 || count('\'') % 2 == 1
}
