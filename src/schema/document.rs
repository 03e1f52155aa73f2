//! The schema files that users can write too: drivers and actions.

use super::action::Action;

#[derive(Default)]
pub struct Schemas {
    /// The project's own actions, which come before the bundled ones.
    pub actions: Vec<Action>,
}
