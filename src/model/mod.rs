//! The plain data that the stages hand to each other.

mod account;
mod artifact;
mod composition;
mod context;
mod fact;
mod fault;
mod finding;
mod flaw;
mod job;
mod likeness;
mod limit;
mod mention;
mod option;
pub mod remark;
mod renaming;
mod resolution;
mod spelling;
pub mod tool;
mod tools;
mod variation;
mod version;

pub use account::{Account, Cause, Complaint, Failure, Grievance};
pub use artifact::{Artifact, Need, Output, Presence, Product, Remedy};
pub use composition::{CompilerFlag, Composition, Fate};
pub use context::{Context, Medium, Mount, Os, Place, WrittenFile};
pub use fact::{Breach, Fact, Forced, Guard, UnknownName, WrongValue};
pub use fault::{Fault, Related};
pub use finding::{Edit, Finding, Fix, Label, OtherCopy, Rule, Severity};
pub use flaw::{BadValue, Break, Flaw, Mismatch, Placement, Slip, Syntax};
pub use job::{Invocation, Job, JobKey, Step, Word};
pub use likeness::{
    LONGEST_NAME, agree_but_for_digits, are_sisters, is_anagram, is_one_edit_apart, may_be_within,
    nearest, package_of,
};
pub use limit::{Coverage, Limit, Opener};
pub use mention::{Mention, Page, Shape, Whereabouts};
pub use option::{
    Accepted, Deprecation, NamedSet, OptionSpec, OptionType, Reference, Repeat, Retired,
    UnseenCode, Value,
};
pub use renaming::{are_opposed, family, heir, meant_option, successor, variant};
pub use resolution::{
    Detail, Forward, Handover, Layer, LayerKind, OptionState, Resolution, Resolved, Setting,
};
pub use spelling::{
    TYPOGRAPHIC_DASHES, bare_name, cut_short, did_you_mean, enumeration, first_of, name_of,
    quoted_list, spelt,
};
pub use tool::{Names, Tool, ToolSpec};
pub use tools::Tools;
pub use variation::{is_narrower, varying_part};
pub use version::{Pin, Version, Versions};
