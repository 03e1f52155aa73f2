//! Finds the variables of a script that cannot reach a build command, neither as a value nor
//! through a condition. Ways that differ only in these need not be kept apart.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::languages::texts::{is_among, names};
use crate::languages::ways::definitions::Relevance;
use crate::languages::ways::{Dialect, names_build_program};
use crate::project::Project;
use crate::source::{path, pattern};
use crate::syntax::shell::{Command, Kind, Script, Simple};

/// Programs that decide where, how or whether a later build command runs.
const STEERING: &str =
    ". bash break cd cibuildwheel continue docker eval exec git pip pip3 podman pushd sh source uv";
/// Variables that are read where no script names them start with one of these, or as a tool says.
const IMPLICIT: [&str; 3] = ["CUDA", "CIBW", "OPTIND"];

impl Relevance {
    pub(super) fn of(project: &Project, text: &str, tree: &Script) -> Self {
        Self::default().with(project, text, tree)
    }

    /// Adds a script, whose assignments also count if the scripts so far read them.
    pub(super) fn with(&self, project: &Project, text: &str, tree: &Script) -> Self {
        let reads_indirectly = text.contains("eval ") || text.contains("${!");
        let mut graph = Graph { text, reads_indirectly, ..Graph::default() };
        graph.add_all(&tree.commands, None, None);
        for (node, simple, is_redirected) in std::mem::take(&mut graph.simple_commands) {
            graph.describe(project, simple, node, is_redirected);
        }
        let mut relevant = graph.relevant_names(|name| self.0.get(name) == Some(&true));
        let mut all = self.0.clone();
        for name in graph.nodes.iter().flat_map(|node| names(node.source)) {
            if relevant.remove(name) {
                all.insert(name.into(), true);
            } else if !all.contains_key(name) {
                all.insert(name.into(), false);
            }
        }
        Self(all)
    }
}

/// A simple command, or the head of a branch or loop.
struct Node<'a> {
    source: &'a str,
    /// The head that decides whether it runs.
    guard: Option<usize>,
    function: Option<&'a str>,
}

#[derive(Default)]
struct Graph<'a> {
    text: &'a str,
    nodes: Vec<Node<'a>>,
    /// Each with its node, and whether it has a redirection.
    simple_commands: Vec<(usize, &'a Simple, bool)>,
    /// The nodes that matter whatever else does.
    seeds: Vec<usize>,
    /// The nodes that give a variable its value, or a function its output or status.
    givers: FxHashMap<&'a str, Vec<usize>>,
    callers: FxHashMap<&'a str, Vec<usize>>,
    exports: Vec<usize>,
    calls_scripts: bool,
    sources_scripts: bool,
    /// It uses `eval` or `${!name}`.
    reads_indirectly: bool,
    /// Those that `computed_names` has dealt with.
    name_parts: FxHashSet<&'a str>,
}

impl<'a> Graph<'a> {
    /// Follows the values and conditions back from the commands that matter.
    fn relevant_names(&mut self, is_wanted: impl Fn(&str) -> bool) -> FxHashSet<&'a str> {
        let mut pending = std::mem::take(&mut self.seeds);
        if self.calls_scripts {
            pending.append(&mut self.exports);
        }
        // A sourced script may read what this one only sets, and define what it only calls.
        let mut read = FxHashSet::default();
        if self.sources_scripts {
            read.extend(self.text.split('$').skip(1).filter_map(|rest| names(rest).next()));
            let defined: FxHashSet<_> = self.nodes.iter().filter_map(|it| it.function).collect();
            let is_foreign = |name: &str| name.contains(['_', ':']) && !defined.contains(name);
            let calls = self.callers.iter().filter(|(name, _)| is_foreign(name));
            pending.extend(calls.flat_map(|(_, nodes)| nodes));
        }
        for (name, givers) in &self.givers {
            if is_wanted(name) || (self.sources_scripts && !read.contains(name)) {
                pending.extend(givers);
            }
        }
        let mut relevant = FxHashSet::default();
        let mut is_reached = vec![false; self.nodes.len()];
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut is_reached[index], true) {
                continue;
            }
            let Node { source, guard, function } = self.nodes[index];
            pending.extend(guard);
            pending.extend(function.and_then(|it| self.callers.remove(it)).into_iter().flatten());
            let computed = self.computed_names(source);
            for name in names(source).chain(function).chain(computed) {
                relevant.insert(name);
                pending.extend(self.givers.remove(name).into_iter().flatten());
            }
        }
        relevant
    }

    /// The variables whose names a text may put together, as `SKIP_$1` and `${kind}_FLAGS` do.
    fn computed_names(&mut self, source: &'a str) -> Vec<&'a str> {
        /// Each is compared with every variable.
        const MOST_NAME_PARTS: usize = 256;
        let parts = self.reads_indirectly.then(|| pattern!(r"(?-u)\w+\$|\}\w+").find_iter(source));
        let mut found = Vec::new();
        for part in parts.into_iter().flatten().map(|part| part.as_str()) {
            if self.name_parts.len() < MOST_NAME_PARTS && self.name_parts.insert(part) {
                let fits = |name: &&&str| match part.strip_suffix('$') {
                    Some(start) => name.starts_with(start),
                    None => name.ends_with(&part[1..]),
                };
                found.extend(self.givers.keys().filter(fits));
            }
        }
        found
    }

    fn add_all(
        &mut self,
        commands: &'a [Command],
        guard: Option<usize>,
        function: Option<&'a str>,
    ) {
        commands.iter().for_each(|command| self.add(command, guard, function));
    }

    fn add(&mut self, command: &'a Command, mut guard: Option<usize>, function: Option<&'a str>) {
        let text = self.text;
        let source = &text[command.range.clone()];
        let head_before = |body: &[Command]| {
            body.first().map_or(source, |first| &text[command.range.start..first.range.start])
        };
        match &command.kind {
            Kind::Simple(simple) => {
                let node = self.node(source, guard, function);
                self.simple_commands.push((node, simple, !command.redirections.is_empty()));
            }
            Kind::Test(_) | Kind::Arithmetic(_) => {
                let node = self.node(source, guard, function);
                self.give(function, node);
            }
            Kind::Pipeline(commands)
            | Kind::Group(commands)
            | Kind::Subshell(commands)
            | Kind::Count(commands) => {
                self.add_all(commands, guard, function);
            }
            Kind::Not(negated) => self.add(negated, guard, function),
            Kind::Chain(first, links) => {
                for link in std::iter::once(&**first).chain(links.iter().map(|(_, link)| link)) {
                    self.add(link, guard, function);
                    guard = Some(self.node(&text[link.range.clone()], guard, function));
                }
            }
            Kind::If { arms, otherwise } => {
                for (condition, body) in arms {
                    self.add_all(condition, guard, function);
                    let tested = condition.last().map_or("", |last| &text[last.range.clone()]);
                    guard = Some(self.node(tested, guard, function));
                    self.add_all(body, guard, function);
                }
                self.add_all(otherwise, guard, function);
            }
            Kind::Case { subject, arms } => {
                guard = Some(self.node(&text[subject.range.clone()], guard, function));
                arms.iter().for_each(|arm| self.add_all(&arm.body, guard, function));
            }
            Kind::While { condition, body, .. } => {
                self.add_all(condition, guard, function);
                guard = Some(self.node(head_before(body), guard, function));
                self.add_all(body, guard, function);
            }
            Kind::For { variable, body, .. } => {
                let head = self.node(head_before(body), guard, function);
                self.give(Some(&text[variable.clone()]), head);
                self.add_all(body, Some(head), function);
            }
            Kind::Function { name, body } => self.add(body, None, Some(&text[name.clone()])),
        }
    }

    fn node(&mut self, source: &'a str, guard: Option<usize>, function: Option<&'a str>) -> usize {
        self.nodes.push(Node { source, guard, function });
        self.nodes.len() - 1
    }

    fn give(&mut self, name: Option<&'a str>, node: usize) {
        if let Some(name) = name {
            self.givers.entry(name).or_default().push(node);
        }
    }

    fn describe(&mut self, project: &Project, simple: &Simple, node: usize, is_redirected: bool) {
        let text = self.text;
        let Node { source, function, .. } = self.nodes[node];
        let words: Vec<_> = simple
            .words
            .iter()
            .map(|word| text[word.range.clone()].trim_matches(['"', '\'']))
            .collect();
        let program = words.first().copied().unwrap_or_default();
        let tools = project.tools;
        let mut matters = false;
        for name in simple.assignments.iter().map(|assignment| &text[assignment.name.clone()]) {
            self.give(Some(name), node);
            matters |= tools
                .iter()
                .flat_map(|tool| tool.environment)
                .chain(&IMPLICIT)
                .any(|start| name.starts_with(start))
                || source
                    .split_ascii_whitespace()
                    .skip(1)
                    .any(|word| names_build_program(project, word));
        }
        self.callers.entry(program).or_default().push(node);
        match program {
            "export" => self.exports.push(node),
            "read" | "mapfile" | "readarray" | "unset" | "getopts" => {
                words.iter().for_each(|name| self.give(Some(name), node))
            }
            "return" | "[" | "test" => self.give(function, node),
            "echo" | "printf" if source.contains("##vso[") => matters = true,
            "printf" if words.get(1) == Some(&"-v") => self.give(words.get(2).copied(), node),
            // A function that prints flags may be asked for them.
            "echo" | "printf" if tools.flag_marks().any(|mark| source.contains(mark)) => {
                self.give(function, node)
            }
            "echo" | "printf" => {}
            "exit" => matters = words.get(1).is_none_or(|code| *code == "0"),
            "set" => matters = words.contains(&"--"),
            _ => {
                let calls_script = words.iter().any(|word| Dialect::of_extension(word).is_some())
                    || (program.contains('/') && path::extension(program).is_empty());
                self.sources_scripts |= matches!(program, "source" | ".");
                self.calls_scripts |= calls_script || program == "docker";
                matters |= calls_script
                    || words.iter().take(3).any(|word| {
                        is_among(word, STEERING) && (*word == program || word.len() > 1)
                    })
                    || is_variable(program)
                    || is_among(program, "make ninja rm")
                    || source.contains(".whl")
                    || words.iter().any(|word| names_build_program(project, word));
            }
        }
        if matters
            || is_redirected && (source.contains("GITHUB_") || tools.have_settings_in(source))
        {
            self.seeds.push(node);
        }
    }
}

fn is_variable(program: &str) -> bool {
    program.starts_with('$') && !program.contains('/')
}
