#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    for path in [".github/workflows/ci.yml", "azure-pipelines.yml", ".gitlab-ci.yml"] {
        flaglint::fuzzing::check(path, text);
    }
});
