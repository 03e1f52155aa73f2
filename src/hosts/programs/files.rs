//! Programs that use, move and fetch files, and native build tools.

use std::sync::Arc;

use super::options::Options;
use super::{Call, is_own_name, pins};
use crate::hosts::artifacts::{self, artifact_named};
use crate::languages::ways::Way;
use crate::model::{Artifact, Medium, Need, Place, Severity, Step, Word};
use crate::source::{Text, TreePath, UNKNOWN_WORDS, has_unknown, path, pattern};

pub(super) fn run(call: Call, way: &mut Way) -> bool {
    // A script that hides a program's complaints allows for them.
    let script = call.project.sources.get(call.span.file);
    let line = script.text.get(call.span.start as usize..).and_then(|rest| rest.lines().next());
    let is_quiet = line.is_some_and(|it| it.contains("2>/dev/null") || it.contains("2> /dev/null"));
    let was_tolerant = way.is_tolerant;
    way.is_tolerant |= is_quiet;
    let is_known = run_program(call, way);
    way.is_tolerant = was_tolerant;
    is_known
}

fn run_program(call: Call, way: &mut Way) -> bool {
    match call.name {
        "cp" | "copy" | "copy-item" | "xcopy" | "install" | "rsync" | "scp" => {
            copy(call, "copies", way)
        }
        "mv" | "move" | "move-item" => copy(call, "moves", way),
        "ln" => {
            Options::anywhere(call.arguments, "")
                .operands
                .last()
                .inspect(|link| overwrite(call, link, None, way));
            way.push(Step::Opaque);
        }
        "ls" | "dir" | "get-childitem" => use_all(call.arguments, "lists", way),
        "file" | "ldd" | "nm" | "objdump" | "otool" | "readelf" | "stat" | "strip" => {
            use_all(call.arguments, "reads", way)
        }
        "rm" | "rmdir" | "rd" | "del" | "remove-item" => {
            operands(call).iter().for_each(|removed| way.remove_path(removed))
        }
        "touch" => {
            operands(call).iter().for_each(|file| way.write_file(file, &Text::default(), true))
        }
        "sed" | "perl"
            if call
                .arguments
                .iter()
                .any(|word| word.starts_with("-i") || word.starts_with("-pi")) =>
        {
            call.arguments.iter().for_each(|file| overwrite(call, file, None, way));
        }
        "sed" => {}
        "curl" | "wget" => download(call, way),
        "tar" if is_packing(call) => {
            // Its files are relative to the folder after `-C`.
            if !call
                .arguments
                .iter()
                .any(|word| word.starts_with("-C") || word.starts_with("--dir"))
            {
                let packed = Options::anywhere(call.arguments, "--exclude").operands;
                use_all(&packed.into_iter().cloned().collect::<Vec<_>>(), "packs", way);
            }
        }
        "tar" | "unzip" => unpack(call, way),
        "gh" | "aws" | "gsutil" => return upload(call, way),
        "make" | "gmake" | "mingw32-make" | "ninja" | "nmake" if !call.only_asks() => {
            native_build(call, way)
        }
        _ => return false,
    }
    true
}

/// Notes the artifacts that the words name. Where a script allows for their absence, or a reader
/// picks among commands, nothing is expected.
pub(super) fn use_all(words: &[Word], verb: &'static str, way: &mut Way) {
    if way.is_tolerant || way.context.expected_to_fail || way.context.medium == Medium::Docs {
        // The script doubts the artifact itself, and may use it only once it has found it.
        if words.iter().any(|word| artifacts::need(way, word, verb, Severity::Error).is_some()) {
            way.push(Step::Opaque);
        }
        return;
    }
    for word in words.iter().filter(|word| !word.starts_with('-')) {
        if let Some(need) = artifacts::need(way, word, verb, Severity::Error) {
            way.push(Step::Needs(Arc::new(need)));
        }
    }
}

/// A program in a build folder is a target of its name. Says nothing after an unknown step.
pub(super) fn run_built(call: Call, way: &mut Way) {
    let folder = path::before_file_name(call.program);
    let is_certain = !way.is_tolerant
        && !way.context.expected_to_fail
        && way.context.medium == Medium::Script
        && matches!(way.steps().next(), Some(Step::Run(_) | Step::Needs(_)));
    if is_certain && !folder.is_empty() && !has_unknown(call.program) && !call.name.contains('.') {
        let name = path::file_name(call.program).trim_end_matches(".exe");
        let need = artifacts::folder_of(way, folder).map(|folder| Need {
            artifact: Artifact::Target(name.to_owned()),
            folder: Some(folder),
            span: call.program.span().unwrap_or(call.span),
            verb: "runs",
            severity: Severity::Error,
        });
        need.into_iter().for_each(|need| way.push(Step::Needs(Arc::new(need))));
    }
}

/// The operands, without switches such as `/Y`.
fn operands(call: Call<'_>) -> Vec<&Word> {
    let mut operands = Options::anywhere(call.arguments, "-m -t -Filter").operands;
    operands.retain(|word| !(word.len() == 2 && word.starts_with('/')));
    operands
}

fn copy(call: Call, verb: &'static str, way: &mut Way) {
    let operands = operands(call);
    let Some((target, sources)) = operands.split_last() else { return };
    for source in sources {
        use_all(std::slice::from_ref(source), verb, way);
        if verb == "moves" {
            way.remove_path(source);
        }
        let name = path::file_name(source);
        let text =
            is_build_input(call, target).then(|| way.read_file(call.project, source)).flatten();
        overwrite(call, target, text, way);
        if is_build_input(call, name) && !is_build_input(call, target) {
            let text = way
                .read_file(call.project, source)
                .unwrap_or_else(|| Text::unknown_words(call.span));
            way.write_file(&format!("{}/{name}", target.as_str()), &text, false);
        }
        let is_other_file =
            !path::extension(name).is_empty() && !has_unknown(name) && !name.ends_with('*');
        if !is_other_file
            || artifact_named(name).is_some()
            || artifact_named(path::file_name(target)).is_some()
        {
            way.push(Step::Opaque);
        }
    }
}

/// Whether a tool may read the file for its flags.
fn is_build_input(call: Call, file: &str) -> bool {
    call.project.tools.iter().any(|tool| tool.input_files.has(path::file_name(file)))
}

fn overwrite(call: Call, file: &Word, text: Option<Text>, way: &mut Way) {
    if let Some(span) = file.span().filter(|_| is_build_input(call, file)) {
        way.write_file(file, &text.unwrap_or_else(|| Text::unknown_words(span)), false);
    }
}

fn download(call: Call, way: &mut Way) {
    way.push(Step::Opaque);
    for word in call.arguments {
        let name = path::file_name(word);
        overwrite(call, &word.part(if word.contains("://") { name } else { word }), None, way);
        pins::download(call, word, way);
    }
}

fn is_packing(call: Call) -> bool {
    call.arguments.first().is_some_and(|mode| {
        let letters = mode.strip_prefix('-').unwrap_or(mode);
        letters == "-create" || (letters.contains('c') && !letters.contains(['-', 'x']))
    })
}

/// Says whether the command sends files away.
fn upload(call: Call, way: &mut Way) -> bool {
    let words: Vec<_> = operands(call).into_iter().cloned().collect();
    let verbs: Vec<_> = words.iter().take(2).map(Text::as_str).collect();
    let is_upload = match verbs[..] {
        ["release", "upload" | "create"] => true,
        ["s3", "cp"] | ["cp", _] => words.last().is_some_and(|target| target.contains("://")),
        _ => false,
    };
    if is_upload {
        use_all(&words, "uploads", way);
    }
    is_upload
}

/// An archive that is unpacked straight into a folder makes that folder another project's.
fn unpack(call: Call, way: &mut Way) {
    way.push(Step::Opaque);
    let options = Options::anywhere(call.arguments, "-C --directory --strip-components");
    let folder = options.value("-C --directory").map_or(".", Text::as_str);
    let sourced = call.project.tools.iter().filter(|tool| tool.source_folder.is_some());
    let mut files = sourced.flat_map(|tool| tool.project_files);
    let is_absent = |file| way.find_file(call.project, &format!("{folder}/{file}")).is_none();
    if options.has("--strip-components --strip")
        && (way.streams.input.is_some() || files.all(is_absent))
    {
        way.mount(folder, None);
    }
    // A manual describes the release that it comes with.
    let own = options.operands.iter().find_map(|archive| {
        let parts = pattern!(r"^((.+?)-v?[0-9][0-9.]*)\.(?:tar|tgz|zip)").captures(archive)?;
        is_own_name(call.project, &parts[2]).then(|| path::join(folder, &parts[1]))
    });
    if let Some(own) = own.filter(|_| way.context.medium == Medium::Docs) {
        way.mount(&own, Some(TreePath::root()));
    }
}

/// In a folder that the job has configured, `make` builds what CMake knows. Elsewhere it runs a
/// Makefile that may do anything.
fn native_build(call: Call, way: &mut Way) {
    let options = Options::anywhere(call.arguments, "-C -f -l -t --directory");
    let is_target = |word: &&&Word| !word.contains('=') && word.parse::<u32>().is_err();
    let targets: Vec<_> = options.operands.iter().filter(is_target).collect();
    let folder =
        artifacts::folder_of(way, options.value("-C --directory").map_or(".", Text::as_str));
    let has_own_makefile = options.has("-f")
        || folder.as_ref().is_none_or(|folder| {
            let is_there =
                |name| way.find_file(call.project, &format!("{folder}/{name}")).is_some();
            ["Makefile", "makefile", "GNUmakefile", "build.ninja"].into_iter().any(is_there)
                || !matches!(way.context.locate(folder), Place::Tree(_))
                    && way.machine.has_other_projects
        });
    let is_checked = !has_own_makefile
        && way.builds() > 0
        && !way.is_tolerant
        && way.context.medium != Medium::Docs;
    if targets.iter().any(|target| target.as_str() == "test") {
        way.begin_tests();
    }
    let named = targets.iter().filter(|target| !has_unknown(target)).map(|target| {
        let artifact = match target.as_str() {
            "test" => Artifact::Tests,
            name => Artifact::Target(name.to_owned()),
        };
        (artifact, target.span())
    });
    let place = options.value("-C --directory").unwrap_or(call.program).span();
    let is_open = options.has("--file --makefile")
        || call.arguments.iter().any(|word| word.contains(UNKNOWN_WORDS) && !word.starts_with('-'));
    let file = Artifact::BuildFile(if call.name == "ninja" { "build.ninja" } else { "Makefile" });
    // A script that looks for the generator's file picks the program that suits it.
    let script = call.project.sources.get(call.span.file);
    let is_chosen =
        pattern!(r"-[efrs] +[^ \n]*(?:build\.ninja|Makefile)[\x22']? +\]").is_match(&script.text);
    let file = (!is_open && !is_chosen).then(|| (file, call.program.span()));
    let wanted = std::iter::once((Artifact::BuildFolder, place)).chain(file).chain(named);
    for (artifact, span) in wanted.filter(|_| is_checked) {
        let (folder, span) = (folder.clone(), span.unwrap_or(call.span));
        let verb = if matches!(artifact, Artifact::BuildFile(_)) { "needs" } else { "builds" };
        let need = Need { artifact, folder, span, verb, severity: Severity::Error };
        way.push(Step::Needs(Arc::new(need)));
    }
    if !is_checked || targets.iter().any(|target| target.as_str() != "all") {
        way.push(Step::Opaque);
    }
}
