//! The code that runs in a configure and is not in sight, and which names each part may read.

use std::sync::Arc;

use super::packages::Derived;
use crate::languages::cmake::{Dependency, Inventory, Opening, Outcome, Reach, Subject};
use crate::model::Opener;
use crate::project::{Project, Table};
use crate::schema::cmake::OUTSIDE;
use crate::schema::dependencies::{Reads, well_known};
use crate::source::{Span, path, wildcards};
use crate::tools::cmake::spelling::slip_of;

/// An opener, and where the project reaches it.
pub type Reader = (Opener, Option<Span>);

#[derive(Default)]
pub struct Unseen {
    /// The first that may read any name. A module goes before the others, as it may read most.
    pub unknown: Option<Reader>,
    /// A package whose name is computed. It may read a name with any prefix, as a named one does its own.
    pub computed_package: Option<Reader>,
    /// In lower case: the names and folders of all those.
    pub unknown_names: Vec<String>,
    /// One is a submodule that the project includes. It runs as the project's own code, and may
    /// declare options under the project's name.
    pub has_own_modules: bool,
    /// Of every branch: like the project's own options, theirs exist whether they are reached or not.
    dependencies: Vec<(&'static Reads, Reader)>,
    /// Of every branch, in lower case: the unknown repositories.
    repositories: Vec<(String, Reader)>,
    /// Of every branch, in lower case: the first word in the name of each absent folder.
    folders: Vec<(String, Reader)>,
    /// What the modules of installed packages read.
    patterns: Vec<(&'static str, Reader)>,
}

impl Unseen {
    pub fn of(project: &Project, inventory: &Inventory, outcome: &Outcome) -> Arc<Self> {
        static BY_REACH: Table<(Subject, Vec<bool>), Unseen> =
            Table::new(|project, (subject, reached)| {
                Unseen::among(&subject.inventory(project), reached)
            });
        let reached = inventory.openings.iter().map(|it| reaches(outcome, it)).collect();
        BY_REACH.get(project, &(inventory.subject.clone(), reached))
    }

    /// `reached` tells for each of the inventory's openings whether the run comes to it.
    fn among(inventory: &Inventory, reached: &[bool]) -> Self {
        let mut unseen = Self::default();
        let openings = inventory.openings.iter().zip(reached.iter().copied());
        for (opening, is_reached) in openings.filter(|(it, _)| it.kind != Opener::Generated) {
            let reader = (opening.kind, Some(opening.span));
            match &opening.reach {
                Reach::Matching(_) => {}
                Reach::Anything if opening.kind == Opener::Package => {
                    unseen.computed_package =
                        unseen.computed_package.or(is_reached.then_some(reader));
                }
                Reach::Anything => unseen.add("*", None, reader, is_reached, 0),
                Reach::Dependency(Dependency { name, repository }) => {
                    unseen.add(name, repository.as_deref(), reader, is_reached, 0);
                }
            }
        }
        unseen
    }

    fn add(
        &mut self,
        name: &str,
        repository: Option<&str>,
        by: Reader,
        is_reached: bool,
        depth: u8,
    ) {
        /// Dependencies may need each other.
        const MAX_DEPTH: u8 = 3;
        let mut packages = OUTSIDE.packages.iter();
        if let Some(package) =
            packages.find(|it| it.modules.iter().any(|it| wildcards::matches(it, name)))
        {
            self.patterns.extend(package.inputs.iter().map(|input| (input.as_str(), by)));
        } else if let Some(reads) = well_known(name, repository) {
            if self.dependencies.iter().all(|(known, _)| !std::ptr::eq(*known, reads)) {
                self.dependencies.push((reads, by));
            }
            let needed = reads.needs.split_whitespace().map(|it| (it, is_reached));
            let optional = reads.may_need.split_whitespace().map(|it| (it, false));
            for (inner, is_reached) in needed.chain(optional).filter(|_| depth < MAX_DEPTH) {
                let (name, repository) = inner.split_once('@').unzip();
                self.add(name.unwrap_or(inner), repository, by, is_reached, depth + 1);
            }
        } else {
            self.repositories.extend(repository.map(|it| (it.to_ascii_lowercase(), by)));
            let folder = path::file_name(name).split(['_', '-']).next().unwrap_or(name);
            let is_absent = by.0 == Opener::UnreadCode && repository.is_none() && folder.len() > 5;
            self.folders.extend(is_absent.then(|| (folder.to_ascii_lowercase(), by)));
            if !is_reached {
                return;
            }
            self.has_own_modules |= by.0 == Opener::UnreadModule && repository.is_some();
            if by.0 == Opener::UnreadModule || self.unknown.is_none() {
                self.unknown = self.unknown.filter(|it| it.0 == by.0).or(Some(by));
            }
            let names = name.split('/').chain(repository.map(path::file_name));
            self.unknown_names.extend(names.map(str::to_ascii_lowercase));
        }
    }

    /// The unknown repository that a name spells, as `X_MOD_ALL` does `x-lang/modules`, or the absent
    /// folder. Jobs share their flags, so it need not be one that this command reaches.
    pub fn namesake(&self, name: &str) -> Option<Reader> {
        let name = name.to_ascii_lowercase();
        let is_spelt = |(repository, _): &&(String, Reader)| {
            let starts_part = |word: &str| {
                word.len() > 2 && repository.split(['/', '-', '_']).any(|it| it.starts_with(word))
            };
            name.contains('_') && name.split('_').take(2).all(starts_part)
        };
        let is_word =
            |(folder, _): &&(String, Reader)| name.split('_').skip(1).any(|it| it == folder);
        let found = self.repositories.iter().find(is_spelt).or(self.folders.iter().find(is_word));
        found.map(|(_, reader)| *reader)
    }

    /// The dependency that is known to read exactly this name.
    pub fn listing(&self, name: &str) -> Option<Reader> {
        self.find(|reads| words(&reads.options).chain(words(&reads.inputs)).any(|it| it == name))
    }

    /// The option of a dependency that a name with its prefix is a slip for.
    pub fn slip(&self, name: &str) -> Option<&'static str> {
        let owners = self.dependencies.iter().filter(|(reads, _)| has_prefix(reads, name));
        slip_of(name, owners.flat_map(|(reads, _)| words(&reads.options)))
    }

    /// The dependency that may read the name through a package, a computed name, or in a release
    /// that the index does not cover.
    pub fn covering(&self, name: &str) -> Option<Reader> {
        let of_module = self.patterns.iter().find(|(pattern, _)| wildcards::matches(pattern, name));
        of_module.map(|(_, reader)| *reader).or_else(|| {
            self.find(|reads| {
                has_prefix(reads, name)
                    || words(&reads.patterns).any(|pattern| wildcards::matches(pattern, name))
                    || Derived::of_dependency(reads).covers(name)
            })
        })
    }

    fn find(&self, is_reader: impl Fn(&Reads) -> bool) -> Option<Reader> {
        self.dependencies.iter().find(|(reads, _)| is_reader(reads)).map(|(_, reader)| *reader)
    }
}

/// Whether an evaluation may have come to an opening of the inventory.
pub fn reaches(outcome: &Outcome, opening: &Opening) -> bool {
    // One command in a wrapper fetches many dependencies.
    let is_same = |met: &Opening| match (&met.reach, &opening.reach) {
        _ if met.span != opening.span => false,
        (Reach::Matching(_), Reach::Anything) => false,
        _ if met.kind == Opener::Generated => opening.kind == Opener::Generated,
        (Reach::Dependency(met), Reach::Dependency(listed)) if opening.kind == Opener::Fetch => {
            met.name == listed.name
        }
        _ => true,
    };
    // The survey lost its way at some opening, and what lies behind that is not in the inventory.
    let may_be_behind = outcome.has_left_survey
        && matches!(opening.kind, Opener::UnreadCode | Opener::UnreadModule);
    !outcome.has_ended
        || may_be_behind
        || opening.kind == Opener::Limit
        || outcome.openings.iter().any(is_same)
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split_whitespace()
}

fn has_prefix(reads: &Reads, name: &str) -> bool {
    let first = name.split_once('_').map(|(first, _)| first);
    first.is_some_and(|first| words(&reads.prefixes).any(|it| it.eq_ignore_ascii_case(first)))
}
