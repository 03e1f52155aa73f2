//! What the name of a container image tells.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::Way;
use crate::model::{Os, Pin, Version, Versions};
use crate::source::Text;

/// schemas/images.toml.
#[derive(Deserialize)]
struct Patterns {
    windows: String,
    cuda: Vec<String>,
}

struct Images {
    windows: Regex,
    cuda: Vec<Regex>,
}

static IMAGES: LazyLock<Images> = LazyLock::new(|| {
    let patterns: Patterns = toml::from_str(include_str!("../../../schemas/images.toml"))
        .expect("the bundled table of images is valid");
    let compile = |pattern: &String| Regex::new(pattern).expect("its patterns are valid");
    Images {
        windows: compile(&patterns.windows),
        cuda: patterns.cuda.iter().map(compile).collect(),
    }
});

/// Moves the way into an image: its system, and the versions that its name pins. The pins of the
/// machine around it no longer hold.
pub fn apply_image(way: &mut Way, image: &Text) {
    let context = &mut way.context;
    context.os = if IMAGES.windows.is_match(image) {
        Some(Os::Windows)
    } else if context.os == Some(Os::Windows) {
        None
    } else {
        Some(Os::Linux)
    };
    context.versions = Versions { cuda: cuda_version(image), ..Versions::default() };
}

fn cuda_version(image: &Text) -> Option<Pin> {
    let found = IMAGES.cuda.iter().find_map(|pattern| pattern.captures(image)?.get(1))?;
    let span = image.origin_of(found.range())?.span;
    Some(Pin { version: Version::parse(found.as_str())?, span })
}
