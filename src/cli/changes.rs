//! What needs an earlier revision: `flaglint diff` and `check --since`.

use std::sync::Arc;

use super::arguments::{CheckArguments, DiffArguments, DiffFormat, Input};
use super::session::{self, Session};
use super::{Failure, Status, output};
use crate::config::Config;
use crate::filter::{self, since::EarlierFindings};
use crate::graph::{Declarer, Problem, Target};
use crate::project::{Project, Store, Worth};
use crate::queries::{diff, retired};
use crate::report::Locator;
use crate::report::changes::{self, Sides, Style};
use crate::rules;
use crate::source::{Basis, Sources};
use crate::workspace::{Likeness, Revision};

pub fn diff(arguments: &DiffArguments) -> Result<Status, Failure> {
    let (name, input) = (&arguments.revision, Input::default());
    let session = session::open_one(None, &input)?;
    let (opened, settings) = Basis::record(|| open(session, name, &input));
    let (before, revision) = opened?;
    let likeness = Likeness::new(&revision);
    let holds_before = |basis: &Basis| likeness.holds_for(&settings) && likeness.holds_for(basis);
    let mut diff = diff::diff([&*before, &session.project], &holds_before);
    diff.problems.extend(unfetched(&revision));
    let sides =
        Sides([Locator { sources: &before.sources, ..session.locator() }, session.locator()]);
    output::print(|out| match arguments.format {
        DiffFormat::Pretty => changes::write_diff(out, sides, &diff, name, Style::Terminal),
        DiffFormat::Markdown => changes::write_diff(out, sides, &diff, name, Style::Markdown),
        DiffFormat::Json => changes::write_diff_json(out, sides, &diff),
    })?;
    Ok(Status::Clean)
}

/// Tells the session which findings a revision has, and which of its options are gone.
pub fn look_back(
    session: &mut Session,
    name: &str,
    arguments: &CheckArguments,
) -> Result<(), Failure> {
    let (before, revision) = open(session, name, &arguments.input)?;
    before.config.choose_rules(&arguments.select, &arguments.ignore);
    let before = &*before;
    note_retired(session, before, name);
    let Session { project, scope, target, .. } = &*session;
    // A file that is gone may have been renamed to one that is asked about.
    let is_wanted = |file: &&String| {
        (scope.covers(file) || !project.sources.is_file(file))
            && scope.exclusion(&before.config, file).is_none()
    };
    let target = match target {
        Target::Files { named, .. } => {
            let walked = before.sources.files.all().iter().filter(is_wanted);
            Target::Files {
                named: named.iter().filter(|it| before.sources.is_file(it)).cloned().collect(),
                walked: walked.filter(|it| !named.contains(it)).cloned().collect(),
            }
        }
        command => command.clone(),
    };
    let mut report = rules::check(before, &target);
    filter::apply(before, scope, &mut report);
    output::report_problems(&session.locator().problems(unfetched(&revision)));
    session.earlier = EarlierFindings::new(&before.sources, &report.findings);
    Ok(())
}

/// Tells the session which options the next commit removes. It hides no finding.
pub fn look_at_head(session: &mut Session, input: &Input) {
    match open(session, "HEAD", input) {
        Ok((_, head)) if declares_alike(session, &head) => {}
        Ok((before, _)) => note_retired(session, before, "HEAD"),
        Err(_) if !session.workspace.has_history() => {}
        Err(cause) => {
            output::tell(&Failure::from(format!("removed options may go unnoticed: {cause}")).0);
        }
    }
}

/// Whether a revision agrees with the tree in all that the options are learnt from. The cache
/// remembers what that is, so that most commits need not learn them at all.
fn declares_alike(Session { cache, project, .. }: &Session, revision: &Revision) -> bool {
    const KEY: &str = "/declarations";
    cache.as_ref().is_some_and(|cache| {
        if cache.get(KEY).is_none() {
            cache.put(KEY, Vec::new(), Basis::record(|| Declarer::all(project)).1, Worth::Much);
        }
        cache.holds_among(KEY, revision)
    })
}

fn note_retired(session: &mut Session, before: &Project, name: &str) {
    let [then, now] = [before, &session.project].map(Declarer::all);
    session.project.retired = retired::between(&then, &now, name);
    // Any result may turn on them, and no basis tells.
    if !session.project.retired.is_empty() {
        session.cache = None;
    }
}

/// The project as a revision has it. Like a session, it is never dropped.
fn open(
    session: &Session,
    name: &str,
    input: &Input,
) -> Result<(&'static mut Project, Arc<Revision>), String> {
    let failure = |cause: String| format!("cannot read revision `{name}`: {cause}");
    let revision = Arc::new(Revision::open(session.workspace.clone(), name).map_err(failure)?);
    let sources = Sources::new(revision.clone());
    // The change may be the one that mends the configuration.
    let config = match Config::load(&sources) {
        Ok(config) => session::with_flags(config, input),
        Err(_) => session.project.config.clone(),
    };
    let project = Project::new(sources, config, session.project.tools).map_err(failure)?;
    Ok((Box::leak(Box::new(project)), revision))
}

fn unfetched(revision: &Revision) -> Vec<Problem> {
    let message = "was not compared: this clone lacks its earlier content, which a checkout of \
        that revision fetches";
    let problem = |path| Problem { path, line: None, message: message.to_owned(), fatal: false };
    revision.unfetched().into_iter().map(problem).collect()
}
