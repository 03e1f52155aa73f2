//! `include`, `add_subdirectory` and `find_package`: the ways into other files.

use super::platform::ANY_BUILD_FOLDER;
use super::{has, keyword};
use crate::languages::cmake::code::{Code, Command, Piece};
use crate::languages::cmake::machine::{
    Binding, Causes, Exit, Flow, Foreign, LIST_VARIABLES, Machine, Source, Space, Unit, Word,
};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::survey::Survey;
use crate::languages::cmake::{Dependency, NamePattern, Package, Reach, text};
use crate::model::{Names, Opener, Presence};
use crate::schema::cmake::{MODULES, OUTSIDE};
use crate::source::{AbsolutePath, UNKNOWN, has_unknown, path};

const PACKAGE_NAME: &str = LIST_VARIABLES[2];
/// The undocumented modules that projects include.
const INNER_MODULES: Names = Names("CMakeDetermine* CMakeTest* CMakeFindBinUtils");

impl Machine<'_> {
    pub(super) fn include(&mut self, words: &[Word], command: Option<&Command>) -> Flow {
        let Some(name) = words.first() else { return Flow::Next };
        self.note_other_use(name.causes);
        self.assign_unknown_after(words, "RESULT_VARIABLE");
        if name.ends_with(".cmake") && !has(words, "OPTIONAL") && self.refuses_choice(name) {
            return Flow::Dead;
        }
        self.for_each_possibility(name, |machine, name| machine.include_named(name, words, command))
    }

    fn include_named(&mut self, name: &str, words: &[Word], command: Option<&Command>) -> Flow {
        let has_own_policies = !has(words, "NO_POLICY_SCOPE");
        if !path::is_absolute(name) && !name.ends_with(".cmake") {
            // A copy of FetchContent, kept for old releases, does what the original does.
            if let Some(file) = self.find_module(name).filter(|_| name != "FetchContent") {
                return self.include_file(&file, has_own_policies);
            }
            // `FindCUDA/select_compute_arch` is a part of `FindCUDA`.
            let is_cmakes = |it: &&str| MODULES.contains_key(*it) || INNER_MODULES.has(it);
            if let Some(module) = name.split('/').next().filter(is_cmakes) {
                self.include_module(module);
                return Flow::Next;
            }
        }
        let file = self.in_current_folder(name);
        if let Some(file) = self.tree_file(&file) {
            return self.include_file(&file, has_own_policies);
        }
        if let Some(module) = module_at(name) {
            self.include_module(module);
            return Flow::Next;
        }
        if !has(words, "OPTIONAL") {
            self.log_missing_include(name, &file);
            if self.survey.is_none() {
                let is_settings = self.is_generated_into_tree(name, &file);
                self.forget_what_may_be_set(is_settings);
                self.may_enable_testing();
            }
        }
        let mut candidates = self.candidates(&file);
        if self.survey.is_some() && !name.contains('/') && !name.starts_with(UNKNOWN) {
            for folder in text::elements(&self.peek("CMAKE_MODULE_PATH")) {
                let folder = folder.trim_start_matches(text::OPTIONAL);
                candidates.extend(self.candidates(&format!("{folder}/{name}.cmake")));
            }
        }
        // A prefix that only a parent project sets is empty as a rule.
        if self.survey.is_some()
            && let Some(rest) =
                name.strip_prefix(UNKNOWN).filter(|it| it.starts_with(char::is_alphabetic))
        {
            let plain = self.in_current_folder(rest);
            candidates.extend(self.tree_file(&plain));
        }
        let namesake = if candidates.is_empty() { self.only_module_named(name) } else { None };
        let is_new = |file: &&String| self.survey.as_mut().is_some_and(|it| it.is_new_file(file));
        candidates.extend(namesake.as_ref().filter(is_new).cloned());
        for file in &candidates {
            self.run_when(None, |machine| machine.include_file(file, has_own_policies));
        }
        self.world.lost_includes.push(self.span);
        self.note_lasting_effect();
        let download = self.downloaded_to(name);
        let is_generated = download.is_none()
            && (namesake.is_some()
                || !candidates.is_empty() && self.is_own_code(&file, true)
                || self.is_written_by_project(name, &file, has(words, "OPTIONAL"))
                || name.contains('/') && self.is_dead_end(&file));
        // What a find module includes is its package's, whose names are open already.
        let is_packages = path::file_name(&self.project.sources.get(self.span.file).path)
            .starts_with("Find")
            && download.is_none();
        let tree_path = path::to_tree(&file);
        let is_framework = !name.contains(['/', '.', UNKNOWN])
            || tree_path.is_some_and(|it| self.project.config.is_in_submodule(it));
        let kind = match () {
            () if is_generated || is_packages && !is_framework => Opener::Generated,
            () if is_framework => Opener::UnreadModule,
            () => Opener::UnreadCode,
        };
        let reach = download.unwrap_or_else(|| self.dependency_at(&file, command));
        self.run_unseen(Foreign::Anything, kind, reach);
        Flow::Next
    }

    pub(super) fn may_enable_testing(&mut self) {
        self.run_when(None, |machine| {
            machine.enable_testing();
            Flow::Next
        });
    }

    /// Whether a branch that may not be taken leads to a file that nothing supplies. A configure that
    /// succeeds has not come this way.
    fn is_dead_end(&self, file: &str) -> bool {
        let file = path::normalise(file);
        let tree_path = text::known(&file).and_then(path::to_tree);
        self.survey.is_none()
            && self.doubt() > 0
            && tree_path.is_some_and(|it| !self.project.may_appear(it))
    }

    /// In a survey, the file that a module must be although its folder or the search path got lost.
    fn only_module_named(&self, name: &str) -> Option<String> {
        self.survey.as_ref()?;
        let wanted = match name.rsplit_once(UNKNOWN) {
            // A folder of the tree must be part of it: any project has a `utils.cmake`.
            Some((_, end)) if end.starts_with('/') && end.matches('/').count() > 1 => {
                end.to_owned()
            }
            _ => text::is_identifier(name).then(|| format!("/{name}.cmake"))?,
        };
        let mut found =
            self.project.files_like(&[&wanted]).into_iter().filter(|it| it.ends_with(&wanted));
        found.next().filter(|_| found.next().is_none()).cloned()
    }

    /// Whether an absent file is the project's own to write, or its user's: it would lie in the build
    /// folder but with no dependency, or among the files of the tree.
    fn is_written_by_project(&self, name: &str, file: &str, is_optional: bool) -> bool {
        let folder = text::known(file).and_then(|file| path::to_tree(path::parent(file)));
        self.world.written_files.contains(path::file_name(file))
            || file.starts_with(ANY_BUILD_FOLDER) && !file.contains("-src/")
            || (is_optional || name.ends_with(".cmake"))
                && folder.is_some_and(|it| !self.project.sources.files.list(it).is_empty())
    }

    /// Whether git ignores the file or module, so that a step before the configure writes it.
    fn is_generated_into_tree(&mut self, name: &str, file: &str) -> bool {
        let folders = self.peek("CMAKE_MODULE_PATH");
        let modules = text::elements(&folders).map(|folder| format!("{folder}/{name}.cmake"));
        modules.chain([file.to_owned()]).any(|file| {
            let file = path::normalise(&file);
            let tree_path = text::known(&file).and_then(path::to_tree);
            tree_path.is_some_and(|it| self.project.sources.files.is_ignored(it))
        })
    }

    /// An unread file may fill what the project has unset or emptied. A generated file of settings is
    /// also there to change the switches that the project's code has set so far.
    fn forget_what_may_be_set(&mut self, is_settings: bool) {
        let is_switch =
            |value: &str| is_settings && (text::is_true(value) || text::is_false(value));
        let is_open = |name: &Name| {
            let binding = self.store.variable(name).or_else(|| self.store.get(Space::Cache, name));
            binding.is_some_and(|binding| {
                matches!(binding.source, Source::Line(..))
                    && binding.text.as_deref().is_none_or(|it| it.is_empty() || is_switch(it))
            })
        };
        self.forget_variables(self.store.names(is_open));
    }

    /// Includes the files that some of CMake's variables list.
    pub(super) fn include_listed(&mut self, variables: &[String]) -> Flow {
        let lists: Vec<Word> =
            variables.iter().filter_map(|variable| self.given_text(variable)).collect();
        let files = lists.iter().flat_map(|list| text::elements(list));
        files
            .map(|file| self.include_named(&file, &[], None))
            .find(|flow| *flow != Flow::Next)
            .unwrap_or(Flow::Next)
    }

    /// Runs the file at a tree path in the current scope.
    pub fn include_file(&mut self, file: &str, has_own_policies: bool) -> Flow {
        let Some((code, start)) = Code::load(self.project, file) else {
            self.run_foreign(Foreign::Anything, Opener::UnreadCode);
            return Flow::Next;
        };
        if self.log_cycle(file, start) {
            return Flow::Dead;
        }
        if let Some(survey) = &mut self.survey {
            survey.inventory.followed_includes.insert(self.span);
            survey.inventory.files.insert(start.file);
        }
        self.slicing.has_left_survey |=
            self.slicing.inventory.is_some_and(|it| !it.files.contains(&start.file));
        let policies = self.policies;
        let names = [LIST_VARIABLES[0], LIST_VARIABLES[1]];
        let outer = names.map(|name| self.peek(name));
        let absolute = AbsolutePath::of_tree(file);
        self.preset_text(names[0], &absolute);
        self.preset_text(names[1], path::parent(&absolute));
        self.note_problem(code.problem.as_ref());
        let flow = self.run_code(&code, start);
        if code.is_too_deep {
            self.exhaust("the limit of 200 nested blocks");
        } else if code.problem.is_some() {
            self.run_foreign(Foreign::Anything, Opener::UnreadCode);
        }
        names.iter().zip(outer).for_each(|(name, outer)| self.preset_text(name, &outer));
        if has_own_policies {
            self.policies = policies;
        }
        flow
    }

    pub(super) fn include_guard(&mut self, words: &[Word]) -> Flow {
        let space =
            if keyword(words, 0) == "GLOBAL" { Space::Property } else { self.store.scope() };
        let name = Name::new(format!("guard of {}", self.peek("CMAKE_CURRENT_LIST_FILE")));
        let was_included = self.store.get(space, &name).map_or(Some(false), Binding::is_defined);
        self.store.set(space, name, Binding::new("", Causes::NONE));
        self.run_when(was_included, |_| Flow::Leave(Exit::Return))
    }

    pub(super) fn add_subdirectory(&mut self, words: &[Word], command: Option<&Command>) -> Flow {
        let Some(name) = words.first() else { return Flow::Next };
        self.note_other_use(name.causes);
        if self.refuses_choice(name) {
            return Flow::Dead;
        }
        let binary = words.get(1).filter(|word| *word != "EXCLUDE_FROM_ALL" && *word != "SYSTEM");
        self.for_each_possibility(name, |machine, name| {
            // CMake takes a folder that is not below the current one only with a build folder.
            let is_below = binary.is_none() && name == text::UNKNOWN_TEXT && is_local(command);
            let folder = match is_below {
                true => path::join(&machine.peek("CMAKE_CURRENT_SOURCE_DIR"), name),
                false => machine.in_current_folder(name),
            };
            let list_file = format!("{folder}/CMakeLists.txt");
            if let Some(file) = machine.tree_file(&list_file) {
                return machine.enter_folder(&file, binary);
            }
            let candidates = machine.candidates(&list_file);
            for file in &candidates {
                machine.run_when(None, |machine| machine.enter_folder(file, binary));
            }
            machine.world.lost_includes.push(machine.span);
            machine.note_lasting_effect();
            if let Some(survey) = &mut machine.survey {
                survey
                    .inventory
                    .dependencies
                    .extend(text::known(path::file_name(name)).map(str::to_owned));
            }
            let reach = machine.dependency_at(&folder, command);
            let is_own = machine.is_own_code(&list_file, !candidates.is_empty())
                || machine.is_dead_end(&list_file);
            let kind = if is_own { Opener::Generated } else { Opener::UnreadCode };
            machine.run_unseen(Foreign::Dependencies, kind, reach);
            Flow::Next
        })
    }

    fn enter_folder(&mut self, list_file: &str, binary: Option<&Word>) -> Flow {
        let folder = AbsolutePath::of_tree(path::parent(list_file));
        let (outer, outer_binary) =
            (self.peek("CMAKE_CURRENT_SOURCE_DIR"), self.inherited_build_folder());
        let binary =
            binary.map(|binary| text::flattened(binary)).or_else(|| path::below(&folder, &outer));
        let binary = path::join(&outer_binary, binary.unwrap_or(text::UNKNOWN_TEXT));
        let (mark, first_declared) = (self.store.enter_scope(), self.inputs.declared.len());
        self.preset_text("CMAKE_CURRENT_SOURCE_DIR", &folder);
        self.preset_text("CMAKE_CURRENT_BINARY_DIR", &binary);
        self.inherit_options(&outer, &folder);
        let flow = self.include_file(list_file, true);
        self.trace_folder_end();
        self.close_folder(first_declared);
        self.store.leave_scope(mark);
        flow
    }

    pub(super) fn find_package(&mut self, words: &[Word]) -> Flow {
        let Some(name) = words.first() else { return Flow::Next };
        self.for_each_possibility(name, |machine, name| {
            if has_unknown(name) {
                machine.find_computed_package(name);
            } else {
                machine.find_named_package(name, words);
            }
            Flow::Next
        })
    }

    /// `Qt${VERSION}` is a package that reads names which start with `Qt`.
    fn find_computed_package(&mut self, name: &str) {
        let Some(start) = name.split(UNKNOWN).next().filter(|start| start.len() > 1) else {
            return self.run_foreign(Foreign::Dependencies, Opener::Package);
        };
        if let Some(survey) = &mut self.survey {
            let (name, span) = (start.to_owned(), self.span);
            survey.note_package(Package { name, has_own_module: false, config_only: true, span });
        }
        let reach = Reach::Matching(NamePattern(format!("{start}{UNKNOWN}")));
        self.run_unseen(Foreign::Dependencies, Opener::Package, reach);
    }

    fn find_named_package(&mut self, name: &str, words: &[Word]) {
        let config_only = has(words, "CONFIG") || has(words, "NO_MODULE");
        let module = self.find_module(&format!("Find{name}")).filter(|_| !config_only);
        if module.is_none() && (config_only || !MODULES.contains_key(&format!("Find{name}"))) {
            self.world.has_unread_package = true;
            self.survey_package_file(name);
            // What that file makes is in the inventory, and this run does not see it.
            if self.slicing.inventory.is_some_and(|it| it.followed_includes.contains(&self.span)) {
                self.world.lost_includes.push(self.span);
                self.note_lasting_effect();
            }
            // A package that comes before `project`, or is named after CMake, is the build system itself.
            let is_framework = name.to_ascii_lowercase().contains("cmake")
                && OUTSIDE.packages_named(name).next().is_none();
            if (!self.build.has_project || is_framework) && self.script.is_none() {
                let package = Dependency { name: name.to_owned(), repository: None };
                self.run_unseen(
                    Foreign::Anything,
                    Opener::UnreadModule,
                    Reach::Dependency(package),
                );
            }
        }
        if let Some(survey) = &mut self.survey {
            let has_own_module = module.is_some();
            survey.note_package(Package {
                name: name.to_owned(),
                has_own_module,
                config_only,
                span: self.span,
            });
        }
        if has(words, "REQUIRED") && self.presence() == Presence::Made {
            self.rule_out_memo();
            self.build.required_packages.push((name.to_owned(), self.span));
        }
        self.expose_inputs("CMAKE_");
        self.open_prefix(name);
        // The version that is found hides a cache entry of that name.
        let version = Name::new(format!("{name}_VERSION"));
        if module.is_none() && self.inputs.contains(&version) {
            self.note_lasting_effect();
            self.store.set(self.store.scope(), version, Binding::unknown());
        }
        if let Some(module) = module {
            // The search can be switched off, or be answered by a package manager.
            let outer = self.peek(PACKAGE_NAME);
            self.preset_text(PACKAGE_NAME, name);
            let run = |machine: &mut Self| machine.include_file(&module, true);
            self.run_when(None, |machine| match Code::load(machine.project, &module) {
                Some((_, start)) => machine.run_or_sum_up(Unit::FindModule, start, run),
                None => run(machine),
            });
            self.preset_text(PACKAGE_NAME, &outer);
            self.open_prefix(name);
        }
    }

    /// A configuration file of that name in the tree may be the one that is found.
    fn survey_package_file(&mut self, package: &str) {
        let is_new =
            |survey: &Survey| survey.inventory.packages.iter().all(|it| it.name != package);
        if !self.survey.as_ref().is_some_and(is_new) {
            return;
        }
        let names =
            [format!("{package}Config.cmake"), format!("{}-config.cmake", package.to_lowercase())];
        let is_named = |file: &&String| {
            names.iter().any(|name| file.ends_with(name) && path::file_name(file) == name)
        };
        if let Some(file) =
            self.project.files_like(&[&names[0], &names[1]]).into_iter().find(is_named).cloned()
        {
            self.run_aside(|machine| machine.include_file(&file, true));
        }
    }

    fn find_module(&mut self, name: &str) -> Option<String> {
        let folders = self.given_text("CMAKE_MODULE_PATH").filter(|_| !has_unknown(name))?;
        text::elements(&folders).find_map(|folder| {
            let folder = self.in_current_folder(folder.trim_start_matches(text::OPTIONAL));
            self.tree_file(&format!("{folder}/{name}.cmake"))
        })
    }

    /// Takes each of the names that a word may stand for.
    pub(super) fn for_each_possibility(
        &mut self,
        word: &Word,
        mut run: impl FnMut(&mut Self, &str) -> Flow,
    ) -> Flow {
        if !text::has_optional(word) {
            return run(self, word);
        }
        for name in text::elements(word) {
            self.run_when(None, |machine| run(machine, name.trim_start_matches(text::OPTIONAL)));
        }
        Flow::Next
    }

    /// In a survey, the files of the tree that a partly known path may name.
    fn candidates(&mut self, file: &str) -> Vec<String> {
        let is_searchable =
            self.survey.is_some() && has_unknown(file) && path::starts_in_tree(file);
        let pattern = file.replace(text::UNKNOWN_TEXT, "*");
        let found = if is_searchable { self.glob(&pattern) } else { None };
        let files = found.iter().flat_map(|found| found.iter());
        let files = files
            .filter(|it| path::has_extension(it, &["cmake"]) || it.ends_with("/CMakeLists.txt"));
        files.filter_map(|file| self.tree_file(file)).collect()
    }
}

/// Whether the first argument is a variable such as a loop has, and no place that a user may name.
fn is_local(command: Option<&Command>) -> bool {
    let pieces = command.and_then(|it| it.arguments.first()).map(|it| &it.pieces[..]);
    matches!(pieces, Some([Piece::Variable(name)])
        if !["_DIR", "_PATH", "_ROOT"].iter().any(|end| name.ends_with(end)))
}

/// The module in `${CMAKE_ROOT}/Modules/<module>.cmake`.
fn module_at(file: &str) -> Option<&str> {
    let in_modules = file.strip_prefix(text::UNKNOWN_TEXT)?.strip_prefix("/Modules/")?;
    in_modules.strip_suffix(".cmake").filter(|module| MODULES.contains_key(*module))
}
