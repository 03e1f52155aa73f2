//! The `string` command.

use super::{has, keyword, known_texts};
use crate::languages::cmake::machine::{Machine, Node, Word};
use crate::languages::cmake::text;
use crate::source::path;

/// A longer result is unknown, and is not made.
const MAX_RESULT: usize = 1 << 20;

impl Machine<'_> {
    pub(super) fn string(&mut self, words: &[Word]) {
        let Some((operation, rest)) = words.split_first() else { return };
        match (&**operation, rest) {
            ("APPEND" | "PREPEND", [_]) => {}
            ("APPEND" | "PREPEND", [name, added @ ..]) => {
                let mut parts = added.to_vec();
                let position = if operation == "APPEND" { 0 } else { parts.len() };
                parts.insert(position, self.read_word(&name.name()));
                let value = self.concatenate(&parts, "");
                self.assign(name, value);
            }
            ("CONCAT", [name, parts @ ..]) => {
                let value = self.concatenate(parts, "");
                self.assign(name, value);
            }
            ("JOIN", [glue, name, parts @ ..]) => {
                let value = self.concatenate(parts, text::flattened(glue));
                self.assign(name, value);
            }
            ("TOUPPER" | "TOLOWER", [subject, name]) => {
                let recase = if operation == "TOUPPER" {
                    str::to_ascii_uppercase
                } else {
                    str::to_ascii_lowercase
                };
                self.update_uses(subject.causes, |uses, _| uses.ignores_case = true);
                let causes = if subject.causes.is_empty() {
                    subject.causes
                } else {
                    self.blame.add(Node::Recased(subject.causes))
                };
                self.assign_result(
                    name,
                    Some(path::without_root_name(subject, recase(subject))),
                    causes,
                );
            }
            _ => self.compute_string(operation, rest),
        }
    }

    fn compute_string(&mut self, operation: &str, words: &[Word]) {
        let mut causes = self.causes_of(words);
        self.note_other_use(causes);
        let texts = known_texts(words);
        let (position, result) = match operation {
            "REGEX" => return self.regex(words),
            "REPLACE" => (2, texts.and_then(|texts| replace(&texts))),
            "LENGTH" | "STRIP" | "GENEX_STRIP" | "MAKE_C_IDENTIFIER" | "HEX" => {
                (1, texts.and_then(|texts| transform(operation, texts.first()?)))
            }
            "SUBSTRING" => (3, texts.and_then(|texts| substring(&texts))),
            "FIND" => (2, texts.and_then(|texts| find(&texts))),
            "COMPARE" => (3, texts.and_then(|texts| compare(&texts))),
            "REPEAT" => (2, texts.and_then(|texts| repeat(&texts))),
            "CONFIGURE" => {
                let template = keyword(words, 0);
                self.configure_text(template);
                let (result, read) = self.fill_template(template, has(words, "@ONLY"));
                causes = self.blame.both(causes, read);
                (1, result.filter(|_| !has(words, "ESCAPE_QUOTES")))
            }
            "ASCII" | "RANDOM" => (words.len().saturating_sub(1), None),
            _ => {
                self.assign_unknown_after(words, "ERROR_VARIABLE");
                (0, None)
            }
        };
        if let Some(name) = words.get(position) {
            let source =
                words.iter().find(|word| path::mentions_root(word)).map_or("", |word| word);
            let result = result.map(|result| path::without_root_name(source, result));
            self.assign_result(name, result, causes);
        }
    }

    fn regex(&mut self, words: &[Word]) {
        let position = match keyword(words, 0) {
            "QUOTE" => return self.assign_unknown_after(words, "QUOTE"),
            "REPLACE" => 3,
            _ => 2,
        };
        let Some(name) = words.get(position) else { return };
        let subject = self.concatenate(&words[position + 1..], "");
        let causes = self.causes_of(words);

        let replacement = words.get(2).filter(|_| position == 3).map_or("", |it| it);
        let outcome = known_texts(words)
            .and_then(|_| self.search(keyword(words, 0), &words[1], replacement, &subject));
        let conceal = |text| path::without_root_name(&subject, text);
        let (result, groups) =
            outcome.map(|(result, groups)| (conceal(result), conceal(groups))).unzip();
        self.remember_groups(groups, causes);
        self.assign_result(name, result, causes);
    }
}

/// The operations that take one string alone, which `list(TRANSFORM)` shares.
pub fn transform(operation: &str, subject: &str) -> Option<String> {
    Some(match operation {
        "TOUPPER" => subject.to_ascii_uppercase(),
        "TOLOWER" => subject.to_ascii_lowercase(),
        "LENGTH" => subject.len().to_string(),
        "STRIP" => subject.trim_ascii().to_owned(),
        "GENEX_STRIP" if !subject.contains("$<") && !subject.contains(';') => subject.to_owned(),
        "HEX" => subject.bytes().map(|byte| format!("{byte:02x}")).collect(),
        "MAKE_C_IDENTIFIER" => {
            let start =
                if subject.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
            let rest = subject
                .bytes()
                .map(|byte| if byte.is_ascii_alphanumeric() { char::from(byte) } else { '_' });
            start.chars().chain(rest).collect()
        }
        _ => return None,
    })
}

fn replace(texts: &[&str]) -> Option<String> {
    let [from, to, _, parts @ ..] = texts else { return None };
    let subject = parts.concat();
    if from.is_empty() {
        return Some(subject);
    }
    (subject.matches(from).count().saturating_mul(to.len()) <= MAX_RESULT)
        .then(|| subject.replace(from, to))
}

fn substring(texts: &[&str]) -> Option<String> {
    let [subject, start, length, _] = texts else { return None };
    let rest = subject.get(start.parse().ok()?..)?;
    let length =
        if *length == "-1" { rest.len() } else { length.parse::<usize>().ok()?.min(rest.len()) };
    rest.get(..length).map(str::to_owned)
}

fn find(texts: &[&str]) -> Option<String> {
    let position = match texts {
        [subject, wanted, _] => subject.find(wanted),
        [subject, wanted, _, "REVERSE"] => subject.rfind(wanted),
        _ => return None,
    };
    Some(position.map_or("-1".to_owned(), |position| position.to_string()))
}

fn compare(texts: &[&str]) -> Option<String> {
    let [relation, left, right, _] = texts else { return None };
    Some(u8::from(text::relation(relation)?(left.cmp(right))).to_string())
}

fn repeat(texts: &[&str]) -> Option<String> {
    let [subject, count, _] = texts else { return None };
    let count: usize = count.parse().ok()?;
    (subject.len().saturating_mul(count) <= MAX_RESULT).then(|| subject.repeat(count))
}
