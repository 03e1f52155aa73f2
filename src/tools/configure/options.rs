//! The options of a configure script, by the shell variables that they set.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::CONFIGURE;
use super::actions::Fixed;
use super::learning::learn;
use crate::model::{Limit, Opener, OptionSpec, OptionType, Reference};
use crate::project::{Project, Table};
use crate::schema::autoconf::{AUTOCONF_TABLE, Takes, ToolFlag};
use crate::source::{Span, partial};
use crate::tools::ownership::project_file;

/// The start of a variable, and the verbs that turn it on and off.
pub const FAMILIES: [(&str, [&str; 2]); 2] =
    [("enable_", ["enable", "disable"]), ("with_", ["with", "without"])];

#[derive(Clone, Default)]
pub struct Learnt {
    pub options: IndexMap<String, Declaration>,
    /// The names that are known in part.
    pub patterns: Vec<(String, Span)>,
    /// Where the code reads an option's variable, which works without a declaration too.
    pub readers: Vec<Reference>,
    pub openers: Vec<(Opener, Span)>,
    pub subfolders: Vec<(String, Span)>,
    /// Why the code was not read to its end.
    pub gaps: Vec<Limit>,
    pub error: Option<(Span, &'static str)>,
}

/// The default is that of an option which an installed macro adds.
#[derive(Clone, Default)]
pub struct Declaration {
    /// As the project writes it, without a verb.
    pub name: Option<String>,
    pub span: Option<Span>,
    pub fixed: Option<(Fixed, Span)>,
}

/// Dashes, dots and plus signs all become underscores.
pub fn variable_of(name: &str) -> String {
    name.replace(['-', '+', '.'], "_")
}

impl Learnt {
    /// With all that the scripts of its subfolders take, which get its arguments too.
    pub fn of(project: &Project, folder: &str) -> Arc<Self> {
        static JOINED: Table<str, Learnt> = Table::new(|project, folder| {
            let mut all = Learnt::default();
            all.options.insert("enable_option_checking".to_owned(), Declaration::default());
            let mut files: IndexSet<_> =
                project_file(project, CONFIGURE, folder).into_iter().collect();
            let mut done = 0;
            while let Some(file) = files.get_index(done) {
                let own = Learnt::clone(&learn(project, file));
                for (folder, span) in &own.subfolders {
                    match project_file(project, CONFIGURE, folder) {
                        Some(file) => _ = files.insert(file),
                        None => all.openers.push((Opener::UnreadCode, *span)),
                    }
                }
                for (name, declaration) in own.options {
                    all.options.entry(name).and_modify(|it| it.fixed = None).or_insert(declaration);
                }
                all.patterns.extend(own.patterns);
                all.readers.extend(own.readers);
                all.openers.extend(own.openers);
                all.gaps.extend(own.gaps);
                done += 1;
            }
            all
        });
        JOINED.get(project, folder)
    }

    pub fn reads(&self, variable: &str) -> bool {
        self.readers.iter().any(|it| *it.name == *variable)
    }

    /// The call that may declare a name which is not known in full.
    pub fn computer_of(&self, variable: &str) -> Option<Span> {
        self.patterns
            .iter()
            .find(|(pattern, _)| partial::fits(pattern, variable))
            .map(|(_, at)| *at)
    }

    /// The option as it is typed with one of its verbs, 0 or 1.
    pub fn spelling(&self, variable: &str, verb: usize) -> String {
        let written = self.options.get(variable).and_then(|it| it.name.clone());
        let spell = |(start, verbs): &(&str, [&str; 2])| {
            let subject = variable.strip_prefix(start)?;
            Some(format!(
                "--{}-{}",
                verbs[verb],
                written.clone().unwrap_or_else(|| subject.replace('_', "-"))
            ))
        };
        FAMILIES.iter().find_map(spell).unwrap_or_else(|| variable.to_owned())
    }

    /// Every flag of the script, each with the variable of its option if it has one.
    pub fn spellings(&self) -> impl Iterator<Item = (String, &str)> {
        let switches = self.options.keys().filter(|it| it.starts_with(char::is_lowercase));
        let switches = switches.flat_map(|it| [0, 1].map(|verb| (self.spelling(it, verb), &**it)));
        switches.chain(AUTOCONF_TABLE.flags.keys().map(|it| (it.clone(), "")))
    }

    pub fn spec(&self, variable: &str) -> Arc<OptionSpec> {
        let mut spellings = vec![self.spelling(variable, 0), self.spelling(variable, 1)];
        spellings.dedup();
        Arc::new(OptionSpec {
            name: variable.to_owned(),
            spellings,
            declared: self.options.get(variable).and_then(|it| it.span),
            ..OptionSpec::default()
        })
    }

    pub fn specs(&self) -> impl Iterator<Item = Arc<OptionSpec>> {
        self.options.keys().map(|variable| self.spec(variable))
    }

    pub fn references(&self) -> Vec<Reference> {
        let declared = self.options.iter().filter_map(|(name, it)| {
            Some(Reference { name: name.as_str().into(), span: it.span?, declares: true })
        });
        let read = self.readers.iter().filter(|it| self.options.contains_key(&*it.name));
        declared.chain(read.cloned()).collect()
    }
}

pub fn of_flag(name: &str, flag: &ToolFlag) -> Arc<OptionSpec> {
    let option_type = match flag.takes {
        Takes::Nothing => OptionType::Bool,
        Takes::Text => OptionType::Text,
        Takes::Folder => OptionType::Path,
    };
    let (spellings, name) = (vec![name.to_owned()], variable_of(name.trim_start_matches('-')));
    Arc::new(OptionSpec { name, spellings, option_type, ..OptionSpec::default() })
}
