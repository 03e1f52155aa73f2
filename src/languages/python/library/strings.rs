//! The methods of strings, which may be partly unknown.

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{
    Arguments, Causes, Item, Shape, Str, StrBuilder, Value, Verdict,
};
use crate::source::{MARKERS, UNKNOWN, UNKNOWN_WORDS, has_unknown, path};

impl Interpreter<'_> {
    pub(super) fn call_string_method(
        &mut self,
        text: &Str,
        name: &str,
        arguments: &Arguments,
    ) -> Flow {
        self.charge(text.len() / 64);
        let first = arguments.at(0).filter(|first| !first.is_none());
        let argument = first.and_then(Value::known_text);
        let parts = match name {
            "join" => return self.join(text, &arguments.required(0)).map(Value::from),
            "format" => return self.brace_format(text, arguments).map(Value::from),
            "startswith" | "endswith" => {
                return Ok(self.has_affix(text, name == "startswith", arguments));
            }
            "replace" => return Ok(replace(text, arguments).unwrap_or_else(Str::unknown).into()),
            "zfill" | "ljust" | "rjust" if arguments.positional.len() == 1 => {
                let start = match name {
                    "zfill" => '0',
                    "ljust" => '<',
                    _ => '>',
                };
                let spec = first.and_then(Value::as_int).map(|width| format!("{start}{width}"));
                let padded = spec.and_then(|spec| super::format::pad(text, name == "zfill", &spec));
                return Ok(padded.unwrap_or_else(Str::unknown).into());
            }
            _ if first.is_some() && argument.is_none() => None,
            "split" | "rsplit" => {
                let separator = argument.or(arguments.named("sep").and_then(Value::known_text));
                let most = arguments.get(1, "maxsplit").map_or(Some(-1), Value::as_int);
                most.and_then(|most| {
                    split(text, separator, usize::try_from(most).ok(), name == "rsplit")
                })
            }
            "splitlines" => text
                .known()
                .map(|_| text.lines().map(|line| Item::certain(text.part(line))).collect()),
            "partition" | "rpartition" => {
                argument.and_then(|separator| partition(text, separator, name == "partition"))
            }
            // As in `find(part, start)`.
            _ if arguments.positional.len() > 1 => None,
            _ => {
                let value = transform(text, name, argument).map(Value::from);
                let value = value.or_else(|| {
                    Some(query(text.known()?, name, argument)?.because(&text.causes()))
                });
                return Ok(value.unwrap_or_default());
            }
        };
        let shape = if name.ends_with("partition") { Shape::Tuple } else { Shape::List };
        Ok(parts
            .map_or(Value::UNKNOWN, |parts| self.new_list(shape, parts).because(&text.causes())))
    }

    pub fn join(&mut self, separator: &Str, iterable: &Value) -> Flow<Str> {
        let (mut joined, mut has_certain) = (StrBuilder::default(), false);
        let items = self.iterate(iterable)?;
        for (index, item) in items.iter().enumerate() {
            if item.value.is_none() && !item.optional {
                return Err(self.crash(
                    "TypeError",
                    "`None` cannot be joined to text".into(),
                    &[&item.value],
                ));
            }
            let text = self
                .mixed_in_value(&item.value)
                .unwrap_or(&item.value)
                .as_text()
                .unwrap_or_else(Str::unknown);
            let text = if item.is_any() { Str::new(&UNKNOWN_WORDS.to_string()) } else { text };
            match (item.optional, has_certain) {
                (true, true) => joined.push_optional(&Str::concat([separator, &text])),
                (true, false) if index + 1 < items.len() => {
                    joined.push_optional(&Str::concat([&text, separator]))
                }
                (true, false) => joined.push_optional(&text),
                (false, true) => [separator, &text].into_iter().for_each(|part| joined.push(part)),
                (false, false) => joined.push(&text),
            }
            has_certain |= !item.optional;
        }
        Ok(joined.finish())
    }

    fn has_affix(&self, text: &Str, at_start: bool, arguments: &Arguments) -> Value {
        let [affixes] = arguments.positional.as_slice() else { return Value::UNKNOWN };
        let known = if at_start { text.known_start() } else { text.known_end() };
        let fits = |whole: &str, affix: &str| {
            if at_start { whole.starts_with(affix) } else { whole.ends_with(affix) }
        };
        let test = |affix: &Item| match affix.value.known_text()? {
            wanted if fits(known, wanted) => (!affix.optional).then_some(true),
            wanted => (known.len() == text.len() || !fits(wanted, known)).then_some(false),
        };
        let affixes = self.items(&affixes.value).unwrap_or(std::slice::from_ref(affixes));
        let verdicts =
            affixes.iter().map(|affix| Verdict::new(test(affix), self.causes_of(&affix.value)));
        let verdict =
            verdicts.fold(Verdict::new(false, Causes::NONE), |all, next| all.combine(next, true));
        Value::from(verdict).because(&text.causes())
    }
}

/// The methods that give text.
fn transform(text: &Str, name: &str, argument: Option<&str>) -> Option<Str> {
    let strips =
        |character: char| argument.map_or(character.is_whitespace(), |set| set.contains(character));
    Some(match name {
        "strip" => text.part(text.trim_matches(strips)),
        "lstrip" => text.part(text.trim_start_matches(strips)),
        "rstrip" => text.part(text.trim_end_matches(strips)),
        "removeprefix" => text.part(text.strip_prefix(argument?).or(text.known())?),
        "removesuffix" => text.part(text.strip_suffix(argument?).or(text.known())?),
        "lower" | "casefold" => text.derive(&text.to_lowercase()),
        "upper" => text.derive(&text.to_uppercase()),
        "capitalize" => text.derive(&capitalise(text.known()?)),
        "title" => {
            let words = text.known()?.split_inclusive(|character: char| !character.is_alphabetic());
            text.derive(&words.map(capitalise).collect::<String>())
        }
        _ => return None,
    })
}

fn capitalise(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}

/// The methods that give a truth or a number.
fn query(text: &str, name: &str, argument: Option<&str>) -> Option<Value> {
    let all = |test: fn(char) -> bool| Value::from(!text.is_empty() && text.chars().all(test));
    let position = |offset: Option<usize>| {
        Value::from(offset.map_or(-1, |offset| text[..offset].chars().count() as i64))
    };
    Some(match name {
        "isdigit" | "isnumeric" | "isdecimal" => all(char::is_numeric),
        "isidentifier" => (!text.starts_with(char::is_numeric)
            && !text.is_empty()
            && text.chars().all(|character| character.is_alphanumeric() || character == '_'))
        .into(),
        "isalpha" => all(char::is_alphabetic),
        "isalnum" => all(char::is_alphanumeric),
        "isspace" => all(char::is_whitespace),
        "isupper" => {
            (text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)).into()
        }
        "islower" => {
            (text.contains(char::is_lowercase) && !text.contains(char::is_uppercase)).into()
        }
        "count" => (text.matches(argument?).count() as i64).into(),
        "find" => position(text.find(argument?)),
        "rfind" => position(text.rfind(argument?)),
        "index" => position(Some(text.find(argument?)?)),
        _ => return None,
    })
}

fn replace(text: &Str, arguments: &Arguments) -> Option<Str> {
    let (old, new) = (arguments.at(0)?.known_text()?, arguments.at(1)?.as_text()?);
    let most = arguments.get(2, "count").map_or(Some(-1), Value::as_int)?;
    let (mut replaced, mut done) = (StrBuilder::default(), 0);
    for (start, _) in text.match_indices(old).take(usize::try_from(most).unwrap_or(usize::MAX)) {
        replaced.push_slice(text, done..start);
        replaced.push(&new.because(&text.slice(start..start + old.len()).causes(), 0));
        done = start + old.len();
    }
    replaced.push_slice(text, done..text.len());
    let replaced = replaced.finish();
    Some(replaced.derive(&path::without_root_name(text, replaced.to_string())))
}

fn split(
    text: &Str,
    separator: Option<&str>,
    most: Option<usize>,
    from_end: bool,
) -> Option<Vec<Item>> {
    let count = most.map_or(usize::MAX, |most| most.saturating_add(1));
    let parts: Vec<&str> = match separator {
        Some("") => return None,
        None | Some(" ") if most.is_none() && has_unknown(text) => {
            return Some(super::shell::blank_separated(text));
        }
        None if most.is_none() => text.split_whitespace().collect(),
        None if most == Some(1) && !from_end => {
            let text = text.known()?.trim_start();
            text.splitn(2, char::is_whitespace)
                .map(str::trim_start)
                .filter(|part| !part.is_empty())
                .collect()
        }
        None => return None,
        Some(separator) if from_end => {
            text.known()?.rsplitn(count, separator).collect::<Vec<_>>().into_iter().rev().collect()
        }
        Some(separator) => text.splitn(count, separator).collect(),
    };
    let mut items = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        // An unknown piece may hold further separators.
        if let Some(marker) = part.find(MARKERS).filter(|_| index + 1 < count) {
            items.extend([
                Item::certain(text.part(&part[..marker + UNKNOWN.len_utf8()])),
                Item::ANY,
            ]);
            break;
        }
        items.push(Item::certain(text.part(part)));
    }
    Some(items)
}

fn partition(text: &Str, separator: &str, from_start: bool) -> Option<Vec<Item>> {
    let found = if from_start {
        text.known_start().find(separator)
    } else {
        text.known()?.rfind(separator)
    };
    let (start, end) = match found {
        Some(start) => (start, start + separator.len()),
        None if from_start => (text.known()?.len(), text.len()),
        None => (0, 0),
    };
    Some(
        [0..start, start..end, end..text.len()]
            .map(|range| Item::certain(text.slice(range)))
            .into(),
    )
}
