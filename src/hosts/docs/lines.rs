//! The commands in a code block, without prompts, output and remarks.

use super::relevance;
use crate::languages::ways::Dialect;
use crate::model::Tools;
use crate::source::{Text, path, pattern};

/// One command with its continuation lines, or a whole script.
pub struct Line {
    pub text: Text,
    pub dialect: Dialect,
    /// A command that a remark offers in its place.
    pub aside: Option<Text>,
}

/// `language` is the block's tag in lower case. A block in another language has no commands.
pub fn commands(tools: &Tools, language: &str, code: &Text) -> Vec<Line> {
    let tagged = match language {
        "" | "sh" | "bash" | "shell" | "zsh" | "console" | "shell-session" | "sh-session"
        | "shellsession" | "bash-session" | "shell-script" | "shellscript" | "terminal"
        | "commandline" | "text" | "txt" | "plain" | "plaintext" | "none" => Dialect::Shell,
        // Pages tag the commands of such a tool as they do its code.
        _ if tools.interpret(language) && !pattern!(r"(?m)^[A-Za-z_]+\(").is_match(code) => {
            Dialect::Shell
        }
        "bat" | "batch" | "batchfile" | "cmd" | "dos" | "dosbatch" | "winbatch" | "doscon" => {
            Dialect::Batch
        }
        "powershell" | "pwsh" | "ps" | "ps1" | "posh" | "pwsh-session" | "ps1con" => {
            Dialect::PowerShell
        }
        _ => return Vec::new(),
    };
    let has_prompts = code.lines().any(|line| after_prompt(line).is_some());
    if !has_prompts && !tools.interpret(language) && code.lines().any(opens_compound) {
        return vec![Line { dialect: dialect(code, tagged), text: code.clone(), aside: None }];
    }
    let are_quotes_paired = code.matches('"').count().is_multiple_of(2) && !has_prompts;
    let mut commands = Vec::new();
    let mut lines = code.split_inclusive('\n').peekable();
    let mut is_dismissed = false;
    while let Some(line) = lines.next() {
        let first = after_prompt(line).or((!has_prompts).then(|| line.trim_start()));
        let Some(mut last) = first.filter(|first| !first.trim().is_empty()) else { continue };
        if last.starts_with("```") {
            continue;
        } else if last.starts_with('#') {
            is_dismissed = relevance::dismisses(last);
            continue;
        }
        let mut text = without_return(code, last);
        let is_synopsis = last.contains(" <") && last.contains('>') || last.contains(" [");
        while let Some(next) = lines.next_if(|next| is_synopsis && is_listed_below(last, next)) {
            if text.ends_with('\n') {
                text = text.part(text.trim_end());
            }
            text.push(&code.part(next.trim_end()));
            last = next;
        }
        while let Some(next) = lines.next_if(|next| {
            are_quotes_paired && is_quoted(&text) || continues(&text, last, next, has_prompts)
        }) {
            last = next.trim_start().strip_prefix("> ").filter(|_| has_prompts).unwrap_or(next);
            text.push(&without_return(code, last));
        }
        let remark = text.split_once(" # ").map_or("", |(_, remark)| remark);
        if !is_dismissed && !relevance::dismisses(remark) && !is_prose(tools, &text) {
            commands.push(without_remark(&text, tagged));
        }
    }
    commands
}

/// What follows `$`, `%`, `>`, `user@host:~$`, `(venv) $`, `PS C:\>` or `C:\src>`.
fn after_prompt(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (first, rest) = line.split_once([' ', '\t']).unwrap_or((line.trim_end(), ""));
    let is_name = first.contains(['@', '~', ':', ']']) && !first.contains('=');
    if matches!(first, "$" | "%" | ">" | "❯" | "➜" | "PS>")
        // A redirection has only its file.
        || (first == ">>" && rest.trim().contains(' ') && !rest.contains('>'))
        || (is_name && first.ends_with(['$', '#']))
    {
        Some(rest.trim_start())
    } else if first == "PS" || matches!(first.as_bytes(), [_, b':', b'\\', .., b'>']) {
        line.split_once('>').map(|(_, command)| command.trim_start())
    } else if first.starts_with(['(', '[']) && first.ends_with([')', ']']) {
        // The name of an environment comes before the prompt proper.
        Some(rest).filter(|rest| !rest.trim_start().starts_with(['(', '['])).and_then(after_prompt)
    } else {
        let (folder, command) = line.split_once('>')?;
        (folder.get(1..3) == Some(":\\") && !folder.contains(' ')).then_some(command)
    }
}

fn opens_compound(line: &str) -> bool {
    let line = line.trim();
    matches!(line, "fi" | "done" | "esac" | "}" | ")")
        || line.contains("<<EOF")
        || line.contains("<<'")
        || line.contains("<< ")
}

/// Whether `next` belongs to the command so far, which ends in the line `last`.
fn continues(command: &str, last: &str, next: &str, has_prompts: bool) -> bool {
    let is_new = next.trim().is_empty()
        || (after_prompt(next).is_some() && !next.trim_start().starts_with('>'));
    // Output is not indented under its command, and a line that lost its mark is.
    let is_stranded = has_prompts && next.starts_with("  ") && next.trim_start().starts_with("-D");
    let is_elided =
        pattern!(r"^\s*\[?\.{3,}\]?\s*$").is_match(last) && next.trim_start().starts_with('-');
    !is_new && (is_marked(last) || is_elided || is_stranded || is_quoted(command))
}

fn is_quoted(command: &str) -> bool {
    /// A quote that stays open for longer is an apostrophe or an inch.
    const LONGEST_QUOTE: usize = 4096;
    command.len() < LONGEST_QUOTE && command.matches('"').count() % 2 == 1
}

fn is_marked(line: &str) -> bool {
    ["\\", "`", "^", "|", "&&"].iter().any(|mark| ends_in(line, mark)) || line.contains(" \\ #")
}

/// A backtick that closes another on its line continues nothing.
fn ends_in(line: &str, mark: &str) -> bool {
    let Some(before) = line.trim_end().strip_suffix(mark) else { return false };
    mark != "`" || before.ends_with([' ', '\t']) || before.matches('`').count().is_multiple_of(2)
}

/// A synopsis, which has placeholders and is not for pasting, may lay out its flags with no marks.
fn is_listed_below(last: &str, next: &str) -> bool {
    !is_marked(last)
        && !is_marked(next)
        && next.starts_with(' ')
        && next.trim_start().starts_with(['-', '['])
}

/// Whoever copies a line from a page gets no carriage return.
fn without_return(code: &Text, line: &str) -> Text {
    let Some(content) = line.strip_suffix("\r\n") else { return code.part(line) };
    let mut text = code.part(content);
    text.push(&code.part(&line[content.len() + 1..]));
    text
}

/// A sentence, or a line of output, that starts with a tool's name.
fn is_prose(tools: &Tools, line: &str) -> bool {
    let mut words = line.split_whitespace();
    let first = words.next().unwrap_or_default();
    let tool = tools.of_program(first);
    let rest: Vec<_> = words.take_while(|word| !word.starts_with(['#', '&', '|', '('])).collect();
    let is_plain =
        |word: &&&str| word.trim_end_matches([',', '.', ':']).chars().all(char::is_alphabetic);
    let starts_with_number = rest.first().is_some_and(|word| {
        word.starts_with(|it: char| it.is_ascii_digit() || "><=:".contains(it))
    });
    // A listing of files, each with what it is for.
    let is_listed = matches!(path::extension(first), "py" | "sh" | "bat")
        && line[line.find(first).unwrap_or(0) + first.len()..].starts_with("  ");
    (tool.is_some() || is_listed)
        && !rest.iter().any(|word| word.starts_with(['-', '–']))
        && (is_listed
            || starts_with_number
            || rest.first() == Some(&"version") && rest.len() > 1
            || rest.iter().filter(is_plain).count() > 2)
}

/// Cuts off a remark in parentheses, after `//` or `#`, or behind an arrow.
fn without_remark(text: &Text, tagged: Dialect) -> Line {
    let is_unquoted = |at: &usize| text[..*at].matches(['"', '\'']).count().is_multiple_of(2);
    let last_line = text.trim_end().rfind('\n').unwrap_or(0);
    let is_remark = |at: &usize| {
        let (before, after) = (text[..*at].trim_end(), &text[at + 1..]);
        let opens_note = after.strip_prefix('(').is_some_and(|note| {
            note.starts_with(char::is_alphabetic) && !before.ends_with(['&', '|', ';', '=', '\\'])
        });
        opens_note
            || ["# ", "// ", "<-", "←", "-> ", "=> "].iter().any(|mark| after.starts_with(mark))
    };
    let blanks = text[last_line..].match_indices(' ').map(|(at, _)| last_line + at);
    let cut = blanks.filter(is_remark).take(8).find(is_unquoted).unwrap_or(text.trim_end().len());
    let (command, remark) = text.split_at(cut);
    let program = command.split_whitespace().next().unwrap_or_default();
    let aside = remark.split(['"', '`']).nth(1).filter(|quoted| {
        remark.starts_with(" (or") && quoted.split_whitespace().next() == Some(program)
    });
    Line {
        text: text.part(command),
        dialect: dialect(command, tagged),
        aside: aside.map(|it| text.part(it)),
    }
}

/// Pages tag their blocks loosely, and mix systems in one, so the text counts for more.
fn dialect(text: &str, tagged: Dialect) -> Dialect {
    let is_continued = |mark: &str| text.lines().rev().skip(1).any(|line| ends_in(line, mark));
    let has_windows_path = || {
        text.match_indices('\\').any(|(at, _)| {
            text[..at].ends_with(|it: char| it.is_alphanumeric() || ".:".contains(it))
                && text[at + 1..].starts_with(|it: char| it.is_alphanumeric() || ".<".contains(it))
        })
    };
    let has_batch_variable =
        || text.contains('%') && pattern!("%[A-Za-z_][A-Za-z0-9_]+%").is_match(text);
    let sets =
        text.get(..4).is_some_and(|set| set.eq_ignore_ascii_case("set ")) && text.contains('=');
    if is_continued(" \\") {
        Dialect::Shell
    } else if is_continued("`") || text.contains("$env:") || text.contains("$Env:") {
        Dialect::PowerShell
    } else if is_continued("^") || sets || has_batch_variable() {
        Dialect::Batch
    } else if tagged == Dialect::Batch && text.contains(['$', '\'']) {
        Dialect::Shell
    } else if tagged != Dialect::Shell || is_continued("\\") || !has_windows_path() {
        tagged
    } else if text.contains(['$', '\'']) {
        if text.starts_with(".\\") { Dialect::PowerShell } else { Dialect::Shell }
    } else {
        Dialect::Batch
    }
}
