//! Flags that a lost backslash cuts off a command in a recipe or script that no host follows.

use super::case::Strength;
use super::{ResolvedMention, command, word};
use crate::model::{Break, Fault, Mention, Page, Related, Resolution, Shape, Slip};
use crate::project::Project;
use crate::schema::mentions::{FileKind, SIGNS};
use crate::source::{path, pattern};

/// Whoever the command is for, the flag never reaches it.
pub fn lost_flags(project: &Project, tree_path: &str, page: &Page) -> Vec<ResolvedMention> {
    if SIGNS.kind_of(tree_path) != Some(FileKind::Script)
        || SIGNS.files.folded.has(path::file_name(tree_path))
    {
        return Vec::new();
    }
    let lost = |mention: &Mention| {
        let file = project.sources.get(mention.span.file);
        let before = file.text.get(..mention.span.start as usize)?;
        let (start, _) = before.rmatch_indices('\n').nth(2).unwrap_or_default();
        // A continued line, a line of flags without the mark, and the start of this one.
        let cut = pattern!(r"\\\r?\n[ \t]*(-[^\s=\\]+)(?:[^\n#]*[^\\\s#])?[ \t\r]*\n[ \t]*$");
        let last = cut.captures(&before[start..])?.get(1)?;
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
