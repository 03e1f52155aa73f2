//! The small helpers of `collections`, `copy`, `dataclasses`, `functools` and `itertools`.

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::objects::LONGEST_LIST;
use crate::languages::python::values::{
    Arguments, Data, Dict, Item, Missing, Name, Object, Shape, Str, Value,
};

/// How deep `copy.deepcopy` goes, which also ends cycles.
const DEEPEST_COPY: usize = 4;

impl Interpreter<'_> {
    pub(super) fn call_helper(
        &mut self,
        name: &str,
        first: Value,
        arguments: &Arguments,
    ) -> Flow<Option<Value>> {
        Ok(Some(match name {
            "asyncio.run" | "textwrap.dedent" | "types.MappingProxyType" => first,
            "typing.get_args" if self.items(&first).is_some() => first,
            "distutils.util.strtobool" if let Some(word) = first.known_text() => {
                match word.to_lowercase().as_str() {
                    "y" | "yes" | "t" | "true" | "on" | "1" => {
                        Value::from(1).because(&self.causes_of(&first))
                    }
                    "n" | "no" | "f" | "false" | "off" | "0" => {
                        Value::from(0).because(&self.causes_of(&first))
                    }
                    _ => {
                        return Err(self.crash(
                            "ValueError",
                            format!("invalid truth value '{word}'"),
                            &[&first],
                        ));
                    }
                }
            }
            "typing.cast" => arguments.required(1),
            "copy.copy" => self.copy(&first, 1),
            "copy.deepcopy" => self.copy(&first, DEEPEST_COPY),
            "enum.auto" => Value::external(name),
            "functools.lru_cache" if !matches!(first.data, Data::Function(_)) => {
                Value::external(name)
            }
            "dataclasses.dataclass" => arguments
                .at(0)
                .map_or(Value::external(name), |class| self.make_dataclass(class.clone())),
            "dataclasses.asdict" => {
                let copy = self.copy(&first, 1);
                self.variables_of(&copy)
            }
            "dataclasses.replace" => self.with_fields(&first, arguments)?,
            "dataclasses.fields" => self.describe_fields(&first),
            "importlib.import_module" => {
                match first.known_text().filter(|name| !name.starts_with('.')) {
                    Some(module) => self.import_module(module, 0)?.1,
                    None => return Ok(None),
                }
            }
            "collections.Counter" => self.new_dict(Missing::Zero, arguments)?,
            "collections.defaultdict" => {
                self.new_dict(Missing::Made(first), &arguments.without_first())?
            }
            "dict.fromkeys" | "collections.OrderedDict.fromkeys" => {
                let dict = self.allocate(Object::Dict(Dict::default()));
                for key in self.iterate(&first)? {
                    let value = arguments.at(1).cloned().unwrap_or(Value::NONE);
                    self.set_entry(dict, key.value, Item { value, optional: key.optional });
                }
                Value::from(dict).because(&first.causes)
            }
            "itertools.product" if arguments.keywords.is_empty() => {
                self.product(&arguments.positional)?
            }
            "itertools.combinations" if arguments.required(1).as_int() == Some(2) => {
                self.pairs(&first)?
            }
            "functools.reduce" => self.reduce(&first, arguments)?,
            "dataclasses.field" | "functools.partial" | "types.SimpleNamespace" => {
                self.instance_from_arguments(name, "args", arguments)
            }
            "contextlib.suppress" => self.instance_from_arguments(name, "suppressed", arguments),
            "collections.OrderedDict" => self.call_external("dict", arguments)?,
            "collections.namedtuple" => match self.field_names(&arguments.required(1)) {
                Some(fields) => {
                    self.named_tuple(first.known_text().unwrap_or_default(), fields.into())
                }
                None => Value::UNKNOWN,
            },
            "itertools.chain" | "itertools.chain.from_iterable" => {
                let lists = if name == "itertools.chain" {
                    arguments.positional.clone()
                } else {
                    self.iterate(&first)?
                };
                let chained = self.new_list(Shape::List, Vec::new());
                for list in lists {
                    self.perhaps(list.optional, |this| {
                        this.call_builtin_method(&chained, "extend", &[list.value].into())
                    })?;
                }
                chained
            }
            _ => {
                self.world.has_unseen_files |=
                    ["os.", "shutil.", "urllib."].iter().any(|module| name.starts_with(module));
                // `json.dump(data, file)` and the like.
                arguments.values().for_each(|value| self.append_to_file(value, &Str::unknown()));
                return Ok(None);
            }
        }))
    }

    fn field_names(&self, names: &Value) -> Option<Vec<Name>> {
        match self.items(names) {
            Some(items) => {
                items.iter().map(|item| item.value.known_text().map(Name::from)).collect()
            }
            None => Some(
                names
                    .known_text()?
                    .split([' ', ','])
                    .filter(|name| !name.is_empty())
                    .map(Name::from)
                    .collect(),
            ),
        }
    }

    fn new_dict(&mut self, missing: Missing, content: &Arguments) -> Flow {
        let dict = self.allocate(Object::Dict(Dict { missing, ..Dict::default() }));
        if content.values().next().is_some() {
            self.call_dict_method(dict, "update", content)?;
        }
        Ok(dict.into())
    }

    fn product(&mut self, factors: &[Item]) -> Flow {
        let mut rows = vec![Vec::new()];
        for factor in factors {
            let items = self.iterate(&factor.value)?;
            if factor.optional || rows.len() * items.len() * factors.len() > LONGEST_LIST {
                return Ok(Value::UNKNOWN);
            }
            let extended = |row: &Vec<Item>| {
                items
                    .iter()
                    .map(|item| [row, std::slice::from_ref(item)].concat())
                    .collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(extended).collect();
        }
        Ok(self.tuples(rows))
    }

    fn pairs(&mut self, iterable: &Value) -> Flow {
        let items = self.iterate(iterable)?;
        if items.len() * items.len() > LONGEST_LIST || items.iter().any(Item::is_any) {
            return Ok(Value::UNKNOWN);
        }
        let with_later = |(index, first): (usize, &Item)| {
            items[index + 1..]
                .iter()
                .map(|second| vec![first.clone(), second.clone()])
                .collect::<Vec<_>>()
        };
        Ok(self.tuples(items.iter().enumerate().flat_map(with_later).collect()))
    }

    /// A row is optional if one of its items is.
    fn tuples(&mut self, rows: Vec<Vec<Item>>) -> Value {
        let tuple = |row: Vec<Item>| match row.iter().any(Item::is_any) {
            true => Item::ANY,
            false => Item {
                optional: row.iter().any(|item| item.optional),
                value: self.new_list(
                    Shape::Tuple,
                    row.into_iter().map(|item| Item::certain(item.value)).collect(),
                ),
            },
        };
        let tuples = rows.into_iter().map(tuple).collect();
        self.new_list(Shape::List, tuples)
    }

    fn reduce(&mut self, function: &Value, arguments: &Arguments) -> Flow {
        let mut total = arguments.at(2).cloned();
        for item in self.iterate(&arguments.required(1))? {
            total = Some(match total {
                _ if item.optional => return Ok(Value::UNKNOWN),
                Some(total) => self.call(function, &[total, item.value].into())?,
                None => item.value,
            });
        }
        Ok(total.unwrap_or_default())
    }
}
