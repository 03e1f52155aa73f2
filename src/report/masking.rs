//! The model's data as it may be shown: without its secrets.

use crate::model::{Cause, Failure, Finding, OptionSpec, OptionType, Value};
use crate::source::{MASK, Sources, is_trivial};

/// The edits of its fix keep their true text, and no report shows them.
pub fn finding(sources: &Sources, mut finding: Finding) -> Finding {
    let Finding { flag, message, help, primary, related, fix, jobs, .. } = &mut finding;
    let mut texts = vec![message];
    for label in related.iter_mut().chain([primary]) {
        sources.secrets.learn_at(&sources.get(label.span.file), label.span);
        texts.push(&mut label.message);
    }
    texts.extend(flag.iter_mut().chain(help).chain(jobs));
    texts.extend(fix.as_mut().map(|fix| &mut fix.title));
    texts.into_iter().for_each(|text| *text = sources.secrets.mask(text));
    finding
}

pub fn failure(sources: &Sources, mut failure: Failure) -> Failure {
    failure.text = sources.secrets.mask(&failure.text);
    if let Cause::Flag(message) = &mut failure.cause {
        *message = sources.secrets.mask(message);
    }
    failure
}

pub fn texts(sources: &Sources, texts: &[impl AsRef<str>]) -> Vec<String> {
    texts.iter().map(|text| sources.secrets.mask(text.as_ref())).collect()
}

/// A value of this option. One of its choices is no secret, unless it came from a private file.
pub fn value(sources: &Sources, spec: &OptionSpec, value: &Value) -> Value {
    let is_private = *value == spec.default && is_declared_privately(sources, spec);
    let mask = |text: &String| match &spec.option_type {
        _ if is_private && !is_trivial(text) => MASK.to_owned(),
        OptionType::Choice(choices) if choices.contains(text) => sources.secrets.mask(text),
        _ => sources.secrets.mask_value(&spec.name, text),
    };
    match value {
        Value::Text(text) => Value::Text(mask(text)),
        Value::List(entries) => Value::List(entries.iter().map(mask).collect()),
        other => other.clone(),
    }
}

pub fn is_declared_privately(sources: &Sources, spec: &OptionSpec) -> bool {
    spec.declared.is_some_and(|span| sources.secrets.is_private(&sources.get(span.file)))
}

pub fn option(sources: &Sources, spec: &OptionSpec) -> OptionSpec {
    let mut shown = OptionSpec { default: value(sources, spec, &spec.default), ..spec.clone() };
    if let OptionType::Choice(choices) = &mut shown.option_type {
        *choices = texts(sources, choices);
    }
    shown
}
