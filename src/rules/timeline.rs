//! Matches what a job's steps need against what earlier steps made.

use crate::model::{Artifact, Job, Medium, Need, Output, Presence, Resolved, Step};
use crate::source::{AbsolutePath, has_unknown, path};

/// Commands are given by their position among the job's resolved commands.
pub struct Timeline<'a> {
    events: Vec<Event<'a>>,
}

enum Event<'a> {
    Made { output: &'a Output, by: Option<usize> },
    Needed { need: &'a Need, by: Option<usize> },
    Opaque,
}

pub enum Shortfall<'a> {
    NotMade {
        by: usize,
    },
    /// The job starts on a fresh machine, and configures nothing.
    Unconfigured,
    Elsewhere {
        by: usize,
        folder: &'a str,
    },
}

impl<'a> Timeline<'a> {
    pub fn new(job: &'a Job, commands: &'a [Resolved]) -> Self {
        let mut events = Vec::new();
        let mut remaining = commands.iter().enumerate().peekable();
        for step in &job.steps {
            match step {
                Step::Run(_) => {
                    let written = remaining.next();
                    let forwarded =
                        std::iter::from_fn(|| remaining.next_if(|(_, next)| next.driver.is_some()));
                    // A driver's own outputs, such as a wheel, come after the commands that it runs.
                    for (position, command) in forwarded.chain(written) {
                        events.extend(Self::events_of(position, command));
                    }
                }
                Step::Needs(need) => events.push(Event::Needed { need, by: None }),
                Step::Makes(output) => events.push(Event::Made { output, by: None }),
                Step::Opaque | Step::Unchecked { .. } => events.push(Event::Opaque),
                Step::Fault(_) => {}
            }
        }
        Self { events }
    }

    /// Each need that certainly goes unmet, with the command that has it.
    pub fn shortfalls(&self) -> Vec<(&'a Need, Option<usize>, Shortfall<'a>)> {
        let unmet = self.events.iter().enumerate().filter_map(|(time, event)| {
            let Event::Needed { need, by } = *event else { return None };
            let wanted = need.folder.as_deref().filter(|folder| !has_unknown(folder))?;
            let earlier = &self.events[..time];
            let shortfall = match need.artifact {
                Artifact::Wheel => wheel_shortfall(earlier, wanted),
                Artifact::BuildFolder => self.folder_shortfall(earlier, wanted, by.is_some()),
                _ => configured_shortfall(earlier, need, wanted),
            };
            Some((need, by, shortfall?))
        });
        unmet.collect()
    }

    fn events_of(position: usize, command: &'a Resolved) -> Vec<Event<'a>> {
        let context = &command.invocation.context;
        // The commands of a document are alternatives as often as steps.
        if context.medium == Medium::Docs || context.expected_to_fail {
            return vec![Event::Opaque];
        }
        let by = Some(position);
        let needed = command.resolution.needs.iter().map(|need| Event::Needed { need, by });
        needed
            .chain(command.resolution.outputs.iter().map(|output| Event::Made { output, by }))
            .collect()
    }

    /// Another script may have configured the folder, so the sign of a fault is that the one
    /// folder which this job does configure is never used, or is another configuration's.
    fn folder_shortfall(
        &self,
        earlier: &[Event<'a>],
        wanted: &str,
        is_tools: bool,
    ) -> Option<Shortfall<'a>> {
        let (mut configured, mut starts_fresh) = (Vec::new(), false);
        for event in earlier {
            match *event {
                Event::Made { output, by: None }
                    if presence(output, &Artifact::BuildFolder) == Some(Presence::Absent) =>
                {
                    starts_fresh = true;
                }
                Event::Opaque | Event::Made { by: None, .. } => return None,
                Event::Made { output, by: Some(by) }
                    if presence(output, &Artifact::BuildFolder).is_some() =>
                {
                    configured.push((by, output.folder.as_deref()?));
                }
                _ => {}
            }
        }
        if configured.is_empty() && starts_fresh && is_tools {
            return path::to_tree(wanted).map(|_| Shortfall::Unconfigured);
        }
        let [(by, folder)] = configured[..] else { return None };
        let is_used = self.events.iter().any(|event| match event {
            Event::Needed { need, .. } => {
                need.folder.as_deref().is_none_or(|used| path::below(used, folder).is_some())
            }
            Event::Opaque => true,
            Event::Made { .. } => false,
        });
        let is_astray = !is_used || differ_in_configuration(wanted, folder);
        (is_astray && !wanted.contains('*')).then_some(Shortfall::Elsewhere { by, folder })
    }
}

/// The last configure of the folder decides about its targets, libraries and tests.
fn configured_shortfall<'a>(
    earlier: &[Event<'a>],
    need: &Need,
    wanted: &str,
) -> Option<Shortfall<'a>> {
    let is_file = matches!(need.artifact, Artifact::Library { .. });
    let mut verdict = None;
    for event in earlier.iter().rev() {
        match *event {
            // Any step can make a file, but hardly any reconfigures a build folder.
            Event::Opaque if is_file && verdict.is_none() => return None,
            Event::Made { output, by } => {
                let Some(found) = presence(output, &need.artifact) else {
                    // A build folder may lie within another, and then it alone decides.
                    let is_wanted = output.folder.as_deref() == Some(wanted);
                    if is_wanted
                        && verdict.is_none()
                        && presence(output, &Artifact::BuildFolder).is_some()
                    {
                        return None;
                    }
                    continue;
                };
                let folder = output.folder.as_deref()?;
                // A folder below may be that of an inner build, with targets and tests of its own.
                if path::below(wanted, folder).is_none() || wanted != folder && !is_file {
                    continue;
                }
                if found != Presence::Absent {
                    return None;
                }
                verdict = verdict.or(Some(Shortfall::NotMade { by: by? }));
                // A file that an earlier configuration built is still there.
                if !is_file {
                    break;
                }
            }
            _ => {}
        }
    }
    verdict
}

fn wheel_shortfall<'a>(earlier: &[Event<'a>], wanted: &str) -> Option<Shortfall<'a>> {
    let mut verdict = None;
    for (time, event) in earlier.iter().enumerate().rev() {
        let (output, by) = match *event {
            Event::Opaque if verdict.is_none() => return None,
            Event::Made { output, by } => (output, by),
            _ => continue,
        };
        let folder = output.folder.as_deref();
        match (presence(output, &Artifact::Wheel), by) {
            (None, _) => {}
            (Some(Presence::Absent), Some(by)) => {
                if folder.is_some_and(|folder| matches(wanted, folder))
                    || is_in_build_folder(&earlier[..=time], wanted)
                {
                    verdict = verdict.or(Some(Shortfall::NotMade { by }));
                }
            }
            (Some(_), _) if matches(wanted, folder?) => return None,
            (Some(Presence::Made), Some(by)) if are_near(wanted, folder?) => {
                verdict = Some(Shortfall::Elsewhere { by, folder: folder? });
            }
            (Some(_), _) => {}
        }
    }
    verdict
}

/// A wheel from any other folder may have come with the checkout or the machine.
fn is_in_build_folder(events: &[Event], wanted: &str) -> bool {
    events.iter().any(|event| match event {
        Event::Made { output: Output { folder: Some(folder), .. }, by: Some(_) } => {
            folder != AbsolutePath::project()
                && (path::below(wanted, folder).is_some() || are_near(wanted, folder))
        }
        _ => false,
    })
}

/// As `build/debug` and `build/release` do.
fn differ_in_configuration(one: &str, other: &str) -> bool {
    const NAMES: [&str; 4] = ["relwithdebinfo", "minsizerel", "release", "debug"];
    let frame = |folder: &str| {
        NAMES.iter().fold(folder.to_lowercase(), |rest, name| rest.replace(name, "*"))
    };
    !one.eq_ignore_ascii_case(other) && frame(one) == frame(other)
}

/// Whether two folders lie in one subfolder of the project.
fn are_near(one: &str, other: &str) -> bool {
    let top = |folder| path::to_tree(folder).and_then(|rest| rest.split('/').next());
    top(one).is_some_and(|name| !name.is_empty()) && top(one) == top(other)
}

fn matches(pattern: &str, folder: &str) -> bool {
    pattern == folder
        || has_unknown(folder)
        || globset::Glob::new(pattern).is_ok_and(|glob| {
            let matcher = glob.compile_matcher();
            // `build/**` also stands for `build` itself.
            matcher.is_match(folder) || matcher.is_match(format!("{folder}/"))
        })
}

fn presence(output: &Output, artifact: &Artifact) -> Option<Presence> {
    output
        .products
        .iter()
        .find(|product| product.artifact == *artifact)
        .map(|product| product.presence)
}
