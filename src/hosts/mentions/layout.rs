//! Tells from lines alone which flags stand together, and which the text around them disowns.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flags::Found;
use super::modules::Modules;
use super::trail::Trail;
use crate::hosts::docs::{
    builds_other, builds_own, builds_unnamed, disclaims, dismisses, is_about_others,
    is_about_the_past, last_sentence, names_others_script,
};
use crate::model::{Mention, Shape, Tool, Whereabouts};
use crate::project::Project;
use crate::schema::mentions::{FileKind, SIGNS};
use crate::source::{SourceFile, pattern};

/// How many bytes on either side of a flag are read.
const REACH: usize = 1500;
/// The lines without a flag that a call may hold, and that a row of a list may take.
const LINES_IN_CALL: usize = 2;
const LINES_IN_ROW: usize = 12;

pub fn groups(
    project: &Project,
    tool: Tool,
    kind: FileKind,
    file: &SourceFile,
    found: Vec<Found>,
) -> Vec<Vec<Mention>> {
    let layout = Layout { tool, kind, file };
    let is_document = kind == FileKind::Document && !found.is_empty();
    let sections = |is_wanted: &dyn Fn(&str) -> bool| match is_document {
        true => sections(&file.text, is_wanted),
        false => Vec::new(),
    };
    let past = sections(&is_about_the_past);
    let is_current = |(mention, _): &Found| {
        let start = mention.span.start as usize;
        !past.iter().any(|section| section.contains(&start))
            && !layout.is_dismissed(mention)
            && !layout.is_for_other_project(project, mention)
    };
    let mut found: Vec<_> = found.into_iter().filter(is_current).collect();
    // A row may start with a short name for the flag that a later cell spells out.
    found.dedup_by(|next, row| {
        let is_label = row.0.shape == Shape::Row
            && next.0.name.len() > row.0.name.len()
            && next.0.name.ends_with(row.0.name.as_str())
            && next.0.shape == Shape::Flag
            && !layout.between(&row.0, &next.0).contains('\n');
        if is_label {
            std::mem::swap(next, row);
        }
        is_label
    });
    let (rows, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|(it, _)| it.shape == Shape::Row);
    let lists = rows.chunk_by(|one, next| layout.are_in_one_list(one, next));
    let calls = others.chunk_by(|(one, _), (next, _)| layout.are_in_one_call(one, next));
    let trail = LazyCell::new(|| Trail::of(project, file, kind != FileKind::Script));
    let of_others = LazyCell::new(|| sections(&|title| is_about_others(project, title)));
    let modules = LazyCell::new(|| Modules::of(project, &file.text));
    // The prose may go on about a flag that it has given to another project.
    let given_away: LazyCell<FxHashSet<_>, _> = LazyCell::new(|| {
        let elsewhere = others.iter().filter(|(it, _)| layout.whereabouts(&trail, it).is_none());
        elsewhere.map(|(it, _)| it.name.as_str()).collect()
    });
    let group = |found: &[Found]| {
        let head = layout.head(&found[0].0);
        let is_head_command = layout.starts_command(head);
        let placed = |(mention, _): &Found| {
            let module = modules.is_own_at(mention.span.start as usize);
            if module == Some(false) || layout.is_foreign(mention, head) {
                return None;
            }
            let is_call = |text: &str| SIGNS.of(tool).call.is_match(text);
            let is_in_call = module.is_some() || is_call(head) || is_call(layout.lead(mention));
            let is_in_command = is_in_call || is_head_command;
            if mention.is_prose && given_away.contains(mention.name.as_str()) {
                return None;
            }
            let builds_own = |prose: &str| mention.is_prose && builds_own(project, prose);
            let sentence = layout.sentence_before(mention);
            let is_told = builds_own(sentence);
            let whereabouts = match layout.whereabouts(&trail, mention)? {
                _ if module.is_some() => Whereabouts::Untold,
                _ if is_told => Whereabouts::Home,
                Whereabouts::Untold if mention.is_prose && builds_unnamed(project, sentence) => {
                    Whereabouts::Doubtful
                }
                Whereabouts::Untold if builds_own(layout.introduction(mention)) => {
                    Whereabouts::Home
                }
                Whereabouts::Untold | Whereabouts::Doubtful | Whereabouts::Away
                    if is_in_command
                        && of_others
                            .iter()
                            .any(|it| it.contains(&(mention.span.start as usize))) =>
                {
                    Whereabouts::Away
                }
                told => told,
            };
            Some(Mention {
                is_beside_tool: layout.names_tool(head)
                    || layout.names_tool(layout.sentence(mention))
                    || is_told && SIGNS.of(tool).names.is_given(),
                is_in_command,
                is_in_call,
                whereabouts,
                ..mention.clone()
            })
        };
        found.iter().filter_map(placed).collect::<Vec<_>>()
    };
    // What follows the same words goes the same way, as `flags+=` does, however far apart it stands.
    let mut groups: Vec<Vec<Mention>> = Vec::new();
    let mut by_lead = FxHashMap::default();
    for call in calls {
        let lead = layout.line_before(&call[0].0).trim_start();
        let is_telling = pattern!("[A-Za-z]{3}").is_match(lead)
            && !layout.starts_command(lead)
            && !SIGNS.of(tool).call.is_match(lead);
        let position =
            if is_telling { *by_lead.entry(lead).or_insert(groups.len()) } else { groups.len() };
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].extend(group(call));
    }
    groups.into_iter().chain(lists.map(group)).filter(|group| !group.is_empty()).collect()
}

struct Layout<'a> {
    tool: Tool,
    kind: FileKind,
    file: &'a SourceFile,
}

impl Layout<'_> {
    fn between(&self, one: &Mention, next: &Mention) -> &str {
        self.file.text.get(one.span.end as usize..next.span.start as usize).unwrap_or_default()
    }

    fn are_in_one_list(&self, (one, lead): &Found, (next, next_lead): &Found) -> bool {
        let marks = |lead: &str| lead.replace(|it: char| it.is_ascii_digit() || it == ' ', "");
        let between = self.between(one, next);
        marks(lead) == marks(next_lead)
            && between.lines().nth(LINES_IN_ROW).is_none()
            && (lead.contains('#') || !pattern!(r"\n(?:#+ |[=~^-]{4,}\r?\n)").is_match(between))
    }

    fn are_in_one_call(&self, one: &Mention, next: &Mention) -> bool {
        let between = self.between(one, next);
        let lines: Vec<_> = between.split('\n').take(LINES_IN_ROW + 2).collect();
        let [_, inner @ .., lead] = &lines[..] else { return !self.starts_command(between) };
        let is_item = |lead: &str| !lead.contains(char::is_alphabetic);
        if self.kind == FileKind::Document && is_item(lead) && is_item(self.line_before(one)) {
            return inner.len() < LINES_IN_ROW
                && !between.contains("\n#")
                && !between.contains("```");
        }
        // Many programs take such flags, so each line that goes its own way may be another's.
        let is_one_line = self.tool.look.is_distinct() || is_item(lead) || is_continued(lines[0]);
        is_one_line
            && inner.len() <= LINES_IN_CALL
            && inner.iter().all(|line| !line.trim().is_empty())
            && !self.starts_command(between)
    }

    /// `TOOL-report` is another program, and `TOOL-out` a folder, but `TOOL-args` are the tool's.
    fn names_tool(&self, text: &str) -> bool {
        let is_other = |word: &str| {
            !self.tool.look.is_distinct()
                && word.contains(&format!("{}-", self.tool.name))
                && !pattern!("-(?:arg|flag|opt)").is_match(word)
        };
        text.split_whitespace().any(|word| self.tool.is_named_in(word) && !is_other(word))
    }

    fn starts_command(&self, text: &str) -> bool {
        let mut words = text.split(|it: char| it.is_whitespace() || "\"'`(%".contains(it));
        words.any(|word| self.tool.programs.contains(&word))
    }

    fn before(&self, mention: &Mention) -> &str {
        let (text, start) = (&self.file.text, mention.span.start as usize);
        &text[text.ceil_char_boundary(start.saturating_sub(REACH))..start]
    }

    /// `None` in another project. In a manual, each paragraph starts afresh.
    fn whereabouts(&self, trail: &Trail, mention: &Mention) -> Option<Whereabouts> {
        let (before, at) = (self.before(mention), mention.span.start as usize);
        let gap = pattern!(r"\n[ \t\r]*\n\S").find_iter(before).last().filter(|_| mention.is_prose);
        let start = at - before.len() + gap.map_or(0, |gap| gap.start());
        // A bare call looks the same for every project, so what came before it counts for more.
        let wary_from = match (SIGNS.of(self.tool).call.is_given(), mention.is_prose) {
            (false, _) => at,
            (true, true) => at - before.len(),
            (true, false) => 0,
        };
        trail.whereabouts(start..at, wary_from)
    }

    fn line_before(&self, mention: &Mention) -> &str {
        self.before(mention).rsplit('\n').next().unwrap_or_default()
    }

    /// The command so far, with the lines that it continues.
    fn lead(&self, mention: &Mention) -> &str {
        let before = self.before(mention);
        let mut ends = before.rmatch_indices('\n').map(|(at, _)| at);
        &before[ends.find(|end| !is_continued(&before[..*end])).map_or(0, |end| end + 1)..]
    }

    /// What opens the group that starts with this mention: its line, or else the one above its flags.
    fn head(&self, first: &Mention) -> &str {
        let (before, lead) = (self.before(first), self.lead(first));
        if lead.contains(char::is_alphabetic) {
            return lead;
        }
        let mut above = before[..before.len() - lead.len()].trim_end().rsplit('\n');
        above
            .find(|line| !pattern!(r#"^\s*(?:["']?--[a-z]|[\[(]\s*$)"#).is_match(line))
            .unwrap_or_default()
    }

    /// The sentence or item that holds the mention; in a script, its command.
    fn sentence_range(&self, mention: &Mention) -> Range<usize> {
        let (text, start) = (&self.file.text, mention.span.start as usize);
        let after = &text[start..text.floor_char_boundary(start + REACH)];
        if !mention.is_prose {
            return start - self.lead(mention).len()
                ..start + after.find('\n').unwrap_or(after.len());
        }
        let stop = pattern!(r"[a-z)`]\.\s|\n[ \t\r]*(?:\n|[-*+|#]|[0-9]+\.)");
        let before = self.before(mention);
        let from = stop.find_iter(before).last().map_or(0, |found| found.end());
        start - before.len() + from..start + stop.find(after).map_or(after.len(), |it| it.end() - 1)
    }

    fn sentence(&self, mention: &Mention) -> &str {
        self.file.text.get(self.sentence_range(mention)).unwrap_or_default()
    }

    fn sentence_before(&self, mention: &Mention) -> &str {
        let range = self.sentence_range(mention).start..mention.span.start as usize;
        self.file.text.get(range).unwrap_or_default()
    }

    /// Whether the prose before it has its reader build another project.
    fn is_for_other_project(&self, project: &Project, mention: &Mention) -> bool {
        mention.is_prose
            && (builds_other(project, self.sentence_before(mention))
                || builds_other(project, self.introducing_sentence(mention))
                || names_others_script(project, self.sentence(mention)))
    }

    /// The line with a colon that leads up to a block or a list.
    fn introduction(&self, mention: &Mention) -> &str {
        let mut lines = paragraphs_backwards(self.before(mention))
            .filter(|it| !it.starts_with(".. code"))
            .take(2)
            .flat_map(|it| it.lines().rev());
        lines.find(|line| line.trim_end().ends_with(':')).unwrap_or_default()
    }

    /// That line with those before it that its sentence takes.
    fn introducing_sentence(&self, mention: &Mention) -> &str {
        let (before, line) = (self.before(mention), self.introduction(mention));
        let end = before.rfind(line).filter(|_| !line.is_empty()).map_or(0, |at| at + line.len());
        last_sentence(paragraphs_backwards(&before[..end]).next().unwrap_or_default())
    }

    /// Whether it is commented out, for the environment or a mere value in a table, or the prose
    /// calls it old or wrong.
    fn is_dismissed(&self, mention: &Mention) -> bool {
        let (before, line) = (self.before(mention), self.line_before(mention));
        let is_within = |(opener, closer): (&str, &str)| {
            before.rsplit_once(opener).is_some_and(|(_, rest)| !rest.contains(closer))
        };
        let blocks = [("<!--", "-->"), ("<#", "#>"), ("#[[", "]]"), ("```diff", "```")];
        // A file that opens with several such lines has comments, and no headings or prompts.
        let is_in_header = before.len() == mention.span.start as usize
            && before.contains('\n')
            && before.lines().all(|it| it.starts_with("# "));
        if is_in_header || blocks.into_iter().any(is_within) {
            return true;
        }
        let is_later_cell = || before[..before.len() - line.len()].trim_end().ends_with("</td>");
        if mention.shape.is_bare() && line.trim_end().ends_with("export")
            || mention.shape == Shape::Row && is_later_cell()
        {
            return true;
        }
        if !mention.is_prose {
            return pattern!(r"(?:^|\s)(?:#|//|::|(?i:@?rem)\s)|^\s*[;*]").is_match(line)
                || [("/* ", "*/"), ("/*\n", "*/")].into_iter().any(is_within)
                    && pattern!(r"(?:^|\s)/\*\s").is_match(before)
                // It is taken out of a list, or put into another file.
                || pattern!(r#"^\s*sed |[.(]remove[ ("']*$"#).is_match(line)
                || disclaims(self.sentence(mention));
        }
        let (text, start) = (&self.file.text, mention.span.start as usize);
        let line_end =
            self.file.line_range_at(start).end.min(text.floor_char_boundary(start + REACH));
        let in_past_markup = pattern!(
            r"(?m)^\.\.(?: (?:deprecated|versionchanged|versionremoved)::.*| [^:\n]*|\r?)(?:\n(?:[ \t].*|\r?))*\z"
        );
        dismisses(line)
            || self.is_output(mention)
            || line.matches("~~").count() % 2 == 1
            || in_past_markup.is_match(before) && !line.is_empty()
            || pattern!(r"(?i-u)^\s*(?:error|warning):|\bignores [`\s]*$").is_match(line)
            || disclaims(&text[start..line_end])
            || disclaims(self.sentence(mention))
            || dismisses(self.introduction(mention))
    }

    /// Whether it stands in a transcript, on a line that nobody typed.
    fn is_output(&self, mention: &Mention) -> bool {
        let block = self.before(mention).rsplit_once("```").unzip().1.unwrap_or_default();
        block.lines().nth(1).is_some_and(|first| first.starts_with("$ "))
            && self.lead(mention).starts_with(char::is_alphabetic)
            && !self.starts_command(self.lead(mention))
    }

    /// Whether it is given to another program. No compiler's macro is turned on as a switch is.
    fn is_foreign(&self, mention: &Mention, head: &str) -> bool {
        let is_others = |text: &str| {
            let program =
                self.tool.programs.iter().filter_map(|it| text.rfind(&format!("{it} "))).max();
            SIGNS.of(self.tool).foreign.is_match(&text[program.unwrap_or(0)..])
        };
        let lead = self.lead(mention);
        let is_own_switch = self.tool.has_distinct_switches()
            && mention.is_switch(self.tool)
            && !pattern!(r#"-D[A-Za-z_]+_FLAGS[A-Z_:]*=["'][^"']*$"#).is_match(lead);
        let is_listed_flag = mention.shape == Shape::Row && lead.ends_with(self.tool.look.start);
        is_listed_flag && is_others(self.introduction(mention))
            || mention.is_unassigned()
                && SIGNS.of(self.tool).foreign.is_match(self.sentence(mention))
            || mention.shape == Shape::Flag
                && !is_own_switch
                && (is_others(if lead.contains(char::is_alphabetic) { lead } else { head })
                    || self.tool.is_driver() && self.is_before_script(mention))
    }

    /// Whether the command goes on to name its first script, so that a wrapper takes the flag.
    fn is_before_script(&self, mention: &Mention) -> bool {
        let names_script = |text: &str| pattern!(r"\.(?:py|sh|bat)(?-u:\b)").is_match(text);
        let mut lines = self.file.text[mention.span.end as usize..].lines().take(LINES_IN_CALL);
        let first = lines.next().unwrap_or_default();
        let next = lines.next().filter(|_| is_continued(first));
        !mention.is_prose
            && !names_script(self.lead(mention))
            && next.into_iter().chain([first]).any(names_script)
    }
}

fn paragraphs_backwards(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit("\n\n").flat_map(|it| it.rsplit("\n\r\n"))
}

fn is_continued(line: &str) -> bool {
    let line = line.trim_end_matches([' ', '\r']);
    line.ends_with(['\\', '^']) || line.ends_with(" `")
}

/// The sections with such titles, and all below them.
fn sections(text: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    let heading = pattern!(
        r"(?m)^(?:(?<fence>```(?s:.*?)\n```)|(?<marks>#+|=+) (?<title>.+)|(?<underlined>[A-Za-z0-9].*)\n(?<line>[=~^*-])[=~^*-]{2,}\r?$|[\\@](?:sub)*section.(?<section>.+))"
    );
    let mut underlines = String::new();
    let mut sections = Vec::new();
    let mut open: Option<(usize, usize)> = None;
    for parts in heading.captures_iter(text).filter(|parts| parts.name("fence").is_none()) {
        let start = parts.get_match().start();
        let line = parts.name("line").map(|line| line.as_str());
        underlines.extend(line.filter(|line| !underlines.contains(*line)));
        let depth = line.and_then(|line| underlines.find(line)).map_or(0, |at| at + 1);
        let level = parts.name("marks").map_or(depth, |marks| marks.len());
        sections.extend(open.take_if(|(_, own)| level <= *own).map(|(from, _)| from..start));
        let mut titles =
            ["title", "underlined", "section"].into_iter().filter_map(|it| parts.name(it));
        if open.is_none() && titles.any(|title| is_wanted(title.as_str())) {
            open = Some((start, level));
        }
    }
    sections.extend(open.map(|(from, _)| from..text.len()));
    sections
}
