//! Runs one command whose words are already expanded.

use super::Way;
use crate::model::{Invocation, Step, Tool, Word};
use crate::project::Project;
use crate::source::Span;

/// Whether a text names a build tool, a packaging tool or a script. One that does not cannot
/// reach a build command, and need not be parsed.
pub fn mentions_build(_project: &Project, _text: &str) -> bool {
    true
}

/// Runs one command, whichever dialect it was written in.
pub fn run_command(_project: &Project, words: Vec<Word>, span: Span, mut way: Way) -> Vec<Way> {
    let start = usize::from(words.first().is_some_and(|word| word.starts_with("python")));
    if let Some(program) = words.get(start)
        && let Some(tool) =
            Tool::of_program(program).or(program.ends_with(".py").then_some(Tool::Driver))
    {
        let arguments = words[start + 1..].to_vec();
        let invocation =
            Invocation::new(tool, program.clone(), arguments, span, way.context.clone());
        way.push(Step::Run(invocation.into()));
    }
    vec![way]
}
