//! Targets that no flag would make. Those that other flags would make are listed as absent.

use super::Configured;
use crate::languages::cmake::{NamePattern, Package};
use crate::model::{Artifact, Fact, Fault, Flaw, Names, nearest};
use crate::schema::cmake::MODULES;
use crate::source::{Flag, Stance, Text};
use crate::tools::cmake::configure::Learnt;
use crate::tools::cmake::spelling::is_slip;
use crate::tools::cmake::words::{Among, is_spelt};

/// The targets that generators, CTest and CPack add, and the starts of their names.
const OWN_TARGETS: [&str; 17] = [
    "all",
    "list_install_components",
    "ALL_BUILD",
    "clean",
    "install",
    "INSTALL",
    "preinstall",
    "test",
    "RUN_TESTS",
    "package",
    "PACKAGE",
    "help",
    "depend",
    "codegen",
    "edit_cache",
    "rebuild_cache",
    "ZERO_CHECK",
];

const MAKING_MODULES: Names = Names("CTestTargets Dart ExternalProject FindDart Use*");
/// The starts of the names of the targets that `include(CTest)` adds.
const DASHBOARD_TARGETS: Names = Names("Continuous* Experimental* Nightly*");
/// The targets that exist only on request: the request, and the words of which it needs one.
const ON_REQUEST: [(&str, &str, [&str; 3]); 2] = [
    ("install", "an `install` rule", ["install", "INSTALL", "Install"]),
    ("package", "`include(CPack)`", ["CPack", "CPackConfig", "cpack"]),
];

impl Configured<'_> {
    pub fn unknown_target(&self, target: &Text) -> Option<Fact> {
        let name = target
            .known()
            .filter(|name| !name.is_empty() && !name.contains(['/', '\\', '.', ':']))?;
        if self.targets().any(|known| known == name) || DASHBOARD_TARGETS.has(name) {
            return None;
        }
        let flaw = Flaw::Unmade(Artifact::Target(name.to_owned()), Vec::new());
        let fault = Fault::in_flag(flaw, &Flag::given("--target", Stance::Value, target.origin()));
        let fault =
            Fault { span: target.span(), ..fault.because("the project does not define it") };
        if OWN_TARGETS.iter().any(|own| name.starts_with(own)) {
            let remedy = format!("add {}, or drop the target", self.missing_request(name)?);
            return Some(fault.remedy(remedy).into());
        }
        let meant = nearest(name, self.targets().chain(OWN_TARGETS));
        self.is_undefined(name, meant).then(|| fault.meant(meant, target.exact_span()).into())
    }

    fn targets(&self) -> impl Iterator<Item = &str> {
        self.products().filter_map(|product| match &product.artifact {
            Artifact::Target(name) => Some(name.as_str()),
            _ => None,
        })
    }

    fn is_undefined(&self, name: &str, meant: Option<&str>) -> bool {
        let Some((_, learnt)) = self.learn() else { return false };
        let Learnt { inventory, outcome } = &learnt;
        let may_be_named_so = inventory.targets.iter().chain(&outcome.targets).any(|known| {
            NamePattern(known.name.clone()).matches(name)
                || known.output_name.as_deref() == Some(name)
        });
        let is_evident = is_all_in_sight(&learnt)
            || meant.is_some_and(|meant| is_slip(name, meant) && !outcome.may_make_more);
        // MSBuild takes a target in any case.
        let may_be_found = meant.is_some_and(|meant| meant.eq_ignore_ascii_case(name))
            && self.value("CMAKE_GENERATOR").is_none_or(|it| it.starts_with("Visual Studio"));
        is_evident && !may_be_named_so && !may_be_found
    }

    /// What a project that builds something would have to say to get this target, and nowhere does.
    fn missing_request(&self, name: &str) -> Option<&'static str> {
        let (_, request, signs) = ON_REQUEST.iter().find(|it| it.0.eq_ignore_ascii_case(name))?;
        self.targets().next()?;
        let (setup, learnt) = self.learn()?;
        let is_closed = is_all_in_sight(&learnt)
            && learnt.inventory.openings.is_empty()
            && setup.hooks.is_empty()
            && !setup.cache.is_partial;
        let is_requested =
            || signs.iter().any(|sign| is_spelt(self.command.project, sign, Among::AllCode));
        (is_closed && !is_requested()).then_some(request)
    }
}

/// A package's own code may add targets. CMake's modules do so only through their commands, but
/// for the few that are there to add some.
fn is_all_in_sight(Learnt { inventory, outcome }: &Learnt) -> bool {
    let is_plain = |module: &String| MODULES.contains_key(module) && !MAKING_MODULES.has(module);
    let is_in_sight = |package: &Package| {
        !package.config_only
            && (package.has_own_module || is_plain(&format!("Find{}", package.name)))
    };
    !outcome.may_make_more
        && outcome.exhausted.is_none()
        && inventory.packages.iter().all(is_in_sight)
        && inventory.modules.iter().all(is_plain)
}
