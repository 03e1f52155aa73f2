//! The generator, and the settings that only some generators take.

use crate::model::{
    Fact, Fault, Flaw, Medium, Mismatch, Pin, Related, Severity, WrongValue, spelt,
};
use crate::schema::cmake::{COMMANDS, Generator};
use crate::source::Flag;
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::faults::{ineffective, too_old};

/// The only generator with a default configuration, and with configurations in exact case.
pub const MULTI_CONFIG_NINJA: &str = "Ninja Multi-Config";
const STUDIO: &str = "Visual Studio ";

/// Visual Studio's names may leave out the year, and the older ones may add a platform.
pub fn generator_named(name: &str) -> Option<&'static Generator> {
    COMMANDS.generators.iter().find(|generator| {
        let Some(number) = studio_number(&generator.name) else { return generator.name == name };
        let bare =
            [" Win64", " ARM", " IA64"].iter().find_map(|platform| name.strip_suffix(platform));
        let bare = bare.filter(|_| number < 16).unwrap_or(name);
        bare == generator.name || bare == format!("{STUDIO}{number}")
    })
}

pub fn current_generators() -> Vec<String> {
    let current =
        COMMANDS.generators.iter().filter(|it| it.removed.is_none() && it.deprecated.is_none());
    current.map(|generator| generator.name.clone()).collect()
}

pub fn check(setup: &Setup, learnt: Option<&Learnt>) -> Vec<Fact> {
    let pin = setup.context.versions.of(CMAKE);
    let named =
        setup.cache.fresh().filter(|definition| definition.name.as_str() == "CMAKE_GENERATOR");
    let mut facts: Vec<_> =
        named.filter_map(|definition| check_name(definition, pin, setup.context.medium)).collect();
    let chosen = setup.cache.get("CMAKE_GENERATOR");
    let Some((chosen, generator)) =
        chosen.and_then(|it| Some((&it.flag, generator_named(&it.value)?)))
    else {
        return facts;
    };
    let is_read = |name: &str| learnt.is_none_or(|learnt| learnt.inventory.knows(name));
    for definition in
        setup.cache.fresh().filter(|it| it.value.known().is_some_and(|value| !value.is_empty()))
    {
        let (flag, name) = (&definition.flag, definition.name.as_str());
        facts.extend(match name {
            "CMAKE_GENERATOR_PLATFORM" if !generator.platform => {
                refused(flag, chosen, "a platform")
            }
            "CMAKE_GENERATOR_TOOLSET" if !generator.toolset => refused(flag, chosen, "a toolset"),
            "CMAKE_DEFAULT_BUILD_TYPE" if !generator.name.ends_with(MULTI_CONFIG_NINJA) => {
                refused(flag, chosen, "a default configuration")
            }
            // Giving both is the way to suit any generator.
            "CMAKE_CONFIGURATION_TYPES"
                if !generator.multi_config
                    && !is_read(name)
                    && setup.cache.get("CMAKE_BUILD_TYPE").is_none() =>
            {
                Some(ineffective(
                    flag,
                    "this generator builds only `CMAKE_BUILD_TYPE`",
                    Some(chosen),
                ))
            }
            // In a script the build step tells whether this matters.
            "CMAKE_BUILD_TYPE"
                if generator.multi_config
                    && !is_read(name)
                    && setup.context.medium == Medium::Typed
                    && flag.is_users() =>
            {
                Some(ineffective(
                    flag,
                    "this generator takes the configuration from `--config`",
                    Some(chosen),
                ))
            }
            _ => None,
        });
    }
    facts
}

fn check_name(definition: &Definition, pin: Option<&Pin>, medium: Medium) -> Option<Fact> {
    let (flag, name) =
        (&definition.flag, definition.value.known().filter(|name| !name.is_empty())?);
    let Some(generator) = generator_named(name) else {
        let newest = COMMANDS.generators.iter().filter_map(|it| studio_number(&it.name)).max();
        let is_future =
            studio_number(name).is_some_and(|number| number < 100 && Some(number) > newest);
        let choices = current_generators();
        let is_cut = choices.iter().any(|choice| choice.starts_with(&format!("{name} ")));
        let expected = match is_cut {
            true => "a generator's whole name, in quotes",
            false if name.starts_with(['“', '‘']) => "a generator, in plain quotes",
            false => "a generator",
        };
        let wrong = WrongValue::new(flag, definition.value.clone(), expected);
        let severity = if is_cut { Severity::Error } else { COMMANDS.severity_of_unlisted(pin) };
        return (!is_future).then_some(Fact::WrongValue(WrongValue { choices, severity, ..wrong }));
    };
    let pinned = pin.map(|pin| &pin.version);
    let flaw = match (generator, pin) {
        (Generator { since: Some(since), .. }, Some(pin)) if since.is_after(&pin.version) => {
            too_old(pin, since).into()
        }
        (Generator { removed: Some(removed), .. }, Some(Pin { version, .. }))
            if removed.is_reached_by(version) =>
        {
            Mismatch::TooNew(format!("CMake {version}"), format!("CMake {removed}")).into()
        }
        (Generator { deprecated: Some(since), .. }, _)
            if pinned.is_none_or(|pinned| since.is_reached_by(pinned)) =>
        {
            Flaw::Deprecated(format!("CMake {since}"))
        }
        _ => return None,
    };
    let severity = match flaw {
        // The page is about that IDE, which no other generator serves.
        Flaw::Deprecated(_) if medium == Medium::Docs && name.contains(" - ") => Severity::Note,
        Flaw::Deprecated(_) => Severity::Warning,
        _ => Severity::Error,
    };
    let remedy = name
        .split_once(" - ")
        .map_or("choose another generator or another CMake".to_owned(), |(_, plain)| {
            format!("use `{plain}` once the IDE can open CMake projects itself")
        });
    let fault = Fault::in_value(flaw, flag).showing(spelt(flag)).severity(severity);
    Some(fault.remedy(remedy).with(Related::Pin, pin.map(|pin| pin.span)).into())
}

fn studio_number(name: &str) -> Option<u32> {
    name.strip_prefix(STUDIO)?.split(' ').next()?.parse().ok()
}

fn refused(flag: &Flag, generator: &Flag, subject: &str) -> Option<Fact> {
    let help = if flag.name.starts_with('-') || flag.name.starts_with("CMAKE_") {
        "remove the setting, or choose another generator"
    } else {
        "give it `\"strategy\": \"external\"`, or choose another generator"
    };
    // Where a driver adds the setting unasked, the generator is what its caller can change.
    let (blamed, other) = if !flag.is_users() && generator.is_users() {
        (generator, flag)
    } else {
        (flag, generator)
    };
    let fault = Fault::in_setting(Flaw::Conflict(spelt(other)), blamed).remedy(help);
    Some(
        fault
            .because(format!("the generator does not take {subject}"))
            .with(Related::OtherFlag, other.span())
            .into(),
    )
}
