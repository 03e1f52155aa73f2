//! The variables that CMake itself reads, in any project.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::model::{LONGEST_NAME, Names};
use crate::schema::cmake::{MODULES, OUTSIDE, VARIABLES};
use crate::source::wildcards;
use crate::tools::cmake::spelling::slip_of;

pub const BUILD_TYPES: [&str; 4] = ["Debug", "Release", "RelWithDebInfo", "MinSizeRel"];

/// The tables' names, in which `<LANG>` still stands.
static NAMES: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| VARIABLES.documented.lines().chain(VARIABLES.internal.lines()).collect());

/// The names with a further placeholder, as the text before it, itself, and the text after it.
static PATTERNS: LazyLock<Vec<(&str, &str, &str)>> = LazyLock::new(|| {
    let split = |name: &'static str| {
        let start = name.rfind('<').filter(|start| !name[*start..].starts_with("<LANG>"))?;
        let end = start + name[start..].find('>')? + 1;
        Some((&name[..start], &name[start..end], &name[end..]))
    };
    VARIABLES.documented.lines().filter_map(split).collect()
});

static MODULE_INPUTS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| module_inputs().collect());

pub fn is_builtin(name: &str) -> bool {
    let is_known = |form: String| NAMES.contains(form.as_str()) || filler(&form).is_some();
    NAMES.contains(name) || name.starts_with("CMAKE_") && general_forms(name).any(is_known)
}

/// Whether a name may be given to any project, and so tells nothing about which one is meant.
pub fn is_common(name: &str) -> bool {
    name.starts_with("CMAKE_") || is_builtin(name) || is_module_input(name)
}

/// Whether any module that comes with CMake reads the name.
pub fn is_module_input(name: &str) -> bool {
    MODULE_INPUTS.contains(name)
}

pub fn module_inputs<'a>() -> impl Iterator<Item = &'a str> {
    MODULES.values().flat_map(|module| module.inputs.split(' '))
}

/// The configuration in a name such as `CMAKE_C_FLAGS_PROFILE`, unless the tables list the name.
pub fn configuration_in(name: &str) -> Option<String> {
    if !name.starts_with("CMAKE_") || general_forms(name).any(|form| NAMES.contains(form.as_str()))
    {
        return None;
    }
    general_forms(name).find_map(|form| match filler(&form)? {
        ("<CONFIG>", text) => Some(text.to_owned()),
        _ => None,
    })
}

/// The documented names, spelt out for the usual languages and configurations.
pub fn documented_names() -> &'static [String] {
    static SPELT_OUT: LazyLock<Vec<String>> = LazyLock::new(|| {
        let fill = |name: String, placeholder: &str, texts: &[&str]| {
            if name.contains(placeholder) {
                texts.iter().map(|text| name.replace(placeholder, text)).collect()
            } else {
                vec![name]
            }
        };
        let configurations = ["DEBUG", "RELEASE", "RELWITHDEBINFO", "MINSIZEREL"];
        let folders = VARIABLES
            .internal
            .lines()
            .filter(|name| wildcards::matches("CMAKE_INSTALL_*DIR", name));
        let mut names: Vec<_> = (VARIABLES.documented.lines().chain(folders))
            .filter(|name| name.starts_with("CMAKE_") || name.starts_with("BUILD_"))
            .flat_map(|name| fill(name.to_owned(), "<LANG>", &["C", "CXX", "CUDA", "Fortran"]))
            .flat_map(|name| fill(name, "<CONFIG>", &configurations))
            .filter(|name| !name.contains('<'))
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    });
    &SPELT_OUT
}

pub fn builtin_slip(name: &str) -> Option<&'static str> {
    mistaken_for(name).or_else(|| slip_of(name, documented_names().iter().map(String::as_str)))
}

/// CMake's variable that a name with CMake's prefix stands for, whatever else may read the cache.
pub fn mistaken_for(name: &str) -> Option<&'static str> {
    name.starts_with("CMAKE_").then(|| called_so(name))?
}

/// CMake's variable that people call so from memory, or without `CMAKE_`.
pub fn called_so(name: &str) -> Option<&'static str> {
    let found = OUTSIDE.misremembered.iter().find(|(_, wrong)| wrong.iter().any(|it| it == name));
    let lacks_prefix = |it: &str| name.contains('_') && it.strip_prefix("CMAKE_") == Some(name);
    found.map(|(right, _)| right.as_str()).or_else(|| settings_that(lacks_prefix).next())
}

/// The documented names that fit, but for those that look like CMake's own results.
fn settings_that(fits: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static str> {
    const RESULTS: Names = Names(
        "*_DIR *_DIRECTORY *_VERSION *_ID *_COMMAND CMAKE_CURRENT_* CMAKE_HOST_* CMAKE_PROJECT_*",
    );
    documented_names().iter().map(String::as_str).filter(move |it| fits(it) && !RESULTS.has(it))
}

/// The variable that a name is but for its last word, or the end of that.
pub fn completion(name: &str) -> Option<&'static str> {
    let completes = |it: &str| it.strip_prefix(name).is_some_and(|rest| rest.rfind('_') < Some(1));
    let mut found = settings_that(completes);
    found.next().filter(|_| found.next().is_none())
}

/// The built-in name that this one is with two letters swapped, also of those with a placeholder.
pub fn unswapped(name: &str) -> Option<String> {
    let bytes = name.as_bytes();
    let is_like = bytes.len() <= LONGEST_NAME
        && bytes.get(5) == Some(&b'_')
        && bytes[..5].iter().all(|letter| b"CMAKE".contains(letter));
    let mut swapped = (1..bytes.len()).take_while(|_| is_like).filter_map(|position| {
        let mut swapped = bytes.to_vec();
        swapped.swap(position - 1, position);
        String::from_utf8(swapped).ok()
    });
    swapped.find(|swapped| {
        is_builtin(swapped)
            && configuration_in(swapped)
                .is_none_or(|it| BUILD_TYPES.iter().any(|usual| usual.eq_ignore_ascii_case(&it)))
    })
}

/// The name itself, and with each language in it replaced by `<LANG>`.
fn general_forms(name: &str) -> impl Iterator<Item = String> {
    let generalised = VARIABLES.languages.iter().filter_map(move |language| {
        let (start, _) = name.match_indices(language.as_str()).find(|(start, _)| {
            let after = &name[start + language.len()..];
            name[..*start].ends_with('_') && (after.is_empty() || after.starts_with('_'))
        })?;
        Some(format!("{}<LANG>{}", &name[..start], &name[start + language.len()..]))
    });
    std::iter::once(name.to_owned()).chain(generalised)
}

/// The placeholder of a pattern that `form` fits, and the text in its place.
fn filler(form: &str) -> Option<(&'static str, &str)> {
    PATTERNS.iter().find_map(|(before, placeholder, after)| {
        let text = form.strip_prefix(before)?.strip_suffix(after)?;
        let is_valid = match *placeholder {
            "<CONFIG>" => !text.bytes().any(|byte| byte.is_ascii_lowercase()),
            "<NNNN>" => text.len() == 4 && text.bytes().all(|byte| byte.is_ascii_digit()),
            _ => true,
        };
        (is_valid && !text.is_empty()).then_some((*placeholder, text))
    })
}
