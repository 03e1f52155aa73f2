//! Expansions in a flag's value that are written as another language has them, or with a slip.

use super::Shell;
use super::faults::{flag_of, is_template};
use crate::languages::ways::Way;
use crate::model::{Fault, Medium, Slip};
use crate::source::pattern;
use crate::syntax::shell::Word;

impl Shell<'_> {
    pub(super) fn false_expansion(self, word: &Word, way: &Way) -> Option<Fault> {
        let written = self.source(&word.range);
        let is_filled_in = self.script.path.as_deref().is_some_and(is_template);
        if !written.contains(['{', '$']) || is_filled_in {
            return None;
        }
        let slips = pattern!(
            r#"(?x-u) ^"?(?:-[\w:-]+|[A-Z]\w+)="? (?<slip>
                \{(?<bare>[A-Za-z]\w*)\}
              | \$ENV\{(?<environment>\w+)\}
              | \$\((?<bracketed>[A-Z][A-Z0-9_]+)\)
              | \$\{(?<command>[a-z]+\ [\w\ .+-]+)\}
              | \$(?<tilde>~)/ )"#
        );
        let parts = slips.captures(written)?;
        let part = |name| parts.name(name).map(|it| it.as_str());
        // A CI service may fill in `{NAME}` and `$(NAME)`.
        let is_script = self.script.path.is_some();
        let is_variable =
            |name: &&str| way.variable(name).is_some() || !name.contains(char::is_lowercase);
        let (reason, meant) = if let Some(name) = part("bare").filter(is_variable) {
            is_script.then_some(())?;
            ("without a `$`, the shell passes it on as it stands", format!("${{{name}}}"))
        } else if let Some(name) = part("bracketed") {
            // Where files have no letter case, `PWD` finds `pwd`.
            (is_script && name != "PWD" && way.variable(name).is_some()).then_some(())?;
            ("the shell runs it as a command", format!("${{{name}}}"))
        } else if let Some(name) = part("environment") {
            ("the shell expands only `$ENV`", format!("${{{name}}}"))
        } else if let Some(command) = part("command") {
            (way.context.medium == Medium::Script).then_some(())?;
            ("braces hold a variable, and the shell stops at a command", format!("$({command})"))
        } else {
            part("tilde")?;
            ("the shell passes it on as it stands", "$HOME/".to_owned())
        };
        let slip = parts.name("slip")?;
        let place = word.range.start + slip.start()..word.range.start + slip.end();
        let fault = Fault::new(Slip::Misread, self.span(&place), slip.as_str());
        let fault = fault.named(flag_of(written)).because(reason);
        // The words may be a placeholder, which no fix should turn into a command.
        Some(match part("command") {
            Some(_) => fault.remedy(format!("write `{meant}`, if it is a command")),
            None => {
                fault.tolerated().meant(Some(meant), self.script.text.slice(place).exact_span())
            }
        })
    }
}
