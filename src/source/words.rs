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
