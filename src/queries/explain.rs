//! The commands that `explain` shows, each with the chain that it leads to.

use indexmap::IndexMap;

use super::uses::is_called;
use crate::graph::{JobId, ResolvedJob};
use crate::model::{Finding, OptionState, Resolved};
use crate::source::Span;

/// A command that the user wrote, as some jobs run it.
pub struct Explanation<'a> {
    pub command: &'a Resolved,
    /// The command, and all that it forwards to.
    pub chain: &'a [Resolved],
    /// Those to show.
    pub options: Vec<&'a OptionState>,
    pub is_narrowed: bool,
    /// Of the whole chain. Filled in by a reader who wants them.
    pub findings: Vec<Finding>,
    pub jobs: Vec<&'a str>,
    pub job_ids: Vec<&'a JobId>,
    /// The command that a driver configures or builds with.
    pub forwarded: Option<Box<Explanation<'a>>>,
}

/// The commands of the jobs. Jobs that run one in the same way share an entry.
pub fn explanations(jobs: &[ResolvedJob]) -> Vec<Explanation<'_>> {
    let mut by_place: IndexMap<Span, Vec<Explanation>> = IndexMap::new();
    for job in jobs {
        let written = job.commands.iter().enumerate().filter(|(_, each)| each.driver.is_none());
        for (position, command) in written {
            let variants = by_place.entry(command.invocation.span).or_default();
            let known = variants.iter().position(|known| is_same(known.command, command));
            let index = known.unwrap_or_else(|| {
                variants.push(Explanation::new(job, position));
                variants.len() - 1
            });
            let Explanation { jobs: names, job_ids, .. } = &mut variants[index];
            job_ids.extend(Some(&job.id).filter(|id| job_ids.last() != Some(id)));
            if !job.job.name.is_empty() && !names.contains(&job.job.name.as_str()) {
                names.push(&job.job.name);
            }
        }
    }
    by_place.into_values().flatten().collect()
}

/// Keeps the commands that stand at a place. If none does, keeps those that it calls, or else
/// those that it gives a word or a setting to.
pub fn keep_at(explanations: &mut Vec<Explanation>, is_there: &dyn Fn(Span) -> bool) {
    let distance = |explanation: &Explanation| {
        let Resolved { invocation, resolution, .. } = explanation.command;
        let pieces = invocation.words.iter().flat_map(|word| word.pieces());
        let settings = resolution.options.values().flat_map(|state| &state.settings);
        let mut inputs = (pieces.map(|(_, origin)| origin.span))
            .chain(settings.filter_map(|setting| setting.flag.span()));
        let called = invocation.callers.iter().copied().any(is_there);
        [is_there(invocation.span), called, inputs.any(is_there)].iter().position(|found| *found)
    };
    let nearest = explanations.iter().filter_map(distance).min();
    explanations.retain(|explanation| nearest.is_some() && distance(explanation) == nearest);
}

impl<'a> Explanation<'a> {
    /// Keeps the options with these names, to the end of the chain. False if none is left.
    pub fn narrow_to(&mut self, names: &[String]) -> bool {
        self.is_narrowed = true;
        self.options.retain(|state| names.iter().any(|name| is_called(&state.spec, name)));
        self.forwarded.take_if(|forwarded| !forwarded.narrow_to(names));
        !self.options.is_empty() || self.forwarded.is_some()
    }

    fn new(job: &'a ResolvedJob, position: usize) -> Self {
        let depth = job.commands[position].depth;
        let later = job.commands.iter().enumerate().skip(position + 1);
        let forwarded = later
            .take_while(|(_, command)| command.depth > depth)
            .filter(|(_, command)| command.depth == depth + 1)
            .min_by_key(|(_, command)| !command.invocation.shapes_build());
        let inner = job.commands[position + 1..].iter().take_while(|it| it.depth > depth).count();
        Self {
            command: &job.commands[position],
            chain: &job.commands[position..=position + inner],
            options: job.commands[position].resolution.options.values().collect(),
            is_narrowed: false,
            findings: Vec::new(),
            jobs: Vec::new(),
            job_ids: Vec::new(),
            forwarded: forwarded.map(|(position, _)| Box::new(Self::new(job, position))),
        }
    }
}

fn is_same(left: &Resolved, right: &Resolved) -> bool {
    let (left_options, right_options) = (&left.resolution.options, &right.resolution.options);
    left.invocation.words == right.invocation.words
        && (left_options.values().map(|state| &state.value))
            .eq(right_options.values().map(|state| &state.value))
}
