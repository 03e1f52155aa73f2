//! What names and words are made of, in any text.

/// Of a variable's name in a shell, CMake or Meson. It takes a byte as well as a character.
pub fn is_name_character(character: impl Into<char>) -> bool {
    matches!(character.into(), 'a'..='z' | 'A'..='Z' | '0'..='9' | '_')
}

/// The same with the letters and digits of every alphabet.
pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// On one line, with one blank between each two words.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Where a name stands as a whole word, or after `-D`.
pub fn starts_of_name<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), name).filter(|start| {
        let (before, after) = (&text[..*start], &text[start + name.len()..]);
        let is_part = |character: char| is_name_character(character);
        (!before.ends_with(is_part) || before.ends_with("-D")) && !after.starts_with(is_part)
    })
}
