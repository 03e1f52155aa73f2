//! A pinned CMake against what the project asks for.

use crate::model::{Fact, Finding, Rule, Severity, Version};
use crate::schema::cmake::{COMMANDS, Release};
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::faults::{at_flag, fault};

/// The oldest policy version that CMake 4 still supports.
const OLDEST_POLICIES: [u32; 2] = [3, 5];

pub fn check(setup: &Setup, learnt: Option<&Learnt>) -> Vec<Fact> {
    let mut facts: Vec<_> = against_minimum(setup, learnt).map(Fact::from).into_iter().collect();
    let (pin, since) = (setup.context.versions.cmake.as_ref(), &COMMANDS.warnings.since);
    let Some(pin) = pin.filter(|pin| since.is_reached_by(&pin.version)) else { return facts };
    facts.extend(setup.cache.fresh().filter_map(|definition| {
        let replacement = match definition.name.as_str() {
            "CMAKE_WARN_DEPRECATED" => "`-Wdeprecated` or `-Wno-deprecated`",
            "CMAKE_ERROR_DEPRECATED" => "`-Werror=deprecated` or `-Wno-error=deprecated`",
            _ => return None,
        };
        let message = format!("`{}` is deprecated since CMake {since}", definition.flag.name);
        let finding =
            at_flag(Rule::DeprecatedOption, Severity::Warning, &definition.flag, message)?
                .related(pin.span, "CMake's version")
                .help(format!("use {replacement}"));
        Some(fault(finding, &definition.flag))
    }));
    facts
}

fn against_minimum(setup: &Setup, learnt: Option<&Learnt>) -> Option<Finding> {
    let pin = setup.context.versions.cmake.as_ref().filter(|_| setup.is_certain())?;
    let (minimum, pinned) = (learnt?.inventory.minimum.as_ref()?, &pin.version);
    let (floor, oldest) = ("CMAKE_POLICY_VERSION_MINIMUM", Version(OLDEST_POLICIES.into()));
    let has_floor = setup.cache.is_partial
        || setup.cache.get(floor).is_some()
        || setup.context.environment.contains_key(floor);
    let (message, help) = if Release(minimum.version.clone()).is_after(pinned) {
        (
            format!(
                "CMake {pinned} is older than the {} that `cmake_minimum_required` asks for",
                minimum.version
            ),
            format!("pin CMake {} or newer", minimum.version),
        )
    } else if pinned.major() >= 4 && minimum.policy < oldest && !has_floor {
        (
            format!(
                "CMake {pinned} refuses `cmake_minimum_required(VERSION {})` without `-D{floor}`",
                minimum.policy
            ),
            format!("raise the project's minimum, or pass `-D{floor}={oldest}`"),
        )
    } else {
        return None;
    };
    let finding = Finding::new(Rule::UnsupportedVersion, Severity::Error, pin.span, message);
    Some(finding.related(minimum.span, "the project's minimum").help(help))
}
