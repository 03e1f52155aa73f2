//! The flags that a command gives the compiler and the linker, with their origins.

use serde::Serialize;

use crate::model::{CompilerFlag, Composition, Fate, Resolution, spelt};
use crate::report::Locator;
use crate::source::{UNKNOWN, has_unknown};

#[derive(Serialize)]
pub struct Shown {
    pub name: String,
    pub flags: Vec<ShownFlag>,
}

#[derive(Serialize)]
pub struct ShownFlag {
    pub flag: String,
    known: bool,
    replaced: bool,
    via: String,
    causes: Vec<String>,
    path: Option<String>,
    line: Option<usize>,
}

/// Those of the likeliest compiler, in one configuration.
pub fn shown(locator: Locator, resolution: &Resolution) -> Vec<Shown> {
    let all = &resolution.compositions;
    let is_shown = |it: &&Composition| {
        it.variant == all[0].variant
            && it.flags.iter().any(|it| !it.text.trim_matches(UNKNOWN).is_empty())
    };
    let show = |composition: &Composition| Shown {
        name: locator.mask(&composition.name()),
        flags: composition.flags.iter().map(|flag| ShownFlag::new(locator, flag)).collect(),
    };
    all.iter().filter(is_shown).map(show).collect()
}

impl ShownFlag {
    fn new(locator: Locator, flag: &CompilerFlag) -> Self {
        let location =
            flag.text.span().map(|span| locator.locate(span)).filter(|it| it.is_in_a_file());
        let given = flag.causes.iter().filter(|cause| cause.origin.is_some()).map(spelt);
        let causes = flag.carrier.iter().map(|carrier| carrier.name.clone()).chain(given);
        Self {
            flag: locator.mask(&flag.text.to_string()),
            known: !has_unknown(&flag.text),
            replaced: matches!(flag.fate, Fate::Loses(_)),
            via: locator.mask(&flag.layer.name),
            causes: causes.map(|cause| locator.mask(&cause)).collect(),
            line: location.as_ref().map(|location| location.start.line),
            path: location.map(|location| location.path),
        }
    }

    fn source(&self) -> String {
        let place = self.path.as_ref().zip(self.line).map(|(path, line)| format!("{path}:{line}"));
        let parts = self.causes.iter().cloned().chain([self.via.clone()]).chain(place);
        parts.collect::<Vec<_>>().join(", ")
    }
}

impl Shown {
    /// A line for each run of flags that share their origin and their fate.
    pub fn describe(&self) -> impl Iterator<Item = String> {
        let are_alike = |one: &ShownFlag, next: &ShownFlag| {
            one.replaced == next.replaced && one.source() == next.source()
        };
        self.flags.chunk_by(are_alike).map(|run| {
            let flags: Vec<_> = run.iter().map(|it| it.flag.as_str()).collect();
            let fate = if run[0].replaced { ", overridden" } else { "" };
            format!("{}{fate} ({})", flags.join(" "), run[0].source())
        })
    }
}
