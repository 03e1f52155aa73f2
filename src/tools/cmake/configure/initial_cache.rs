//! `-C` scripts, in which the first `set(CACHE)` wins unless a later one forces.

use super::Setup;
use crate::languages::cmake::{self, CacheWrite, Problem, ProblemKind};
use crate::model::{Fact, Fault, Flaw, Forced, Layer, LayerKind, Related, Syntax, spelt};
use crate::source::{Flag, Origin, SourceFile, Span, Stance, Text, UNKNOWN};
use crate::tools::cmake::Command;
use crate::tools::cmake::command_line::{Argument, Definition};
use crate::tools::cmake::files::{self, Lookup};

impl Setup {
    pub(super) fn run_script(&mut self, command: Command, argument: &Argument) {
        let Some(name) =
            argument.value().map(|value| value.as_str()).filter(|name| !name.is_empty())
        else {
            return;
        };
        let lookup = files::look_up(command.project, &self.context, name);
        let Lookup::Found(script) = lookup else {
            self.cache.is_partial = true;
            if let Lookup::Absent(script) = lookup
                && self.is_certain()
            {
                self.facts.extend(files::missing(command, &argument.flag(), "script", &script));
            }
            return;
        };
        let outcome = cmake::run_script(command.project, &script, &self.request());
        self.cache.is_partial |= outcome.is_partial || !outcome.problems.is_empty();
        let problems = outcome.problems.iter().filter_map(|problem| describe(command, problem));
        self.facts.extend(problems.map(Fact::from));
        for write in &outcome.writes {
            let file = command.project.sources.get(write.span.file);
            let layer = Layer::new(LayerKind::Stored, format!("-C {}", file.path));
            self.write(write, &file, layer, file.path != *script);
        }
        for name in &outcome.read {
            *self.script_reads.entry(name.clone()).or_default() |= self.cache.get(name).is_some();
        }
        let plain = outcome.plain_sets.iter();
        self.plain_sets.extend(
            plain.map(|(name, span)| Flag::given(name, Stance::On, Some(Origin::user(*span)))),
        );
    }

    fn write(&mut self, write: &CacheWrite, file: &SourceFile, layer: Layer, is_shared: bool) {
        let text = |text: &str, span: Span| {
            let is_copy = span.file == file.id && file.text.get(span.range()) == Some(text);
            Text::new(text, if is_copy { Origin::copy(span) } else { Origin::user(span) })
        };
        let value = match &write.value {
            _ if !write.is_certain => UNKNOWN.to_string(),
            Some(value) => value.clone(),
            None => return self.cache.remove(&write.name),
        };
        let mut definition = Definition::stored(
            text(&write.name, write.name_span),
            text(&value, write.value_span),
            layer,
        );
        definition.cache_type = Some(write.cache_type.clone());
        definition.is_shared = is_shared;
        let Some(earlier) = self.cache.get(&write.name) else { return self.cache.set(definition) };
        if write.force || write.value.is_none() {
            let extends = value != earlier.value.as_str() && value.contains(earlier.value.as_str());
            if extends || !write.is_certain || earlier.flag.span() == Some(write.name_span) {
                self.cache.retire(&write.name);
            }
            return self.cache.set(definition);
        }
        // Defaults in an included file, or in a later script, are meant to lose.
        let is_own = earlier.layer == definition.layer || earlier.is_shared && !is_shared;
        if is_own && write.is_certain && earlier.flag.span() != Some(write.name_span) {
            self.facts.extend(lost(&definition, earlier));
        }
        definition.layer.kind = LayerKind::Inherited;
        self.cache.offer(definition);
    }
}

fn lost(loser: &Definition, winner: &Definition) -> Option<Fact> {
    let flag = &loser.flag;
    let is_same = loser.value.known()? == winner.value.known()?
        || flag.stance != Stance::Value && flag.stance == winner.flag.stance;
    if !is_same {
        return Some(Fact::Forced(Forced {
            flag: flag.clone(),
            reason: format!("without `FORCE`, the earlier `{}` stays", spelt(&winner.flag)),
            remedy: Some("add `FORCE`"),
            because: Vec::new(),
            span: winner.flag.span(),
        }));
    }
    let fault =
        Fault::in_setting(Flaw::Repeated, flag).with(Related::FirstCopy, winner.flag.span());
    (loser.layer == winner.layer).then(|| fault.tolerated().into())
}

fn describe(command: Command, Problem { kind, span }: &Problem) -> Option<Fault> {
    Some(match kind {
        ProblemKind::Syntax(message) => Fault::new(Syntax::Unparsed, *span, message),
        ProblemKind::MissingInclude(_) if command.invocation.context.after_opaque_step => {
            return None;
        }
        ProblemKind::MissingInclude(name) => {
            Fault::new(Flaw::MissingFile("included file"), *span, name)
                .because("a relative path starts at the source folder")
                .remedy("correct it; `${CMAKE_CURRENT_LIST_DIR}` is the script's folder")
        }
        ProblemKind::IncludeCycle(name) => {
            Fault::new(Flaw::Cycle { role: "file", through: Vec::new() }, *span, name)
        }
    })
}
