//! Applies edits to one text, and tidies what a deletion leaves behind.
//!
//! There are several ways to tidy, and the text alone does not tell which is right. So each is
//! tried until the file's outline is the same as before, less the deleted words.

use std::ops::Range;

use crate::model::Edit;
use crate::source::{SourceFile, Span};
use crate::syntax::continuation::CONTINUATIONS;
use crate::syntax::outline::{self, GAP, Language};

const BLANKS: [char; 2] = [' ', '\t'];
/// What may stand before the first word of a line: also the marks of a Markdown quote.
const MARGIN: [char; 3] = [' ', '\t', '>'];
/// How many bytes may be parsed to place a file's edits one by one.
const BUDGET: usize = 16 << 20;

type Splice = (Range<usize>, String);

pub struct Rewrite {
    pub text: String,
    /// The edits that change more of the file's outline than their own words.
    pub misfits: Vec<Span>,
}

struct Plan {
    span: Span,
    /// Gives the text whose outline the edited one must have.
    ideal: Splice,
    /// At least one, the tidiest first.
    ways: Vec<Vec<Splice>>,
}

pub fn apply(file: &SourceFile, edits: &[&Edit]) -> Rewrite {
    let language = Language::of(file);
    let edits = edits.iter().filter(|edit| file.text.get(edit.span.range()).is_some());
    let plans: Vec<_> = edits.map(|edit| plan(&file.text, edit, language)).collect();
    let outline = |splices: &[Splice]| outline::of(&file.with_text(spliced(&file.text, splices)));
    let mut ideal: Vec<_> = plans.iter().map(|plan| plan.ideal.clone()).collect();
    let mut chosen: Vec<_> = plans.iter().flat_map(|plan| plan.ways[0].clone()).collect();
    let wanted = outline(&ideal);
    let mut misfits = Vec::new();
    if wanted.is_none() || wanted != outline(&chosen) {
        (ideal, chosen) = Default::default();
        let mut forced = Vec::new();
        for (position, plan) in plans.iter().enumerate() {
            ideal.push(plan.ideal.clone());
            let is_affordable = position * plan.ways.len() * file.text.len() < BUDGET;
            let wanted = is_affordable.then(|| outline(&ideal)).flatten();
            let fits = |way: &&Vec<Splice>| {
                wanted.is_some() && wanted == outline(&[chosen.as_slice(), way.as_slice()].concat())
            };
            if let Some(way) = plan.ways.iter().find(fits) {
                chosen.extend(way.iter().cloned());
            } else {
                ideal.pop();
                misfits.push(plan.span);
                forced.extend(plan.ways[0].iter().cloned());
            }
        }
        chosen.extend(forced);
    }
    Rewrite { text: spliced(&file.text, &chosen), misfits }
}

/// Splices that overlap become one.
fn spliced(text: &str, splices: &[Splice]) -> String {
    let mut splices: Vec<_> = splices.iter().collect();
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in splices {
        if range.start >= done {
            edited.push_str(&text[done..range.start]);
            edited.push_str(replacement);
        }
        done = done.max(range.end);
    }
    edited + &text[done..]
}

fn plan(text: &str, Edit { span, replacement }: &Edit, language: Language) -> Plan {
    if !replacement.is_empty() {
        let splice = (span.range(), replacement.clone());
        return Plan { span: *span, ideal: splice.clone(), ways: vec![vec![splice]] };
    }
    let words = with_quotes(text, span.range());
    let mut ways = deletions(text, &words, language);
    let mut gone = words.clone();
    // An element of a list goes with the comma before it.
    if let Some(rest) = text[..words.start].trim_end().strip_suffix(',')
        && words != span.range()
    {
        gone.start = rest.len();
        ways = vec![vec![(gone.clone(), String::new())]];
    }
    if language == Language::Yaml {
        ways.push(vec![(words.clone(), "''".to_owned())]);
    }
    let stand_in = match &text[words] {
        comment if comment.starts_with('#') => format!("#{GAP}"),
        comment if comment.starts_with("<!--") => format!("<!--{GAP}-->"),
        _ => GAP.to_owned(),
    };
    Plan { span: *span, ideal: (gone, stand_in), ways }
}

/// Widens the deletion of a whole quoted word over its quotes, unless it is a key's value.
fn with_quotes(text: &str, words: Range<usize>) -> Range<usize> {
    let is_whole_word = ['"', '\''].into_iter().any(|quote| {
        let before = text[..words.start].strip_suffix(quote);
        let after = text[words.end..].strip_prefix(quote);
        before.zip(after).is_some_and(|(before, after)| {
            before.ends_with(|last: char| last.is_whitespace() || last == ',')
                && !before.trim_end_matches(BLANKS).ends_with([':', '='])
                && after.chars().next().is_none_or(|it| it.is_whitespace() || ")],;".contains(it))
        })
    });
    if is_whole_word { words.start - 1..words.end + 1 } else { words }
}

/// The ways to delete words with the blanks, the line or the continuation that they leave behind.
fn deletions(text: &str, words: &Range<usize>, language: Language) -> Vec<Vec<Splice>> {
    let line_start = text[..words.start].rfind('\n').map_or(0, |end| end + 1);
    let next_line = text[words.end..].find('\n').map_or(text.len(), |end| words.end + end + 1);
    let before = &text[line_start..words.start];
    let after = text[words.end..next_line].trim_end_matches(['\r', '\n']);
    let (leader, follower) = (before.trim_matches(MARGIN), after.trim_matches(BLANKS));
    let line_end = words.end + after.len();
    let is_comment = text[words.clone()].contains("flaglint:");
    let is_last = follower.is_empty();
    let is_continued = follower.strip_suffix(CONTINUATIONS) == Some("");
    let cut = |range: Range<usize>| (range, String::new());

    let mut ways = Vec::new();
    if leader.is_empty() && !is_comment && (is_last || is_continued) {
        let above = match language {
            Language::Dockerfile => above_comments(text, line_start),
            _ => line_start,
        };
        match continuation_before(text, above) {
            Some(mark) if above == line_start => {
                ways.push(vec![cut(mark.start..if is_last { line_end } else { words.end })]);
            }
            Some(mark) if is_last => ways.push(vec![cut(mark), cut(line_start..next_line)]),
            _ => {}
        }
    }
    let is_opener = leader == "-" || language == Language::RcFile && !leader.contains(BLANKS);
    if leader.is_empty() && (is_last || is_continued) || is_opener && is_last {
        ways.push(vec![cut(line_start..next_line)]);
    }
    let back = line_start + before.trim_end_matches(BLANKS).len()..words.end;
    let forward = words.start..line_end - after.trim_start_matches(BLANKS).len();
    let is_first = leader.is_empty() || before.ends_with(['"', '\'', '(', '[']);
    let is_glued = after.starts_with(char::is_alphanumeric);
    let tidy = if is_first && !is_last || is_glued { forward } else { back };
    ways.extend([vec![cut(tidy)], vec![cut(words.clone())]]);
    ways
}

/// Where the comments and blank lines that stand right above a line start.
fn above_comments(text: &str, line_start: usize) -> usize {
    let is_skipped = |line: &&str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let lines = text[..line_start].split_inclusive('\n').rev();
    line_start - lines.take_while(is_skipped).map(str::len).sum::<usize>()
}

/// What may be a continuation at the end of the line before, with the blanks before it.
fn continuation_before(text: &str, line_start: usize) -> Option<Range<usize>> {
    let above = text[..line_start].strip_suffix('\n')?;
    let above = above.strip_suffix('\r').unwrap_or(above);
    Some(above.strip_suffix(CONTINUATIONS)?.trim_end_matches(BLANKS).len()..above.len())
}
