//! `test`, `[` and `[[`.

use std::cmp::Ordering::{Greater, Less};

use super::Shell;
use crate::languages::ways::{Claim, Split, Way, subject_at};
use crate::model::Place;
use crate::source::{EntryKind, Text, has_unknown, wildcards};
use crate::syntax::shell::{Operation, Part, PartKind, Word};

/// Each operator may double the ways.
const LONGEST_TEST: usize = 120;

/// One side of a comparison.
pub(super) struct Operand {
    value: Text,
    /// What assumptions about it are filed under: a variable's name, or else its source.
    subject: String,
    /// The value is a default, which whoever starts the script may replace.
    is_default: bool,
    /// Known text before the subject, as in `x$NAME`.
    prefix: String,
}

impl Operand {
    fn is_certain(&self) -> bool {
        !self.is_default && !has_unknown(&self.value)
    }

    fn test(&self, claim: Claim, way: Way) -> Split {
        match claim.accepts(&self.value) {
            Some(outcome) if !self.is_default => Split::decided(way, outcome),
            Some(false) if claim.as_str().is_empty() => Split::decided(way, false),
            Some(true) if claim.as_str() == "*" => Split::decided(way, true),
            plain => {
                let Some(claim) = self.without_prefix(claim) else { return Split::undecided(way) };
                let plain = plain.or_else(|| claim.accepts("")).unwrap_or(false);
                way.split_preferring(&self.subject, claim, plain)
            }
        }
    }

    fn without_prefix(&self, claim: Claim) -> Option<Claim> {
        Some(match claim {
            Claim::Equals(wanted) => Claim::Equals(wanted.part(wanted.strip_prefix(&self.prefix)?)),
            Claim::Matches(pattern) => {
                Claim::Matches(pattern.strip_prefix(&self.prefix)?.to_owned())
            }
            other => other,
        })
    }
}

impl Shell<'_> {
    /// `extended` says that the words stand between `[[` and `]]`.
    pub(super) fn test(self, words: &[Word], extended: bool, way: Way) -> Vec<Way> {
        if words.len() > LONGEST_TEST {
            return Split::undecided(way).into_ways();
        }
        self.expression(words, extended, way).into_ways()
    }

    fn expression(self, words: &[Word], extended: bool, way: Way) -> Split {
        let operator = |word: &Word| self.source(&word.range).trim_matches(['\\', '"', '\'']);
        for (names, is_and) in [(["||", "-o"], false), (["&&", "-a"], true)] {
            let mut depth = 0;
            let at = words.iter().rposition(|word| {
                depth += i32::from(operator(word) == ")") - i32::from(operator(word) == "(");
                depth == 0 && names.contains(&operator(word))
            });
            if let Some(at) = at.filter(|at| *at > 0) {
                let orient = |split: Split| if is_and { split } else { split.negated() };
                let left = orient(self.expression(&words[..at], extended, way));
                let mut split = Split { yes: Vec::new(), no: left.no };
                for way in crate::languages::ways::merge(left.yes) {
                    split.extend(orient(self.expression(&words[at + 1..], extended, way)));
                }
                return orient(split);
            }
        }
        match words {
            [not, rest @ ..] if operator(not) == "!" => {
                self.expression(rest, extended, way).negated()
            }
            [open, inner @ .., _] if operator(open) == "(" => self.expression(inner, extended, way),
            [only] => self.is_empty(only, way).negated(),
            [test, operand] => self.unary(operator(test), operand, way),
            [left, test, right] => self.binary(left, operator(test), right, extended, way),
            _ => Split::undecided(way),
        }
    }

    fn is_empty(self, word: &Word, mut way: Way) -> Split {
        self.operand(word, &mut way).test(Claim::Equals(self.computed("", &word.range)), way)
    }

    fn unary(self, test: &str, word: &Word, mut way: Way) -> Split {
        match test {
            "-z" => self.is_empty(word, way),
            "-n" => self.is_empty(word, way).negated(),
            "-v" => {
                let unset = Claim::Equals(self.computed("", &word.range));
                way.split(self.source(&word.range), unset).negated()
            }
            _ => {
                let file = self.operand(word, &mut way);
                self.file_test(test, &file, way)
            }
        }
    }

    /// What the tree holds is there, and what the script has put a line in. Anything else may be, if something made it.
    fn file_test(self, test: &str, file: &Operand, way: Way) -> Split {
        let written = way.context.absolute(&file.value).and_then(|it| way.context.written.get(&it));
        if written.is_some_and(|it| it.text.contains('\n')) && matches!(test, "-e" | "-f") {
            return Split::decided(way, true);
        }
        let is_settled = !way.context.directory_is_guess || file.value.starts_with('/');
        if let Place::Tree(tree_path) = way.context.locate(&file.value)
            && is_settled
            && file.is_certain()
            && way.context.removed.is_empty()
            && let Some(kind) = self.project.sources.files.kind(&tree_path)
            && matches!(
                (test, kind),
                ("-e", _) | ("-f", EntryKind::File) | ("-d", EntryKind::Folder)
            )
        {
            return Split::decided(way, true);
        }
        // A program is there throughout, or never.
        let split = match test {
            "-x" => way.split(&format!("-x {}", file.value), Claim::Holds(file.subject.clone())),
            _ => Split::undecided(way),
        };
        split.on_file()
    }

    fn binary(self, left: &Word, test: &str, right: &Word, extended: bool, mut way: Way) -> Split {
        let (one, other) = (self.operand(left, &mut way), self.operand(right, &mut way));
        let split = match test {
            "=" | "==" | "!=" if extended && other.is_certain() => self.matches(&one, right, way),
            "=" | "==" | "!=" | "-eq" | "-ne" => equals(&one, &other, way),
            // `"${list[*]}" =~ "$item"`.
            "=~" if one.is_certain()
                && !other.is_certain()
                && self.source(&right.range).starts_with('"')
                && other.prefix.is_empty() =>
            {
                other.test(Claim::Within(one.value.to_string()), way)
            }
            _ => return order(&one, test, &other, way),
        };
        if matches!(test, "!=" | "-ne") { split.negated() } else { split }
    }

    pub(super) fn matches(self, operand: &Operand, pattern: &Word, mut way: Way) -> Split {
        let (text, pattern) = self.pattern(pattern, &mut way);
        if has_unknown(&text) {
            Split::undecided(way)
        } else if pattern == wildcards::escape(&text) {
            operand.test(Claim::Equals(text), way)
        } else {
            operand.test(Claim::Matches(pattern), way)
        }
    }

    pub(super) fn operand(self, word: &Word, way: &mut Way) -> Operand {
        let parts: Vec<&Part> = word.parts.iter().filter(|part| !part.range.is_empty()).collect();
        let (prefix, last) = match parts[..] {
            [Part { kind: PartKind::Literal, range, .. }, last] => (self.source(range), Some(last)),
            [only] => ("", Some(only)),
            _ => ("", None),
        };
        let is_default = self.is_default(word, way);
        let value = self.joined(word, way);
        if let Some(PartKind::Parameter(parameter)) = last.map(|part| &part.kind)
            && parameter.index.is_none()
            && matches!(parameter.operation, Operation::Value | Operation::Default { .. })
        {
            let subject = self.source(&parameter.name).to_owned();
            return Operand { value, subject, is_default, prefix: prefix.to_owned() };
        }
        let subject = if self.source(&word.range).contains(['$', '`']) {
            self.source(&word.range).replace(['"', '{', '}'], "")
        } else {
            // A value that a CI file puts in: only its place tells it from another.
            subject_at(self.span(&word.range))
        };
        // What is made of a default cannot follow an assumption about it.
        let is_default = is_default && parts.len() == 1;
        Operand { value, subject, is_default, prefix: String::new() }
    }
}

fn equals(one: &Operand, other: &Operand, way: Way) -> Split {
    if other.is_certain() {
        one.test(Claim::Equals(other.value.clone()), way)
    } else if one.is_certain() {
        other.test(Claim::Equals(one.value.clone()), way)
    } else {
        way.split(&one.subject, Claim::Holds(format!("= {}", other.subject)))
    }
}

fn order(one: &Operand, test: &str, other: &Operand, mut way: Way) -> Split {
    let numbers = one.value.trim().parse::<i64>().ok().zip(other.value.trim().parse::<i64>().ok());
    let outcome = match (test, numbers) {
        ("-lt", Some((one, other))) => Some(one < other),
        ("-le", Some((one, other))) => Some(one <= other),
        ("-gt", Some((one, other))) => Some(one > other),
        ("-ge", Some((one, other))) => Some(one >= other),
        // They compare text, and every locale puts digits in one order.
        ("<" | ">", Some((0.., 0..))) => {
            Some(one.value.as_str().cmp(&other.value) == if test == "<" { Less } else { Greater })
        }
        ("=~", _) if !has_unknown(&one.value) => search(&other.value, &one.value),
        _ => None,
    };
    match outcome {
        Some(outcome) if one.is_certain() && other.is_certain() => Split::decided(way, outcome),
        _ => {
            // A known value fits only one arm, and nobody can tell which.
            if matches!(test, "=~" | "<" | ">") && one.is_certain() && other.is_certain() {
                way.forget(&one.subject);
            }
            let claim =
                Claim::Holds(format!("{test} {}", other.value.known().unwrap_or(&other.subject)));
            way.split_preferring(&one.subject, claim, outcome.unwrap_or(false))
        }
    }
}

/// The expression has lost its quotes and escapes, so only a match is trusted where they matter.
pub fn search(expression: &str, value: &str) -> Option<bool> {
    if expression.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_ =".contains(&byte)) {
        return Some(value.contains(expression));
    }
    let regex = regex::RegexBuilder::new(expression).size_limit(1 << 16).build().ok()?;
    let is_plain = !has_unknown(expression) && !expression.contains('+');
    Some(regex.is_match(value)).filter(|found| *found || is_plain)
}
