//! Tells what a page asks its reader to run from what it only quotes.

use crate::hosts::programs::is_own_name;
use crate::model::Tools;
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::{path, pattern};

/// Folders of other projects' pages, and of pages that are never brought up to date.
const OTHER_FOLDERS: [&str; 23] = [
    "thirdparty",
    "3rdparty",
    "vendor",
    "vendored",
    "external",
    "externals",
    "extern",
    "deps",
    "nodemodules",
    "blog",
    "posts",
    "archive",
    "archived",
    "legacy",
    "old",
    "releases",
    "rfc",
    "rfcs",
    "proposals",
    "versioneddocs",
    "issuetemplate",
    "testdata",
    "adr",
];

/// Words in the name of a page, folder or section about other versions, without separators.
const PAST_TITLES: [&str; 14] = [
    "changelog",
    "changes",
    "releasenote",
    "relnotes",
    "whatsnew",
    "news",
    "history",
    "migrat",
    "upgrading",
    "upgradeguide",
    "deprecat",
    "legacy",
    "obsolete",
    "removed",
];

/// Phrases that mark a command beside them as old or wrong.
const DISCLAIMERS: [&str; 36] = [
    "been replaced",
    "is replaced",
    "was replaced",
    "superseded",
    "was dropped",
    "been dropped",
    "is removed",
    "earlier version",
    "earlier release",
    "previous version",
    "(was ",
    "and earlier",
    "or earlier",
    "prior to v",
    "no longer",
    "deprecated",
    "previously",
    "formerly",
    "used to be",
    "you used to",
    "older",
    " old ",
    "legacy",
    "obsolete",
    "was removed",
    "been removed",
    "renamed",
    "wrong",
    "incorrect",
    "invalid",
    "not work",
    "n't work",
    "will fail",
    "do not use",
    "don't use",
    "do not run",
];

/// Phrases that do so where they stand straight before it.
const DISMISSALS: [&str; 10] = [
    "instead of",
    "rather than",
    "not",
    "never",
    "before",
    "replace",
    "replaces",
    "avoid",
    "bad",
    "fails",
];

/// What tools print when they refuse a command.
const COMPLAINTS: [&str; 4] = ["error:", "usage:", "unrecognized", "traceback (most"];

/// How much prose on either side of a command is read.
const REACH: usize = 300;

pub fn is_current_page(tree_path: &str) -> bool {
    let mut folders = path::parent(tree_path).split('/').map(squeezed);
    let is_other = |folder: String| {
        OTHER_FOLDERS.contains(&&*folder)
            || PAST_TITLES[..7].iter().any(|title| folder.starts_with(title))
    };
    let of_other_time = pattern!(
        r"(?i-u)(?:^|/)(?:(?:releases?|upgrade[0-9]*|todo|roadmap|pull_request_template|(?:release[-_]v?|v)[0-9]+\.[0-9.]+)\.(?:md|rst|txt)$|(?:docs?/v|version-)[0-9]+\.[0-9.]+/|[0-9]+\.[0-9.]+[-_]notes\.)"
    );
    !folders.any(is_other)
        && !of_other_time.is_match(tree_path)
        && !is_about_the_past(path::file_name(tree_path))
}

pub fn is_about_the_past(title: &str) -> bool {
    if pattern!(r"(?i-u)^[# ]*(?:version|release) v?[0-9]+\.[0-9]+\.[0-9]").is_match(title) {
        return true;
    }
    let first = title.trim_start_matches(['#', ' ', '[', 'v']).split([' ', ']', '\n', '\r']).next();
    let is_version = first.is_some_and(|first| {
        let numbers = first.trim_end_matches(".md").split('.');
        numbers
            .map(|number| number.parse::<u32>().ok())
            .collect::<Option<Vec<_>>>()
            .is_some_and(|it| it.len() == 3)
    });
    let is_alone =
        title.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count() <= 1;
    let title = squeezed(title);
    // "Testing your changes" is about today.
    let is_past = |word: &&str| match *word {
        "changes" | "news" | "history" | "removed" => {
            let rest = ["version", "release"].iter().find_map(|it| title.strip_prefix(it));
            rest.unwrap_or(&title).starts_with(word) || title.starts_with("breaking")
        }
        word => title.contains(word),
    };
    (is_version && is_alone) || PAST_TITLES.iter().any(is_past)
}

/// Whether a block is meant to be run, as far as its content and the prose before it tell.
pub fn is_advice(tools: &Tools, code: &str, lead: &str) -> bool {
    let complains = code.lines().any(|line| {
        let line = line.trim_start().to_ascii_lowercase();
        tools.iter().flat_map(|tool| tool.log.complaints).chain(&COMPLAINTS).any(|complaint| {
            line.starts_with(complaint) || (line.contains(": error: ") && !line.starts_with('#'))
        })
    });
    !complains && !dismisses(last_sentence(lead))
}

/// Whether inline code is a build command with options, and the sentence around it stands by it.
pub fn is_whole_command(tools: &Tools, code: &str, lead: &str, tail: &str) -> bool {
    let mut words = code.split_whitespace();
    let is_program = |word: &str| {
        let name = path::file_name(word);
        tools.of_program(word).is_some()
            || (name.contains("build") && matches!(path::extension(name), "py" | "sh" | "bat"))
    };
    let is_prefix = |word: &&str| {
        *word == "$"
            || word.starts_with("python")
            || word.starts_with(char::is_uppercase) && word.contains('=')
    };
    let is_build = words.find(|word| !is_prefix(word)).is_some_and(is_program);
    let tail = &tail[..tail.floor_char_boundary(REACH)];
    is_build
        && words.any(|word| word.starts_with(['-', '–', '—']))
        && !dismisses(last_sentence(lead))
        && !disclaims(tail.split(". ").next().unwrap_or_default())
}

/// Whether a sentence has its reader build or download something that bears another name than the
/// project.
pub fn builds_other(project: &Project, sentence: &str) -> bool {
    let built = pattern!(
        r"(?x-u) \b(?i:build|configur|compil|install)(?:e|ing)? \s+ (?:the\s+)? [`*]*([\w+-]+)[`*]* (?:\s+library|\s+from\s+source)? (?:\s+with\b|,\s+[a-z]+ing\b)
          | ([\w+-]+)[`*]* (?:\s+library)? \s+ (?:(?:must|should|(?:needs\ |has\ )?to) \s+be | was | is | has\ been) \s+ (?:built|configured|compiled)
          | \bthe\s+ ([\w+-]+) \s+subproject"
    );
    let mut names = built.captures_iter(sentence).filter_map(|it| it.iter().flatten().nth(1));
    let release = pattern!(r"(?-u)://([\w./+-]*-v?[0-9][\w.-]*)\.(?:tar|t[gx]z|zip)");
    let is_others = |address: &str| {
        let mut starts = address
            .split(['/', '.'])
            .flat_map(|part| part.match_indices('-').map(|(end, _)| &part[..end]).chain([part]));
        !starts.any(|it| is_own(project, it))
    };
    names.any(|name| name.len() > 3 && names_other(project, name.as_str()))
        || release.captures(sentence).is_some_and(|parts| is_others(&parts[1]))
}

/// Whether a sentence has its reader build "it", and has not named the project.
pub fn builds_unnamed(project: &Project, sentence: &str) -> bool {
    let built = pattern!(
        r"(?-u)\b(?:(?:build|configure|compile) it|it (?:is|was) (?:built|configured|compiled))\b"
    );
    let mut words = sentence.split(|it: char| !it.is_alphanumeric() && !"_-+".contains(it));
    built.is_match(sentence) && !words.any(|word| is_own(project, word))
}

/// Whether a sentence speaks of another project's build script, as "the FFTW configure flags" does.
pub fn names_others_script(project: &Project, sentence: &str) -> bool {
    let owned = pattern!(r"(?-u)\bthe +([\w+-]{4,}) +`*(\w+)|([\w+-]{4,})'s +`*(\w+)");
    owned.captures_iter(sentence).any(|parts| {
        let (_, [owner, program]) = parts.extract();
        project.tools.iter().any(|tool| tool.programs.contains(&program))
            && names_other(project, owner)
    })
}

/// Whether a title is about what the project needs, or about building something else.
pub fn is_about_others(project: &Project, title: &str) -> bool {
    let built = pattern!(r"(?-u)\b(?i:build|compil|install)(?:e|ing)? +[`*]*(\w[\w+-]{2,})( \w+)?");
    let is_other = |parts: regex::Captures| {
        let whole = [&parts[1], parts.get(2).map_or("", |it| it.as_str().trim())].concat();
        names_other(project, &parts[1]) && !is_own_name(project, &whole)
    };
    SIGNS.words.needs.is_match(title) || built.captures(title).is_some_and(is_other)
}

fn names_other(project: &Project, name: &str) -> bool {
    // Ordinary words have no capital within them, also in a heading.
    let is_proper = name[1..].contains(|it: char| it.is_ascii_uppercase() || it.is_ascii_digit())
        || name.contains("lib") && !name.starts_with("librar");
    is_proper && !is_own(project, name)
}

/// Whether it is the name of the project or of a build tool.
fn is_own(project: &Project, name: &str) -> bool {
    let spellings = [name, name.trim_start_matches("lib"), &format!("lib{name}")];
    spellings.iter().any(|it| is_own_name(project, it)) || project.tools.are_hinted_in(name)
}

/// Whether the prose up to a flag has its reader build the project, and nothing that it needs.
pub fn builds_own(project: &Project, sentence: &str) -> bool {
    let built = pattern!(
        r"(?x-u) \b(?i:build|configur|compil|install)(?:e|ing)? \s+ (?:and\s+\w+\s+)? [`*]*([\w+-]+(?:\ [A-Z]\w+)?)
          | ([\w+-]+)[`*]* \s+ (?:must|should|can|to) \s+be\s+ (?:built|configured|compiled)"
    );
    let mut names = built.captures_iter(sentence).filter_map(|it| it.iter().flatten().nth(1));
    // A further clause, unless it is as short as "run:", may tell how to build something else.
    let goes_on =
        |rest: &str| rest.split_once(',').is_some_and(|(_, it)| it.split_whitespace().count() > 2);
    names.any(|name| {
        is_own_name(project, &name.as_str().replace(' ', "")) && !goes_on(&sentence[name.end()..])
    }) && !SIGNS.words.needs.is_match(sentence)
}

/// Whether prose or a comment marks the command after it as one not to run.
pub fn dismisses(prose: &str) -> bool {
    let end = prose.trim_matches(|it: char| !it.is_alphanumeric()).to_ascii_lowercase();
    let ends_with = |phrase: &&str| {
        end.strip_suffix(phrase).is_some_and(|before| !before.ends_with(char::is_alphanumeric))
    };
    disclaims(prose) || end == "old" || DISMISSALS.iter().any(ends_with)
}

pub fn disclaims(prose: &str) -> bool {
    let words: Vec<_> =
        prose.split_whitespace().filter(|word| !word.contains(['_', '-'])).collect();
    let prose = format!(" {} ", words.join(" ").to_ascii_lowercase()).replace("folder", "");
    DISCLAIMERS.iter().any(|phrase| prose.contains(phrase))
}

pub fn last_sentence(prose: &str) -> &str {
    let prose = prose[prose.ceil_char_boundary(prose.len().saturating_sub(REACH))..].trim_end();
    let start = [". ", ".\n", ".\r"].iter().filter_map(|stop| prose.rfind(stop)).max();
    &prose[start.unwrap_or(0)..]
}

fn squeezed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}
