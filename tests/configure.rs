//! Autoconf's configure scripts: their commands, macros and mentions.

use crate::support::Tree;

const PROJECT: &str = "AC_INIT([wren], [1.0])
AM_INIT_AUTOMAKE
AC_PROG_CC
PKG_CHECK_MODULES([ZIP], [zip])
AC_ARG_ENABLE([fast-math], [AS_HELP_STRING([--enable-fast-math], [round freely])])
AC_ARG_ENABLE([trace], [--enable-trace], [trace=yes], [trace=no])
AC_ARG_ENABLE([colour], [--disable-colour], [no_colour=yes])
AC_ARG_WITH([zlib], [], [zlib=$withval])
dnl AC_ARG_ENABLE([video])
test \"$enable_secret\" = yes && AC_MSG_NOTICE([--enable-audio is gone])
";

fn tree(more: &str, files: &[(&str, &str)]) -> Tree {
    Tree::new(&[&[("configure.ac", &*format!("{PROJECT}{more}\nAC_OUTPUT\n"))], files].concat())
}

/// The findings of a script, without their places, and how many commands are checked in part.
fn script(more: &str, files: &[(&str, &str)], text: &str) -> (Vec<String>, u64) {
    let tree = tree(more, &[files, &[("ci.sh", text)]].concat());
    let found = tree.findings(&["ci.sh"]);
    let found = found.iter().map(|it| it.split_once(' ').unwrap().1.to_owned()).collect();
    (found, tree.json("check", &["ci.sh"])["summary"]["partial"].as_u64().unwrap())
}

#[test]
fn each_fault_of_a_command_line_has_its_rule() {
    for (flags, finding) in [
        ("--enable-video", "warning unknown-option --enable-video"),
        ("--enable-zlib", "warning unknown-option --enable-zlib"),
        ("--disable-static", "warning unknown-option --disable-static"),
        ("--enable-option-checking=fatal --with-x", "error unknown-option --with-x"),
        ("--fast-math", "error unknown-option --fast-math"),
        ("CFALGS=-g", "warning unknown-option CFALGS"),
        ("--prefix=out", "error invalid-value --prefix"),
        ("--without-zlib=yes", "error invalid-value --without-zlib"),
        ("--with-zlib /opt", "warning malformed-argument /opt"),
        (
            "--enable-fast-math --enable-fast_math=yes",
            "warning duplicate-option --enable-fast_math",
        ),
        ("--with-zlib --without-zlib", "warning overridden-option --with-zlib"),
        ("CFLAGS=-g CFLAGS=-O2", "warning overridden-option CFLAGS"),
        ("--disable-trace", "warning ineffective-option --disable-trace"),
        ("--enable-colour", "warning ineffective-option --enable-colour"),
    ] {
        assert_eq!(script("", &[], &format!("./configure {flags}\n")).0, [finding], "{flags}");
    }
}

#[test]
fn sound_commands_are_checked_in_full() {
    let flags = "--enable-trace --disable-colour --enable-secret --disable-silent-rules --pre /usr \
        --libdir='${prefix}/lib' ZIP_LIBS=-lz ac_cv_func_fork=no -C";
    assert_eq!(script("", &[], &format!("./configure {flags}\n")), (vec![], 0));
}

#[test]
fn every_way_to_call_the_script_leads_to_it() {
    let autogen = "#!/bin/sh\nsrcdir=$(dirname \"$0\")\nautoreconf -i\n\
        test -n \"$NOCONFIGURE\" || \"$srcdir/configure\" \"$@\"\n";
    for call in
        ["mkdir b; cd b; ../configure", "sh configure", "./autogen.sh", "emconfigure ./configure"]
    {
        let (found, _) =
            script("", &[("autogen.sh", autogen)], &format!("{call} --enable-video\n"));
        assert_eq!(found, ["warning unknown-option --enable-video"], "{call}");
    }
}

#[test]
fn a_script_finds_its_folder_in_a_container() {
    let image = "FROM debian\nCOPY . /src/a\nWORKDIR /src/a\nRUN ./autogen.sh --enable-video\n";
    let files =
        [("autogen.sh", "#!/bin/sh\n$(dirname $0)/configure \"$@\"\n"), ("Dockerfile", image)];
    assert_eq!(
        tree("", &files).findings(&[]),
        ["Dockerfile:4 warning unknown-option --enable-video"]
    );
}

#[test]
fn the_projects_own_macros_are_expanded() {
    let macros = "AC_DEFUN([WREN_PLUGIN], [m4_pushdef([own], [plugin-]m4_tolower([$1]))
AC_ARG_ENABLE(own)m4_popdef([own])])\r\nAC_DEFUN([WREN_UNUSED], [AC_ARG_WITH([unused])])\n";
    let calls = "m4_foreach([it], [[Ogg], [WAV]], [WREN_PLUGIN(it)])";
    let calls = &format!("m4_ifndef([WREN_UNUSED], [m4_fatal(WREN_UNUSED is missing)]){calls}");
    let text = "./configure --enable-plugin-ogg --disable-plugin-wav --with-unused\n";
    let expected = (vec!["warning unknown-option --with-unused".to_owned()], 0);
    assert_eq!(script(calls, &[("m4/wren.m4", macros)], text), expected);
}

#[test]
fn a_variable_is_no_outside_macro() {
    let more = "AC_SUBST([AM_CFLAGS])AC_ARG_VAR([PKG_CONFIG])\nAC_SUBST(WREN_ONE, [WREN_TWO])\nm4_include([version.m4])
AC_DEFUN(WREN_OWN, [AC_CHECK_DECLS([\nSO_MARK\n])])\nWREN_OWN
m4_map_args_w([a b], [AC_DEFINE(], [)])";
    let expected = (vec!["warning unknown-option --enable-video".to_owned()], 0);
    assert_eq!(script(more, &[], "./configure --enable-video\n"), expected);
}

#[test]
fn unseen_code_may_declare_all_but_a_slip() {
    let text = "./configure --enable-video --enable-fast-maht\n";
    let slip = "warning unknown-option --enable-fast-maht".to_owned();
    for opener in [
        "WREN_DOC_CHECK([1.0])",
        "WREN_DOC_CHECK",
        "m4_set_foreach([all], [it], [AC_ARG_WITH(it)])",
        "AC_CONFIG_SUBDIRS([absent])",
        "m4_include([absent.m4])",
    ] {
        assert_eq!(script(opener, &[], text), (vec![slip.clone()], 1), "{opener}");
    }
    let inner = [("lib/configure.ac", "AC_INIT([lib], [1])\nAC_ARG_ENABLE([video])\n")];
    assert_eq!(script("AC_CONFIG_SUBDIRS([lib])", &inner, text), (vec![slip], 0));
}

#[test]
fn a_script_in_the_tree_tells_what_installed_macros_added() {
    let written =
        "#! /bin/sh\n# Generated by GNU Autoconf 2.71.\nac_user_opts='\nenable_gtk_doc\n'\n";
    let text = "./configure --enable-gtk-doc --enable-video\n";
    let expected = (vec!["warning unknown-option --enable-video".to_owned()], 0);
    assert_eq!(script("WREN_DOC_CHECK", &[("configure", written)], text), expected);
}

#[test]
fn other_scripts_of_that_name_get_no_finding() {
    let text = "./configure --static --enable-video --enable-video\n";
    assert_eq!(script("", &[("configure", "#!/bin/sh\necho \"$@\"\n")], text).0, [""; 0]);
    assert_eq!(script("", &[], &format!("tar xf zlib.tgz\ncd zlib-1.3\n{text}")).0, [""; 0]);
    assert_eq!(Tree::new(&[("ci.sh", text)]).json("check", &[])["summary"]["commands"], 0);
}

#[test]
fn code_that_cannot_be_expanded_is_named() {
    let deep = "AS_IF(".repeat(50_000);
    let endless = ["m4_define([a_b], [a_b a_b])a_b", "m4_define([a_b], [a_b([$1$1])])a_b(x)"];
    for broken in ["AS_IF([true", "AS_IF(true", &deep, endless[0], endless[1]] {
        let tree = tree(broken, &[("ci.sh", "./configure --enable-video\n")]);
        let report = tree.json("check", &[]);
        assert_eq!((tree.findings(&[]), &report["summary"]["partial"]), (vec![], &1.into()));
        let said = String::from_utf8(tree.run(&["check"]).stderr).unwrap();
        assert!(said.contains("configure.ac:"), "{said}");
    }
}

#[test]
fn flags_outside_commands_are_found() {
    let list = "Options of configure:\n\n  --enable-trace  trace\n  --enable-video  video\n  --with-zlib     zip\n";
    for (file, text, line) in [
        ("INSTALL", list, 4),
        ("PORTS", "Try building\nwith ./configure --enable-video and test it.\n", 2),
        ("wren.spec", "Name: wren\n%build\n%configure \\\n  --enable-video\n", 4),
        ("Makefile.am", "AM_DISTCHECK_CONFIGURE_FLAGS = $(MORE) \\\n\t--enable-video\n", 2),
    ] {
        let expected = format!("{file}:{line} warning unknown-option --enable-video");
        assert_eq!(tree("", &[(file, text)]).findings(&[]), [expected]);
    }
    for (file, text) in [
        ("README.md", "```sh\ncd openssl\n./configure --enable-video\n```\n"),
        ("README", "./configure --with-zlib\n\n./configure --enable-a1 --enable-b2\n"),
        ("build.yml", "repository: a/b\nconfigure: --enable-traced --with-zlib\n"),
    ] {
        assert_eq!(tree("", &[(file, text)]).findings(&[]), [""; 0], "{file}");
    }
    let program = [("INSTALL", list), ("main.c", "{ \"enable-video\", 0 },\n")];
    assert_eq!(tree("", &program).findings(&[]), [""; 0]);
}
