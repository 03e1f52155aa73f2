//! Flags of which the last one counts, such as the optimisation level.

use super::{fault_at, if_present};
use crate::model::{
    CompilerFlag, Composition, Fate, Fault, Flaw, LayerKind, Related, is_narrower, spelt,
};
use crate::schema::compilers::{COMPILERS, Family};
use crate::source::{Flag, Origin, has_unknown};

pub(super) fn settle(composition: &mut Composition) {
    for family in &COMPILERS.families {
        let members = members(composition, family);
        let Some((winner, Some(in_force))) = members.last() else { continue };
        for (position, value) in members.iter().filter(|(_, value)| value.is_some()) {
            let holds = value.as_ref() == Some(in_force);
            composition.flags[*position].fate =
                if holds { Fate::Holds } else { Fate::Loses(*winner) };
        }
    }
}

/// The positions of a family's flags, each with its value unless that is in doubt.
fn members(composition: &Composition, family: &Family) -> Vec<(usize, Option<String>)> {
    let is_heeded = |own| family.language.as_ref().is_none_or(|language| language == own);
    if !composition.language.is_some_and(is_heeded) {
        return Vec::new();
    }
    let is_msvc = composition.flags.iter().any(|it| COMPILERS.is_microsofts(&if_present(it)));
    let member = |(position, flag): (usize, &CompilerFlag)| {
        // `-Xarch_arm64`, `-Xlinker` and their like take the next word for themselves.
        if composition.flags[..position].last().is_some_and(|it| it.text.starts_with("-X")) {
            return None;
        }
        let value = family.value_of(&if_present(flag), is_msvc)?.to_owned();
        Some((position, (!has_unknown(&flag.text)).then_some(value)))
    };
    composition.flags.iter().enumerate().filter_map(member).collect()
}

/// The user's flags that lose for every target that gets them.
pub(super) fn losers(compositions: &[Composition]) -> Vec<Fault> {
    let may_hold = |loser: &CompilerFlag, language| {
        compositions.iter().any(|composition| {
            let mut copies = composition.flags.iter().filter(|flag| flag.text == loser.text);
            copies.any(|it| {
                it.fate == Fate::Holds || it.fate == Fate::Open && composition.language == language
            })
        })
    };
    let mut judged = Vec::new();
    let mut faults = Vec::new();
    for Composition { flags, language, .. } in compositions {
        for loser in flags.iter().filter(|flag| flag.carrier.is_some()) {
            if let Fate::Loses(winner) = loser.fate
                && !judged.contains(&&loser.text)
            {
                judged.push(&loser.text);
                faults.extend(
                    overridden(loser, &flags[winner]).filter(|_| !may_hold(loser, *language)),
                );
            }
        }
    }
    faults
}

fn overridden(loser: &CompilerFlag, winner: &CompilerFlag) -> Option<Fault> {
    if loser.layer.kind == LayerKind::Inherited || is_layering(loser, winner) {
        return None;
    }
    let mut fault = fault_at(Flaw::Overridden(winner.text.to_string()), loser)?.tolerated();
    if let Some(carrier) = translated_from(loser) {
        fault.subject = spelt(carrier);
    }
    let source = translated_from(winner).map(|carrier| format!("`{}`", spelt(carrier)));
    let source = source.unwrap_or_else(|| winner.layer.name.to_string());
    let fault = fault.with(Related::Winner, winner.text.span());
    if winner.layer == loser.layer && translated_from(winner).is_none() {
        return Some(fault.because("the compiler takes the last"));
    }
    let remedy = format!("change what {source} gives, or remove `{}`", fault.subject);
    Some(fault.because(format!("that comes later, from {source}")).remedy(remedy))
}

/// The setting that stands for a flag, where the user did not spell the flag out.
fn translated_from(flag: &CompilerFlag) -> Option<&Flag> {
    let holds_it = |value: &String| value.contains(flag.text.as_str());
    flag.carrier.as_ref().filter(|carrier| !carrier.value.as_ref().is_some_and(holds_it))
}

/// Whether the user put the winner after the loser in order to replace it.
fn is_layering(loser: &CompilerFlag, winner: &CompilerFlag) -> bool {
    let Some((own, other)) = loser.carrier.as_ref().zip(winner.carrier.as_ref()) else {
        return false;
    };
    let Some((first, second)) = loser.text.origin().zip(winner.text.origin()) else { return true };
    let choices = winner.causes.iter().flat_map(|it| it.origin.iter().chain(&it.value_origin));
    if choices.chain([&second]).any(|origin: &Origin| is_narrower(origin, &first)) {
        return true;
    }
    if loser.layer != winner.layer {
        return loser.layer.kind != LayerKind::CommandLine;
    }
    let is_one_list = own.name == other.name
        && first.span.file == second.span.file
        && first.hops().eq(second.hops());
    !is_one_list && translated_from(winner).is_none()
}

/// Two of the user's flags that make objects which do not link together.
pub(super) fn mismatches(compositions: &[Composition]) -> Vec<Fault> {
    let mut faults = Vec::new();
    for family in COMPILERS.families.iter().filter(|family| family.is_uniform) {
        let in_force = |composition| {
            let (position, value) = members(composition, family).pop()?;
            let flag = &composition.flags[position];
            flag.carrier.as_ref().and(Some((composition, flag, value?)))
        };
        let chosen: Vec<_> = compositions.iter().filter_map(in_force).collect();
        faults.extend(chosen.iter().enumerate().find_map(|(position, (own, flag, value))| {
            let (_, other, _) = chosen[..position].iter().find(|(its, _, its_value)| {
                its.variant == own.variant && its.language != own.language && its_value != value
            })?;
            let fault = fault_at(Flaw::Conflict(other.text.to_string()), flag)?.tolerated();
            let reason = format!("objects that differ in their {} do not link", family.name);
            let fault = fault.because(reason).with(Related::OtherFlag, other.text.span());
            Some(fault.remedy("give both languages the same one"))
        }));
    }
    faults
}
