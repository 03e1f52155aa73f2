//! CUDA architectures: their syntax, and whether the toolkit in use can compile for them.

use crate::languages::cmake;
use crate::model::{
    Fact, Fault, Mismatch, Opener, Pin, Presence, Related, Severity, Value, Version, WrongValue,
};
use crate::schema::cmake::Release;
use crate::schema::cuda::TOOLKITS;
use crate::source::Text;
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Learnt, Setup};

const ARCHITECTURES: &str = "CMAKE_CUDA_ARCHITECTURES";
const FLAGS: &str = "CMAKE_CUDA_FLAGS";
/// Up to 3.31.6 at least, CMake's validator refuses the `f` of `100f`.
const FAMILIES_NOT_BEFORE: [u32; 3] = [3, 31, 7];

pub fn check(setup: &Setup, learnt: Option<&Learnt>) -> Vec<Fact> {
    let enabled = learnt.and_then(|learnt| {
        let language = learnt.outcome.languages.iter().find(|(language, _)| language == "CUDA");
        language
            .map(|(_, presence)| *presence)
            .or((!learnt.outcome.has_ended || !learnt.outcome.openings.is_empty())
                .then_some(Presence::Maybe))
    });
    let (Some(learnt), Some(enabled)) = (learnt, enabled) else { return Vec::new() };
    let in_force = match learnt.outcome.values.get(ARCHITECTURES) {
        Some(Value::Text(value)) => Some(value.as_str()),
        _ => None,
    };
    let severity = if enabled == Presence::Made && in_force.is_some() {
        Severity::Error
    } else {
        Severity::Warning
    };
    let given = setup.cache.get(ARCHITECTURES);
    // A project that rewrites the value may accept a syntax of its own, and a module its own words.
    let has_module = learnt.outcome.openings.iter().any(|it| it.kind == Opener::UnreadModule);
    let is_as_given = |given: &&Definition| {
        (in_force == Some(given.value.as_str()) || !learnt.inventory.knows(ARCHITECTURES))
            && !(has_module && given.value.chars().all(char::is_alphabetic))
    };
    if let Some(fact) =
        given.filter(is_as_given).and_then(|given| check_syntax(setup, given, severity))
    {
        return vec![fact];
    }
    // The project may fill the variable from an option of its own.
    let is_source = |definition: &&Definition| {
        let name = definition.name.as_str();
        name == ARCHITECTURES
            || name == FLAGS
            || given.is_none()
                && in_force.is_some()
                && ["ARCH", "CAPABILIT"].iter().any(|sign| name.contains(sign))
    };
    // A project may set its own architectures before CMake looks at the environment.
    let from_environment =
        given.filter(|it| it.flag.name == "CUDAARCHS" && !learnt.inventory.knows(ARCHITECTURES));
    let mut sources = setup.cache.fresh().filter(is_source).chain(from_environment).peekable();
    let Some(toolkit) = sources.peek().and_then(|_| toolkit(setup)) else { return Vec::new() };
    let is_kept = |entry: &&str| match in_force {
        Some(all) => all.split(';').any(|kept| parse(kept) == parse(entry)),
        // The project has changed the list, and may have dropped what the toolkit lacks.
        None => !learnt.inventory.knows(ARCHITECTURES),
    };
    let check_entries = |definition: &Definition| -> Vec<Fact> {
        let entries: Vec<&str> = match definition.name.as_str() {
            FLAGS => architectures_in_flags(&definition.value),
            _ => definition.value.split(';').filter(is_kept).collect(),
        };
        entries
            .into_iter()
            .filter_map(|entry| check_support(definition, entry, &toolkit, severity))
            .collect()
    };
    sources.flat_map(check_entries).collect()
}

/// Those of `-arch=sm_35` and `-gencode arch=compute_35,code=sm_35`, each once.
fn architectures_in_flags(flags: &str) -> Vec<&str> {
    let words = flags.split([' ', '=', ',', '[', ']']);
    let mut found: Vec<_> = words
        .filter_map(|word| word.strip_prefix("sm_").or(word.strip_prefix("compute_")))
        .collect();
    found.dedup();
    found
}

/// The number and the letter of `90a-real`.
fn parse(entry: &str) -> Option<(&str, &str)> {
    let bare = entry.strip_suffix("-real").or(entry.strip_suffix("-virtual")).unwrap_or(entry);
    let number = bare.strip_suffix(['a', 'f']).unwrap_or(bare);
    let is_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| (number, &bare[number.len()..]))
}

fn check_syntax(setup: &Setup, given: &Definition, severity: Severity) -> Option<Fact> {
    let value = given.value.known()?;
    if ["all", "all-major", "native"].contains(&value)
        || !value.is_empty() && cmake::is_false(value)
    {
        return None;
    }
    let is_wrong = |(position, entry): &(usize, &str)| {
        parse(entry).is_none() && (*position == 0 || !entry.is_empty())
    };
    if let Some((_, entry)) = value.split(';').enumerate().find(is_wrong) {
        let expected =
            "numbers such as `80;90a-real`, or one of `all`, `all-major` and `native` alone";
        let wrong = WrongValue::new(&given.flag, given.value.part(entry), expected);
        return Some(Fact::WrongValue(WrongValue { severity, ..wrong }));
    }
    let first = Release(Version(FAMILIES_NOT_BEFORE.into()));
    let pin = setup.context.versions.of(CMAKE).filter(|pin| first.is_after(&pin.version))?;
    let entry =
        value.split(';').find(|entry| parse(entry).is_some_and(|(_, letter)| letter == "f"))?;
    let mismatch = Mismatch::Lacking(format!("CMake {}", pin.version));
    let fault =
        Fault::in_text(mismatch, &given.value.part(entry)).of(&given.flag).severity(severity);
    Some(fault.with(Related::Pin, pin.span).remedy("use a newer CMake, or drop the `f`").into())
}

fn check_support(
    definition: &Definition,
    entry: &str,
    toolkit: &Pin,
    severity: Severity,
) -> Option<Fact> {
    let (number, letter) = parse(entry)?;
    let version = &toolkit.version;
    if TOOLKITS.oldest.is_after(version) {
        return None;
    }
    let used = format!("CUDA {version}");
    let mismatch = match TOOLKITS.architectures.get(number) {
        // A newer toolkit adds architectures, but none older than those that it has dropped.
        None if TOOLKITS.newest.may_be_outdated_by(version) && !is_outgrown(number) => return None,
        None => Mismatch::Lacking(used),
        Some(known) => {
            let needed = [Some(&known.since), TOOLKITS.suffixes.get(letter)].into_iter().flatten();
            match needed.filter(|since| since.is_after(version)).max_by_key(|since| &since.0) {
                Some(since) => Mismatch::TooOld(used, format!("CUDA {since}")),
                None => {
                    let removed =
                        known.removed.as_ref().filter(|removed| removed.is_reached_by(version))?;
                    Mismatch::TooNew(used, format!("CUDA {removed}"))
                }
            }
        }
    };
    let remedy = matches!(mismatch, Mismatch::Lacking(_))
        .then(|| format!("drop it: no toolkit up to {} has this architecture", TOOLKITS.newest));
    let fault = Fault::in_text(mismatch, &definition.value.part(entry)).of(&definition.flag);
    Some(Fault { severity, remedy, ..fault.with(Related::Pin, toolkit.span) }.into())
}

fn is_outgrown(number: &str) -> bool {
    let mut kept = TOOLKITS.architectures.iter().filter(|(_, known)| known.removed.is_none());
    kept.all(|(kept, _)| (number.len(), number) < (kept.len(), kept.as_str()))
}

/// The toolkit that the flags name, or else the environment, or else an image or an action.
fn toolkit(setup: &Setup) -> Option<Pin> {
    let compiler = setup.cache.get("CMAKE_CUDA_COMPILER").map(|definition| &definition.value);
    if compiler.is_some_and(|compiler| !compiler.contains("nvcc")) {
        return None;
    }
    let values_of = |is_wanted: fn(&str) -> bool| {
        let wanted =
            setup.cache.in_force().filter(move |it| is_wanted(&it.name.to_ascii_uppercase()));
        wanted.map(|definition| &definition.value)
    };
    let folders = values_of(|name| {
        name == "CMAKE_GENERATOR_TOOLSET"
            || name.contains("CUDA")
                && ["ROOT", "HOME", "PATH"].iter().any(|sign| name.contains(sign))
    });
    let stated = values_of(|name| name.ends_with("CUDA_VERSION")).find_map(|value| {
        let version = Version::parse(value.known()?).filter(|version| version.minor().is_some())?;
        Some(Pin { version, span: value.span()? })
    });
    let mut environment = ["CUDACXX", "CUDA_PATH", "CUDA_HOME"]
        .into_iter()
        .filter_map(|name| setup.context.environment.get(name));
    (compiler.into_iter().chain(folders).find_map(version_in_path))
        .or(stated)
        .or_else(|| environment.find_map(version_in_path))
        .or_else(|| setup.context.versions.cuda.clone())
}

/// Reads `/usr/local/cuda-12.4`, `CUDA\v12.4` and the toolset `cuda=12.4`.
fn version_in_path(text: &Text) -> Option<Pin> {
    text.to_ascii_lowercase().match_indices("cuda").find_map(|(start, name)| {
        let rest = text[start + name.len()..].strip_prefix(['-', '_', '=', '/', '\\'])?;
        let number = rest.trim_start_matches('v').split(['/', '\\', ',']).next()?;
        let is_number = number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        Some(Pin {
            version: Version::parse(number).filter(|_| is_number)?,
            span: text.part(number).span()?,
        })
    })
}
