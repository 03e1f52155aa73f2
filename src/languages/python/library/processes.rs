//! Child processes: which of them are build tools, and which make a wheel.

use super::shell::script_words;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{Arguments, Causes, Item, Shape, Str, Value};
use crate::languages::python::{Command, Event, Interpreter};
use crate::model::{Place, Tool, Tools};
use crate::source::{AbsolutePath, UNKNOWN_WORDS, has_unknown, path};

/// A word of a command, and whether it is optional.
type Words = Vec<(Str, bool)>;

/// Whether source text has the words of a command that makes a wheel.
pub fn mentions_making_a_wheel(source: &str) -> bool {
    const SIGNS: [&str; 7] = [
        "bdist_wheel",
        "pip wheel",
        "-m build",
        "\"pip\", \"wheel\"",
        "'pip', 'wheel'",
        "\"-m\", \"build\"",
        "'-m', 'build'",
    ];
    SIGNS.iter().any(|sign| memchr::memmem::find(source.as_bytes(), sign.as_bytes()).is_some())
}

impl Interpreter<'_> {
    pub(super) fn call_process(
        &mut self,
        name: &str,
        arguments: &Arguments,
    ) -> Flow<Option<Value>> {
        let command = arguments.get(0, "args").cloned().unwrap_or_default();
        let items = match name {
            "subprocess.run"
            | "subprocess.call"
            | "subprocess.check_call"
            | "subprocess.check_output"
            | "subprocess.Popen"
            | "subprocess.getoutput"
            | "subprocess.getstatusoutput"
            | "os.system"
            | "os.popen"
            | "asyncio.create_subprocess_shell" => match command.as_text() {
                Some(script) => script_words(&script),
                None => self.iterate(&command)?,
            },
            "asyncio.create_subprocess_exec" => arguments.positional.clone(),
            "os.execl" | "os.execlp" => arguments.without_first().positional,
            "os.execv" | "os.execvp" | "os.execve" | "os.execvpe" => {
                self.iterate(&arguments.required(1))?
            }
            "setuptools.setup" | "skbuild.setup" | "distutils.core.setup" => {
                return self.set_up_package(arguments).map(Some);
            }
            _ => return Ok(None),
        };
        let words: Words = items.iter().map(|item| (self.word_of(item), item.optional)).collect();
        let mut directory = match arguments.named("cwd").filter(|folder| !folder.is_none()) {
            Some(folder) => self.absolute(&self.plain_text(folder)),
            None if arguments.open => Str::unknown(),
            None => self.directory().clone(),
        };
        let is_line = command.as_text().is_some();
        for words in words.split(|(word, _)| is_line && matches!(&**word, "&&" | ";" | "||" | "|"))
        {
            let end = words.iter().position(|(word, _)| {
                is_line && word.trim_start_matches(['1', '2', '&']).starts_with(['>', '<'])
            });
            match &words[..end.unwrap_or(words.len())] {
                [(program, _), (folder, _)] if &**program == "cd" => {
                    directory = self.absolute_from(&directory, folder)
                }
                words => self.run_command(words, &directory, arguments.named("env")),
            }
        }
        self.world.has_unseen_files = true;
        self.note_work([&command]);
        Ok(Some(self.call_unknown(&Arguments::default())))
    }

    fn word_of(&self, item: &Item) -> Str {
        if item.is_any() {
            return Str::new(&UNKNOWN_WORDS.to_string());
        }
        self.plain_text(self.mixed_in_value(&item.value).unwrap_or(&item.value))
    }

    fn absolute_from(&mut self, directory: &Str, path: &Str) -> Str {
        let own = std::mem::replace(&mut self.state.directory, directory.clone());
        let absolute = self.absolute(path);
        self.state.directory = own;
        absolute
    }

    fn run_command(&mut self, words: &[(Str, bool)], directory: &Str, environment: Option<&Value>) {
        if let Some(folder) = wheel_folder(words) {
            let folder = self.absolute_from(directory, &folder);
            self.record_event(Event::MadeWheel(folder));
        }
        // Optional words before the program, and wrappers such as `sudo`, are passed over.
        let is_wrapper = |word: &str| {
            matches!(word, "sudo" | "env" | "time" | "nice" | "exec" | "xcrun")
                || word.contains('=')
        };
        let start = words.iter().position(|(word, optional)| !optional && !is_wrapper(word));
        let Some(((program, _), words)) = words[start.unwrap_or(words.len())..].split_first()
        else {
            return;
        };
        let (tool, program, words) = match self.driver_among(program, words, directory) {
            Some(at) => (Some(self.project.tools.driver()), words[at].0.clone(), &words[at + 1..]),
            None => match self.tool_of(program, words, directory) {
                Some(tool) => (Some(tool), Str::new(tool.name), words),
                None if words.iter().any(|(word, _)| {
                    word.is_decided() || self.project.tools.of_program(word).is_some()
                }) =>
                {
                    (None, program.clone(), words)
                }
                None => return,
            },
        };
        let files = self
            .state
            .heap
            .dict(self.world.files)
            .iter()
            .flat_map(|files| &files.entries)
            .filter_map(|(path, item)| {
                let text =
                    item.value.as_text().filter(|_| !item.optional).unwrap_or_else(Str::unknown);
                Some((AbsolutePath::new(path.known_text()?)?, text))
            })
            .collect();
        let command = Box::new(Command {
            program,
            words: words.to_vec(),
            directory: directory.clone(),
            inheritance: self.inheritance(environment),
            files,
            after_opaque_step: self.world.has_unseen_files,
            causes: self.blame().map_or(Causes::NONE, |blame| blame.flags),
            span: self.at,
        });
        self.record_event(match tool {
            Some(tool) => Event::Ran(tool, command),
            None => Event::Handed(command),
        });
    }

    /// The position of the script, if the program is Python and runs a driver of the tree.
    fn driver_among(
        &mut self,
        program: &Str,
        words: &[(Str, bool)],
        directory: &Str,
    ) -> Option<usize> {
        path::file_name(program).strip_prefix("python")?;
        let at = words.iter().position(|(word, _)| !matches!(&**word, "-u" | "-B"))?;
        let (script, optional) = &words[at];
        let script = self.absolute_from(directory, script);
        let Place::Tree(script) = self.launch.context.locate(&script) else { return None };
        let is_driver = path::extension(&script) == "py" && self.project.config.is_driver(&script);
        (is_driver && !optional && self.project.sources.is_file(&script)).then_some(at)
    }

    fn tool_of(&mut self, program: &Str, words: &[(Str, bool)], directory: &Str) -> Option<Tool> {
        let named = self.project.tools.of_program(program.known_end());
        if named.is_some() || !has_unknown(path::file_name(program)) {
            return named;
        }
        let tools = self.project.tools;
        if words.iter().any(|(word, _)| tools.of_program(word).is_some() && !word.contains('/')) {
            // It runs the tool, and takes flags of its own.
            return None;
        }
        let is_compiler = words.iter().any(|(word, _)| matches!(&**word, "-c" | "-o"));
        let has_its_project = |tool: &Tool| {
            let is_marked = |mark| words.iter().any(|(word, _)| word.starts_with(mark));
            let mut folders = words.iter().filter(|(word, _)| !word.starts_with('-'));
            let holds = |(folder, _): &(Str, bool)| {
                tool.project_files.iter().any(|file| {
                    let top = Str::concat([folder, &Str::new("/"), &Str::new(file)]);
                    let top = self.absolute_from(directory, &top);
                    self.exists(&top, None).as_int() == Some(1)
                })
            };
            tool.source_folder.is_some()
                && tool.flag_mark.is_some_and(is_marked)
                && !is_compiler
                && folders.any(holds)
        };
        tool_by_words(tools, words).or_else(|| tools.iter().find(has_its_project))
    }

    /// `setup(...)` may run each of its commands, and that of a tool's backend runs the tool.
    fn set_up_package(&mut self, arguments: &Arguments) -> Flow {
        for tool in self.project.tools.iter() {
            let (Some(backend), Some(folders)) = (&tool.backend, &tool.source_folder) else {
                continue;
            };
            let [Some(flags), source] = backend.setup_keywords.map(|it| arguments.named(it)) else {
                continue;
            };
            let source = source.map_or_else(|| Str::new("."), |folder| self.plain_text(folder));
            let start = std::iter::once(tool.name).chain(folders.options.split(' ').next());
            let mut words: Vec<_> =
                start.map(Str::new).chain([source]).map(Item::certain).collect();
            words.extend(self.iterate(flags)?.into_iter().chain([Item::ANY]));
            let words = self.new_list(Shape::List, words);
            self.call_external("subprocess.run", &[words].into())?;
        }
        let extensions = arguments.named("ext_modules").cloned().unwrap_or_default();
        let first_extension = self
            .items(&extensions)
            .and_then(<[Item]>::first)
            .map_or(Value::UNKNOWN, |item| item.value.clone());
        let classes = self.call_builtin_method(
            arguments.named("cmdclass").unwrap_or(&Value::UNKNOWN),
            "values",
            &Arguments::default(),
        )?;
        for class in self.iterate(&classes)? {
            let command =
                Value::from(self.new_instance(class.value, [("extensions", extensions.clone())]));
            for name in ["run", "build_extensions", "build_extension"] {
                if let Some(method) = self.own_method(&command, name) {
                    self.perhaps(true, |this| {
                        this.call(&method, &[first_extension.clone()].into())
                    })?;
                }
            }
        }
        Ok(Value::NONE)
    }
}

/// The folder into which a command certainly puts a wheel.
fn wheel_folder(words: &[(Str, bool)]) -> Option<Str> {
    let texts: Vec<&str> =
        words.iter().filter(|(_, optional)| !optional).map(|(word, _)| &**word).collect();
    let has_pair = |first: &str, second| {
        texts
            .windows(2)
            .any(|pair| pair[0].trim_end_matches('3').ends_with(first) && pair[1] == second)
    };
    let (options, default) = if texts.contains(&"bdist_wheel") {
        (["-d", "--dist-dir"], "dist")
    } else if has_pair("pip", "wheel") {
        (["-w", "--wheel-dir"], ".")
    } else if has_pair("-m", "build") && (texts.contains(&"--wheel") || !texts.contains(&"--sdist"))
    {
        (["-o", "--outdir"], "dist")
    } else {
        return None;
    };
    let chosen =
        words.iter().enumerate().find_map(|(index, (word, _))| match word.split_once('=') {
            Some((name, folder)) => options.contains(&name).then(|| word.part(folder)),
            None => words
                .get(index + 1)
                .filter(|_| options.contains(&&**word))
                .map(|(folder, _)| folder.clone()),
        });
    Some(chosen.unwrap_or_else(|| Str::new(default)))
}

/// The tool that an unknown program must be, to take these words.
fn tool_by_words(tools: &Tools, words: &[(Str, bool)]) -> Option<Tool> {
    let first = words
        .iter()
        .find(|(word, optional)| !optional && !word.starts_with('-'))
        .map(|(word, _)| &**word);
    if first.is_some_and(|first| first.ends_with(".py") || first.ends_with(".sh")) {
        return None;
    }
    let words: Vec<&str> = words.iter().map(|(word, _)| &**word).collect();
    tools.iter().find(|tool| (tool.owns_arguments)(&words, first))
}
