//! Dockerfiles: each stage is a job.

mod call;
mod copies;
mod instructions;

use std::sync::Arc;

use crate::hosts::artifacts::need;
use crate::hosts::images::apply_image;
use crate::languages::script::run_process;
use crate::languages::ways::{self, Dialect, Programs, Way, dialect_of};
use crate::model::{Context, Job, Medium, Os, Severity, Step};
use crate::project::Project;
use crate::source::{AbsolutePath, Origin, SourceFile, Text, TreePath};
use copies::BuildContext;
use instructions::Instruction;

pub use call::{Order, build_image};

pub fn jobs(project: &Project, file: &SourceFile, programs: &'static Programs) -> Vec<Job> {
    if !ways::mentions_build(project, &file.text) {
        return Vec::new();
    }
    let stages = read(
        project,
        file,
        &Order::default(),
        &Way::new(programs, Context::at_root(Medium::Script)),
    );
    stages.into_iter().flat_map(|stage| ways::into_jobs(stage.ways, &stage.name)).collect()
}

fn read(project: &Project, file: &SourceFile, order: &Order, caller: &Way) -> Vec<Stage> {
    let all = instructions::read(file);
    let files = Context {
        mounts: Arc::default(),
        ..Context::at_root(Medium::Script).in_directory(&AbsolutePath::top())
    };
    let empty_image = caller.elsewhere(files);
    let context = match order.context.clone() {
        Some(folder) => BuildContext { folder, is_guess: false },
        None => BuildContext::find(project, file, &all, &empty_image),
    };
    let global = empty_image.clone();
    let mut build = Build { project, order, context, empty_image, global, stages: Vec::new() };
    for instruction in &all {
        build.apply(instruction);
    }
    build.stages
}

struct Build<'a> {
    project: &'a Project,
    order: &'a Order,
    context: BuildContext,
    empty_image: Way,
    /// Holds the arguments that are declared before the first stage.
    global: Way,
    stages: Vec<Stage>,
}

#[derive(Clone)]
struct Stage {
    /// In lower case; empty if it has none.
    name: String,
    shell: Dialect,
    ways: Vec<Way>,
    /// The earlier stages that it copies from.
    sources: Vec<usize>,
}

impl Build<'_> {
    fn apply(&mut self, instruction: &Instruction) {
        let Instruction { keyword, arguments, .. } = instruction;
        if keyword.eq_ignore_ascii_case("from") {
            return self.start_stage(arguments);
        }
        let Some(mut stage) = self.stages.pop() else {
            if keyword.eq_ignore_ascii_case("arg") {
                declare(arguments, self.order, None, &mut self.global);
            }
            return;
        };
        let (options, _) = instructions::options(arguments, &self.global);
        let fields = options.iter().flat_map(|option| option.trim_start_matches('-').split(','));
        let sources = fields.filter_map(|field| self.stage_named(field.split_once("from=")?.1));
        stage.sources.extend(sources);
        let ways = stage.ways.iter_mut();
        match keyword.to_ascii_lowercase().as_str() {
            "arg" => ways.for_each(|way| declare(arguments, self.order, Some(&self.global), way)),
            "env" => ways.for_each(|way| set_environment(arguments, way)),
            "workdir" => {
                ways.for_each(|way| way.change_directory(&instructions::unquote(arguments, way)))
            }
            "shell" => stage.shell = dialect_of(arguments.split(',').next().unwrap_or_default()),
            "run" | "cmd" | "entrypoint" => {
                stage.ways = self.run(instruction, stage.shell, stage.ways)
            }
            _ if is_copy(keyword) => {
                stage.ways =
                    stage.ways.into_iter().flat_map(|way| self.copy(instruction, way)).collect();
            }
            // The shell tells of a line that has lost its continuation.
            _ if keyword.starts_with('-') => {
                stage.ways = run_process(self.project, stage.shell, keyword, stage.ways);
            }
            _ => {}
        }
        self.stages.push(stage);
    }

    fn start_stage(&mut self, arguments: &Text) {
        let (_, rest) = instructions::options(arguments, &self.global);
        let words = instructions::words(&rest, &self.global);
        let Some(image) = words.first() else { return };
        let name = words.get(2).map(|name| name.to_lowercase()).unwrap_or_default();
        let base = self.stage_named(image).map(|index| self.stages[index].clone());
        let stage = base.unwrap_or_else(|| {
            let mut way = self.empty_image.clone();
            apply_image(&mut way, image);
            let is_windows = way.context.os == Some(Os::Windows);
            let shell = if is_windows { Dialect::Batch } else { Dialect::Shell };
            Stage { name: String::new(), shell, ways: vec![way], sources: Vec::new() }
        });
        self.stages.push(Stage { name, ..stage });
    }

    fn stage_named(&self, name: &str) -> Option<usize> {
        let numbered = name.parse().ok().filter(|index| *index < self.stages.len());
        self.stages.iter().position(|stage| stage.name.eq_ignore_ascii_case(name)).or(numbered)
    }

    fn run(&self, instruction: &Instruction, shell: Dialect, mut ways: Vec<Way>) -> Vec<Way> {
        let Instruction { keyword, arguments, documents } = instruction;
        let Some(span) = keyword.span() else { return ways };
        let mut command = Text::default();
        for way in &mut ways {
            let options;
            (options, command) = instructions::options(arguments, way);
            options.iter().for_each(|option| self.bind(option, way));
            way.context.directory_is_guess = self.context.is_guess;
            way.process.callers = [&self.empty_image.process.callers[..], &[span]].concat();
            // What the image lacks comes through a volume when the container starts.
            if !keyword.eq_ignore_ascii_case("run") && way.context.mounts.is_empty() {
                way.context.directories.clear();
            }
        }
        if let Some(mut words) = instructions::exec_form(&command) {
            // Whoever starts the container adds to these.
            words.extend((!keyword.eq_ignore_ascii_case("run")).then(|| Text::unknown_words(span)));
            let span = command.span().unwrap_or(span);
            let run = |parent: Way| {
                let mut ways = ways::run_command(self.project, words.clone(), span, parent.clone());
                ways.iter_mut().for_each(|way| way.resume(&parent));
                ways
            };
            return ways::merge(ways.into_iter().flat_map(run).collect());
        }
        if !command.starts_with("<<") || command.contains(' ') {
            command.push_str("\n", Origin::user(span));
            command.push(documents);
        } else if documents
            .lines()
            .next()
            .is_some_and(|first| first.starts_with("#!") && !first.contains("sh"))
        {
            ways.iter_mut().for_each(|way| way.push(Step::Opaque));
            return ways;
        } else {
            command = documents.slice(0..documents.trim_end().rfind('\n').unwrap_or(0));
        }
        run_process(self.project, shell, &command, ways)
    }

    /// Applies `--mount=type=bind,source=…,target=…`.
    fn bind(&self, option: &str, way: &mut Way) {
        let Some(fields) = option.strip_prefix("--mount=") else { return };
        let field = |names: &[&str]| {
            let mut pairs = fields.split(',').filter_map(|field| field.split_once('='));
            pairs.find(|(name, _)| names.contains(name)).map(|(_, value)| value)
        };
        let Some(target) = field(&["target", "dst", "destination"]) else { return };
        let is_own =
            field(&["type"]).is_none_or(|kind| kind == "bind") && field(&["from"]).is_none();
        let source = self.context.tree_path(field(&["source", "src"]).unwrap_or("."));
        way.mount(target, source.filter(|_| is_own));
    }

    fn copy(&mut self, instruction: &Instruction, mut way: Way) -> Vec<Way> {
        let (options, paths) = copies::operands(&instruction.arguments, &way);
        let Some((target, sources)) = paths.split_last() else { return vec![way] };
        let from = options.iter().find_map(|option| option.strip_prefix("--from="));
        for source in sources {
            let tree_path = match from {
                Some(stage) => self.take_from(stage, source),
                None if source.starts_with("<<") => {
                    let documents = &instruction.documents;
                    let end = documents.trim_end().rfind('\n').map_or(0, |end| end + 1);
                    way.write_file(target, &documents.slice(0..end), false);
                    continue;
                }
                None if source.contains("://") || source.starts_with("git@") => {
                    return self.download(source, target, way);
                }
                None => self.context.tree_path(source),
            };
            match tree_path.filter(|found| self.project.sources.files.kind(found).is_some()) {
                Some(tree_path) => copies::copy(self.project, &tree_path, target, &mut way),
                None => way.push(Step::Opaque),
            }
        }
        vec![way]
    }

    /// Notes that an earlier stage must have made the file, and tells where in the tree it lies.
    fn take_from(&mut self, stage: &str, source: &Text) -> Option<TreePath> {
        let index = self.stage_named(stage)?;
        let ways = &mut self.stages[index].ways;
        for way in ways.iter_mut().filter(|way| way.is_running()) {
            way.push_directory("/");
            let severity = if source.contains('*') { Severity::Warning } else { Severity::Error };
            if let Some(need) = need(way, source, "copies", severity) {
                way.push(Step::Needs(need.into()));
            }
            way.pop_directory();
        }
        ways.first()?.context.in_directory(&AbsolutePath::top()).locate(source).in_tree()
    }

    /// `ADD` clones a repository, which may be this project's own.
    fn download(&self, url: &Text, target: &Text, mut way: Way) -> Vec<Way> {
        let repository = url.part(url.split('#').next().unwrap_or(url));
        let Some(origin) = url.origin().filter(|_| repository.ends_with(".git")) else {
            way.push(Step::Opaque);
            return vec![way];
        };
        let [git, clone] = ["git", "clone"].map(|word| Text::new(word, origin.clone()));
        ways::run_command(
            self.project,
            vec![git, clone, repository, target.clone()],
            origin.span,
            way,
        )
    }
}

fn is_copy(keyword: &str) -> bool {
    keyword.eq_ignore_ascii_case("copy") || keyword.eq_ignore_ascii_case("add")
}

/// Applies `ARG`. One without a default takes that of the same name before the first stage.
fn declare(arguments: &Text, order: &Order, global: Option<&Way>, way: &mut Way) {
    for word in instructions::words(arguments, way) {
        let (name, default) = match word.split_once('=') {
            Some((name, default)) => (name, Some(word.part(default))),
            None => (word.as_str(), global.and_then(|global| global.variable(&word))),
        };
        match default {
            _ if let Some(given) = order.value_of(name, &word) => way.set(name, given),
            // An empty default says that the value is to be given.
            Some(default) if !default.is_empty() => way.set_default(name, default),
            _ => way.forget(name),
        }
        way.mark_exported(name);
    }
}

/// Applies `ENV a=b c=d`, or `ENV a b`.
fn set_environment(arguments: &Text, way: &mut Way) {
    if let Some((name, value)) =
        arguments.split_once([' ', '\t']).filter(|(name, _)| !name.contains('='))
    {
        return way.export(name, instructions::unquote(&arguments.part(value.trim()), way));
    }
    for word in instructions::words(arguments, way) {
        if let Some((name, value)) = word.split_once('=') {
            way.export(name, word.part(value));
        }
    }
}
