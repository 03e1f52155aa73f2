//! Third-party actions: the commands that they compose and the versions that they know.

#[derive(Debug, serde::Deserialize)]
pub struct Action {}
