//! Tells, without expanding anything, which parts of a pipeline cannot lead to a build command.

use rustc_hash::FxHashMap;

use super::template::{self, Scope};
use crate::hosts::ci::actions;
use crate::hosts::script::{self, Way};
use crate::project::Project;
use crate::source::FileId;
use crate::syntax::yaml::Node;

/// The keys whose values are never run.
const INERT_KEYS: [&str; 6] =
    ["displayName", "name", "templateContext", "trigger", "pr", "resources"];

pub struct Relevance<'a> {
    project: &'a Project,
    templates: FxHashMap<FileId, bool>,
}

/// What a part of one file holds.
#[derive(Default)]
struct Summary {
    mentions_build: bool,
    /// The values of its `template` keys, if it mentions none.
    templates: Vec<Node>,
}

impl<'a> Relevance<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, templates: FxHashMap::default() }
    }

    pub fn may_build(&mut self, block: &Node, scope: &Scope, way: &Way) -> bool {
        let project = self.project;
        let mentions = |text: &str| script::mentions_build(project, text) || text.ends_with(".yml");
        self.leads_to_build(&summarise(project, block))
            || scope.any_text(&mentions)
            || way.context.environment.values().any(|value| mentions(value))
    }

    fn leads_to_build(&mut self, summary: &Summary) -> bool {
        summary.mentions_build || summary.templates.iter().any(|name| self.template_builds(name))
    }

    fn template_builds(&mut self, name: &Node) -> bool {
        if name.as_str().contains("${{") {
            return true;
        }
        let Some(root) = template::find(self.project, name.as_str(), name.span()) else {
            return false;
        };
        let file = root.span().file;
        if let Some(builds) = self.templates.get(&file) {
            return *builds;
        }
        // A cycle is left to the expansion, which names its limit.
        self.templates.insert(file, true);
        let project = self.project;
        let builds = self.leads_to_build(&project.parsed.get(file, || summarise(project, &root)));
        self.templates.insert(file, builds);
        builds
    }
}

fn summarise(project: &Project, node: &Node) -> Summary {
    let mut templates = Vec::new();
    Summary { mentions_build: mentions_build(project, node, &mut templates), templates }
}

fn mentions_build(project: &Project, node: &Node, templates: &mut Vec<Node>) -> bool {
    node.text().is_some_and(|text| script::mentions_build(project, text))
        || node.items().iter().any(|item| mentions_build(project, item, templates))
        || node.entries().iter().any(|(key, value)| match key.as_str() {
            "template" => {
                templates.push(value.clone());
                false
            }
            "task" => actions::runs_build(project, value.as_str()),
            key => !INERT_KEYS.contains(&key) && mentions_build(project, value, templates),
        })
}
