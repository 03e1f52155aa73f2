fn main() -> std::process::ExitCode {
    flaglint::run()
}
