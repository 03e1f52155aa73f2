//! Looks a workspace's own build settings up in its BUILD files.
//!
//! Macros can declare any target, so a name is only called unknown when it nearly matches one
//! that is there, or when the BUILD file loads nothing.

use std::sync::Arc;

use indexmap::IndexMap;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprCall, Stmt};
use ruff_text_size::Ranged;

use super::arguments::normalise_label;
use super::rc::neighbours;
use super::workspace::Site;
use crate::model::nearest;
use crate::project::Project;
use crate::source::{SourceFile, Span, path};

/// Python's parser is given no more, since it nests as deeply as its input does.
const LARGEST_FILE: usize = 512 * 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettingType {
    Bool,
    Integer,
    Text,
    Choice(Vec<String>),
    /// Each use adds an entry.
    Repeatable,
    Unknown,
}

pub enum Lookup {
    Found {
        setting_type: SettingType,
        declared: Option<Span>,
    },
    /// The package has no such target. It may have one that was meant.
    NoTarget {
        meant: Option<(String, Span)>,
    },
    /// The folder has no BUILD file. A label in another may have been meant.
    NoPackage {
        meant: Option<String>,
    },
}

struct StarlarkFile {
    file: Arc<SourceFile>,
    declarations: Declarations,
}

#[derive(Default)]
struct Declarations {
    targets: IndexMap<String, Target>,
    /// The labels of the files that it loads.
    loads: Vec<String>,
    /// The literal parts of each name that is computed, such as `"with_" + feature`.
    computed: Vec<Vec<String>>,
    /// The types of the build setting rules that the file defines.
    rules: IndexMap<String, SettingType>,
    /// Every target has its name written in this file.
    is_closed: bool,
}

struct Target {
    rule: String,
    values: Vec<String>,
    span: Span,
}

impl Target {
    /// A setting usually stands beside a `config_setting` of a similar name.
    fn may_be_setting(&self) -> bool {
        const STARTS: [&str; 4] = ["config_setting", "constraint_", "filegroup", "platform"];
        const ENDS: [&str; 3] = ["_binary", "_library", "_test"];
        !STARTS.iter().any(|start| self.rule.starts_with(start))
            && !ENDS.iter().any(|end| self.rule.ends_with(end))
    }
}

pub fn type_of(project: &Project, site: &Site, label: &str) -> SettingType {
    match look_up(project, site, label) {
        Lookup::Found { setting_type, .. } => setting_type,
        Lookup::NoTarget { .. } | Lookup::NoPackage { .. } => SettingType::Unknown,
    }
}

pub fn look_up(project: &Project, site: &Site, label: &str) -> Lookup {
    let unchecked = Lookup::Found { setting_type: SettingType::Unknown, declared: None };
    let label = normalise_label(label);
    let local = label.strip_prefix("//").and_then(|rest| rest.split_once(':'));
    let Some(((package_name, name), workspace)) = local.zip(site.workspace.as_ref()) else {
        return unchecked;
    };
    let folder = path::join(&workspace.root, package_name);
    let Some(package) = package(project, &folder) else {
        if neighbours::may_appear(project, &path::join(&folder, "BUILD")) {
            return unchecked;
        }
        let meant = similar_package(project, &folder)
            .and_then(|meant| Some(format!("//{}:{name}", path::below(&meant, &workspace.root)?)));
        return Lookup::NoPackage { meant };
    };
    let helpers = || helpers(project, &workspace.root, &folder, &package);
    if let Some(target) = package.declarations.targets.get(name) {
        return Lookup::Found {
            setting_type: setting_type(target, helpers),
            declared: Some(target.span),
        };
    }
    // A macro may hold the name.
    let helpers = helpers();
    let mut texts = helpers.iter().map(|helper| &helper.file.text).chain([&package.file.text]);
    if !package.declarations.is_closed && texts.any(|text| holds_word(text, name)) {
        return unchecked;
    }
    let mut computed = helpers.iter().chain([&package]).flat_map(|it| &it.declarations.computed);
    if computed.any(|parts| !parts.is_empty() && parts.iter().all(|part| name.contains(part))) {
        return unchecked;
    }
    let targets = || helpers.iter().chain([&package]).flat_map(|it| &it.declarations.targets);
    let settings = targets().filter(|(_, target)| target.may_be_setting());
    let meant = nearest(name, settings.map(|(name, _)| name.as_str())).and_then(|meant| {
        let (_, target) = targets().find(|(name, _)| *name == meant)?;
        Some((format!("//{package_name}:{meant}"), target.span))
    });
    if meant.is_some() || package.declarations.is_closed {
        Lookup::NoTarget { meant }
    } else {
        unchecked
    }
}

fn package(project: &Project, folder: &str) -> Option<Arc<StarlarkFile>> {
    ["BUILD.bazel", "BUILD"].iter().find_map(|name| read(project, &path::join(folder, name)))
}

/// The `.bzl` files in a package's folder, and those of the workspace that it loads.
fn helpers(
    project: &Project,
    root: &str,
    folder: &str,
    package: &StarlarkFile,
) -> Vec<Arc<StarlarkFile>> {
    let names =
        project.sources.files.list(folder).into_iter().filter(|name| name.ends_with(".bzl"));
    let loaded = package.declarations.loads.iter().filter_map(|label| {
        let local = normalise_label(label).strip_prefix("//")?.replace(':', "/");
        Some(path::join(root, local.trim_start_matches('/')))
    });
    let paths = names.map(|name| path::join(folder, &name)).chain(loaded);
    paths.filter_map(|path| read(project, &path)).collect()
}

fn similar_package(project: &Project, folder: &str) -> Option<String> {
    let siblings = project.sources.files.list(path::parent(folder));
    let meant = nearest(path::file_name(folder), siblings.iter().map(String::as_str))?;
    Some(path::join(path::parent(folder), meant)).filter(|meant| package(project, meant).is_some())
}

fn setting_type(target: &Target, helpers: impl Fn() -> Vec<Arc<StarlarkFile>>) -> SettingType {
    let own = |helper: &Arc<StarlarkFile>| helper.declarations.rules.get(&target.rule).cloned();
    match target.rule.as_str() {
        "bool_flag" => SettingType::Bool,
        "int_flag" => SettingType::Integer,
        "string_flag" if !target.values.is_empty() => SettingType::Choice(target.values.clone()),
        "string_flag" | "label_flag" => SettingType::Text,
        _ => helpers().iter().find_map(own).unwrap_or(SettingType::Unknown),
    }
}

fn holds_word(text: &str, word: &str) -> bool {
    let is_inner = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(is_inner) && !text[start + word.len()..].starts_with(is_inner)
    })
}

fn read(project: &Project, tree_path: &str) -> Option<Arc<StarlarkFile>> {
    let file = project.sources.load(tree_path).ok()?;
    Some(project.parsed.get(file.id, || {
        let mut reader = Reader { file: &file, declarations: Declarations::default(), depth: 0 };
        let parsed =
            (file.text.len() <= LARGEST_FILE).then(|| ruff_python_parser::parse_module(&file.text));
        if let Some(Ok(module)) = parsed {
            reader.declarations.is_closed = true;
            reader.visit_body(module.suite());
        }
        StarlarkFile { declarations: reader.declarations, file: file.clone() }
    }))
}

struct Reader<'a> {
    file: &'a SourceFile,
    declarations: Declarations,
    depth: usize,
}

impl<'a> Visitor<'a> for Reader<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if let Stmt::Assign(assignment) = statement
            && let [Expr::Name(name)] = assignment.targets.as_slice()
            && let Some(setting) =
                assignment.value.as_call_expr().and_then(|rule| keyword(rule, "build_setting"))
        {
            self.declarations.rules.insert(name.id.to_string(), type_of_rule(setting));
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Call(call) = expression {
            self.read_call(call);
        }
        self.depth += 1;
        if self.depth < crate::source::MAX_NESTING {
            visitor::walk_expr(self, expression);
        }
        self.depth -= 1;
    }
}

impl Reader<'_> {
    fn read_call(&mut self, call: &ExprCall) {
        let rule = called_name(call).unwrap_or_default();
        if rule == "load" {
            self.declarations.is_closed = false;
            self.declarations.loads.extend(call.arguments.args.first().and_then(string));
        }
        let Some(name) = keyword(call, "name") else { return };
        let Some(text) = string(name) else {
            self.declarations.is_closed = false;
            self.declarations.computed.push(literal_parts(name));
            return;
        };
        let listed = keyword(call, "values").and_then(Expr::as_list_expr);
        let values = listed.and_then(|list| list.elts.iter().map(string).collect::<Option<_>>());
        let span = self.file.span(name.range().into());
        let target = Target { rule: rule.to_owned(), values: values.unwrap_or_default(), span };
        self.declarations.targets.insert(text, target);
    }
}

/// What `"a" + x`, `"a%s" % x` and `"a{}".format(x)` always hold.
fn literal_parts(name: &Expr) -> Vec<String> {
    let (mut parts, mut pending) = (Vec::new(), vec![name]);
    while let Some(expression) = pending.pop() {
        match expression {
            Expr::BinOp(operation) => pending.extend([&*operation.left, &*operation.right]),
            Expr::Call(call) => pending.extend(call.func.as_attribute_expr().map(|it| &*it.value)),
            _ => {}
        }
        let text = string(expression).unwrap_or_default().replace("%s", "{}").replace("%d", "{}");
        let outside_braces = text.split(['{', '}']).step_by(2);
        parts.extend(outside_braces.filter(|part| !part.is_empty()).map(str::to_owned));
    }
    parts
}

/// From `config.bool(flag = True)` and its like.
fn type_of_rule(setting: &Expr) -> SettingType {
    let Some(call) = setting.as_call_expr() else { return SettingType::Unknown };
    let is_on = |name| {
        keyword(call, name).and_then(Expr::as_boolean_literal_expr).is_some_and(|it| it.value)
    };
    match called_name(call) {
        _ if is_on("repeatable") || is_on("allow_multiple") => SettingType::Repeatable,
        Some("bool") => SettingType::Bool,
        Some("int") => SettingType::Integer,
        Some("string" | "string_list") => SettingType::Text,
        _ => SettingType::Unknown,
    }
}

fn called_name(call: &ExprCall) -> Option<&str> {
    match &*call.func {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

fn keyword<'a>(call: &'a ExprCall, name: &str) -> Option<&'a Expr> {
    call.arguments.find_keyword(name).map(|keyword| &keyword.value)
}

fn string(expression: &Expr) -> Option<String> {
    Some(expression.as_string_literal_expr()?.value.to_str().to_owned())
}
