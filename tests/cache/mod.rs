//! The cache on disk. Whatever happens to the tree or to the cache, the report is the cold one.

mod random_changes;

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::Tree;

const PROJECT: &str = "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\n\
    option(DEMO_GPU \"\" OFF)\noption(DEMO_NET \"\" OFF)\noption(DEMO_DOCS \"\" OFF)\n";
const SCRIPT: &str = "cmake -S . -B build -DDEMO_GUP=ON\n";

fn project() -> Tree {
    Tree::new(&[("CMakeLists.txt", PROJECT), ("build.sh", SCRIPT), ("src/main.c", "int a;\n")])
}

/// The exit status and all that a check prints.
fn report(tree: &Tree, arguments: &[&str]) -> String {
    let output = tree.run(&[&["check"], arguments].concat());
    let [out, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    format!("{}\n{out}\n{errors}", output.status)
}

fn assert_is_as_cold(tree: &Tree) -> String {
    let warm = report(tree, &[]);
    assert_eq!(warm, report(tree, &["--no-cache"]));
    warm
}

fn files(tree: &Tree) -> Vec<PathBuf> {
    fs::read_dir(tree.cache()).into_iter().flatten().map(|it| it.unwrap().path()).collect()
}

fn holds(tree: &Tree, text: &str) -> bool {
    files(tree).iter().any(|it| String::from_utf8_lossy(&fs::read(it).unwrap()).contains(text))
}

/// Changes a word of the kept messages, so that a report shows whether it came from the cache.
fn mark_messages(tree: &Tree) {
    let [file] = &files(tree)[..] else { panic!("one call has one file") };
    let key = blake3::Hash::from_hex(file.file_name().unwrap().as_encoded_bytes()).unwrap();
    let mut bytes = fs::read(file).unwrap();
    bytes.truncate(bytes.len() - blake3::OUT_LEN);
    for start in memchr::memmem::find_iter(&bytes.clone(), "did you mean") {
        bytes[start..start + 3].copy_from_slice(b"DID");
    }
    bytes.extend(blake3::keyed_hash(key.as_bytes(), &bytes).as_bytes());
    fs::write(file, bytes).unwrap();
}

#[test]
fn a_result_is_used_until_what_it_rests_on_changes() {
    let tree = project();
    tree.write("README.md", "| Option |\n|---|\n| `-DDEMO_NET=ON` |\n| `-DDEMO_DOSC=1` |\n");
    assert_eq!(report(&tree, &[]).matches("did you mean").count(), 2);
    mark_messages(&tree);
    let recalled = || report(&tree, &[]).matches("DID you mean").count();
    assert_eq!(recalled(), 2);
    // The page's flag was looked for in the sources, as it might be a macro.
    tree.write("src/main.c", "int b;\n");
    assert_eq!(recalled(), 2);
    tree.write("src/other.c", "int c;\n");
    assert_eq!(recalled(), 2);
    tree.write("build.sh", SCRIPT);
    assert_eq!(recalled(), 2);
    assert!(!report(&tree, &["--no-cache"]).contains("DID"));
    tree.write("src/other.c", "#if DEMO_DOSC\n#endif\n");
    assert_eq!(recalled(), 1);
    assert!(!report(&tree, &[]).contains("DEMO_DOSC"));
    tree.write("CMakeLists.txt", format!("{PROJECT}\n"));
    assert_eq!(recalled(), 0);
    assert_is_as_cold(&tree);
}

#[test]
fn an_edit_to_one_of_many_files_without_flags_is_not_written_down() {
    let tree = project();
    (0..400).for_each(|number| tree.write(&format!("src/{number}.c"), "int a;\n"));
    // A file that is younger has no stamp yet.
    std::thread::sleep(std::time::Duration::from_secs(3));
    report(&tree, &[]);
    let kept = || fs::read(&files(&tree)[0]).unwrap();
    let first = kept();
    tree.write("src/1.c", "int b;\n");
    assert_is_as_cold(&tree);
    assert!(kept() == first);
    tree.write("build.sh", SCRIPT.replace("GUP", "GPU"));
    assert_is_as_cold(&tree);
    assert!(!holds(&tree, "did you mean"));
}

#[test]
fn a_verdict_on_a_fix_ends_when_another_script_reads_the_variable() {
    let tree = project();
    tree.write("build.sh", "X=-DDEMO_GPU=ON\nY=-DDEMO_GPU=ON\ncmake -S . -B build $X $Y\n");
    tree.write("other.sh", "true\n");
    assert!(assert_is_as_cold(&tree).contains("1 fixable with --fix)"));
    tree.write("other.sh", ". ./build.sh\necho $X $Y\n");
    assert!(assert_is_as_cold(&tree).contains("1 fixable with --fix --unsafe-fixes)"));
}

#[test]
fn no_cache_writes_nothing() {
    let tree = project();
    report(&tree, &["--no-cache"]);
    assert!(!tree.cache().exists());
}

#[test]
fn another_build_reads_nothing() {
    let (tree, folder) = (project(), tempfile::tempdir().unwrap());
    report(&tree, &[]);
    mark_messages(&tree);
    let other = folder.path().join(format!("flaglint{}", std::env::consts::EXE_SUFFIX));
    fs::copy(env!("CARGO_BIN_EXE_flaglint"), &other).unwrap();
    // A child of another test may still hold the copy open for writing.
    let run = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        tree.program(&other).arg("check").output().ok()
    };
    let printed = String::from_utf8((0..100).find_map(run).unwrap().stdout).unwrap();
    assert!(printed.contains("did you mean"), "{printed}");
}

#[test]
fn a_damaged_or_foreign_file_makes_a_run_cold() {
    let (tree, other) = (project(), Tree::new(&[("CMakeLists.txt", PROJECT)]));
    let cold = assert_is_as_cold(&tree);
    report(&other, &[]);
    let file = files(&tree).remove(0);
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[memchr::memmem::find(&whole, b"did you mean").unwrap()] ^= 1;
    let foreign = fs::read(&files(&other)[0]).unwrap();
    for bytes in [&flipped[..], &whole[..whole.len() / 2], b"", b"text", &foreign] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(report(&tree, &[]), cold);
        assert!(holds(&tree, "did you mean"));
    }
}

#[test]
fn a_cache_that_cannot_be_written_makes_a_run_cold() {
    let tree = project();
    let cold = assert_is_as_cold(&tree);
    let file = files(&tree).remove(0);
    fs::remove_file(&file).unwrap();
    fs::create_dir(&file).unwrap();
    assert_eq!(report(&tree, &[]), cold);
    assert_eq!(files(&tree), [file]);
    fs::remove_dir_all(tree.cache()).unwrap();
    fs::write(tree.cache(), "no folder").unwrap();
    assert_eq!(report(&tree, &[]), cold);
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_the_size_of_files_makes_a_run_cold() {
    let tree = project();
    let limited = ["-c", "ulimit -f 0 && exec \"$0\" check", env!("CARGO_BIN_EXE_flaglint")];
    let output = tree.program("sh").args(limited).output().unwrap();
    assert_eq!(output, tree.run(&["check", "--no-cache"]));
}

#[test]
fn the_cache_never_lies_in_the_project() {
    let tree = project();
    let inside = tree.path().join("cache");
    let variables = ["XDG_CACHE_HOME", "LOCALAPPDATA"].map(|name| (name, &inside));
    assert_eq!(tree.command(&["check"]).envs(variables).output().unwrap().status.code(), Some(1));
    assert!(!inside.exists());
}

#[test]
fn runs_may_overlap() {
    let tree = project();
    let cold = tree.run(&["check", "--no-cache"]);
    let start = |_| tree.command(&["check"]).stdout(Stdio::piped()).spawn().unwrap();
    for run in Vec::from_iter((0..6).map(start)) {
        assert_eq!(run.wait_with_output().unwrap().stdout, cold.stdout);
    }
    assert_eq!(files(&tree).len(), 1);
    assert_is_as_cold(&tree);
}

#[test]
fn the_files_used_longest_ago_make_room() {
    let tree = project();
    fs::create_dir(tree.cache()).unwrap();
    let add = |number: u64, length: u64| {
        let location = tree.cache().join(format!("{number:064}"));
        let file = fs::File::create(&location).unwrap();
        file.set_len(length).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(number)).unwrap();
        location
    };
    let large = [1, 2, 3].map(|number| add(number, 50 << 20));
    report(&tree, &[]);
    assert_eq!(large.map(|it| it.exists()), [false, true, true]);
    (4..300).for_each(|number| _ = add(number, 1));
    report(&tree, &["."]);
    assert_eq!(files(&tree).len(), 256);
    assert!(holds(&tree, "did you mean"));
}

#[test]
fn the_cache_holds_no_secret_and_nothing_that_git_ignores() {
    let tree = project();
    let choice =
        "set(DEMO_MODE a CACHE STRING \"\")\nset_property(CACHE DEMO_MODE PROPERTY STRINGS a b)\n";
    tree.write("CMakeLists.txt", format!("{PROJECT}{choice}"));
    tree.write(".gitignore", "local.*\n");
    tree.write("local.sh", "MODE=privatemode\n");
    tree.write("local.cmake", "set(DEMO_PRIVATENAME ON CACHE BOOL \"\")\n");
    tree.write("a.sh", ". ./local.sh\ncmake -S . -B a -DDEMO_MODE=$MODE\n");
    tree.write("b.sh", "cmake -S . -B b -C local.cmake\n");
    tree.write("c.sh", "PASSWORD=hunter2hunter2\ncmake -S . -B c -DDEMO_MODE=$PASSWORD\n");
    tree.write("d.sh", "cmake -S . -B d -DDEMO_MODE=hunter2hunter2\n");
    tree.write("e.sh", "cmake -S . -B e -C 'api_token=opensesame'\n");
    tree.write("f.sh", "DB_PASSWORD=koalaQ8leaf\ncd \"$DB_PASSWORD\"\ncmake -S . -B f\n");
    #[cfg(unix)]
    {
        tree.write("local.env", "MODE=linkedmode\n");
        std::os::unix::fs::symlink("local.env", tree.path().join("linked.sh")).unwrap();
        tree.write("g.sh", ". ./linked.sh\ncmake -S . -B g -DDEMO_MODE=$MODE\n");
    }
    for _ in 0..2 {
        let printed = assert_is_as_cold(&tree);
        assert!(printed.contains("d.sh") && !printed.contains("hunter2"), "{printed}");
        assert!(holds(&tree, "DEMO_GUP"));
        for secret in ["privatemode", "PRIVATENAME", "hunter2", "opensesame", "koala", "linkedmode"]
        {
            assert!(!holds(&tree, secret), "{secret}");
        }
    }
}
