//! The uses of the option at the cursor, and its renaming.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use serde_json::{Value, json};

use super::diagnostics::place;
use super::documents::{Documents, Loaded};
use super::{convert, transport::Refusal};
use crate::queries::rename::{self, Obstacle};
use crate::queries::uses::{self, Uses};
use crate::source::{Span, pattern};

pub fn references(documents: &mut Documents, params: &Value) -> Option<Vec<lsp::Location>> {
    let (loaded, uses) = uses_at(documents, params)?;
    let with_declarations = params["context"]["includeDeclaration"] != false;
    let mut locations = Vec::new();
    for span in uses.places().filter(|span| with_declarations || !uses.declared.contains(span)) {
        let names = rename::occurrences(&loaded.project.sources.get(span.file), span, &uses.name);
        let Some((file, range)) = place(loaded, names.first().copied().unwrap_or(span)) else {
            continue;
        };
        let location = lsp::Location { uri: convert::uri(&file), range };
        if !locations.contains(&location) {
            locations.push(location);
        }
    }
    Some(locations)
}

pub fn rename(documents: &mut Documents, params: &Value) -> Result<Value, Refusal> {
    let refuse = |reason: String| (lsp_server::ErrorCode::RequestFailed, reason);
    let (loaded, uses) =
        uses_at(documents, params).ok_or_else(|| refuse("there is no option here".to_owned()))?;
    let new_name = params["newName"].as_str().unwrap_or_default();
    let new_name = new_name.strip_prefix("-D").unwrap_or(new_name);
    let spans = rename::places(&loaded.project, &uses, new_name)
        .map_err(|obstacle| refuse(reason(loaded, &obstacle)))?;
    let places: Vec<_> = spans.into_iter().filter_map(|span| place(loaded, span)).collect();
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for (file, range) in places {
        let edit = lsp::TextEdit { range, new_text: new_name.to_owned() };
        changes.entry(documents.uri(&file)).or_default().push(edit);
    }
    Ok(json!(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }))
}

fn uses_at<'a>(documents: &'a mut Documents, params: &Value) -> Option<(&'a Loaded, Uses)> {
    let cursor = documents.cursor(&serde_json::from_value(params.clone()).ok()?)?;
    let line = cursor.file.line_range_at(cursor.offset);
    let name = pattern!(r"--config=[\w.-]+|--[\w-]+|-D\w+|\w+")
        .find_iter(&cursor.file.text[line.clone()])
        .find(|word| (word.start()..=word.end()).contains(&(cursor.offset - line.start)))?;
    let uses = uses::uses(&cursor.loaded.project, name.as_str());
    (!uses.is_empty()).then_some((cursor.loaded, uses))
}

fn reason(loaded: &Loaded, obstacle: &Obstacle) -> String {
    let at = |span: &Span| loaded.project.sources.name_place(*span);
    match obstacle {
        Obstacle::NotDeclared => "only an option that the project declares can be renamed".into(),
        Obstacle::OfDriver => {
            "a driver's option is not renamed, since not all its readers can be found".into()
        }
        Obstacle::BadName => "a name consists of letters, digits and underscores".into(),
        Obstacle::Taken => "the project has an option of that name already".into(),
        Obstacle::Computed(span) => format!("the name is computed at {}", at(span)),
        Obstacle::Macro(span) => {
            format!("{} makes a macro of the name, which the sources may test", at(span))
        }
    }
}
