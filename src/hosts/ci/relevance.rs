//! Tells, without expanding or running anything, what a part of a CI file may lead to.
//!
//! Most steps of a pipeline sign, test or publish. Following them on every way through every
//! job would cost far more than the build commands do.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{actions, azure, load};
use crate::languages::ways::{self, Way};
use crate::project::{Project, Table};
use crate::source::{FileId, path, pattern};
use crate::syntax::yaml::Node;

/// The keys whose values are never run.
const INERT_KEYS: [&str; 11] = [
    "condition",
    "description",
    "displayName",
    "if",
    "name",
    "on",
    "pool",
    "pr",
    "resources",
    "templateContext",
    "trigger",
];
/// A text with one of these may change the variables, files or versions that a later build sees.
const PREPARATIONS: [&str; 8] = [
    "github_env",
    "github_output",
    "setvariable",
    "strip-comp",
    "cuda-",
    "cuda=",
    "cuda/",
    "wheel",
];
/// With one of these, a redirection writes a text that is known.
const PRINTERS: [&str; 3] = ["cat ", "echo ", "printf "];
const PREPARING_PROGRAMS: [&str; 9] =
    ["clone", "clean", "del", "move", "mv", "rd", "remove-item", "rm", "rmdir"];
const NATIVE_BUILDERS: [&str; 5] = ["gmake", "make", "mingw32-make", "ninja", "nmake"];

/// What is looked for, beside build commands.
#[derive(Clone, Copy, Default)]
pub struct Interest<'a> {
    /// The variables and inputs whose values name a build command, as [`folded`] gives them.
    pub carriers: &'a [String],
    /// `make` and its like, which need the targets of an earlier configure.
    pub native_builds: bool,
    pub preparations: bool,
}

/// What one node holds itself, and the files that it refers to.
#[derive(Default)]
struct Summary {
    builds: bool,
    builds_natively: bool,
    /// A Makefile may hand these on to a build.
    holds_flags: bool,
    prepares: bool,
    /// Its lines that substitute anything, as [`folded`] gives them.
    substitutions: String,
    /// The tree paths of the scripts that it calls. One that is not found may be any.
    scripts: Vec<Option<String>>,
    /// The same for its templates and local actions.
    parts: Vec<Option<String>>,
    /// Its programs that set the job's variables in a language that is not followed, in upper case.
    setters: String,
}

/// Whether the node, or a file that it refers to, may run a build or anything else of interest.
pub fn is_relevant(project: &Project, node: &Node, interest: Interest) -> bool {
    Search { project, interest, visited: FxHashSet::default() }.node(node)
}

/// Whether the step itself calls a script.
pub fn calls_script(project: &Project, step: &Node) -> bool {
    !summarise(project, step).scripts.is_empty()
}

/// Makes those variables unknown that the step may set from Python, JavaScript or their like.
pub fn forget_reassigned(project: &Project, step: &Node, way: &mut Way) {
    let summary = summarise(project, step);
    if summary.setters.is_empty() {
        return;
    }
    for (name, value) in way.context.environment.clone().iter() {
        if value.origin().is_none_or(|it| it.is_users())
            && summary.setters.contains(&name.to_ascii_uppercase())
        {
            way.forget(name);
        }
    }
}

fn summarise(project: &Project, node: &Node) -> Arc<Summary> {
    static SUMMARIES: Table<Identity, Summary> = Table::new(|project, Identity(node)| {
        let mut summary = Summary::default();
        summary.add_node(project, node);
        summary
    });
    SUMMARIES.get(project, &Identity(node.clone()))
}

/// Whether substituting the value into a script may make that run a build.
pub fn carries_build(project: &Project, name: &str, value: &str) -> bool {
    let leads_to_build = || {
        let mut summary = Summary::default();
        summary.add_text(project, value);
        summary.builds || !summary.scripts.is_empty()
    };
    value.ends_with(".yml")
        || is_backend_setting(project, name)
        || (ways::mentions_build(project, value) && leads_to_build())
}

/// The names of those inputs or matrix keys whose values carry a build command.
pub fn carriers<'a>(
    project: &Project,
    values: impl IntoIterator<Item = (&'a str, &'a Node)>,
) -> Vec<String> {
    let carries = |(_, value): &(&str, &Node)| match value.text() {
        Some(text) => carries_build(project, "", text),
        None => is_relevant(project, value, Interest::default()),
    };
    values.into_iter().filter(carries).map(|(name, _)| folded(name)).collect()
}

/// A name in the one spelling that all services and shells have in common.
pub fn folded(name: &str) -> String {
    name.to_ascii_lowercase().replace('.', "_")
}

struct Search<'a> {
    project: &'a Project,
    interest: Interest<'a>,
    visited: FxHashSet<FileId>,
}

impl Search<'_> {
    fn node(&mut self, node: &Node) -> bool {
        let summary = summarise(self.project, node);
        let Interest { carriers, native_builds, preparations } = self.interest;
        summary.builds
            || (summary.builds_natively && (native_builds || summary.holds_flags))
            || (preparations && summary.prepares)
            || carriers.iter().any(|name| summary.substitutions.contains(name))
            || summary.parts.iter().any(|part| part.as_ref().is_none_or(|part| self.part(part)))
            || summary.scripts.iter().any(|it| it.as_ref().is_none_or(|script| self.script(script)))
    }

    fn part(&mut self, tree_path: &str) -> bool {
        load(self.project, tree_path)
            .is_some_and(|root| self.visited.insert(root.span().file) && self.node(&root))
    }

    fn script(&self, tree_path: &str) -> bool {
        let Ok(file) = self.project.sources.load(tree_path) else { return true };
        ways::reaches_build(self.project, &file)
            || (self.interest.preparations && ways::sets_job_variables(self.project, &file))
    }
}

impl Summary {
    fn add_node(&mut self, project: &Project, node: &Node) {
        self.add_text(project, node.as_str());
        node.items().iter().for_each(|item| self.add_node(project, item));
        for (key, value) in node.entries() {
            match key.as_str() {
                "template" if value.text().is_some() => self.add_template(project, value),
                "task" | "uses" if value.text().is_some() => self.add_use(project, value.as_str()),
                "checkout" => self.prepares = true,
                key if INERT_KEYS.contains(&key) => {}
                key => {
                    // A loop or an insertion takes its steps from a parameter.
                    if key.contains("${{") && !key.contains("if ") {
                        self.substitutions += &folded(key);
                    }
                    self.builds |= is_backend_setting(project, key);
                    self.add_node(project, value);
                }
            }
        }
    }

    fn add_template(&mut self, project: &Project, name: &Node) {
        if name.as_str().contains("${{") {
            self.parts.push(None);
        } else {
            self.parts
                .extend(azure::locate_template(project, name.as_str(), name.span()).map(Some));
        }
    }

    fn add_use(&mut self, project: &Project, uses: &str) {
        let descriptions = actions::descriptions(project, uses);
        for action in &descriptions {
            self.builds |= !action.accepts.is_empty();
            self.prepares |= action.prepares();
            let prefixes = action.inputs.values().flat_map(|input| &input.prefix);
            let command: Vec<_> = action.run.iter().chain(prefixes).map(String::as_str).collect();
            self.add_text(project, &command.join(" "));
        }
        match uses.strip_prefix("./").or(uses.strip_prefix("$/")) {
            _ if !descriptions.is_empty() => {}
            Some(folder) => self.parts.push(actions::definition(project, folder)),
            None => self.builds |= actions::own_path(project, uses).is_some(),
        }
    }

    fn add_program(&mut self, code: &str) {
        let setter = pattern!(
            r"(?-u)(environ|getenv|process\.env|\bENV)[ -~]{1,8}GITHUB_ENV|exportVariable\(|print\([ -~]*setvariable"
        );
        if setter.is_match(code) {
            self.prepares = true;
            self.setters += &code.to_ascii_uppercase();
        }
    }

    fn add_text(&mut self, project: &Project, text: &str) {
        self.add_program(text);
        self.builds |= text.contains("--build-arg")
            && pattern!(r"(docker|podman|buildx|image) build").is_match(text);
        let is_in_word = |it: char| it.is_ascii_alphanumeric() || "_-./\\".contains(it);
        for line in text.lines().filter(|line| !line.trim_start().starts_with("# ")) {
            if self.builds {
                return;
            }
            let lower = line.to_ascii_lowercase();
            let has = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
            self.prepares = self.prepares || has(&PREPARATIONS) || (has(&[">"]) && has(&PRINTERS));
            if line.contains(['$', '%']) {
                self.substitutions += &lower.replace('.', "_");
            }
            let mut previous = "";
            for word in line.split(|it| !is_in_word(it)).filter(|word| !word.is_empty()) {
                self.add_word(project, word, previous);
                previous = word;
            }
        }
    }

    fn add_word(&mut self, project: &Project, word: &str, previous: &str) {
        let name = &*path::file_name(word).to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        // A step that names a tool's file, package or action may prepare what a build finds.
        let is_named_after = |program| name.contains(program) && !name.contains('_');
        self.builds |= ways::is_build_program(project, word)
            || project.tools.programs().chain(["cibuildwheel"]).any(is_named_after)
            || is_backend_setting(project, name)
            || (previous == "-m" && ways::is_driver_module(project, word));
        if matches!(extension, "py" | "js" | "mjs" | "rb" | "pl")
            && let Some(program) = locate_script(project, word).or(Some(path::normalise(word)))
            && project.sources.is_file(&program)
            && let Ok(file) = project.sources.load(&program)
        {
            self.add_program(&file.text);
        }
        self.builds_natively |= NATIVE_BUILDERS.contains(&name);
        self.holds_flags |=
            word.starts_with('-') && project.tools.flag_marks().any(|mark| word.starts_with(mark));
        self.prepares |= PREPARING_PROGRAMS.contains(&name);
        if ["pip", "python", "uv", "setup.py"].iter().any(|start| name.starts_with(start)) {
            // A package's backend reads these from the environment.
            self.substitutions.extend(project.tools.package_settings().map(|it| folded(it) + " "));
        }
        let is_called = matches!(previous, "bash" | "sh" | "source")
            || (word.contains('/') && (previous.is_empty() || word.starts_with("./")));
        let may_be_script =
            || name.contains("build") || project.sources.is_file(&path::normalise(word));
        if ways::Dialect::of_extension(name).is_some()
            || (extension.is_empty() && is_called && !word.starts_with('/') && may_be_script())
        {
            self.scripts.push(locate_script(project, &word.replace('\\', "/")));
        }
    }
}

/// The working directory is not known here, so the script is told by the end of its path.
fn locate_script(project: &Project, name: &str) -> Option<String> {
    let tails = name.match_indices('/').map(|(slash, _)| &name[slash + 1..]).take(8);
    let mut tails = std::iter::once(name).chain(tails).map(path::normalise);
    tails.find(|it| it.contains('/') && !it.starts_with('/') && project.sources.is_file(it))
}

/// Whether a name ends in that of a setting which a packaging tool hands to a build.
fn is_backend_setting(project: &Project, name: &str) -> bool {
    let fold = |byte: u8| if byte == b'.' { b'_' } else { byte.to_ascii_lowercase() };
    project.tools.package_settings().any(|setting| {
        let ends = name.bytes().rev().zip(setting.bytes().rev());
        name.len() >= setting.len() && ends.into_iter().all(|(own, its)| fold(own) == fold(its))
    })
}

/// A node as a key that is quick to hash. Equal nodes in different places are different keys.
#[derive(Clone, PartialEq, Eq)]
struct Identity(Node);

impl Hash for Identity {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.0.span().hash(state);
    }
}
