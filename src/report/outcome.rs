//! The result of a check, ready for any format.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Location, Locator, masking, text};
use crate::filter::baseline::Identity;
use crate::fix;
use crate::graph::{Command, Problem};
use crate::model::{Account, Coverage, Failure, Finding, Tool};
use crate::rules::{JudgedMention, Report};
use crate::source::path;

#[derive(Default)]
pub struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub commands: Vec<ListedCommand>,
    pub mentions: Vec<ListedMention>,
    pub files: usize,
    /// With paths from the working directory.
    pub problems: Vec<Problem>,
    /// By their paths from there, the logs with how each failed.
    pub logs: IndexMap<String, Option<Failure>>,
    pub suppressed: usize,
    pub in_baseline: usize,
    /// Those that the revision of `--since` has too.
    pub not_new: usize,
    pub fixed: usize,
    pub comments_added: usize,
}

pub struct Diagnostic {
    /// Its fix is one that may be applied.
    pub finding: Finding,
    pub location: Location,
    pub related: Vec<(Location, String)>,
    identity: Identity,
    /// How many findings of the same identity come before it.
    occurrence: usize,
}

pub struct ListedCommand {
    pub location: Location,
    pub tool: Tool,
    pub text: String,
    pub project: Option<String>,
    pub jobs: Vec<String>,
    pub job_ids: Vec<String>,
    pub coverage: Coverage,
    pub reasons: Vec<String>,
    /// It stands for a section of an rc file or a preset.
    pub is_stored: bool,
}

/// Its value is left out, since it may be a secret.
pub struct ListedMention {
    pub location: Location,
    pub tool: Tool,
    pub flag: String,
    pub project: Option<String>,
    /// Why its name was not judged.
    pub reason: Option<String>,
}

#[derive(Serialize)]
pub struct Summary {
    pub files: usize,
    #[serde(flatten)]
    pub all: Counts,
    /// The rc sections and presets among them.
    pub stored: Counts,
    pub mentions: usize,
    /// Those among them whose name something unseen may read.
    pub unjudged_mentions: usize,
}

#[derive(Serialize)]
pub struct Counts {
    pub commands: usize,
    pub partial: usize,
    pub skipped: usize,
}

impl Outcome {
    /// Adds the report on one project.
    pub fn add(&mut self, locator: Locator, report: Report) {
        self.files += report.files.len();
        let mut seen: FxHashMap<Identity, usize> = FxHashMap::default();
        for finding in report.findings {
            let mut diagnostic = Diagnostic::new(locator, finding);
            let earlier = seen.entry(diagnostic.identity.clone()).or_default();
            diagnostic.occurrence = std::mem::replace(earlier, *earlier + 1);
            self.diagnostics.push(diagnostic);
        }
        let commands = report.commands.into_iter();
        self.commands.extend(commands.map(|command| ListedCommand::new(locator, command)));
        self.mentions.extend(report.mentions.iter().map(|it| ListedMention::new(locator, it)));
        self.problems.extend(locator.problems(report.problems));
        for Account { path, errors, .. } in report.logs {
            let failure = errors.into_iter().next().map(|it| masking::failure(locator.sources, it));
            self.logs.insert(locator.path(&path), failure);
        }
    }

    /// Makes the findings' paths start above the working directory, which is `folder` from there.
    pub fn rebase(&mut self, folder: &str) {
        for Diagnostic { location, related, .. } in &mut self.diagnostics {
            let locations = related.iter_mut().map(|(location, _)| location).chain([location]);
            for location in locations.filter(|location| location.is_in_a_file()) {
                location.path = path::join(folder, &location.path);
            }
        }
    }

    pub fn summary(&self) -> Summary {
        Summary {
            files: self.files,
            all: self.counts(|_| true),
            stored: self.counts(|it| it.is_stored),
            mentions: self.mentions.len(),
            unjudged_mentions: self.mentions.iter().filter(|it| it.reason.is_some()).count(),
        }
    }

    pub(super) fn counts(&self, counts: fn(&&ListedCommand) -> bool) -> Counts {
        let all = || self.commands.iter().filter(counts);
        let with = |coverage| all().filter(|command| command.coverage == coverage).count();
        Counts {
            commands: all().count(),
            partial: with(Coverage::Partial),
            skipped: with(Coverage::Skipped),
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = (&str, &Failure)> {
        self.logs.iter().filter_map(|(path, failure)| Some((path.as_str(), failure.as_ref()?)))
    }
}

impl Diagnostic {
    fn new(locator: Locator, finding: Finding) -> Self {
        let identity = Identity::new(locator.sources, &finding);
        let fix = fix::applicable(locator.sources, &finding).cloned();
        let finding = masking::finding(locator.sources, Finding { fix, ..finding });
        let related = finding.related.iter();
        Self {
            location: locator.locate(finding.primary.span),
            related: related
                .map(|label| (locator.locate(label.span), label.message.clone()))
                .collect(),
            identity,
            occurrence: 0,
            finding,
        }
    }

    /// Stays the same when lines move or a message is reworded. Services store it, so the recipe
    /// must never change.
    pub fn fingerprint(&self) -> String {
        let Identity { path, rule, flag, text } = &self.identity;
        let mut hasher = gix_hash::hasher(gix_hash::Kind::Sha1);
        hasher.update(format!("{path}\0{rule}\0{flag}\0{text}\0{}", self.occurrence).as_bytes());
        hasher.try_finalize().map(|digest| digest.to_string()).unwrap_or_default()
    }

    /// The message and the help in one line.
    pub fn headline(&self) -> String {
        let help = self.finding.help.as_ref().map(|help| format!("; {help}"));
        text::shortened(&format!("{}{}", self.finding.message, help.unwrap_or_default()), 1000)
    }

    /// The related places and the jobs, a line for each.
    pub fn details(&self) -> Vec<String> {
        let related = self.related.iter().map(|(location, message)| location.after(message));
        related.chain(text::in_jobs(&self.finding.jobs)).collect()
    }
}

impl ListedMention {
    fn new(locator: Locator, mention: &JudgedMention) -> Self {
        Self {
            location: locator.locate(mention.standing.span),
            tool: mention.tool,
            flag: locator.mask(&mention.flag),
            project: mention.project.as_ref().map(|project| locator.path(project)),
            reason: mention.reason.as_ref().map(|reason| locator.mask(reason)),
        }
    }
}

impl ListedCommand {
    fn new(locator: Locator, command: Command) -> Self {
        let names: IndexSet<_> = command.jobs.values().filter(|name| !name.is_empty()).collect();
        // What a skipped command lacks says it all.
        let is_skipped = command.coverage == Coverage::Skipped;
        let shown = if is_skipped { 1 } else { command.reasons.len() };
        let reasons = command.reasons.iter().take(shown).map(|reason| locator.mask(reason));
        let text = command.invocation.map(|it| text::command_line(locator.sources, &it));
        Self {
            location: locator.locate(command.span),
            tool: command.tool,
            text: text.unwrap_or_default(),
            project: command.project.map(|project| locator.path(&project)),
            jobs: names.into_iter().map(|name| locator.mask(name)).collect(),
            job_ids: command.jobs.keys().map(|id| locator.job_id(id)).collect(),
            coverage: command.coverage,
            reasons: text::distinct(reasons),
            is_stored: command.is_stored,
        }
    }
}
