//! Defining and calling functions.

use std::sync::Arc;

use crate::languages::python::control::{Flow, Way};
use crate::languages::python::values::{
    Arguments, Binding, Call, Closure, Data, Dict, Expr, Function, Id, Item, Name, Object, Role,
    Shape, Table, Value,
};
use crate::languages::python::{Interpreter, library};
use crate::source::{MAX_NESTING, Span};

/// The code that is running.
#[derive(Default)]
pub struct Frame {
    pub scope: Id,
    pub function: Option<Arc<Function>>,
    /// The list that collects what a generator yields.
    pub yielded: Option<Id>,
    /// What it returns is the process's exit status.
    pub returns_status: bool,
}

pub struct ActiveCall {
    pub site: Span,
    function: Arc<Function>,
}

impl Interpreter<'_> {
    pub fn define_function(&mut self, function: &Arc<Function>) -> Flow {
        let mut defaults = Vec::new();
        if function.parameters.iter().any(|parameter| parameter.default.is_some()) {
            for parameter in &function.parameters {
                defaults.push(
                    parameter.default.as_ref().map(|default| self.evaluate(default)).transpose()?,
                );
            }
        }
        let closure = Closure {
            function: function.clone(),
            scope: self.frame.scope,
            defaults,
            binding: Binding::Instance,
            setter: None,
            results: None,
        };
        Ok(Data::Function(Arc::new(closure)).into())
    }

    /// A decorator from outside the tree is taken to leave its subject's behaviour alone.
    pub fn decorate(&mut self, decorator: &Value, subject: Value) -> Flow {
        if !decorator.is_unknown() {
            return self.call(decorator, &[subject].into());
        }
        let name = decorator.external_name();
        let binding = match name {
            Some("functools.cache" | "functools.lru_cache") => Binding::Instance,
            Some("staticmethod") => Binding::Static,
            Some("classmethod") => Binding::Class,
            Some("property" | "functools.cached_property") => Binding::Property,
            Some("dataclasses.dataclass") => return Ok(self.make_dataclass(subject)),
            _ => return Ok(subject),
        };
        Ok(match &subject.data {
            Data::Function(closure) => {
                let is_cached = name.is_some_and(|name| name.starts_with("functools."));
                let results = is_cached.then(|| self.new_instance(Value::UNKNOWN, []));
                let results = results.or(closure.results);
                Data::Function(Arc::new(Closure { binding, results, ..(**closure).clone() })).into()
            }
            _ => subject,
        })
    }

    /// Evaluates what becomes the process's exit status.
    pub fn evaluate_status(&mut self, expr: &Expr) -> Flow {
        match expr {
            Expr::Call(call) => self.evaluate_call(call, true),
            _ => self.evaluate(expr),
        }
    }

    pub fn evaluate_call(&mut self, call: &Call, is_status: bool) -> Flow {
        if let Some(declared) = self.declare_again(call) {
            return Ok(declared);
        }
        let callee = self.evaluate(&call.callee)?;
        match (callee.external_name(), call.positional.as_slice()) {
            (Some(name), _) if library::is_chatter(name) => return Ok(Value::NONE),
            (Some("sys.exit" | "exit" | "quit" | "os._exit"), arguments) => {
                return self.exit_with(arguments.first());
            }
            (Some("asyncio.run"), [main]) if is_status => return self.evaluate_status(main),
            _ => {}
        }
        self.parsing.has_lost_declarations |= matches!(callee.data, Data::Unknown)
            && matches!(&call.callee, Expr::Attribute(_, name) if matches!(&**name, "add_argument" | "add_parser"));
        let declares = call.declares.as_ref().zip(self.declaring_parser(&callee));
        if let Some((shared, parser)) = &declares
            && let Some(argument) = shared.get()
        {
            return Ok(self.declare(parser, argument.clone()));
        }
        let arguments = self.evaluate_arguments(call)?;
        let outer = std::mem::replace(&mut self.at, call.span);
        let result = match (&callee.data, declares) {
            (Data::Function(closure), _) if is_status => {
                self.call_function(closure, &arguments, true)
            }
            (Data::Function(_) | Data::Object(_), _) => self.skim(&callee, &arguments),
            (_, Some((shared, parser))) => self.add_argument(&parser, &arguments, Some(shared)),
            _ => self.call(&callee, &arguments),
        };
        self.at = outer;
        result
    }

    /// A short way for `parser.add_argument(...)`, which a large driver has hundreds of.
    fn declare_again(&mut self, call: &Call) -> Option<Value> {
        let argument = call.declares.as_ref()?.get()?;
        let Expr::Attribute(owner, method) = &call.callee else { return None };
        let Expr::Name(owner) = &**owner else { return None };
        let parser = self.variable(owner);
        let is_plain = self.record(&parser)?.class()?.external_name().is_some()
            && self.member(&parser, method).is_none()
            && self.is_parser_method(&parser, method);
        is_plain.then(|| self.declare(&parser, argument.clone()))
    }

    fn evaluate_arguments(&mut self, call: &Call) -> Flow<Arguments> {
        let mut arguments = Arguments {
            positional: self.evaluate_items(&call.positional)?,
            ..Arguments::default()
        };
        for (name, value) in &call.keywords {
            let value = self.evaluate(value)?;
            if let Some(name) = name {
                arguments.keywords.push((name.clone(), value));
                continue;
            }
            let dict = value.id().and_then(|id| self.state.heap.dict(id));
            arguments.open |= dict.is_none_or(|dict| dict.open);
            for (key, item) in dict.iter().flat_map(|dict| &dict.entries) {
                let value = if item.optional { Value::UNKNOWN } else { item.value.clone() };
                arguments.open |= key.known_text().is_none();
                arguments.keywords.extend(key.known_text().map(|name| (name.into(), value)));
            }
        }
        Ok(arguments)
    }

    pub fn call(&mut self, callee: &Value, arguments: &Arguments) -> Flow {
        self.step(|this| match &callee.present().data {
            Data::Function(closure) => this.call_function(closure, arguments, false),
            Data::Method(method) => match &**method {
                (receiver, Data::External(name)) => {
                    this.call_builtin_method(receiver, name, arguments)
                }
                (receiver, function) => {
                    this.call(&function.clone().into(), &arguments.after(receiver.clone()))
                }
            },
            Data::External(name) => this.call_external(name, arguments),
            Data::Object(_)
                if matches!(
                    this.record(callee).map(|record| &record.role),
                    Some(Role::Class { .. })
                ) =>
            {
                this.instantiate(callee.present(), arguments)
            }
            _ => match this.own_method(callee, "__call__") {
                Some(method) => this.call(&method, arguments),
                None => this.call_library_object(callee, arguments),
            },
        })
    }

    /// A cached function gives the same object again for the same objects and texts.
    fn call_function(&mut self, closure: &Closure, arguments: &Arguments, is_status: bool) -> Flow {
        let identity = |it: &Value| {
            it.id().map(|id| format!("{id:?}")).or(it.known_text().map(|text| format!("{text:?}")))
        };
        let key = || arguments.values().map(identity).collect::<Option<String>>().map(Name::from);
        let Some((results, key)) = closure.results.and_then(|it| Some((it, key()?))) else {
            return self.run_function(closure, arguments, is_status);
        };
        if let Some(result) = self.member(&results.into(), &key) {
            return Ok(result.clone());
        }
        let result = self.run_function(closure, arguments, is_status)?;
        self.set_member(results, &key, result.clone());
        Ok(result)
    }

    fn run_function(&mut self, closure: &Closure, arguments: &Arguments, is_status: bool) -> Flow {
        let function = &closure.function;
        let is_recursive = self.calls.iter().any(|call| Arc::ptr_eq(&call.function, function));
        if is_recursive && self.is_under_unknown_condition() {
            return Ok(Value::UNKNOWN);
        }
        if self.calls.len() >= MAX_NESTING {
            return Err(self.give_up_on_nesting());
        }
        if function.traits.may_matter {
            self.stop_skimming();
        }
        self.effects.calls_made += 1;
        let variables = self.bind_parameters(closure, arguments);
        let scope = self.new_scope(Some(closure.scope), variables);
        let yielded =
            function.traits.yields.then(|| self.allocate(Object::List(Shape::List, Vec::new())));
        let frame =
            Frame { scope, function: Some(function.clone()), yielded, returns_status: is_status };
        let (outer, site, mark) =
            (std::mem::replace(&mut self.frame, frame), self.at, self.paths.exits.len());
        self.calls.push(ActiveCall { site, function: function.clone() });
        let ending = self.run_block(&function.body);
        let result = self.gather(ending, mark, |way| match way {
            Way::Return(value) => Some(value.clone()),
            _ => None,
        });
        self.calls.pop();
        (self.frame, self.at) = (outer, site);
        if result.is_ok() && !function.traits.encloses {
            self.state.heap.remove(scope);
        }
        result.map(|returned| yielded.map_or(returned, Value::from))
    }

    pub fn run_return(&mut self, value: &Expr) -> Flow {
        if !self.frame.returns_status {
            let value = self.evaluate(value)?;
            return Err(self.leave(Way::Return(value)));
        }
        let site = self.at;
        let status = self.evaluate_status(value)?;
        self.at = site;
        Err(self.exit(&status))
    }

    fn bind_parameters(&mut self, closure: &Closure, arguments: &Arguments) -> Table {
        let function = &closure.function;
        let mut variables = Table::default();
        for (index, parameter) in function.parameters.iter().enumerate() {
            let by_position = arguments.at(index).filter(|_| index < function.positional);
            let default =
                closure.defaults.get(index).and_then(Option::as_ref).filter(|_| !arguments.open);
            let value = arguments.named(&parameter.name).or(by_position).or(default);
            variables.insert(parameter.name.clone(), value.cloned().unwrap_or_default());
        }
        if let Some(rest) = &function.rest {
            let (named, further) =
                arguments.positional.split_at(function.positional.min(arguments.positional.len()));
            let items = if named.iter().any(|item| item.optional) {
                vec![Item::ANY]
            } else {
                further.to_vec()
            };
            variables.insert(rest.clone(), self.new_list(Shape::Tuple, items));
        }
        if let Some(rest) = &function.rest_keywords {
            let is_further =
                |name: &Name| function.parameters.iter().all(|parameter| parameter.name != *name);
            let further = arguments.keywords.iter().filter(|(name, _)| is_further(name));
            let entries = further
                .map(|(name, value)| (Value::text(name), Item::certain(value.clone())))
                .collect();
            let dict = self.allocate(Object::Dict(Dict {
                entries,
                open: arguments.open,
                ..Dict::default()
            }));
            variables.insert(rest.clone(), dict.into());
        }
        variables
    }
}
