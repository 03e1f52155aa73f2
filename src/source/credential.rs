//! Tells by its look where a line of text holds a credential.

use std::ops::Range;

use super::pattern;

/// These make a name a credential's wherever they stand in it, also as the end of a word.
const PLAIN_SIGNS: &str = "token secret secrets password passwd passphrase credential credentials \
    apikey accesskey privatekey secretkey authorization";
/// These have other meanings too, and count only as a name's last word.
const FINAL_SIGNS: &str = "auth pass creds cookie pat pw pwd sig key";
/// A name that ends in one of these tells something about a credential, and does not hold it.
const ATTRIBUTES: &str = "file path dir dirs root url uri helper name type kind mode length size count \
    version method limit timeout duration scopes provider backend support enabled library libraries";
/// A name with one of these is a switch's or a limit's, or that of a key that opens nothing.
const OTHER_PURPOSES: &str = "use enable disable with without no has have max min";
const OTHER_KEYS: &str = "cache public sort primary registry";

/// Lets most text pass after one quick search.
fn has_hint(text: &str) -> bool {
    pattern!(
        r"(?i-u)token|secret|pass|cred|auth|cookie|pat\b|pwd?|sig\b|key|bearer|://|-u(?:ser)?[ =]"
    )
    .is_match(text)
}

/// A name, and what leads from it to a value.
const ASSIGNMENT: &str = r#"(?x-u)
        ((?i:set) \ *\(\ * | (?:ENV|ARG|setx|setenv)\ + )?
        ([\w.-]+) (?: :(?:STRING|INTERNAL|PATH|FILEPATH|BOOL) )?
        ( ["'\]}]{0,2} [\ \t]* (?: [:?+]?= | :-? ) [\ \t]* | [\ \t]+ | ["'],\ * )"#;

pub fn is_credential_name(name: &str) -> bool {
    if !has_hint(name) {
        return false;
    }
    let words = words(name.strip_prefix("-D").unwrap_or(name));
    let is_in = |list: &str, word: &str| list.split(' ').any(|entry| entry == word);
    let Some((last, earlier)) = words.split_last() else { return false };
    // `MAX_API_TOKEN` is a token, whoever Max is.
    let is_one = is_in(PLAIN_SIGNS, last) || last == "key";
    let has_other_purpose = !is_one && earlier.iter().any(|it| is_in(OTHER_PURPOSES, it));
    if is_in(ATTRIBUTES, last) || has_other_purpose {
        return false;
    }
    let is_final_sign = match (last.as_str(), earlier.last()) {
        ("key" | "pwd", None) => false,
        ("key", Some(kind)) => !is_in(OTHER_KEYS, kind),
        _ => is_in(FINAL_SIGNS, last),
    };
    let is_plain_sign = |word: &String| PLAIN_SIGNS.split(' ').any(|sign| word.ends_with(sign));
    is_final_sign || words.iter().any(is_plain_sign)
}

/// Whether a value is one that anybody could guess: a switch's, a placeholder or a small number.
pub fn is_trivial(value: &str) -> bool {
    const WORDS: [&str; 12] =
        ["on", "off", "true", "false", "yes", "no", "y", "n", "none", "auto", "name", "value"];
    WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
        || (value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit()))
        || !value.contains(char::is_alphanumeric)
}

/// The passwords of addresses, and the values of names like a credential's or else of all names.
pub fn ranges(line: &str, of_all_names: bool) -> Vec<Range<usize>> {
    if !of_all_names && !has_hint(line) {
        return Vec::new();
    }
    let mut found = logins(line);
    let mut position = 0;
    while let Some(parts) = pattern!(ASSIGNMENT).captures_at(line, position) {
        let (Some(name), Some(link)) = (parts.get(2), parts.get(3)) else { break };
        position = link.end();
        let is_flag = name.as_str().starts_with('-');
        // `https://host` and `//auth:client` give no value to a name.
        let is_address =
            line[link.start()..].starts_with("://") || line[..name.start()].ends_with('/');
        let takes_value = match link.as_str().trim() {
            "" => is_flag || parts.get(1).is_some(),
            "\"," | "'," => is_flag,
            // `TOKEN= make` gives it none, and `build:ci` is a section.
            "=" => link.as_str() != "= ",
            ":" => !is_address && (!of_all_names || link.len() > 1),
            _ => true,
        };
        let is_secret = takes_value && (of_all_names || is_credential_name(name.as_str()));
        let is_bearer = name.as_str() == "Bearer" && link.as_str() == " ";
        if is_secret || is_bearer {
            let value = value_at(line, name.start(), link.end());
            let is_next_argument = line[value.clone()].starts_with(['-', '@'])
                || line[value.clone()].starts_with("//");
            if !is_next_argument || (link.as_str().contains('=') && !of_all_names) {
                position = value.end;
                found.push(value);
            }
        }
    }
    found.retain(|range| !is_trivial(&line[range.clone()]) && !is_reference(&line[range.clone()]));
    found
}

/// The value that starts at `start`, without its quotes, for the name that starts at `name`.
fn value_at(line: &str, name: usize, start: usize) -> Range<usize> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "digest"];
    let (before, rest) = (&line[..name], &line[start..]);
    let is_enclosed = |quote: char| before.ends_with(quote) && !line[name..start].contains(quote);
    let escape = usize::from(rest.starts_with("\\\""));
    if let Some(quote) = rest[escape..].chars().next().filter(|first| QUOTES.contains(first)) {
        if quote == '`' || (escape == 0 && is_enclosed(quote)) {
            return start..start;
        }
        let inside = &rest[escape + 1..];
        let is_closing = |end: &usize| escape > 0 || !inside[..*end].ends_with('\\');
        let end = inside.match_indices(quote).map(|(end, _)| end).find(is_closing);
        return start + escape + 1..start + escape + 1 + end.unwrap_or(inside.len());
    }
    // Quotes around both name and value may hold blanks, or else several flags.
    let closing = QUOTES.into_iter().find(|quote| is_enclosed(*quote));
    if let Some(end) =
        closing.or(before.ends_with("${").then_some('}')).and_then(|it| rest.find(it))
    {
        return start..start + rest[..end].find(" -").unwrap_or(end);
    }
    let word_end = |from: usize| {
        let ends = |character: char| character.is_whitespace() || QUOTES.contains(&character);
        rest[from..].find(ends).map_or(rest.len(), |length| from + length)
    };
    let mut end = word_end(0);
    let is_scheme = SCHEMES.iter().any(|scheme| rest[..end].eq_ignore_ascii_case(scheme));
    if is_scheme && rest[end..].starts_with(' ') {
        return start + end + 1..start + word_end(end + 1);
    }
    end = rest[..end].trim_end_matches([',', ')', ']', ';', '\\']).len();
    start..start + end
}

/// The secret parts of `scheme://user:password@host`, `scheme://token@host` and `-u user:password`.
fn logins(line: &str) -> Vec<Range<usize>> {
    const LOGIN: &str = r#"(?x)
              ://([[:word:]-]{20,}) (?: @ | :x-oauth-basic@ | :@ )
            | ://[^\s/:@"'`]*: (?: ([^\s/"`]+)@ | ([0-9]*[^\s0-9/@"'`][^\s@"'`]*)[@…] )
            | (?:^|\s)(?:-u|--user)[\ =]["']?[^\s:"'`]+:([^\s"'`]+)"#;
    let secrets = pattern!(LOGIN)
        .captures_iter(line)
        .filter_map(|parts| parts.iter().skip(1).flatten().next().map(|secret| secret.range()));
    secrets.collect()
}

/// Whether a value only says where the secret is kept: `$TOKEN`, `${{ secrets.TOKEN }}`, `%TOKEN%`.
fn is_reference(value: &str) -> bool {
    const REFERENCE: &str = r"^(?:(?i:bearer|basic|token) )?(?:\$(?:[{(]|(?i:env)[:{]|[[:word:]]+$)|\{|<.*>$|[%!][[:word:]]+[%!]$)";
    pattern!(REFERENCE).is_match(value)
}

/// The words of `API_TOKEN2`, `x-api-key` or `apiKey`, in lower case.
fn words(name: &str) -> Vec<String> {
    pattern!("[A-Z]+[a-z]*|[a-z]+")
        .find_iter(name)
        .map(|word| word.as_str().to_ascii_lowercase())
        .collect()
}
