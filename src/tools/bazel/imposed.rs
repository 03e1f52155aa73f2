//! What a command sets by itself once its flags are parsed.

use std::iter::once;
use std::sync::Arc;

use super::expansion::Scope;
use super::release::Release;
use super::{arguments, settings, specs};
use crate::model::{Invocation, Layer, LayerKind, Resolution, Setting, Value};
use crate::schema::bazel::Stage;
use crate::source::{Author, Origin, Text};

pub fn add(release: &Release, scope: &Scope, invocation: &Invocation, resolution: &mut Resolution) {
    let value = |name| resolution.options.get(name).map(|state| &state.value);
    let mut imposed = Vec::new();
    if scope.command() == "coverage" {
        imposed.push(("--collect_code_coverage", "bazel coverage"));
        if value("test_timeout").is_none() && !invocation.has_unknown_word() {
            imposed.push(("--test_timeout=300,600,1200,3600", "bazel coverage"));
        }
    }
    let is_streamed = matches!(
        value("test_output"), Some(Value::Text(text)) if text.eq_ignore_ascii_case("streamed")
    );
    if is_streamed && matches!(scope.command(), "test" | "coverage") {
        let flags = ["--test_sharding_strategy=disabled", "--test_strategy=exclusive"];
        imposed.extend(flags.map(|flag| (flag, "--test_output=streamed")));
    }
    for (word, cause) in imposed {
        let word = Text::new(word, Origin::new(invocation.span, Author::Fixed));
        let argument = arguments::parse_one(release, Stage::Command, &mut once(word));
        let Some((argument, flag)) = argument.as_ref().and_then(|it| Some((it, it.native()?)))
        else {
            continue;
        };
        let spec = Arc::new(specs::native(flag, &scope.sections));
        let value = settings::shown(&spec, argument);
        let setting = Setting {
            flag: argument.flag(),
            key: None,
            meaning: value.clone(),
            layer: Layer::new(LayerKind::Inherited, format!("implied by {cause}")),
            extent: None,
        };
        resolution.set(&spec, setting).value = value;
    }
}
