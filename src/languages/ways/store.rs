//! Variables by their names, held so that the ways of one script share most of them.

use std::cmp::Ordering;
use std::rc::Rc;

use super::merge::hash;
use super::variables::Variable;

const SHELVES: usize = 16;

/// A change copies one shelf, and a comparison passes over the shelves that are still shared.
#[derive(Clone, Debug)]
pub struct Variables(Rc<[Rc<Shelf>; SHELVES]>);

/// Sorted by the hashes of the names.
type Shelf = Vec<(u64, Rc<str>, Rc<Variable>)>;

/// A name, with the variable on each side.
pub type Difference<'a> = (&'a Rc<str>, Option<&'a Rc<Variable>>, Option<&'a Rc<Variable>>);

impl Default for Variables {
    fn default() -> Self {
        let empty = Rc::<Shelf>::default();
        Self(Rc::new(std::array::from_fn(|_| empty.clone())))
    }
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&Rc<Variable>> {
        let key = hash(name);
        find(&self.0[key as usize % SHELVES], key, name)
    }

    pub fn put(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        // Ways that still share their variables are cheap to merge.
        if variable.as_ref() == self.get(name) {
            return;
        }
        let key = hash(name);
        let shelf = Rc::make_mut(&mut Rc::make_mut(&mut self.0)[key as usize % SHELVES]);
        match (position(shelf, key, name), variable) {
            (Ok(at), Some(variable)) => shelf[at].2 = variable,
            (Err(at), Some(variable)) => shelf.insert(at, (key, name.into(), variable)),
            (Ok(at), None) => drop(shelf.remove(at)),
            (Err(_), None) => {}
        }
    }

    /// In an order that only the names decide.
    pub fn iter(&self) -> impl Iterator<Item = (&Rc<str>, &Rc<Variable>)> {
        self.0.iter().flat_map(|shelf| shelf.iter()).map(|(_, name, variable)| (name, variable))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|shelf| shelf.len()).sum()
    }

    /// Those that are not the same in both.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<Difference<'a>> {
        let mut differences = Vec::new();
        let shelves = self.0.iter().zip(other.0.iter());
        for (ours, theirs) in shelves.filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs)) {
            let mut shared = 0;
            for (key, name, own) in ours.iter() {
                let other = find(theirs, *key, name);
                shared += usize::from(other.is_some());
                differences.extend((other != Some(own)).then_some((name, Some(own), other)));
            }
            if shared < theirs.len() {
                let added = theirs.iter().filter(|(key, name, _)| find(ours, *key, name).is_none());
                differences.extend(added.map(|(_, name, other)| (name, None, Some(other))));
            }
        }
        differences
    }
}

impl<'a> FromIterator<(&'a str, Variable)> for Variables {
    fn from_iter<All: IntoIterator<Item = (&'a str, Variable)>>(all: All) -> Self {
        let mut variables = Self::default();
        all.into_iter().for_each(|(name, variable)| variables.put(name, Some(Rc::new(variable))));
        variables
    }
}

fn find<'a>(shelf: &'a Shelf, key: u64, name: &str) -> Option<&'a Rc<Variable>> {
    position(shelf, key, name).ok().map(|at| &shelf[at].2)
}

fn position(shelf: &Shelf, key: u64, name: &str) -> Result<usize, usize> {
    shelf.binary_search_by(|(other_key, other, _)| {
        // Ways that stem from one share most names, which then need not be read.
        let is_same = || std::ptr::eq::<str>(&**other, name);
        other_key
            .cmp(&key)
            .then_with(|| if is_same() { Ordering::Equal } else { (**other).cmp(name) })
    })
}
