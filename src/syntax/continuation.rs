//! The marks that continue a line.

/// Those of a shell, PowerShell and a batch file.
pub const CONTINUATIONS: [char; 3] = ['\\', '`', '^'];

/// If the text starts with some shell's continuation mark, the end of the line and an option,
/// the distance to that option. Callers have ruled out their own continuation.
pub fn false_continuation(text: &str) -> Option<usize> {
    let after_mark = text.strip_prefix(CONTINUATIONS)?.trim_start_matches([' ', '\t', '\r']);
    let next_line = after_mark.strip_prefix('\n')?.trim_start_matches([' ', '\t']);
    next_line.starts_with('-').then_some(text.len() - next_line.len())
}
