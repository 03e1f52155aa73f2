//! The rule `malformed-argument`.

use super::fault::{Wording, correction_or};
use crate::model::{Break, Fault, Flaw, Rule, Slip};

pub const DOCUMENTATION: &str = r#"The text does not reach the tool as the flag that it looks like.

This covers `-DX` without `=`, a Unicode dash, two flags in one quoted word, an unquoted `;`, a
broken line continuation, a comment that swallows flags, and an expansion that the shell does not
have, such as `$ENV{HOME}`.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_GPU ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
```
"#;

pub(super) fn word(fault: &Fault, slip: &Slip) -> Wording {
    let verdict = match slip {
        Slip::TypographicDash => "has a typographic dash where a hyphen belongs".to_owned(),
        Slip::NoFlag => "is not read as a flag".to_owned(),
        Slip::Unassigned => "has no `=` and no value".to_owned(),
        Slip::Stray(None) => "is left over".to_owned(),
        Slip::Stray(Some(before)) => format!("is left over after `{before}`"),
        Slip::Detached(owner) => format!("is not part of the value of `{owner}`"),
        Slip::Joined(before, _) => format!("is one word with `{before}`"),
        Slip::Unquoted => "is not quoted".to_owned(),
        Slip::Lost(cause) => format!("never reaches the command{}", word_break(cause).0),
        Slip::Misread => "is not read as it is meant".to_owned(),
    };
    let message = match fault.subject.trim() {
        "" => format!("an empty word {verdict}"),
        _ => format!("`{}` {verdict}", fault.subject),
    };
    let label = if matches!(slip, Slip::Lost(_)) { "the command is cut here" } else { "" };
    Wording { rule: Rule::MalformedArgument, message, help: help(fault, slip), label }
}

fn help(fault: &Fault, slip: &Slip) -> String {
    let help = match slip {
        Slip::Lost(Break::ForeignMark(wanted)) => {
            let name = if *wanted == '^' { "a caret" } else { "a backtick" };
            return format!("end the line with {name}");
        }
        Slip::Lost(cause) => word_break(cause).1,
        Slip::Unquoted => "put the whole argument in double quotes",
        _ if fault.meant.is_some() => return correction_or(fault, ""),
        Slip::Unassigned => return format!("write `{}=VALUE`, with no spaces", fault.subject),
        Slip::Stray(None) => "remove it",
        Slip::Stray(Some(_)) => "quote a value that holds blanks, or remove the word",
        Slip::Detached(_) => "put the whole value in quotes",
        Slip::Joined(_, None) => {
            "add the space that is missing between them, or in a list the comma"
        }
        Slip::Joined(_, Some(' ')) => "pass each as an argument of its own",
        Slip::Joined(_, Some(blank)) => {
            return format!("replace each U+{:04X} by a plain space", u32::from(*blank));
        }
        Slip::TypographicDash | Slip::NoFlag | Slip::Misread => "",
    };
    help.to_owned()
}

/// The end of the message, and the help.
fn word_break(cause: &Break) -> (&'static str, &'static str) {
    match cause {
        Break::NoContinuation => (", which ends on the line before", "continue the line before"),
        Break::Interruption => {
            (", which a comment or an empty line ends", "move that line above the command")
        }
        Break::BlankAfterMark => (
            ", since a blank follows the mark that should continue it",
            "make the mark the last character of its line",
        ),
        Break::ForeignMark(_) => (", since this shell continues lines with another mark", ""),
        Break::CarriageReturn => (" because of a carriage return", "save it with LF line ends"),
        Break::Comment => (", since a comment swallows it", "move the comment above the command"),
    }
}

/// The advice for a word that a mark for continuing lines has left behind, which no quote mends.
pub(super) fn stray_mark(fault: &Fault) -> Option<String> {
    let Flaw::Malformed(Slip::NoFlag | Slip::Stray(_) | Slip::Detached(_)) = fault.flaw else {
        return None;
    };
    let help = match fault.subject.as_str() {
        "\\" | "^" | "`" => "remove it: it continues no line here",
        word if word.starts_with(' ') => "remove the backslash or the quotes that keep its blank",
        _ => return None,
    };
    Some(help.to_owned())
}
