//! Resolves a job's commands in order, and follows each to the end of its chain.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Extent;
use crate::model::{Detail, Forward, Handover, Invocation, Job, Limit, Resolved, Step};
use crate::project::Project;
use crate::{hosts, tools};

const DEEPEST_CHAIN: usize = 8;
const MOST_FORWARDS: usize = 1000;

/// The jobs of one file mostly begin alike, so each command is resolved once for each sequence of
/// commands that leads to it.
pub struct Worklist<'a> {
    project: &'a Project,
    extent: Extent,
    known: FxHashMap<(usize, Arc<Invocation>), Rc<Chain>>,
}

/// One written command, with all that it forwards to.
struct Chain {
    /// Stands for the sequence of commands that ends with this one. 0 is the empty sequence.
    sequence: usize,
    commands: Vec<Resolved>,
}

impl<'a> Worklist<'a> {
    pub fn new(project: &'a Project, extent: Extent) -> Self {
        Self { project, extent, known: FxHashMap::default() }
    }

    /// `cuts` are limits of all the job's commands. A step that was not checked is one of the
    /// commands after it, for which it may have set anything.
    pub fn resolve(&mut self, job: &Job, cuts: &[Limit]) -> Vec<Resolved> {
        let (mut commands, mut cuts, mut sequence) = (Vec::new(), cuts.to_vec(), 0);
        for step in &job.steps {
            if let Step::Unchecked { limit, .. } = step {
                cuts.push(Limit::clone(limit));
            }
            let Step::Run(invocation) = step else { continue };
            let is_independent = !invocation.tool.keeps_state || self.extent == Extent::Written;
            let key = (if is_independent { 0 } else { sequence }, invocation.clone());
            let chain = self.known.get(&key).cloned().unwrap_or_else(|| {
                let earlier = if is_independent { &mut Vec::new() } else { &mut commands };
                let commands = self.follow(invocation, earlier);
                let chain = Rc::new(Chain { sequence: self.known.len() + 1, commands });
                self.known.insert(key, chain.clone());
                chain
            });
            let position = commands.len();
            commands.extend(chain.commands.iter().map(|resolved| Resolved {
                driver: resolved.driver.map(|_| position),
                ..resolved.clone()
            }));
            commands[position].limits.extend(cuts.iter().cloned());
            if !is_independent {
                sequence = chain.sequence;
            }
        }
        commands
    }

    /// Leaves `earlier` as it found it.
    fn follow(&self, written: &Arc<Invocation>, earlier: &mut Vec<Resolved>) -> Vec<Resolved> {
        let detail = match self.extent {
            // A fix compares all the options.
            Extent::Written if written.tool.checks_list_few_options => Detail::Values,
            Extent::Written | Extent::Chains => Detail::Check,
            Extent::Defaults | Extent::Values => Detail::Values,
            Extent::Compilers => Detail::Explain,
        };
        let start = earlier.len();
        let mut waiting = vec![(written.clone(), 0)];
        while let Some((invocation, depth)) = waiting.pop() {
            let resolution = Arc::new(tools::resolve(self.project, &invocation, earlier, detail));
            let mut limits = resolution.limits_of(&invocation);
            let mut next = Vec::new();
            for forward in resolution.forwards.iter().filter(|_| self.extent != Extent::Written) {
                match forward {
                    Forward::Tool(invocation) => next.push(invocation.clone()),
                    Forward::Words(handover) => self.run(handover, &mut next, &mut limits),
                }
            }
            if !next.is_empty() && depth == DEEPEST_CHAIN {
                limits.push(Limit::Exceeded("the chain", DEEPEST_CHAIN, "levels"));
            } else if earlier.len() - start + waiting.len() + next.len() > MOST_FORWARDS {
                limits.push(Limit::Exceeded("the chain", MOST_FORWARDS, "commands"));
            } else {
                waiting.extend(next.into_iter().rev().map(|next| (next, depth + 1)));
            }
            let driver = (depth > 0).then_some(start);
            let command = Resolved { invocation, resolution, driver, depth, limits };
            super::secrets::learn(&self.project.sources, &command);
            earlier.push(command);
        }
        let mut chain = earlier.split_off(start);
        // A flag that a driver gives to several projects is judged once one of them declares it.
        let resolutions: Vec<_> = chain.iter().map(|it| it.resolution.clone()).collect();
        let is_declared = |flag: &String| {
            let states = resolutions.iter().skip(1).flat_map(|it| it.options.values());
            let declared = states.filter(|state| state.spec.declared.is_some());
            declared.flat_map(|state| &state.settings).any(|setting| setting.flag.name == *flag)
        };
        for command in &mut chain[1..] {
            command
                .limits
                .retain(|it| !matches!(it, Limit::Unjudged(flag, ..) if is_declared(flag)));
        }
        // A command is no more complete than what it runs.
        for position in 0..chain.len() {
            let Some((command, later)) = chain[position..].split_first_mut() else { break };
            for inner in later.iter().take_while(|inner| inner.depth > command.depth) {
                let lift = |it: &Limit| Limit::Forwarded(inner.invocation.span, it.clone().into());
                command.limits.extend(inner.limits.iter().map(lift));
            }
        }
        chain
    }

    /// Has the hosts run a driver's words, along the plainest way that builds.
    fn run(&self, handover: &Handover, next: &mut Vec<Arc<Invocation>>, limits: &mut Vec<Limit>) {
        let jobs = hosts::handover_jobs(self.project, handover);
        for step in jobs.iter().flat_map(|job| &job.steps) {
            if let Step::Unchecked { span, limit } = step {
                limits.push(Limit::Forwarded(*span, Limit::clone(limit).into()));
            }
        }
        let mut building = jobs.iter().filter(|job| job.invocations().next().is_some());
        match building.next() {
            Some(job) => next.extend(job.invocations().cloned()),
            None => limits.extend(handover.if_unread.clone()),
        }
        limits.extend(building.next().map(|_| Limit::SeveralWays(handover.span)));
    }
}
