//! The map from scalars to bytes, and the limits.

use std::sync::Arc;

use proptest::prelude::{prop, prop_assert_eq, proptest};

use super::{Error, Node, parse};
use crate::source::{MemoryFiles, SourceFile, Sources};

fn file(text: &str) -> Arc<SourceFile> {
    Sources::new(Arc::new(MemoryFiles::default())).add_excerpt("a.yml", 1, text.to_owned())
}

fn root(text: &str) -> Node {
    parse(&file(text)).unwrap().remove(0)
}

proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn every_word_maps_back_to_its_bytes(
        style in prop::sample::select(vec!["|", "|-", ">", ">+", "", "'", "\""]),
        line_end in prop::sample::select(vec!["\n", "\r\n"]),
        words in prop::collection::vec(("[a-zé漢][-a-z=é]{0,6}", 0..8_usize), 1..12),
    ) {
        let (open, close) = match style {
            "" | "'" | "\"" => (style.to_owned(), style),
            _ => (format!("{style}{line_end}  "), ""),
        };
        let mut written = format!("ü: 1{line_end}key: {open}");
        let mut starts = Vec::new();
        for (word, gap) in &words {
            starts.push(written.len());
            let gap = match (gap, style) {
                (0, _) => "\n  ",
                (1, _) => "  \n\n  ",
                (2, _) => "\n     ",
                (3, "\"") => " \\\n   ",
                (4, "\"") => "\\n\\u0020\\t",
                (5, "\"") => " \\\" ",
                (5, "'") => " '' ",
                _ => " ",
            };
            written += &format!("{word}{}", gap.replace('\n', line_end));
        }
        written += &format!("{close}{line_end}next: 2");

        let root = root(&written);
        let text = root.get("key").unwrap().text().unwrap();
        let found: Vec<_> = text
            .split_whitespace()
            .filter(|word| !matches!(*word, "'" | "\""))
            .map(|word| text.part(word).exact_span().unwrap().range())
            .collect();
        let expected: Vec<_> =
            starts.iter().zip(&words).map(|(start, (word, _))| *start..start + word.len()).collect();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn an_escape_as_long_as_its_character_is_no_copy() {
    let root = root(r#"key: "a\_b""#);
    let text = root.get("key").unwrap().text().unwrap();
    assert_eq!(text.as_str(), "a\u{A0}b");
    assert_eq!(text.exact_span(), None);
    assert_eq!(text.slice(3..4).exact_span().unwrap().range(), 9..10);
}

#[test]
fn a_fold_is_no_copy_of_its_line_break() {
    let root = root("key: a\n  b");
    let text = root.get("key").unwrap().text().unwrap();
    assert_eq!(text.as_str(), "a b");
    assert_eq!(text.slice(0..2).exact_span(), None);
    assert_eq!(text.slice(1..2).span().unwrap().range(), 6..7);
}

#[test]
fn own_keys_win_over_merged_ones() {
    let root = root("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n");
    let merged = root.get("c").unwrap();
    assert_eq!(["x", "y", "z"].map(|key| merged.str_of(key)), ["3", "1", "2"]);
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels = (1..40).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
    let bomb = format!("k0: &a0 x\n{}", levels.collect::<String>());
    assert!(matches!(parse(&file(&bomb)), Err(Error::Limit { .. })));
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["[", "- ", "{a: "] {
        assert!(
            matches!(parse(&file(&opener.repeat(10_000))), Err(Error::Limit { .. })),
            "{opener}"
        );
    }
}

#[test]
fn a_cycle_is_an_error() {
    assert!(matches!(parse(&file("&a [*a]")), Err(Error::Syntax { .. })));
}
