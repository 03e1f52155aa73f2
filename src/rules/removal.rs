//! Whether one copy of a repeated setting can go, as far as its own command tells.

use regex::Match;

use super::Subject;
use crate::model::{Fix, Medium, Setting, Word};
use crate::source::{
    Hop, Origin, Passage, SourceFile, Span, UNKNOWN, UNKNOWN_WORDS, is_word_character, pattern,
};
use crate::syntax::outline::Language;

/// The removal of `spare`. It is a guess unless `kept` is there whenever `spare` is.
pub(super) fn fix(subject: Subject, spare: &Setting, kept: &Setting, shown: &str) -> Option<Fix> {
    let extent = spare.extent.filter(|_| spare.flag.is_users())?;
    let origins = spare.flag.origin.as_ref().zip(kept.flag.origin.as_ref());
    let safe = origins.is_some_and(|(spare, kept)| comes_along(subject, spare, kept));
    Some(Fix { safe, ..Fix::safe(format!("Remove the repeated `{shown}`"), extent, "") })
}

/// Whether the setting is written in the command itself.
pub(super) fn is_own(subject: Subject, setting: &Setting) -> bool {
    let is_direct =
        |it: &Origin| it.hops().next().is_none() && subject.written.span.contains(it.span);
    setting.flag.origin.as_ref().is_some_and(is_direct)
}

fn comes_along(subject: Subject, spare: &Origin, kept: &Origin) -> bool {
    if !kept.is_users() {
        return true;
    }
    let file = subject.project.sources.get(kept.span.file);
    let is_beside = kept.span.file == spare.span.file;
    let before =
        &file.text[file.line_range_at(kept.span.start as usize).start..kept.span.start as usize];
    if before.matches("${").count() > before.matches('}').count() {
        // It is a default, or one arm of an expression.
        return false;
    }
    if kept.hops().next().is_none() {
        return subject.written.span.contains(kept.span)
            || is_beside && Language::of(&file) == Language::RcFile;
    }
    // Whoever runs make or docker may give a variable another value.
    let is_constant = (is_beside || kept.span.file == subject.written.span.file)
        && !matches!(Language::of(&file), Language::Dockerfile | Language::Other);
    kept.hops().all(|hop| {
        spare.hops().any(|own| own == hop)
            || hop.passage == Passage::Variable && is_constant && !may_be_reset(&file, kept, hop)
    })
}

/// Whether a variable may lose its text. A branch that only takes flags away gets no job of its own.
fn may_be_reset(file: &SourceFile, text: &Origin, reading: &Hop) -> bool {
    let name = reading.name.rsplit('.').next().unwrap_or_default().trim_start_matches(['$', '@']);
    let is_powershell = Language::of(file) == Language::PowerShell;
    let ignores_case = is_powershell || Language::of(file) == Language::Batch;
    let sets = |line: &&str| {
        let is_it = |word: &Match| {
            word.as_str() == name || ignores_case && word.as_str().eq_ignore_ascii_case(name)
        };
        let mentions: Vec<_> = pattern!(r"(?-u)\w+").find_iter(line).filter(is_it).collect();
        let is_read = |it: &Match| line[..it.start()].ends_with(['$', '{', '%', '!', '@', '.']);
        let rest = |it: &Match| line[it.end()..].trim_start();
        let assigns = |it: &Match| !is_read(it) || is_powershell && rest(it).starts_with('=');
        let appends = |it: &Match| rest(it).starts_with("+=");
        let reads_it_after = |it: &Match| {
            let statement = rest(it).split([';', '&']).next().unwrap_or_default();
            pattern!(r"(?-u)\w+").find_iter(statement).any(|word| is_it(&word))
        };
        mentions.iter().any(|it| assigns(it) && !appends(it) && !reads_it_after(it))
    };
    let between = file.text.get(text.span.end as usize..reading.span.start as usize);
    let code = file.text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.filter(|line| ignores_case || line.contains(name)).filter(sets).count() > 1
        || pattern!(r"(?m)(^|[;&|] *|then )\s*(\.|source|eval|call) ")
            .is_match(between.unwrap_or_default())
}

/// Whether something between two copies may set any option, so that the second restores a value.
pub(super) fn has_unread_between(subject: Subject, first: &Setting, second: &Setting) -> bool {
    let (tool, words) = (subject.written.tool, &subject.written.words);
    let is_unread =
        |word: &Word| word.starts_with([UNKNOWN, UNKNOWN_WORDS]) || tool.file_flags.has(word);
    let is_one_word = || words.iter().any(|it| first.is_written_in(it) && second.is_written_in(it));
    let from_first = words.iter().skip_while(|word| !first.is_written_in(word)).skip(1);
    let mut between = from_first.take_while(|word| !second.is_written_in(word));
    if words.iter().any(is_unread) && between.any(is_unread) && !is_one_word() {
        return true;
    }
    let Some((one, other)) = first.flag.origin.as_ref().zip(second.flag.origin.as_ref()) else {
        return false;
    };
    let file = subject.project.sources.get(one.span.file);
    if subject.written.context.medium == Medium::Stored || Language::of(&file) == Language::RcFile {
        let between = file.text.get(one.span.end as usize..other.span.start as usize);
        let opens = |line: &str| {
            let mut words = line.split('#').next().unwrap_or_default().split_whitespace();
            words
                .any(|it| it == "import" || it.starts_with("try-import") || tool.file_flags.has(it))
        };
        return one.span.file == other.span.file && between.is_some_and(|it| it.lines().any(opens));
    }
    let place = |origin: &Origin| {
        let mut places = origin.hops().map(|hop| hop.span).chain([origin.span]);
        places.find(|span| subject.written.span.contains(*span))
    };
    place(one).zip(place(other)).is_some_and(|(one, other)| {
        let file = subject.project.sources.get(one.file);
        has_open_default(&file, Span { start: one.end, end: other.start, ..one })
    })
}

/// `${EXTRA:-}` and `"$@"` are empty here, and hold whatever another caller gives.
fn has_open_default(file: &SourceFile, between: Span) -> bool {
    let text = file.text.get(between.range()).unwrap_or_default();
    text.split_whitespace().map(|word| word.trim_start_matches('"')).any(|word| {
        let name = word.strip_prefix("${").filter(|rest| !rest.starts_with('{'));
        let has_default = name.is_some_and(|name| {
            let rest = name.trim_start_matches(is_word_character);
            rest.trim_start_matches(':').starts_with(['-', '=', '@', '*'])
        });
        has_default || ["$@", "$*", "%*", "@args", "$args"].iter().any(|it| word.starts_with(it))
    })
}
