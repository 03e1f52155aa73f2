//! Finds the option that a name was renamed to, by the words of the two.

use super::nearest;

/// Words that only say that something is switched.
const VERBS: [&str; 9] = [
    "build",
    "enable",
    "enabled",
    "experimental",
    "incompatible",
    "support",
    "use",
    "want",
    "with",
];
const NEGATIONS: [&str; 5] = ["disable", "disabled", "no", "skip", "without"];

/// The option that `typed` most likely means: by a slip, or else by a renaming.
pub fn meant_option<'a>(
    typed: &str,
    options: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let options: Vec<_> = options.into_iter().collect();
    let renamed = successor(typed, &options).filter(|option| !are_opposed(typed, option));
    nearest(typed, options.iter().copied()).or(renamed)
}

/// How a name starts, if many of a project's switches start so: with two words that a few share, or
/// with the word that is the project's habit.
pub fn family<'a>(name: &'a str, switches: &[&str]) -> Option<&'a str> {
    let members = |start: &str| switches.iter().filter(|it| it.starts_with(start)).count();
    let mut starts = name.match_indices('_').map(|(end, _)| &name[..=end]);
    let (first, two) = (starts.next()?, starts.next());
    let is_habit = || members(first) >= (switches.len() / 4).max(4);
    two.filter(|two| members(two) >= 2).or_else(|| is_habit().then_some(first))
}

/// Whether just one of two names is negated.
pub fn are_opposed(one: &str, other: &str) -> bool {
    Words::of(one).is_negative != Words::of(other).is_negative
}

/// The one option for the same thing, though it may say the opposite. Names agree whatever their
/// case, order, plurals and verbs, and a prefix may come, go or change.
pub fn successor<'a>(typed: &str, options: &[&'a str]) -> Option<&'a str> {
    let own = Words::of(typed);
    let all: Vec<_> =
        options.iter().filter(|it| **it != typed).map(|it| (*it, Words::of(it))).collect();
    let sharing =
        |start: &[String]| all.iter().filter(|it| it.1.subject.starts_with(start)).count();
    // A project's prefix starts many of its names, and a former one none.
    let is_prefix = |start: &[String]| sharing(start) * 3 >= all.len().max(4);
    let is_prefixed = |words: &Words| words.has_prefix && is_prefix(&words.subject[..1]);
    let is_stale = own.has_prefix && (sharing(&own.subject[..1]) == 0 || is_prefixed(&own));
    let distance = |other: &Words| {
        let (ours, theirs) = (&own.subject[..], &other.subject[..]);
        let (our_rest, their_rest) = (ours.get(1..)?, theirs.get(1..)?);
        let gains_prefix = |length| {
            theirs.split_at_checked(length).is_some_and(|(start, rest)| {
                other.has_prefix && are_same(ours, rest) && is_prefix(start)
            })
        };
        let changes = if are_same(ours, theirs) {
            0
        } else if gains_prefix(1) || gains_prefix(2) || is_stale && are_same(our_rest, theirs) {
            1
        } else if is_stale && are_same(our_rest, their_rest) && is_prefixed(other) {
            2
        } else {
            return None;
        };
        Some((changes, own.is_negative != other.is_negative))
    };
    let mut found: Vec<_> =
        all.iter().filter_map(|(name, it)| Some((distance(it)?, *name))).collect();
    found.sort_unstable();
    found.dedup();
    match found[..] {
        [(best, _), (next, _), ..] if best == next => None,
        _ => found.first().map(|(_, name)| *name),
    }
}

/// The successor that keeps all that a name says, with another verb or with the project's prefix.
/// A name with a prefix of its own may be a related project's, so no other successor is evidence.
pub fn heir<'a>(typed: &str, options: &[&'a str]) -> Option<&'a str> {
    let keeps_words = |option: &&str| {
        let kept = Words::of(option).subject.concat();
        Words::of(typed).subject.iter().all(|word| kept.contains(word))
    };
    successor(typed, options).filter(keeps_words)
}

/// The one option that a name is but for `lib`, or for a start or a last word that is the project's
/// habit: `omfile` for `file` beside many an `om…`, or `alsa` for `alsa-plugin`.
pub fn variant<'a>(typed: &str, options: &[&'a str]) -> Option<&'a str> {
    const HABIT: usize = 4;
    let subject = |name: &str| Words::of(name).subject.join("_");
    let (own, all) = (subject(typed), options.iter().map(|it| subject(it)).collect::<Vec<_>>());
    let is_habit = |has: &dyn Fn(&str) -> bool| all.iter().filter(|it| has(it)).count() >= HABIT;
    let extends = |long: &str, short: &str| {
        let start = long.strip_suffix(short).filter(|start| (2..=3).contains(&start.len()));
        let end = long.strip_prefix(short).filter(|end| end.rfind('_') == Some(0));
        // A part and its tests are two things.
        let end = end.filter(|end| *end != "_test");
        short.len() > 3
            && (start.is_some_and(|start| start == "lib" || is_habit(&|it| it.starts_with(start)))
                || end.is_some_and(|end| is_habit(&|it| it.ends_with(end))))
    };
    let mut found =
        options.iter().zip(&all).filter(|(_, it)| extends(&own, it) || extends(it, &own));
    found.next().filter(|_| found.next().is_none()).map(|(name, _)| *name)
}

struct Words {
    /// In lower case and singular, without verbs and negations.
    subject: Vec<String>,
    /// The name starts with a word of its subject, and goes on.
    has_prefix: bool,
    is_negative: bool,
}

impl Words {
    fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let words: Vec<_> = name.split(['_', '-']).filter(|word| !word.is_empty()).collect();
        let is_subject = |word: &&&str| !VERBS.contains(word) && !NEGATIONS.contains(word);
        let singular = |word: &&str| match *word {
            "testing" => "test".to_owned(),
            _ => word.strip_suffix('s').filter(|rest| rest.len() > 2).unwrap_or(word).to_owned(),
        };
        Self {
            subject: words.iter().filter(is_subject).map(singular).collect(),
            has_prefix: words.len() > 1 && is_subject(&&words[0]),
            is_negative: words.iter().any(|word| NEGATIONS.contains(word)),
        }
    }
}

fn are_same(one: &[String], other: &[String]) -> bool {
    let is_reordered = one.len() == other.len()
        && one.iter().all(|word| other.contains(word))
        && other.iter().all(|word| one.contains(word));
    !one.is_empty() && (is_reordered || one.concat() == other.concat())
}

#[cfg(test)]
mod tests {
    use super::{meant_option, successor};

    const OPTIONS: [&str; 6] = [
        "WREN_BUILD_TESTS",
        "WREN_USE_CUDA",
        "WREN_SHARED_LIB",
        "WREN_USE_ZIP",
        "WREN_BUILD_ZIP",
        "USE_OPENMP",
    ];

    #[test]
    fn names_agree_whatever_their_verbs_prefixes_and_case() {
        for typed in ["WREN_ENABLE_CUDA", "wren_cuda", "WITH_CUDA", "HERON_CUDA_ENABLED"] {
            assert_eq!(meant_option(typed, OPTIONS), Some("WREN_USE_CUDA"), "{typed}");
        }
        assert_eq!(meant_option("OPEN_MP", OPTIONS), Some("USE_OPENMP"));
        assert_eq!(meant_option("--enable-gpu", ["--use_gpu", "--jobs"]), Some("--use_gpu"));
    }

    #[test]
    fn an_opposite_or_one_of_two_is_no_suggestion() {
        assert_eq!(successor("WREN_WITHOUT_SHARED_LIB", &OPTIONS), Some("WREN_SHARED_LIB"));
        for typed in ["WREN_WITHOUT_SHARED_LIB", "WREN_WITH_ZIP", "WREN_USE_ROCM", "WREN_ENABLE"] {
            assert_eq!(meant_option(typed, OPTIONS), None, "{typed}");
        }
    }
}
