//! A manual's flags for a configure script that the project has replaced by another build.

use super::case::Strength;
use super::vocabulary::Vocabulary;
use super::{ResolvedMention, command, readers, word};
use crate::model::{Fact, Mention, Page, Resolution, Severity, Tool, UnknownName, Whereabouts};
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::{Flag, Stance, pattern};

/// Texts also tell how to configure dependencies. So no sources may be fetched near the call, and
/// unless the text names the project, each of its flags must live on as an option of the new build.
pub fn leftovers(project: &Project, page: &Page) -> Vec<ResolvedMention> {
    let mut all = Vec::new();
    for (heir, file) in &page.heirs {
        let vocabulary = Vocabulary::of(project, heir, file);
        for group in &page.groups {
            let telling = group.iter().filter(|it| !SIGNS.of(page.tool).common.is_match(&it.name));
            let leftover = |mention: &Mention| {
                let is_ours = match mention.whereabouts {
                    Whereabouts::Home => true,
                    Whereabouts::Untold => !follows_need(project, mention),
                    Whereabouts::Doubtful | Whereabouts::Away => false,
                };
                (is_ours && (mention.is_beside_tool || mention.is_in_call)).then_some(())?;
                // A script of the project's own may take it.
                (!readers::may_read(project, page.tool, mention)).then_some(())?;
                let successor = vocabulary.successor(&mention.name);
                let is_at_home = mention.whereabouts == Whereabouts::Home;
                (successor.is_some() || is_at_home).then_some(())?;
                Some(resolved(project, page.tool, mention, (heir, &vocabulary), successor))
            };
            all.extend(telling.map(leftover).collect::<Option<Vec<_>>>().unwrap_or_default());
        }
    }
    all
}

/// Whether the text has just spoken of what the project depends on.
fn follows_need(project: &Project, mention: &Mention) -> bool {
    const REACH: usize = 400;
    let (file, at) = (project.sources.get(mention.span.file), mention.span.start as usize);
    let lead = &file.text[file.text.ceil_char_boundary(at.saturating_sub(REACH))..at];
    pattern!(r"(?i-u)\b(?:needs|requires|depend\w*|prerequisites?)\b").is_match(lead)
}

fn resolved(
    project: &Project,
    tool: Tool,
    mention: &Mention,
    (heir, vocabulary): (Tool, &Vocabulary),
    successor: Option<&str>,
) -> ResolvedMention {
    let word = word(project, tool, mention, None);
    let fact = Fact::UnknownName(UnknownName {
        flag: Flag::given(mention.flag(tool), Stance::On, word.origin()),
        name: mention.name.clone(),
        owner: format!("this project, which has no {} script", tool.name),
        suggestion: None,
        declared: successor.and_then(|it| vocabulary.option(it)?.declared),
        help: Some(match successor {
            Some(name) => format!("its `{}` build has `{}{name}`", heir.name, heir.look.start),
            None => format!("it is built with `{}`: see `flaglint options`", heir.name),
        }),
        severity: Severity::Warning,
    });
    let project = Some(vocabulary.place(heir));
    ResolvedMention {
        mention: mention.clone(),
        option: None,
        invocation: command(tool, &vocabulary.file, Some(word), mention.span),
        resolution: Resolution { project, facts: vec![fact], ..Resolution::default() },
        strength: Strength::Evident,
    }
}
