//! Options whose choices are files of the tree, as in `include(boards/${BOARD}.cmake)`.

use crate::languages::cmake::machine::{Causes, Deed, Machine, Node, Word};
use crate::languages::cmake::{GuardKind, text};
use crate::source::path;

impl Machine<'_> {
    /// Whether an input chooses an entry of a folder which is kept by hand, and that is not there.
    pub fn is_missing_choice(&mut self, absolute: &str, causes: Causes) -> bool {
        if causes.is_empty() || self.entry_kind(absolute).is_some() {
            return false;
        }
        let name = path::file_name(absolute);
        if !self.is_chosen(name, causes) {
            self.note_deed(|| Deed::FindsNoChoice(name.to_owned(), causes));
            return false;
        }
        self.rule_out_memo();
        let absolute = path::normalise(absolute);
        let Some(entry) = text::known(&absolute).and_then(path::to_tree) else {
            return false;
        };
        let folder = path::parent(entry);
        let peers = self.project.sources.files.list(folder);
        // A script may fetch into a folder of dependencies or data, but hardly beside CMake code.
        let is_peer = |peer: &String| match path::extension(name) {
            "cmake" => peer.ends_with(".cmake"),
            _ => self
                .project
                .sources
                .is_file(&path::join(&path::join(folder, peer), "CMakeLists.txt")),
        };
        !folder.is_empty()
            && peers.iter().any(is_peer)
            && !peers.iter().any(|peer| peer.eq_ignore_ascii_case(name))
            && !self.world.written_files.contains(name)
            && !self.project.may_appear(entry)
    }

    /// Whether a file's name holds the value of an input that it depends on.
    pub fn is_chosen(&self, name: &str, causes: Causes) -> bool {
        let mut is_chosen = false;
        self.blame.visit(causes, true, |node, _| {
            if let Node::Input(position) = node {
                let value = &self.request.cache[*position].value;
                is_chosen |=
                    !value.is_empty() && name.to_lowercase().contains(&value.to_lowercase());
            }
        });
        is_chosen
    }

    /// Fails, as CMake does, on an `include` or `add_subdirectory` of a missing choice.
    pub(super) fn refuses_choice(&mut self, name: &Word) -> bool {
        let absolute = self.in_current_folder(name);
        let is_missing = self.is_missing_choice(&absolute, name.causes);
        if is_missing {
            let conditions = self.conditions.len();
            self.enclose(name.causes, Causes::NONE);
            self.reach(GuardKind::Fatal, format!("{} does not exist", path::display(&absolute)));
            self.conditions.truncate(conditions);
        }
        is_missing
    }
}
