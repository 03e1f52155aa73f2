//! Where a way is, and what it has done to the files around it.

use std::sync::Arc;

use super::Way;
use crate::model::{Context, Medium, Mount, Place, WrittenFile};
use crate::project::Project;
use crate::source::{Origin, SourceFile, Span, Text, has_unknown, path};

/// A folder that holds one of these is a place to build from.
const PROJECT_FILES: [&str; 4] = ["CMakeLists.txt", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];
/// A written file that outgrows this becomes unknown.
const LONGEST_WRITTEN_FILE: usize = 1 << 18;

impl Way {
    /// The start of a script or document that nobody calls: in its own folder or in the root,
    /// with unknown arguments.
    pub fn for_file(project: &Project, file: &SourceFile, medium: Medium) -> Self {
        let folder = path::parent(&file.path);
        let mut context = Context::at_root(medium);
        context.directory_is_guess = true;
        if !folder.is_empty() {
            let is_project =
                PROJECT_FILES.iter().any(|name| project.sources.is_file(&path::join(folder, name)));
            context.directories.insert(usize::from(!is_project), path::from_tree(folder));
        }
        let mut way = Self::new(context).with_unknown_arguments(file.span(0..0));
        way.script = Some(path::from_tree(&file.path).into());
        way
    }

    /// Enters a folder, whose name may hold unknown pieces.
    pub fn change_directory(&mut self, folder: &str) {
        let context = &mut self.context;
        if folder.starts_with(|first: char| has_unknown(first.encode_utf8(&mut [0; 4]))) {
            context.directories.clear();
        } else if path::is_absolute(folder) {
            context.directories = vec![path::normalise(folder)];
            context.directory_is_guess = false;
        } else {
            for directory in &mut context.directories {
                *directory = path::join(directory, folder);
            }
            context.directories.dedup();
        }
    }

    pub fn push_directory(&mut self, folder: &str) {
        let context = &self.context;
        self.directory_stack.push((context.directories.clone(), context.directory_is_guess));
        self.change_directory(folder);
    }

    pub fn pop_directory(&mut self) {
        (self.context.directories, self.context.directory_is_guess) =
            self.directory_stack.pop().unwrap_or_default();
    }

    /// The likeliest working directory, as the value of an expression at `span`.
    pub fn directory(&self, span: Span) -> Text {
        match self.context.directories.first() {
            Some(directory) => Text::new(directory, Origin::user(span)),
            None => Text::unknown(span),
        }
    }

    /// Says that a folder, seen from the working directory, shows a tree path, or with `None`
    /// another project's files.
    pub fn mount(&mut self, folder: &str, tree_path: Option<&str>) {
        for at in self.absolute_paths(folder) {
            let mount = Mount { at, tree_path: tree_path.map(str::to_owned) };
            Arc::make_mut(&mut self.context.mounts).push(mount);
        }
    }

    /// The tree path of an existing file, from whichever candidate directory leads to one.
    pub fn find_file(&self, project: &Project, file: &str) -> Option<String> {
        self.absolute_paths(file).iter().find_map(|absolute| match self.context.locate(absolute) {
            Place::Tree(tree_path) if project.sources.is_file(&tree_path) => Some(tree_path),
            _ => None,
        })
    }

    /// Records what a redirection writes to a file, seen from the working directory.
    pub fn write_file(&mut self, file: &str, text: &Text, append: bool) {
        for absolute in self.absolute_paths(file) {
            let written = Arc::make_mut(&mut self.context.written);
            let file = written
                .entry(absolute)
                .or_insert_with(|| WrittenFile { text: Text::default(), appended: true });
            if !append {
                *file = WrittenFile { text: Text::default(), appended: false };
            }
            file.text.push(text);
            if file.text.len() > LONGEST_WRITTEN_FILE {
                file.text = file.text.span().map(Text::unknown_words).unwrap_or_default();
            }
        }
    }

    /// Removes and returns what was written to an absolute path, as a CI runner does with the
    /// file behind `$GITHUB_ENV`.
    pub fn take_written(&mut self, absolute: &str) -> Option<Text> {
        self.context.written.get(absolute)?;
        Some(Arc::make_mut(&mut self.context.written).remove(absolute)?.text)
    }

    /// The absolute forms of a path, one for each candidate directory. None if it is not known.
    pub(super) fn absolute_paths(&self, file: &str) -> Vec<String> {
        if has_unknown(file) {
            Vec::new()
        } else if path::is_absolute(file) {
            vec![path::normalise(file)]
        } else {
            self.context.directories.iter().map(|directory| path::join(directory, file)).collect()
        }
    }
}
