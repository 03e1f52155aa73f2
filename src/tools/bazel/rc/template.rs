//! An rc file that nothing imports may be a template, whose placeholders Bazel never sees.

use crate::source::{SourceFile, Text, pattern};

/// The file's text with each placeholder unknown, if one stands where a name or a value starts.
pub fn filled_in(file: &SourceFile) -> Option<Text> {
    let form =
        pattern!(r"(?m)(?:^|[ =]|--)(%[A-Za-z0-9_]+%|@[A-Z0-9_]+@|%?\{\{? ?[A-Za-z0-9_]+ ?\}?\})");
    let placeholders = form.captures_iter(&file.text).filter_map(|found| found.get(1));
    let (mut text, mut copied) = (Text::default(), 0);
    for placeholder in placeholders.filter(|it| !it.as_str().eq_ignore_ascii_case("%workspace%")) {
        text.push(&Text::from_file(file, copied..placeholder.start()));
        text.push(&Text::unknown(file.span(placeholder.range())));
        copied = placeholder.end();
    }
    text.push(&Text::from_file(file, copied..file.text.len()));
    (copied > 0).then_some(text)
}
