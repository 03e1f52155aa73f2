//! The policies that decide what becomes of an option.

use super::{after, keyword};
use crate::languages::cmake::machine::{Causes, Machine, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Minimum, text};
use crate::model::Version;

/// With the release that brought each.
const POLICIES: [(&str, &str); 5] = [
    ("CMP0077", "3.13"),
    ("CMP0091", "3.15"),
    ("CMP0104", "3.18"),
    ("CMP0124", "3.21"),
    ("CMP0126", "3.21"),
];

impl Machine<'_> {
    pub(super) fn minimum_required(&mut self, words: &[Word]) {
        let Some(range) = after(words, "VERSION").first() else { return };
        let (lowest, highest) = range.split_once("...").unwrap_or((range, range));
        self.preset_text("CMAKE_MINIMUM_REQUIRED_VERSION", lowest);
        self.set_policy_version(range);
        if let (Some(survey), Some(version)) = (&mut self.survey, Version::parse(lowest)) {
            let policy = Version::parse(highest).unwrap_or_else(|| version.clone());
            // The branches of the top file may each ask for their own.
            let is_lower =
                |known: &Minimum| known.span.file == self.span.file && version < known.version;
            if survey.inventory.minimum.as_ref().is_none_or(is_lower) {
                // Either may run, so each bound is the most lenient.
                let known = survey.inventory.minimum.iter().map(|it| it.policy.clone());
                let policy = known.fold(policy, Ord::max);
                survey.inventory.minimum = Some(Minimum { version, policy, span: self.span });
            }
        }
    }

    pub(super) fn cmake_policy(&mut self, words: &[Word]) {
        match (keyword(words, 0), words) {
            ("VERSION", [_, range]) => self.set_policy_version(range),
            ("VERSION", _) => self.set_policy_version(text::UNKNOWN_TEXT),
            ("SET", [_, policy, state]) => self.set_policy(policy, text::equal(state, "NEW")),
            ("GET", [_, policy, name, ..]) => {
                let is_new =
                    self.policies.setting(policy).is_some_and(|setting| *setting == Some(true));
                self.assign_result(name, is_new.then(|| "NEW".to_owned()), Causes::NONE);
            }
            ("PUSH", _) => self.calls.pushed_policies.push(self.policies),
            ("POP", _) => self.policies = self.calls.pushed_policies.pop().unwrap_or(self.policies),
            _ => {}
        }
    }

    fn set_policy_version(&mut self, range: &str) {
        let level = text::known(range.rsplit("...").next().unwrap_or(range));
        for (policy, release) in POLICIES {
            let reaches = |version: &str| text::compare_versions(version, release).is_ge();
            let is_new = match level.map(reaches) {
                // Only CMake 4 heeds this variable.
                Some(false)
                    if self
                        .given_text("CMAKE_POLICY_VERSION_MINIMUM")
                        .is_some_and(|least| reaches(&least)) =>
                {
                    None
                }
                Some(false) => {
                    let default = self.given_text(&format!("CMAKE_POLICY_DEFAULT_{policy}"));
                    default.map_or(Some(false), |default| text::equal(&default, "NEW"))
                }
                is_new => is_new,
            };
            self.set_policy(policy, is_new);
        }
    }

    fn set_policy(&mut self, policy: &str, is_new: Option<bool>) {
        let is_certain = self.doubt() == 0;
        if let Some(setting) = self.policies.setting(policy) {
            *setting = is_new.filter(|_| is_certain || *setting == is_new);
        }
    }

    /// The value of one of CMake's settings, if the user or the followed code gives it one.
    pub fn given_text(&mut self, name: &str) -> Option<Word> {
        let name = Name::new(name);
        let value = self.store.holds(&name).then(|| self.read_word(&name))?;
        (!value.is_empty()).then_some(value)
    }
}
