//! Suggestions and lists for messages.

/// Edit distance is quadratic, and no option's name is longer.
const LONGEST_NAME: usize = 120;

/// The candidate that `typed` most likely means: the same but for case and separators, or a few
/// edits away. Good for a suggestion; too loose to prove that a name is wrong.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let fold = |name: &str| name.trim_start_matches('-').to_ascii_lowercase().replace('-', "_");
    let folded = fold(typed);
    let scored =
        candidates.into_iter().filter(|candidate| *candidate != typed).filter_map(|candidate| {
            if candidate.len().abs_diff(typed.len()) > 5 {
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
            let allowed = ((folded.len().max(other.len()) - stem + 1) / 4).clamp(1, 3);
            let distance = strsim::osa_distance(&folded, &other);
            (distance <= allowed && distance < folded.len()).then_some((distance, candidate))
        });
    scored.min().map(|(_, candidate)| candidate)
}

/// "`a`, `b` or `c`", cut short after a dozen entries.
pub fn quoted_list<Item: AsRef<str>>(
    items: impl IntoIterator<Item = Item>,
    conjunction: &str,
) -> String {
    const MOST: usize = 12;
    let mut quoted: Vec<_> = items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect();
    if quoted.len() > MOST {
        let more = format!("{} more", quoted.len() - (MOST - 1));
        quoted.splice(MOST - 1.., [more]);
    }
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        _ => quoted.concat(),
    }
}
