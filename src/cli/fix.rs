//! `flaglint check --fix`, `--diff` and `--add-ignore`.

use super::arguments::CheckArguments;
use super::session::Session;
use super::{Failure, Status, check, output};
use crate::filter::{self, baseline::Baseline};
use crate::fix::{Fixed, Fixer};
use crate::graph::Problem;
use crate::model::Finding;
use crate::project::Project;
use crate::report::{Outcome, patch, text};
use crate::rules;
use crate::source::Files;

/// Fixes the files on disk.
pub fn apply(
    session: &mut Session,
    baseline: &Baseline,
    arguments: &CheckArguments,
    outcome: &mut Outcome,
) {
    let (fixed, mut problems) = fix_in_memory(session, baseline, arguments);
    for (path, change) in &fixed.changes {
        match session.workspace.save(path, &change.before) {
            Ok(()) if arguments.add_ignore => outcome.comments_added += change.fixes,
            Ok(()) => outcome.fixed += change.fixes,
            Err(reason) => problems.push(Problem { fatal: true, ..refusal(path, &reason) }),
        }
        session.workspace.remove_overlay(path);
    }
    session.project.forget(&Vec::from_iter(fixed.changes.keys().map(String::as_str)));
    outcome.problems.extend(session.locator().problems(problems));
}

/// Prints what `apply` would change.
pub fn show(sessions: &mut [Session], arguments: &CheckArguments) -> Result<Status, Failure> {
    let (mut status, mut count) = (Status::Clean, 0);
    for session in sessions {
        let baseline = check::load_baseline(session, arguments)?;
        let (fixed, mut problems) = fix_in_memory(session, &baseline, arguments);
        problems.extend(rules::check(&session.project, &session.target).problems);
        let locator = session.locator();
        status = status.max(output::report_problems(&locator.problems(problems)));
        for (path, change) in &fixed.changes {
            let start = if session.workspace.has_byte_order_mark(path) { "\u{feff}" } else { "" };
            output::print(|out| patch::write(out, locator, path, start, change))?;
            count += change.fixes;
        }
    }
    output::tell(&format!("Would apply {}.", text::count(count, "fix")));
    Ok(status.max(if count > 0 { Status::Findings } else { Status::Clean }))
}

fn fix_in_memory(
    session: &mut Session,
    baseline: &Baseline,
    arguments: &CheckArguments,
) -> (Fixed, Vec<Problem>) {
    let Session { workspace, project, target, scope, earlier, .. } = session;
    let findings = |project: &Project| {
        let mut report = rules::check(project, target);
        filter::apply(project, scope, &mut report);
        earlier.hide(&project.sources, &mut report.findings);
        baseline.hide(&project.sources, &mut report.findings);
        report.findings
    };
    let stage = |path: &str, text: &str| workspace.stage(path, text);
    let mut fixer = Fixer { project, stage: &stage };
    let fixed = if arguments.add_ignore {
        let found = findings(fixer.project);
        fixer.suppress(&found)
    } else {
        fixer.run(&findings, arguments.unsafe_fixes)
    };
    let problems = fixed.refusals.iter().map(|(path, reason)| refusal(path, reason)).collect();
    (fixed, problems)
}

/// Settles which of the findings are fixable, as `apply` would.
pub fn review(session: &mut Session, findings: &mut [Finding]) {
    let Session { workspace, project, cache, .. } = session;
    let stage = |path: &str, text: &str| workspace.stage(path, text);
    Fixer { project, stage: &stage }.review_with(findings, cache.as_ref().map(|it| it as _));
}

fn refusal(path: &str, reason: &str) -> Problem {
    let message = format!("cannot be fixed: {reason}");
    Problem { path: path.to_owned(), line: None, message, fatal: false }
}
