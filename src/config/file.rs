//! Reads flaglint.toml. Whatever it does not understand is an error, with its place.

use std::ops::Range;

use globset::{Glob, GlobSet};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::{Config, ConfigError, Patterns, suggest, suggest_rule};
use crate::model::{Rule, Severity, Version, bare_name};
use crate::source::{SourceFile, Sources, path};

const KEYS: [&str; 8] = [
    "exclude",
    "extra-options",
    "drivers",
    "schemas",
    "bazel-version",
    "cmake-version",
    "rules",
    "ignore",
];

type Item<'a> = Spanned<DeValue<'a>>;
type Read<Value> = Result<Value, ConfigError>;

pub fn parse(file: &SourceFile, sources: &Sources) -> Read<Config> {
    let reader = Reader { file, sources };
    let document = DeTable::parse(&file.text)
        .map_err(|error| reader.error(error.span().unwrap_or(0..0), error.message(), None))?;
    let mut config = Config::default();
    for (key, item) in document.get_ref() {
        reader.setting(&mut config, key, item)?;
    }
    Ok(config)
}

struct Reader<'a> {
    file: &'a SourceFile,
    sources: &'a Sources,
}

impl Reader<'_> {
    fn setting(&self, config: &mut Config, key: &Spanned<DeString>, item: &Item) -> Read<()> {
        match key.get_ref().as_ref() {
            "exclude" => config.exclude = self.patterns(&self.strings(item)?)?,
            "extra-options" => config.extra_options = self.option_names(item)?,
            "drivers" => config.drivers = self.files(item)?,
            "schemas" => config.schemas = self.files(item)?,
            "bazel-version" => config.bazel_version = Some(self.version(item)?),
            "cmake-version" => config.cmake_version = Some(self.version(item)?),
            "rules" => {
                for (name, level) in self.table(item)? {
                    config.levels.insert(self.rule(&borrowed(name))?, self.level(level)?);
                }
            }
            "ignore" => {
                for (pattern, names) in self.table(item)? {
                    let names = self.strings(names)?;
                    let rules = names.iter().map(|name| self.rule(name)).collect::<Read<_>>()?;
                    config.ignores.push((self.patterns(&[borrowed(pattern)])?, rules));
                }
            }
            unknown => {
                let message = format!("unknown key `{unknown}`");
                return Err(self.error(key.span(), message, Some(suggest(unknown, &KEYS))));
            }
        }
        Ok(())
    }

    fn patterns(&self, patterns: &[Spanned<&str>]) -> Read<Patterns> {
        Patterns::new(patterns.iter().map(|pattern| *pattern.get_ref()))
            .map_err(|(position, message)| self.error(patterns[position].span(), message, None))
    }

    fn option_names(&self, item: &Item) -> Read<GlobSet> {
        let mut names = GlobSet::builder();
        for name in self.strings(item)? {
            let glob = Glob::new(bare_name(name.get_ref()));
            names.add(glob.map_err(|error| self.error(name.span(), error.to_string(), None))?);
        }
        names.build().map_err(|error| self.error(item.span(), error.to_string(), None))
    }

    fn files(&self, item: &Item) -> Read<Vec<String>> {
        let tree_path = |name: Spanned<&str>| {
            let path = path::normalise(name.get_ref());
            if self.sources.is_file(&path) {
                return Ok(path);
            }
            let help = "give its path from the folder of flaglint.toml".to_owned();
            Err(self.error(name.span(), format!("the project has no file `{path}`"), Some(help)))
        };
        self.strings(item)?.into_iter().map(tree_path).collect()
    }

    fn version(&self, item: &Item) -> Read<Version> {
        let version = item.get_ref().as_str().and_then(Version::parse);
        version.ok_or_else(|| self.expected(item, "a version in quotes, such as \"7.4\""))
    }

    fn rule(&self, name: &Spanned<&str>) -> Read<Rule> {
        let typed = *name.get_ref();
        Rule::from_name(typed).ok_or_else(|| {
            let help = if KEYS.contains(&typed) {
                "move this key above the first table".to_owned()
            } else {
                suggest_rule(typed)
            };
            self.error(name.span(), format!("unknown rule `{typed}`"), Some(help))
        })
    }

    fn level(&self, item: &Item) -> Read<Option<Severity>> {
        let written = &self.file.text[item.span()];
        match item.get_ref().as_str().unwrap_or(written) {
            "off" => Ok(None),
            "note" => Ok(Some(Severity::Note)),
            "warning" => Ok(Some(Severity::Warning)),
            "error" => Ok(Some(Severity::Error)),
            unknown => {
                let help = suggest(unknown, &["off", "note", "warning", "error"]);
                Err(self.error(item.span(), format!("unknown level `{unknown}`"), Some(help)))
            }
        }
    }

    fn table<'a>(&self, item: &'a Item<'a>) -> Read<&'a DeTable<'a>> {
        item.get_ref().as_table().ok_or_else(|| self.expected(item, "a table"))
    }

    fn strings<'a>(&self, item: &'a Item) -> Read<Vec<Spanned<&'a str>>> {
        let array = item.get_ref().as_array();
        let string = |entry: &'a Item| match entry.get_ref().as_str() {
            Some(text) => Ok(Spanned::new(entry.span(), text)),
            None => Err(self.expected(entry, "a string")),
        };
        array
            .ok_or_else(|| self.expected(item, "an array of strings"))?
            .iter()
            .map(string)
            .collect()
    }

    fn expected(&self, item: &Item, what: &str) -> ConfigError {
        self.error(item.span(), format!("expected {what}"), None)
    }

    fn error(
        &self,
        at: Range<usize>,
        text: impl Into<String>,
        help: Option<String>,
    ) -> ConfigError {
        ConfigError { message: text.into(), span: Some(self.file.span(at)), help }
    }
}

fn borrowed<'a>(key: &'a Spanned<DeString>) -> Spanned<&'a str> {
    Spanned::new(key.span(), key.get_ref())
}
