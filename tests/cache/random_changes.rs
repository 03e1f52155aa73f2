//! Changes a project at random, and compares each cached report with the cold one.
//!
//! `FLAGLINT_CACHE_SEEDS=100` tries more histories than the suite has time for.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{PROJECT, report};
use crate::support::Tree;

const STEPS: usize = 20;

/// Each file with its fixed start, and the lines that may follow.
const FILES: &[(&str, &str, &[&str])] = &[
    (
        "CMakeLists.txt",
        PROJECT,
        &[
            "include(cmake/options.cmake OPTIONAL)",
            "add_subdirectory(lib)",
            "file(GLOB parts cmake/*.cmake)\nforeach(part ${parts})\ninclude(${part})\nendforeach()",
            "file(GLOB_RECURSE parts extra/*.cmake)\nforeach(part ${parts})\ninclude(${part})\nendforeach()",
            "if(DEMO_GPU AND DEMO_NET)\nmessage(FATAL_ERROR \"DEMO_GPU excludes DEMO_NET\")\nendif()",
            "if(DEMO_DOSC)\nendif()",
        ],
    ),
    (
        "cmake/options.cmake",
        "",
        &["option(DEMO_ZIP \"\" ON)", "set(DEMO_NET OFF CACHE BOOL \"\" FORCE)"],
    ),
    (
        "cmake/more.cmake",
        "",
        &[
            "option(DEMO_GUP \"\" ON)",
            "option(DEMO_ZAP \"\" ON)",
            "if(",
            "set(DEMO_GPU OFF CACHE BOOL \"\" FORCE)",
        ],
    ),
    ("extra/deep/late.cmake", "", &["set(DEMO_GPU OFF CACHE BOOL \"\" FORCE)"]),
    ("lib/CMakeLists.txt", "", &["option(DEMO_LIB \"\" ON)", "project(lib C)"]),
    ("cache.cmake", "", &["set(DEMO_GPU ON CACHE BOOL \"\")", "set(DEMO_ZAP ON CACHE BOOL \"\")"]),
    (
        "ci/build.sh",
        "#!/bin/sh\n",
        &[
            ". ci/flags.sh",
            "cmake -S . -B a $FLAGS \"$@\"",
            "cmake -S . -B b -DDEMO_GPU=ON -DDEMO_GPU=ON -DDEMO_LIB=ON",
            "cmake -S . -B c -C cache.cmake -DDEMO_NET=ON",
            "cmake -S . -B d -DDEMO_ZIP=ON # flaglint: ignore[unknown-option]",
            "cmake -S . -B e -DCMAKE_BUILD_TYPE=$PASSWORD",
        ],
    ),
    (
        "ci/flags.sh",
        "",
        &[
            "FLAGS=-DDEMO_GUP=ON",
            "FLAGS=\"$FLAGS -DCMAKE_BUILD_TYPE=Debgu\"",
            "FLAGS=\"-DDEMO_NET=ON -DDEMO_NET=ON\"",
            "PASSWORD=Relaese",
        ],
    ),
    ("ci/run", "", &["#!/bin/sh", "cmake -S . -B f -DDEMO_ZAP=ON -DCMAKE_BUILD_TYPE=Relaese"]),
    (
        ".github/workflows/ci.yml",
        "on: push\njobs:\n  linux:\n    runs-on: ubuntu-latest\n    strategy:\n      \
        matrix:\n        gpu: [ON, OFF]\n    steps:\n      - uses: actions/checkout@v4\n",
        &[
            "      - run: sh ci/build.sh -DDEMO_GPU=${{ matrix.gpu }}",
            "      - run: cmake -B g -DDEMO_ZIP=ON -DDEMO_NET=ON -DDEMO_GPU=${{ matrix.gpu }}",
            "      - run: python build.py --gpu --zip",
            "      - run: cmake --preset fast",
            "      - run: bazel build --config=fast //...",
            "      - run: ci/run",
        ],
    ),
    (
        "build.py",
        "import argparse, subprocess\nparser = argparse.ArgumentParser()\n\
        parser.add_argument('--gpu', action='store_true')\n",
        &[
            "parser.add_argument('--zip', action='store_true')",
            "parser.parse_args()\nsubprocess.run(['cmake', '-S', '.', '-B', 'h', '-DDEMO_LIB=ON'])",
        ],
    ),
    (
        "CMakePresets.json",
        "{\"version\": 3, \"configurePresets\": [{\"binaryDir\": \"i\",\n",
        &["\"cacheVariables\": {\"DEMO_GUP\": \"ON\"},", "\"name\": \"fast\"}]}"],
    ),
    ("MODULE.bazel", "", &[]),
    (
        ".bazelrc",
        "",
        &[
            "try-import %workspace%/user.bazelrc",
            "build --keep_going --keep_going",
            "build --config=slow",
        ],
    ),
    ("user.bazelrc", "", &["build:fast -c opt", "build:slow --jbos=2"]),
    (
        "README.md",
        "# Options\n\n",
        &[
            "- `-DDEMO_NET=ON`\n- `-DDEMO_DOSC=1`\n- `-DDEMO_ZAP=1`",
            "\n```sh\ncmake -S . -B j -DDEMO_LIB=ON\n```",
        ],
    ),
    ("src/main.c", "", &["#ifdef DEMO_DOSC", "#ifdef DEMO_ZAP", "#if DEMO_DOCS"]),
    ("build.log", "", &["+ cmake -S . -B k -DDEMO_GUP=ON", "done"]),
    (".gitignore", "", &["user.bazelrc", "flags.sh", "src/", "cache.cmake"]),
    (
        "flaglint.toml",
        "",
        &["exclude = [\"ci\"]", "cmake-version = \"3.20\"", "[rules]\nduplicate-option = \"off\""],
    ),
];

/// Each pair has one length.
const SLIPS: [(&str, &str); 5] =
    [("GPU", "GUP"), ("ZIP", "ZAP"), ("DOSC", "DOCS"), ("fast", "slow"), ("NET", "NOT")];

type Texts = BTreeMap<String, String>;

struct History {
    tree: Tree,
    random: TestRng,
    texts: Texts,
    commits: Vec<Texts>,
}

impl History {
    fn new(seed: u8) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let (tree, texts, commits) = (Tree::new(&[]), Texts::new(), Vec::new());
        let mut history = Self { tree, random, texts, commits };
        (0..FILES.len()).for_each(|file| _ = history.compose(file));
        history
    }

    fn compose(&mut self, file: usize) -> String {
        let path = FILES[file].0;
        let chance = if matches!(path, ".gitignore" | "flaglint.toml") { 0.25 } else { 0.7 };
        let text = text_of(file, |_| self.random.random_bool(chance));
        self.write(path, text);
        format!("write {path}")
    }

    fn write(&mut self, path: &str, text: String) {
        self.tree.write(path, &text);
        self.texts.insert(path.to_owned(), text);
    }

    fn remove(&mut self, path: &str) {
        fs::remove_file(self.tree.path().join(path)).unwrap();
        self.texts.remove(path);
    }

    /// Changes a word, and neither the file's size nor its time. `None` if it has no such word.
    fn slip(&mut self, path: &str, choice: usize) -> Option<String> {
        let (location, text) = (self.tree.path().join(path), self.texts[path].clone());
        let time = fs::metadata(&location).unwrap().modified().unwrap();
        let slips = SLIPS.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
        let slips: Vec<_> = slips.filter(|(old, _)| text.contains(old)).collect();
        let (old, new) = slips.get(choice % slips.len().max(1))?;
        self.write(path, text.replace(old, new));
        fs::File::options().write(true).open(location).unwrap().set_modified(time).unwrap();
        Some(format!("{old} to {new} in {path}, with the same size and time"))
    }

    /// Gives an account of it.
    fn change(&mut self) -> String {
        self.commits.push(self.texts.clone());
        let chosen = self.random.random_range(0..self.texts.len());
        let (path, text) = self.texts.clone().into_iter().nth(chosen).unwrap();
        let other = self.random.random_range(0..FILES.len());
        match self.random.random_range(0..10) {
            0 => {
                self.remove(&path);
                format!("delete {path}")
            }
            1 => {
                let name = path.rsplit('/').next().unwrap().to_owned();
                let new = if name == path { format!("lib/{name}") } else { name };
                fs::create_dir_all(self.tree.path().join("lib")).unwrap();
                fs::rename(self.tree.path().join(&path), self.tree.path().join(&new)).unwrap();
                self.texts.remove(&path);
                self.texts.insert(new.clone(), text);
                format!("rename {path} to {new}")
            }
            2 => {
                let commit = self.random.random_range(0..self.commits.len());
                self.texts.clone().keys().for_each(|path| self.remove(path));
                self.commits[commit].clone().into_iter().for_each(|(at, it)| self.write(&at, it));
                format!("check out {commit}")
            }
            3 => {
                self.write(&path, format!("\u{feff}{}", text.trim_start_matches('\u{feff}')));
                format!("mark {path}")
            }
            4..=6 => self.slip(&path, other).unwrap_or_else(|| self.compose(other)),
            _ => self.compose(other),
        }
    }
}

fn text_of(file: usize, is_chosen: impl FnMut(&&&str) -> bool) -> String {
    let (_, start, lines) = FILES[file];
    lines.iter().filter(is_chosen).fold(start.to_owned(), |text, line| text + line + "\n")
}

/// One change often hides a stale result that another has left. So here each is made alone, to a
/// project in which little hides anything, and is then undone.
#[test]
fn each_change_is_noticed_by_itself() {
    let hides_others = |file: usize, line: &str| {
        matches!(FILES[file].0, ".gitignore" | "flaglint.toml" | "cmake/more.cmake")
            || ["if(DEMO_DOSC)", "set(DEMO_GPU OFF", "#ifdef", "FLAGS=\"-D"]
                .iter()
                .any(|it| line.starts_with(it))
    };
    let usual = |file: usize| text_of(file, |line| !hides_others(file, line));
    let mut history = History::new(0);
    (0..FILES.len()).for_each(|file| history.write(FILES[file].0, usual(file)));
    std::thread::sleep(Duration::from_secs(3));
    let first = report(&history.tree, &[]);
    let check = |history: &mut History, file: usize, change: &str| {
        let cold = report(&history.tree, &["--no-cache"]);
        assert_eq!(report(&history.tree, &[]), cold, "{change}");
        history.write(FILES[file].0, usual(file));
        assert_eq!(report(&history.tree, &[]), first, "undoing {change}");
    };
    for (file, (path, _, lines)) in FILES.iter().enumerate() {
        if let Some(change) = history.slip(path, 0) {
            check(&mut history, file, &change);
        }
        for added in lines.iter().filter(|line| hides_others(file, line)) {
            history.remove(path);
            report(&history.tree, &[]);
            history.write(path, text_of(file, |line| *line == added || !hides_others(file, line)));
            check(&mut history, file, &format!("create {path} with {added}"));
        }
        history.remove(path);
        check(&mut history, file, &format!("delete {path}"));
    }
}

#[test]
fn the_cached_report_equals_the_cold_one() {
    let seeds = std::env::var("FLAGLINT_CACHE_SEEDS").map_or(3, |it| it.parse().unwrap());
    let histories: Vec<_> = (0..seeds).map(History::new).collect();
    // Older files are judged by their stamps, and those that a step writes by their text.
    std::thread::sleep(Duration::from_secs(3));
    for (seed, mut history) in histories.into_iter().enumerate() {
        let format = ["--format", ["pretty", "json", "sarif"][seed % 3]];
        let (mut steps, mut reports) = (Vec::new(), Vec::new());
        for _ in 0..STEPS {
            let cached = report(&history.tree, &format);
            let cold = report(&history.tree, &[format[0], format[1], "--no-cache"]);
            assert!(cached == cold, "seed {seed} after {steps:#?}\n{cached}\nis not\n{cold}");
            reports.push(cold);
            steps.push(history.change());
        }
        reports.dedup();
        assert!(reports.len() > 3, "seed {seed} changes too little: {reports:#?}");
    }
}
