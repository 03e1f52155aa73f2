//! `flaglint options`.

use super::arguments::{Input, OptionsArguments, OptionsFormat};
use super::{Failure, Status, output, session};
use crate::graph::{self, Declarer};
use crate::project::Project;
use crate::report::options::{self, Declarations};
use crate::schema::driver;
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
    for option in &mut options {
        let mask =
            |text: &mut String| *text = project.sources.secrets.mask_value(&option.dest, text);
        match &mut option.default {
            Some(driver::Literal::Text(text)) => mask(text),
            Some(driver::Literal::List(entries)) => entries.iter_mut().for_each(mask),
            _ => {}
        }
    }
    let schema = driver::export(script, &options).map_err(|cause| format!("{script}: {cause}"))?;
    output::print(|out| out.write_all(schema.as_bytes()))?;
    Ok(Status::Clean)
}

fn declarations(Declarer { file, tool, options }: Declarer) -> Declarations {
    Declarations { path: file, tool, options, references: Default::default(), accepted: None }
}
