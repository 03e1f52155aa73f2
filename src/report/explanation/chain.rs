//! How an option came by its value.

use crate::model::{LayerKind, OptionState, Repeat, Setting};
use crate::report::Locator;
use crate::report::text::{distinct, one_line, shortened};
use crate::source::{Flag, Stance};

/// One setting, and what became of it.
pub struct Link<'a> {
    pub setting: &'a Setting,
    pub is_replaced: bool,
}

/// In the order in which the tool applies the settings.
pub fn links(state: &OptionState) -> impl DoubleEndedIterator<Item = Link<'_>> {
    state.settings.iter().enumerate().map(|(position, setting)| {
        let later = &state.settings[position + 1..];
        let is_replaced = match state.spec.repeat {
            Repeat::LastWins => !later.is_empty(),
            Repeat::FirstWins => position > 0,
            Repeat::LastPerKey => {
                setting.key.is_some() && later.iter().any(|other| other.key == setting.key)
            }
            Repeat::Accumulates => false,
        };
        Link { setting, is_replaced }
    })
}

/// A line for each setting, those in force first: `from --build_wheel, through enable_pybind`.
pub fn describe(locator: Locator, state: &OptionState) -> Vec<String> {
    let in_force = links(state).filter(|link| !link.is_replaced).map(|link| ("from", link));
    let replaced =
        links(state).rev().filter(|link| link.is_replaced).map(|link| ("replaces", link));
    let lines = in_force.chain(replaced);
    lines.map(|(verb, link)| format!("{verb} {}", link.describe(locator))).collect()
}

impl<'a> Link<'a> {
    /// The flags because of which a driver or the project's code made this setting.
    pub fn causes(&self) -> &'a [Flag] {
        self.setting.flag.causes().unwrap_or_default()
    }

    /// The options by way of which those flags act.
    pub fn through(&self) -> Vec<String> {
        let flags = std::iter::once(&self.setting.flag).chain(self.causes());
        distinct(flags.flat_map(|flag| flag.through.iter().cloned()))
    }

    /// Whether a flag that somebody wrote is behind it, and not just the project's code.
    pub fn is_asked_for(&self) -> bool {
        let Setting { flag, layer, .. } = self.setting;
        let is_written = match layer.kind {
            LayerKind::Project => flag.is_users(),
            _ => flag.causes().is_none(),
        };
        is_written || self.causes().iter().any(|cause| cause.stance != Stance::Absent)
    }

    fn describe(&self, locator: Locator) -> String {
        let Setting { flag, layer, .. } = self.setting;
        let (given, absent): (Vec<_>, Vec<_>) =
            self.causes().iter().partition(|cause| cause.stance != Stance::Absent);
        let mut parts = Vec::new();
        if given.is_empty() {
            parts.push(spelt(locator, flag));
        }
        parts.extend(given.into_iter().map(|cause| spelt(locator, cause)));
        parts.extend(absent.into_iter().take(3).map(|cause| format!("without {}", cause.name)));
        let through = self.through();
        if !through.is_empty() {
            parts.push(format!("through {}", through.join(" and ")));
        }
        let is_composed = flag.causes().is_some() && layer.kind == LayerKind::CommandLine;
        let layer = if is_composed { "added by the driver" } else { &locator.mask(&layer.name) };
        let location = flag.span().map(|span| locator.locate(span));
        let place = location.filter(|each| each.is_in_a_file()).map(|each| format!(", {each}"));
        one_line(&format!("{} ({layer}{})", parts.join(", "), place.unwrap_or_default()))
    }
}

fn spelt(locator: Locator, flag: &Flag) -> String {
    match &flag.value {
        Some(value) if !value.is_empty() => {
            let separator = if flag.value_is_apart { ' ' } else { '=' };
            let value = locator.sources.secrets.mask_value(&flag.name, value);
            format!("{}{separator}{}", locator.mask(&flag.name), shortened(&value, 80))
        }
        _ => locator.mask(&flag.name),
    }
}
