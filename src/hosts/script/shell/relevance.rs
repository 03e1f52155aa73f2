//! Finds the variables of a script that cannot reach a build command, neither as a value nor
//! through a condition. Ways that differ only in these need not be kept apart.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::Tool;
use crate::source::path;
use crate::syntax::shell::{Command, Kind, Script, Simple};

/// Programs that decide where, how or whether a later build command runs.
const STEERING: [&str; 15] = [
    ".",
    "bash",
    "break",
    "cd",
    "cibuildwheel",
    "continue",
    "docker",
    "eval",
    "exec",
    "pip",
    "pip3",
    "pushd",
    "sh",
    "source",
    "uv",
];
/// Variables that tools read from their environment start with one of these.
const TOOLS_VARIABLES: [&str; 6] = ["CMAKE", "CUDA", "SKBUILD", "CIBW", "USE_BAZEL", "OPTIND"];

pub(super) fn idle_variables(text: &str, tree: &Script) -> FxHashSet<Box<str>> {
    let mut graph = Graph { text, ..Graph::default() };
    graph.add_all(&tree.commands, None, None);
    let mut pending = std::mem::take(&mut graph.seeds);
    if graph.calls_scripts {
        pending.append(&mut graph.exports);
    }
    let mut idle: FxHashSet<_> = graph.nodes.iter().flat_map(|node| names(node.source)).collect();
    let mut is_reached = vec![false; graph.nodes.len()];
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_reached[index], true) {
            continue;
        }
        let node = &graph.nodes[index];
        pending.extend(node.guard);
        pending.extend(
            node.function.and_then(|name| graph.callers.remove(name)).into_iter().flatten(),
        );
        for name in names(node.source).chain(node.function) {
            idle.remove(name);
            pending.extend(graph.givers.remove(name).into_iter().flatten());
        }
    }
    idle.into_iter()
        .filter(|name| !name.starts_with(|first: char| first.is_ascii_digit()))
        .map(Box::from)
        .collect()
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
    /// The nodes that matter whatever else does.
    seeds: Vec<usize>,
    /// The nodes that give a variable its value, or a function its output or status.
    givers: FxHashMap<&'a str, Vec<usize>>,
    callers: FxHashMap<&'a str, Vec<usize>>,
    exports: Vec<usize>,
    calls_scripts: bool,
}

impl<'a> Graph<'a> {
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
                self.describe(simple, node);
                if !command.redirections.is_empty()
                    && (source.contains("GITHUB_") || source.contains("bazelrc"))
                {
                    self.seeds.push(node);
                }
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
                arms.iter().for_each(|(_, body)| self.add_all(body, guard, function));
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

    fn describe(&mut self, simple: &Simple, node: usize) {
        let text = self.text;
        let Node { source, function, .. } = self.nodes[node];
        let words: Vec<_> = simple
            .words
            .iter()
            .map(|word| text[word.range.clone()].trim_matches(['"', '\'']))
            .collect();
        let program = words.first().copied().unwrap_or_default();
        let mut matters = false;
        for name in simple.assignments.iter().map(|assignment| &text[assignment.name.clone()]) {
            self.give(Some(name), node);
            matters |=
                TOOLS_VARIABLES.iter().any(|start| name.starts_with(start)) || holds_flags(source);
        }
        self.callers.entry(program).or_default().push(node);
        match program {
            "export" => self.exports.push(node),
            "read" | "unset" | "getopts" => {
                words.iter().for_each(|name| self.give(Some(name), node))
            }
            "return" | "[" | "test" => self.give(function, node),
            "echo" | "printf" if source.contains("##vso[") => matters = true,
            "echo" | "printf" if holds_flags(source) => self.give(function, node),
            "echo" | "printf" => {}
            "exit" => matters = words.get(1).is_none_or(|code| *code == "0"),
            "set" => matters = words.contains(&"--"),
            _ => {
                let calls_script = words
                    .iter()
                    .any(|word| matches!(path::extension(word), "sh" | "bash" | "bat" | "ps1"));
                self.calls_scripts |= calls_script || program == "docker";
                matters |= calls_script
                    || STEERING.contains(&program)
                    || is_variable(program)
                    || words.iter().any(|word| is_build_tool(word));
            }
        }
        if matters {
            self.seeds.push(node);
        }
    }
}

pub(in crate::hosts::script) fn is_build_tool(word: &str) -> bool {
    let name = path::file_name(word.trim_matches(['"', '\'', '(', '$', '{', '}']));
    Tool::of_program(&name.to_ascii_lowercase()).is_some()
        || (name.ends_with(".py") && name.contains("build"))
}

fn is_variable(program: &str) -> bool {
    program.starts_with('$') && !program.contains('/')
}

/// Such a value may be meant for a script that sources this one.
fn holds_flags(source: &str) -> bool {
    ["-D", "--config"].iter().any(|flag| source.contains(flag))
}

fn names(source: &str) -> impl Iterator<Item = &str> {
    source
        .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|name| !name.is_empty())
}
