//! The preset that a command names, and what it gives the command.

use super::macros::Expander;
use super::{Kind, Lineage, PROJECT_FILE, Preset, Presets, USER_FILE, conditions, read};
use crate::model::{
    Context, Fact, Fault, Flaw, Layer, LayerKind, Medium, Pin, Place, Related, Version, nearest,
    quoted_list, varying_part,
};
use crate::project::Project;
use crate::schema::cmake::{OUTSIDE, PRESET_FORMAT, Release};
use crate::source::{AbsolutePath, Flag, Origin, Stance, Text, TreePath, path, wildcards};
use crate::syntax::json::{Json, Node};
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::command_line::{self, Definition, Item};
use crate::tools::cmake::faults::too_old;

/// The fields that stand for cache variables, and beat them.
const FIELD_VARIABLES: [(&str, &str); 5] = [
    ("generator", "CMAKE_GENERATOR"),
    ("architecture", "CMAKE_GENERATOR_PLATFORM"),
    ("toolset", "CMAKE_GENERATOR_TOOLSET"),
    ("toolchainFile", "CMAKE_TOOLCHAIN_FILE"),
    ("installDir", "CMAKE_INSTALL_PREFIX"),
];

pub struct Selection<'a> {
    pub kind: Kind,
    pub flag: &'a Flag,
    pub name: &'a Text,
    /// The tree path of the source folder.
    pub folder: &'a str,
    pub items: &'a [Item<'a>],
}

#[derive(Default)]
pub struct Chosen {
    /// The build folder, in canonical form.
    pub build: Option<AbsolutePath>,
    /// Empty unless the command configures.
    pub definitions: Vec<Definition>,
    pub environment: Vec<(String, Text)>,
    pub targets: Vec<Text>,
    pub configuration: Option<(Flag, Text)>,
}

/// The flag that names a preset, and the name. A workflow's needs no flag.
pub fn named(kind: Kind, items: &[Item]) -> Option<(Flag, Text)> {
    match (command_line::last(items, "--preset"), items.first()) {
        (Some(argument), _) => Some((argument.flag(), argument.value()?.text())),
        (None, Some(Item::Positional(name) | Item::Unknown(name))) if kind == Kind::Workflow => {
            Some((
                Flag::given("--workflow", Stance::Value, name.origin()).with_value(name),
                Text::clone(name),
            ))
        }
        _ => None,
    }
}

/// The working directory in which a project lies, as a settled context and a tree path.
pub fn working_folder(project: &Project, context: &Context) -> Option<(Context, TreePath)> {
    [PROJECT_FILE, USER_FILE, "CMakeLists.txt"].iter().find_map(|name| {
        context.candidates(name).find_map(|(directory, place)| match place {
            Place::Tree(file) if project.sources.is_file(&file) => {
                Some((context.in_directory(directory), file.parent()))
            }
            _ => None,
        })
    })
}

pub fn usable_names(project: &Project, folder: &str, kind: Kind) -> Vec<String> {
    read::presets(project, folder).usable(kind).map(str::to_owned).collect()
}

impl Presets {
    fn usable(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let usable =
            self.by_name.values().filter(move |preset| preset.kind == kind && !preset.is_hidden());
        usable.map(|preset| preset.name.as_str())
    }
}

impl Selection<'_> {
    /// `None`, perhaps with a fact that says why, if the preset cannot be used or read.
    pub fn choose(
        &self,
        project: &Project,
        context: &Context,
        facts: &mut Vec<Fact>,
    ) -> Option<Chosen> {
        let is_rewritten = context.written.keys().any(|file| file.ends_with("Presets.json"));
        if is_rewritten || command_line::last(self.items, "--presets-file").is_some() {
            return None;
        }
        let presets = read::presets(project, self.folder);
        // The file's own jobs report its faults once, rather than for each preset.
        if context.medium != Medium::Stored {
            facts.extend(presets.faults.iter().cloned().map(Fact::from));
        }
        facts.extend(
            context.versions.of(CMAKE).and_then(|pin| too_new(&presets, pin)).map(Fact::from),
        );
        let Some(preset) = presets.get(self.kind, self.name.known()?) else {
            // A script that lists the presets may well pick another for one that is not there.
            let asks_first = self.name.pieces().any(|(_, origin)| origin.hops().next().is_some())
                && (self.flag.span())
                    .is_some_and(|it| project.sources.get(it.file).text.contains("--list-presets"));
            let fault = self.undefined(&presets, context).filter(|_| !asks_first);
            facts.extend(fault.filter(|_| !self.may_be_generated(project)).map(Fact::from));
            return None;
        };
        let configure = presets.configure_preset(preset)?;
        let (lineage, configure_lineage) = (presets.lineage(preset)?, presets.lineage(configure)?);
        let mut expander = Expander::of_preset(&presets, configure, context);
        let mut own_expander = Expander::of_preset(&presets, preset, context);
        let is_enabled = conditions::holds(&configure_lineage, &mut expander) != Some(false)
            && conditions::holds(&lineage, &mut own_expander) != Some(false);
        if let Some(fault) = self.unusable(preset, configure, is_enabled, context) {
            facts.push(fault.into());
            return None;
        }
        let mut chosen = Chosen::default();
        if let Some((_, node, giver)) = configure_lineage.field("binaryDir") {
            let folder = expander.expand(node.text()?, giver.file);
            chosen.build = folder
                .known()
                .map(|folder| context.canonical(&AbsolutePath::of_tree(self.folder).join(folder)));
        }
        if matches!(self.kind, Kind::Configure | Kind::Workflow) {
            chosen.definitions = definitions(configure, &configure_lineage, &mut expander);
            for (name, (_, node, giver)) in configure_lineage.entries("environment") {
                let value = node.text().map(|text| expander.expand(text, giver.file));
                chosen.environment.push((name.to_owned(), value.unwrap_or_default()));
            }
        }
        if let Some((_, node, giver)) = lineage.field("targets") {
            chosen.targets = node
                .items()
                .iter()
                .filter_map(Node::text)
                .map(|name| own_expander.expand(name, giver.file))
                .collect();
        }
        chosen.configuration = lineage.field("configuration").and_then(|(key, node, _)| {
            Some((
                Flag::given(key.as_str(), Stance::Value, key.origin()).with_value(node.text()?),
                node.text()?.clone(),
            ))
        });
        (configure_lineage.is_whole && lineage.is_whole).then_some(chosen)
    }

    /// Whether a program of the tree spells both the user's file and the name, and so may write them,
    /// or the tree has such a file to copy.
    fn may_be_generated(&self, project: &Project) -> bool {
        let quoted = format!("\"{}\"", self.name.as_str());
        let has_name =
            |file: &String| project.sources.load(file).is_ok_and(|it| it.text.contains(&quoted));
        let is_program =
            |it: &&String| path::has_extension(it, &["py", "sh", "ps1", "cmake", "in"]);
        let is_copy = |it: &&String| {
            !project.sources.is_file(&path::join(path::parent(it), "CMakeLists.txt"))
        };
        let copies = project.files_like(&[USER_FILE]).into_iter().filter(is_copy);
        project.files_spelling(USER_FILE).iter().filter(is_program).chain(copies).any(has_name)
    }

    fn undefined(&self, presets: &Presets, context: &Context) -> Option<Fault> {
        let (name, kind) = (self.name.as_str(), self.kind.name());
        let may_be_written = context.after_opaque_step
            || !matches!(context.medium, Medium::Typed | Medium::Script)
            || context.directory_is_guess;
        if presets.is_partial
            || presets.files.is_empty() && may_be_written
            || OUTSIDE.generated_presets.iter().any(|pattern| wildcards::matches(pattern, name))
        {
            return None;
        }
        let flaw = Flaw::Undefined { role: format!("{kind} preset"), scope: String::new() };
        let mut fault = Fault::in_value(flaw, self.flag);
        let meant = nearest(name, presets.usable(self.kind));
        fault.span = varying_part(self.name, meant).or(fault.span);
        Some(match Kind::ALL.into_iter().find_map(|kind| presets.get(kind, name)) {
            Some(other) => fault
                .because(format!("that is a {} preset", other.kind.name()))
                .with(Related::Declaration, other.name.span())
                .remedy(format!("each kind has its own names: add a {kind} preset `{name}`")),
            _ if meant.is_some() => fault.meant(meant, self.name.exact_span()),
            _ if presets.usable(self.kind).next().is_none() => {
                fault.remedy(format!("define it in `{}`", path::join(self.folder, PROJECT_FILE)))
            }
            _ => fault.remedy(format!("use {}", quoted_list(presets.usable(self.kind), "or"))),
        })
    }

    fn unusable(
        &self,
        preset: &Preset,
        configure: &Preset,
        is_enabled: bool,
        context: &Context,
    ) -> Option<Fault> {
        let state = match context.os {
            _ if preset.is_hidden() => "hidden".to_owned(),
            _ if configure.is_hidden() => format!("based on the hidden `{}`", configure.name),
            _ if is_enabled => return None,
            Some(os) => format!("disabled on {} by its condition", os.name()),
            None => "disabled by its condition".to_owned(),
        };
        let fault =
            Fault::in_value(Flaw::Unusable("preset"), self.flag).because(format!("it is {state}"));
        Some(fault.with(Related::Declaration, preset.name.span()))
    }
}

fn definitions(preset: &Preset, lineage: &Lineage, expander: &mut Expander) -> Vec<Definition> {
    let layer = Layer::new(LayerKind::Stored, format!("preset {}", preset.name));
    let mut define = |name: &Text, node: &Node, giver: &Preset| {
        let given = node.get("value").unwrap_or(node);
        let value = match &given.value {
            Json::String(text) => expander.expand(text, giver.file),
            Json::Bool(value) => {
                Text::new(if *value { "TRUE" } else { "FALSE" }, Origin::user(given.span))
            }
            _ => return None,
        };
        let stated = node.get("type").and_then(Node::text).map(Text::to_string);
        let cache_type = stated.or(node.boolean().map(|_| "BOOL".to_owned()));
        let definition = Definition::stored(name.clone(), value, layer.clone());
        Some(Definition { cache_type, is_shared: !std::ptr::eq(giver, preset), ..definition })
    };
    let mut from_fields = Vec::new();
    for (field, variable) in FIELD_VARIABLES {
        let strategy =
            lineage.members.iter().find_map(|giver| giver.node.get(field)?.get("strategy")?.text());
        if let Some((key, node, giver)) = lineage.field(field)
            && strategy.is_none_or(|strategy| strategy.as_str() != "external")
            && let Some((definition, origin)) = define(key, node, giver).zip(key.origin())
            && !definition.value.is_empty()
        {
            from_fields.push(Definition { name: Text::new(variable, origin), ..definition });
        }
    }
    let variables = lineage.entries("cacheVariables");
    let kept = variables
        .values()
        .filter(|(name, ..)| from_fields.iter().all(|it| it.name.as_str() != name.as_str()));
    let mut definitions: Vec<_> =
        kept.filter_map(|(name, node, giver)| define(name, node, giver)).collect();
    definitions.append(&mut from_fields);
    definitions
}

fn too_new(presets: &Presets, pin: &Pin) -> Option<Fault> {
    presets.files.iter().find_map(|file| {
        let minimum = file.root.get("cmakeMinimumRequired").map(|node| {
            let numbers = ["major", "minor", "patch"]
                .map(|part| node.get(part).and_then(Node::number).unwrap_or(0));
            (Release(Version(numbers.into())), node.span)
        });
        let first_reader = PRESET_FORMAT.releases.iter().take(file.version).next_back();
        let (needed, subject, span) =
            match first_reader.filter(|release| release.is_after(&pin.version)) {
                Some(release) => {
                    (release, format!("`version` {}", file.version), file.root.get("version")?.span)
                }
                None => {
                    let (release, span) =
                        minimum.as_ref().filter(|(release, _)| release.is_after(&pin.version))?;
                    (release, "`cmakeMinimumRequired`".to_owned(), *span)
                }
            };
        let fault = Fault::new(too_old(pin, needed), pin.span, &file.path);
        Some(fault.because(format!("its {subject} asks for that")).with(Related::Requirement, span))
    })
}
