//! The settings of cibuildwheel and of a package's backend in pyproject.toml.

use toml::de::DeTable;

use crate::hosts::programs::PROGRAMS;
use crate::languages::script::{self, run_process};
use crate::languages::texts::{concatenate, substitute};
use crate::languages::ways::{self, Dialect, Way};
use crate::model::{Job, Limit, Os};
use crate::project::Project;
use crate::source::{Author, Origin, SourceFile, Text, pattern};
use crate::syntax::toml::{Reader, Value, at, items};

const PLATFORMS: [(&str, Os); 3] =
    [("linux", Os::Linux), ("macos", Os::Macos), ("windows", Os::Windows)];

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    let backends = || project.tools.iter().filter_map(|tool| tool.backend.as_ref());
    if !backends().any(|backend| file.text.contains(backend.table))
        && !file.text.contains("cibuildwheel")
    {
        return Vec::new();
    }
    let document = match DeTable::parse(&file.text) {
        Ok(document) => document,
        Err(error) => {
            let start = file.text.floor_char_boundary(error.span().map_or(0, |it| it.start));
            let reason = Limit::Unparsed("TOML", error.message().to_owned());
            return vec![ways::unchecked_job(file.span(start..start), reason)];
        }
    };
    let Some(tools) = document.get_ref().get("tool") else { return Vec::new() };
    let settings = Settings { project, file, toml: Reader(file) };
    let mut jobs = Vec::new();
    for backend in backends() {
        let commands =
            at(tools, backend.table).map(|table| (backend.of_settings)(settings.toml, table));
        for (span, words) in commands.into_iter().flatten() {
            jobs.extend(ways::into_jobs(
                ways::run_command(project, words, span, Way::beside(&PROGRAMS, file)),
                backend.table,
            ));
        }
    }
    if let Some(base) = at(tools, "cibuildwheel") {
        let platforms =
            PLATFORMS.iter().filter_map(|(name, os)| Some((at(base, name)?, Some(*os))));
        let others =
            std::iter::once(base).chain(items(at(base, "overrides"))).map(|own| (own, None));
        for (own, os) in others.chain(platforms) {
            jobs.extend(ways::into_jobs(settings.build_wheel(own, base, os), "cibuildwheel"));
        }
    }
    jobs
}

struct Settings<'a> {
    project: &'a Project,
    file: &'a SourceFile,
    toml: Reader<'a>,
}

impl Settings<'_> {
    /// The hooks and the build of one table of cibuildwheel's settings.
    fn build_wheel(&self, own: &Value, base: &Value, os: Option<Os>) -> Vec<Way> {
        let setting = |key| at(own, key).or_else(|| at(base, key));
        let span = self.file.span(own.span());
        let fixed = |text: &str| Text::new(text, Origin::new(span, Author::Fixed));
        let mut way = Way::beside(&PROGRAMS, self.file);
        way.context.os = os;
        let folder = way.directory(span);
        let mut exports = vec![fixed("export ")];
        exports.extend(
            setting("environment").filter(|it| it.get_ref().is_str()).map(|it| self.toml.text(it)),
        );
        for (name, value) in self.toml.entries(setting("environment")) {
            exports.extend([name, fixed("=\""), self.toml.text(value), fixed("\" ")]);
        }
        let exports =
            substitute(&concatenate(exports), pattern!(r"[\r\n]"), |_, _| Some(fixed(" ")));
        let mut ways = script::run(self.project, Dialect::Shell, &exports, vec![way]);
        let dialect = if os == Some(Os::Windows) { Dialect::Batch } else { Dialect::Shell };
        for hook in ["before-all", "before-build"].into_iter().filter_map(setting) {
            let lines = items(Some(hook)).flat_map(|line| [self.toml.text(line), fixed("\n")]);
            let script =
                if hook.get_ref().is_str() { self.toml.text(hook) } else { concatenate(lines) };
            let script = substitute(&script, pattern!(r"\{(?:project|package)\}"), |_, _| {
                Some(folder.clone())
            });
            ways = run_process(self.project, dialect, &script, ways);
        }
        let mut words = ["pip", "wheel", "."].map(fixed).to_vec();
        for (name, value) in self.toml.entries(setting("config-settings")) {
            let values = items(Some(value)).chain(value.get_ref().is_str().then_some(value));
            words.extend(values.flat_map(|it| {
                [fixed("-C"), concatenate([name.clone(), fixed("="), self.toml.text(it)])]
            }));
        }
        ways.into_iter()
            .flat_map(|way| ways::run_command(self.project, words.clone(), span, way))
            .collect()
    }
}
