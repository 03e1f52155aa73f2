#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for path in ["README.md", "INSTALL.rst", "Dockerfile", "Makefile", "Jenkinsfile"] {
        flaglint::fuzzing::check(path, text);
    }
});
