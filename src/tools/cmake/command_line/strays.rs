//! Words that are not what their writer took them for.

use super::flags::refuses_unknown_flags;
use super::{Definition, name_of, recognise};
use crate::model::{
    Context, Fact, Fault, Medium, Placement, Related, Severity, Slip, TYPOGRAPHIC_DASHES,
    UnknownName, Word, nearest, spelt,
};
use crate::schema::cmake::{COMMANDS, Mode};
use crate::source::{Flag, Stance, has_unknown, pattern};
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::faults::{deprecated, ineffective};

/// What as a rule runs next.
const PROGRAMS: [&str; 5] = ["cmake", "ctest", "cpack", "make", "ninja"];
const OTHER_MODES: [Mode; 4] = [Mode::Build, Mode::Configure, Mode::Install, Mode::Workflow];

/// A word with a dash that is none of the mode's flags. `before` is the definition that it follows.
pub fn check_unrecognised(
    mode: Mode,
    word: &Word,
    before: Option<&Definition>,
    context: &Context,
) -> Option<Fact> {
    // In a document, a dash sets a remark off from the command.
    if word.as_str() == "-" && context.medium == Medium::Docs {
        return None;
    }
    let flag = flag_of(word);
    let is_warning = mode == Mode::Configure && word.starts_with("-W") && word.len() > 2;
    if is_warning && is_warning_category(word) {
        return warning_by_version(word, &flag, context);
    }
    let pin = context.versions.of(CMAKE).map(|pin| &pin.version);
    let stops = !is_warning || pin.is_some_and(|pin| COMMANDS.warnings.since.is_reached_by(pin));
    let severity = if stops && refuses_unknown_flags(mode, context) {
        Severity::Error
    } else {
        Severity::Warning
    };
    let fault = if let Some(before) = before.filter(|before| lost_its_quotes(before, word)) {
        split_value(word, before).severity(severity)
    } else if let Some(fault) =
        misspelt_definition(word, severity).filter(|_| mode == Mode::Configure)
    {
        fault
    } else if !stops {
        return None;
    } else if let Some(fault) = misplacement(mode, word, &flag) {
        let unlisted = COMMANDS.severity_of_unlisted(context.versions.of(CMAKE));
        fault.severity(severity.min(unlisted))
    } else {
        return Some(unknown_flag(mode, word, flag, context));
    };
    Some(fault.into())
}

/// A word that was meant as a flag, and that CMake takes for a path.
pub fn stray_word(mode: Mode, word: &Word, before: Option<&Definition>) -> Option<Fact> {
    let stops = !matches!(mode, Mode::Configure | Mode::Test);
    let severity = if stops { Severity::Error } else { Severity::Warning };
    let no_flag = |reason: &str| in_word(Slip::NoFlag, word).because(reason);
    let (fault, meant) = if word.starts_with(TYPOGRAPHIC_DASHES) {
        let rest = word.trim_start_matches(TYPOGRAPHIC_DASHES).trim_start_matches('-');
        let is_long = recognise(mode, &Word::new(format!("--{rest}"), word.origin()?)).is_some()
            || ["build", "install", "workflow"].contains(&rest);
        (
            in_word(Slip::TypographicDash, word),
            format!("{}{rest}", if is_long { "--" } else { "-" }),
        )
    } else if word.starts_with(char::is_whitespace) && word.trim_start().starts_with('-') {
        (no_flag("it starts with a space"), word.trim_start().to_owned())
    } else if mode == Mode::Configure
        && word.strip_prefix("/D").is_some_and(is_assignment)
        && before.is_none_or(|it| !it.holds_arguments())
    {
        (no_flag("it starts with a slash"), format!("-{}", &word[1..]))
    } else if mode == Mode::Configure
        && let Some((folder, definition)) = word.split_once("-D")
        && folder.ends_with(['.', '/'])
        && is_assignment(definition)
    {
        let flag = word.slice(folder.len()..word.len());
        let fault = in_word(Slip::Joined(folder.to_owned(), None), &flag);
        return Some(fault.because("CMake takes both for one path").tolerated().into());
    } else if mode == Mode::Configure && is_assignment(word) {
        if let Some(before) = before.filter(|before| before.value.starts_with('-')) {
            return Some(split_value(word, before).severity(severity).into());
        }
        (no_flag("it has no `-D`"), format!("-D{}", word.as_str()))
    } else {
        return None;
    };
    Some(fault.severity(severity).meant(Some(meant), word.exact_span()).into())
}

/// A plain word for which the mode has no use.
pub fn extra_word(
    mode: Mode,
    word: &Word,
    before: Option<&Definition>,
    context: &Context,
) -> Option<Fact> {
    let severity = if mode == Mode::Configure { Severity::Warning } else { Severity::Error };
    // Prose runs on after a command in documents.
    if has_unknown(word) || matches!(context.medium, Medium::Docs | Medium::Log) {
        return None;
    }
    let stray =
        |reason: String| in_word(Slip::Stray(None), word).severity(severity).because(reason);
    let fault = if word.trim().is_empty() {
        // An empty variable in quotes does no harm to a configure.
        let is_literal = word.origin().is_some_and(|origin| {
            origin.hops().next().is_none() && origin.span.range().len() <= word.len() + 2
        });
        if mode == Mode::Configure && !is_literal {
            return None;
        }
        stray(format!("`{}` gets it as an argument", mode.command()))
    } else if let Some(fault) = joined(mode, word) {
        return Some(fault.severity(severity).into());
    } else if let Some(before) = before.filter(|_| !word.contains(['/', '.'])) {
        return Some(split_value(word, before).severity(severity).into());
    } else if mode == Mode::Configure {
        stray("CMake ignores it as an extra path".to_owned())
    } else {
        stray(format!("`{}` takes no such word", mode.command()))
    };
    let help = match mode {
        Mode::Build => "the folder comes straight after `--build`, and targets after `--target`",
        Mode::Install => "the folder comes straight after `--install`",
        _ => "remove it",
    };
    Some(fault.remedy(help).into())
}

/// The start of the next command, which has become a word of this one.
pub fn joined(mode: Mode, word: &Word) -> Option<Fault> {
    let reason = format!("it is passed to `{}`, and not run", mode.command());
    let remedy = "add `&&` before it, or remove the mark that joins the lines";
    let fault = || in_word(Slip::Stray(None), word).because(reason).remedy(remedy);
    PROGRAMS.contains(&word.as_str()).then(fault)
}

fn in_word(slip: Slip, word: &Word) -> Fault {
    Fault::in_flag(slip, &flag_of(word)).showing(word)
}

fn flag_of(word: &Word) -> Flag {
    let name = name_of(word);
    Flag::given(name, Stance::On, word.origin_of(0..name.len()))
}

fn is_assignment(word: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(&byte))
    };
    word.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn lost_its_quotes(before: &Definition, word: &str) -> bool {
    let is_compilers = !word.starts_with("--")
        || before.value.starts_with(['"', '\''])
        || before.name.contains("FLAGS") && !resembles_flag(word);
    is_compilers && before.holds_arguments() && before.value.starts_with(['-', '"', '\''])
}

/// Whether a word is, or nearly is, a flag of some mode.
fn resembles_flag(word: &str) -> bool {
    let names = OTHER_MODES.iter().flat_map(|mode| mode.flags()).flat_map(|option| &option.names);
    nearest(name_of(word), names.map(String::as_str).chain(["--build", "--install"])).is_some()
}

fn split_value(word: &Word, before: &Definition) -> Fault {
    let fault = Fault::in_text(Slip::Detached(spelt(&before.flag)), word).of(&flag_of(word));
    let remedy = before.value.is_empty().then(|| "remove the space after `=`".to_owned());
    Fault { remedy, ..fault.named(&before.flag.name).with(Related::OtherFlag, before.flag.span()) }
}

/// `-dX=1`, `--DX=1` and `-X=1`. `severity` is that of a flag which CMake does not know.
pub fn misspelt_definition(word: &Word, severity: Severity) -> Option<Fault> {
    let is_upper = |rest: &&str| rest.starts_with(|first: char| first.is_ascii_uppercase());
    let rest = (word.strip_prefix("--D"))
        .or_else(|| word.strip_prefix("-d").filter(|rest| is_upper(rest) || rest.contains('_')))
        .or_else(|| {
            word.strip_prefix('-')
                .filter(|rest| is_upper(rest) && rest.contains('_') || has_lost_d(word))
        })
        .filter(|rest| is_assignment(rest))?;
    let fault = match recognise(Mode::Configure, word).map(|argument| argument.name) {
        None => {
            in_word(Slip::NoFlag, word).because("a definition starts with `-D`").severity(severity)
        }
        Some(name) => {
            let fault = in_word(Slip::Misread, word)
                .because(format!("CMake takes it for `{name}` with a value"));
            // No script or generator has such a name.
            if ["-C", "-G", "-P"].contains(&name) { fault } else { fault.tolerated() }
        }
    };
    Some(fault.meant(Some(format!("-D{rest}")), word.exact_span()))
}

/// `-BUILD_DOCS=ON` is a sound `-B` to CMake, as is any name that starts with such a flag's letter.
pub(super) fn has_lost_d(word: &str) -> bool {
    pattern!(r"(?-u)^-[A-CE-Z](?:[A-Z0-9_]{2,}|\w*_[A-Z]\w*)(?::[A-Za-z]+)?=").is_match(word)
}

/// A flag of another mode.
fn misplacement(mode: Mode, word: &Word, flag: &Flag) -> Option<Fault> {
    let name = flag.name.as_str();
    if mode != Mode::Test && ["--build", "--install", "--workflow", "-E"].contains(&name) {
        let fault = Fault::in_flag(Placement::Barred("here".to_owned()), flag).showing(word);
        let fault = fault.because("it selects a mode only as the first argument, with no `=`");
        return Some(fault.remedy(format!("start the command with `cmake {name}`")));
    }
    let home = OTHER_MODES.into_iter().filter(|other| *other != mode).find(|other| {
        // `-Tfoo` is a flag when configuring, but so would be any word with a capital.
        recognise(*other, word).is_some_and(|argument| {
            mode != Mode::Test || argument.name.starts_with("--") && argument.name == name
        })
    })?;
    let (here, homes) = (mode.command().to_owned(), vec![home.command().to_owned()]);
    let fault = Fault::in_flag(Placement::Foreign { here, homes }, flag);
    Some(match (mode, name, home) {
        (Mode::Test, "--config", _) => fault.remedy("ctest calls it `-C`"),
        (Mode::Configure, "--prefix", _) => fault.remedy("use `--install-prefix`"),
        (Mode::Install, "--install-prefix", _) => fault.remedy("use `--prefix`"),
        (_, _, Mode::Configure) => fault.remedy("move it to the command that configures"),
        _ => fault,
    })
}

fn unknown_flag(mode: Mode, word: &Word, flag: Flag, context: &Context) -> Fact {
    let pin = context.versions.of(CMAKE).map(|pin| &pin.version);
    let is_certain = pin.is_some_and(|pin| {
        !COMMANDS.oldest.is_after(pin) && !COMMANDS.newest.may_be_outdated_by(pin)
    });
    let names = mode.flags().iter().flat_map(|option| &option.names).map(String::as_str);
    let selectors = ["--build", "--install", "--workflow"].into_iter();
    let names = names.chain(selectors.filter(|_| mode == Mode::Configure));
    let is_ctests = mode != Mode::Test
        && Mode::Test.flags().iter().any(|option| option.names.contains(&flag.name));
    let suggestion = nearest(&flag.name, names.filter(|name| name.len() > 2 && !is_ctests));
    let help = match mode {
        Mode::Build if suggestion.is_none() => Some("put the native build tool's flags after `--`"),
        _ => is_ctests.then_some("it is an option of `ctest`"),
    };
    Fact::UnknownName(UnknownName {
        name: word.slice(0..flag.name.len()),
        owner: format!("`{}`", mode.command()),
        suggestion: suggestion.map(str::to_owned),
        declared: None,
        help: help.map(str::to_owned),
        severity: if is_certain { Severity::Error } else { Severity::Warning },
        flag,
    })
}

fn category(word: &str) -> &str {
    let rest = word.trim_start_matches("-W");
    let rest = rest.strip_prefix("no-").unwrap_or(rest);
    rest.strip_prefix("error=").unwrap_or(rest)
}

fn is_warning_category(word: &str) -> bool {
    category(word) == "dev"
        || COMMANDS.warnings.categories.iter().any(|known| known == category(word))
}

/// The categories were renamed in one release, so only a pin tells which spelling is right.
fn warning_by_version(word: &Word, flag: &Flag, context: &Context) -> Option<Fact> {
    let (pin, since) = (context.versions.of(CMAKE)?, &COMMANDS.warnings.since);
    let flag = &Flag { name: word.to_string(), ..flag.clone() };
    match category(word) {
        "deprecated" => None,
        "dev" if since.is_reached_by(&pin.version) => {
            let new = word.replace("dev", "author");
            Some(deprecated(flag, since, pin).meant(Some(new), word.exact_span()).into())
        }
        "dev" => None,
        _ => since.is_after(&pin.version).then(|| {
            ineffective(flag, format!("CMake {} ignores it, it needs {since}", pin.version), None)
        }),
    }
}
