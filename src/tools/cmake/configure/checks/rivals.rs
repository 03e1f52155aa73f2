//! Whether a command's compiler flags may meet any that they lose to or clash with. If none is in
//! reach, no run need compose them.

use crate::languages::cmake::{FlagUse, NamePattern};
use crate::model::Value;
use crate::schema::cmake::LANGUAGES;
use crate::schema::compilers::COMPILERS;
use crate::source::has_unknown;
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Learnt, Setup};

/// `given` are the variables of flags, and `is_translated` says that a setting stands for a flag.
pub fn may_exist(
    setup: &Setup,
    learnt: &Learnt,
    given: &[Definition],
    is_translated: bool,
) -> bool {
    let Some(uses) = &learnt.outcome.flag_uses else { return true };
    let values =
        setup.cache.in_force().chain(given).flat_map(|it| it.value.split([' ', '\t', '\n', ';']));
    let own: Vec<_> = values.filter(|word| COMPILERS.is_judged(word)).collect();
    let mut all: Vec<_> = own.iter().copied().chain(defaults(setup, learnt)).collect();
    // A clash in which the user has no part is the project's own affair.
    let mut asks_for_clash = own.iter().any(|flag| is_for_sanitizer(flag));
    for (found, is_asked) in uses {
        match found {
            FlagUse::Spells(flag) => {
                asks_for_clash |= is_for_sanitizer(flag) && (*is_asked || has_unknown(flag));
                all.push(flag);
            }
            FlagUse::Replaces(name) => {
                if given.iter().any(|it| NamePattern(name.clone()).matches(&it.name)) {
                    return true;
                }
            }
        }
    }
    // CMake makes such a flag by itself, from a target's properties.
    let may_be_made = |flag: &&str| {
        let mut made = COMPILERS.families.iter().filter(|it| it.is_standard || it.is_translated);
        made.any(|it| it.values_of(flag).next().is_some())
            || has_unknown(flag) && (flag.contains("std") || flag[1..].starts_with('M'))
    };
    own.iter().any(may_be_made)
        || is_translated && all.iter().any(may_be_made)
        || own.iter().any(|flag| all.iter().any(|other| may_differ(flag, other)))
        || asks_for_clash && may_clash(&all)
}

/// What CMake gives the build type, with any compiler.
fn defaults<'a>(setup: &Setup, learnt: &'a Learnt) -> impl Iterator<Item = &'a str> {
    let in_force = match learnt.outcome.values.get("CMAKE_BUILD_TYPE") {
        Some(Value::Text(name)) if setup.cache.value("CMAKE_BUILD_TYPE") == Some(name) => {
            Some(name)
        }
        _ => None,
    };
    let all = LANGUAGES.compilers.iter().flat_map(|compiler| &compiler.flags);
    all.filter(move |(name, _)| in_force.is_none_or(|it| it.eq_ignore_ascii_case(name)))
        .flat_map(|(_, flags)| flags.split(' '))
}

fn may_differ(own: &str, other: &str) -> bool {
    if has_unknown(other) {
        return own.as_bytes().get(1) == other.as_bytes().get(1);
    }
    COMPILERS.families.iter().any(|family| {
        family.values_of(own).any(|(is_msvc, value)| {
            family.value_of(other, is_msvc).is_some_and(|rival| rival != value)
        })
    })
}

fn is_for_sanitizer(flag: &str) -> bool {
    flag.starts_with(&COMPILERS.sanitizers.add)
        || COMPILERS.sanitizers.link_excludes.contains_key(flag)
}

fn may_clash(flags: &[&str]) -> bool {
    let table = &COMPILERS.sanitizers;
    let lists = flags.iter().filter_map(|flag| flag.strip_prefix(&table.add));
    let names: Vec<_> = lists.flat_map(|list| list.split(',')).collect();
    let by_name = names.iter().filter_map(|name| table.excludes.get(*name));
    let by_linker = flags.iter().filter_map(|flag| table.link_excludes.get(*flag));
    names.iter().any(|name| has_unknown(name))
        || by_name.chain(by_linker).flatten().any(|excluded| names.contains(&excluded.as_str()))
}
