//! The scripts of a package.json: each is a job.

use crate::hosts::programs::PROGRAMS;
use crate::languages::script::run_process;
use crate::languages::ways::{self, Dialect, Way};
use crate::model::{Job, Step};
use crate::project::Project;
use crate::source::{SourceFile, UNKNOWN_WORDS};
use crate::syntax::json;

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    // Most scripts of a package call other scripts, and those are checked on their own.
    let names_tool = |text: &str| ways::names_build_program(project, text);
    let may_build = project.tools.are_mentioned_in(&file.text) || file.text.contains(".py");
    let Some(Ok(package)) = may_build.then(|| json::parse(file)) else {
        return Vec::new();
    };
    let mut jobs = Vec::new();
    for (name, command) in package.get("scripts").map_or(&[][..], json::Node::members) {
        if let Some(command) = command.text().filter(|command| names_tool(command)) {
            let mut way = Way::beside(&PROGRAMS, file);
            // Other scripts have run before it.
            way.push(Step::Opaque);
            // Whoever runs the script may add the value of its last option.
            let mut command = command.clone();
            let last = command.rsplit(' ').next().unwrap_or_default();
            let is_open = last.starts_with("--") && !last.contains('=');
            if let Some(origin) = command.origin().filter(|_| is_open) {
                command.push_str(&format!(" {UNKNOWN_WORDS}"), origin);
            }
            let ways = run_process(project, Dialect::Shell, &command, vec![way]);
            jobs.extend(ways::into_jobs(ways, name));
        }
    }
    jobs
}
