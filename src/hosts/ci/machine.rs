//! What a job's settings tell about its machine and its shell.

use crate::languages::ways::Dialect;
use crate::model::{Os, Tools};
use crate::source::{path, pattern};

/// Where a runner keeps temporary files, in the imagined file system.
pub const TEMPORARY_FOLDER: &str = "/RUNNER_TEMP";

/// What runs the text of a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Script(Dialect),
    /// A POSIX shell in a layer, container or virtual machine, whose system may not be the runner's.
    Layered,
    /// Nothing: the text is split into the words of one command.
    None,
    /// A language that is not followed.
    Other,
}

impl Shell {
    /// From a name such as `pwsh`, or a command line such as `bash -el {0}`. Of its programs, the
    /// last that is known reads the script. A mere wrapper hands it to a shell somewhere else.
    pub fn named(tools: &Tools, command: &str) -> Self {
        let command = command.to_ascii_lowercase();
        let is_layered = ["msys", "cygwin", "wsl"].iter().any(|it| command.contains(it));
        let interpreter = pattern!(
            r"^(python|pypy|perl|ruby|node|deno|bun|php|lua|julia|rscript|nu|uv|tclsh|xonsh)[\d.]*$"
        );
        let words = command.split("{0}").next().unwrap_or_default().split_whitespace();
        let shells = words.enumerate().filter_map(|(index, word)| {
            let program = path::file_name(word.trim_matches(['"', '\'']));
            Some(match program.trim_end_matches(".exe") {
                "none" => Self::None,
                "pwsh" | "powershell" | "ps" => Self::Script(Dialect::PowerShell),
                "cmd" => Self::Script(Dialect::Batch),
                name if interpreter.is_match(name) || tools.interpret(name) => Self::Other,
                name if !name.ends_with("sh") || name.starts_with('-') => return None,
                _ if is_layered || index > 0 => Self::Layered,
                _ => Self::Script(Dialect::Shell),
            })
        });
        let is_wrapper = is_layered || command.contains("{0}");
        shells.last().unwrap_or(if is_wrapper { Self::Layered } else { Self::Other })
    }

    /// The shell of a step that names none. Where the system is not known, the script tells.
    pub fn default_for(os: Option<Os>, on_windows: Dialect, script: &str) -> Self {
        let is_windows = os.map_or_else(|| looks_like_windows(script), |os| os == Os::Windows);
        Self::Script(if is_windows { on_windows } else { Dialect::Shell })
    }
}

/// Another shell's script may hand such a variable to cmd.
pub fn is_plainly_batch(script: &str) -> bool {
    has_batch_variable(script) && !pattern!(r"[$`'#]|(?i-u:\b(?:cmd|setx)\b)").is_match(script)
}

fn has_batch_variable(script: &str) -> bool {
    pattern!(r"%[A-Z][A-Z0-9_]{2,}%").is_match(script)
}

fn looks_like_windows(script: &str) -> bool {
    let has_backslash_path = script.as_bytes().windows(4).any(|bytes| {
        let [before, b'\\', first, second] = bytes else { return false };
        !b" \"'\\".contains(before) && first.is_ascii_alphabetic() && second.is_ascii_alphabetic()
    });
    let continues = |mark: &str| script.lines().any(|line| line.trim_end().ends_with(mark));
    !continues(" \\")
        && (has_backslash_path
            || has_batch_variable(script)
            || ["$env:", "${env:", "$Env:", " *>"].iter().any(|it| script.contains(it))
            || continues(" `")
            || continues(" ^"))
}

/// The system that the labels of a runner, pool or image agree on.
pub fn os_of<'a>(labels: impl IntoIterator<Item = &'a str>) -> Option<Os> {
    let words = labels.into_iter().flat_map(|label| label.split(|it: char| !it.is_alphabetic()));
    let mut systems = words.filter_map(|word| match word.to_ascii_lowercase().as_str() {
        "windows" | "win" | "visual" => Some(Os::Windows),
        "linux" | "ubuntu" | "debian" | "centos" | "fedora" | "rbe" => Some(Os::Linux),
        "macos" | "mac" | "osx" => Some(Os::Macos),
        _ => None,
    });
    let first = systems.next()?;
    systems.all(|other| other == first).then_some(first)
}
