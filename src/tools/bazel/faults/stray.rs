//! Words that were meant as flags or values, and that Bazel reads as something else.

use super::Judge;
use crate::model::{Fact, Finding, Fix, Rule, Severity, TYPOGRAPHIC_DASHES, nearest};
use crate::schema::bazel::{Repetition, Stage};
use crate::source::{Text, has_unknown, path};
use crate::tools::bazel::arguments::{Argument, Kind, read_bool};
use crate::tools::bazel::expansion::{Applied, Role};
use crate::tools::bazel::starlark::{self, Lookup, SettingType};
use crate::tools::bazel::values::reject;

/// After `--`, these take words that may look like flags.
const PASSING_ON: [&str; 3] = ["run", "mobile-install", "canonicalize-flags"];

pub(super) fn single_dash(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (argument, release) = (applied.argument, judge.release());
    let (word, name) = (&argument.word, argument.name());
    let rest = &word[1..];
    if applied.role == Role::Startup && matches!(rest, "h" | "help") {
        return None;
    }
    let long = &name[1..];
    let is_long = |name: &str| {
        [Stage::Command, Stage::Startup].iter().any(|it| release.flag(*it, name).is_some())
    };
    let (letter, tail) = rest.split_at(rest.ceil_char_boundary(1.min(rest.len())));
    let (message, meant) = if is_long(long)
        || long.strip_prefix("no").is_some_and(is_long)
        || (long.starts_with("//") && name != word.as_str())
    {
        (format!("`{name}` needs two dashes"), Some(format!("-{word}")))
    } else if rest.starts_with(['/', '@', ':']) || rest.contains("/...") {
        let message = format!("the excluded target `{word}` is read as a flag");
        return malformed(argument, message, "put `--` before the targets", None);
    } else if let Some(flag) = release.short_flag(letter).filter(|flag| flag.needs_value()) {
        let value = tail.trim_start_matches('=');
        let fits = reject(flag.definition(), value).is_none();
        (
            format!("`{word}` is not a flag: the value of `-{letter}` is a word of its own"),
            fits.then(|| format!("-{letter} {value}")),
        )
    } else {
        let meant = nearest(long, release.flag_names(Stage::Command)).filter(|_| long.len() > 3);
        (
            format!("`{name}` is not a Bazel flag"),
            meant.map(|meant| format!("--{meant}{}", &word[name.len()..])),
        )
    };
    let help = match &meant {
        Some(meant) => format!("write `{meant}`"),
        None => "short flags stand alone; an option for a compiler or linker goes in `--copt=` or `--linkopt=`".to_owned(),
    };
    malformed(argument, message, &help, meant)
}

pub(super) fn target(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (argument, word) = (applied.argument, &applied.argument.word);
    if word.starts_with(TYPOGRAPHIC_DASHES) {
        let rest = word.trim_start_matches(TYPOGRAPHIC_DASHES).trim_start_matches('-');
        let meant = format!("{}{rest}", if rest.len() == 1 { "-" } else { "--" });
        let message = format!(
            "`{}` starts with a typographic dash, so Bazel takes it for a target",
            argument.name()
        );
        return malformed(argument, message, &format!("write `{meant}`"), Some(meant));
    }
    let detached = |previous| {
        detached_value(judge, previous, word).or_else(|| value_not_passed_on(judge, previous, word))
    };
    if let Some(fault) = applied.previous.and_then(detached) {
        return Some(fault);
    }
    let (release, name) = (judge.release(), argument.name());
    let in_rc_file = judge.section(applied).is_some();
    let command = word.split(':').next().unwrap_or(word);
    let is_section = release.is_command(command)
        || matches!(command, "common" | "always" | "startup" | "import" | "try-import");
    let is_flag = release.flag(Stage::Command, name).is_some();
    let (message, help) =
        if in_rc_file && is_section && (word.as_str() == command || starts_line(judge, word)) {
            (
                format!("`{word}` is read as a target, not as the start of a line"),
                "start a new line with it, with no backslash above, or remove it".to_owned(),
            )
        } else if is_flag
            && ((in_rc_file && name.contains('_'))
                || (name != word.as_str() && !judge.may_run_program()))
        {
            (
                format!("`{name}` has no dashes, so Bazel takes it for a target"),
                format!("write `--{word}`"),
            )
        } else if applied.role == Role::Startup {
            (
                format!("`{word}` is not a startup option"),
                "remove it, or join it to its option with `=`".to_owned(),
            )
        } else {
            return no_target(judge, applied);
        };
    malformed(argument, message, &help, None)
}

/// Targets are rare in rc files, and a word there that names none has come loose from a flag.
fn no_target(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (section, source) = judge.expansion.frames[applied.frame].lines?;
    let (word, root) = (applied.argument.word.known()?, &judge.site.workspace.as_ref()?.root);
    let takes_targets = matches!(section.command(), "build" | "test" | "coverage")
        || (section.is_general() && section.config().is_none());
    // After a flag that is wrong itself, the word may be its value.
    let is_complete = |it: &Argument| it.native().is_some() || (it.is_flag() && it.value.is_some());
    let is_never_read = section.config() == Some("");
    if source.is_echo
        || is_never_read
        || !takes_targets
        || !applied.previous.is_none_or(is_complete)
    {
        return None;
    }
    let name = word.strip_prefix(':').unwrap_or(word);
    let is_pattern = (name != "//" && name.starts_with("//"))
        || name.contains([':', '@', '*'])
        || name.ends_with("...")
        || matches!(name, "all" | "all-targets")
        || judge.project.sources.is_folder(&path::join(root, name)) && name != "//";
    let may_exist = || match starlark::look_up(judge.project, judge.site, &format!("//:{name}")) {
        Lookup::Found { declared, .. } => declared.is_some() || name != word,
        Lookup::NoTarget { .. } | Lookup::NoPackage { .. } => false,
    };
    if is_pattern || may_exist() {
        return None;
    }
    let span = applied.argument.word.span()?;
    let is_beside = |it: &&Argument| {
        let end = it.value.as_ref().unwrap_or(&it.word).span();
        end.is_some_and(|end| end.file == span.file && span.start.abs_diff(end.end) < 4)
    };
    let owner = applied.previous.filter(is_beside).unwrap_or(applied.argument);
    owner.fault(&applied.argument.word, |span| {
        let after = if owner.is_flag() { owner.name() } else { &section.name };
        let message = format!("`{word}` after `{after}` is read as a target, but names none");
        Finding::new(Rule::MalformedArgument, Severity::Warning, span, message)
            .help("quote a value that holds blanks, give each value a flag, or remove the word")
    })
}

/// Switches and build settings take a value only after `=`.
fn detached_value(judge: Judge, previous: &Argument, word: &Text) -> Option<Fact> {
    let is_value = previous.value.is_none()
        && match &previous.kind {
            Kind::Native(flag) => {
                flag.is_negatable()
                    && (read_bool(word).is_some()
                        || flag.definition().choices.iter().any(|it| it == word.as_str()))
            }
            Kind::Starlark(label) => match starlark::type_of(judge.project, judge.site, label) {
                SettingType::Bool | SettingType::Unknown => read_bool(word).is_some(),
                _ => false,
            },
            _ => false,
        };
    let name = Some(previous.name()).filter(|_| is_value)?;
    let joined = format!("{name}={word}");
    let both = previous
        .word
        .exact_span()
        .zip(word.exact_span())
        .filter(|(first, second)| first.end + 1 == second.start);
    let both = both.filter(|_| name.starts_with("--") && !previous.is_negated);
    let fix = Fix::change_to(&joined, both.map(|(first, second)| first.cover(second)));
    previous.fault(&previous.word, |span| {
        let message = format!("`{word}` is read as a target, not as the value of `{name}`");
        Finding::new(Rule::MalformedArgument, Severity::Error, span, message)
            .label("has no value")
            .related(word.span(), "a target")
            .help("join the value to the long flag with `=`")
            .fix(fix)
    })
}

/// `--test_arg --repeat 5` passes on one word, and leaves the other behind.
fn value_not_passed_on(judge: Judge, previous: &Argument, word: &Text) -> Option<Fact> {
    let passes_on = previous.native()?.definition().repeat == Repetition::Arguments;
    let option = previous.value.as_ref().filter(|it| it.starts_with('-') && !it.contains('='))?;
    // The option may be Bazel's own, with a value of a kind that no ordinary target could be.
    let is_its_value = || {
        let definition =
            judge.as_flag(option)?.native().filter(|it| it.needs_value())?.definition();
        Some(reject(definition, word.known()?).is_none() && reject(definition, "//a:b").is_some())
    };
    let is_value = word.parse::<u64>().is_ok() || is_its_value() == Some(true);
    if !passes_on || !is_value || judge.may_run_program() && judge.alone.is_none() {
        return None;
    }
    let name = previous.name();
    previous.fault(word, |span| {
        let message = format!("`{word}` is read as a target: `{name}` takes only `{option}`");
        Finding::new(Rule::MalformedArgument, Severity::Error, span, message)
            .label("a target")
            .help(format!("give each word a `{name}=` of its own"))
    })
}

fn starts_line(judge: Judge, word: &Text) -> bool {
    word.span().is_some_and(|span| {
        let file = judge.project.sources.get(span.file);
        file.text[..span.start as usize].trim_end_matches([' ', '\t']).ends_with('\n')
    })
}

pub(super) fn after_separator(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (argument, scope) = (applied.argument, judge.expansion.scope);
    let name = argument.name();
    let passes_on = match judge.section(applied) {
        // Bazel's own flags are hardly meant for a program on lines that `build` reads too.
        Some(section) => {
            PASSING_ON.contains(&section.command())
                || judge.as_flag(&argument.word).is_none() && judge.may_run_program()
        }
        None => PASSING_ON.iter().any(|command| scope.candidates.contains(command)),
    };
    let is_flag = argument.is_flag()
        || (name.starts_with("--") && name.len() > 2)
        || judge.as_flag(&argument.word).is_some();
    if passes_on || !is_flag || has_unknown(name) {
        return None;
    }
    let earlier = judge.expansion.applied.iter().take_while(|other| !std::ptr::eq(*other, applied));
    let separator = earlier.filter(|other| matches!(other.argument.kind, Kind::Separator)).last();
    argument.fault(&argument.name_text(), |span| {
        let message = format!("`{name}` comes after `--`, so Bazel takes it for a target");
        Finding::new(Rule::MisplacedOption, Severity::Error, span, message)
            .related(separator.and_then(|it| it.argument.word.span()), "the flags end here")
            .help("move it before the `--`")
    })
}

fn malformed(
    argument: &Argument,
    message: String,
    help: &str,
    meant: Option<String>,
) -> Option<Fact> {
    let fix = meant.and_then(|meant| Fix::change_to(&meant, argument.word.exact_span()));
    argument.fault(&argument.word, |span| {
        Finding::new(Rule::MalformedArgument, Severity::Error, span, message).help(help).fix(fix)
    })
}
