//! Conditions, in three values, each with the fewest causes that decide it.

use std::cmp::Ordering;

use super::{Binding, Causes, Machine, Purpose, Word};
use crate::languages::cmake::code::Command;
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text;
use crate::source::{EntryKind, MAX_NESTING, UNKNOWN, has_unknown, path, pattern};

/// Every CMake from 3.21 on knows the policies up to this one.
const OLDEST_NEWEST_POLICY: &str = "CMP0126";

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    pub holds: Option<bool>,
    pub causes: Causes,
}

#[derive(Clone, Copy)]
enum Token<'w> {
    Word(&'w Word),
    Decided(Verdict),
}

impl Verdict {
    const UNKNOWN: Self = Self { holds: None, causes: Causes::NONE };
}

impl<'w> Token<'w> {
    fn keyword(self) -> &'w str {
        match self {
            Self::Word(word) if !word.is_quoted => word,
            _ => "",
        }
    }
}

impl Machine<'_> {
    pub(super) fn decide(&mut self, command: &Command) -> Verdict {
        self.span = command.span;
        let words = self.expand_for(Purpose::Condition, &command.arguments);
        self.decide_words(&words)
    }

    pub fn decide_words(&mut self, words: &[Word]) -> Verdict {
        self.with_purpose(Purpose::Condition, |machine| match words {
            [only] => machine.truth_of(Token::Word(only)),
            _ => machine.decide_group(&mut words.iter(), 0),
        })
    }

    /// Reads up to the closing parenthesis, and reduces one level of precedence after the other.
    fn decide_group(&mut self, words: &mut std::slice::Iter<Word>, depth: usize) -> Verdict {
        let mut tokens = Vec::with_capacity(words.len().min(16));
        while let Some(word) = words.next() {
            match Token::Word(word).keyword() {
                "(" if depth < MAX_NESTING => {
                    tokens.push(Token::Decided(self.decide_group(words, depth + 1)))
                }
                ")" if depth > 0 => break,
                _ => tokens.push(Token::Word(word)),
            }
        }
        self.reduce(&mut tokens, Self::predicate);
        self.reduce(&mut tokens, Self::comparison);
        self.reduce(&mut tokens, Self::negation);
        self.reduce(&mut tokens, Self::junction);
        match tokens[..] {
            [] => Verdict { holds: Some(false), causes: Causes::NONE },
            [only] => self.truth_of(only),
            _ => {
                for token in tokens {
                    let causes = self.truth_of(token).causes;
                    self.use_inputs(causes, None);
                }
                Verdict::UNKNOWN
            }
        }
    }

    /// Like CMake, each sweep goes on behind a result, so `A AND B OR C AND D` pairs up first.
    fn reduce(
        &mut self,
        tokens: &mut Vec<Token>,
        rule: impl Fn(&mut Self, &[Token]) -> Option<(usize, Verdict)>,
    ) {
        let mut before = usize::MAX;
        while tokens.len() > 1 && tokens.len() < before && self.spend(tokens.len() / 16) {
            before = tokens.len();
            let (mut read, mut kept) = (0, 0);
            while read < before {
                let reduced = rule(self, &tokens[read..]);
                tokens[kept] = reduced.map_or(tokens[read], |(_, verdict)| Token::Decided(verdict));
                read += reduced.map_or(1, |(length, _)| length);
                kept += 1;
            }
            tokens.truncate(kept);
        }
    }

    fn predicate(&mut self, tokens: &[Token]) -> Option<(usize, Verdict)> {
        let [operator, Token::Word(operand), ..] = *tokens else { return None };
        let holds = match operator.keyword() {
            "DEFINED" => return Some((2, self.is_defined(operand))),
            "EXISTS" | "IS_READABLE" if operand.is_empty() => Some(false),
            // Unless a flag says so, no code lies at the root of the disk: its folder is empty.
            "EXISTS"
                if pattern!(r"^/[[:word:]-]+\.cmake$").is_match(operand)
                    && self
                        .request
                        .cache
                        .iter()
                        .all(|it| it.value != "/" && it.value != **operand) =>
            {
                self.rule_out_memo();
                Some(false)
            }
            "EXISTS" | "IS_DIRECTORY" if self.is_missing_choice(operand, operand.causes) => {
                Some(false)
            }
            "EXISTS" | "IS_READABLE" => self.entry_kind(operand).map(|_| true),
            "IS_DIRECTORY" => self.entry_kind(operand).map(|kind| kind == EntryKind::Folder),
            "IS_ABSOLUTE" => text::known(operand).map(path::is_absolute),
            "COMMAND" => self.is_command(operand),
            "TARGET" => self.is_target(operand),
            "POLICY" => {
                (operand.starts_with("CMP0") && **operand <= *OLDEST_NEWEST_POLICY).then_some(true)
            }
            "TEST" | "IS_SYMLINK" | "IS_WRITABLE" | "IS_EXECUTABLE" => None,
            _ => return None,
        };
        self.use_inputs(operand.causes, None);
        Some((2, Verdict { holds, causes: operand.causes }))
    }

    fn is_defined(&mut self, operand: &Word) -> Verdict {
        let binding = match operand.strip_prefix("CACHE{").and_then(|rest| rest.strip_suffix('}')) {
            Some(name) if !has_unknown(name) => self.read_cached(&Name::new(name)),
            Some(name) => self.read(&Name::new(name)),
            None if operand.starts_with("ENV{") => Binding::unknown(),
            None => self.read(&operand.name()),
        };
        Verdict {
            holds: binding.is_defined(),
            causes: self.causes_of_lookup(&binding, operand.causes),
        }
    }

    fn comparison(&mut self, tokens: &[Token]) -> Option<(usize, Verdict)> {
        if let [first, Token::Word(_), ..] = tokens
            && first.keyword() == "MATCHES"
        {
            return Some((2, Verdict { holds: Some(false), causes: Causes::NONE }));
        }
        let [left, operator, Token::Word(right), ..] = *tokens else { return None };
        let operator = operator.keyword();
        let relation =
            operator.strip_prefix("VERSION_").or(operator.strip_prefix("STR")).unwrap_or(operator);
        let is_order =
            matches!(relation, "LESS" | "GREATER" | "EQUAL" | "LESS_EQUAL" | "GREATER_EQUAL");
        if !is_order && !matches!(operator, "MATCHES" | "IN_LIST" | "PATH_EQUAL" | "IS_NEWER_THAN")
        {
            return None;
        }
        let Token::Word(left) = left else { return Some((3, Verdict::UNKNOWN)) };
        let left = self.operand(left, true);
        let mut has_list = None;
        let right = match operator {
            "MATCHES" => right.clone(),
            "IN_LIST" => {
                let list = self.read(&right.name());
                has_list = list.is_defined();
                Word::new(list.clone().into_text(), list.causes)
            }
            _ => self.operand(right, false),
        };
        let causes = self.blame.both(left.causes, right.causes);
        self.use_inputs(causes, None);
        self.note_comparison(operator, &left, &right);
        let holds = match operator {
            "STREQUAL" => {
                self.note_case_miss(&left, &right);
                text::equal(&left, &right)
            }
            "MATCHES" => self.match_pattern(&right, &left),
            // To this test, a list that is set and empty holds one empty element.
            "IN_LIST" if right.is_empty() => match text::equal(&left, "") {
                Some(true) => has_list,
                is_empty => is_empty.or(has_list.filter(|has_list| !has_list)),
            },
            "IN_LIST" if has_unknown(&right) && left.is_empty() => None,
            "IN_LIST" => text::contains_element(&right, &left),
            _ => text::known(&left)
                .zip(text::known(&right))
                .and_then(|(left, right)| compare(operator, left, right)),
        };
        Some((3, Verdict { holds, causes }))
    }

    /// An unquoted operand is the value of that variable if there is one, and else itself. Only on
    /// the left is an undefined one taken for an option that was left out.
    fn operand(&mut self, word: &Word, is_left: bool) -> Word {
        if word.is_quoted || !is_variable_name(word) {
            return word.clone();
        }
        let name = word.name();
        if self.is_constant_operand(&name, is_left && word.causes.is_empty()) {
            self.note_name(&name);
            return word.clone();
        }
        let binding = self.read(&name);
        let is_blamed = binding.text.is_some() || is_left && word.causes.is_empty();
        let causes =
            if is_blamed { self.blame.both(binding.causes, word.causes) } else { word.causes };
        match binding.text {
            None => Word::new(word.text.clone(), causes),
            Some(_) if binding.may_be_unset => Word::new(text::unknown(), causes),
            Some(text) => Word::new(text, causes),
        }
    }

    /// In `X STREQUAL cuda`, nobody is expected to have set `cuda` behind the project's back.
    fn is_constant_operand(&self, name: &Name, is_subject: bool) -> bool {
        let looks_like_option =
            name.contains('_') && name.contains(|letter: char| letter.is_ascii_uppercase());
        !is_subject && !looks_like_option && !has_unknown(name) && !self.store.holds(name)
    }

    fn negation(&mut self, tokens: &[Token]) -> Option<(usize, Verdict)> {
        let [operator, operand, ..] = *tokens else { return None };
        (operator.keyword() == "NOT").then(|| {
            let verdict = self.truth_of(operand);
            (2, Verdict { holds: verdict.holds.map(|holds| !holds), ..verdict })
        })
    }

    fn junction(&mut self, tokens: &[Token]) -> Option<(usize, Verdict)> {
        let [left, operator, right, ..] = *tokens else { return None };
        let deciding = match operator.keyword() {
            "AND" => Some(false),
            "OR" => Some(true),
            _ => return None,
        };
        let (left, right) = (self.truth_of(left), self.truth_of(right));
        let verdict = match (left.holds == deciding, right.holds == deciding) {
            (true, true) if right.causes.is_empty() => right,
            (true, _) => left,
            (_, true) => right,
            _ => Verdict {
                holds: left.holds.and(right.holds),
                causes: self.blame.both(left.causes, right.causes),
            },
        };
        Some((3, verdict))
    }

    fn truth_of(&mut self, token: Token) -> Verdict {
        let word = match token {
            Token::Decided(verdict) => return verdict,
            Token::Word(word) => word,
        };
        self.update_uses(word.causes, |uses, _| uses.as_switch = true);
        let holds = match constant(word) {
            None if word.is_quoted => text::known(word).map(|_| false),
            None => {
                let binding = self.read(&word.name());
                let causes = self.causes_of_lookup(&binding, word.causes);
                self.update_uses(binding.causes, |uses, _| uses.as_switch = true);
                return Verdict { holds: binding.truth(), causes };
            }
            constant => constant,
        };
        Verdict { holds, causes: word.causes }
    }
}

fn is_variable_name(word: &str) -> bool {
    let is_path = word.trim_start_matches(UNKNOWN).starts_with('/');
    !word.is_empty() && !is_path && !word.starts_with(|first: char| first.is_ascii_digit())
}

fn constant(word: &str) -> Option<bool> {
    if text::is_true(word) || text::is_false(word) {
        return Some(text::is_true(word));
    }
    if word.starts_with("0x") {
        return text::leading_number(word).map(|number| number != 0.0);
    }
    word.trim_start().parse::<f64>().ok().map(|number| number != 0.0)
}

fn compare(operator: &str, left: &str, right: &str) -> Option<bool> {
    let (relation, order) = if let Some(relation) = operator.strip_prefix("VERSION_") {
        (relation, Some(text::compare_versions(left, right)))
    } else if let Some(relation) = operator.strip_prefix("STR") {
        (relation, Some(left.cmp(right)))
    } else {
        let numbers = text::leading_number(left).zip(text::leading_number(right));
        (operator, numbers.and_then(|(left, right)| left.partial_cmp(&right)))
    };
    let accepts: fn(Ordering) -> bool = text::relation(relation)?;
    Some(order.is_some_and(accepts))
}
