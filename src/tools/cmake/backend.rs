//! scikit-build and its kin: how the flags of a Python package reach CMake.

use crate::languages::shell::split_words;
use crate::languages::texts::concatenate;
use crate::model::Word;
use crate::model::tool::{Backend, PackageBuild, PlacedCommand};
use crate::source::{Author, Origin, Sources, Text, UNKNOWN, UNKNOWN_WORDS};
use crate::syntax::toml::{Reader, Value, at, items};

pub const SCIKIT_BUILD: Backend = Backend {
    table: "scikit-build",
    setup_keywords: ["cmake_args", "cmake_source_dir"],
    of_settings,
    of_build,
};

fn of_settings(toml: Reader, base: &Value) -> Vec<PlacedCommand> {
    let tables = std::iter::once(base).chain(items(at(base, "overrides")));
    tables.filter_map(|own| configure(toml, own, base)).collect()
}

/// The configure command for one table of settings, which replace those of `base`.
fn configure(toml: Reader, own: &Value, base: &Value) -> Option<PlacedCommand> {
    let first =
        ["cmake.define", "cmake.args", "cmake.build-type"].iter().find_map(|key| at(own, key))?;
    let span = toml.0.span(first.span());
    let fixed = |text: &str| Text::new(text, Origin::new(span, Author::Fixed));
    let definition = |name: Text, value: Text| concatenate([fixed("-D"), name, fixed("="), value]);
    let setting = |key| at(own, key).or_else(|| at(base, key));
    let source = setting("cmake.source-dir").map_or(fixed("."), |folder| toml.text(folder));
    // The backend adds definitions of its own, and those in CMAKE_ARGS.
    let mut words =
        vec![fixed("cmake"), fixed("-S"), source, fixed("-DSKBUILD=2"), Text::unknown_words(span)];
    let mut definitions: Vec<Word> = Vec::new();
    for (name, value) in toml.entries(setting("cmake.define")) {
        let value = at(value, "default").unwrap_or(value);
        let items: Vec<_> =
            items(Some(value)).flat_map(|item| [fixed(";"), toml.text(item)]).skip(1).collect();
        definitions.push(definition(
            name,
            if items.is_empty() { toml.text(value) } else { concatenate(items) },
        ));
    }
    definitions.extend(items(setting("cmake.args")).map(|argument| toml.text(argument)));
    if !definitions.iter().any(|word| word.contains("CMAKE_BUILD_TYPE")) {
        let build_type = setting("cmake.build-type").map(|value| toml.text(value));
        words.extend(
            build_type
                .filter(|it| !it.is_empty())
                .map(|it| definition(fixed("CMAKE_BUILD_TYPE"), it)),
        );
    }
    words.extend(definitions);
    Some((span, words))
}

fn of_build(sources: &Sources, build: &PackageBuild) -> Option<Vec<Word>> {
    let added = |text: &str| Text::new(text, build.origin.clone());
    let definition = |entry: Text| concatenate([added("-D"), entry]);
    let listed = |name| (build.environment)(name).map(|list| entries(&list)).unwrap_or_default();
    let mut flags =
        (build.environment)("CMAKE_ARGS").map(|it| split_words(&it)).unwrap_or_default();
    flags.extend_from_slice(build.extra);
    let mut for_core = listed("SKBUILD_CMAKE_ARGS");
    for_core.extend(listed("SKBUILD_CMAKE_DEFINE").into_iter().map(definition));
    for setting in build.settings {
        let key = setting.strip_prefix("skbuild.").unwrap_or(setting);
        let rest = |prefix| key.strip_prefix(prefix).map(|rest| setting.part(rest));
        for_core.extend(rest("cmake.args=").iter().flat_map(entries));
        for_core.extend(rest("cmake.define.").map(definition));
    }
    if flags.is_empty() && for_core.is_empty() {
        return None;
    }
    let load = |name| sources.load(&build.tree_path.join(name)).ok();
    let source = match load("pyproject.toml").filter(|it| it.text.contains("scikit_build_core")) {
        Some(file) => {
            // The backend puts `CMAKE_ARGS` last.
            flags = [for_core, flags].concat();
            let table: toml::Table = file.text.parse().ok()?;
            let setting = || {
                table.get("tool")?.get("scikit-build")?.get("cmake")?.get("source-dir")?.as_str()
            };
            let typed = build.settings.iter().find_map(|it| it.strip_prefix("cmake.source-dir="));
            build.absolute.join(typed.or_else(setting).unwrap_or("."))
        }
        None => {
            let signs = ["\"CMAKE_ARGS\"", "'CMAKE_ARGS'", "from skbuild", "import skbuild"];
            load("setup.py").filter(|it| signs.iter().any(|sign| it.text.contains(sign)))?;
            let has_project = sources.is_file(&build.tree_path.join("CMakeLists.txt"));
            has_project.then(|| build.absolute.clone())?
        }
    };
    flags.iter().find(|flag| !flag.trim_matches([UNKNOWN, UNKNOWN_WORDS]).is_empty())?;
    // The backend and the package's settings add flags of their own.
    let own = [format!("-S{source}"), format!("-B{UNKNOWN}"), UNKNOWN_WORDS.to_string()];
    Some(own.iter().map(|word| added(word)).chain(flags).collect())
}

fn entries(list: &Text) -> Vec<Word> {
    let entries = list.split(';').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| list.part(entry)).collect()
}
