//! Runs the script strings of a job, and sets its variables.

use std::ops::Range;

use super::{Plan, Service};
use crate::hosts::artifacts::need;
use crate::hosts::ci::guesses::Guesses;
use crate::hosts::ci::legs::Leg;
use crate::hosts::ci::machine::{Shell, is_plainly_batch};
use crate::hosts::ci::process::{self, Process};
use crate::hosts::ci::values;
use crate::languages::powershell;
use crate::languages::script;
use crate::languages::shell::as_code;
use crate::languages::texts;
use crate::languages::ways::{Dialect, Way, subject_at};
use crate::model::{Os, Severity, Step};
use crate::project::Project;
use crate::source::{AbsolutePath, Author, Origin, Passage, Span, Text, pattern};
use crate::syntax::yaml::Node;

/// The file behind `$BASH_ENV`, which the shell of each later step runs first.
pub(super) const START_FILE: &str = "/RUNNER_FILES/start";
/// The limit on lists and commands that use each other.
const DEEPEST_REFERENCE: usize = 10;
/// How many references one value may lead to, which ends cycles.
const MOST_SUBSTITUTIONS: usize = 200;
/// The keys of a map that holds a script. Most name its shell.
const SCRIPT_KEYS: [&str; 6] = ["command", "run", "sh", "cmd", "ps", "pwsh"];
/// The steps that make nothing.
const INERT_STEPS: [&str; 4] = ["checkout", "store_artifacts", "store_test_results", "save_cache"];

#[derive(Clone, Copy)]
pub struct Scripts<'a> {
    pub project: &'a Project,
    pub service: &'a Service,
    pub root: &'a Node,
    /// Those of the job.
    pub layers: &'a [Node],
    pub parameters: &'a Leg,
    pub depth: usize,
}

impl Scripts<'_> {
    pub(super) fn run_job(&self, plan: &Plan, mut ways: Vec<Way>) -> Vec<Way> {
        let start = ways.first().cloned();
        for key in self.service.scripts {
            let scripts: Vec<_> = match key.strip_prefix('*') {
                Some(end) => {
                    let mut entries: Vec<&(Node, Node)> = Vec::new();
                    for layer in &plan.layers {
                        entries.retain(|(key, _)| layer.get(key.as_str()).is_none());
                        entries.extend(
                            layer.entries().iter().filter(|it| it.0.as_str().ends_with(end)),
                        );
                    }
                    entries.into_iter().map(|(_, script)| script).collect()
                }
                None => plan.get(key.trim_start_matches('+')).into_iter().collect(),
            };
            if let Some(start) =
                start.as_ref().filter(|_| key.starts_with('+') && !scripts.is_empty())
            {
                ways.iter_mut().for_each(|way| way.resume(start));
            }
            for script in scripts {
                ways = process::advance(ways, script.span(), |way| self.run_section(script, way));
            }
        }
        let uploads = plan.get("artifacts").map_or(&[][..], |it| it.items_of("paths"));
        for way in ways.iter_mut().filter(|way| way.is_running()) {
            way.change_directory(AbsolutePath::project());
            let need = |it: &Node| need(way, &values::text_of(it), "uploads", Severity::Warning);
            // Several artifacts are alternatives as often as not.
            if let Ok([only]) =
                <[_; 1]>::try_from(uploads.iter().filter_map(need).collect::<Vec<_>>())
            {
                way.push(Step::Needs(only.into()));
            }
        }
        ways
    }

    fn run_section(&self, section: &Node, mut way: Way) -> Vec<Way> {
        if self.service.shares_shell || section.items().iter().any(Node::is_map) {
            way.begin_step();
            return self.run_list(section, vec![way]);
        }
        let process = Process { span: section.span(), environment: Vec::new(), directory: None };
        process.run(way, |way| self.run_list(section, vec![way]))
    }

    fn run_list(&self, list: &Node, mut ways: Vec<Way>) -> Vec<Way> {
        if self.depth == DEEPEST_REFERENCE {
            return ways;
        }
        for item in list.one_or_many() {
            ways = process::advance(ways, item.span(), |way| self.run_item(item, way));
        }
        ways
    }

    fn run_item(&self, item: &Node, way: Way) -> Vec<Way> {
        let (name, settings) =
            item.entries().first().map_or((item, item), |(key, value)| (key, value));
        if let Some(command) = self.root.at(&["commands", name.as_str()]) {
            return self.run_command(command, settings, way);
        }
        match name.as_str() {
            _ if item.is_list() => self.run_list(item, vec![way]),
            name if INERT_STEPS.contains(&name) => vec![way],
            _ if !item.is_map() => self.run_text(item, None, way),
            key @ ("when" | "unless") => self.run_if(settings, key == "when", way),
            key if SCRIPT_KEYS.contains(&key) => self.run_step(key, settings, way),
            _ => vec![process::opaque(way)],
        }
    }

    /// A list of steps that the file defines under a name, with parameters.
    fn run_command(&self, command: &Node, given: &Node, way: Way) -> Vec<Way> {
        let mut parameters = defaults(command);
        let filled = |(key, value): &(Node, Node)| {
            (key.clone(), values::string(self.fill(value), value.span()))
        };
        parameters.extend(given.entries().iter().map(filled));
        let inner = Scripts { parameters: &parameters, depth: self.depth + 1, ..*self };
        let is_recursive =
            way.process.callers.iter().any(|caller| command.span().contains(*caller));
        let Some(steps) = command.get("steps").filter(|_| !is_recursive) else {
            return vec![process::opaque(way)];
        };
        way.calling(given.span(), |way| inner.run_list(steps, vec![way]))
    }

    /// A condition that is not known is taken both ways.
    fn run_if(&self, block: &Node, wanted: bool, way: Way) -> Vec<Way> {
        let (Some(condition), Some(steps)) = (block.get("condition"), block.get("steps")) else {
            return vec![way];
        };
        let holds = |guesses: &mut Guesses| self.holds(condition, guesses) == wanted;
        process::advance_if(vec![way], condition.span(), holds, |way| {
            self.run_list(steps, vec![way])
        })
    }

    fn holds(&self, condition: &Node, guesses: &mut Guesses) -> bool {
        let span = condition.span();
        let operand = |node: &Node, guesses: &mut Guesses| {
            let written = node.text().map_or(subject_at(span), |text| text.as_str().to_owned());
            guesses.operand(values::string(self.fill(node), span), &written)
        };
        match condition.entries().first().map(|(key, it)| (key.as_str(), it.one_or_many())) {
            Some(("and", parts)) => parts.iter().all(|part| self.holds(part, guesses)),
            Some(("or", parts)) => parts.iter().any(|part| self.holds(part, guesses)),
            Some(("not", [part])) => !self.holds(part, guesses),
            Some(("equal", [left, right])) => {
                let (left, right) = (operand(left, guesses), operand(right, guesses));
                if values::is_unknown(&left.value) || values::is_unknown(&right.value) {
                    return guesses.are_equal(&left, &right, span);
                }
                left.value.as_str() == right.value.as_str()
            }
            _ => match operand(condition, guesses) {
                open if values::is_unknown(&open.value) => guesses.is_set(&open, span),
                known => is_set(known.value.as_str()),
            },
        }
    }

    fn run_step(&self, key: &str, step: &Node, way: Way) -> Vec<Way> {
        let is_for_other_system = match way.context.os {
            Some(Os::Windows) => key == "sh",
            Some(_) => key == "cmd",
            None => false,
        };
        let named = step.get("shell").map(Node::as_str).unwrap_or(key);
        let shell = Some(Shell::named(self.project.tools, named))
            .filter(|_| !matches!(named, "run" | "command"));
        let script = step.get("command").unwrap_or(step);
        if is_for_other_system {
            return vec![way];
        } else if self.service.shares_shell {
            return self.run_text(script, shell, way);
        }
        let directory = step.get("working_directory").map(|folder| self.fill(folder));
        let process = Process { span: process::heading(step), environment: Vec::new(), directory };
        process.run(way, |way| {
            let start = way.context.written.get(START_FILE).map(|it| as_code(it.text.clone()));
            let mut ways =
                script::run(self.project, Dialect::Shell, &start.unwrap_or_default(), vec![way]);
            if let Some(variables) = step.get("environment") {
                ways = self.export(variables, ways);
                ways.iter_mut().for_each(resolve_references);
            }
            ways.into_iter().flat_map(|way| self.run_text(script, shell, way)).collect()
        })
    }

    fn run_text(&self, script: &Node, shell: Option<Shell>, mut way: Way) -> Vec<Way> {
        let text = self.fill(script);
        let default = || {
            // Whoever sets up a runner may choose cmd in place of PowerShell.
            let is_batch =
                self.service.on_windows == Dialect::PowerShell && is_plainly_batch(&text);
            let on_windows = if is_batch { Dialect::Batch } else { self.service.on_windows };
            Shell::default_for(way.context.os, on_windows, &text)
        };
        let mut layers = self.layers.iter().rev();
        let places: [&[&str]; 4] =
            [&["shell"], &["machine", "shell"], &["executor", "shell"], &["env", "CIRRUS_SHELL"]];
        let of_job = layers.find_map(|it| places.iter().find_map(|place| it.at(place)));
        let of_job = of_job.and_then(|name| {
            self.fill(name).known().map(|it| Shell::named(self.project.tools, it))
        });
        let shell = shell.or(of_job.filter(|shell| *shell != Shell::Other));
        let shell = shell.unwrap_or_else(default);
        if self.service.mirrors_environment && shell == Shell::Script(Dialect::PowerShell) {
            powershell::mirror_environment(&mut way, script.span());
        }
        let mut ways = process::run_script(self.project, shell, &text, way);
        // AppVeyor hands what PowerShell has set to cmd, where `%NAME%` may be expanded.
        if self.service.os == Some(Os::Windows) && shell == Shell::Script(Dialect::PowerShell) {
            ways.iter_mut().for_each(open_batch_references);
        }
        ways
    }

    /// Sets the variables of a map, or of lines such as `A=b C="d e"`.
    pub(super) fn export(&self, section: &Node, mut ways: Vec<Way>) -> Vec<Way> {
        for item in section.one_or_many() {
            if let Some(line) = item.text().filter(|line| line.contains('=')) {
                let mut command = Text::new("export ", Origin::new(item.span(), Author::Fixed));
                command.push(line);
                ways = script::run(self.project, Dialect::Shell, &command, ways);
            }
            for (name, value) in item.entries() {
                match name.as_str() {
                    "global" => ways = self.export(value, ways),
                    "matrix" | "jobs" => {}
                    name => {
                        let value = self.fill(value.get("value").unwrap_or(value));
                        ways.iter_mut()
                            .for_each(|way| way.export(name, with_old_value(name, &value, way)));
                    }
                }
            }
        }
        ways
    }

    /// A value's text with the service's placeholders filled.
    pub(super) fn fill(&self, value: &Node) -> Text {
        let mut text = values::text_of(value);
        for escape in self.service.escapes {
            let marks = text.match_indices(escape).map(|(start, _)| start..start + 1);
            text = values::splice(&text, marks, |_, _| Text::default());
        }
        let Some((open, close, starts)) = self.service.placeholder else { return text };
        if text.contains("<</") {
            let section = pattern!(r"(?s)<<([#^]) *([\w.-]+) *>>(.*?)<</ *[\w.-]+ *>>");
            text = texts::substitute(&text, section, |found, span| {
                Some(match self.parameter(&found[2], span).known().map(is_set) {
                    Some(is_on) if is_on == (&found[1] == "#") => text.part(&found[3]),
                    Some(_) => Text::default(),
                    None => Text::unknown_words(span),
                })
            });
        }
        let mut done = 0;
        let ranges = text.match_indices(open).filter_map(|(start, _)| {
            let rest = text[start + open.len()..].trim_start();
            starts.iter().find(|it| start >= done && rest.starts_with(**it))?;
            done = text.len() - rest.len() + rest.lines().next()?.find(close)? + close.len();
            Some(start..done)
        });
        values::splice(&text, ranges, |range, site| {
            self.parameter(
                text[range.start + open.len()..range.end - close.len()].trim(),
                site.span,
            )
        })
    }

    fn parameter(&self, written: &str, span: Span) -> Text {
        let name = written.split_once('.').map_or(written, |(_, name)| name);
        match self.parameters.iter().rfind(|(key, _)| key.as_str() == name) {
            Some((_, value)) => {
                values::text_of(&values::through(value, Passage::Input, name, span))
            }
            None => Text::unknown_words(span),
        }
    }
}

fn is_set(value: &str) -> bool {
    !matches!(value, "" | "false" | "no" | "off" | "0")
}

/// The defaults of the parameters that a job or command declares.
pub fn defaults(declarer: &Node) -> Leg {
    let declared = declarer.entries_of("parameters").iter();
    declared.filter_map(|(name, it)| Some((name.clone(), it.get("default")?.clone()))).collect()
}

/// Replaces what each variable says of others, now that the strongest layer has set them all.
pub(super) fn resolve_references(way: &mut Way) {
    let unresolved = way.clone();
    for (name, value) in unresolved.context.environment.iter() {
        if references(value).next().is_some() {
            way.export(name, with_values(value, &unresolved));
        }
    }
}

/// Makes each `%NAME%` in a variable unknown.
fn open_batch_references(way: &mut Way) {
    let environment = way.context.environment.clone();
    for (name, value) in environment.iter().filter(|(_, value)| value.contains('%')) {
        let ranges = references(value).filter(|range| value[range.start..].starts_with('%'));
        way.export(name, values::splice(value, ranges, |_, site| Text::unknown_words(site.span)));
    }
}

/// The text with the values of the variables that it refers to.
pub(super) fn with_values(text: &Text, way: &Way) -> Text {
    substitute(text, way, &mut { MOST_SUBSTITUTIONS })
}

fn substitute(value: &Text, way: &Way, budget: &mut usize) -> Text {
    values::splice(value, references(value), |range, site| {
        *budget = budget.saturating_sub(1);
        if *budget == 0 {
            return Text::unknown_words(site.span);
        }
        substitute(&way.substitute(referred_name(&value[range]), site.span), way, budget)
    })
}

/// A value that refers to its own variable extends what that held before.
fn with_old_value(name: &str, value: &Text, way: &Way) -> Text {
    let own = references(value).filter(|range| referred_name(&value[range.clone()]) == name);
    values::splice(value, own, |_, site| way.substitute(name, site.span))
}

fn referred_name(reference: &str) -> &str {
    reference.trim_matches(['$', '{', '}', '(', ')', '%'])
}

/// Each `$NAME`, `${NAME}`, `%NAME%` and, as no command is written in capitals, `$(NAME)`.
fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    text.match_indices(['$', '%']).filter_map(move |(start, mark)| {
        let (open, close) = match mark {
            "%" => ("%", "%"),
            _ if text[start..].starts_with("${") => ("${", "}"),
            _ if pattern!(r"^\$\([A-Z]").is_match(&text[start..]) => ("$(", ")"),
            _ => ("$", ""),
        };
        let rest = &text[start + open.len()..];
        let length =
            rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len());
        let is_reference = start >= done && length > 0 && rest[length..].starts_with(close);
        is_reference.then(|| {
            done = start + open.len() + length + close.len();
            start..done
        })
    })
}
