//! Words that were meant as flags or values, and that Bazel reads as something else.

use super::Judge;
use crate::model::{Fault, Placement, Related, Slip, TYPOGRAPHIC_DASHES, nearest, spelt};
use crate::schema::bazel::{Repetition, Stage};
use crate::source::{Text, has_unknown, path};
use crate::tools::bazel::arguments::{Argument, Kind, read_bool};
use crate::tools::bazel::expansion::{Applied, Role};
use crate::tools::bazel::starlark::{self, Lookup, SettingType};
use crate::tools::bazel::values::reject;

const AS_TARGET: &str = "Bazel takes it for a target";
/// After `--`, these take words that may look like flags.
const PASSING_ON: [&str; 3] = ["run", "mobile-install", "canonicalize-flags"];

pub(super) fn single_dash(judge: Judge, applied: &Applied) -> Option<Fault> {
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
    let (letter, tail) = rest.split_at(rest.ceil_char_boundary(1));
    let fault = argument.fault(Slip::NoFlag, word);
    let (fault, meant) = if is_long(long)
        || long.strip_prefix("no").is_some_and(is_long)
        || (long.starts_with("//") && name != word.as_str())
    {
        (fault.because("it needs two dashes"), Some(format!("-{word}")))
    } else if rest.starts_with(['/', '@', ':']) || rest.contains("/...") {
        let fault = argument
            .fault(Slip::Misread, word)
            .because("Bazel takes this excluded target for a flag");
        return Some(fault.remedy("put `--` before the targets"));
    } else if let Some(flag) = release.short_flag(letter).filter(|flag| flag.needs_value()) {
        let value = tail.trim_start_matches('=');
        let fits = reject(flag.definition(), value).is_none();
        let reason = format!("the value of `-{letter}` is a word of its own");
        (fault.because(reason), fits.then(|| format!("-{letter} {value}")))
    } else {
        let meant = nearest(long, release.flag_names(Stage::Command)).filter(|_| long.len() > 3);
        (fault, meant.map(|meant| format!("--{meant}{}", &word[name.len()..])))
    };
    let remedy = "short flags stand alone; an option for a compiler or linker goes in `--copt=` or `--linkopt=`";
    Some(if meant.is_some() { fault.meant(meant, word.exact_span()) } else { fault.remedy(remedy) })
}

pub(super) fn target(judge: Judge, applied: &Applied) -> Option<Fault> {
    let (argument, word) = (applied.argument, &applied.argument.word);
    if word.starts_with(TYPOGRAPHIC_DASHES) {
        let rest = word.trim_start_matches(TYPOGRAPHIC_DASHES).trim_start_matches('-');
        let meant = format!("{}{rest}", if rest.len() == 1 { "-" } else { "--" });
        let fault = argument.fault(Slip::TypographicDash, word).because(AS_TARGET);
        return Some(fault.meant(Some(meant), word.exact_span()));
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
    let fault = |slip| argument.fault(slip, word);
    if in_rc_file && is_section && (word.as_str() == command || starts_line(judge, word)) {
        let fault =
            fault(Slip::Misread).because(format!("{AS_TARGET}, not for the start of a line"));
        Some(fault.remedy("start a new line with it, with no backslash above, or remove it"))
    } else if is_flag
        && ((in_rc_file && name.contains('_'))
            || (name != word.as_str() && !judge.may_run_program()))
    {
        Some(fault(Slip::NoFlag).because(AS_TARGET).meant(Some(format!("--{word}")), None))
    } else if applied.role == Role::Startup {
        let fault = fault(Slip::Stray(None)).because("it is not a startup option");
        Some(fault.remedy("remove it, or join it to its option with `=`"))
    } else {
        no_target(judge, applied)
    }
}

/// Targets are rare in rc files, and a word there that names none has come loose from a flag.
fn no_target(judge: Judge, applied: &Applied) -> Option<Fault> {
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
    let after = if owner.is_flag() { owner.name() } else { &section.name };
    let fault = owner.fault(Slip::Stray(Some(after.to_owned())), &applied.argument.word);
    let fault = fault.tolerated().because(format!("{AS_TARGET}, but it names none"));
    Some(
        fault.remedy("quote a value that holds blanks, give each value a flag, or remove the word"),
    )
}

/// Switches and build settings take a value only after `=`.
fn detached_value(judge: Judge, previous: &Argument, word: &Text) -> Option<Fault> {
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
    let fault = previous.fault(Slip::Detached(name.to_owned()), &previous.word).showing(word);
    let fault = fault.meant(Some(joined), both.map(|(first, second)| first.cover(second)));
    let fault = fault.because(AS_TARGET).with(Related::OtherFlag, word.span()).so("has no value");
    Some(fault.remedy("join the value to the long flag with `=`"))
}

/// `--test_arg --repeat 5` passes on one word, and leaves the other behind.
fn value_not_passed_on(judge: Judge, previous: &Argument, word: &Text) -> Option<Fault> {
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
    let fault = previous.fault(Slip::Detached(spelt(&previous.flag())), word).because(AS_TARGET);
    Some(fault.remedy(format!("give each word a `{name}=` of its own")))
}

fn starts_line(judge: Judge, word: &Text) -> bool {
    word.span().is_some_and(|span| {
        let file = judge.project.sources.get(span.file);
        file.text[..span.start as usize].trim_end_matches([' ', '\t']).ends_with('\n')
    })
}

pub(super) fn after_separator(judge: Judge, applied: &Applied) -> Option<Fault> {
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
    let fault = argument.fault(Placement::Before("the `--`".to_owned()), &argument.name_text());
    Some(
        fault
            .because(AS_TARGET)
            .with(Related::OtherFlag, separator.and_then(|it| it.argument.word.span())),
    )
}
