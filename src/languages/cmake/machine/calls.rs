//! Functions and macros, and the frames that they share with files.

use std::hash::{Hash, Hasher};
use std::mem::replace;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::branch::Fork;

use super::{Binding, Causes, Exit, Flow, Foreign, Machine, Policies, Source, Word};
use super::{Effect, Question, Unit};
use crate::languages::cmake::code::{Builtin, Code, Command, Definition};
use crate::languages::cmake::name::{Name, digest};
use crate::languages::cmake::text;
use crate::schema::cmake::OUTSIDE;
use crate::source::{AbsolutePath, MAX_NESTING, Span, has_unknown, path};

/// How often code is entered again while it is unknown whether its recursion ends.
const MAX_DOUBTFUL_RECURSION: usize = 2;
/// Definitions of one name under unknown conditions, of which a call takes each.
const MAX_DEFINITIONS: usize = 4;

#[derive(Default)]
pub struct Calls {
    /// The functions, macros and files that are running, the outermost first.
    pub frames: Vec<Frame>,
    /// By `cmake_policy(PUSH)`.
    pub pushed_policies: Vec<Policies>,
    pub(super) callables: FxHashMap<Name, Vec<Arc<Callable>>>,
    substitutions: Option<Arc<Substitutions>>,
}

#[derive(Clone, Debug)]
pub struct Callable {
    name: Name,
    definition: Arc<Definition>,
    parameters: Vec<Name>,
    policies: Policies,
    /// Of the macro whose body holds the definition.
    substitutions: Option<Arc<Substitutions>>,
    is_certain: bool,
    /// Of its place, its parameters and its policies.
    digest: u64,
}

/// The arguments of a macro, which replace references in its text.
#[derive(Debug)]
struct Substitutions {
    callable: Arc<Callable>,
    arguments: Arc<[Word]>,
}

impl Calls {
    /// Tells apart all that a name may call.
    pub(super) fn digest_of(&self, name: &Name) -> u64 {
        let rivals = self.callables.get(name).into_iter().flatten();
        rivals.fold(0, |all, it| all.rotate_left(7) ^ it.digest.wrapping_add(it.is_certain.into()))
    }

    /// Tells apart all that the running code can learn of its callers, but their arguments.
    pub(super) fn digest_of_callers(&self, doubt: usize) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        for frame in &self.frames {
            (frame.call, frame.identity, frame.doubt < doubt).hash(&mut hasher);
        }
        let own_macro = self.substitutions.as_ref().map(|it| it.callable.digest);
        (own_macro, &self.pushed_policies).hash(&mut hasher);
        hasher.finish()
    }
}

impl Frame {
    pub(super) fn arguments(&self) -> &[Word] {
        match &self.kind {
            FrameKind::File => &[],
            FrameKind::Macro(arguments) | FrameKind::Function(arguments) => arguments,
        }
    }
}

impl Callable {
    pub(super) fn in_doubt(&self) -> Arc<Self> {
        Arc::new(Self { is_certain: false, ..self.clone() })
    }
}

impl PartialEq for Callable {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && Arc::ptr_eq(&self.definition, &other.definition)
    }
}

impl Eq for Callable {}

impl Hash for Callable {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.name.hash(state);
    }
}

pub struct Frame {
    /// The command that entered it.
    pub call: Span,
    /// Tells one function or file from another.
    pub identity: Span,
    pub kind: FrameKind,
    doubt: usize,
}

pub enum FrameKind {
    File,
    Macro(Arc<[Word]>),
    Function(Arc<[Word]>),
}

impl Machine<'_> {
    pub(super) fn define(&mut self, definition: &Arc<Definition>) {
        let words = self.expand(&definition.header.arguments);
        let Some((name, parameters)) = words.split_first() else { return };
        let parameters: Vec<_> = parameters.iter().map(Word::name).collect();
        let callable = Arc::new(Callable {
            digest: digest((definition.header.span, &parameters, self.policies)),
            name: Name::new(name.to_ascii_lowercase()),
            definition: definition.clone(),
            parameters,
            policies: self.policies,
            substitutions: self.calls.substitutions.clone(),
            is_certain: self.doubt() == 0,
        });
        if let Some(survey) = &mut self.survey {
            survey.note_definition(definition, &callable.parameters);
        }
        match callable.substitutions {
            // The arguments of the macro around it hold causes, which mean nothing to another run.
            Some(_) => self.note_lasting_effect(),
            None => self.note_effect(|| Effect::Defines(callable.clone())),
        }
        self.add_callable(callable);
    }

    pub(super) fn add_callable(&mut self, callable: Arc<Callable>) {
        self.ask(|| Question::Command(callable.name.clone()));
        let rivals = self.calls.callables.entry(callable.name.clone()).or_default();
        rivals.retain(|rival| !callable.is_certain && *rival != callable);
        rivals.push(callable);
        let count = rivals.len();
        rivals.drain(..count.saturating_sub(MAX_DEFINITIONS));
        self.is_within(count, MAX_DEFINITIONS, "the limit of 4 rival definitions of a command");
    }

    pub(super) fn is_command(&self, name: &str) -> Option<bool> {
        let name = Name::new(name.to_ascii_lowercase());
        self.ask(|| Question::Command(name.clone()));
        match self.calls.callables.get(&name) {
            Some(rivals) => rivals.iter().any(|rival| rival.is_certain).then_some(true),
            None if Builtin::named(&name).is_some() => Some(true),
            None => {
                // CMake has a few more commands than are told apart here.
                let may_be_builtin = name.split_once('_').is_none_or(|(first, _)| {
                    ["add", "cmake", "ctest", "get", "load", "set", "target"].contains(&first)
                });
                (self.is_all_in_sight() && !may_be_builtin && !has_unknown(&name)).then_some(false)
            }
        }
    }

    pub(super) fn run_call(&mut self, name: &Name, command: &Command) -> Flow {
        let words = self.expand(&command.arguments);
        self.trace_spellings(command, &words);
        self.call(name, words)
    }

    /// Calls a function or macro by its name in lower case.
    pub fn call(&mut self, name: &Name, words: Vec<Word>) -> Flow {
        // A copy of a package manager in the tree does what the original does.
        if let Some(fetcher) =
            OUTSIDE.fetchers.iter().find(|it| it.commands.iter().any(|it| **name == **it))
        {
            self.run_fetcher(fetcher, &words);
            return Flow::Next;
        }
        self.ask(|| Question::Command(name.clone()));
        let Some(rivals) = self.calls.callables.get(name).cloned() else {
            return self.run_module_command(name, &words);
        };
        let arguments: Arc<[Word]> = words.into();
        if let [only] = &rivals[..] {
            return self.enter_callable(only, arguments);
        }
        let (mut fork, call) = (Fork::default(), self.span);
        for rival in &rivals {
            self.span = call;
            self.run_arm(&mut fork, |machine| machine.enter_callable(rival, arguments.clone()));
        }
        self.join(fork)
    }

    fn enter_callable(&mut self, callable: &Arc<Callable>, arguments: Arc<[Word]>) -> Flow {
        let run = |machine: &mut Self| machine.run_callable(callable, arguments);
        match &*callable.definition {
            Definition { is_macro: true, .. } => run(self),
            Definition { header, .. } => self.run_or_sum_up(Unit::Function, header.span, run),
        }
    }

    fn run_callable(&mut self, callable: &Arc<Callable>, arguments: Arc<[Word]>) -> Flow {
        let Definition { is_macro, header, body } = &*callable.definition;
        let policies = replace(&mut self.policies, callable.policies);
        let flow = if *is_macro {
            let kind = FrameKind::Macro(arguments.clone());
            let substitutions =
                Some(Arc::new(Substitutions { callable: callable.clone(), arguments }));
            self.in_frame(header.span, kind, substitutions, |machine| machine.run(body))
        } else {
            let mark = self.store.enter_scope();
            self.bind_parameters(&callable.parameters, &arguments);
            let (kind, substitutions) =
                (FrameKind::Function(arguments), callable.substitutions.clone());
            let flow = self.in_frame(header.span, kind, substitutions, |machine| {
                machine.catch(Exit::Return, |machine| machine.run(body))
            });
            self.store.leave_scope(mark);
            flow
        };
        // What a function or macro does to the policies stays with its caller.
        if self.policies == callable.policies {
            self.policies = policies;
        }
        flow
    }

    fn bind_parameters(&mut self, parameters: &[Name], arguments: &[Word]) {
        let unknown = Word::new(text::unknown(), Causes::NONE);
        let values = arguments.iter().chain(std::iter::repeat(&unknown)).cloned();
        let rest = self.list_of(arguments.get(parameters.len()..).unwrap_or_default());
        thread_local!(static LISTS: [Name; 2] = ["ARGN", "ARGV"].map(Name::new));
        let lists = LISTS.with(Clone::clone).into_iter().zip([rest, self.list_of(arguments)]);
        for (name, value) in lists.chain(parameters.iter().cloned().zip(values)) {
            self.store.set(self.store.scope(), name, local(value));
        }
    }

    /// Runs a whole file, which `identity` tells from others.
    pub fn run_code(&mut self, code: &Code, identity: Span) -> Flow {
        self.in_frame(identity, FrameKind::File, None, |machine| {
            machine.catch(Exit::Return, |machine| machine.run(&code.body))
        })
    }

    fn in_frame(
        &mut self,
        identity: Span,
        kind: FrameKind,
        substitutions: Option<Arc<Substitutions>>,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let doubt = self.doubt();
        let same = self.calls.frames.iter().filter(|frame| frame.identity == identity);
        // A survey learns nothing from recursion on something unknown.
        let most = if self.survey.is_some() && has_unknown_argument(&kind) {
            1
        } else {
            MAX_DOUBTFUL_RECURSION
        };
        if same.filter(|frame| frame.doubt < doubt).count() >= most {
            self.world.foreign = Foreign::Anything;
            self.rule_out_summary();
            self.build.may_make_more = true;
            return Flow::Next;
        }
        if self.calls.frames.len() >= MAX_NESTING {
            self.exhaust("the limit of 200 nested calls and includes");
            return Flow::Dead;
        }
        let call = self.span;
        self.calls.frames.push(Frame { call, identity, kind, doubt });
        let outer = replace(&mut self.calls.substitutions, substitutions);
        let flow = run(self);
        self.calls.substitutions = outer;
        self.calls.frames.pop();
        self.span = call;
        flow
    }

    /// The argument of a macro that `${name}` stands for.
    pub(super) fn substitute(&mut self, name: &Name) -> Option<Word> {
        let innermost = self.calls.substitutions.clone()?;
        let mut found = None;
        // The outermost macro has replaced its references first.
        let macros =
            std::iter::successors(Some(&innermost), |inner| inner.callable.substitutions.as_ref());
        for Substitutions { callable, arguments } in macros.map(|substitutions| &**substitutions) {
            let position = callable.parameters.iter().position(|parameter| parameter == name);
            let value = match (position, &**name) {
                (Some(position), _) => {
                    let missing = || Word::new(text::unknown(), Causes::NONE);
                    Some(arguments.get(position).cloned().unwrap_or_else(missing))
                }
                (_, "ARGV") => Some(self.list_of(arguments)),
                (_, "ARGN") => Some(
                    self.list_of(arguments.get(callable.parameters.len()..).unwrap_or_default()),
                ),
                _ => numbered_argument(name, arguments),
            };
            found = value.or(found);
        }
        let is_in_macro = matches!(self.calls.frames.last()?.kind, FrameKind::Macro(_));
        if !is_in_macro || innermost.callable.substitutions.is_some() {
            self.rule_out_memo();
        } else if found.is_some() || name.starts_with("ARG") {
            self.note_arguments_read(self.calls.frames.len() - 1);
        }
        // CMake would read these as escapes and references once more.
        found.map(|word| match word.contains('\\') || word.contains("${") {
            true => Word::new(text::unknown(), word.causes),
            false => Word { is_quoted: false, ..word },
        })
    }

    /// The arguments of the innermost function.
    pub fn function_arguments(&self) -> impl Iterator<Item = (&Frame, &Arc<[Word]>)> {
        self.calls.frames.iter().enumerate().rev().filter_map(|(position, frame)| {
            let FrameKind::Function(arguments) = &frame.kind else { return None };
            self.note_arguments_read(position);
            Some((frame, arguments))
        })
    }

    /// The variables that are worked out when they are read, since few ever are.
    pub(super) fn automatic_variable(&mut self, name: &str) -> Option<Binding> {
        if name.starts_with("ARGV") || name == "ARGC" {
            let found = self
                .function_arguments()
                .find_map(|(_, arguments)| numbered_argument(name, arguments));
            return Some(
                found.map_or(Binding { source: Source::Local, ..Binding::default() }, local),
            );
        }
        if let Some(group) = name.strip_prefix("CMAKE_MATCH_") {
            return Some(self.matched_group(group));
        }
        let part = name.strip_prefix("CMAKE_CURRENT_FUNCTION_LIST_")?;
        let file = self.project.sources.get(self.function_arguments().next()?.0.identity.file);
        let file = AbsolutePath::of_tree(&file.path).to_string();
        match part {
            "FILE" => Some(Binding::new(file, Causes::NONE)),
            "DIR" => Some(Binding::new(path::parent(&file), Causes::NONE)),
            _ => None,
        }
    }

    /// The outermost call in the innermost file, which is where a wrapper's user wrote a name.
    pub fn written_at(&self) -> Span {
        let calls = self
            .calls
            .frames
            .iter()
            .rev()
            .take_while(|frame| !matches!(frame.kind, FrameKind::File));
        calls.last().map_or(self.span, |frame| frame.call)
    }
}

fn has_unknown_argument(kind: &FrameKind) -> bool {
    matches!(kind, FrameKind::Function(arguments) if arguments.iter().any(|it| it == text::UNKNOWN_TEXT))
}

fn local(value: Word) -> Binding {
    Binding { source: Source::Local, ..Binding::new(value.text, value.causes) }
}

/// `ARGC` and `ARGV0`, `ARGV1` and so on.
fn numbered_argument(name: &str, arguments: &[Word]) -> Option<Word> {
    let rest = name.strip_prefix("ARG")?;
    let is_loose = |word: &Word| !word.is_quoted && has_unknown(word);
    let unknown =
        || arguments.iter().any(is_loose).then(|| Word::new(text::unknown(), Causes::NONE));
    if rest == "C" {
        return unknown().or_else(|| Some(Word::new(arguments.len().to_string(), Causes::NONE)));
    }
    arguments.get(rest.strip_prefix('V')?.parse::<usize>().ok()?).cloned().or_else(unknown)
}
