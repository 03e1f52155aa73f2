//! CMake's own commands, and those of its common modules, as far as they bear on options.

mod arguments;
mod choices;
mod dependencies;
mod files;
mod idle;
mod includes;
mod lists;
mod math;
mod messages;
mod modules;
mod options;
mod paths;
mod patterns;
mod platform;
mod policies;
mod properties;
mod strings;
mod sub_builds;
mod targets;

pub use idle::RUNTIME;

use super::code::{Builtin, Code, Command};
use super::machine::{Exit, Flow, Foreign, Machine, Purpose, Word};
use super::name::Name;
use super::slice::Graph;
use super::text;
use crate::model::Opener;

impl Machine<'_> {
    pub fn run_builtin(&mut self, builtin: Builtin, command: &Command) -> Flow {
        if matches!(builtin, Builtin::Probe | Builtin::AddCustomTarget) {
            self.run_commands(command);
        }
        let words = match builtin {
            Builtin::Options(_) | Builtin::AddExecutable | Builtin::AddLibrary
                if self.trace.is_some() =>
            {
                self.expand(&command.arguments)
            }
            Builtin::Inert | Builtin::Options(_) | Builtin::AddTest => {
                self.touch(&command.arguments);
                Vec::new()
            }
            Builtin::AddCustomTarget | Builtin::AddExecutable => {
                self.expand_first(1, &command.arguments)
            }
            Builtin::AddLibrary => self.expand_first(2, &command.arguments),
            Builtin::File if command.has("WRITE") || command.has("APPEND") => {
                self.expand_first(2, &command.arguments)
            }
            Builtin::Set if !command.has("CACHE") => self.expand_joining(1, &command.arguments),
            Builtin::List if command.starts_with("APPEND") => {
                self.expand_joining(2, &command.arguments)
            }
            Builtin::Message => self.expand_for(Purpose::Message, &command.arguments),
            Builtin::Option => self.expand_for(Purpose::Default, &command.arguments),
            _ => self.expand(&command.arguments),
        };
        if self.survey.is_some() && is_essential(builtin, &words) {
            self.record(Graph::note_essential);
        }
        self.trace_spellings(command, &words);
        self.apply_builtin(builtin, &words, Some(command))
    }

    /// `command` is `None` for a computed call.
    fn apply_builtin(
        &mut self,
        builtin: Builtin,
        words: &[Word],
        command: Option<&Command>,
    ) -> Flow {
        match builtin {
            Builtin::AddSubdirectory => return self.add_subdirectory(words, command),
            Builtin::Break => return self.leave_by(Exit::Break),
            Builtin::Continue => return self.leave_by(Exit::Continue),
            Builtin::FindPackage => return self.find_package(words),
            Builtin::Include => return self.include(words, command),
            Builtin::IncludeGuard => return self.include_guard(words),
            Builtin::Language => return self.cmake_language(words),
            Builtin::Message => return self.message(words),
            Builtin::Project => return self.declare_project(words),
            Builtin::Return => {
                self.propagate(words.iter().skip(1), self.depth_of_return());
                return self.leave_by(Exit::Return);
            }
            Builtin::Subdirs => {
                return words
                    .iter()
                    .filter(|word| *word != "EXCLUDE_FROM_ALL" && *word != "PREORDER")
                    .map(|folder| self.add_subdirectory(std::slice::from_ref(folder), command))
                    .find(|flow| *flow != Flow::Next)
                    .unwrap_or(Flow::Next);
            }
            Builtin::AddCustomTarget => self.add_other_target(words),
            Builtin::AddExecutable => self.add_executable(words),
            Builtin::AddLibrary => self.add_library(words),
            Builtin::AddTest => self.add_test(self.presence()),
            Builtin::ConfigureFile => self.configure_file(words),
            Builtin::EnableLanguage => self.enable_languages(words),
            Builtin::EnableTesting => self.enable_testing(),
            Builtin::File => self.file(words),
            Builtin::FindFile => self.find_file(words, "FILEPATH", command),
            Builtin::FindPath => self.find_file(words, "PATH", command),
            Builtin::GetCmakeProperty => self.get_cmake_property(words),
            Builtin::GetFilenameComponent => self.get_filename_component(words),
            Builtin::GetProperty => self.get_property(words),
            Builtin::Inert => {}
            Builtin::Options(options) => self.trace_options(options, words),
            Builtin::List => self.list(words),
            Builtin::Math => self.math(words),
            Builtin::MinimumRequired => self.minimum_required(words),
            Builtin::Option => self.option(words, command),
            Builtin::ParseArguments => self.parse_arguments(words),
            Builtin::Path => self.cmake_path(words),
            Builtin::Policy => self.cmake_policy(words),
            Builtin::Probe => self.probe(words),
            Builtin::Query => words.iter().take(1).for_each(|name| self.assign_unknown(name)),
            Builtin::SeparateArguments => self.separate_arguments(words),
            Builtin::Set => self.set(words, command),
            Builtin::SetProperty => self.set_property(words),
            Builtin::SetTargetProperties => self.set_target_properties(words),
            Builtin::String => self.string(words),
            Builtin::Unset => self.unset(words, command),
        }
        Flow::Next
    }

    /// Gives an unknown result to the variable that follows a keyword.
    fn assign_unknown_after(&mut self, words: &[Word], keyword: &str) {
        if let Some(name) = after(words, keyword).first() {
            self.assign_unknown(name);
        }
    }

    fn cmake_language(&mut self, words: &[Word]) -> Flow {
        match (keyword(words, 0), words) {
            ("CALL", [_, name, arguments @ ..]) if text::known(name).is_some() => {
                let name = Name::new(name.to_ascii_lowercase());
                match Builtin::named(&name) {
                    Some(Builtin::Language) => {}
                    Some(builtin) => return self.apply_builtin(builtin, arguments, None),
                    None => return self.call(&name, arguments.to_vec()),
                }
            }
            ("EVAL", [_, _, parts @ ..]) => {
                let code = self.concatenate(parts, " ");
                if text::known(&code).is_some() && self.spend(code.len()) {
                    let code = Code::composed(&code, self.span);
                    // Its statements and definitions cannot be told apart by their places.
                    self.stop_recalling();
                    if self.survey.is_some() {
                        self.open_world(Opener::Eval);
                    }
                    return self.run_code(&code, self.span);
                }
            }
            ("GET_MESSAGE_LOG_LEVEL", [_, name]) => {
                self.assign_unknown(name);
                return Flow::Next;
            }
            ("EXIT", _) => return Flow::Dead,
            _ => {}
        }
        self.run_foreign(Foreign::Anything, Opener::Eval);
        Flow::Next
    }
}

/// Whether a command may do more than read and write plain variables.
fn is_essential(builtin: Builtin, words: &[Word]) -> bool {
    use Builtin::*;
    match builtin {
        Inert | Options(_) | List | String | Math | Path | ParseArguments | SeparateArguments
        | Query | Probe | Break | Continue | Return | GetProperty | GetCmakeProperty => false,
        Set | Unset | GetFilenameComponent => words.iter().any(|word| word.starts_with("CACHE")),
        File => matches!(keyword(words, 0), "WRITE" | "APPEND"),
        Message => messages::may_matter(words),
        SetProperty | SetTargetProperties => {
            matches!(keyword(words, 0), "GLOBAL" | "CACHE")
                || words.iter().any(|word| word.contains("OUTPUT_NAME"))
        }
        _ => true,
    }
}

/// The word at a position, or nothing.
fn keyword(words: &[Word], position: usize) -> &str {
    words.get(position).map_or("", |word| word)
}

fn has(words: &[Word], keyword: &str) -> bool {
    words.iter().any(|word| word == keyword)
}

/// The words that follow a keyword.
fn after<'w>(words: &'w [Word], keyword: &str) -> &'w [Word] {
    words.iter().position(|word| word == keyword).map_or(&[], |position| &words[position + 1..])
}

/// The texts, if all are known.
fn known_texts(words: &[Word]) -> Option<Vec<&str>> {
    words.iter().map(|word| text::known(word)).collect()
}
