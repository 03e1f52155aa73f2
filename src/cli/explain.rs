//! `flaglint explain`.

use super::arguments::ExplainArguments;
use super::{Status, output, session};
use crate::analysis;
use crate::report::{Outcome, explanation};

pub fn explain(arguments: &ExplainArguments) -> Result<Status, String> {
    let [session] = session::open(arguments.place.as_slice(), &arguments.input)? else {
        return Err("explain takes one file".to_owned());
    };
    let (jobs, problems) = analysis::explain(&session.project, &session.target);
    let commands = explanation::explanations(&jobs, &|_| true);
    output::print(|out| explanation::write_json(out, session.locator(), &commands))?;
    let mut outcome = Outcome::default();
    outcome.add_problems(session.locator(), problems);
    Ok(output::report_problems(&outcome.problems))
}
