//! Flags that a workflow writes where nothing reads them, as in a matrix key, a variable or an
//! input, and values that it reads where nothing writes them.

use super::local_path;
use crate::hosts::ci::{actions, load};
use crate::languages::ways::Way;
use crate::model::{BadValue, Fault, Flaw, Related, nearest};
use crate::project::Project;
use crate::source::{Text, is_name_character, pattern};
use crate::syntax::yaml::Node;

pub fn faults(project: &Project, workflow: &Node, way: &Way) -> Vec<Fault> {
    let jobs: Vec<_> = workflow.entries_of("jobs").iter().map(|(_, job)| job).collect();
    let mut faults = unread_variables(project, workflow, workflow, &jobs);
    for job in jobs {
        // A composite action sees the matrix of its caller.
        let action_of = |step: &Node| {
            let folder = local_path(project, step.str_of("uses"), way)?;
            load(project, &actions::definition(project, &folder)?)
        };
        let mut used = job.items_of("steps").iter().filter_map(action_of);
        if let Some(matrix) = job.at(&["strategy", "matrix"])
            && !takes_whole_matrix(job)
            && !used.any(|action| action.any_text(&|text| text.contains("matrix.")))
        {
            unread_keys(matrix, job, &mut faults);
        }
        faults.extend(undefined_keys(project, job));
        for owner in std::iter::once(job).chain(job.items_of("steps")) {
            faults.extend(unread_variables(project, workflow, owner, &[job]));
            faults.extend(unknown_inputs(project, owner, way).unwrap_or_default());
        }
    }
    faults
}

/// The first flag of a value that consists of a build's flags.
fn first_flag(value: &Node) -> Option<Text> {
    let text = value.text().or_else(|| value.items().first()?.text())?;
    let flag = pattern!(r"(?-u)^\s*(-D ?[A-Za-z]\w*)[:=]|^\s*(--config)[= ]").captures(text)?;
    Some(text.part(flag.get(1).or(flag.get(2))?.as_str()))
}

fn never_arrives(flag: &Text, key: &Node, reason: String) -> Fault {
    let fault = Fault::in_text(Flaw::Ineffective, flag).named(flag).tolerated().because(reason);
    fault.with(Related::Lost, key.span())
}

/// Whether the word stands in a text or key, in any case.
fn spells(node: &Node, word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    node.any_text(&|text| {
        let text = text.to_ascii_lowercase();
        text.match_indices(&word)
            .any(|(start, _)| !text[start + word.len()..].starts_with(is_name_character))
    })
}

fn takes_whole_matrix(job: &Node) -> bool {
    let whole = pattern!(r"(?i-u)tojson\(\s*matrix|matrix[\w.-]*(\[|\.\*)|\{\{\s*matrix\s*\}\}");
    job.any_text(&|text| whole.is_match(text))
}

fn unread_keys(part: &Node, job: &Node, faults: &mut Vec<Fault>) {
    part.items().iter().for_each(|item| unread_keys(item, job, faults));
    for (key, value) in part.entries().iter().filter(|(key, _)| key.as_str() != "exclude") {
        let name = key.as_str();
        let Some(flag) = first_flag(value) else {
            // A map may be handed on whole, as the variables of a job.
            if !(value.is_map() && name.to_ascii_lowercase().contains("env")
                || job.get("env").is_some_and(|it| !it.is_map()))
            {
                unread_keys(value, job, faults);
            }
            continue;
        };
        if !spells(job, &format!(".{name}")) {
            let fault =
                never_arrives(&flag, key, format!("the job never reads the matrix key `{name}`"));
            faults.push(fault.remedy(format!(
                "pass `{name}` to the build, or give it the name that the job reads"
            )));
        }
    }
}

/// The flags whose value is a matrix key that no leg has, and so always empty.
fn undefined_keys(project: &Project, job: &Node) -> Vec<Fault> {
    let matrix = job.at(&["strategy", "matrix"]);
    let is_computed = |part: &Node| part.text().is_some_and(|it| it.contains("${{"));
    let has_unknown_keys = |matrix: &Node| {
        let mut parts = matrix.entries().iter().flat_map(|(_, it)| it.items().iter().chain([it]));
        is_computed(matrix) || parts.any(is_computed)
    };
    if matrix.is_some_and(has_unknown_keys) || job.get("strategy").is_some_and(is_computed) {
        return Vec::new();
    }
    let mut keys = Vec::new();
    matrix.into_iter().for_each(|it| collect_keys(it, &mut keys));
    let valued = pattern!(
        r#"(?-u)\B(-D ?\w*[A-Z]{2}\w*)(?::\w+)?=("?)\$\{\{ *matrix\.(?:[\w-]+\.)*([\w-]+) *\}\}("?)(?:\s|$)"#
    );
    // A step from an anchor serves another job too.
    let is_own = |script: &&Text| {
        project.tools.are_hinted_in(script)
            && script.span().is_some_and(|it| job.span().contains(it))
    };
    let scripts = job.items_of("steps").iter().filter_map(|step| step.get("run")?.text());
    let mut faults = Vec::new();
    for script in scripts.filter(is_own) {
        let lines = script.lines().filter_map(|line| line.split('#').next());
        for parts in lines.flat_map(|line| valued.captures_iter(line)) {
            let (_, [flag, opening, key, closing]) = parts.extract();
            if opening == closing && keys.iter().all(|known| !known.eq_ignore_ascii_case(key)) {
                let fault = Fault::new(BadValue::Missing(1), script.part(key).span(), flag);
                let fault = fault.because(format!("no leg of the job has the matrix key `{key}`"));
                let remedy = match nearest(key, keys.iter().copied()) {
                    Some(meant) => format!("did you mean the key `{meant}`?"),
                    None => {
                        "add the key to the matrix, or write the value that is meant".to_owned()
                    }
                };
                faults.push(fault.named(flag).tolerated().remedy(remedy));
            }
        }
    }
    faults
}

fn collect_keys<'a>(part: &'a Node, keys: &mut Vec<&'a str>) {
    part.items().iter().for_each(|item| collect_keys(item, keys));
    for (key, value) in part.entries() {
        keys.push(key.as_str());
        collect_keys(value, keys);
    }
}

/// Any program may read a variable, so the jobs must show that none does.
fn unread_variables(
    project: &Project,
    workflow: &Node,
    owner: &Node,
    jobs: &[&Node],
) -> Vec<Fault> {
    let file = project.sources.get(workflow.span().file);
    let steps = || jobs.iter().flat_map(|job| job.items_of("steps"));
    let judge = |(key, value): &(Node, Node)| {
        let (name, flag) = (key.as_str(), first_flag(value)?);
        let is_for_compiler =
            name.ends_with("FLAGS") && !project.tools.are_hinted_in(name) || name.len() < 5;
        let is_set_or_read = |word: &str| file.text.matches(word).count();
        if is_for_compiler
            || project.tools.package_settings().any(|setting| name.contains(setting))
            || is_set_or_read(name) > file.text.matches(&format!("{name}:")).count()
        {
            return None;
        }
        // A step reads a namesake that nothing sets.
        let scripts = steps().map(|step| step.str_of("run"));
        let reads =
            scripts.flat_map(|it| pattern!(r"(?-u)(?:\$\{?|env[.:])(\w+)").captures_iter(it));
        let mut reads = reads.filter_map(|found| Some(found.get(1)?.as_str()));
        let stem = name.get(..name.rfind('_').map_or(name.len(), |at| at + 3))?;
        let namesake = reads.find(|read| {
            let is_set = [":", "="].iter().any(|sign| file.text.contains(&format!("{read}{sign}")));
            !is_set && (read.starts_with(stem) || nearest(name, [*read]).is_some())
        });
        let is_closed =
            steps().next().is_some() && steps().all(|step| runs_only_tools(project, step));
        let is_unread = (namesake.is_some() || is_closed)
            && project.files_spelling(name).iter().all(|other| *other == file.path);
        let remedy = match namesake {
            Some(read) => format!("the steps read `{read}`: give the two one name"),
            None => format!("pass `${name}` to the build"),
        };
        let reason = format!("nothing reads the variable `{name}`");
        is_unread.then(|| never_arrives(&flag, key, reason).remedy(remedy))
    };
    owner.entries_of("env").iter().filter_map(judge).collect()
}

fn runs_only_tools(project: &Project, step: &Node) -> bool {
    let script = step.str_of("run").replace("\\\n", " ");
    let mut programs =
        script.split(['\n', ';', '&', '|']).filter_map(|it| it.split_whitespace().next());
    let is_plain =
        |it: &str| ["cd", "mkdir"].contains(&it) || project.tools.of_program(it).is_some();
    step.get("uses").is_none_or(|it| it.as_str().starts_with("actions/")) && programs.all(is_plain)
}

/// The flags that a step or job gives to an input which the action or workflow lacks.
fn unknown_inputs(project: &Project, caller: &Node, way: &Way) -> Option<Vec<Fault>> {
    let uses = Some(caller.str_of("uses")).filter(|uses| uses.starts_with("./"))?;
    let target = local_path(project, uses, way)?;
    let called =
        load(project, actions::definition(project, &target).as_deref().unwrap_or(&target))?;
    let is_action = called.get("runs").is_some();
    let owner = if is_action {
        called.at(&["runs", "steps"]).map(|_| &called)
    } else {
        called.at(&["on", "workflow_call"])
    };
    let declared = owner?.entries_of("inputs");
    let judge = |(key, value): &(Node, Node)| {
        let name = key.as_str();
        let names = || declared.iter().map(|(name, _)| name.as_str());
        let holds_flags = first_flag(value).is_some() || value.as_str().starts_with("--");
        // An action sees an input that it has not declared.
        if !holds_flags
            || names().any(|known| known.eq_ignore_ascii_case(name))
            || is_action && spells(&called, &format!("inputs.{name}"))
        {
            return None;
        }
        let meant = nearest(name, names())
            .or_else(|| names().find(|known| known.contains(name) || name.contains(known)));
        let flaw = Flaw::Unknown { role: "an input", owner: format!("`{uses}`") };
        let fault =
            Fault::new(flaw, key.span(), name).named(name).meant(meant, key.text()?.exact_span());
        Some(match is_action {
            true => fault.tolerated().because("its flags never reach the build"),
            false => fault.because("GitHub refuses the workflow"),
        })
    };
    Some(caller.entries_of("with").iter().filter_map(judge).collect())
}
