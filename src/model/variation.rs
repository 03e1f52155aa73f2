//! Tells text that only some jobs have from text that they share.

use crate::source::{Origin, Passage, Span, Text, has_unknown};

/// The last piece of a text that a matrix, an input or a caller filled into a fixed frame, as in
/// `-DUSE_${{ matrix.backend }}`. The frame works for other values, so this piece is at fault.
/// The frame is at fault instead if it differs from the text that was likely `meant`.
pub fn varying_part(text: &Text, meant: Option<&str>) -> Option<Span> {
    let first = text.origin()?;
    let is_at_fault = |(piece, origin): &(&str, Origin)| {
        let is_known = !piece.is_empty() && !has_unknown(piece);
        let frame = text.split_once(piece).unwrap_or_default();
        let frame_fits =
            meant.is_none_or(|meant| meant.starts_with(frame.0) && meant.ends_with(frame.1));
        is_known && frame_fits && origin.is_users() && is_narrower(origin, &first)
    };
    text.pieces().filter(is_at_fault).last().map(|(_, origin)| origin.span)
}

/// Whether `origin` came through a caller, a matrix leg or a branch that `than` did not.
pub fn is_narrower(origin: &Origin, than: &Origin) -> bool {
    origin
        .hops()
        .any(|hop| hop.passage != Passage::Variable && than.hops().all(|other| other != hop))
}
