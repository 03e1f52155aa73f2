//! `if` and `block`, and the conditions that enclose a command.

use super::branch::Fork;
use super::{Causes, Flow, Machine, Node};
use crate::languages::cmake::code::{Branch, Command, Conditional, Statement};

/// Why the code inside a condition runs.
#[derive(Clone, Copy)]
pub struct Enclosing {
    pub own: Causes,
    /// The conditions that failed before an `elseif`.
    pub earlier: Causes,
    /// These two and all around them, as a node of its own.
    pub all: Causes,
}

impl Machine<'_> {
    /// The causes of being where the machine is.
    pub fn control(&self) -> Causes {
        self.conditions.last().map_or(Causes::NONE, |enclosing| enclosing.all)
    }

    /// The caller removes it again, as `run` does at the end of its block.
    pub fn enclose(&mut self, own: Causes, earlier: Causes) {
        let (own, earlier) = if own.is_empty() { (earlier, Causes::NONE) } else { (own, earlier) };
        if !own.is_empty() && self.survey.is_none() {
            let both = self.blame.both(own, earlier);
            let all = self.blame.add(Node::Both(both, self.control()));
            self.conditions.push(Enclosing { own, earlier, all });
        }
    }

    pub(super) fn run_if(&mut self, conditional: &Conditional) -> Flow {
        let mut fork: Option<Fork> = None;
        let (mut earlier, mut stayed) = (Causes::NONE, Causes::NONE);
        let mut taken = None;
        for (index, branch) in conditional.branches.iter().enumerate() {
            let (holds, causes) = self.decide_branch(branch, conditional);
            match holds {
                Some(true) => {
                    self.pass_over(&conditional.branches[index + 1..], conditional, causes);
                    taken = Some((branch, causes));
                    break;
                }
                Some(false) => {
                    self.explore(&branch.body);
                    self.blame.skip(&branch.sets, causes);
                    if branch.leaves {
                        stayed = self.blame.both(stayed, causes);
                    } else if !branch.refuses {
                        earlier = self.blame.both(earlier, causes);
                    }
                }
                None => self.run_arm(fork.get_or_insert_default(), |machine| {
                    let run = |machine: &mut Self| machine.run_branch(branch, causes, earlier);
                    let is_last = index + 1 == conditional.branches.len();
                    if is_last { machine.run_rivalled(run) } else { run(machine) }
                }),
            }
        }
        let earlier = if taken.is_some() { self.blame.both(earlier, stayed) } else { earlier };
        let rest = |machine: &mut Self| {
            taken.map_or(Flow::Next, |(branch, causes)| machine.run_branch(branch, causes, earlier))
        };
        let flow = match fork {
            None => rest(self),
            Some(mut fork) => {
                self.run_arm(&mut fork, rest);
                self.join(fork)
            }
        };
        self.enclose(stayed, Causes::NONE);
        flow
    }

    fn decide_branch(
        &mut self,
        branch: &Branch,
        conditional: &Conditional,
    ) -> (Option<bool>, Causes) {
        if branch.is_else {
            return (Some(true), Causes::NONE);
        }
        let verdict = self.decide(&branch.command);
        if !conditional.only_prints {
            // Testing an option in order to overwrite it is no use of its value.
            let acts = branch.acts && verdict.holds != Some(false);
            self.use_inputs(verdict.causes, (!acts).then_some(&conditional.sets));
        }
        (verdict.holds, verdict.causes)
    }

    fn pass_over(&mut self, branches: &[Branch], conditional: &Conditional, causes: Causes) {
        for branch in branches {
            self.blame.skip(&branch.sets, causes);
            if self.survey.is_some() {
                self.decide_branch(branch, conditional);
                self.explore(&branch.body);
            }
        }
    }

    fn run_branch(&mut self, branch: &Branch, causes: Causes, earlier: Causes) -> Flow {
        let conditions = self.conditions.len();
        self.enclose(causes, earlier);
        let flow = self.run(&branch.body);
        self.conditions.truncate(conditions);
        flow
    }

    pub(super) fn run_block(&mut self, header: &Command, body: &[Statement]) -> Flow {
        let words = self.expand(&header.arguments);
        let has = |keyword: &str| words.iter().any(|word| word == keyword);
        let policies = self.policies;
        let flow = if has("SCOPE_FOR") && !has("VARIABLES") {
            self.run(body)
        } else {
            let mark = self.store.enter_scope();
            let flow = self.run(body);
            let names = words.iter().skip_while(|word| *word != "PROPAGATE").skip(1);
            self.propagate(names, self.store.depth());
            self.store.leave_scope(mark);
            flow
        };
        if !has("SCOPE_FOR") || has("POLICIES") {
            self.policies = policies;
        }
        flow
    }
}
