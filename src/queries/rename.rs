//! The text to change so that an option has another name.

use super::uses::Uses;
use crate::graph::Declarer;
use crate::hosts;
use crate::model::Tool;
use crate::project::Project;
use crate::source::{SourceFile, Span, is_name_character, path, pattern, starts_of_name};

/// Why a rename would break the build.
pub enum Obstacle {
    NotDeclared,
    /// The readers of a driver's option cannot all be found.
    OfDriver,
    BadName,
    Taken,
    /// The name is put together here.
    Computed(Span),
    /// A template makes a macro of the same name here, which the sources may test.
    Macro(Span),
}

/// Each span holds the old name and nothing else.
pub fn places(project: &Project, uses: &Uses, new_name: &str) -> Result<Vec<Span>, Obstacle> {
    let declared = uses.options.iter().find(|(_, spec)| spec.declared.is_some());
    let (tool, spec) = declared.ok_or(Obstacle::NotDeclared)?;
    if uses.options.iter().any(|(tool, _)| tool.is_driver()) {
        return Err(Obstacle::OfDriver);
    }
    if new_name.is_empty() || !new_name.chars().all(is_name_character) {
        return Err(Obstacle::BadName);
    }
    let declarers = Declarer::all(project);
    let mut options = declarers.iter().filter(|it| it.tool == *tool).flat_map(|it| &it.options);
    if options.any(|other| other.name == new_name && other.name != spec.name) {
        return Err(Obstacle::Taken);
    }
    let mut places = other_places(project, tool, &spec.name);
    for span in uses.places() {
        let file = project.sources.get(span.file);
        if !file.editable {
            continue;
        }
        let found = occurrences(&file, span, &spec.name);
        let is_macro = |place: &&Span| {
            pattern!(r"#\s*cmakedefine(01)?\s+$").is_match(line_before(&file, **place))
        };
        if let Some(place) = found.iter().find(is_macro) {
            return Err(Obstacle::Macro(*place));
        }
        if found.is_empty() {
            return Err(Obstacle::Computed(span));
        }
        places.extend(found);
    }
    places.sort();
    places.dedup();
    Ok(places)
}

/// The places within a span at which a name stands as a whole word, or after `-D`.
pub fn occurrences(file: &SourceFile, span: Span, name: &str) -> Vec<Span> {
    // The signs on both sides tell whether it is a whole word.
    let from = file.text.floor_char_boundary((span.start as usize).saturating_sub(2));
    let to = file.text.ceil_char_boundary(span.end as usize + 1).max(from);
    let starts = starts_of_name(&file.text[from..to], name).map(|start| from + start);
    let places = starts.map(|start| file.span(start..start + name.len()));
    places.filter(|place| span.contains(*place)).collect()
}

/// What is no use, but must follow: where the project's code writes the variable or its cache
/// entry, and where a manual quotes the name as code.
fn other_places(project: &Project, tool: Tool, name: &str) -> Vec<Span> {
    let writing = pattern!(r#"(?i)\b(?:(?:un)?set\s*\(|mark_as_advanced\s*\([^)]*|CACHE\s)\s*"?$"#);
    let mut places = Vec::new();
    for tree_path in project.files_spelling(name).iter() {
        let is_code = tool.input_files.has(path::file_name(tree_path));
        if (is_code || hosts::is_manual(tree_path))
            && !project.config.excludes(tree_path)
            && let Ok(file) = project.sources.load(tree_path)
        {
            let all = occurrences(&file, file.span(0..file.text.len()), name).into_iter();
            places.extend(all.filter(|place| {
                let before = &file.text[..place.start as usize];
                if is_code {
                    return writing.is_match(&before[before.rfind(')').unwrap_or(0)..]);
                }
                before.ends_with('`') && file.text[place.end as usize..].starts_with('`')
            }));
        }
    }
    places
}

fn line_before(file: &SourceFile, place: Span) -> &str {
    let start = place.start as usize;
    &file.text[file.line_range_at(start).start..start]
}
