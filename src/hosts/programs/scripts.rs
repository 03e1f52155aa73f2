//! Scripts that a command calls: files of the repository, `bash -c`, and standard input.

use super::options::Options;
use super::{Call, is_among, pins};
use crate::languages::script;
use crate::languages::shell::{self, Scope, as_code};
use crate::languages::texts::{concatenate, join_words};
use crate::languages::ways::definitions::Functions;
use crate::languages::ways::merge::retire_detours;
use crate::languages::ways::way::Status;
use crate::languages::ways::{self, Dialect, Flow, Way, enter_call};
use crate::model::{Medium, Place, Step, Tool, Word};
use crate::project::Project;
use crate::source::{AbsolutePath, Span, Text, TreePath, path};

/// Whether the program is a script that can be followed.
pub(super) fn is_script(call: Call, way: &Way) -> bool {
    let has_folder = call.program.contains(['/', '\\']);
    let may_be_script = Dialect::of_extension(call.name).is_some()
        || (has_folder && path::extension(call.name).is_empty());
    may_be_script
        && (way.written_text(call.program).is_some()
            || find(call.project, call.program, way).is_some_and(|(_, dialect)| dialect.is_some()))
}

/// The tool whose script the program is, unless the project has written that itself.
pub(super) fn writer(call: Call, way: &Way) -> Option<Tool> {
    let tool = ways::signs::script_tool(call.project, call.name)?;
    let has_flags = call.arguments.first().is_some_and(|first| first.starts_with("--"));
    let script = find(call.project, call.program, way);
    let script = script.and_then(|(tree_path, _)| call.project.sources.load(&tree_path).ok());
    let is_tools = script.is_none_or(|script| call.project.tools.have_written(&script.text));
    // `Configure` is another program, and a bare word may be a function's name.
    let is_named = call.program.ends_with(call.name) && (call.program.contains('/') || has_flags);
    (is_tools && is_named && way.written_text(call.program).is_none()).then_some(tool)
}

pub(super) fn run(call: Call, way: Way) -> Vec<Way> {
    run_file(call.project, call.program, None, call.arguments, way)
}

/// `bash`, `pwsh`, `cmd`, `su` and `nix-shell`.
pub(super) fn interpreter(call: Call, mut way: Way) -> Vec<Way> {
    let arguments = call.arguments;
    let after = |switches: &str| {
        let at =
            arguments.iter().position(|word| is_among(&word.to_ascii_lowercase(), switches))?;
        Some(&arguments[at + 1..])
    };
    let inline = |dialect, code: Text, arguments: &[Word], way: Way| {
        in_new_process(way, arguments, None, |way| {
            script::run(call.project, dialect, &as_code(code), vec![way])
        })
    };
    let (dialect, file_and_arguments) = match call.name {
        "cmd" if let Some(code) = after("/c //c /k") => {
            // One word is a whole command. Of several, cmd still sees the quotes.
            let requote =
                |word: &Word| match code.len() > 1 && word.contains(' ') && !word.contains('"') {
                    true => concatenate([call.computed("\""), word.clone(), call.computed("\"")]),
                    false => word.clone(),
                };
            let words: Vec<_> =
                code.iter().take(1).cloned().chain(code.iter().skip(1).map(requote)).collect();
            return inline(Dialect::Batch, join_words(&words, call.span), &[], way);
        }
        "su" | "nix-shell" if let Some([code, ..]) = after("-c --command --run") => {
            return inline(Dialect::Shell, code.clone(), &[], way);
        }
        "cmd" | "su" | "nix-shell" => (Dialect::Shell, &[][..]),
        "pwsh" | "powershell" => match after("-c -command") {
            Some(code) => {
                return inline(Dialect::PowerShell, join_words(code, call.span), &[], way);
            }
            None => (
                Dialect::PowerShell,
                &arguments[arguments.iter().take_while(|word| !word.ends_with(".ps1")).count()..],
            ),
        },
        _ => {
            let (options, mut rest) = Options::leading(arguments, "-o -O --rcfile");
            let mut has_code = options.has_letter('c');
            // `-euo pipefail`.
            if rest.first().is_some_and(|word| word.as_str() == "pipefail") {
                let (more, after) = Options::leading(&rest[1..], "-o -O");
                (has_code, rest) = (has_code || more.has_letter('c'), after);
            }
            match (rest, way.streams.input.clone()) {
                // A log may have lost the script's quotes.
                ([code, ..], _)
                    if has_code && way.context.medium == Medium::Log && !code.contains(' ') =>
                {
                    return inline(Dialect::Shell, join_words(rest, call.span), &[], way);
                }
                ([code, after @ ..], _) if has_code => {
                    return inline(
                        Dialect::Shell,
                        code.clone(),
                        after.get(1..).unwrap_or_default(),
                        way,
                    );
                }
                (_, Some(code)) if rest.is_empty() || options.has_letter('s') => {
                    way.streams.input = None;
                    return inline(Dialect::Shell, Text::clone(&code), rest, way);
                }
                _ if options.has("--version -n") => return vec![way],
                _ => (Dialect::Shell, rest),
            }
        }
    };
    match file_and_arguments.split_first() {
        Some((program, arguments))
            if writer(
                Call { program, name: path::file_name(program), arguments, ..call },
                &way,
            )
            .is_some() =>
        {
            call.forward(file_and_arguments, way)
        }
        Some((file, arguments)) => run_file(call.project, file, Some(dialect), arguments, way),
        None => unfollowed(call.span, way),
    }
}

/// `source`. A file that is not in the tree is taken to leave the script's variables alone,
/// unless it is one of settings.
pub fn source(project: &Project, words: &[Word], span: Span, mut way: Way) -> Vec<Way> {
    way.status = Status::LikelySuccess;
    let Some((name, arguments)) = words.split_first() else { return vec![way] };
    if path::file_name(name) == "activate" {
        pins::activate(arguments.first().unwrap_or(name), &mut way);
    }
    let written = way.written_text(name);
    let file =
        find(project, name, &way).and_then(|(tree_path, _)| project.sources.load(&tree_path).ok());
    let is_settings = is_among(path::extension(name), "env conf cfg") || name.ends_with("/.env");
    if written.is_none() && file.is_none() && is_settings {
        way.forget_plain_values();
    }
    if (written.is_none() && file.is_none()) || !enter_call(&mut way, span) {
        return vec![way];
    }
    let outer = (!arguments.is_empty())
        .then(|| std::mem::replace(&mut way.process.arguments, arguments.into()));
    let mut ways = match (written, file) {
        (None, Some(file)) => shell::run_file(project, &file, Scope::Shared, way),
        (text, _) => {
            shell::run(project, &as_code(text.unwrap_or_default()), Scope::Shared, vec![way])
        }
    };
    for way in &mut ways {
        way.process.callers.pop();
        way.process.arguments = outer.clone().unwrap_or(way.process.arguments.clone());
        if way.flow == Flow::Returned {
            way.flow = Flow::Running;
        }
    }
    ways
}

fn run_file(
    project: &Project,
    name: &Word,
    dialect: Option<Dialect>,
    arguments: &[Word],
    mut way: Way,
) -> Vec<Way> {
    if let Some(code) = way.written_text(name) {
        return in_new_process(way, arguments, None, |way| {
            shell::run(project, &as_code(code), Scope::Own, vec![way])
        });
    }
    let found = find(project, name, &way).and_then(|(tree_path, own)| {
        Some((project.sources.load(&tree_path).ok()?, dialect.or(own)?))
    });
    let Some((file, dialect)) = found else {
        return match name.span() {
            Some(span) => unfollowed(span, way),
            None => vec![way],
        };
    };
    way.settle_on(name, &file.path);
    // What it writes for the CI runner or for a tool reaches later commands.
    let leaves_settings = file.text.contains("##vso[")
        || project.tools.have_settings_in(&file.text)
        || ways::sets_job_variables(project, &file);

    if !(leaves_settings
        || ways::reach::may_reach_build(project, &file)
        || arguments.iter().any(|word| ways::names_build_program(project, word)))
    {
        return unfollowed(file.span(0..0), way);
    }
    // A container sees the project only where it is mounted.
    let is_there = |at: &AbsolutePath| matches!(way.context.locate(at), Place::Tree(_));
    let usual = AbsolutePath::of_tree(&file.path);
    let mounted = way.context.absolute(name).filter(|at| !is_there(&usual) && is_there(at));
    in_new_process(way, arguments, Some(mounted.unwrap_or(usual)), |way| match dialect {
        Dialect::Shell => shell::run_file(project, &file, Scope::Own, way),
        _ => script::run(project, dialect, &Text::whole_file(&file), vec![way]),
    })
}

/// A log shows what its scripts ran, so they are not read again.
fn find(project: &Project, name: &str, way: &Way) -> Option<(TreePath, Option<Dialect>)> {
    if way.context.medium == Medium::Log {
        return None;
    }
    let tree_path = way.find_file(project, name).or_else(|| way.recognise_file(project, name))?;
    let dialect = Dialect::of_file(project, &tree_path);
    Some((tree_path, dialect))
}

fn unfollowed(span: Span, mut way: Way) -> Vec<Way> {
    way.push(Step::Opaque);
    way.print(&Text::unknown_words(span));
    vec![way]
}

fn in_new_process(
    way: Way,
    arguments: &[Word],
    script: Option<AbsolutePath>,
    run: impl FnOnce(Way) -> Vec<Way>,
) -> Vec<Way> {
    let is_file = script.is_some();
    let mut ways = way.in_child_process(|mut way| {
        let inherited = way.process.variables.exported();
        let all = std::mem::replace(&mut way.process.variables, inherited);
        way.choices
            .assumptions
            .retain(|it| all.get(&it.subject).is_none_or(|variable| variable.exported));
        way.forget_assumptions_on_arguments();
        way.process.functions = Functions::default();
        way.process.relevance = None;
        way.process.directory_stack.clear();
        way.process.arguments = arguments.into();
        way.process.script = script;
        run(way)
    });
    if is_file {
        retire_detours(&mut ways);
    }
    ways
}
