//! One command of a log, with the lines after it that belong to it.

use super::announcements::{Announcements, MOST_LINES};
use super::line::{Form, Line};
use crate::languages::ways::Dialect;
use crate::source::{Text, UNKNOWN_WORDS};

/// A longer script is not read any further.
const LONGEST_SCRIPT: usize = 1 << 18;
const MOST_VARIABLES: usize = 256;
/// GitLab shows the first line of a longer command, and then this.
const COLLAPSED: &str = " # collapsed multi-line command";

pub struct Logged {
    pub text: Text,
    pub form: Form,
    /// `None` for a step in a language that is no shell.
    pub dialect: Option<Dialect>,
    /// The variables that a step lists.
    pub environment: Vec<(String, Text)>,
    pub announcements: Announcements,
    expects: Part,
}

/// What the next line may be. A GitHub step shows its title, its script and then its settings.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    /// The first line of the script, which replaces the title.
    Script {
        is_grouped: bool,
    },
    MoreScript {
        is_grouped: bool,
    },
    Setting,
    Variable,
    Continuation,
    Output,
}

impl Logged {
    pub fn new(text: Text, form: Form, line: &Line) -> Self {
        let (dialect, expects) = match form {
            Form::Step => {
                (Dialect::Shell, Part::Script { is_grouped: line.content().starts_with('#') })
            }
            Form::PowerShell => (Dialect::PowerShell, Part::Continuation),
            Form::Prompted => (Dialect::Shell, Part::Continuation),
            _ => (Dialect::Shell, Part::Output),
        };
        let (environment, announcements) = Default::default();
        Self { text, form, dialect: Some(dialect), environment, announcements, expects }
    }

    /// Whether the line belongs to this command.
    pub fn read(&mut self, line: &Line, keep: impl Fn() -> Text) -> bool {
        let content = line.content();
        let trimmed = content.trim_start();
        let tail = |rest: &str| keep().slice(line.text.len() - rest.len()..line.text.len());
        let in_script =
            |is_grouped| (is_grouped || content.starts_with("  ")) && !content.starts_with("##[");
        let is_step = !matches!(self.expects, Part::Continuation | Part::Output);
        self.expects = match self.expects {
            _ if is_step && let Some(shell) = trimmed.strip_prefix("shell: ") => {
                self.dialect = Dialect::of_shell(shell);
                Part::Setting
            }
            _ if is_step && trimmed == "with:" => Part::Setting,
            _ if is_step && trimmed == "env:" => Part::Variable,
            Part::Script { is_grouped } if in_script(is_grouped) => {
                self.text = tail(content);
                Part::MoreScript { is_grouped }
            }
            Part::MoreScript { is_grouped } if in_script(is_grouped) && self.has_room() => {
                self.add_line(&tail(content));
                self.expects
            }
            Part::Setting if content.starts_with("  ") => Part::Setting,
            Part::Variable
                if let Some((name, value)) = trimmed.split_once(':')
                    && content.starts_with("  ")
                    && self.environment.len() < MOST_VARIABLES =>
            {
                self.environment.push((name.to_owned(), tail(value.trim_start())));
                Part::Variable
            }
            Part::Continuation if self.text.ends_with(['\\', '`']) && self.has_room() => {
                self.add_line(&tail(trimmed.trim_start_matches('>')));
                Part::Continuation
            }
            _ => {
                // A value of several lines was cut at its first.
                if self.expects == Part::Variable && !content.starts_with("##[") {
                    self.environment.pop();
                }
                self.expects = Part::Output;
                return self.announcements.read(line, keep);
            }
        };
        true
    }

    /// The text to run. Where the log leaves out its end, that is unknown.
    pub fn script(&self) -> Text {
        let shown = self.text.strip_suffix(COLLAPSED).unwrap_or(&self.text);
        let whole = shown.trim_end_matches(['\\', '`']);
        let mut script = self.text.part(whole);
        if let Some(origin) = script.origin().filter(|_| whole.len() < shown.len()) {
            script.push_str(&format!(" {UNKNOWN_WORDS}"), origin);
        }
        script
    }

    /// The limit that keeps the command from taking further lines.
    pub fn limit(&self) -> Option<(usize, &'static str)> {
        let goes_on = matches!(self.expects, Part::MoreScript { .. })
            || self.expects == Part::Continuation && self.text.ends_with(['\\', '`']);
        match self.expects {
            _ if goes_on && !self.has_room() => Some((LONGEST_SCRIPT, "bytes in a script")),
            Part::Variable if self.environment.len() >= MOST_VARIABLES => {
                Some((MOST_VARIABLES, "variables of a step"))
            }
            _ => self.announcements.is_full().then_some((MOST_LINES, "announced rc lines")),
        }
    }

    fn has_room(&self) -> bool {
        self.text.len() < LONGEST_SCRIPT
    }

    fn add_line(&mut self, line: &Text) {
        if let Some(origin) = line.origin_of(0..0) {
            self.text.push_str("\n", origin);
        }
        self.text.push(line);
    }
}
