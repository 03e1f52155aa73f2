//! `flaglint options`.

use super::arguments::{Input, OptionsArguments, OptionsFormat};
use super::{Failure, Status, output, session};
use crate::graph::{self, Declarer};
use crate::project::Project;
use crate::report::options::{self, Declarations};
use crate::schema::driver;
use crate::source::mask_by_look;
use crate::tools;

pub fn options(arguments: &OptionsArguments) -> Result<Status, Failure> {
    let session = session::open_one(arguments.path.as_ref(), &Input::default())?;
    let (project, locator) = (&session.project, session.locator());
    let [named, walked] = session.readable_files()?;
    let write = match arguments.format {
        OptionsFormat::Pretty => options::write_pretty,
        OptionsFormat::Json => options::write_json,
        OptionsFormat::Schema => return export(project, named),
    };
    let mut all = Vec::new();
    for file in named {
        let kinds = "a project's top build file, a driver or a Bazel rc file";
        let unknown = || format!("{}: it is not {kinds}", locator.path(file));
        all.push(declarations(Declarer::of(project, file).ok_or_else(unknown)?));
    }
    let learnt = Declarer::among(project, walked).into_iter().map(declarations);
    all.extend(learnt.filter(|declarations| !declarations.options.is_empty()));
    if matches!(arguments.format, OptionsFormat::Json) {
        for declarations in &mut all {
            declarations.references = graph::references(project, &declarations.path);
            declarations.accepted = tools::accepted(project, &declarations.path);
        }
    }
    output::print(|out| write(out, locator, &all))?;
    Ok(Status::Clean)
}

fn export(project: &Project, named: &[String]) -> Result<Status, Failure> {
    let [script] = named else {
        return Err("`--format schema` takes the path of one Python driver".to_owned().into());
    };
    let mut options = tools::exported_options(project, script)
        .ok_or_else(|| format!("{script}: no argparse parser was found"))?;
    let secrets = &project.sources.secrets;
    for option in &mut options {
        let mask = |text: &mut String| *text = secrets.mask_value(&option.dest, text);
        for value in option.default.iter_mut().chain(&mut option.constant) {
            match value {
                driver::Literal::Text(text) => mask(text),
                driver::Literal::List(entries) => entries.iter_mut().for_each(mask),
                driver::Literal::Bool(_) | driver::Literal::Integer(_) => {}
            }
        }
        // With a masked choice, the schema would refuse the true one.
        if option.choices.iter().any(|choice| mask_by_look(choice) != *choice) {
            option.choices.clear();
        }
    }
    let schema = driver::export(script, &options).map_err(|cause| format!("{script}: {cause}"))?;
    output::print(|out| out.write_all(schema.as_bytes()))?;
    Ok(Status::Clean)
}

fn declarations(Declarer { file, tool, options }: Declarer) -> Declarations {
    Declarations { path: file, tool, options, references: Default::default(), accepted: None }
}
