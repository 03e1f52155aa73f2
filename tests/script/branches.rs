//! Each branch is checked, and none is joined with one that it does not need.

use super::{check, check_each};

#[test]
fn each_arm_is_checked() {
    check_each(
        "ci.sh",
        &[
            "F=\n\
             case $1 in\n\
             \x20 a) F=-DDEMO_CUDA=ON;;\n\
             \x20 b) F=-DDEMO_CDUA=ON;;  <- unknown-option\n\
             esac\n\
             cmake -B b $F",
            "for b in cpu gpuu; do  <- invalid-value\n  cmake -B b -DDEMO_BACKEND=$b\ndone",
            "B=cpu\n\
             while getopts gv o; do case $o in\n\
             \x20 g) B=gpuu;;  <- invalid-value\n\
             esac; done\n\
             cmake -B b -DDEMO_BACKEND=$B",
            "F=\n\
             while [ $# -gt 0 ]; do case $1 in\n\
             \x20 --cuda) F=-DDEMO_CDUA=ON;;  <- unknown-option\n\
             esac; shift; done\n\
             cmake -B b $F",
            "F=\n\
             case a in\n\
             \x20 a) F=-DDEMO_CUDA=ON;&\n\
             \x20 b) F+=\" -DDEMO_CUDNN=ON\";;\n\
             esac\n\
             cmake -B b $F -DDEMO_CDUA=ON  <- unknown-option",
        ],
    );
}

#[test]
fn a_late_test_of_a_default_reaches_the_flags_that_earlier_branches_made_of_it() {
    let fillers = (0..8).map(|it| {
        format!("if [ -n \"$A{it}\" ]; then F+=\" -DCMAKE_C_STANDARD_LIBRARIES=-lm{it}\"; fi\n")
    });
    let script = format!(
        "Q=${{Q:-cpu}}\n{}if [ -n \"$X\" ]; then M=-DDEMO_BACKEND=$Q; fi\n\
         if [ \"$Q\" = npu ]; then N=-Wno-dev; fi  <- invalid-value\n\
         cmake -B b $M $F $N",
        fillers.collect::<String>()
    );
    check(&[("ci.sh", &script)]);
}

#[test]
fn independent_branches_are_not_joined() {
    check_each(
        "ci.sh",
        &[
            "F=\n\
             if [ -n \"$A\" ]; then F+=\" -DDEMO_CUDA=ON\"; fi\n\
             if [ -n \"$B\" ]; then F+=\" -DDEMO_ROCM=ON\"; fi\n\
             cmake -B b $F",
            "if [ \"$S\" = a ]; then F=-DDEMO_CUDA=ON; else F=; fi\n\
             if [ \"$S\" != a ]; then F+=\" -DDEMO_ROCM=ON\"; fi\n\
             cmake -B b $F",
            "D=CPU B=cpu\n\
             while getopts d:b: o; do case $o in d) D=$OPTARG;; b) B=$OPTARG;; esac; done\n\
             if [ \"$D\" = GPU ]; then cmake -B b -DDEMO_BACKEND=$B; fi",
            "can() { return 1; }\ncan\nif [ $? -eq 0 ]; then cmake -B b -DDEMO_CDUA=ON; fi",
        ],
    );
}

#[test]
fn a_flag_that_another_branch_adds_is_not_missing() {
    check_each(
        "ci.sh",
        &[
            "F=\n\
             if [ -n \"$A\" ]; then F+=\" -DDEMO_CUDA=ON\"; fi\n\
             if [ -n \"$B\" ]; then F+=\" -DDEMO_CUDNN=ON\"; fi\n\
             cmake -B b $F",
            "A=OFF B=OFF\n\
             for o; do case $o in --cuda) A=ON;; --cudnn) B=ON;; esac; done\n\
             cmake -B b -DDEMO_CUDA=$A -DDEMO_CUDNN=$B",
            "F=\n\
             if [ -n \"$B\" ]; then F+=\" -DDEMO_CUDNN=ON\"; fi\n\
             cmake -B b -DDEMO_CUDA=${CUDA:-OFF} $F",
            "F=\n\
             if [ -n \"$A\" ]; then F+=\" -DDEMO_TESTS=ON\"; fi\n\
             cmake -B b $F\n\
             if [ -n \"$RUN\" ]; then ctest --test-dir b; fi",
        ],
    );
}

#[test]
fn a_flag_that_only_an_excluded_arm_adds_is_missing() {
    check_each(
        "ci.sh",
        &[
            "if [ -n \"$A\" ]; then\n\
             \x20 F=-DDEMO_CUDA=ON\n\
             else\n\
             \x20 F=-DDEMO_CUDNN=ON  <- missing-option\n\
             fi\n\
             cmake -B b $F",
            "F=\n\
             if [ -n \"$B\" ]; then F+=\" -DDEMO_CUDNN=ON\"; fi  <- missing-option\n\
             cmake -B b $F",
            "for f in -DDEMO_CUDA=ON \\\n\
             \x20 -DDEMO_CUDNN=ON; do  <- missing-option\n\
             \x20 rm -rf b; cmake -B b $f\n\
             done",
        ],
    );
}

#[test]
fn a_guard_rules_out_a_value() {
    check_each(
        "ci.sh",
        &[
            "B=none\n\
             case $(uname -m) in x86_64) B=gpu;; arm64) B=cpu;; esac\n\
             cmake -B b -DDEMO_BACKEND=$B",
            "B=none\n\
             . ./local.env\n\
             cmake -B b -DDEMO_BACKEND=$B",
            "case $1 in a) B=gpu;; *) B=none; die \"no\";; esac\n\
             cmake -B b -DDEMO_BACKEND=$B",
            "all=()\n\
             while read -r one; do [ -n \"$one\" ] && all+=(\"$one\"); done\n\
             if [ ${#all[@]} -eq 0 ]; then exit 1; fi\n\
             cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "B=${B:-none}\n\
             if [ \"$B\" = none ]; then echo \"set B\"; exit 1; fi\n\
             cmake -B b -DDEMO_BACKEND=$B",
            "need() { if [ \"$1\" = none ]; then exit 1; fi; }\n\
             need none\n\
             cmake -B b -DDEMO_CDUA=ON",
        ],
    );
}

#[test]
fn a_variable_whose_name_is_put_together_decides_a_branch() {
    check_each(
        "build.sh",
        &[
            r#"if [ -n "$GPU" ]; then FLAGS_OF_gpu=-DDEMO_CDUA=ON; fi  <- unknown-option
configure() { eval "flags=\$FLAGS_OF_$1"; cmake -B build $flags; }
configure gpu"#,
            r#"if [ -n "$GPU" ]; then CUDA_FLAGS=-DDEMO_CUDA=ON; fi
if [ -n "$AMD" ]; then amd_FLAGS=-DDEMO_RCOM=ON; fi  <- unknown-option
kind=amd; name=${kind}_FLAGS
cmake -B build ${!name}"#,
        ],
    );
}

#[test]
fn a_value_that_a_list_has_ruled_out_is_not_assumed_later() {
    check_each(
        "build.sh",
        &[r#"OTHERS=(npu tpu)
if [[ "${OTHERS[*]}" =~ "$BACKEND" ]]; then exit 1; fi
if [ "$BACKEND" = tpu ]; then FLAGS=-DDEMO_TESTS=ON; fi
cmake -B build -DDEMO_BACKEND=$BACKEND $FLAGS"#],
    );
}

#[test]
fn a_search_in_known_text_has_one_outcome() {
    check_each(
        "build.sh",
        &[
            "B=npu\nif echo $B | grep -q '^[cg]pu'; then cmake -B build -DDEMO_BACKEND=$B; fi",
            "B=npu  <- invalid-value\nif echo $B | grep -q pu; then cmake -B build -DDEMO_BACKEND=$B; fi",
            "B=npu\nif [[ $B =~ ^[cg]+pu ]]; then cmake -B build -DDEMO_BACKEND=$B; fi",
        ],
    );
}

#[test]
fn a_case_that_completes_a_flag_is_taken_to_match() {
    check(&[(
        "build.sh",
        "A='-G '\ncase $1 in a) A+=Ninja;; b) A+=Xcode;; esac\ncmake -B build $A",
    )]);
}
