//! The plain data that the stages hand to each other.

mod artifact;
mod context;
mod fact;
mod finding;
mod job;
mod option;
mod resolution;
mod spelling;
mod version;

pub use artifact::{Artifact, Need, Output, Presence, Product, Remedy};
pub use context::{Context, Medium, Mount, Os, Place, WrittenFile};
pub use fact::{Breach, Fact, Forced, Guard, UnknownName, WrongValue};
pub use finding::{Edit, Finding, Fix, Rule, Severity};
pub use job::{Invocation, Job, Step, Tool, Word};
pub use option::{Arity, Deprecation, OptionSpec, OptionType, Repeat, Value};
pub use resolution::{
    Coverage, Detail, Layer, LayerKind, OptionState, Resolution, Resolved, Setting,
};
pub use spelling::{nearest, quoted_list};
pub use version::{Pin, Version, Versions};
