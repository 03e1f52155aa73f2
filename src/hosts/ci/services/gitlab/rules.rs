//! The `rules` of a job or workflow, of which the first that holds decides.

use regex::Regex;

use super::unknown_variable;
use crate::hosts::ci::legs::Leg;
use crate::source::pattern;
use crate::syntax::yaml::Node;

/// The variables of each way in which the rules let a leg run: its own, and then the rule's.
/// `of_job` are certain, while whoever starts the pipeline may replace those `of_pipeline`.
pub fn outcomes(
    rules: Option<&Node>,
    leg: &Leg,
    of_job: &[(Node, Node)],
    of_pipeline: &[(Node, Node)],
) -> Vec<Leg> {
    let Some(rules) = rules.filter(|rules| rules.is_list()) else { return vec![leg.clone()] };
    // A condition that is not understood may turn off any leg whose values it reads.
    let is_in_doubt = |name: &Node| {
        let mut conditions = rules.items().iter().map(|rule| rule.str_of("if"));
        conditions.any(|it| ["&&", "||", "(", name.as_str()].iter().all(|part| it.contains(part)))
    };
    let blur =
        |it: &(Node, Node)| if is_in_doubt(&it.0) { unknown_variable(&it.0) } else { it.clone() };
    let leg: &Leg = &leg.iter().map(blur).collect();
    let certain = [of_job, leg].concat();
    let usual = [of_pipeline, &certain].concat();
    let mut outcomes = Vec::new();
    for rule in rules.items().iter().flat_map(Node::one_or_many) {
        let condition = rule.str_of("if");
        let holds = if rule.is_map() && condition.is_empty() {
            Some(true)
        } else {
            decide(condition, &certain)
        };
        let mut outcome = leg.clone();
        // Where the usual values fail the test, the job runs with others.
        if holds.is_none() && decide(condition, &usual) == Some(false) {
            let words = || condition.split(|it: char| !it.is_alphanumeric() && it != '_');
            let is_open = |name: &&Node| {
                words().any(|it| it == name.as_str())
                    && certain.iter().all(|it| it.0.as_str() != name.as_str())
            };
            outcome
                .extend(of_pipeline.iter().map(|it| &it.0).filter(is_open).map(unknown_variable));
        }
        outcome.extend_from_slice(rule.entries_of("variables"));
        if holds != Some(false) && rule.str_of("when") != "never" && !outcomes.contains(&outcome) {
            outcomes.push(outcome);
        }
        if holds == Some(true) && rule.get("changes").or(rule.get("exists")).is_none() {
            break;
        }
    }
    outcomes
}

/// `None` if the variables do not tell.
fn decide(condition: &str, variables: &Leg) -> Option<bool> {
    if ["&&", "||", "("].iter().all(|mark| condition.contains(mark)) {
        return None;
    }
    for (operator, deciding) in [("||", true), ("&&", false)] {
        if condition.contains(operator) {
            let parts: Vec<_> =
                condition.split(operator).map(|part| decide(part, variables)).collect();
            let is_decided = parts.contains(&Some(deciding));
            return (is_decided || !parts.contains(&None)).then_some(is_decided == deciding);
        }
    }
    let comparison = pattern!(r#"^[\s(]*\$\{?(\w+)\}?\s*([=!])([=~])\s*["'/](.*)["'/][\s)]*$"#);
    let (_, [name, sign, test, wanted]) = comparison.captures(condition)?.extract();
    let value = variables.iter().rfind(|(key, _)| key.as_str() == name)?.1.clone();
    let value = value.get("value").unwrap_or(&value).text()?.known()?;
    let is_met =
        if test == "~" { Regex::new(wanted).ok()?.is_match(value) } else { value == wanted };
    (!value.contains('$')).then_some(is_met == (sign == "="))
}
