//! Which options a value depends on. Joining is constant work; only a guard pays for the list.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Cause, Entry};

/// A set of causes, as a node in [`Blame`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Causes(u32);

#[derive(Clone)]
pub enum Node {
    None,
    /// A position in the request's cache.
    Input(usize),
    /// A list of all variables.
    Scanned,
    /// An input whose name a scan has found.
    Found(usize),
    /// An option that the user left unset, with its default if it is declared.
    Unset(Name, Option<Arc<str>>),
    Both(Causes, Causes),
    /// A variable that the project set. If it is off, the branches that would have set it and were
    /// skipped so far count too.
    Derived {
        name: Name,
        causes: Causes,
        is_off: bool,
        is_on: bool,
    },
    /// The same text in another letter case.
    Recased(Causes),
}

/// A branch that was not taken, and why.
#[derive(Clone)]
struct Skipped {
    sets: Arc<[(Name, bool)]>,
    causes: Causes,
    /// The first node that was made after it.
    time: u32,
}

pub struct Blame {
    nodes: Vec<Node>,
    skipped: Vec<Skipped>,
}

/// How far a [`Blame`] has grown.
#[derive(Clone, Copy)]
pub struct Mark {
    nodes: usize,
    skipped: usize,
}

/// The causes that some code found before it, in the order in which it came to them, from none on.
pub struct Parameters(IndexSet<Causes, FxBuildHasher>);

/// What that code added, for another run. Its causes count through the parameters, then the nodes.
pub struct Excerpt {
    nodes: Vec<Node>,
    skipped: Vec<Skipped>,
}

impl Parameters {
    pub fn new() -> Self {
        Self(IndexSet::from_iter([Causes::NONE]))
    }

    /// What an excerpt calls these causes.
    pub fn number(&mut self, causes: Causes) -> Causes {
        Causes(self.0.insert_full(causes).0 as u32)
    }
}

impl Excerpt {
    pub fn size(&self) -> usize {
        self.nodes.len() + self.skipped.len()
    }
}

impl Node {
    #[inline]
    fn for_each_part(&mut self, mut visit: impl FnMut(&mut Causes)) {
        match self {
            Self::Both(one, other) => {
                visit(one);
                visit(other);
            }
            Self::Derived { causes, .. } | Self::Recased(causes) => visit(causes),
            Self::None | Self::Input(_) | Self::Scanned | Self::Found(_) | Self::Unset(..) => {}
        }
    }
}

impl Causes {
    pub const NONE: Self = Self(0);

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }
}

impl Blame {
    pub fn new() -> Self {
        Self { nodes: vec![Node::None], skipped: Vec::new() }
    }

    pub fn mark(&self) -> Mark {
        Mark { nodes: self.nodes.len(), skipped: self.skipped.len() }
    }

    pub fn return_to(&mut self, mark: Mark) {
        self.nodes.truncate(mark.nodes);
        self.skipped.truncate(mark.skipped);
    }

    /// What was added since `mark` and lives on in `roots`, which it renumbers.
    pub fn excerpt(
        &self,
        mark: Mark,
        Parameters(parameters): &Parameters,
        roots: Vec<&mut Causes>,
    ) -> Option<Excerpt> {
        let mut skipped = self.skipped[mark.skipped..].to_vec();
        let own = |causes: Causes| (causes.0 as usize).checked_sub(mark.nodes);
        let mut is_kept = vec![false; self.nodes.len() - mark.nodes];
        let all = roots.iter().map(|root| **root).chain(skipped.iter().map(|it| it.causes));
        all.filter_map(own).for_each(|position| is_kept[position] = true);
        let mut nodes = Vec::new();
        for (position, node) in self.nodes[mark.nodes..].iter().enumerate().rev() {
            if is_kept[position] {
                let mut node = node.clone();
                node.for_each_part(|part| own(*part).into_iter().for_each(|it| is_kept[it] = true));
                nodes.push(node);
            }
        }
        nodes.reverse();
        let mut numbers = vec![parameters.len() as u32];
        for (position, is_kept) in is_kept.into_iter().enumerate() {
            numbers.push(numbers[position] + u32::from(is_kept));
        }
        skipped.iter_mut().for_each(|it| it.time = numbers[it.time as usize - mark.nodes]);
        let mut is_whole = true;
        let mut renumber = |causes: &mut Causes| {
            let of_parameter = || Some(parameters.get_index_of(causes)? as u32);
            let number = own(*causes).map(|position| numbers[position]).or_else(of_parameter);
            is_whole &= number.is_some();
            causes.0 = number.unwrap_or_default();
        };
        nodes.iter_mut().for_each(|node| node.for_each_part(&mut renumber));
        skipped.iter_mut().for_each(|it| renumber(&mut it.causes));
        roots.into_iter().for_each(renumber);
        is_whole.then_some(Excerpt { nodes, skipped })
    }

    /// Adds an excerpt, and returns what its causes are here.
    pub fn insert(
        &mut self,
        excerpt: &Excerpt,
        Parameters(parameters): Parameters,
    ) -> impl Fn(Causes) -> Causes + use<> {
        let (first, count) = (self.nodes.len() as u32, parameters.len() as u32);
        let here = move |causes: Causes| match parameters.get_index(causes.0 as usize) {
            Some(parameter) => *parameter,
            None => Causes(causes.0 - count + first),
        };
        self.nodes.extend_from_slice(&excerpt.nodes);
        let added = self.nodes[first as usize..].iter_mut();
        added.for_each(|node| node.for_each_part(|part| *part = here(*part)));
        self.skipped.extend(excerpt.skipped.iter().map(|it| Skipped {
            sets: it.sets.clone(),
            causes: here(it.causes),
            time: it.time - count + first,
        }));
        here
    }

    #[inline]
    pub fn add(&mut self, node: Node) -> Causes {
        self.nodes.push(node);
        Causes(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn both(&mut self, one: Causes, other: Causes) -> Causes {
        if one.is_empty() {
            other
        } else if other.is_empty() || one == other {
            one
        } else {
            self.add(Node::Both(one, other))
        }
    }

    pub fn skip(&mut self, sets: &Arc<[(Name, bool)]>, causes: Causes) {
        if !causes.is_empty() && !sets.is_empty() {
            self.skipped.push(Skipped {
                sets: sets.clone(),
                causes,
                time: self.nodes.len() as u32,
            });
        }
    }

    /// The options behind `causes`, in the order of reading, without those below `left_out`,
    /// and the work that it took to find them.
    pub fn list(
        &self,
        causes: Causes,
        left_out: &[Causes],
        entries: &[Entry],
    ) -> (Vec<Cause>, usize) {
        let mut listed: Vec<Cause> = Vec::new();
        let mut turned_on: Vec<&Name> = Vec::new();
        let mut seen: FxHashSet<Causes> = left_out.iter().copied().collect();
        let mut pending: Vec<(Causes, Option<&Name>)> = vec![(causes, None)];
        while let Some((causes, through)) = pending.pop() {
            if !seen.insert(causes) {
                continue;
            }
            let node = &self.nodes[causes.0 as usize];
            let (name, entry, default) = match node {
                Node::None | Node::Scanned => continue,
                Node::Input(entry) | Node::Found(entry) => {
                    (entries[*entry].name.as_str().into(), Some(*entry), None)
                }
                Node::Unset(name, None) if self.skipped_for(name, causes).next().is_some() => {
                    let skipped = self.skipped_for(name, causes);
                    pending.extend(skipped.map(|causes| (causes, through.or(Some(name)))));
                    continue;
                }
                // As in `if(NOT DEFINED X) set(X ON)`.
                Node::Unset(name, None) if turned_on.contains(&name) => {
                    (name.text(), None, Some("ON"))
                }
                Node::Unset(name, default) => (name.text(), None, default.as_deref()),
                Node::Both(one, other) => {
                    pending.extend([(*other, through), (*one, through)]);
                    continue;
                }
                Node::Recased(inner) => {
                    pending.push((*inner, through));
                    continue;
                }
                Node::Derived { name, causes: inner, is_off, is_on } => {
                    turned_on.extend(is_on.then_some(name));
                    let skipped = self.skipped_for(name, causes).filter(|_| *is_off);
                    let all = skipped.chain([*inner]);
                    pending.extend(all.map(|causes| (causes, through.or(Some(name)))));
                    continue;
                }
            };
            if listed.iter().all(|cause| cause.name != name) {
                let through = through.filter(|_| !matches!(node, Node::Found(_)));
                let through = through.map(Name::text).filter(|through| *through != name);
                listed.push(Cause { name, entry, default: default.map(str::to_owned), through });
            }
        }
        (listed, seen.len() * (1 + self.skipped.len() / 64))
    }

    fn skipped_for<'a>(&'a self, name: &'a Name, read: Causes) -> impl Iterator<Item = Causes> {
        self.skipped
            .iter()
            .take_while(move |skipped| skipped.time <= read.0)
            .filter(move |skipped| skipped.sets.iter().any(|(set, is_on)| *is_on && set == name))
            .map(|skipped| skipped.causes)
    }

    pub fn is_from_scan(&self, causes: Causes) -> bool {
        let mut is_found = false;
        self.visit(causes, true, |node, _| is_found |= matches!(node, Node::Scanned));
        is_found
    }

    /// Visits the nearest inputs and unset options, and whether their letter case was changed.
    /// Variables that the project set are passed only if `through_variables` holds.
    pub fn visit(
        &self,
        causes: Causes,
        through_variables: bool,
        mut visit: impl FnMut(&Node, bool),
    ) {
        /// Further ones say little about a value, and shared nodes could be met without end.
        const MAX_NODES: usize = 64;
        let mut pending = Vec::new();
        let mut next = Some((causes, false));
        for _ in 0..MAX_NODES {
            let Some((causes, is_recased)) = next.take().or_else(|| pending.pop()) else { return };
            match &self.nodes[causes.0 as usize] {
                Node::Both(one, other) => {
                    next = Some((*other, is_recased));
                    pending.push((*one, is_recased));
                }
                Node::Recased(inner) => next = Some((*inner, true)),
                Node::Derived { causes, .. } if through_variables => {
                    next = Some((*causes, is_recased))
                }
                Node::None | Node::Derived { .. } => {}
                leaf => visit(leaf, is_recased),
            }
        }
    }
}
