//! What commands read and print: redirections, pipes and command substitution.

use std::rc::Rc;

use super::branches::expecting_failure;
use super::{Shell, each};
use crate::hosts::script::Way;
use crate::hosts::script::way::Status;
use crate::source::Text;
use crate::syntax::shell::{Command, Range, Redirection};

impl Shell<'_> {
    pub(super) fn redirected(self, command: &Command, mut way: Way) -> Vec<Way> {
        let outer_input = way.input.clone();
        let mut target = None;
        for redirection in &command.redirections {
            match redirection {
                Redirection::Write { file, append } => {
                    target = Some((self.joined(file, &mut way), *append))
                }
                Redirection::Divert => target = Some((Text::default(), false)),
                Redirection::Read(file) => {
                    let file = self.joined(file, &mut way);
                    way.input = way.read_file(self.project, &file).map(Rc::new);
                }
                Redirection::HereString(word) => {
                    way.input = Some(Rc::new(self.joined(word, &mut way)))
                }
                Redirection::HereDocument(index) => {
                    let body = self.script.tree.here_documents.get(*index);
                    way.input = body.map(|body| Rc::new(self.joined(body, &mut way)));
                }
            }
        }
        let mut ways = match target {
            None => self.bare_command(command, vec![way]),
            Some((file, append)) => {
                let printed = collect_output(way, |way| self.bare_command(command, vec![way]));
                let write = |(mut way, output): (Way, Text)| {
                    way.save_output(&file, &output, append);
                    way
                };
                printed.into_iter().map(write).collect()
            }
        };
        ways.iter_mut().for_each(|way| way.input.clone_from(&outer_input));
        ways
    }

    pub(super) fn pipeline(self, commands: &[Command], way: Way) -> Vec<Way> {
        let Some((last, earlier)) = commands.split_last() else { return vec![way] };
        let outer_input = way.input.clone();
        let run = |command, way: Way| way.in_child_process(|way| self.command(command, vec![way]));
        let feed = |command, way| {
            let pass_on = |(mut way, output): (Way, Text)| {
                way.input = Some(Rc::new(output));
                way
            };
            collect_output(way, |way| run(command, way)).into_iter().map(pass_on).collect()
        };
        let mut ways = vec![way];
        // A script that searches a command's error messages counts on them.
        let searches_errors = self.source(&last.range).starts_with("grep ")
            && earlier.iter().any(|command| self.source(&command.range).ends_with("2>&1"));
        for command in earlier {
            let feed_all = |ways| crate::hosts::script::merge(each(ways, |way| feed(command, way)));
            ways = if searches_errors { expecting_failure(ways, feed_all) } else { feed_all(ways) };
        }
        ways = each(ways, |way| run(last, way));
        ways.iter_mut().for_each(|way| way.input.clone_from(&outer_input));
        ways
    }

    /// The output of `$(…)`. It is known only if all the ways through it agree.
    pub(super) fn substitution(self, commands: &[Command], range: &Range, way: &mut Way) -> Text {
        let run = |way: Way| way.in_child_process(|way| self.list(commands, vec![way]));
        let mut printed = collect_output(way.clone(), run);
        if printed.iter().any(|(way, _)| way.status != Status::Aborted) {
            printed.retain(|(way, _)| way.status != Status::Aborted);
        }
        let agree = printed.windows(2).all(|pair| pair[0].1.as_str() == pair[1].1.as_str());
        let unknown = || Text::unknown_words(self.span(range));
        let plainest = printed.into_iter().min_by_key(|(way, _)| (way.builds() == 0, way.detours));
        let Some((after, output)) = plainest else { return unknown() };
        let before = std::mem::replace(way, after);
        (way.assumptions, way.detours, way.status) =
            (before.assumptions, before.detours, before.status);
        if agree { output.part(output.trim_end_matches(['\n', '\r'])) } else { unknown() }
    }
}

/// The ways after `run`, each with what it printed meanwhile.
fn collect_output(mut way: Way, run: impl FnOnce(Way) -> Vec<Way>) -> Vec<(Way, Text)> {
    let outer = way.output.replace(Text::default());
    let take = |mut way: Way| {
        let output = std::mem::replace(&mut way.output, outer.clone());
        (way, output.unwrap_or_default())
    };
    run(way).into_iter().map(take).collect()
}
