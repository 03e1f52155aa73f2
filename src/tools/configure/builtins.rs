//! The macros of m4 and M4sugar by which projects compute the names of their options.

use std::rc::Rc;

use regex::{NoExpand, Regex};

use super::m4::{Expander, Library};
use crate::languages::texts::concatenate;
use crate::source::{Text, has_unknown};

/// Those that Autoconf also keeps under m4's own names.
pub const UNPREFIXED: [&str; 10] = [
    "define",
    "pushdef",
    "popdef",
    "undefine",
    "ifelse",
    "ifdef",
    "translit",
    "patsubst",
    "changequote",
    "shift",
];

/// What the macro gives. `None` if it is none of these, or if that is not known.
pub fn call<Own: Library>(m4: &mut Expander<Own>, name: &Text, arguments: &[Text]) -> Option<Text> {
    let nothing = name.part("");
    let at = |index: usize| arguments.get(index).unwrap_or(&nothing);
    let from = |index: usize| arguments.get(index..).unwrap_or_default();
    let known = |index: usize| at(index).known();
    let changed = |text: String| Some(at(0).part(&text));
    let either = |condition: bool| Some(at(if condition { 1 } else { 2 }).clone());
    match name.strip_prefix("m4_").unwrap_or(name) {
        "define" | "defun" | "defun_once" | "AC_DEFUN" | "AC_DEFUN_ONCE" | "AU_DEFUN"
        | "pushdef" => {
            let all = m4.definitions.entry(known(0)?.trim().to_owned()).or_default();
            all.truncate(all.len().saturating_sub(usize::from(!name.ends_with("pushdef"))));
            all.push(Rc::new(at(1).clone()));
            Some(nothing)
        }
        "append" | "append_uniq" => {
            let all = m4.definitions.entry(known(0)?.to_owned()).or_default();
            let mut text = all
                .pop()
                .map_or(nothing.clone(), |old| concatenate([Text::clone(&old), at(2).clone()]));
            text.push(at(1));
            let length = text.len();
            all.push(Rc::new(text));
            m4.spend(length).then_some(nothing)
        }
        "popdef" | "undefine" => {
            for name in arguments {
                undefine(m4, name);
            }
            Some(nothing)
        }
        "changequote" => {
            let is_usable = !at(0).is_empty() && !at(1).is_empty();
            m4.quotes = [0, 1].map(|it| if is_usable { at(it).to_string() } else { String::new() });
            Some(nothing)
        }
        "defn" => Some(m4.quoted(m4.definitions.get(known(0)?)?.last()?)),
        // A macro that the tree lacks may be installed.
        "ifdef" => m4.definitions.contains_key(known(0)?).then(|| at(1).clone()),
        "ifndef" => m4.definitions.contains_key(known(0)?).then(|| at(2).clone()),
        "ifval" | "ifvaln" => either(!known(0)?.is_empty()),
        "ifblank" => either(known(0)?.trim().is_empty()),
        "ifnblank" => either(!known(0)?.trim().is_empty()),
        "default" | "default_nblank" | "default_quoted" => {
            Some(at(usize::from(known(0)?.is_empty())).clone())
        }
        "if" | "ifelse" => {
            let mut rest = arguments;
            while let [left, right, then, others @ ..] = rest {
                if left.known()? == right.known()? {
                    return Some(then.clone());
                }
                rest = others;
            }
            Some(rest.first().filter(|_| arguments.len() > 1).unwrap_or(&nothing).clone())
        }
        "case" => {
            let (subject, arms) = (known(0)?, arguments.get(1..)?.chunks(2));
            let mut chosen = arms.filter(|arm| arm.len() == 1 || *arm[0] == *subject);
            Some(chosen.next().and_then(<[Text]>::last).unwrap_or(&nothing).clone())
        }
        "shift" => Some(m4.listed(arguments.get(1..)?)),
        "shift2" => Some(m4.listed(from(2))),
        "shift3" => Some(m4.listed(from(3))),
        "shiftn" => Some(m4.listed(from(known(0)?.trim().parse::<usize>().ok()?.checked_add(1)?))),
        "indir"
            if let Some(body) =
                m4.definitions.get(known(0)?).and_then(|all| all.last().cloned()) =>
        {
            Some(m4.substitute(&body, at(0), arguments.get(1..)?))
        }
        "indir" => Some(concatenate([
            at(0).clone(),
            name.part("("),
            m4.listed(arguments.get(1..)?),
            name.part(")"),
        ])),
        "copy" | "copy_force" => {
            // A copy of an installed macro calls that.
            let call = || Rc::new(concatenate([at(0).clone(), name.part("($@)")]));
            let body = m4.definitions.get(known(0)?).and_then(|all| all.last().cloned());
            m4.definitions.insert(known(1)?.to_owned(), vec![body.unwrap_or_else(call)]);
            Some(nothing)
        }
        "quote" | "expand" if arguments.len() == 1 => {
            let expanded = if name.ends_with("expand") { m4.expand(at(0)) } else { at(0).clone() };
            Some(m4.quoted(&expanded))
        }
        "normalize" | "strip" => Some(m4.quoted(&at(0).part(at(0).trim()))),
        "tolower" | "toupper" | "AS_TR_SH" | "AS_TR_CPP" => {
            let text = m4.expand(at(0));
            let plain = |it: char| match it {
                '*' | '+' => 'p',
                _ if it.is_ascii_alphanumeric() || !it.is_ascii() => it,
                _ => '_',
            };
            Some(text.map_pieces(|piece| match name.as_str() {
                "m4_tolower" => piece.to_ascii_lowercase(),
                "m4_toupper" => piece.to_ascii_uppercase(),
                "AS_TR_SH" => piece.chars().map(plain).collect(),
                _ => piece.chars().map(|it| plain(it).to_ascii_uppercase()).collect(),
            }))
        }
        "translit" => {
            let (from, to) = (characters(known(1)?), characters(known(2)?));
            let map = |it: char| {
                from.iter().position(|own| *own == it).map_or(Some(it), |at| to.get(at).copied())
            };
            changed(at(0).chars().filter_map(map).collect())
        }
        // Other patterns are in Emacs's syntax.
        "patsubst" | "bpatsubst"
            if !at(1).contains(['\\', '(', '|', '{']) && !at(2).contains('\\') =>
        {
            let pattern = Regex::new(known(1)?)
                .ok()
                .filter(|_| m4.spend(at(0).len() * (at(2).len() + 1) + 4096))?;
            changed(pattern.replace_all(known(0)?, NoExpand(at(2))).into_owned())
        }
        "foreach" | "foreach_w" | "AC_FOREACH" if !has_unknown(at(1)) => {
            let words = || {
                at(1).split_whitespace().filter(|it| *it != "\\").map(|it| at(1).part(it)).collect()
            };
            let items = if name.ends_with("foreach") && !at(1).is_empty() {
                m4.items(at(1))
            } else {
                words()
            };
            let mut output = nothing.clone();
            for item in items {
                m4.definitions.entry(at(0).to_string()).or_default().push(Rc::new(item));
                output.push(&m4.expand(at(2)));
                undefine(m4, at(0));
            }
            Some(m4.quoted(&output))
        }
        "foreach" | "foreach_w" | "AC_FOREACH" | "for" => {
            let unknown = Rc::new(Text::unknown(name.span()?));
            m4.definitions.entry(at(0).to_string()).or_default().push(unknown.clone());
            m4.expand(arguments.last()?);
            undefine(m4, at(0));
            Some(Text::clone(&unknown))
        }
        _ => None,
    }
}

fn undefine<Own>(m4: &mut Expander<Own>, name: &str) {
    if m4.definitions.get_mut(name).is_some_and(|all| all.pop().is_none() || all.is_empty()) {
        m4.definitions.remove(name);
    }
}

/// With each range, such as `a-z`, spelt out.
fn characters(set: &str) -> Vec<char> {
    let (all, mut found, mut at) = (set.chars().collect::<Vec<_>>(), Vec::new(), 0);
    while let Some(first) = all.get(at) {
        let last = all.get(at + 2).filter(|last| all[at + 1] == '-' && last.is_ascii());
        found.extend(*first..=*last.unwrap_or(first));
        at += if last.is_some() { 3 } else { 1 };
    }
    found
}
