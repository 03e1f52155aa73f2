//! What a Meson option is, whether a project declares it or Meson does.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;

use crate::model::{Deprecation, Layer, OptionSpec, OptionType, Value, remark};
use crate::schema::meson::MESON_TABLE;
use crate::source::{Flag, Span, Stance, Text};
use crate::syntax::meson::{Call, Literal};

pub type Declarations = IndexMap<String, Declaration>;

/// One place that gives an option a value.
#[derive(Clone)]
pub struct Assignment {
    pub flag: Flag,
    /// With its subproject.
    pub name: Text,
    pub value: Text,
    pub layer: Layer,
    pub extent: Option<Span>,
}

#[derive(Clone)]
pub struct Declaration {
    pub spec: Arc<OptionSpec>,
    /// What each entry of a list must be among, unless it is empty.
    pub entries: Vec<String>,
    pub bounds: [Option<i64>; 2],
    pub retired: Retired,
}

/// What an option's `deprecated` says.
#[derive(Clone, Default)]
pub enum Retired {
    #[default]
    Nothing,
    Whole,
    /// Its value also goes to the option of this name.
    RenamedTo(String),
    /// Each with the value that Meson puts in its place, if any.
    Values(Vec<(String, Option<String>)>),
}

pub static BUILTINS: LazyLock<Declarations> = LazyLock::new(|| {
    let own = MESON_TABLE.options.iter().map(|(name, it)| {
        let default = it.default.clone().map_or(Value::Unknown, Value::Text);
        let declaration = Declaration::new(name, &it.kind, it.choices.clone(), default, None);
        Declaration { bounds: [it.least, it.most], ..declaration }
    });
    let of_language = |language: &'static String| {
        ["args", "link_args", "std"].map(|suffix| {
            let name = format!("{language}_{suffix}");
            match MESON_TABLE.standards.get(&name) {
                Some(all) => Declaration::new(&name, "array", all.clone(), Value::Unknown, None),
                None => Declaration::plain(&name),
            }
        })
    };
    let all = own.chain(MESON_TABLE.languages.iter().flat_map(of_language));
    all.map(|it| (it.spec.name.clone(), it)).collect()
});

/// One of Meson's own options, also as `build.NAME` for the machine that builds.
pub fn builtin(name: &str) -> Option<Declaration> {
    let name = name.strip_prefix("build.").unwrap_or(name);
    let has = |all: &[String], part: &str| all.iter().any(|it| it == part);
    let is_open = name.split_once('_').is_some_and(|(first, rest)| {
        first == "backend" && rest.contains('_')
            || has(&MESON_TABLE.languages, first) && has(&MESON_TABLE.compiler_options, rest)
    });
    BUILTINS.get(name).cloned().or_else(|| is_open.then(|| Declaration::plain(name)))
}

/// The option that one of Meson's long flags stands for.
pub fn option_of_flag(flag: &str) -> Option<String> {
    let name = flag.strip_prefix("--")?.replace('-', "_").replace("warnlevel", "warning_level");
    MESON_TABLE.options.contains_key(name.trim_start_matches("build.")).then_some(name)
}

/// The flags of a command, as completion offers them.
pub fn of_flags(command: &str) -> impl Iterator<Item = Arc<OptionSpec>> {
    MESON_TABLE.flags.get(command).into_iter().flatten().map(|(name, _)| {
        let option = option_of_flag(name).and_then(|option| builtin(&option));
        let plain = || OptionSpec { name: name.clone(), ..OptionSpec::default() };
        let spec = option.map_or_else(plain, |option| OptionSpec::clone(&option.spec));
        Arc::new(OptionSpec { spellings: vec![name.clone()], ..spec })
    })
}

impl Assignment {
    /// An entry of a file, where a list stands for its items with commas between them.
    pub fn stored(
        subproject: Option<&str>,
        name: &Text,
        value: &Literal,
        layer: Layer,
    ) -> Option<Self> {
        let mut text = name.part("");
        for (index, item) in value.items().iter().enumerate() {
            text.push(&name.part(if index > 0 { "," } else { "" }));
            text.push(&item.scalar().cloned().unwrap_or(Text::unknown(name.span()?)));
        }
        let flag = Flag::given(name.as_str(), Stance::Value, name.origin());
        let mut full = name.part(&subproject.map(|it| format!("{it}:")).unwrap_or_default());
        full.push(name);
        Some(Self { flag: flag.with_value(&text), name: full, value: text, layer, extent: None })
    }

    /// Whether it is one of Meson's long flags, and no definition.
    pub fn is_long_flag(&self) -> bool {
        self.flag.name.starts_with("--")
    }
}

impl Declaration {
    fn new(
        name: &str,
        kind: &str,
        choices: Vec<String>,
        default: Value,
        declared: Option<Span>,
    ) -> Self {
        let option_type = match kind {
            "boolean" => OptionType::Bool,
            "integer" => OptionType::Integer,
            "feature" => {
                OptionType::Choice(["enabled", "disabled", "auto"].map(String::from).into())
            }
            "combo" if !choices.is_empty() => OptionType::Choice(choices.clone()),
            "array" => OptionType::List,
            _ => OptionType::Text,
        };
        let (name, spellings) = (name.to_owned(), vec![format!("-D{name}")]);
        let spec =
            OptionSpec { name, spellings, option_type, default, declared, ..OptionSpec::default() };
        Self {
            spec: Arc::new(spec),
            entries: choices,
            bounds: [None; 2],
            retired: Retired::Nothing,
        }
    }

    /// One of which nothing but the name is known.
    pub fn plain(name: &str) -> Self {
        Self::new(name, "string", Vec::new(), Value::Unknown, None)
    }

    /// From a call of `option()`.
    pub fn of_call(call: &Call) -> Option<Self> {
        let name = call.first()?;
        let scalar = |keyword| call.keyword(keyword)?.scalar().map(Text::as_str);
        let strings = |list: &Literal| -> Option<Vec<String>> {
            list.items().iter().map(|item| Some(item.scalar()?.to_string())).collect()
        };
        let kind = scalar("type").unwrap_or_default();
        let choices = call.keyword("choices").and_then(strings).unwrap_or_default();
        let text = |text: &str| Value::Text(text.to_owned());
        let default = match (kind, call.keyword("value")) {
            ("array", None) => Value::List(choices.clone()),
            ("array", Some(list @ Literal::List(_))) => {
                strings(list).map_or(Value::Unknown, Value::List)
            }
            ("array", _) => Value::Unknown,
            (_, Some(value)) => value.scalar().map_or(Value::Unknown, |it| text(it)),
            ("boolean", None) => text("true"),
            ("feature", None) => text("auto"),
            ("string", None) => text(""),
            _ => choices.first().map_or(Value::Unknown, |it| text(it)),
        };
        let description = scalar("description").unwrap_or_default();
        let retired = match call.keyword("deprecated") {
            Some(Literal::Scalar(word)) if word.as_str() == "true" => Retired::Whole,
            Some(Literal::Scalar(word)) if word.as_str() != "false" => {
                Retired::RenamedTo(word.to_string())
            }
            Some(list @ Literal::List(_)) => {
                Retired::Values(strings(list).into_iter().flatten().map(|it| (it, None)).collect())
            }
            Some(Literal::Dictionary(pairs)) => Retired::Values(
                (pairs.iter())
                    .map(|(old, new)| (old.to_string(), new.scalar().map(Text::to_string)))
                    .collect(),
            ),
            _ if remark::help_deprecates(description, !choices.is_empty()) => Retired::Whole,
            _ => Retired::Nothing,
        };
        let mut declaration = Self::new(name, kind, choices, default, name.span());
        let spec = Arc::make_mut(&mut declaration.spec);
        spec.description = description.into();
        spec.deprecation = match &retired {
            Retired::Whole => Some(Deprecation::default()),
            Retired::RenamedTo(new) => Some(Deprecation { replacement: Some(format!("-D{new}")) }),
            Retired::Nothing | Retired::Values(_) => None,
        };
        let bounds = ["min", "max"].map(|keyword| scalar(keyword)?.parse().ok());
        Some(Self { bounds, retired, ..declaration })
    }

    /// The same under the name that a command has for it.
    pub fn spec_as(&self, name: &str) -> Arc<OptionSpec> {
        if self.spec.name == name {
            return self.spec.clone();
        }
        let spellings = vec![format!("-D{name}")];
        Arc::new(OptionSpec { name: name.to_owned(), spellings, ..OptionSpec::clone(&self.spec) })
    }
}
