//! Takes the inventory: one run with every option unknown, which also visits the dead branches.

use std::hash::BuildHasher;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::code::{Argument, Code, Command, Definition, Piece, Statement};
use super::machine::{Causes, EffectLog, Machine, Node, Scan, Word};
use super::name::Name;
use super::slice::Graph;
use super::{Declaration, Inventory, NamePattern, Package, Problem, Request, Uses, text};
use crate::model::Reference;
use crate::project::Project;
use crate::source::{Span, TreePath, UNKNOWN, has_unknown};

/// More patterns, choices or compared values than this say nothing.
const MAX_LISTED: usize = 500;

#[derive(Default)]
pub struct Survey {
    pub inventory: Inventory,
    pub graph: Graph,
    pub log: EffectLog,
    /// As in the inventory, by names that are hashed already.
    names: FxHashSet<Name>,
    uses: FxHashMap<Name, Uses>,
    /// Each with whether it declares the name.
    references: FxHashSet<(Name, Span, bool)>,
    /// The addresses of the statements that have run.
    visited: FxHashSet<usize>,
    /// The hashes of the loop bodies that have run, each with an item, and of the guessed files.
    passes: FxHashSet<u64>,
    definitions: IndexMap<Span, (Arc<Definition>, Vec<Name>)>,
    /// The entries whose `STRINGS` are only partly known.
    open_choices: FxHashSet<Arc<str>>,
    /// The names that are printed, with one such place.
    echoes: IndexMap<Name, Span>,
    pub inputs: FxHashSet<Name>,
    cache_lookups: FxHashSet<Name>,
    pub scans: Vec<Scan>,
}

/// Surveys the file `top` after the `extra` ones, all tree paths, from the tree folder `source`.
pub fn take(project: &Project, source: &str, top: &str, extra: &[String]) -> Inventory {
    let Some((_, start)) = Code::load(project, top) else { return Inventory::default() };
    let request = Request { source: TreePath::new(source), ..Request::default() };
    let mut machine = Machine::new(project, &request, Some(Survey::default()), start);
    for file in extra {
        machine.run_when(None, |machine| machine.include_file(file, true));
    }
    machine.include_file(top, false);
    if machine.survey.as_ref().is_some_and(|it| it.inventory.patterns.len() >= MAX_LISTED) {
        machine.exhaust("the limit of 500 computed names");
    }
    let mut survey = machine.survey.take().unwrap_or_default();
    survey.note_uncalled_code();
    let mut inventory = survey.inventory;
    inventory.sub_builds = std::mem::take(&mut machine.build.sub_builds);
    inventory.uses = survey.uses.into_iter().map(|(name, uses)| (name.text(), uses)).collect();
    let reference =
        |(name, span, declares): (Name, _, _)| Reference { name: name.text(), span, declares };
    inventory.references = survey.references.into_iter().map(reference).collect();
    inventory.cache_lookups = survey.cache_lookups.iter().map(Name::text).collect();
    inventory.inputs = survey.inputs.iter().map(Name::text).collect();
    for (name, span) in survey.echoes.iter().filter(|(name, _)| !survey.names.contains(*name)) {
        inventory.names.insert(name.text(), *span);
        inventory.echoed.insert(name.text());
    }
    inventory.openings = machine.world.openings;
    inventory.echoed_patterns = survey.scans.iter().flat_map(|it| it.echoes.clone()).collect();
    let has_inner_builds = inventory.modules.contains("ExternalProject");
    inventory
        .openings
        .extend(survey.scans.into_iter().flat_map(|it| it.openings(has_inner_builds)));
    for name in &survey.open_choices {
        inventory
            .declarations
            .get_mut(name)
            .into_iter()
            .for_each(|declaration| declaration.choices.clear());
    }
    // A list that was cut short refuses nothing.
    for declaration in
        inventory.declarations.values_mut().filter(|it| it.choices.len() >= MAX_LISTED)
    {
        declaration.choices.clear();
    }
    inventory.targets = machine.build.targets.into_values().collect();
    inventory.graph = machine.budget.exhausted.is_none().then(|| Arc::new(survey.graph.finish()));
    inventory.summaries = inventory.graph.is_some().then(|| Arc::new(survey.log.summaries));
    inventory.subprojects = machine.build.subprojects;
    inventory.has_tests = machine.build.added_tests.is_some();
    add_build_types(&mut inventory);
    inventory
}

fn add_build_types(inventory: &mut Inventory) {
    let from_flags = inventory
        .names
        .keys()
        .filter_map(|name| Some(name.strip_prefix("CMAKE_")?.split_once("_FLAGS_")?.1));
    let compared =
        inventory.uses.get("CMAKE_BUILD_TYPE").into_iter().flat_map(|uses| &uses.compared_with);
    let offered = inventory
        .declarations
        .get("CMAKE_BUILD_TYPE")
        .into_iter()
        .flat_map(|declared| declared.choices.iter().chain(&declared.default));
    let all = from_flags.chain(compared.chain(offered).map(String::as_str));
    let all = all
        .map(|name| name.trim_end_matches("_INIT"))
        .filter(|name| !name.is_empty() && *name != "INIT");
    inventory.build_types.extend(all.map(str::to_ascii_uppercase));
}

impl Survey {
    /// Gives the statement's command, if this is the first visit to one.
    pub fn visit<'s>(&mut self, statement: &'s Statement) -> Option<&'s Command> {
        self.visited.insert(std::ptr::from_ref(statement).addr()).then_some(())?;
        let command = match statement {
            Statement::Builtin(_, command) | Statement::Call(_, command) => command,
            Statement::Foreach(header, ..) => return Some(header),
            _ => return None,
        };
        self.note_configurations(command);
        self.note_sanitizers(command);
        Some(command)
    }

    pub fn has_visited(&self, statement: &Statement) -> bool {
        self.visited.contains(&std::ptr::from_ref(statement).addr())
    }

    pub fn is_new_pass(&mut self, body: &[Statement], item: &str) -> bool {
        self.passes.insert(FxBuildHasher.hash_one((body.as_ptr().addr(), item)))
    }

    pub fn is_new_file(&mut self, file: &str) -> bool {
        self.passes.insert(FxBuildHasher.hash_one(file))
    }

    fn note_sanitizers(&mut self, command: &Command) {
        let mut pieces = command.arguments.iter().flat_map(|argument| &argument.pieces);
        if pieces.any(|piece| matches!(piece, Piece::Text(text) if text.contains("-fsanitize"))) {
            self.graph.note_sanitizing();
        }
    }

    /// The build types in `$<CONFIG:Debug,Profile>`.
    fn note_configurations(&mut self, command: &Command) {
        for piece in command.arguments.iter().flat_map(|argument| &argument.pieces) {
            if let Piece::Text(text) = piece
                && text.contains('$')
            {
                let lists = text
                    .split("$<CONFIG:")
                    .skip(1)
                    .filter_map(|rest| Some(rest.split_once('>')?.0));
                self.inventory
                    .build_types
                    .extend(lists.flat_map(|list| list.split(',')).map(str::to_ascii_uppercase));
            }
        }
    }

    pub fn note_read(&mut self, name: &Name, span: Span) {
        if has_unknown(name) || self.references.insert((name.clone(), span, false)) {
            self.note_name(name, span);
        }
    }

    fn note_name(&mut self, name: &Name, span: Span) {
        if has_unknown(name) {
            self.note_pattern(name);
        } else if !self.names.contains(name) {
            self.names.insert(name.clone());
            self.inventory.names.insert(name.text(), span);
        }
    }

    /// Only a pattern with a word of its own is kept, since others would fit any name.
    pub fn note_pattern(&mut self, pattern: &str) {
        let patterns = &mut self.inventory.patterns;
        let is_name = |character: char| {
            character.is_ascii_alphanumeric() || "_-".contains(character) || character == UNKNOWN
        };
        let is_specific = pattern.bytes().filter(u8::is_ascii_alphanumeric).count() > 1
            && pattern.chars().all(is_name);
        if is_specific
            && patterns.len() < MAX_LISTED
            && patterns.iter().all(|known| known.0 != pattern)
        {
            patterns.push(NamePattern(pattern.to_owned()));
        }
    }

    pub fn uses_of(&mut self, name: &Name) -> &mut Uses {
        self.uses.entry(name.clone()).or_default()
    }

    pub fn note_echo(&mut self, name: &Name, span: Span) {
        self.references.insert((name.clone(), span, false));
        self.echoes.entry(name.clone()).or_insert(span);
    }

    pub fn note_package(&mut self, package: Package) {
        let is_same = |known: &Package| {
            known.name == package.name && known.config_only == package.config_only
        };
        if !self.inventory.packages.iter().any(is_same) {
            self.inventory.packages.push(package);
        }
    }

    pub fn note_definition(&mut self, definition: &Arc<Definition>, parameters: &[Name]) {
        self.definitions
            .entry(definition.header.span)
            .or_insert_with(|| (definition.clone(), parameters.to_vec()));
    }

    /// The plain names in functions that nothing in sight calls. A dependency or CMake may.
    fn note_uncalled_code(&mut self) {
        for (definition, parameters) in std::mem::take(&mut self.definitions).into_values() {
            if definition.body.first().is_none_or(|first| self.has_visited(first)) {
                continue;
            }
            // What a command is given by name, it sets as a rule.
            let mut given = FxHashSet::default();
            for statement in &definition.body {
                statement.walk(&mut |command, is_condition| {
                    let words = command.arguments.iter().filter_map(Argument::literal);
                    given.extend(words.filter(|_| !is_condition).cloned());
                });
            }
            let is_input = |name: &Name| name.contains('_') && !given.contains(name);
            let mut note_command = |command: &Command, is_condition: bool| {
                let pieces = command.arguments.iter().flat_map(|argument| &argument.pieces);
                for piece in pieces {
                    match piece {
                        Piece::Text(_) if !is_condition => {}
                        Piece::Text(name) | Piece::Variable(name) if !parameters.contains(name) => {
                            self.inputs.extend(is_input(name).then(|| name.clone()));
                            self.cache_lookups.insert(name.clone());
                            self.note_read(name, command.span);
                        }
                        _ => {}
                    }
                }
            };
            definition.body.iter().for_each(|statement| statement.walk(&mut note_command));
        }
    }
}

/// What the commands tell a survey. In an evaluation these do nothing.
impl Machine<'_> {
    pub fn note_cache_lookup(&mut self, name: &Name) {
        if let Some(survey) = &mut self.survey {
            survey.cache_lookups.insert(name.clone());
        }
    }

    pub fn note_name(&mut self, name: &Name) {
        if let Some(survey) = &mut self.survey {
            survey.note_read(name, self.span);
        }
    }

    pub fn record(&mut self, note: impl FnOnce(&mut Graph)) {
        if let Some(survey) = &mut self.survey {
            note(&mut survey.graph);
        }
    }

    pub fn note_project(&mut self, name: &str) {
        if let Some(survey) = self.survey.as_mut().filter(|_| !has_unknown(name)) {
            survey.inventory.project_names.push(name.to_owned());
        }
    }

    pub fn note_problem(&mut self, problem: Option<&Problem>) {
        let surveyed = self.survey.as_mut().map(|survey| &mut survey.inventory.problems);
        let problems = surveyed.or(self.script.as_mut().map(|script| &mut script.outcome.problems));
        if let Some((problems, problem)) =
            problems.zip(problem).filter(|(known, new)| !known.contains(new))
        {
            problems.push(problem.clone());
        }
    }

    /// `command` is given for a plain `set`.
    pub fn note_set(&mut self, name: &str, value: Option<&Word>, command: Option<&Command>) {
        self.log_plain_set(name, command);
        if self.survey.is_none() {
            return;
        }
        let is_outside_functions = self.function_arguments().next().is_none();
        let Some(survey) = &mut self.survey else { return };
        if !has_unknown(name) && (is_outside_functions || name.starts_with("CMAKE_")) {
            survey.note_name(&Name::new(name), self.span);
        }
        survey.inventory.sets_configurations |= name == "CMAKE_CONFIGURATION_TYPES";
        if let Some(value) =
            value.filter(|_| matches!(name, "CMAKE_CONFIGURATION_TYPES" | "CMAKE_BUILD_TYPE"))
        {
            survey
                .inventory
                .build_types
                .extend(possible_elements(value).map(|name| name.to_ascii_uppercase()));
        }
    }

    pub fn note_declared_option(&mut self, name: &Name, declaration: Declaration) {
        let Some(survey) = &mut self.survey else { return };
        survey.note_name(name, declaration.span);
        survey.references.insert((name.clone(), declaration.span, true));
        match survey.inventory.declarations.get_mut(&**name) {
            Some(known)
                if known.cache_type == "INTERNAL" && declaration.cache_type != "INTERNAL" =>
            {
                *known = declaration
            }
            Some(known)
                if known.default != declaration.default && declaration.help == known.help =>
            {
                known.default = None
            }
            Some(_) => {}
            None => drop(survey.inventory.declarations.insert(name.text(), declaration)),
        }
    }

    pub fn note_choices(&mut self, name: &Word, choices: &Word) {
        let Some(survey) = &mut self.survey else { return };
        if choices.contains(UNKNOWN) {
            survey.open_choices.insert(name.text.clone());
        }
        if let Some(declaration) = survey.inventory.declarations.get_mut(&**name) {
            extend_unique(&mut declaration.choices, possible_elements(choices));
        }
    }

    pub fn note_comparison(&mut self, operator: &str, left: &Word, right: &Word) {
        if self.survey.is_none() {
            return;
        }
        for (subject, other) in [(left, right), (right, left)] {
            let is_copy = **subject == *text::UNKNOWN_TEXT || text::has_optional(subject);
            let is_listed =
                operator == "STREQUAL" || operator == "IN_LIST" && std::ptr::eq(subject, left);
            if is_copy && is_listed && !other.contains(UNKNOWN) {
                self.update_uses(subject.causes, |uses, is_recased| {
                    uses.ignores_case |= is_recased;
                    extend_unique(&mut uses.compared_with, possible_elements(other));
                });
            } else {
                self.note_other_use(subject.causes);
            }
        }
        if operator == "MATCHES" {
            self.note_filter(left.causes, right, false);
        }
    }

    pub fn note_list_use(&mut self, operation: &str, arguments: &[Word], causes: Causes) {
        self.note_other_use(causes);
        if let ("FILTER", [mode, _, pattern]) = (operation, arguments)
            && mode == "INCLUDE"
        {
            self.note_filter(causes, pattern, true);
        }
    }

    pub fn note_other_use(&mut self, causes: Causes) {
        self.update_uses(causes, |uses, _| uses.has_other_uses = true);
    }

    pub fn update_uses(&mut self, causes: Causes, update: impl Fn(&mut Uses, bool)) {
        let Some(survey) = &mut self.survey else { return };
        self.blame.visit(causes, true, |node, is_recased| {
            if let Node::Unset(name, _) = node {
                update(survey.uses_of(name), is_recased);
            }
        });
    }
}

fn possible_elements(list: &str) -> impl Iterator<Item = String> {
    let elements =
        text::elements(list).map(|element| element.trim_start_matches(text::OPTIONAL).to_owned());
    elements.filter(|element| !has_unknown(element)).chain(list.is_empty().then(String::new))
}

fn extend_unique(listed: &mut Vec<String>, more: impl Iterator<Item = String>) {
    for value in more.take(MAX_LISTED) {
        if listed.len() < MAX_LISTED && !listed.contains(&value) {
            listed.push(value);
        }
    }
}
