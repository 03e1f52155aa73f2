//! Between the protocol's URIs and UTF-16 positions, and paths and byte offsets.

use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use percent_encoding::percent_decode_str;

use crate::report::uri_path;
use crate::source::SourceFile;
use crate::workspace::{real_location, with_slashes};

/// Where a `file:` URI leads.
pub fn location(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://")?;
    let decoded = percent_decode_str(rest.trim_start_matches("localhost")).decode_utf8().ok()?;
    let path = match decoded.strip_prefix('/') {
        Some(with_drive) if cfg!(windows) => with_drive.to_owned(),
        Some(_) => decoded.into_owned(),
        None if cfg!(windows) => format!("//{decoded}"),
        None => return None,
    };
    Some(real_location(Path::new(&path)))
}

pub fn uri(location: &Path) -> lsp::Uri {
    let path = uri_path(&with_slashes(location));
    lsp::Uri(if path.starts_with('/') {
        format!("file://{path}")
    } else {
        format!("file:///{}", path.replacen("%3A", ":", 1))
    })
}

pub fn range(file: &SourceFile, range: Range<usize>) -> lsp::Range {
    let position = |offset: usize| {
        let offset = file.text.floor_char_boundary(offset);
        let before = &file.text[file.line_range_at(offset).start..offset];
        let line = file.position(offset).line.saturating_sub(1);
        lsp::Position { line: line as u32, character: before.encode_utf16().count() as u32 }
    };
    lsp::Range { start: position(range.start), end: position(range.end) }
}

/// A position past the end of its line or of the text stands for that end.
pub fn offset(text: &str, position: lsp::Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
    let line = text[start..].lines().next().unwrap_or_default();
    let mut units = 0;
    let reached = line.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > position.character as usize
    });
    start + reached.map_or(line.len(), |(offset, _)| offset)
}
