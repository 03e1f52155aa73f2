//! The families of compiler and linker flags.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::bundled;

pub static COMPILERS: LazyLock<Compilers> =
    LazyLock::new(|| bundled(include_str!("../../schemas/compilers.toml")));

#[derive(Deserialize)]
pub struct Compilers {
    /// Every judged flag starts with one of these.
    starts: Vec<String>,
    pub families: Vec<Family>,
    pub sanitizers: Sanitizers,
}

/// Flags of which the last one counts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    pub name: String,
    /// The only language that heeds it.
    pub language: Option<String>,
    #[serde(default)]
    pub is_standard: bool,
    /// Objects that differ in it do not link together.
    #[serde(default)]
    pub is_uniform: bool,
    /// CMake makes it from a property of a target, as it does a standard.
    #[serde(default)]
    pub is_translated: bool,
    gnu: Option<Whole>,
    msvc: Option<Whole>,
    #[serde(default)]
    same: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Sanitizers {
    pub add: String,
    pub remove: String,
    pub all: String,
    pub excludes: BTreeMap<String, Vec<String>>,
    pub link_excludes: BTreeMap<String, Vec<String>>,
}

/// A pattern for a whole word, which is compiled when it is first used.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Whole(String, OnceLock<Regex>);

impl From<String> for Whole {
    fn from(pattern: String) -> Self {
        Self(pattern, OnceLock::new())
    }
}

impl Whole {
    /// Compares the first letters, since compiling a pattern takes longer than checking an rc file.
    fn may_match(&self, flag: &str) -> bool {
        let pattern = self.0.trim_start_matches(['[', ']', '-', '/', '?']);
        let letters = pattern.split(|it: char| !it.is_ascii_alphabetic()).next();
        flag.trim_start_matches(['-', '/']).starts_with(letters.unwrap_or_default())
    }

    pub fn regex(&self) -> &Regex {
        self.1.get_or_init(|| {
            let ascii = self.0.replace(r"\w", "[[:word:]]").replace(r"\d", "[[:digit:]]");
            Regex::new(&format!("^(?:{ascii})$")).expect("a bundled pattern is valid")
        })
    }
}

impl Family {
    /// What a flag of this family asks for, in one spelling for each meaning.
    pub fn value_of<'a>(&'a self, flag: &'a str, is_msvc: bool) -> Option<&'a str> {
        let pattern = if is_msvc { &self.msvc } else { &self.gnu };
        let regex = pattern.as_ref().filter(|pattern| pattern.may_match(flag))?.regex();
        let value = regex.is_match(flag).then(|| regex.captures(flag))??.get(1)?.as_str();
        Some(self.same.get(value).map_or(value, String::as_str))
    }

    /// The same for either compiler, with whether it is Microsoft's.
    pub fn values_of<'a>(&'a self, flag: &'a str) -> impl Iterator<Item = (bool, &'a str)> {
        [false, true].into_iter().filter_map(move |it| Some((it, self.value_of(flag, it)?)))
    }
}

impl Compilers {
    pub fn may_be_judged(&self, flag: &str) -> bool {
        self.starts.iter().any(|start| flag.starts_with(start))
    }

    pub fn is_judged(&self, flag: &str) -> bool {
        self.may_be_judged(flag)
            && (flag.starts_with(&self.sanitizers.add)
                || self.sanitizers.link_excludes.contains_key(flag)
                || self.families.iter().any(|family| family.values_of(flag).next().is_some()))
    }

    /// Whether only Microsoft's compiler spells a flag so.
    pub fn is_microsofts(&self, flag: &str) -> bool {
        flag.starts_with('/') && self.families.iter().any(|it| it.value_of(flag, true).is_some())
    }

    /// The year of the language standard that a flag selects, in either compiler's spelling.
    pub fn standard_of(&self, flag: &str, language: &str) -> Option<u32> {
        let mut standards = self.families.iter().filter(|family| family.is_standard);
        let family = standards.find(|family| family.language.as_deref() == Some(language))?;
        year_of(family.value_of(flag, false).or_else(|| family.value_of(flag, true))?)
    }
}

/// For a standard's level, such as `98` or `17`.
pub fn year_of(level: &str) -> Option<u32> {
    let level = u32::from(level.parse::<u8>().ok()?);
    Some(level + if level > 80 { 1900 } else { 2000 })
}
