//! How alike two names are.

use super::Names;

/// Edit distance is quadratic, and no option's name is longer.
pub const LONGEST_NAME: usize = 120;

/// The candidate that `typed` most likely means: the same but for case and separators, or a few
/// edits away. Good for a suggestion; too loose to prove that a name is wrong.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MOST_EDITS: u32 = 3;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let fold = |name: &str| name.trim_start_matches('-').to_ascii_lowercase().replace('-', "_");
    let folded = fold(typed);
    let scored =
        candidates.into_iter().filter(|candidate| *candidate != typed).filter_map(|candidate| {
            if candidate.len().abs_diff(typed.len()) > 5
                || !may_be_within(MOST_EDITS, typed, candidate)
            {
                return None;
            }
            let other = fold(candidate);
            // A long shared prefix, such as a project's name, does not make two names alike.
            let shared =
                folded.bytes().zip(other.bytes()).take_while(|(left, right)| left == right).count();
            let stem = folded.as_bytes()[..shared]
                .iter()
                .rposition(|byte| *byte == b'_')
                .map_or(0, |at| at + 1);
            let allowed =
                ((folded.len().max(other.len()) - stem + 1) / 4).clamp(1, MOST_EDITS as usize);
            let (own, other) = without_shared_end(&folded[stem..], &other[stem..]);
            let longest = own.len().max(other.len());
            let distance = strsim::osa_distance(own, other);
            // In a longer name, `HS` for `JS` is another word, and so is `APU` for `XPU`.
            let is_alike = if longest < folded.len() {
                let is_short = longest <= 2 || longest == 3 && own.get(1..) == other.get(1..);
                distance * 2 <= longest && !is_short || is_anagram(own, other)
            } else {
                distance < folded.len()
            };
            (distance <= allowed && is_alike).then_some((distance, candidate))
        });
    scored.min().map(|(_, candidate)| candidate)
}

/// Whether two projects' names differ by whole words at their end, as `wren` and `wren-python` do.
/// A version, or a word such as `src`, makes only another copy of the same project.
pub fn are_sisters(one: &str, other: &str) -> bool {
    const OF_COPIES: Names = Names(
        "src source* main master git dev* repo* build* code core project latest stable head \
            checkout clone copy fork release debug linux win* mac* x64 x86* arm* ws tmp",
    );
    let words = |name: &str| -> Vec<String> {
        let words = name.split(['-', '_', '.']).map(str::to_ascii_lowercase);
        let is_telling = |word: &String| {
            word.trim_start_matches('v').starts_with(char::is_alphabetic) && !OF_COPIES.has(word)
        };
        words.take_while(is_telling).collect()
    };
    let (one, other) = (words(one), words(other));
    let shared = one.len().min(other.len());
    shared > 0 && one.len() != other.len() && one[..shared] == other[..shared]
}

/// Whether two names are alike but for their digits, as those for two versions are.
pub fn agree_but_for_digits(one: &str, other: &str) -> bool {
    let is_kept = |it: &u8| !it.is_ascii_digit();
    one.bytes().filter(is_kept).eq(other.bytes().filter(is_kept))
}

/// Whether one edit makes one name the other, and that is more than a change of version.
pub fn is_one_edit_apart(one: &str, other: &str) -> bool {
    strsim::osa_distance(one, other) == 1 && !agree_but_for_digits(one, other)
}

/// The package that a name such as `Wren_DIR` tells where to find.
pub fn package_of(name: &str) -> Option<&str> {
    name.strip_suffix("_DIR").or_else(|| name.strip_suffix("_ROOT"))
}

/// Two names without the last words that both have.
fn without_shared_end<'a, 'b>(one: &'a str, other: &'b str) -> (&'a str, &'b str) {
    match (one.rsplit_once('_'), other.rsplit_once('_')) {
        (Some((one, last)), Some((other, same))) if last == same => without_shared_end(one, other),
        _ => (one, other),
    }
}

/// A quick test that names pass if so many edits turn one into the other, whatever their case.
pub fn may_be_within(edits: u32, one: &str, other: &str) -> bool {
    // A bit for each letter that occurs an odd number of times. One edit changes at most two.
    let letters = one.bytes().chain(other.bytes()).filter(u8::is_ascii_alphabetic);
    letters.fold(0_u32, |bits, byte| bits ^ 1 << (byte & 31)).count_ones() <= 2 * edits
}

pub fn is_anagram(one: &str, other: &str) -> bool {
    let sorted = |text: &str| {
        let mut bytes = text.as_bytes().to_vec();
        bytes.sort_unstable();
        bytes
    };
    sorted(one) == sorted(other)
}
