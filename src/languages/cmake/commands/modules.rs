//! The commands that CMake's modules define, and those that nothing in sight defines.

use super::keyword;
use crate::languages::cmake::machine::{Flow, Machine, Question, Source, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::slice::Graph;
use crate::languages::cmake::text;

/// Commands of modules that do no more than read and write plain variables.
const PASSIVE: [&str; 12] = [
    "add_feature_info",
    "cmake_pop_check_state",
    "cmake_print_properties",
    "cmake_print_variables",
    "cmake_push_check_state",
    "cmake_reset_check_state",
    "cpack_add_component",
    "cpack_add_component_group",
    "feature_summary",
    "generate_export_header",
    "set_package_properties",
    "write_basic_package_version_file",
];

impl Machine<'_> {
    pub(super) fn include_module(&mut self, name: &str) {
        if let Some(survey) = &mut self.survey {
            survey.inventory.modules.insert(name.to_owned());
        }
        match name {
            "CMakeDependentOption" | "CMakeParseArguments" => {}
            "CTest" | "Dart" => {
                self.module_option("BUILD_TESTING", "ON");
                let is_on = self.read(&Name::new("BUILD_TESTING")).truth();
                self.run_when(is_on, |machine| {
                    machine.enable_testing();
                    Flow::Next
                });
            }
            _ => {
                self.expose_inputs("CMAKE_INSTALL_");
                self.open_prefix(name.strip_prefix("Find").unwrap_or(name));
            }
        }
    }

    /// `name` is in lower case.
    pub fn run_module_command(&mut self, name: &str, words: &[Word]) -> Flow {
        // Many take variables by their bare names.
        if self.survey.is_some() {
            words.iter().for_each(|word| self.note_cache_lookup(&word.name()));
        }
        if !name.starts_with("check_") && name != "fetchcontent_declare" && !PASSIVE.contains(&name)
        {
            self.record(Graph::note_essential);
        }
        match name {
            "cmake_dependent_option" => self.dependent_option(words),
            "configure_package_config_file" => self.configure_file(words),
            "find_dependency" => return self.find_package(words),
            "fetchcontent_declare" => self.declare_fetch(words),
            "feature_summary" => self.assign_unknown_after(words, "VAR"),
            "fetchcontent_populate" => self.name_dependency(keyword(words, 0), None),
            "fetchcontent_getproperties" => {
                self.name_dependency(keyword(words, 0), None);
                for result in ["POPULATED", "SOURCE_DIR", "BINARY_DIR"] {
                    self.assign_unknown_after(words, result);
                }
            }
            "fetchcontent_makeavailable" => return self.make_available(words),
            "externalproject_add" => self.add_external_project(words),
            "ctest_configure" => {
                self.configure_dashboard(words);
                self.forget_named(words, false);
            }
            "externalproject_get_property" => {
                words.iter().skip(1).for_each(|result| self.assign_unknown(result));
            }
            "pkg_check_modules" | "pkg_search_module" | "find_package_handle_standard_args" => {
                self.open_prefix(keyword(words, 0));
            }
            _ if name.ends_with("_discover_tests") || name == "gtest_add_tests" => {
                self.add_test(self.presence())
            }
            _ if PASSIVE.contains(&name) => {}
            _ => {
                if name.contains("test") {
                    self.run_when(None, |machine| {
                        machine.add_test(machine.presence());
                        Flow::Next
                    });
                }
                let is_foreign = !name.starts_with("check_") && !name.starts_with("cmake_");
                self.build.may_make_more |= is_foreign;
                let is_new = |it: &Word| {
                    self.ask(|| Question::Target(it.name()));
                    !self.build.targets.contains_key(&it.name())
                };
                if name.split('_').any(|word| word == "add")
                    && self.survey.is_none()
                    && words.first().is_some_and(is_new)
                {
                    self.run_when(None, |machine| {
                        machine.add_other_target(words);
                        Flow::Next
                    });
                }
                // A package's commands may be a build system of their own.
                if is_foreign && self.world.has_unread_package && self.store.depth() == 0 {
                    self.may_enable_testing();
                    self.default_to_unknown("BUILD_TESTING");
                }
                let is_check =
                    ["check", "test_", "detect", "find"].iter().any(|it| name.contains(it));
                self.forget_named(words, is_check);
            }
        }
        Flow::Next
    }

    /// Unknown code may read and set every variable that it is told the name of. A check leaves
    /// its result in the cache, where it outlives a function that wraps it.
    fn forget_named(&mut self, words: &[Word], is_check: bool) {
        self.world.has_modules = true;
        // A survey cannot tell which later statement reads a result whose name is computed.
        if is_check && words.last().is_some_and(|result| text::known(result).is_none()) {
            self.record(Graph::note_essential);
        }
        for name in words.iter().filter(|word| may_name_variable(word)).map(Word::name) {
            if self.read(&name).source != Source::Default {
                if is_check {
                    self.default_to_unknown(&name);
                }
                self.forget(name);
            }
        }
    }

    /// `execute_process`, `try_compile` and the like.
    pub(super) fn probe(&mut self, words: &[Word]) {
        let is_result =
            |word: &Word| word.ends_with("_VARIABLE") || word == "RESULT" || word == "RETURN_VALUE";
        let named = words.windows(2).filter(|pair| is_result(&pair[0])).map(|pair| &pair[1]);
        let is_positional = !matches!(keyword(words, 0), "COMMAND" | "RESULT");
        let leading = words
            .iter()
            .take(if is_positional { 3 } else { 0 })
            .filter(|word| text::is_identifier(word));
        for result in leading.chain(named) {
            self.read(&result.name());
            if is_positional {
                self.default_to_unknown(result);
            }
            self.assign_unknown(result);
        }
    }
}

/// A name that is composed from a header or a flag, as `HAVE_sys/io.h` is, keeps their signs.
fn may_name_variable(word: &str) -> bool {
    let is_sign = |character: char| "./+-=".contains(character);
    let stem = word.split(is_sign).next().unwrap_or_default();
    let is_composed = stem.contains('_')
        && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_' || is_sign(it));
    text::is_identifier(stem) && (stem == word || is_composed)
}
