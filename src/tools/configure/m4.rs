//! Expands m4 as far as it takes to see which macros a file calls, and with what.
//!
//! A macro that is not defined here is left to the caller's [`Library`], and gives unknown text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::model::Limit;
use crate::source::partial::UNKNOWN_TEXT;
use crate::source::{MAX_NESTING, Span, Text, is_name_character};

/// The largest projects take a few million.
const MOST_BYTES: usize = 32 << 20;

pub trait Library: Sized {
    /// Whether the word is a macro to the library. It may define the word instead.
    fn claims(expander: &mut Expander<Self>, word: &Text, place: Position) -> bool;
    /// What a macro of the library gives, if it is known.
    fn call(expander: &mut Expander<Self>, name: &Text, arguments: &[Text]) -> Option<Text>;
}

/// What surrounds a word.
#[derive(Clone, Copy)]
pub struct Position {
    pub starts_line: bool,
    /// Nothing but a comment stands between it and a line feed.
    pub ends_line: bool,
    pub next: Option<u8>,
}

pub struct Expander<Own> {
    pub library: Own,
    pub definitions: FxHashMap<String, Vec<Rc<Text>>>,
    pub quotes: [String; 2],
    /// Why the expansion ended early.
    pub limit: Option<Limit>,
    /// Where a quote or a parenthesis is never closed.
    pub error: Option<(Span, &'static str)>,
    /// What is still to be read, the next last, each with how far it has been.
    input: Vec<(Rc<Text>, usize)>,
    depth: usize,
    spent: usize,
}

impl<Own: Library> Expander<Own> {
    pub fn new(library: Own) -> Self {
        let (definitions, limit, error, input, depth, spent) = Default::default();
        let quotes = ["[".to_owned(), "]".to_owned()];
        Self { library, definitions, quotes, limit, error, input, depth, spent }
    }

    /// Expands an argument by itself. Its macro may close what it leaves open.
    pub fn expand(&mut self, text: &Text) -> Text {
        let (error, output) = (self.error, self.expand_file(text));
        self.error = error;
        output
    }

    /// Expands a text apart from what is being read.
    pub fn expand_file(&mut self, text: &Text) -> Text {
        let outer = std::mem::take(&mut self.input);
        self.push(text.clone());
        let (output, _) = self.read(false);
        self.input = outer;
        output
    }

    pub fn quoted(&self, text: &Text) -> Text {
        let mut quoted = text.part(&self.quotes[0]);
        quoted.push(text);
        quoted.push(&text.part(&self.quotes[1]));
        quoted
    }

    /// The arguments as `$@` gives them.
    pub fn listed(&self, arguments: &[Text]) -> Text {
        let mut list = Text::default();
        for (index, argument) in arguments.iter().enumerate() {
            list.push(&argument.part(if index > 0 { "," } else { "" }));
            list.push(&self.quoted(argument));
        }
        list
    }

    /// The items of a list with commas, each expanded once.
    pub fn items(&mut self, list: &Text) -> Vec<Text> {
        let outer = std::mem::take(&mut self.input);
        let mut closed = list.clone();
        closed.push(&list.part(")"));
        self.push(closed);
        let items = self.arguments(list);
        self.input = outer;
        items
    }

    fn push(&mut self, text: Text) {
        self.spend(size(&text));
        self.input.push((Rc::new(text), 0));
    }

    /// Whether there is any budget left.
    pub fn spend(&mut self, bytes: usize) -> bool {
        /// What a call costs beside its text.
        const OVERHEAD: usize = 64;
        self.spent += bytes + OVERHEAD;
        if self.spent > MOST_BYTES {
            self.limit.get_or_insert(Limit::Exceeded(
                "the expansion of its macros",
                MOST_BYTES,
                "bytes",
            ));
        }
        self.limit.is_none()
    }

    /// The text that is being read, and how far. `None` at the end, or at a limit.
    fn current(&mut self) -> Option<(Rc<Text>, usize)> {
        while self.input.pop_if(|(text, at)| *at >= text.len()).is_some() {}
        self.input.last().cloned().filter(|_| self.limit.is_none())
    }

    fn go_to(&mut self, offset: usize) {
        self.input.last_mut().into_iter().for_each(|(_, at)| *at = offset);
    }

    /// Reads to the end, or an argument up to its comma or parenthesis, which it also gives.
    fn read(&mut self, is_argument: bool) -> (Text, Option<u8>) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            self.limit.get_or_insert(Limit::Exceeded("a macro", MAX_NESTING, "levels of nesting"));
        }
        let (mut output, mut open, mut end) = (Text::default(), 0_usize, None);
        while end.is_none()
            && let Some((text, start)) = self.current()
        {
            let rest = &text[start..];
            let (first, opener) = (rest.as_bytes()[0], self.quotes[0].bytes().next());
            let length = |is_part: &dyn Fn(u8) -> bool| {
                1 + rest.bytes().skip(1).take_while(|it| is_part(*it)).count()
            };
            let length = match first {
                _ if opener.is_some() && rest.starts_with(&self.quotes[0]) => {
                    self.unquote(&text, start, &mut output);
                    continue;
                }
                b'#' => length(&|byte| byte != b'\n'),
                b',' | b')' if is_argument && open == 0 => {
                    end = Some(first);
                    self.go_to(start + 1);
                    continue;
                }
                b'(' | b')' => {
                    open = if first == b'(' { open + 1 } else { open.saturating_sub(1) };
                    1
                }
                _ if is_name_character(first) => length(&is_name_character),
                _ => length(&|byte| {
                    !is_name_character(byte) && !b"#(),".contains(&byte) && Some(byte) != opener
                }),
            };
            self.go_to(start + length);
            if !is_name_character(first) || !self.call(&text, start, start + length, &mut output) {
                output.push_slice(&text, start..start + length);
            }
        }
        self.depth -= 1;
        (output, end)
    }

    fn unquote(&mut self, text: &Text, start: usize, output: &mut Text) {
        let [opener, closer] = [0, 1].map(|it| self.quotes[it].as_bytes());
        let (inner, mut depth) = (start + opener.len(), 1);
        let marks = memchr::memchr2_iter(opener[0], closer[0], &text.as_bytes()[inner..]);
        let end = marks.map(|at| inner + at).find(|at| {
            let rest = &text.as_bytes()[*at..];
            depth +=
                if rest.starts_with(closer) { -1 } else { i32::from(rest.starts_with(opener)) };
            depth == 0
        });
        let after = end.map_or(text.len(), |end| end + closer.len());
        output.push_slice(text, inner..end.unwrap_or(text.len()));
        if end.is_none() {
            self.fail(&text.slice(start..inner), "a quote is never closed");
        }
        self.go_to(after);
    }

    fn fail(&mut self, place: &Text, message: &'static str) {
        if self.limit.is_none() {
            self.error = self.error.or(place.span().map(|span| (span, message)));
        }
    }

    /// Whether the word was a macro.
    fn call(&mut self, text: &Text, start: usize, end: usize, output: &mut Text) -> bool {
        let (word, after) = (&text[start..end], &text[end..]);
        if word == "dnl" {
            // The line may go on in the text that called this one.
            while let Some((text, at)) = self.current() {
                let length = text[at..].find('\n');
                self.go_to(length.map_or(text.len(), |length| at + length + 1));
                if length.is_some() {
                    break;
                }
            }
            return true;
        }
        let has_arguments = after.starts_with('(');
        if !has_arguments && !word.contains('_') && !self.definitions.contains_key(word) {
            return false;
        }
        let name = text.slice(start..end);
        let before = text[..start].trim_end_matches([' ', '\t']);
        let rest = after.trim_start_matches([' ', '\t']);
        let place = Position {
            starts_line: before.is_empty() || before.ends_with('\n'),
            ends_line: rest.starts_with(['\n', '#']) || rest.starts_with("dnl"),
            next: after.bytes().next(),
        };
        let is_librarys = !self.definitions.contains_key(word) && Own::claims(self, &name, place);
        let body = self.definitions.get(word).and_then(|all| all.last()).cloned();
        if body.is_none() && !is_librarys {
            return false;
        }
        let arguments = if has_arguments {
            self.go_to(end + 1);
            self.arguments(&name)
        } else {
            Vec::new()
        };
        self.spend(arguments.iter().map(|it| it.len()).sum());
        match body
            .map(|body| self.substitute(&body, &name, &arguments))
            .or_else(|| Own::call(self, &name, &arguments))
        {
            Some(result) => self.push(result),
            None => output.push(&name.part(UNKNOWN_TEXT)),
        }
        true
    }

    fn arguments(&mut self, name: &Text) -> Vec<Text> {
        let mut arguments = Vec::new();
        loop {
            if let Some((text, at)) = self.current() {
                self.go_to(text.len() - text[at..].trim_start().len());
            }
            let (argument, end) = self.read(true);
            arguments.push(if argument.is_empty() { name.part("") } else { argument });
            match end {
                Some(b',') => continue,
                None => self.fail(name, "a parenthesis is never closed"),
                Some(_) => {}
            }
            return arguments;
        }
    }

    pub fn substitute(&mut self, body: &Text, name: &Text, arguments: &[Text]) -> Text {
        let (mut result, mut copied) = (Text::default(), 0);
        for at in memchr::memchr_iter(b'$', body.as_bytes()) {
            let digits = body[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            let value =
                match (body[at + 1..at + 1 + digits].parse::<usize>(), body.as_bytes().get(at + 1))
                {
                    (Ok(0), _) => name.clone(),
                    (Ok(number), _) => arguments.get(number - 1).cloned().unwrap_or_default(),
                    (_, Some(b'@' | b'*')) => self.listed(arguments),
                    (_, Some(b'#')) => name.part(&arguments.len().to_string()),
                    _ => continue,
                };
            if !self.spend(size(&value)) {
                break;
            }
            result.push_slice(body, copied..at);
            result.push(&value);
            copied = at + 1 + digits.max(1);
        }
        result.push_slice(body, copied..body.len());
        result
    }
}

/// The bytes that a text takes with its origins, which outweigh it once it is much cut up.
fn size(text: &Text) -> usize {
    text.len() + 48 * text.pieces().count()
}
