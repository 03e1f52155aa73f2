//! The other CI services, through one reader: a job is layers of settings that hold variables
//! and script strings. Only the way that jobs are listed differs.

mod circleci;
mod gitlab;
mod layouts;
mod scripts;
mod tasks;

use super::legs::{Jobs, Leg};
use super::title::{TELLING_ENTRIES, Title};
use super::{machine, process, values};
use crate::hosts::images::apply_image;
use crate::languages::ways::{Dialect, Way};
use crate::model::{Job, Os};
use crate::project::Project;
use crate::source::{AbsolutePath, Author, Origin, Passage, Text, TreePath, is_name_character};
use crate::syntax::yaml::Node;
use scripts::Scripts;

pub use layouts::ALL;
pub use tasks::jobs as task_jobs;

pub struct Service {
    /// Of its file's name.
    pub stem: &'static str,
    /// A folder in which all the YAML is for this service.
    pub folder: Option<&'static str>,
    plans: fn(&Project, &Node) -> Vec<Plan>,
    /// The keys of scripts, in the order in which they run. A leading `*` stands for any start,
    /// and a leading `+` asks for a new shell.
    scripts: &'static [&'static str],
    /// The variable that names the checkout.
    workspace: &'static str,
    os: Option<Os>,
    on_windows: Dialect,
    /// In PowerShell, its variables can be read without `env:`.
    mirrors_environment: bool,
    /// A `cd` or an assignment lasts beyond its script.
    shares_shell: bool,
    /// The brackets around a value that the service itself substitutes, and how its name starts.
    placeholder: Option<(&'static str, &'static str, &'static [&'static str])>,
    /// The service drops the first character of each of these.
    escapes: &'static [&'static str],
}

/// One job.
#[derive(Clone, Default)]
struct Plan {
    name: String,
    /// Maps of settings. A later one wins.
    layers: Vec<Node>,
    /// What sets it apart from the other legs of its matrix: variables, or whole `A=b` lines
    /// under the key `env`.
    leg: Leg,
    /// The values of placeholders.
    parameters: Leg,
    /// Its entry in the matrix, where `leg` and `parameters` hold more or less than that.
    written: Option<Leg>,
    /// The paths that earlier jobs hand on to it.
    received: Vec<Node>,
    /// The folders that hold the sources, beside the root.
    checkouts: Vec<String>,
    /// Where it starts, if not at the root.
    directory: Option<String>,
}

const VARIABLE_KEYS: [&str; 3] = ["variables", "environment", "env"];
const MACHINE_KEYS: [&str; 7] =
    ["APPVEYOR_BUILD_WORKER_IMAGE", "os", "image", "tags", "executor", "machine", "agents"];
/// Their presence alone tells the system.
const MACHINE_SECTIONS: [&str; 3] = ["macos", "macos_instance", "windows_container"];

pub fn jobs(project: &Project, service: &Service, root: &Node, way: Way) -> Vec<Job> {
    let mut jobs = Jobs::default();
    let plans = (service.plans)(project, root);
    for matrix in plans.chunk_by(|left, right| left.name == right.name) {
        let matrix = jobs.limit(matrix, process::heading(root));
        for plan in &matrix {
            let mut way = way.clone();
            if !jobs.may_start(process::heading(root), &mut way) {
                break;
            }
            // What only some legs set is empty in the others.
            matrix.iter().flat_map(|other| other.leg_variables()).for_each(|it| way.unset(it));
            let scripts = Scripts {
                project,
                service,
                root,
                layers: &plan.layers,
                parameters: &plan.parameters,
                depth: 0,
            };
            let ways = set_up(&scripts, plan, way);
            jobs.add(scripts.run_job(plan, ways), &plan.title());
        }
    }
    jobs.finish()
}

fn set_up(scripts: &Scripts, plan: &Plan, mut way: Way) -> Vec<Way> {
    let service = scripts.service;
    let fixed = |text: &str| Text::new(text, Origin::new(scripts.root.span(), Author::Fixed));
    way.export(service.workspace, fixed(AbsolutePath::project()));
    way.export("CI", fixed("true"));
    // Each service announces itself under its name, and only AppVeyor's Windows has a capital.
    let announcement = if service.os == Some(Os::Windows) { "True" } else { "true" };
    way.export(&service.stem.to_uppercase().replace('-', "_"), fixed(announcement));
    way.export("BASH_ENV", fixed(scripts::START_FILE));
    choose_machine(scripts, plan, &mut way);
    // The job may start with the files of an earlier one.
    if ["needs", "dependencies", "depends_on", "stage", "commands"]
        .iter()
        .any(|key| plan.get(key).is_some())
        || !plan.received.is_empty()
    {
        way = process::opaque(way);
    }
    let mut ways = vec![way];
    for section in plan.layers.iter().flat_map(|it| VARIABLE_KEYS.map(|key| it.get(key))).flatten()
    {
        ways = scripts.export(section, ways);
    }
    for (key, value) in &plan.leg {
        let value = values::through(value, Passage::Matrix, key.as_str(), key.span());
        let variable = Node::map(vec![(key.clone(), value.clone())], key.span());
        ways = scripts.export(if key.as_str() == "env" { &value } else { &variable }, ways);
    }
    for way in &mut ways {
        scripts::resolve_references(way);
        for folder in &plan.checkouts {
            way.mount(&scripts::with_values(&fixed(folder), way), Some(TreePath::root()));
        }
        plan.directory.iter().for_each(|folder| way.change_directory(folder));
        for path in &plan.received {
            way.receive_folder(scripts.project, &scripts::with_values(&values::text_of(path), way));
        }
    }
    ways
}

fn choose_machine(scripts: &Scripts, plan: &Plan, way: &mut Way) {
    let settings = MACHINE_KEYS.iter().filter_map(|key| plan.get(key));
    let labels = settings.flat_map(|setting| {
        setting.one_or_many().iter().chain(setting.entries().iter().map(|(_, value)| value))
    });
    let sections = MACHINE_SECTIONS.into_iter().filter(|key| plan.get(key).is_some());
    let labels: Vec<_> = labels.map(|label| scripts.fill(label)).collect();
    let named = sections.chain(labels.iter().map(Text::as_str)).find_map(|it| machine::os_of([it]));
    let is_open =
        |label: &Text| label.contains('$') || label.contains("bsd") || label.known().is_none();
    let is_open = labels.iter().any(is_open);
    way.context.os = named.or(scripts.service.os.filter(|_| !is_open));

    let container = plan.get("docker").or(plan.get("container"));
    let image = container.and_then(|it| it.one_or_many().first()?.get("image"));
    let image = image.or(plan.get("image").filter(|_| scripts.service.os.is_none()));
    if let Some(image) = image {
        let image = scripts.fill(image.get("name").unwrap_or(image));
        apply_image(way, &image);
        way.context.os = named.or(way.context.os);
    }
}

impl Plan {
    fn title(&self) -> Title {
        let settings = [&self.leg[..], &self.parameters].concat();
        let values = settings.iter().take(TELLING_ENTRIES).map(|(_, value)| value);
        let all = self.written.as_ref().unwrap_or(&settings);
        let telling = &all[..all.len().min(TELLING_ENTRIES)];
        Title::new(&self.name).with_values(values).with_entries(telling, all)
    }

    fn get(&self, key: &str) -> Option<&Node> {
        let of_leg = self.leg.iter().rfind(|(name, _)| name.as_str().eq_ignore_ascii_case(key));
        of_leg
            .map(|(_, value)| value)
            .or_else(|| self.layers.iter().rev().find_map(|it| it.get(key)))
    }

    fn leg_variables(&self) -> impl Iterator<Item = &str> {
        let is_name = |name: &&str| name.chars().all(is_name_character);
        self.leg.iter().flat_map(move |(key, value)| {
            let lines = value.one_or_many().iter().filter(|_| key.as_str() == "env");
            let words = lines.flat_map(|line| line.as_str().split_whitespace());
            words
                .filter_map(|word| Some(word.split_once('=')?.0))
                .chain([key.as_str()])
                .filter(is_name)
        })
    }
}
