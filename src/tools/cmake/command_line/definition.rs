//! One value for one cache variable, and the `-D` syntax that gives it.

use super::{Argument, Operand};
use crate::languages::cmake::{self, Entry};
use crate::model::{Fact, Fault, Layer, Slip, package_of, spelt};
use crate::source::{Flag, Span, Stance, Text, has_unknown, pattern, printable};

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Text,
    pub cache_type: Option<String>,
    pub value: Text,
    pub flag: Flag,
    pub layer: Layer,
    pub extent: Option<Span>,
    /// It is written in a parent preset or an included script, which others use too.
    pub is_shared: bool,
    /// A fault in its syntax has been reported, which says all there is to say.
    pub is_malformed: bool,
}

impl Definition {
    /// A variable that a preset or a script names, with no `-D`.
    pub fn stored(name: Text, value: Text, layer: Layer) -> Self {
        let flag = Flag::given(name.as_str(), stance_of(&value), name.origin()).with_value(&value);
        Self::new(name, value, flag, layer)
    }

    /// The first value that an environment variable gives the cache variable `name`.
    pub fn of_environment(variable: &str, name: &str, value: &Text, layer: Layer) -> Option<Self> {
        let mut definition = Self::stored(Text::new(name, value.origin()?), value.clone(), layer);
        definition.flag.name = variable.to_owned();
        Some(definition)
    }

    /// The variable behind a flag such as `--toolchain`.
    pub fn behind(argument: &Argument, layer: Layer) -> Option<Self> {
        let (variable, flag) = (argument.option.variable.as_ref()?, argument.flag());
        let name = Text::new(variable, flag.origin.clone()?);
        let definition = Self::new(name, argument.value()?.text(), flag, layer);
        Some(Self { extent: argument.extent(), ..definition })
    }

    /// Reads `-D NAME[:TYPE]=VALUE`. `None` if it is not of that form, or the name is unknown.
    pub fn parse(argument: &Argument, layer: Layer) -> Option<Self> {
        let Operand { word, start } = argument.value()?;
        let (left, value) = word[start..].split_once('=')?;
        let (name, cache_type) = left.split_once(':').map_or((left, None), |(name, cache_type)| {
            (name, Some(cache_type).filter(|cache_type| !cache_type.is_empty()))
        });
        let name = enclosed(name, '"');
        if has_unknown(name) {
            return None;
        }
        let value = word.part(enclosed(value.trim_end_matches([' ', '\t', '\r']), '\''));
        let name = word.part(name);
        let mut origin = name.origin()?;
        // The label takes in the `-D` where that stands right before the name.
        if origin.is_users()
            && let Some(whole) = word.origin_of(0..start + left.len())
            && whole.span.contains(origin.span)
        {
            origin.span.start = whole.span.start;
        }
        let flag = Flag::given(["-D", &name].concat(), stance_of(&value), Some(origin));
        let flag = flag.with_value(&value);
        Some(Self {
            cache_type: cache_type.map(known_type),
            extent: argument.extent(),
            ..Self::new(name, value, flag, layer)
        })
    }

    fn new(name: Text, value: Text, flag: Flag, layer: Layer) -> Self {
        let (cache_type, extent) = (None, None);
        Self { name, cache_type, value, flag, layer, extent, is_shared: false, is_malformed: false }
    }

    pub fn entry(&self) -> Entry {
        Entry {
            name: self.name.as_str().to_owned(),
            cache_type: self.cache_type.clone(),
            value: self.value.as_str().to_owned(),
            is_asked: self.flag.causes().is_none_or(|causes| causes.iter().any(Flag::is_users)),
        }
    }

    /// Whether its value is a list of a compiler's or another tool's arguments.
    pub fn holds_arguments(&self) -> bool {
        const SIGNS: [&str; 8] =
            ["FLAG", "OPT", "ARG", "DEF", "COMMAND", "PARAM", "COMPILER", "EXTRA"];
        let name = self.name.to_ascii_uppercase();
        self.value.trim_start().starts_with(['-', '"'])
            || SIGNS.iter().any(|sign| name.contains(sign))
    }

    /// The mistakes that CMake accepts in silence, and reads as something else.
    pub fn trap(&self) -> Option<Fact> {
        let typed = &self.flag.name;
        let misread = |reason: &str| Fault::in_flag(Slip::Misread, &self.flag).because(reason);
        let trimmed = self.name.trim();
        let fault = if trimmed.len() != self.name.len() {
            let fault =
                misread("its name holds a space").meant(Some(trimmed), self.name.exact_span());
            fault.remedy(format!("remove the space: CMake does not take this name for `{trimmed}`"))
        } else if trimmed.is_empty() {
            misread("it has no name").remedy("write `-DNAME=VALUE` or `-DNAME:TYPE=VALUE`")
        } else if let Some(meant) = self.name.strip_prefix("-D") {
            let fault = misread("it has its `-D` twice").meant(Some(meant), self.name.exact_span());
            fault.remedy(format!("write `-D{meant}`"))
        } else if let Some((cache_type, value)) = self.value.split_once(':')
            && cache_type.eq_ignore_ascii_case("BOOL")
            && stance_of(value) != Stance::Value
        {
            let fault = misread("the type stands after the `=`, so the value is always true");
            fault
                .showing(spelt(&self.flag))
                .meant(Some(format!("{typed}:BOOL={}", printable(value))), None)
        } else if self.value.starts_with('=')
            && (self.value.contains(['/', '\\']) || package_of(&self.name).is_some())
        {
            // Only before a path: elsewhere it may be a version's bound.
            misread("its value starts with a second `=`").remedy("write one `=`")
        } else if let Some(swallowed) = self.swallowed_definition() {
            self.joined_with(swallowed)
        } else if let Some(flags) = self.quoted_flags() {
            misread("its quotes stay in the value, so the compiler gets one word")
                .remedy(format!("quote the whole argument: `\"{typed}={flags}\"`"))
        } else if self.is_list_for_compiler() {
            misread("its `;` ends the compiler's command").remedy("put spaces between the flags")
        } else if self.name.contains(' ') {
            misread("its name holds a space")
                .remedy("give each definition a value, and an argument of its own")
        } else {
            let (value, cache_type) =
                self.value.rsplit_once(':').filter(|(_, it)| CACHE_TYPES.contains(it))?;
            let fault = misread("the type stands after the value").showing(spelt(&self.flag));
            let meant = format!("{typed}:{cache_type}={}", printable(value));
            Fault { span: self.value.span(), ..fault.meant(Some(meant), None) }
        };
        Some(fault.tolerated().into())
    }

    fn quoted_flags(&self) -> Option<&str> {
        let flags = self.value.known()?.strip_prefix('"')?.strip_suffix('"')?;
        (self.is_for_compiler() && flags.contains(" -") && !flags.contains('"')).then_some(flags)
    }

    fn is_list_for_compiler(&self) -> bool {
        pattern!("^CMAKE_(?:C|CXX|Fortran|[A-Z]+_LINKER)_FLAGS").is_match(&self.name)
            && pattern!(r#"^-[^"'\\$]*;-"#).is_match(&self.value)
    }

    fn is_for_compiler(&self) -> bool {
        self.name.starts_with("CMAKE_") && self.name.contains("_FLAGS")
    }

    /// A driver that makes one word of two definitions is at fault whoever calls it.
    pub fn joined_by_driver(&self) -> Option<Fact> {
        self.flag.causes()?;
        let fault = self.joined_with(self.swallowed_definition()?);
        Some(Fault { flag: None, ..fault }.tolerated().into())
    }

    fn joined_with(&self, swallowed: &str) -> Fault {
        let before = self.value.split(swallowed).next().unwrap_or_default();
        let separator = before.chars().last().filter(|it| it.is_whitespace());
        let slip = Slip::Joined(self.flag.name.clone(), separator);
        let fault = Fault::new(slip, self.value.part(swallowed).span(), super::name_of(swallowed));
        fault.of(&self.flag).because("it becomes part of that value")
    }

    fn swallowed_definition(&self) -> Option<&str> {
        // A driver puts `-D` before the first of `A=ON B=ON` alone.
        if let Some((first, rest)) = self.value.split_once(' ')
            && !first.is_empty()
            && stance_of(first) != Stance::Value
            && let Some(bare) = pattern!(r"^[A-Za-z_][[:word:]]*=[^ ]*").find(rest)
        {
            return Some(bare.as_str());
        }
        self.value.match_indices("-D").find_map(|(start, _)| {
            let (before, rest) = self.value.split_at(start);
            let word = rest.split([' ', '\u{a0}']).next()?;
            let name = word[2..].split_once('=')?.0;
            let first = before.trim_end();
            let is_switch = !first.is_empty() && stance_of(first) != Stance::Value;
            let is_swallowed = if first.len() == before.len() {
                is_switch
                    || !first.is_empty()
                        && !self.holds_arguments()
                        && !first.ends_with([';', ',', '=', '"', '\''])
                        && name.contains('_')
            } else {
                is_switch
                    || !self.holds_arguments()
                    || self.is_for_compiler()
                        && name.starts_with("CMAKE_")
                        && name != "CMAKE_INTDIR"
            };
            is_swallowed.then_some(word)
        })
    }
}

const CACHE_TYPES: [&str; 6] = ["BOOL", "STRING", "PATH", "FILEPATH", "INTERNAL", "STATIC"];

fn known_type(cache_type: &str) -> String {
    if CACHE_TYPES.contains(&cache_type) { cache_type } else { "STRING" }.to_owned()
}

fn enclosed(text: &str, quote: char) -> &str {
    text.strip_prefix(quote).and_then(|inner| inner.strip_suffix(quote)).unwrap_or(text)
}

pub fn stance_of(value: &str) -> Stance {
    if cmake::is_false(value) {
        Stance::Off
    } else if cmake::is_true(value) {
        Stance::On
    } else {
        Stance::Value
    }
}
