//! The commands that a driver runs, as invocations of their own.

use std::sync::Arc;

use super::DRIVER;
use super::reading::Reading;
use crate::languages::python::{
    Causes, Command, Event, Root, Source, Str, StrBuilder, shell_words,
};
use crate::model::{Context, Forward, Handover, Invocation, Limit, Names, Tool, WrittenFile};
use crate::source::{AbsolutePath, Text, UNKNOWN_WORDS, has_unknown, path};
use crate::tools::cmake::{CMAKE, CTEST};

impl Reading<'_> {
    /// The commands that are certainly run. Of one that may be run, the flags that the user passed
    /// through are still wrong whenever they are wrong, so they go on beside unknown words.
    pub fn forwards(&self, context: &Context, limits: &mut Vec<Limit>) -> Vec<Forward> {
        let mut forwards = Vec::new();
        let mut seen = Vec::new();
        let mut sources = self
            .outcome
            .commands()
            .filter_map(|(tool, command, _)| source_given_definitions(tool, command));
        let first = sources.next();
        let is_shared = sources.any(|source| Some(source) != first);
        let context = &Context {
            shared_with_other_projects: context.shared_with_other_projects || is_shared,
            ..context.clone()
        };
        let builds_for_certain =
            self.outcome.commands().any(|(tool, _, certain)| certain || tool == CTEST);
        for (event, certain) in &self.outcome.events {
            match event {
                Event::Ran(tool, command) => {
                    let words = if *certain {
                        settle(tool, &command.words)
                    } else {
                        passed_through(tool, command)
                    };
                    if !certain && (!builds_for_certain || handed_flag(command).is_some()) {
                        limits.push(Limit::UncertainCall(command.span));
                    }
                    let is_repeat = !certain && seen.contains(&command.span);
                    if !words.is_empty() && !is_repeat {
                        seen.push(command.span);
                        let Handover { mut words, span, callers, context, .. } =
                            self.hand_over(command, &words, context);
                        let invocation =
                            Invocation::new(tool, words.remove(0), words, span, context);
                        forwards
                            .push(Forward::Tool(Arc::new(Invocation { callers, ..invocation })));
                    }
                }
                Event::Handed(command) if *certain => {
                    let words = settle(DRIVER, &command.words);
                    let handover = self.hand_over(command, &words, context);
                    forwards.push(Forward::Words(Box::new(Handover {
                        if_unread: handed_flag(command),
                        ..handover
                    })));
                }
                Event::Handed(command) => limits.extend(handed_flag(command)),
                _ => {}
            }
        }
        forwards
    }

    fn hand_over(&self, command: &Command, words: &[Str], context: &Context) -> Handover {
        let program = self.text_with(&command.program, command.span, &command.causes, 0..0);
        let words = words.iter().map(|word| self.forwarded_word(word, command));
        let words = std::iter::once(program).chain(words).collect();
        let mut context = context_of(command, context);
        for (path, text) in &command.files {
            let text = self.written_text(path, text, command);
            Arc::make_mut(&mut context.written)
                .insert(path.clone(), WrittenFile { text, appended: false });
        }
        let callers =
            self.invocation.callers.iter().copied().chain([self.invocation.span]).collect();
        Handover { words, span: command.span, callers, context, if_unread: None }
    }

    /// Where the driver wrote the name, only a value that was typed as a whole is the user's.
    fn forwarded_word(&self, word: &Str, command: &Command) -> Text {
        let word = &self.with_typed_value(word);
        let typed = match word.pieces().last() {
            _ if is_passed_through(word) => 0..word.len(),
            Some(value) if word.find('=').is_some_and(|at| at + 1 == value.range.start) => {
                value.range.clone()
            }
            _ => 0..0,
        };
        self.text_with(word, command.span, &Causes::NONE, typed)
    }

    /// A number that the driver has converted and written out again is still the typed word.
    fn with_typed_value(&self, word: &Str) -> Str {
        let Some(last) =
            word.pieces().last().filter(|last| matches!(last.source, Source::Computed))
        else {
            return word.clone();
        };
        let typed = last.causes.iter().find_map(|cause| match cause.root {
            Root::Given(index) => self.outcome.occurrences[index]
                .values
                .iter()
                .find(|typed| ***typed == word[last.range.clone()]),
            Root::Absent(_) | Root::Leftover(_) => None,
        });
        typed.map_or_else(
            || word.clone(),
            |typed| {
                Str::concat([&word.slice(0..last.range.start), &typed.because(&last.causes, 0)])
            },
        )
    }

    /// An rc file is read word by word like a command, and any other file piece by piece.
    fn written_text(&self, path: &str, text: &Str, command: &Command) -> Text {
        if !is_rc_file(path) {
            return self.text_with(text, command.span, &Causes::NONE, 0..text.len());
        }
        let (text, optional) = text.spelt_out();
        let mut written = self.forwarded_word(&Str::default(), command);
        let mut start = 0;
        for part in text.split_inclusive(char::is_whitespace) {
            let (word, blank) = part.split_at(part.trim_end().len());
            let is_optional =
                word.starts_with('-') && optional.iter().any(|range| range.contains(&start));
            let word = if is_optional { weakened(&text.part(word)) } else { text.part(word) };
            written.push(&self.forwarded_word(&word, command));
            written.push(&self.forwarded_word(&Str::new(blank), command));
            start += part.len();
        }
        written
    }
}

/// The first flag that the user decided among a command's words.
fn handed_flag(command: &Command) -> Option<Limit> {
    let mut words = command.words.iter().map(|(word, _)| word);
    let script = words.clone().next().filter(|it| !it.starts_with('-') && it.contains('.'));
    let is_flag =
        |word: &&Str| word.len() > 2 && (word.starts_with("--") || word.starts_with("-D"));
    let flag = words.find(|word| is_flag(word) && word.is_decided())?.split('=').next()?;
    let program = path::file_name(script.unwrap_or(&command.program));
    Some(Limit::HandedOn(flag.to_owned(), program.to_owned()))
}

pub fn context_of(command: &Command, caller: &Context) -> Context {
    let mut context = caller.clone();
    context.directories =
        command.directory.known().and_then(AbsolutePath::new).into_iter().collect();
    context.after_opaque_step |= command.after_opaque_step;
    if !context.environment.keys().all(|name| command.inheritance.keeps(name)) {
        Arc::make_mut(&mut context.environment).retain(|name, _| command.inheritance.keeps(name));
    }
    context
}

fn is_rc_file(path: &str) -> bool {
    path::file_name(path).contains("bazelrc")
}

/// The words of the rc files that a driver has written, and whether each is optional.
pub fn rc_words(command: &Command) -> impl Iterator<Item = (Str, bool)> {
    let files = command.files.iter().filter(|(path, _)| is_rc_file(path));
    files
        .flat_map(|(_, text)| shell_words(text))
        .filter_map(|item| Some((item.value.as_text()?, item.optional)))
}

/// Whether the user typed the word's name, or all of a word that has none.
fn is_passed_through(word: &Str) -> bool {
    let first_typed =
        word.pieces().iter().find(|piece| matches!(piece.source, Source::Word { .. }));
    first_typed.is_some_and(|piece| {
        matches!(&word[..piece.range.start], "" | "-" | "--" | "-D" | "-U" | "-G")
    })
}

/// The source folder of a CMake command that gets definitions of the user's.
fn source_given_definitions(tool: Tool, command: &Command) -> Option<String> {
    let folders = folders(
        &passed_through(tool, command).into_iter().map(|word| (word, false)).collect::<Vec<_>>(),
    );
    let is_build_folder = |index: usize| {
        folders[index].starts_with("-B") || index > 0 && &*folders[index - 1] == "-B"
    };
    let mut named = (0..folders.len())
        .filter(|index| !is_build_folder(*index))
        .map(|index| folders[index].trim_start_matches("-S"));
    let source = named.find(|folder| !folder.is_empty())?;
    Some(path::join(&command.directory, if has_unknown(source) { "" } else { source }))
}

fn passed_through(tool: Tool, command: &Command) -> Vec<Str> {
    let is_users_flag = |(word, optional): &&(Str, bool)| {
        !optional && word.starts_with("-D") && is_passed_through(word)
    };
    let typed: Vec<_> =
        command.words.iter().filter(is_users_flag).map(|(word, _)| word.clone()).collect();
    if typed.is_empty() || tool != CMAKE {
        return Vec::new();
    }
    folders(&command.words).into_iter().chain([any_words()]).chain(typed).collect()
}

/// The words of a CMake command that name its source and build folders.
fn folders(words: &[(Str, bool)]) -> Vec<Str> {
    let mut folders = Vec::new();
    let mut before = "";
    for (word, _) in words.iter().filter(|(_, optional)| !optional) {
        let is_value = takes_next_word(before) && !matches!(before, "-S" | "-B");
        if word.starts_with("-S") || word.starts_with("-B") || !word.starts_with('-') && !is_value {
            folders.push(word.clone());
        }
        before = word;
    }
    folders
}

fn takes_next_word(word: &str) -> bool {
    Names("-S -B -G -A -T -D -U -C --preset --toolchain --install-prefix").has(word)
}

pub fn any_words() -> Str {
    Str::new(&UNKNOWN_WORDS.to_string())
}

/// An optional flag: its name with an unknown value, or else any words.
fn weakened(word: &Str) -> Str {
    match word.find('=').filter(|at| word.starts_with('-') && !has_unknown(&word[..*at])) {
        Some(at) => {
            let mut weakened = StrBuilder::default();
            weakened.push_slice(word, 0..at + 1);
            weakened.push(&Str::unknown());
            weakened.finish()
        }
        None => any_words(),
    }
}

/// Replaces optional words by unknown ones that spoil as little as they can.
pub fn settle(tool: Tool, words: &[(Str, bool)]) -> Vec<Str> {
    let mut settled: Vec<Str> = Vec::new();
    let mut words = words.iter().peekable();
    let configures = tool == CMAKE
        && !words
            .peek()
            .is_some_and(|(first, _)| matches!(&**first, "--build" | "--install" | "-E"));
    while let Some((word, optional)) = words.next() {
        let value =
            words.next_if(|(_, also)| *optional && *also && configures && takes_next_word(word));
        match (&**word, value) {
            _ if !optional => settled.push(word.clone()),
            _ if tool.is_driver() => settled.push(any_words()),
            ("-D", Some((definition, _))) => {
                settled.push(weakened(&Str::concat([word, definition])))
            }
            ("-G", Some(_)) => settled.extend([word.clone(), Str::unknown()]),
            // These decide nothing that a project's options depend on.
            ("-A" | "-T", Some(_))
            | ("--compile-no-warning-as-error" | "--fresh" | "-Wno-dev", _) => {}
            _ => settled.push(weakened(word)),
        }
    }
    settled.dedup_by(|later, earlier| {
        has_unknown(later) && later.starts_with(['-', UNKNOWN_WORDS]) && later.is_same(earlier)
    });
    settled
}
