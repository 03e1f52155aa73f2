//! argparse's classes as the driver's code sees them.

use std::sync::{Arc, OnceLock};

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{
    Action, Argument, Arguments, Constant, Data, Declaration, Entry, Grammar, Group, Item, Nargs,
    SUPPRESS, Shape, Subcommand, Value,
};

/// The member that holds a parser's list of declarations, which its groups share. No Python name
/// has a space.
const DECLARATIONS: &str = "the declarations";
const PARSER: &str = "the parser";
const GROUP: &str = "the group";
/// Subcommands within subcommands.
const DEEPEST: usize = 4;

/// The member of an `add_subparsers` result that holds what it declared.
const SUBCOMMANDS: &str = "the subcommands";

const METHODS: [&str; 16] = [
    "get_default",
    "add_argument",
    "add_argument_group",
    "add_mutually_exclusive_group",
    "add_subparsers",
    "add_parser",
    "set_defaults",
    "parse_args",
    "parse_known_args",
    "parse_intermixed_args",
    "parse_known_intermixed_args",
    "error",
    "exit",
    "register",
    "print_help",
    "print_usage",
];

impl Interpreter<'_> {
    pub fn call_argparse(&mut self, name: &str, arguments: &Arguments) -> Flow<Option<Value>> {
        if !matches!(name, "ArgumentParser" | "Namespace") {
            return Ok(None);
        }
        let instance = self.new_instance(Value::external(&format!("argparse.{name}")), []).into();
        self.call_parser_method(&instance, "__init__", arguments).map(|_| Some(instance))
    }

    pub fn is_parser_method(&self, instance: &Value, name: &str) -> bool {
        METHODS.contains(&name) && self.member(instance, DECLARATIONS).is_some()
    }

    /// The parser or group, if `callee` is argparse's own `add_argument` of one.
    pub fn declaring_parser(&self, callee: &Value) -> Option<Value> {
        match &callee.data {
            Data::Method(method) if matches!(method.1, Data::External(_)) => {
                self.member(&method.0, DECLARATIONS).map(|_| method.0.clone())
            }
            _ => None,
        }
    }

    pub fn call_parser_method(
        &mut self,
        parser: &Value,
        name: &str,
        arguments: &Arguments,
    ) -> Flow {
        match name {
            "__init__" => self.initialise(parser, arguments),
            "add_argument" => self.add_argument(parser, arguments, None),
            "add_argument_group" => Ok(self.new_view(parser, Value::NONE)),
            "add_mutually_exclusive_group" => {
                let required = arguments
                    .named("required")
                    .is_some_and(|required| self.truth(required) == Some(true));
                Ok(self.new_view(parser, required.into()))
            }
            "add_subparsers" => self.add_subparsers(parser, arguments),
            "add_parser" => self.add_parser(parser, arguments),
            "set_defaults" => {
                for (dest, value) in &arguments.keywords {
                    self.add_declaration(
                        parser,
                        Declaration::Default(Arc::new((dest.clone(), value.clone()))),
                    );
                }
                if arguments.open {
                    self.add_declaration(
                        parser,
                        Declaration::Default(Arc::new((SUPPRESS.into(), Value::UNKNOWN))),
                    );
                }
                Ok(Value::NONE)
            }
            "error" => {
                let failure = self.refusal(self.plain_text(&arguments.required(0)).to_string());
                Err(self.fail("SystemExit", failure))
            }
            "exit" => {
                let status = arguments.get(0, "status").cloned().unwrap_or(0.into());
                let message =
                    arguments.get(1, "message").filter(|_| self.truth(&status) == Some(true));
                Err(self.exit(message.unwrap_or(&status)))
            }
            "get_default" => {
                let grammar = self.grammar_of(parser, DEEPEST);
                let default =
                    arguments.required(0).known_text().and_then(|dest| grammar.default_of(dest));
                Ok(default.map_or(Value::UNKNOWN, |default| self.thaw(&default)))
            }
            "register" => {
                self.open_parser(parser);
                Ok(Value::NONE)
            }
            _ if name.starts_with("parse_") => self.parse(parser, name, arguments),
            _ => Ok(Value::NONE),
        }
    }

    /// Parsers, namespaces and actions all keep their keywords as attributes.
    fn initialise(&mut self, instance: &Value, arguments: &Arguments) -> Flow {
        let Some(id) = instance.id() else { return Ok(Value::NONE) };
        for (name, value) in &arguments.keywords {
            self.set_member(id, name, value.clone());
        }
        if let Some(record) = self.record_mut(id) {
            record.open |= arguments.open;
        }
        if !self.is_external_instance(instance, "argparse.ArgumentParser") {
            for (name, item) in
                ["option_strings", "dest", "nargs"].into_iter().zip(&arguments.positional)
            {
                self.set_member(id, &name.into(), item.value.clone());
            }
            return Ok(Value::NONE);
        }
        let declarations = self.new_list(Shape::List, Vec::new());
        self.set_member(id, &DECLARATIONS.into(), declarations.clone());
        if arguments.named("add_help").is_none_or(|add_help| self.truth(add_help) != Some(false)) {
            let prefixes = self.prefix_chars(instance);
            let prefix =
                if prefixes.contains('-') { '-' } else { prefixes.chars().next().unwrap_or('-') };
            self.declare(instance, Arc::new(Argument::help(prefix)));
        }
        for parent in arguments
            .named("parents")
            .map(|parents| self.iterate(parents))
            .transpose()?
            .unwrap_or_default()
        {
            let inherited = self.member(&parent.value, DECLARATIONS).cloned().unwrap_or_default();
            self.perhaps(parent.optional, |this| {
                this.call_builtin_method(&declarations, "extend", &[inherited].into())
            })?;
        }
        Ok(Value::NONE)
    }

    /// A setting of the parser that a parser or one of its groups stands for.
    pub(super) fn parser_setting(&self, parser: &Value, name: &str) -> Option<&Value> {
        self.member(self.member(parser, PARSER).unwrap_or(parser), name)
            .filter(|value| !value.is_none())
    }

    pub(super) fn prefix_chars(&self, parser: &Value) -> &str {
        self.parser_setting(parser, "prefix_chars").and_then(Value::known_text).unwrap_or("-")
    }

    /// A group, or the result of `add_subparsers`. An exclusive group says whether it is required.
    fn new_view(&mut self, parser: &Value, exclusive: Value) -> Value {
        let declarations = self.member(parser, DECLARATIONS).cloned().unwrap_or_default();
        let top = self.member(parser, PARSER).unwrap_or(parser).clone();
        let members = [(DECLARATIONS, declarations), (PARSER, top), (GROUP, exclusive)];
        self.new_instance(Value::external("argparse._ArgumentGroup"), members).into()
    }

    pub fn declare(&mut self, parser: &Value, argument: Arc<Argument>) -> Value {
        let required = self.member(parser, GROUP).and_then(Value::as_int);
        let group = parser
            .id()
            .zip(required)
            .map(|(id, required)| Group { number: id.0, required: required != 0 });
        self.add_declaration(parser, Declaration::Argument(argument, group))
    }

    fn add_declaration(&mut self, parser: &Value, declaration: Declaration) -> Value {
        let declaration = Value::from(Data::Declaration(declaration));
        if let Some(list) = self.member(parser, DECLARATIONS).and_then(Value::id) {
            self.extend_list(list, vec![Item::certain(declaration.clone())]);
        }
        declaration
    }

    /// Notes that a value, if it is a parser or group, may have got any option.
    pub fn open_parser(&mut self, parser: &Value) {
        if let Some(list) = self.member(parser, DECLARATIONS).and_then(Value::id) {
            self.extend_list(list, vec![Item::ANY]);
        }
    }

    fn add_subparsers(&mut self, parser: &Value, arguments: &Arguments) -> Flow {
        let argument = Argument {
            dest: arguments.named("dest").and_then(Value::known_text).unwrap_or(SUPPRESS).into(),
            action: Action::Subcommands,
            nargs: Nargs::One,
            required: arguments
                .named("required")
                .is_some_and(|required| self.truth(required) == Some(true)),
            span: Some(self.at),
            ..Argument::default()
        };
        let declared = self.declare(parser, Arc::new(argument));
        let view = self.new_view(parser, Value::NONE);
        let choices = self.call_external("dict", &Arguments::default())?;
        let class = arguments.named("parser_class").map(|class| ("parser_class", class.clone()));
        let members = [(SUBCOMMANDS, declared), ("choices", choices)].into_iter().chain(class);
        if let Some(record) = view.id().and_then(|id| self.record_mut(id)) {
            record.members.extend(members.map(|(name, value)| (name.into(), value)));
        }
        Ok(view)
    }

    /// Follows an assignment that may change what a parser was told.
    pub fn revise_parser(&mut self, owner: &Value, name: &str, value: &Value) {
        if !matches!(name, "required" | "dest" | "choices" | "default" | "nargs" | "const" | "type")
        {
            return;
        }
        self.parsing.is_tampered |= matches!(owner.data, Data::Declaration(_) | Data::Unknown);
        let Some((id, declared)) = owner.id().zip(self.member(owner, SUBCOMMANDS).cloned()) else {
            return;
        };
        let Data::Declaration(Declaration::Argument(argument, _)) = &declared.data else { return };
        let mut revised = Argument { absence: OnceLock::new(), ..(**argument).clone() };
        match (name, value.known_text()) {
            ("required", _) => revised.required = self.truth(value) == Some(true),
            ("dest", Some(dest)) => revised.dest = dest.into(),
            ("default", _) => revised.default = Constant::Value(value.clone()),
            _ => return self.open_parser(owner),
        }
        let revised =
            Value::from(Data::Declaration(Declaration::Argument(Arc::new(revised), None)));
        let list = self.member(owner, DECLARATIONS).cloned().unwrap_or_default();
        let position = self
            .items(&list)
            .and_then(|all| all.iter().position(|item| item.value.is_same(&declared)));
        self.set_item(
            &list,
            position.map_or(Value::UNKNOWN, |at| (at as i64).into()),
            revised.clone(),
        );
        self.set_member(id, &SUBCOMMANDS.into(), revised);
    }

    fn add_parser(&mut self, view: &Value, arguments: &Arguments) -> Flow {
        let own_class = self.member(view, PARSER).and_then(|parser| self.record(parser)?.class());
        let class = self.member(view, "parser_class").or(own_class).cloned().unwrap_or_default();
        let parser = self.call(&class, &arguments.without_first())?;
        let mut names = vec![Item::certain(arguments.get(0, "name").cloned().unwrap_or_default())];
        names.extend(
            arguments
                .named("aliases")
                .map(|aliases| self.iterate(aliases))
                .transpose()?
                .unwrap_or_default(),
        );
        let choices = self.member(view, "choices").cloned().unwrap_or_default();
        for name in &names {
            self.set_item(&choices, name.value.clone(), parser.clone());
        }
        match names.iter().map(|name| name.value.known_text().map(str::to_owned)).collect() {
            Some(names) => {
                drop(self.add_declaration(
                    view,
                    Declaration::Subcommand(Arc::new((names, parser.clone()))),
                ))
            }
            None => self.open_parser(view),
        }
        Ok(parser)
    }

    /// What a parser has been told so far.
    pub(super) fn grammar_of(&mut self, parser: &Value, depth: usize) -> Grammar {
        let declarations = self
            .member(parser, DECLARATIONS)
            .and_then(|list| self.items(list))
            .filter(|_| depth <= DEEPEST);
        let mut grammar = Grammar {
            prefix_chars: self.prefix_chars(parser).to_owned(),
            allow_abbrev: self
                .parser_setting(parser, "allow_abbrev")
                .is_none_or(|allow| self.truth(allow) != Some(false)),
            open: declarations.is_none()
                || self.parsing.has_lost_declarations
                || self.record(parser).is_some_and(|record| record.open),
            ..Grammar::default()
        };
        let mut commands = Vec::new();
        grammar.entries.reserve_exact(declarations.map_or(0, <[Item]>::len));
        let conflict_handler = self.parser_setting(parser, "conflict_handler");
        let resolves = conflict_handler.and_then(Value::known_text) == Some("resolve");
        for item in declarations.unwrap_or_default() {
            match &item.value.data {
                Data::Declaration(Declaration::Argument(argument, group)) => {
                    let loses_all_names = |entry: &Entry| {
                        let names = &entry.argument.names;
                        !names.is_empty() && names.iter().all(|name| argument.names.contains(name))
                    };
                    if resolves
                        && !item.optional
                        && let Some(replaced) = grammar.entries.iter().position(loses_all_names)
                    {
                        grammar.entries.remove(replaced);
                        for (_, _, before) in &mut grammar.defaults {
                            *before -= usize::from(*before > replaced);
                        }
                    }
                    grammar.entries.push(Entry {
                        argument: argument.clone(),
                        group: *group,
                        certain: !item.optional,
                    });
                }
                Data::Declaration(Declaration::Default(default)) => {
                    let value = if item.optional {
                        Value::UNKNOWN
                    } else {
                        default.1.clone().because(&item.value.causes)
                    };
                    grammar.defaults.push((default.0.clone(), value, grammar.entries.len()));
                }
                Data::Declaration(Declaration::Subcommand(command)) => {
                    commands.push(command.clone())
                }
                _ => grammar.open = true,
            }
        }
        grammar.loosen_doubtful_entries(self.parsing.is_tampered);
        self.charge(grammar.entries.len() + commands.len() * 8);
        for command in commands.iter().take_while(|_| depth < DEEPEST) {
            let (names, parser) = (**command).clone();
            if self.has_steps_left() {
                grammar.commands.push(Subcommand {
                    grammar: Arc::new(self.grammar_of(&parser, depth + 1)),
                    names,
                    parser,
                });
            }
        }
        grammar.open |= grammar.commands.len() < commands.len();
        grammar
    }
}

impl Grammar {
    /// Where paths declare one name in different ways, or the driver has changed options behind
    /// argparse's back, only the names can be relied on.
    fn loosen_doubtful_entries(&mut self, is_tampered: bool) {
        let doubtful: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| !entry.certain)
            .map(|entry| entry.argument.clone())
            .collect();
        for entry in self.entries.iter_mut().filter(|entry| is_tampered || !entry.certain) {
            let own = &entry.argument;
            let mut rivals = doubtful
                .iter()
                .filter(|other| {
                    other.span != own.span && other.dest == own.dest && other.names == own.names
                })
                .peekable();
            if is_tampered || rivals.peek().is_some() {
                let nargs = if rivals.all(|other| other.nargs == own.nargs) {
                    own.nargs
                } else {
                    Nargs::Any
                };
                let default = if own.has_dest() {
                    Constant::Value(Value::UNKNOWN)
                } else {
                    own.default.clone()
                };
                entry.argument = Arc::new(Argument {
                    nargs,
                    default,
                    choices: None,
                    required: false,
                    ..(**own).clone()
                });
            }
        }
    }
}
