//! GitLab's jobs, which include and extend each other across files.

use super::Plan;
use super::layouts::{product, with_legs};
use crate::hosts::ci::kind::Kind;
use crate::hosts::ci::load;
use crate::project::Project;
use crate::source::path;
use crate::syntax::yaml::Node;

const MAIN_FILE: &str = ".gitlab-ci.yml";
/// GitLab's own limits are lower.
const MOST_BASES: usize = 64;
const MOST_INCLUDES: usize = 150;
/// The jobs whose artifacts are handed on. Each is compared with every other job.
const MOST_SENDERS: usize = 256;
const MOST_RECEIVED: usize = 64;

pub(super) fn plans(project: &Project, root: &Node) -> Vec<Plan> {
    let own = with_includes(project, root);
    let is_own = |file: &Node| file.span() == root.span();
    let main = load(project, MAIN_FILE).map(|main| with_includes(project, &main));
    let files = main.filter(|files| files.iter().any(is_own)).unwrap_or_else(|| own.clone());
    let globals = files.iter().flat_map(|file| [Some(file), file.get("default")]).flatten();
    // A file whose path tells what it is gets read for itself.
    let is_read_here = |file: &&Node| {
        is_own(file) || Kind::of_path(&project.sources.get(file.span().file).path).is_none()
    };
    let plan_of = |name: &Node| {
        let mut layers = Vec::new();
        add_with_bases(name.as_str(), &files, &mut layers);
        layers.reverse();
        layers.splice(0..0, globals.clone().cloned());
        Plan { name: name.as_str().to_owned(), layers, ..Plan::default() }
    };
    let senders = files.iter().flat_map(job_names).filter_map(|name| Sender::of(&plan_of(name)));
    let senders: Vec<_> = senders.take(MOST_SENDERS).collect();
    let plans = own.iter().filter(is_read_here).flat_map(job_names).flat_map(|name| {
        let mut plan = plan_of(name);
        plan.received = received(&plan, &senders);
        let matrix = plan.get("parallel").map_or(&[][..], |it| it.items_of("matrix"));
        let mut legs: Vec<_> = matrix.iter().flat_map(|axes| product(axes.entries())).collect();
        legs.resize_with(legs.len().max(1), Vec::new);
        let rules = plan.get("rules").map_or(&[][..], Node::items);
        for variables in rules.iter().filter_map(|rule| rule.get("variables")) {
            legs.push([&legs[0][..], variables.entries()].concat());
        }
        with_legs(&plan, legs)
    });
    plans.collect()
}

fn job_names(file: &Node) -> impl Iterator<Item = &Node> {
    let is_job = |(name, job): &&(Node, Node)| {
        !name.as_str().starts_with('.')
            && ["script", "extends"].iter().any(|it| job.get(it).is_some())
    };
    file.entries().iter().filter(is_job).map(|(name, _)| name)
}

/// A job with artifacts.
struct Sender {
    name: String,
    stage: String,
    paths: Vec<Node>,
}

impl Sender {
    fn of(job: &Plan) -> Option<Self> {
        let paths = job.get("artifacts")?.items_of("paths").to_vec();
        Some(Self { name: job.name.clone(), stage: stage(job).to_owned(), paths })
    }
}

fn stage(job: &Plan) -> &str {
    job.get("stage").map_or("test", Node::as_str)
}

/// A job gets the artifacts of the jobs that it names, or else those of all earlier stages.
fn received(job: &Plan, senders: &[Sender]) -> Vec<Node> {
    let named = job.get("dependencies").or(job.get("needs"));
    let declared =
        job.get("stages").map(|stages| stages.items().iter().map(Node::as_str).collect());
    let stages: Vec<_> = declared.unwrap_or_else(|| vec!["build", "test", "deploy"]);
    // Stages that another repository declares may come in any order.
    let own = stage(job);
    let not_earlier = stages.iter().position(|it| *it == own).map_or(&[][..], |at| &stages[at..]);
    let sends = |sender: &&Sender| match named {
        Some(named) => named.items().iter().any(|it| {
            it.get("job").unwrap_or(it).as_str() == sender.name && it.str_of("artifacts") != "false"
        }),
        None => sender.stage != own && !not_earlier.contains(&sender.stage.as_str()),
    };
    senders
        .iter()
        .filter(sends)
        .flat_map(|sender| &sender.paths)
        .take(MOST_RECEIVED)
        .cloned()
        .collect()
}

/// The file and those that it includes, the strongest last.
fn with_includes(project: &Project, root: &Node) -> Vec<Node> {
    let mut files = vec![root.clone()];
    add_includes(project, root, &mut files);
    files.reverse();
    files
}

fn add_includes(project: &Project, file: &Node, files: &mut Vec<Node>) {
    for include in file.items_of("include").iter().rev() {
        let pattern = include.get("local").unwrap_or(include).as_str().trim_start_matches('/');
        for name in matching(project, &path::normalise(pattern)) {
            let is_new = |it: &Node| files.iter().all(|known| known.span() != it.span());
            let included = load(project, &name).filter(is_new);
            if let Some(included) = included.filter(|_| files.len() < MOST_INCLUDES) {
                files.push(included.clone());
                add_includes(project, &included, files);
            }
        }
    }
}

/// The tree paths for a name, whose last part may hold a `*`.
fn matching(project: &Project, pattern: &str) -> Vec<String> {
    let Some((start, end)) = path::file_name(pattern).split_once('*') else {
        return vec![pattern.to_owned()];
    };
    let folder = path::parent(pattern);
    let mut names = project.sources.files.list(folder);
    names.retain(|name| name.starts_with(start) && name.ends_with(end.trim_start_matches('*')));
    names.iter().map(|name| path::join(folder, name)).collect()
}

/// Adds the definitions of a job and of those that it extends, the strongest first.
fn add_with_bases(name: &str, files: &[Node], layers: &mut Vec<Node>) {
    for job in files.iter().rev().filter_map(|file| file.get(name)) {
        if layers.len() < MOST_BASES {
            layers.push(job.clone());
            for base in job.items_of("extends").iter().rev() {
                add_with_bases(base.as_str(), files, layers);
            }
        }
    }
}
