//! Where a way is, and what it has done to the files around it.

use std::sync::Arc;

use super::{Programs, Way, homes};
use crate::languages::texts::LONGEST_VALUE;
use crate::model::{Context, Medium, Mount, Place, WrittenFile};
use crate::project::Project;
use crate::source::{
    AbsolutePath, Hop, Origin, Passage, SourceFile, Span, Text, TreePath, UNKNOWN, UNKNOWN_WORDS,
    has_unknown, path,
};

/// Where a way keeps the lines that a script prints for its CI runner.
pub const RUNNER_COMMANDS: &str = "/dev/stdout";
const LONGEST_PATH: usize = 4096;

pub fn is_project_folder(project: &Project, tree_path: &str) -> bool {
    project.tools.project_files().any(|name| project.sources.is_file(&path::join(tree_path, name)))
}

impl Way {
    /// The start of a script or document that nobody calls: in one of its likely folders, with
    /// unknown arguments.
    pub fn for_file(
        programs: &'static Programs,
        project: &Project,
        file: &SourceFile,
        medium: Medium,
    ) -> Self {
        let mut context = Context::at_root(medium);
        context.directory_is_guess = true;
        context.directories = homes::candidates(project, file, medium)
            .into_iter()
            .map(AbsolutePath::of_tree)
            .collect();
        let mut way = Self::new(programs, context).with_unknown_arguments(file.span(0..0));
        way.process.script = Some(AbsolutePath::of_tree(&file.path));
        way
    }

    /// The start of a file whose commands run in its own folder.
    pub fn beside(programs: &'static Programs, file: &SourceFile) -> Self {
        Self::new(programs, Context::in_folder(Medium::Script, path::parent(&file.path)))
    }

    /// Enters a folder, whose name may hold unknown pieces.
    pub fn change_directory(&mut self, folder: &str) {
        let context = &mut self.context;
        let folder = &name_build_folders(folder);
        let too_long = context.directories.iter().any(|directory| directory.len() > LONGEST_PATH);
        if too_long || folder.starts_with([UNKNOWN, UNKNOWN_WORDS]) {
            context.directories.clear();
        } else if let Some(folder) = AbsolutePath::new(folder) {
            context.directories = vec![folder];
            context.directory_is_guess = self.machine.has_read_guess;
        } else {
            for directory in &mut context.directories {
                *directory = directory.join(folder);
            }
            context.directories.dedup();
        }
    }

    pub fn push_directory(&mut self, folder: &str) {
        let context = &self.context;
        self.process
            .directory_stack
            .push((context.directories.clone(), context.directory_is_guess));
        self.change_directory(folder);
    }

    pub fn pop_directory(&mut self) {
        (self.context.directories, self.context.directory_is_guess) =
            self.process.directory_stack.pop().unwrap_or_default();
    }

    /// The likeliest working directory, as the value of an expression at `span`.
    pub fn directory(&self, span: Span) -> Text {
        match self.context.directories.first() {
            Some(directory) => Text::new(directory.as_str(), Origin::user(span)),
            None => Text::unknown(span),
        }
    }

    /// The same where a script keeps the value, so that later folders rest on the same guess.
    pub fn read_directory(&mut self, span: Span) -> Text {
        self.machine.has_read_guess |= self.context.directory_is_guess;
        self.directory(span)
    }

    /// Says that a folder, seen from the working directory, shows a tree path, or with `None`
    /// another project's files.
    pub fn mount(&mut self, folder: &str, tree_path: Option<TreePath>) {
        for at in self.absolute_paths(folder) {
            let mount = Mount { at, tree_path: tree_path.clone() };
            Arc::make_mut(&mut self.context.mounts).push(mount);
        }
    }

    /// An existing file of the tree, from whichever candidate directory leads to one.
    pub fn find_file(&self, project: &Project, file: &str) -> Option<TreePath> {
        self.absolute_paths(file).iter().find_map(|absolute| match self.context.locate(absolute) {
            Place::Tree(tree_path) if project.sources.is_file(&tree_path) => Some(tree_path),
            _ => None,
        })
    }

    /// The file of the tree that a path ends in, where its start is not known or lies on another
    /// machine: `/src/tools/build.py`, `$ROOT/ci/build.sh`. A bare file name proves too little.
    pub fn recognise_file(&self, project: &Project, file: &str) -> Option<TreePath> {
        let is_foreign = |mount: &Mount| mount.tree_path.is_none();
        if self.machine.has_other_projects
            || self.context.mounts.iter().any(is_foreign)
            || matches!(self.context.locate(file), Place::Tree(_))
        {
            return None;
        }
        let file = format!("/{}", path::normalise(file));
        let tails = file.match_indices('/').map(|(slash, _)| &file[slash + 1..]).take(4);
        let mut tails = tails.filter(|tail| {
            tail.contains('/') && !tail.starts_with(['/', '.']) && !has_unknown(tail)
        });
        tails.find(|tail| project.sources.is_file(tail)).map(TreePath::new)
    }

    /// Learns from a path that leads to a file of the tree: which candidate directory is the
    /// real one, or where the project is mounted.
    pub fn settle_on(&mut self, file: &str, tree_path: &str) {
        let wanted = Place::Tree(TreePath::new(tree_path));
        let leads_there = self.context.candidates(file).find(|(_, place)| *place == wanted);
        match leads_there.map(|(directory, _)| directory.clone()) {
            Some(_) if path::is_absolute(file) => {}
            Some(directory) => self.context.directories = vec![directory],
            None => {
                let absolute =
                    self.context.absolute(file).filter(|_| self.context.locate(file) != wanted);
                if let Some(root) = absolute
                    .as_ref()
                    .and_then(|it| it.strip_suffix(tree_path))
                    .filter(|root| root.len() > 1)
                {
                    self.mount(root, Some(TreePath::root()));
                }
            }
        }
    }

    /// The text of a file that the way wrote, or else of a small file of the tree.
    pub fn read_file(&self, project: &Project, file: &str) -> Option<Text> {
        if self
            .absolute_paths(file)
            .iter()
            .any(|absolute| self.context.written.contains_key(absolute))
        {
            return self.written_text(file);
        }
        let file = project.sources.load(&self.find_file(project, file)?).ok()?;
        if file.text.len() >= LONGEST_VALUE && self.streams.output.is_some() {
            self.meet_limit(
                self.process.callers.last().copied().unwrap_or(file.span(0..0)),
                LONGEST_VALUE,
                "bytes in a value",
            );
        }
        (file.text.len() < LONGEST_VALUE).then(|| Text::whole_file(&file))
    }

    pub fn written_text(&self, file: &str) -> Option<Text> {
        let written = self
            .absolute_paths(file)
            .iter()
            .find_map(|absolute| self.context.written.get(absolute))?;
        (!written.appended).then(|| written.text.clone())
    }

    /// Writes a command's output to a file, unless nothing could read flags from there.
    pub fn save_output(&mut self, file: &str, text: &Text, append: bool) {
        if !(file.is_empty() || file.starts_with("/dev/") || file.ends_with(".log")) {
            self.write_file(file, text, append);
        }
    }

    /// Records what a redirection writes to a file, seen from the working directory.
    pub fn write_file(&mut self, file: &str, text: &Text, append: bool) {
        self.spend_on(text.len() + self.context.written.len() * 16);
        let hop = self.process.branch.map(|span| Hop {
            passage: Passage::Branch,
            name: file.into(),
            span,
        });
        let text = &hop.map_or_else(|| text.clone(), |hop| text.through(&hop));
        for absolute in self.absolute_paths(file) {
            let appended = !self.context.removed.iter().any(|it| *it == *absolute);
            let written = Arc::make_mut(&mut self.context.written);
            let file =
                written.entry(absolute).or_insert(WrittenFile { text: Text::default(), appended });
            if !append {
                *file = WrittenFile { text: Text::default(), appended: false };
            }
            file.text.push(text);
            if file.text.len() > LONGEST_VALUE {
                let span = file.text.span();
                file.text = span.map(Text::unknown_words).unwrap_or_default();
                self.meet_limit(span, LONGEST_VALUE, "bytes in a value");
            }
        }
    }

    /// Records that a folder came from another job, which may have configured a build in it.
    pub fn receive_folder(&mut self, project: &Project, folder: &Text) {
        let Some(span) = folder.span() else { return };
        for cache in project.tools.iter().filter_map(|tool| tool.cache_file) {
            let name = folder.trim_end_matches(cache).trim_end_matches(['*', '/']);
            self.write_file(&path::join(name, cache), &Text::unknown(span), false);
        }
    }

    /// Records that a path or pattern was deleted or moved away.
    pub fn remove_path(&mut self, removed: &str) {
        let mut paths: Vec<_> =
            self.absolute_paths(removed).iter().map(AbsolutePath::to_string).collect();
        paths.iter().for_each(|path| _ = self.take_written(path));
        if paths.is_empty() {
            paths.push(removed.to_owned());
        }
        Arc::make_mut(&mut self.context.removed).extend(paths);
    }

    /// Removes and returns what was written to an absolute path, as a CI runner does with the
    /// file behind `$GITHUB_ENV`.
    pub fn take_written(&mut self, absolute: &str) -> Option<Text> {
        self.context.written.get(absolute)?;
        Some(Arc::make_mut(&mut self.context.written).remove(absolute)?.text)
    }

    /// The absolute forms of a path, one for each candidate directory. None if it is not known.
    pub fn absolute_paths(&self, file: &str) -> Vec<AbsolutePath> {
        if has_unknown(file) {
            Vec::new()
        } else if let Some(absolute) = AbsolutePath::new(file) {
            vec![absolute]
        } else {
            self.context.directories.iter().map(|directory| directory.join(file)).collect()
        }
    }
}

/// `build-$X` is one folder that is not in the tree, whatever `X` is, so `..` leads back from it.
fn name_build_folders(folder: &str) -> String {
    match path::file_name(folder.trim_end_matches('/')) {
        name if name.starts_with("build")
            && !has_unknown(path::parent(folder.trim_end_matches('/'))) =>
        {
            folder.replace([UNKNOWN, UNKNOWN_WORDS], "*")
        }
        _ => folder.to_owned(),
    }
}
