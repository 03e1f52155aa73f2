//! The well-known dependencies, and what each reads from CMake's cache. An entry is parsed when it
//! is first asked for.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use memchr::memmem;
use serde::Deserialize;

use super::bundled;
use crate::source::path;

const NAMES: &str = include_str!("../../schemas/cmake/dependency_names.toml");

static LISTED: LazyLock<BTreeMap<String, Listed>> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/dependencies.toml")));

/// What people add to a dependency's name in that of its folder, variable or archive.
const ADDITIONS: [&str; 15] = [
    "cmake", "dep", "dir", "download", "path", "root", "ext", "external", "fetch", "main",
    "master", "project", "source", "src", "upstream",
];

/// The entries by the essence of their names and aliases, each with whether it is an alias.
static BY_ESSENCE: LazyLock<BTreeMap<String, Vec<(&String, bool)>>> = LazyLock::new(|| {
    let mut index = BTreeMap::<_, Vec<_>>::new();
    for (repository, listed) in &*LISTED {
        let aliases = listed.aliases.iter().map(|alias| (alias.as_str(), true));
        for (name, is_alias) in aliases.chain([(path::file_name(repository), false)]) {
            index.entry(essence(name)).or_default().push((repository, is_alias));
        }
    }
    index
});

#[derive(Deserialize)]
struct Listed {
    #[serde(default)]
    aliases: Vec<String>,
    #[serde(default)]
    is_ambiguous: bool,
    #[serde(skip)]
    reads: OnceLock<Option<Reads>>,
}

/// Each field is a list of words.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reads {
    /// What its own options start with, in upper case.
    pub prefixes: String,
    pub options: String,
    /// The names that it reads and does not declare.
    pub inputs: String,
    pub patterns: String,
    pub modules: String,
    pub packages: String,
    /// Its own dependencies, as `name` or `name@repository`. `*` is code that cannot be told.
    pub needs: String,
    /// Those that it takes in only when asked to.
    pub may_need: String,
}

/// The entry of a dependency, by its name or path in a project and its repository, with or without owner.
pub fn well_known(name: &str, repository: Option<&str>) -> Option<&'static Reads> {
    let has_owner = repository.is_some_and(|it| it.contains('/'));
    let called = |name: &str| {
        BY_ESSENCE.get(&essence(name))?.iter().find_map(|(repository, is_alias)| {
            let entry = LISTED.get_key_value(*repository)?;
            (*is_alias || !(has_owner && entry.1.is_ambiguous)).then_some(entry)
        })
    };
    let last = repository.map(path::file_name);
    // At a forge, a repository of quite another name is another project.
    let is_name_telling = !has_owner || last.is_some_and(|it| essence(it).contains(&essence(name)));
    let (repository, listed) = repository
        .filter(|_| has_owner)
        .and_then(|it| LISTED.iter().find(|(known, _)| it.eq_ignore_ascii_case(known)))
        .or_else(|| called(last?))
        .or_else(|| name.split('/').find_map(called).filter(|_| is_name_telling))?;
    let read = || {
        let heading = format!("[\"{repository}\"]");
        let rest = &NAMES[memmem::find(NAMES.as_bytes(), heading.as_bytes())? + heading.len()..];
        Some(bundled(rest.split("\n\n").next().unwrap_or(rest)))
    };
    listed.reads.get_or_init(read).as_ref()
}

/// Whether any well-known dependency reads the name.
pub fn is_read_by_any(name: &str) -> bool {
    const GAPS: [char; 3] = [' ', '\n', '"'];
    memmem::find_iter(NAMES.as_bytes(), name).any(|start| {
        NAMES[..start].ends_with(GAPS) && NAMES[start + name.len()..].starts_with(GAPS)
    })
}

/// `zlibng` for `zlib-ng-2.1.6.tar.gz` and for `ext_ZLIB_NG`.
fn essence(name: &str) -> String {
    let name = name.to_ascii_lowercase();
    let mut words: Vec<_> = name.split(|it: char| !it.is_ascii_alphanumeric()).collect();
    let is_end = |word: &&str| {
        ["tar", "zip", "tgz"].contains(word)
            || word.trim_start_matches('v').bytes().all(|byte| byte.is_ascii_digit())
    };
    words.truncate(1 + words[1..].iter().take_while(|word| !is_end(word)).count());
    words.retain(|word| !ADDITIONS.contains(word));
    words.concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_leads_to_its_own_entry() {
        for (repository, listed) in &*LISTED {
            let own = well_known("", Some(repository)).expect(repository);
            let aliases = listed.aliases.iter().map(String::as_str);
            for name in aliases.chain([path::file_name(repository)]) {
                assert!(well_known(name, None).is_some_and(|it| std::ptr::eq(it, own)), "{name}");
            }
        }
    }
}
