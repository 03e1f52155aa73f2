//! PowerShell and batch files.

use super::{check, check_each};

#[test]
fn powershell_values() {
    check_each(
        "ci.ps1",
        &[
            "$c = (Get-Command cmake).Source\n\
             & $c -B b -DDEMO_CDUA=ON  <- unknown-option",
            "$a = @(\"-B\", \"b\")\n$a += \"-DDEMO_CDUA=ON\"  <- unknown-option\n& cmake @a",
            "param([string]$B = \"gpuu\")  <- invalid-value\ncmake -B b \"-DDEMO_BACKEND=$B\"",
            "cmake -B b `\n  -DDEMO_CDUA=ON  <- unknown-option",
            "function Build($f) { cmake -B b $f }\n\
             Build \"-DDEMO_CDUA=ON\"  <- unknown-option",
            "function Unused {\n\
             \x20 cmake -B b -DDEMO_TESTS=ON -DDEMO_CDUA=ON  <- unknown-option\n\
             }",
            "foreach ($b in \"cpu\", \"gpuu\") {  <- invalid-value\n\
             \x20 cmake -B b \"-DDEMO_BACKEND=$b\"\n\
             }",
            "Start-Process cmake -ArgumentList \"-B b -DDEMO_CDUA=ON\" -Wait  <- unknown-option",
            "Invoke-Expression \"cmake -B b -DDEMO_CDUA=ON\"  <- unknown-option",
            "& \"C:\\Program Files\\CMake\\bin\\cmake.exe\" -B b -DDEMO_CDUA=ON  <- unknown-option",
            "<# cmake -B b -DDEMO_CDUA=ON #>\nWrite-Host \"cmake -B b -DDEMO_CDUA=ON\"",
        ],
    );
}

#[test]
fn powershell_branches() {
    check_each(
        "ci.ps1",
        &[
            "cmake -B b\n\
             if (Test-Path b/demo.dll) { Copy-Item b/demo.dll out }",
            "cmake -B b\n\
             Copy-Item b/demo.dll out -ErrorAction SilentlyContinue",
            "cmake -B b\n\
             Copy-Item b/demo.dll out  <- missing-artifact",
            "param([switch]$A, [switch]$B)\n\
             $f = @()\n\
             if ($A) { $f += \"-DDEMO_CUDA=ON\" }\n\
             if ($B) { $f += \"-DDEMO_CUDNN=ON\" }\n\
             cmake -B b @f",
            "switch ($env:G) {\n\
             \x20 \"a\" { $f = \"-DDEMO_CUDA=ON\" }\n\
             \x20 default { $f = \"-DDEMO_CUDNN=ON\" }  <- missing-option\n\
             }\n\
             cmake -B b $f",
        ],
    );
}

#[test]
fn powershell_traps() {
    check_each(
        "ci.ps1",
        &[
            "cmake -B b -DCMAKE_CUDA_ARCHITECTURES=80;90  <- malformed-argument",
            "cmake -B b \\  <- malformed-argument\n  -DDEMO_CUDA=ON",
            "$b = \"gpu\"\ncmake -B b -DDEMO_BACKEND=$b  <- malformed-argument",
            "cmake -B b -DCMAKE_POLICY_VERSION_MINIMUM=3.5  <- malformed-argument",
            "cmake -B b \"-DDEMO_BACKEND=cpu  <- syntax-error",
        ],
    );
}

#[test]
fn powershell_folders() {
    check_each(
        "ci/run.ps1",
        &[
            "Push-Location (Join-Path $PSScriptRoot \"..\")\n\
             cmake -B b -DFOREIGN=1  <- unknown-option",
            "git clone https://example.com/dep\nSet-Location dep\ncmake -B b -DDEP_TESTS=OFF",
        ],
    );
}

#[test]
fn batch_values() {
    check_each(
        "ci.bat",
        &[
            "set \"F=-DDEMO_CDUA=ON\"  <- unknown-option\ncmake -B b %F%",
            "cmake -B b ^\n  -DDEMO_CDUA=ON  <- unknown-option",
            "setlocal EnableDelayedExpansion\n\
             set F=\n\
             if \"%1\"==\"a\" (\n\
             \x20 set F=!F! -DDEMO_CDUA=ON  <- unknown-option\n\
             )\n\
             cmake -B b !F!",
            "for %%b in (cpu gpuu) do (  <- invalid-value\n  cmake -B b -DDEMO_BACKEND=%%b\n)",
            "call :build gpuu  <- invalid-value\n\
             exit /b\n\
             :build\n\
             cmake -B b -DDEMO_BACKEND=%1",
            "set B=cpu\n\
             :next\n\
             if \"%1\"==\"\" goto run\n\
             if \"%1\"==\"-g\" set B=gpuu  <- invalid-value\n\
             shift\n\
             goto next\n\
             :run\n\
             cmake -B b -DDEMO_BACKEND=%B%",
            "rem cmake -B b -DDEMO_CDUA=ON\necho cmake -B b -DDEMO_CDUA=ON",
            "cmake -B b \\  <- malformed-argument\n  -DDEMO_CUDA=ON",
        ],
    );
}

#[test]
fn batch_branches() {
    check_each(
        "ci.bat",
        &[
            "cmake -B b\n\
             if exist b\\demo.dll copy b\\demo.dll out",
            "set F=\n\
             if defined A set F=%F% -DDEMO_CUDA=ON\n\
             if defined B set F=%F% -DDEMO_CUDNN=ON\n\
             cmake -B b %F%",
            "if defined A (\n\
             \x20 set F=-DDEMO_CUDA=ON\n\
             ) else (\n\
             \x20 set F=-DDEMO_CUDNN=ON  <- missing-option\n\
             )\n\
             cmake -B b %F%",
        ],
    );
}

#[test]
fn one_dialect_calls_another() {
    check(&[
        ("ci.ps1", ".\\tools\\configure.bat gpuu  <- invalid-value"),
        ("tools/configure.bat", "cd /d \"%~dp0..\"\ncmake -B b -DDEMO_BACKEND=%1"),
    ]);
}

#[test]
fn an_environment_variable_without_its_prefix() {
    check(&[(
        ".github/workflows/ci.yml",
        "on: push\njobs:\n  build:\n    runs-on: windows-latest\n    env: {B: gpu}\n    steps:\n\
         \x20   - run: cmake -B b \"-DCMAKE_INSTALL_PREFIX=$B\"  <- malformed-argument\n\
         \x20   - run: cmake -B b \"-DDEMO_BACKEND=$env:B\"",
    )]);
}

#[test]
fn a_function_that_may_fail_is_followed_only_if_a_build_can_notice() {
    let function = "function Get-It { try { Invoke-WebRequest $url; @ } catch { return $false }; return $true }";
    let call = "$ok = Get-It\nif ($ok) { cmake -B build $flags -DDEMO_RCOM=ON }  <- unknown-option";
    let sets_flags = function.replace('@', "$script:flags = '-DDEMO_CDUA=ON'");
    check_each(
        "build.ps1",
        &[
            &format!("{}\n{call}", function.replace('@', "Expand-Archive it.zip")),
            &format!("{sets_flags}  <- unknown-option\n{call}"),
        ],
    );
}

#[test]
fn a_known_value_takes_only_the_arm_that_fits_it() {
    let build = "{ cmake -B build \"-DDEMO_BACKEND=$b\" }";
    check_each(
        "build.ps1",
        &[
            &format!("$b = 'npu'\nif ($b.StartsWith('g') -or $b.Contains('c')) {build}"),
            &format!("$b = 'npu'  <- invalid-value\nif ($b.EndsWith('pu')) {build}"),
            &format!("$b = 'npu'\nif ($b -match '^\\Dc') {build}"),
            "$n = 0\nif ($n -gt 0) { cmake --build build --parallel $n }",
            "param([int]$n = -1)\nif ($n -gt 0) { cmake -B build -DDEMO_CDUA=ON }  <- unknown-option",
        ],
    );
    check(&[("build.bat", "set N=0\nif %N% GTR 0 cmake --build build --parallel %N%")]);
}

#[test]
fn a_switch_that_completes_a_flag_is_taken_to_match() {
    check(&[(
        "build.ps1",
        "$a = @('-B', 'build', '-G')\nswitch ($env:KIND) { 'a' { $a += 'Ninja' } 'b' { $a += 'Xcode' } }\ncmake @a",
    )]);
}

#[test]
fn a_bound_parameter_has_a_value() {
    let script = "param([string]$Arch)
$flags = @()
if ($PSBoundParameters.ContainsKey('Arch')) { $flags = '-A', $Arch, '-DDEMO_CDUA=ON' }  <- unknown-option
cmake -B build @flags";
    super::check(&[("ci.ps1", script)]);
    let script = script.replace("  <- unknown-option", "");
    super::check(&[("all.ps1", "./ci.ps1"), ("ci.ps1", &script)]);
}

#[test]
fn a_switch_completes_its_flag_on_each_call() {
    let script = r#"function Build($Arch) {
  $line = "-B build -A "
  switch ($Arch) { "x86" { $line += "Win32" } "x64" { $line += "x64" } }
  Start-Process cmake $line
}
Build x64
Build $env:OTHER"#;
    super::check(&[("ci.ps1", script)]);
}

#[test]
fn a_generator_expression_is_no_variable() {
    super::check_each(
        "ci.ps1",
        &["cmake -B b -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded$<$<CONFIG:Debug>:Debug>"],
    );
}
