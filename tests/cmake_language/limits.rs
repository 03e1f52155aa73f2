//! Code that never ends is given up, and the command counts as checked in part.

use super::project;

#[test]
fn endless_code_ends_with_no_finding() {
    let nested = format!("{}{}", "if(ON)\n".repeat(1000), "endif()\n".repeat(1000));
    for code in [
        "function(f)\nf()\nendfunction()\nf()\n",
        "include(${CMAKE_CURRENT_LIST_FILE})\n",
        "set(text x)\nwhile(ON)\nstring(REPEAT y 900000 text)\nendwhile()\n",
        &nested,
    ] {
        let report = project(code, &[]).json("check", &["--", "cmake", "-B", "b", "-DLATER=ON"]);
        assert_eq!(report["summary"]["partial"], 1, "{code}");
        assert_eq!(report["diagnostics"], serde_json::json!([]), "{code}");
    }
}

#[test]
fn a_top_file_that_cannot_be_read_is_named() {
    let tree = project("option(USE_GPU \"\" OFF)\n\0", &[]);
    let command = ["--", "cmake", "-B", "b", "-DUSE_GPU=ON"];
    assert_eq!(tree.findings(&command), [""; 0]);
    assert!(tree.json("list", &command).to_string().contains("it is a binary file"));
}
