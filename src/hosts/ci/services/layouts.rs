//! Where each service keeps its jobs.

use super::{Plan, Service, circleci, gitlab};
use crate::hosts::ci::legs::{self, Leg, MOST_LEGS};
use crate::hosts::ci::title;
use crate::hosts::ci::values::{self, entry};
use crate::languages::ways::Dialect;
use crate::model::Os;
use crate::project::Project;
use crate::source::Origin;
use crate::syntax::yaml::{Node, Type};

pub static ALL: [Service; 10] = [
    Service {
        stem: "gitlab-ci",
        folder: Some(".gitlab"),
        plans: gitlab::plans,
        scripts: &["before_script", "script", "+after_script"],
        workspace: "CI_PROJECT_DIR",
        os: None,
        on_windows: Dialect::PowerShell,
        mirrors_environment: true,
        shares_shell: true,
        placeholder: Some(("$[[", "]]", &["inputs.", "matrix."])),
        escapes: &[],
    },
    Service {
        stem: "circleci",
        folder: Some(".circleci"),
        plans: circleci::plans,
        scripts: &["pre-steps", "steps", "post-steps"],
        workspace: "CIRCLE_WORKING_DIRECTORY",
        os: None,
        on_windows: Dialect::PowerShell,
        mirrors_environment: false,
        shares_shell: false,
        placeholder: Some(("<<", ">>", &["parameters.", "pipeline."])),
        escapes: &["\\<<"],
    },
    Service {
        stem: "travis",
        folder: None,
        plans: travis,
        scripts: &[
            "before_install",
            "install",
            "before_script",
            "script",
            "after_success",
            "before_deploy",
            "after_script",
        ],
        workspace: "TRAVIS_BUILD_DIR",
        os: Some(Os::Linux),
        on_windows: Dialect::Shell,
        mirrors_environment: false,
        shares_shell: true,
        placeholder: None,
        escapes: &[],
    },
    Service {
        stem: "appveyor",
        folder: None,
        plans: appveyor,
        scripts: &[
            "init",
            "install",
            "before_build",
            "build_script",
            "after_build",
            "before_test",
            "test_script",
            "after_test",
        ],
        workspace: "APPVEYOR_BUILD_FOLDER",
        os: Some(Os::Windows),
        on_windows: Dialect::Batch,
        mirrors_environment: false,
        shares_shell: true,
        placeholder: None,
        escapes: &[],
    },
    Service {
        stem: "cirrus",
        folder: None,
        plans: cirrus,
        scripts: &["*script"],
        workspace: "CIRRUS_WORKING_DIR",
        os: None,
        on_windows: Dialect::Batch,
        mirrors_environment: false,
        shares_shell: false,
        placeholder: None,
        escapes: &[],
    },
    Service {
        stem: "buildkite",
        folder: Some(".buildkite"),
        plans: buildkite,
        scripts: &["command", "commands"],
        workspace: "BUILDKITE_BUILD_CHECKOUT_PATH",
        os: None,
        on_windows: Dialect::Batch,
        mirrors_environment: false,
        shares_shell: true,
        placeholder: Some(("{{", "}}", &["matrix"])),
        escapes: &["$$", "\\$"],
    },
    in_containers("bitbucket-pipelines", None, "BITBUCKET_CLONE_DIR"),
    Service { escapes: &["$$"], ..in_containers("drone", None, "DRONE_WORKSPACE") },
    Service {
        escapes: &["$$"],
        ..in_containers("woodpecker", Some(".woodpecker"), "CI_WORKSPACE")
    },
    Service {
        plans: read_the_docs,
        scripts: &["*commands"],
        os: Some(Os::Linux),
        shares_shell: false,
        ..in_containers("readthedocs", None, "READTHEDOCS_REPOSITORY_PATH")
    },
];

/// The keys under which a step of such a service lists its commands.
const CONTAINER_SCRIPTS: [&str; 3] = ["commands", "script", "+after-script"];

/// A service whose steps each run a list of commands in a container.
const fn in_containers(
    stem: &'static str,
    folder: Option<&'static str>,
    workspace: &'static str,
) -> Service {
    Service {
        stem,
        folder,
        plans: container_steps,
        scripts: &CONTAINER_SCRIPTS,
        workspace,
        os: None,
        on_windows: Dialect::PowerShell,
        mirrors_environment: false,
        shares_shell: true,
        placeholder: None,
        escapes: &[],
    }
}

/// Each step is a job of its own, wherever it stands.
fn container_steps(_: &Project, root: &Node) -> Vec<Plan> {
    let mut plans = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if CONTAINER_SCRIPTS.iter().any(|key| node.get(key).is_some()) {
            let name = node.get("name").map(title::in_brief).unwrap_or_default();
            let directory = node.get("directory").map(|folder| folder.as_str().to_owned());
            plans.push(Plan {
                name,
                directory,
                layers: vec![root.clone(), node.clone()],
                ..Plan::default()
            });
        } else {
            pending.extend(node.items().iter().chain(node.entries().iter().map(|it| &it.1)).rev());
        }
    }
    plans
}

/// Each command gets a shell of its own.
fn read_the_docs(_: &Project, root: &Node) -> Vec<Plan> {
    let Some(build) = root.get("build") else { return Vec::new() };
    let phases = ["checkout", "system_dependencies", "create_environment", "install", "build"];
    let hooks =
        phases.iter().flat_map(|phase| ["pre_", "", "post_"].map(|it| format!("{it}{phase}")));
    let lists = hooks.filter_map(|hook| build.at(&["jobs", &hook])).chain(build.get("commands"));
    // The hook `build` has a list for each format.
    let commands = lists.flat_map(|list| {
        list.items().iter().chain(list.entries().iter().flat_map(|(_, format)| format.items()))
    });
    let layer =
        Node::map(commands.map(|command| entry("commands", command)).collect(), root.span());
    vec![Plan { layers: vec![layer], ..Plan::default() }]
}

fn travis(_: &Project, root: &Node) -> Vec<Plan> {
    let matrix = root.get("jobs").or(root.get("matrix")).unwrap_or(root);
    let rows = root.get("env").and_then(|env| {
        if env.is_map() { env.get("jobs").or(env.get("matrix")) } else { Some(env) }
    });
    let axes = [("os", root.get("os")), ("env", rows)];
    let axes: Leg =
        axes.into_iter().filter_map(|(key, values)| Some(entry(key, values?))).collect();
    let mut shared = root.entries().to_vec();
    shared.retain(|(key, value)| key.as_str() != "env" || value.is_map());
    let plan = Plan { layers: vec![Node::map(shared, root.span())], ..Plan::default() };

    let mut legs = product(&axes);
    let first = legs.first().cloned().unwrap_or_default();
    let additions = if matrix.is_list() { matrix.items() } else { matrix.items_of("include") };
    let has_expansion = legs.len() > 1 || root.items_of("compiler").len() > 1;
    legs.retain(|leg| {
        (has_expansion || additions.is_empty()) && !is_among(leg, matrix.items_of("exclude"))
    });
    let mut plans: Vec<_> = legs.into_iter().map(|leg| Plan { leg, ..plan.clone() }).collect();
    for addition in additions {
        let (mut leg, settings): (Leg, Leg) = addition
            .entries()
            .iter()
            .cloned()
            .partition(|(key, _)| matches!(key.as_str(), "os" | "env"));
        leg.extend(first.iter().filter(|(key, _)| addition.get(key.as_str()).is_none()).cloned());
        let layers = [plan.layers.clone(), vec![Node::map(settings, addition.span())]].concat();
        plans.push(Plan {
            leg,
            layers,
            written: Some(addition.entries().to_vec()),
            ..Plan::default()
        });
    }
    for plan in &mut plans {
        plan.written.get_or_insert_with(|| plan.leg.clone());
        let linux = values::computed(Type::String, "linux", &Origin::user(root.span()));
        plan.leg.push(entry("TRAVIS_OS_NAME", plan.get("os").unwrap_or(&linux)));
        let usual = values::computed(Type::String, "gcc", &Origin::user(root.span()));
        if let [compiler] = plan.get("compiler").unwrap_or(&usual).one_or_many() {
            plan.leg.push(entry("TRAVIS_COMPILER", compiler));
        }
    }
    plans
}

fn appveyor(project: &Project, root: &Node) -> Vec<Plan> {
    let mut axes = root.entries().to_vec();
    axes.retain(|(key, _)| matches!(key.as_str(), "configuration" | "platform" | "image"));
    let rows = root.get("environment").map_or(&[][..], |it| it.items_of("matrix"));
    let rows: Vec<_> =
        if rows.is_empty() { vec![&[][..]] } else { rows.iter().map(Node::entries).collect() };
    // A row's `image` is a mere variable, and must not be taken for the machine.
    let usual = values::computed(Type::String, "Visual Studio 2015", &Origin::user(root.span()));
    let with_row = |leg: Leg, row: &[(Node, Node)]| {
        let image = |all: &[(Node, Node)]| all.iter().position(|(key, _)| key.as_str() == "image");
        let machine = image(&leg).map_or(&usual, |position| &leg[position].1);
        let machine = image(row).map(|_| entry("APPVEYOR_BUILD_WORKER_IMAGE", machine));
        [&leg[..], machine.as_slice(), row].concat()
    };
    let legs = rows
        .into_iter()
        .flat_map(|row| product(&axes).into_iter().map(move |leg| with_row(leg, row)));
    let names = project.sources.files.repository_names().iter();
    let usual_folders = names.map(|name| format!("C:/projects/{}", name.to_lowercase()));
    let usual_folders: Vec<_> = usual_folders.collect();
    let excluded = root.get("matrix").map_or(&[][..], |it| it.items_of("exclude"));
    let plan = |leg: Leg| {
        let applies = |special: &&Node| {
            let filter = |key| special.get("matrix").map_or(&[][..], |it| it.items_of(key));
            special.get("matrix").is_some()
                && (filter("only").is_empty() || is_among(&leg, filter("only")))
                && !is_among(&leg, filter("except"))
        };
        let layers = [root].into_iter().chain(root.items_of("for").iter().filter(applies));
        let layers: Vec<_> = layers.cloned().collect();
        let folders = layers.iter().filter_map(|layer| layer.get("clone_folder"));
        let named: Vec<_> = folders.map(|folder| folder.as_str().to_owned()).collect();
        let checkouts = if named.is_empty() { usual_folders.clone() } else { named };
        Plan { layers, leg, checkouts, ..Plan::default() }
    };
    legs.filter(|leg| !is_among(leg, excluded)).take(MOST_LEGS + 1).map(plan).collect()
}

fn cirrus(_: &Project, root: &Node) -> Vec<Plan> {
    let mut plans = Vec::new();
    let is_task =
        |key: &Node| ["task", "docker_builder"].iter().any(|end| key.as_str().ends_with(end));
    for (name, task) in root.entries().iter().filter(|(key, _)| is_task(key)) {
        let rows = ["env", "environment"].iter().filter_map(|key| task.at(&[key, "matrix"]));
        let mut legs: Vec<_> = rows.flat_map(variants).collect();
        legs.resize_with(legs.len().clamp(1, MOST_LEGS + 1), Leg::new);
        let mut variants = task.get("matrix").map(variants).unwrap_or_default();
        variants.resize_with(variants.len().max(1), Leg::new);
        for variant in variants.into_iter().take(MOST_LEGS + 1) {
            let layers = vec![root.clone(), task.clone(), Node::map(variant.clone(), task.span())];
            let plan = Plan { name: name.as_str().to_owned(), layers, ..Plan::default() };
            for leg in &legs {
                let written = Some([&variant[..], &leg[..]].concat());
                plans.push(Plan { leg: leg.clone(), written, ..plan.clone() });
            }
        }
    }
    plans
}

/// A list of maps, or a map whose every entry is one alternative.
fn variants(matrix: &Node) -> Vec<Leg> {
    let listed = matrix.items().iter().map(|item| item.entries().to_vec());
    listed
        .chain(matrix.entries().iter().map(|entry| vec![entry.clone()]))
        .take(MOST_LEGS + 1)
        .collect()
}

fn buildkite(_: &Project, root: &Node) -> Vec<Plan> {
    let steps = root.items_of("steps").iter();
    let steps = steps.flat_map(|step| step.get("steps").unwrap_or(step).one_or_many());
    let plans = steps.flat_map(|step| {
        let axes = match step.get("matrix").map(|it| it.get("setup").unwrap_or(it)) {
            Some(list) if list.is_list() => vec![entry("matrix", list)],
            axes => axes.map_or(&[][..], Node::entries).to_vec(),
        };
        let name = step.get("key").or(step.get("label")).map(title::in_brief).unwrap_or_default();
        let plan = Plan { name, layers: vec![root.clone(), step.clone()], ..Plan::default() };
        let mut legs = product(&axes);
        for adjustment in step.at(&["matrix", "adjustments"]).map_or(&[][..], Node::items) {
            let Some(with) = adjustment.get("with") else { continue };
            let leg =
                if with.is_map() { with.entries().to_vec() } else { vec![entry("matrix", with)] };
            let pattern = [Node::map(leg.clone(), with.span())];
            legs.retain(|other| !is_among(other, &pattern));
            if matches!(adjustment.str_of("skip"), "" | "false") {
                legs.push(leg);
            }
        }
        legs.into_iter().map(move |parameters| Plan { parameters, ..plan.clone() })
    });
    plans.collect()
}

/// Stops one leg past the limit. No axes give one empty leg.
pub fn product(axes: &[(Node, Node)]) -> Vec<Leg> {
    let axes = axes.iter().map(|(key, values)| (key, values.one_or_many()));
    let axes: Vec<_> = axes.filter(|(_, values)| !values.is_empty()).collect();
    legs::combinations(&axes).take(MOST_LEGS + 1).collect()
}

/// Whether the leg has all the values of one of the patterns.
pub fn is_among(leg: &Leg, patterns: &[Node]) -> bool {
    let has = |(key, wanted): &(Node, Node)| {
        let is_key = |(name, _): &&(Node, Node)| name.as_str().eq_ignore_ascii_case(key.as_str());
        leg.iter().rfind(is_key).is_some_and(|(_, value)| value.as_str() == wanted.as_str())
    };
    patterns.iter().any(|pattern| pattern.entries().iter().all(has))
}
