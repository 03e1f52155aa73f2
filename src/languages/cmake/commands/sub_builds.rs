//! The configures that CMake code starts: external projects, dashboards, and CMake as a program.

use super::keyword;
use crate::languages::cmake::code::{Argument, Command, Piece};
use crate::languages::cmake::machine::{Causes, Machine, Spelling, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::slice::Graph;
use crate::languages::cmake::{SubBuild, SubBuildWord, text};
use crate::source::{AbsolutePath, UNKNOWN, has_unknown, path};

/// A loop over many dependencies or tests shows nothing new after so many.
const MOST_SUB_BUILDS: usize = 256;
/// How many of the latest settings are searched for the place of a word.
const MOST_SPELLINGS: usize = 4096;
/// Stands for the source of a project that is downloaded.
const DOWNLOADED: &str = "/DOWNLOADED";

impl Machine<'_> {
    pub(super) fn add_external_project(&mut self, words: &[Word]) {
        self.add_other_target(words);
        if words.iter().any(|word| word == "CONFIGURE_COMMAND") {
            return self.start_cmake(section(words, "CONFIGURE_COMMAND"), None);
        }
        let is_downloaded = |word: &Word| word == "URL" || word.ends_with("_REPOSITORY");
        let source = match section(words, "SOURCE_DIR").first() {
            Some(folder) if !words.iter().any(is_downloaded) && path::starts_in_tree(folder) => {
                path::join(folder, keyword(&section(words, "SOURCE_SUBDIR"), 0))
            }
            _ => DOWNLOADED.to_owned(),
        };
        let mut given = folders(&source, &format!("/SUB_BUILDS/{}", keyword(words, 0)));
        // Each of these is a layer over those before it.
        let layers = [
            cache_entries(section(words, "CMAKE_CACHE_DEFAULT_ARGS")),
            cache_entries(section(words, "CMAKE_CACHE_ARGS")),
            section(words, "CMAKE_ARGS").iter().flat_map(definitions_in).collect(),
        ];
        for layer in layers {
            let is_same = |one: &Word, other: &Word| {
                one.starts_with("-D")
                    && one.split([':', '=']).next() == other.split([':', '=']).next()
            };
            given.retain(|word| !layer.iter().any(|other| is_same(word, other)));
            given.extend(layer);
        }
        // An unknown word before the first keyword may bring any of them.
        given.extend(words.get(1).filter(|word| text::may_be_empty(word)).cloned());
        self.record_sub_build(given, None, true);
    }

    pub(super) fn configure_dashboard(&mut self, words: &[Word]) {
        if self.resolve(&Name::new("CTEST_CONFIGURE_COMMAND")).is_defined() == Some(true) {
            return;
        }
        let mut folder = |keyword: &str, variable: &str| {
            let named = super::after(words, keyword).first().map(Word::flattened);
            let folder = named.unwrap_or_else(|| self.peek(variable));
            if path::is_absolute(&folder) { folder } else { text::unknown() }
        };
        let source = folder("SOURCE", "CTEST_SOURCE_DIRECTORY");
        let mut given = folders(&source, &folder("BUILD", "CTEST_BINARY_DIRECTORY"));
        if self.world.written_files.contains("CMakeCache.txt") {
            given.push(Word::new(text::unknown(), Causes::NONE));
        }
        if let Some(options) = super::after(words, "OPTIONS").first() {
            let elements = text::elements(options).filter(|element| !element.is_empty());
            given.extend(elements.map(|element| for_shell(Word::new(element, options.causes))));
        }
        self.record_sub_build(given, None, false);
    }

    /// Follows an `execute_process` or a custom target that configures.
    pub(super) fn run_commands(&mut self, command: &Command) {
        if !command.arguments.windows(3).any(may_configure) {
            return;
        }
        self.record(Graph::note_essential);
        let words = self.expand(&command.arguments);
        let named = section(&words, "WORKING_DIRECTORY");
        let directory =
            named.first().filter(|it| !has_unknown(it)).and_then(|it| AbsolutePath::new(it));
        for (start, _) in words.iter().enumerate().filter(|(_, word)| *word == "COMMAND") {
            let own = words[start + 1..].iter().take_while(|word| !is_keyword(word)).cloned();
            self.start_cmake(own.collect(), directory.clone());
        }
    }

    fn start_cmake(&mut self, words: Vec<Word>, directory: Option<AbsolutePath>) {
        let Some((program, rest)) = words.split_first() else { return };
        let rest = rest.iter().take_while(|word| !word.starts_with(['&', '|', '>']));
        let given: Vec<_> = rest.cloned().map(for_shell).collect();
        let is_other_mode = |word: &Word| ["-E", "-P", "--build", "--install"].contains(&&**word);
        if path::file_name(program) == "cmake"
            && given.iter().any(|word| word.trim_start_matches(text::OPTIONAL).starts_with("-D"))
            && !given.iter().any(is_other_mode)
        {
            self.record_sub_build(given, directory, false);
        }
    }

    fn record_sub_build(
        &mut self,
        given: Vec<Word>,
        directory: Option<AbsolutePath>,
        is_external: bool,
    ) {
        self.note_lasting_effect();
        if self.build.sub_builds.len() >= MOST_SUB_BUILDS {
            return;
        }
        let mut taken = Vec::new();
        let mut words = Vec::new();
        // From the end, so that each copy of a repeated word finds its own place.
        for word in given.iter().rev() {
            let is_survey = self.survey.is_some();
            let causes = if is_survey { Vec::new() } else { self.list_causes(word.causes, &[]) };
            let elements: Vec<_> = match text::has_optional(word) {
                true => text::elements(word).collect(),
                false => vec![(&**word).into()],
            };
            for element in elements.iter().rev() {
                let text = element.trim_start_matches(text::OPTIONAL);
                let latest = self.build.spellings.iter().rev().take(MOST_SPELLINGS);
                let mut same = latest.filter(|it| spells(it, text));
                let spelling = same.find(|it| !taken.contains(&it.argument));
                taken.extend(spelling.map(|it| it.argument));
                words.push(SubBuildWord {
                    text: without_placeholders(text),
                    is_optional: text.len() < element.len(),
                    argument: spelling.map(|it| it.argument),
                    statement: spelling.map(|it| it.statement),
                    entries: causes.iter().filter_map(|cause| cause.entry).collect(),
                });
            }
        }
        words.reverse();
        let span = self.span;
        self.build.spellings.retain(|it| it.statement != span);
        let is_certain = self.doubt() == 0;
        self.build.sub_builds.push(SubBuild { words, directory, span, is_certain, is_external });
    }
}

/// Whether an argument is the word, or a line of settings that holds it.
fn spells(spelling: &Spelling, word: &str) -> bool {
    *spelling.text == *word
        || word.starts_with("-D") && spelling.text.split([' ', ';']).any(|part| part == word)
}

fn may_configure(arguments: &[Argument]) -> bool {
    let is = |position: usize, words: &[&str]| {
        arguments[position].literal().is_some_and(|word| words.contains(&&**word))
    };
    let is_cmake = is(1, &["cmake"])
        || matches!(&*arguments[1].pieces, [Piece::Variable(name)] if **name == *"CMAKE_COMMAND");
    is(0, &["COMMAND"]) && is_cmake && !is(2, &["-E", "-P", "--build", "--install"])
}

fn folders(source: &str, build: &str) -> Vec<Word> {
    ["-S", source, "-B", build].map(|word| Word::new(word, Causes::NONE)).into()
}

/// These commands have many keywords, and no flag of CMake's looks like one.
fn is_keyword(word: &str) -> bool {
    word.len() > 2
        && !text::is_true(word)
        && !text::is_false(word)
        && word.starts_with(|first: char| first.is_ascii_uppercase())
        && word.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// The words after each use of a keyword, up to the next keyword.
fn section(words: &[Word], name: &str) -> Vec<Word> {
    let sections = words.chunk_by(|_, next| !is_keyword(next));
    sections.filter(|it| it[0] == name).flat_map(|it| &it[1..]).cloned().collect()
}

/// The arguments are kept as a list, so one in quotes may hold several.
fn definitions_in(word: &Word) -> Vec<Word> {
    if text::has_optional(word) || !word.contains(";-D") {
        return vec![word.clone()];
    }
    text::elements(word).map(|element| Word::new(element, word.causes)).collect()
}

/// In the arguments for an initial cache, plain words go on with the list before them.
fn cache_entries(words: Vec<Word>) -> Vec<Word> {
    let is_entry = |word: &Word| word.starts_with("-D") || text::may_be_empty(word);
    let entry = |parts: &[Word]| match parts {
        [only] => only.clone(),
        _ => Word::new(format!("{};{UNKNOWN}", &*parts[0]), parts[0].causes),
    };
    words.chunk_by(|_, next| !is_entry(next)).filter(|it| is_entry(&it[0])).map(entry).collect()
}

/// A shell may or may not come between, so what quotes enclose is not known.
fn for_shell(word: Word) -> Word {
    match word.find(['"', '\'']) {
        Some(quote) => Word::new(format!("{}{UNKNOWN}", &word[..quote]), word.causes),
        None => word,
    }
}

/// Generator expressions and `<INSTALL_DIR>` are filled in later.
fn without_placeholders(word: &str) -> String {
    match word.find('<') {
        Some(start) => format!("{}{UNKNOWN}", word[..start].trim_end_matches('$')),
        None => word.to_owned(),
    }
}
