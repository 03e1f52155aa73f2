//! Values that CMake takes without a word, and that do not mean what they seem to.

use super::builtins::{self, BUILD_TYPES};
use super::packages::is_package_hint;
use crate::languages::cmake::{Declaration, Uses};
use crate::model::{Fact, Opener, Severity, Value, WrongValue};
use crate::project::Project;
use crate::schema::cmake::{COMMANDS, Choices, OUTSIDE, VARIABLES};
use crate::source::{Origin, Stance, has_unknown, path, pattern, wildcards};
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::command_line::{Definition, stance_of};
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::spelling::{is_slip, slip_of};

const CONSTANTS: [&str; 4] = ["ON", "OFF", "TRUE", "FALSE"];

/// A definition, with what the project says about its variable.
struct Given<'a> {
    definition: &'a Definition,
    value: &'a str,
    declaration: Option<&'a Declaration>,
    uses: &'a Uses,
    /// The project may put another value in its place.
    is_replaced: bool,
}

pub fn check(project: &Project, setup: &Setup, learnt: Option<&Learnt>) -> Vec<Fact> {
    let unused = Uses::default();
    let check = |definition: &Definition| {
        let is_users = definition.flag.value_origin.as_ref().is_some_and(Origin::is_users);
        let value =
            Some(definition.value.as_str()).filter(|value| is_users && !value.is_empty())?;
        let name = definition.name.as_str();
        let given = Given {
            definition,
            value,
            declaration: learnt.and_then(|learnt| learnt.inventory.declarations.get(name)),
            uses: learnt.and_then(|learnt| learnt.inventory.uses.get(name)).unwrap_or(&unused),
            is_replaced: (learnt.and_then(|learnt| learnt.outcome.values.get(name)))
                .is_some_and(|it| !matches!(it, Value::Text(last) if last == value)),
        };
        if ["CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH"].contains(&name) {
            // The project may split it by itself.
            given.list_of_folders().filter(|_| !given.uses.has_other_uses && !given.uses.as_text)
        } else if ["CMAKE_C_COMPILER", "CMAKE_Fortran_COMPILER"].contains(&name) {
            given.compiler_of_cxx(learnt)
        } else if has_unknown(value) {
            given.path_for_switch()
        } else if name == "CMAKE_BUILD_TYPE" {
            given.build_type(setup, learnt)
        } else if name.ends_with("_STANDARD")
            && let Some(levels) = VARIABLES.choices.get(name)
        {
            given.standard(levels, setup, learnt)
        } else if let Some(choices) = OUTSIDE
            .choices
            .iter()
            .find(|it| it.names.iter().any(|pattern| wildcards::matches(pattern, name)))
        {
            given.builtin_choice(choices)
        } else if given.declaration.is_some_and(|declaration| !declaration.choices.is_empty()) {
            given.listed_choice().filter(|_| !is_handed_on(project, definition))
        } else {
            given.boolean().or_else(|| given.compared_switch()).or_else(|| given.compared_choice())
        }
    };
    setup.cache.fresh().filter_map(check).map(Fact::WrongValue).collect()
}

fn has_unread_module(learnt: &Learnt) -> bool {
    learnt.outcome.openings.iter().any(|it| it.kind == Opener::UnreadModule)
}

fn may_enable(learnt: Option<&Learnt>, language: &str) -> bool {
    learnt.is_none_or(|it| it.outcome.languages.iter().any(|(name, _)| name == language))
}

/// Whether an outer project passes on what it was given. Its own list is the one that counts.
fn is_handed_on(project: &Project, Definition { name, value, .. }: &Definition) -> bool {
    name.span().zip(value.span()).is_some_and(|(name, value)| {
        let file = project.sources.get(name.file);
        name.file != value.file && CMAKE.input_files.has(path::file_name(&file.path))
    })
}

impl Given<'_> {
    fn wrong(&self, choices: Vec<String>, consequence: &str) -> WrongValue {
        WrongValue {
            choices,
            consequence: Some(consequence.to_owned()),
            declared: self.declaration.map(|declaration| declaration.span),
            severity: Severity::Warning,
            ..WrongValue::new(&self.definition.flag, self.definition.value.clone(), "")
        }
    }

    fn is_among(&self, value: &str, choices: &[String]) -> bool {
        choices.iter().any(|choice| {
            choice == value || self.uses.ignores_case && choice.eq_ignore_ascii_case(value)
        })
    }

    fn default(&self) -> Option<&str> {
        self.declaration?.default.as_deref()
    }

    /// Whether it is a boolean constant, or a value that the project itself spells.
    fn is_meant(&self) -> bool {
        stance_of(self.value) != Stance::Value
            || self.default() == Some(self.value)
            || self.is_among(self.value, &self.uses.compared_with)
    }

    fn boolean(&self) -> Option<WrongValue> {
        let value = self.value;
        if self.is_meant() || value.parse::<i64>().is_ok_and(|number| number != 0) {
            return None;
        }
        let cache_type =
            self.declaration.map(|it| &it.cache_type).or(self.definition.cache_type.as_ref());
        let is_wrong = if cache_type.is_some_and(|cache_type| cache_type == "BOOL") {
            // Projects also keep paths and names in an `option`.
            let Uses { compared_with, as_switch, as_text, has_other_uses, .. } = self.uses;
            let is_choice =
                !as_switch && compared_with.iter().any(|it| stance_of(it) == Stance::Value);
            let is_given_as_text = self.definition.cache_type.as_deref() == Some("STRING");
            let is_only_tested = self.declaration.is_some()
                && !(*as_text || *has_other_uses || is_choice || is_given_as_text)
                && !is_package_hint(&self.definition.name);
            is_only_tested || resembles_constant(value) || is_garbled_constant(value)
        } else {
            let may_be_switch =
                self.default().is_none_or(|it| !it.is_empty() && stance_of(it) != Stance::Value);
            may_be_switch
                && (self.uses.as_switch
                    || !self.uses.as_text && value.len() > 2
                    || value.eq_ignore_ascii_case("OF"))
                && is_garbled_constant(value)
        };
        let choices =
            CONSTANTS.map(str::to_owned).into_iter().chain(self.uses.compared_with.iter().cloned());
        is_wrong.then(|| WrongValue {
            expected: "a boolean such as `ON` or `OFF`".to_owned(),
            ..self.wrong(choices.collect(), "CMake reads it as true")
        })
    }

    /// Whatever its unknown pieces hold, a text with a slash is no boolean.
    fn path_for_switch(&self) -> Option<WrongValue> {
        let is_switch = self.declaration.is_some_and(|it| it.cache_type == "BOOL");
        (is_switch && self.value.contains('/')).then(|| self.boolean())?
    }

    fn compiler_of_cxx(&self, learnt: Option<&Learnt>) -> Option<WrongValue> {
        let is_cxx = pattern!(
            r"(?-u)(?:^|[/\\-])(?:(?:g|clang|c)\+\+|icp[cx]|mpi(?:cxx|c\+\+))(?:-[0-9.]+|\.exe)?$"
        );
        let language = self.definition.name.split('_').nth(1)?;
        (is_cxx.is_match(self.value) && may_enable(learnt, language)).then(|| WrongValue {
            expected: format!("a {language} compiler, and this is one for C++"),
            ..self.wrong(Vec::new(), "CMake stops at it where the language is enabled")
        })
    }

    /// Only the environment's variable is split at colons. One after a single letter is a drive's.
    fn list_of_folders(&self) -> Option<WrongValue> {
        pattern!("/[^;:]*[^;:/][^;:/]:/[^/]").is_match(self.value).then(|| WrongValue {
            expected: "a list with `;` between its folders, in quotes".to_owned(),
            ..self.wrong(Vec::new(), "CMake takes it for one folder")
        })
    }

    /// A value outside the `STRINGS` property.
    fn listed_choice(&self) -> Option<WrongValue> {
        let choices = &self.declaration?.choices;
        let is_fine = |entry: &str| {
            let stance = stance_of(entry);
            // A switch among the choices is as a rule tested with `if`, which takes any spelling.
            let is_switch = stance != Stance::Value
                && !self.is_only_compared()
                && (choices.iter().any(|choice| stance_of(choice) == stance)
                    || stance == Stance::Off && self.uses.as_switch);
            // Like a default outside the list, it selects none of the choices.
            let selects_none = stance == Stance::Off
                && choices.iter().all(|choice| stance_of(choice) == Stance::Value)
                && self.default().is_some_and(|it| !self.is_among(it, choices));
            is_switch
                || selects_none
                || stance == Stance::On && self.is_on_like_a_choice(choices)
                || self.is_among(entry, choices)
                || self.is_among(entry, &self.uses.compared_with)
        };
        // A value that is handed on may join choices, as `-fsanitize=` takes them.
        let is_joined = |entry: &str| self.uses.as_text && entry.split(',').all(&is_fine);
        let mut entries = self.value.split(';').filter(|entry| !entry.is_empty());
        let wrong = entries.find(|entry| !is_fine(entry) && !is_joined(entry))?;
        // The list is only a set of examples where the project takes the value apart, where a module
        // of CMake's has the last word, and where it leaves no choice.
        let is_evident = !self.uses.has_other_uses
            && !builtins::is_module_input(&self.definition.name)
            && choices.len() > 1
            || slip_of(wrong, choices.iter().map(String::as_str)).is_some();
        (is_evident && self.default() != Some(self.value)).then(|| WrongValue {
            value: self.definition.value.part(wrong),
            ..self.wrong(choices.clone(), "CMake does not check this, and goes on")
        })
    }

    /// Whether `ON` does what some choice does: it is not off, and matches no comparison.
    fn is_on_like_a_choice(&self, choices: &[String]) -> bool {
        let (off, on): (Vec<_>, Vec<_>) =
            choices.iter().partition(|choice| stance_of(choice) == Stance::Off);
        let is_compared = |choice: &&String| self.is_among(choice, &self.uses.compared_with);
        let is_tested = self.uses.as_switch && !off.is_empty();
        let is_all_but_off =
            off.iter().any(is_compared) && on.iter().all(|it| stance_of(it) == Stance::Value);
        (is_tested || is_all_but_off)
            && (!self.uses.as_text || self.is_replaced)
            && !on.iter().all(is_compared)
    }

    fn is_only_compared(&self) -> bool {
        let Uses { compared_with, has_other_uses, as_switch, as_text, .. } = self.uses;
        !compared_with.is_empty()
            && !has_other_uses
            && !as_switch
            && !as_text
            && !self.definition.name.starts_with("CMAKE_")
    }

    /// `1` where the project knows only `STREQUAL "ON"`.
    fn compared_switch(&self) -> Option<WrongValue> {
        let compared = &self.uses.compared_with;
        let is_missed = self.is_only_compared()
            && stance_of(self.value) == Stance::On
            && !self.is_among(self.value, compared);
        let meant = compared.iter().find(|it| is_missed && stance_of(it) == Stance::On)?;
        Some(self.wrong(vec![meant.clone()], "the project compares it as text"))
    }

    /// A slip for a constant that the project compares the variable with.
    fn compared_choice(&self) -> Option<WrongValue> {
        let Uses { compared_with, has_other_uses, as_text, .. } = self.uses;
        let is_aimed_at = |constant: &String| {
            constant.eq_ignore_ascii_case(self.value) || !as_text && is_slip(self.value, constant)
        };
        let is_projects = !self.definition.name.starts_with("CMAKE_");
        (is_projects
            && !has_other_uses
            && !self.is_meant()
            && compared_with.iter().any(is_aimed_at))
        .then(|| self.wrong(compared_with.clone(), "none of the project's comparisons match it"))
    }

    fn builtin_choice(&self, Choices { values, complete, .. }: &Choices) -> Option<WrongValue> {
        let is_evident =
            *complete || slip_of(self.value, values.iter().map(String::as_str)).is_some();
        let is_known = values.iter().chain(&self.uses.compared_with).any(|it| it == self.value);
        (is_evident && !is_known && !self.value.contains("$<"))
            .then(|| self.wrong(values.clone(), "CMake does not know it"))
    }

    fn standard(
        &self,
        levels: &[String],
        setup: &Setup,
        learnt: Option<&Learnt>,
    ) -> Option<WrongValue> {
        let in_force =
            learnt.and_then(|learnt| learnt.outcome.values.get(self.definition.name.as_str()));
        let is_replaced = matches!(in_force, Some(Value::Text(value)) if value != self.value);
        let language = self.definition.name.split('_').nth(1)?;
        let (severity, consequence) = if may_enable(learnt, language) {
            let severity = COMMANDS.severity_of_unlisted(setup.context.versions.of(CMAKE));
            (severity, "CMake stops at it")
        } else {
            (Severity::Warning, "CMake stops at it once the language is enabled")
        };
        (!is_replaced && levels.iter().all(|level| level != self.value))
            .then(|| WrongValue { severity, ..self.wrong(levels.to_vec(), consequence) })
    }

    fn build_type(&self, setup: &Setup, learnt: Option<&Learnt>) -> Option<WrongValue> {
        let (value, upper) = (self.value, self.value.to_uppercase());
        if BUILD_TYPES.iter().any(|usual| usual.eq_ignore_ascii_case(value)) {
            let compared = &self.uses.compared_with;
            let is_missed = !self.is_among(value, compared) && !BUILD_TYPES.contains(&value);
            let is_in_force = setup.cache.value("CMAKE_BUILD_TYPE") == Some(value);
            let (meant, span) =
                learnt?.outcome.missed_build_type.clone().filter(|_| is_missed && is_in_force)?;
            let wrong = self.wrong(vec![meant], "the project compares it in its exact case");
            return Some(WrongValue { declared: Some(span), ..wrong });
        }
        let has_flags = |definition: &Definition| {
            builtins::configuration_in(&definition.name).is_some_and(|it| it == upper)
        };
        let is_custom = upper == "NONE"
            || learnt.is_some_and(|learnt| learnt.inventory.build_types.contains(&upper))
            || self.declaration.is_some_and(|it| {
                it.choices.iter().any(|choice| choice.eq_ignore_ascii_case(value))
            })
            || setup.cache.in_force().any(has_flags);
        // Whoever brings their own flags may name a type that adds none.
        let brings_flags = [
            ("CFLAGS", "CMAKE_C_FLAGS"),
            ("CXXFLAGS", "CMAKE_CXX_FLAGS"),
            ("FFLAGS", "CMAKE_Fortran_FLAGS"),
        ]
        .iter()
        .any(|(own, cached)| {
            setup.environment(own).or(setup.cache.get(cached).map(|it| &it.value)).is_some()
        });
        let is_in_sight = setup.is_certain()
            && !brings_flags
            && setup.hooks.is_empty()
            && !learnt.is_some_and(has_unread_module)
            && !setup.cache.is_partial
            && !self.uses.has_other_uses;
        let is_spelt_out =
            pattern!("^REL[A-Z]*WITHDEB(?:UG|[A-Z]*INFO)?$|^MIN[A-Z]*SIZEREL[A-Z]*$");
        let is_no_type = slip_of(value, BUILD_TYPES).is_some()
            || is_spelt_out.is_match(&upper)
            || CONSTANTS.contains(&&*upper);
        (!is_custom && (is_in_sight || is_no_type)).then(|| {
            self.wrong(BUILD_TYPES.map(str::to_owned).into(), "it selects no compiler flags")
        })
    }
}

/// A word that a person reads as yes or no.
fn resembles_constant(value: &str) -> bool {
    const WORDS: [&str; 10] =
        ["ENABLE", "ENABLED", "DISABLE", "DISABLED", "NONE", "NULL", "NOTFOUND", "NEVER", "F", "T"];
    let upper = value.to_ascii_uppercase();
    WORDS.contains(&upper.as_str())
        || value.parse::<f64>().is_ok_and(|number| number == 0.0)
        || value.len() < 7
            && CONSTANTS.iter().any(|constant| strsim::osa_distance(&upper, constant) == 1)
}

/// A boolean constant with a letter lost, doubled or swapped, or with punctuation around it.
fn is_garbled_constant(value: &str) -> bool {
    let upper = value.to_ascii_uppercase();
    let bare = upper.trim_matches(|character: char| "\"',;` ".contains(character));
    CONSTANTS.iter().any(|constant| {
        let has_its_letters =
            (2..=6).contains(&bare.len()) && bare.chars().all(|letter| constant.contains(letter));
        has_its_letters && bare != "TREE" && strsim::osa_distance(bare, constant) <= 1
    })
}
