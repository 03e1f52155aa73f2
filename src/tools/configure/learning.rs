//! Reads a configure.ac, and the macros that it calls, for the options that they declare.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::actions;
use super::builtins::{self, UNPREFIXED};
use super::m4::{Expander, Library, Position};
use super::options::{Declaration, Learnt, variable_of};
use crate::languages::texts::without_returns;
use crate::model::{Limit, Names, Opener, Reference};
use crate::project::{Project, Table};
use crate::schema::autoconf::AUTOCONF_TABLE;
use crate::source::partial::UNKNOWN_TEXT;
use crate::source::{ReadError, Span, Text, has_unknown, path, pattern};

const SWITCHES: Names = Names("enable_* with_*");
const FAMILIES: Names = Names("AC_* AM_* AX_* LT_* PKG_* gl_* gt_*");
/// Their arguments are messages, or code in another language.
const WORDY: Names = Names(
    "AC_MSG_* AC_LANG_* AH_* *_HELP_STRING AC_INIT AC_COPYRIGHT AC_DEFINE* AS_ECHO* AS_BOX AC_DIAGNOSE \
    m4_esyscmd* m4_fatal m4_warn m4_errprint* m4_pattern_* AC_PROVIDE AC_BEFORE AC_CONFIG_FILES",
);
/// Each takes a message or code in another language for so many arguments, and shell code after those.
const COMPILING: [(Names, usize); 3] = [
    (Names("AC_TRY_COMPILE AC_TRY_LINK AC_EGREP_CPP"), 2),
    (Names("AC_TRY_RUN AC_TRY_CPP AC_CACHE_CHECK *_IFELSE"), 1),
    (Names("m4_ifdef m4_ifndef ifdef AC_PROVIDE_IFELSE AC_SUBST_FILE"), 1),
];

struct Reader<'a> {
    project: &'a Project,
    folder: &'a str,
    learnt: Learnt,
    included: FxHashSet<String>,
    required: FxHashSet<String>,
    /// Variables that are named like an option's, and that the code sets before it reads them.
    results: FxHashSet<String>,
    /// In the first argument of an installed macro, which says what it is about.
    is_in_subject: bool,
}

/// The files that define each macro, as aclocal would find them.
static DEFINERS: Table<(), FxHashMap<String, Vec<String>>> = Table::new(|project, ()| {
    let definition =
        pattern!(r"(?m-u)^[ \t]*(?:AC_DEFUN(?:_ONCE)?|AU_DEFUN|AU_ALIAS|m4_defun)\([ \t]*\[?(\w+)");
    let mut definers: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for file in project.files_like(&[".m4"]).into_iter().filter(|file| file.ends_with(".m4")) {
        for found in definition.captures_iter(&project.sources.files.read(file).unwrap_or_default())
        {
            definers.entry(found[1].to_owned()).or_default().push(file.clone());
        }
    }
    definers
});

/// `file` is a configure.ac.
pub fn learn(project: &Project, file: &str) -> Arc<Learnt> {
    static LEARNT: Table<str, Learnt> = Table::new(|project, file| {
        let folder = path::parent(file);
        let (learnt, included, required, results, is_in_subject) = Default::default();
        let reader = Reader { project, folder, learnt, included, required, results, is_in_subject };
        let mut m4 = Expander::new(reader);
        // These also hold the macros that m4 alone defines. One that aclocal wrote has none.
        let is_own = |file: &String| {
            project.sources.load(file).is_ok_and(|it| !it.text.contains("automatically by aclocal"))
        };
        for library in ["acinclude.m4", "aclocal.m4"]
            .map(|it| path::join(folder, it))
            .iter()
            .filter(|it| is_own(it))
        {
            include(&mut m4, library, None);
        }
        include(&mut m4, file, None);
        let mut learnt = m4.library.learnt;
        let error = learnt.error.map(|(at, _)| Limit::SyntaxError(at));
        learnt.gaps.extend(m4.limit.into_iter().chain(error));
        add_generated(project, folder, &mut learnt);
        learnt
    });
    LEARNT.get(project, file)
}

/// A script that is kept in the tree lists its options, also those of the macros that were installed.
fn add_generated(project: &Project, folder: &str, learnt: &mut Learnt) {
    let script = project.sources.files.read(&path::join(folder, "configure")).unwrap_or_default();
    let Some((_, rest)) = script.split_once("\nac_user_opts='") else { return };
    let listed = rest.split('\'').next().unwrap_or_default().split_whitespace();
    listed.for_each(|name| _ = learnt.options.entry(name.to_owned()).or_default());
    learnt.openers.retain(|(opener, _)| *opener != Opener::Package);
    learnt.patterns.clear();
}

/// `required_at` is the place that needs the file.
fn include(m4: &mut Expander<Reader>, file: &str, required_at: Option<Span>) {
    let Reader { project, learnt, included, .. } = &mut m4.library;
    match project.sources.load(file) {
        Ok(source) if included.insert(file.to_owned()) => {
            m4.expand_file(&without_returns(&source));
            m4.library.learnt.error = m4.library.learnt.error.or(m4.error);
        }
        Ok(_) => {}
        Err(ReadError::Missing) => {
            learnt.openers.extend(required_at.map(|at| (Opener::UnreadCode, at)))
        }
        Err(cause) => learnt.gaps.push(Limit::Stopped(format!("{file} cannot be read: {cause}"))),
    }
}

/// Reads the file of the tree that defines a macro, and says whether there is one.
fn include_definer(m4: &mut Expander<Reader>, name: &str) -> bool {
    let (definers, folder) = (DEFINERS.get(m4.library.project, &()), m4.library.folder);
    let distance =
        |file: &&String| (path::below(file, folder).is_none(), file.matches('/').count());
    let nearest = definers.get(name).and_then(|all| all.iter().min_by_key(distance));
    nearest.inspect(|file| include(m4, file, None)).is_some()
}

impl Library for Reader<'_> {
    fn claims(m4: &mut Expander<Self>, word: &Text, place: Position) -> bool {
        let Reader { project, learnt, results, is_in_subject, .. } = &mut m4.library;
        let is_in_subject = *is_in_subject;
        let has_arguments = place.next == Some(b'(');
        if SWITCHES.has(word) {
            if place.starts_line && place.next == Some(b'=') && !learnt.reads(word) {
                results.extend(is_plain_assignment(project, word).then(|| word.to_string()));
            }
            let read = word.span().filter(|_| place.next != Some(b'='));
            let read = read.filter(|_| {
                !results.contains(word.as_str()) || learnt.options.contains_key(word.as_str())
            });
            learnt.readers.extend(read.map(|span| Reference {
                name: word.as_str().into(),
                span,
                declares: false,
            }));
            return false;
        }
        if Names("m4_* AS_* AH_*").has(word) || AUTOCONF_TABLE.core_macros.has(word) {
            return has_arguments || !word.starts_with("m4_");
        }
        if include_definer(m4, word) {
            return has_arguments;
        }
        // Neither the shell nor C has such a name alone on a line. Alone in an argument, it is
        // more often a variable.
        let is_alone = place.ends_line || place.next.is_none() && FAMILIES.has(word);
        let is_like_macro = (has_arguments || place.starts_line && is_alone && !is_in_subject)
            && pattern!("^_?(?:[A-Z][A-Z0-9]*|g[lt])_[A-Z][A-Za-z0-9_]*$").is_match(word)
            && !is_other_code(m4.library.project, word);
        is_like_macro
            || AUTOCONF_TABLE.other_macros.has(word) && place.next != Some(b'=')
            || has_arguments
                && (UNPREFIXED.contains(&word.as_str()) || Names("sinclude builtin").has(word))
    }

    fn call(m4: &mut Expander<Self>, name: &Text, arguments: &[Text]) -> Option<Text> {
        let (span, nothing) = (name.span()?, name.part(""));
        let first = arguments.first().unwrap_or(&nothing);
        if Names("m4_ifdef m4_ifndef ifdef").has(name)
            && !m4.definitions.contains_key(first.as_str())
            && !include_definer(m4, first)
            && arguments.get(1).is_some_and(|then| then.trim() == first.as_str())
        {
            // Only a macro is asked for so, whatever its name looks like.
            call_installed(m4, first, &[]);
        }
        match name.as_str() {
            "AC_ARG_ENABLE" | "AC_ENABLE" => declare(m4, "enable_", span, arguments),
            "AC_ARG_WITH" | "AC_WITH" => declare(m4, "with_", span, arguments),
            "AC_ARG_VAR" => declare(m4, "", span, arguments),
            "m4_include" | "m4_sinclude" | "sinclude" | "builtin" => {
                let file = path::join(m4.library.folder, m4.expand(arguments.last()?).trim());
                let may_appear = has_unknown(&file) || m4.library.project.may_appear(&file);
                // A script writes the file with the version before Autoconf runs.
                let is_needed = (may_appear || name.as_str() == "m4_include")
                    && !path::file_name(&file).contains("version");
                include(m4, &file, is_needed.then_some(span));
            }
            "AC_DISABLE_OPTION_CHECKING" | "AX_SUBDIRS_CONFIGURE" => {
                m4.library.learnt.openers.push((Opener::UnreadCode, span))
            }
            "AC_CONFIG_SUBDIRS" => {
                let folders = m4.expand(first);
                let folders =
                    folders.split_whitespace().map(|it| (path::join(m4.library.folder, it), span));
                m4.library.learnt.subfolders.extend(folders);
            }
            "AC_REQUIRE" | "m4_require" => {
                // Without arguments, Autoconf's own declare nothing.
                if !first.starts_with("AC_ARG_") && m4.library.required.insert(first.to_string()) {
                    m4.expand(first);
                }
            }
            // The table knows these better than their code can tell.
            "AC_DEFUN" | "AC_DEFUN_ONCE" | "AU_DEFUN" | "AU_ALIAS" | "m4_defun" | "m4_define"
                if AUTOCONF_TABLE.core_macros.has(first) => {}
            "AU_ALIAS" => {
                let mut body = arguments.get(1)?.clone();
                body.push(&name.part("($@)"));
                m4.definitions.insert(first.to_string(), vec![body.into()]);
            }
            _ => {
                return builtins::call(m4, name, arguments)
                    .or_else(|| call_installed(m4, name, arguments));
            }
        }
        Some(nothing)
    }
}

/// `name=${name:-yes}` only gives a default.
fn is_plain_assignment(project: &Project, name: &Text) -> bool {
    name.span().is_some_and(|span| {
        let file = project.sources.get(span.file);
        file.text[file.line_range_at(span.start as usize)].matches(name.as_str()).count() == 1
    })
}

/// `NAME(…);` is a test program's, `<<NAME` a here-document's, `^NAME(a|b)` a regular expression's,
/// and `Use NAME(s)` a message's.
fn is_other_code(project: &Project, word: &Text) -> bool {
    word.span().is_some_and(|span| {
        let file = project.sources.get(span.file);
        let range = file.line_range_at(span.start as usize);
        let (start, line) = (range.start, &file.text[range]);
        let word_before =
            pattern!("([A-Za-z]*[a-z]) $").captures(&file.text[start..span.start as usize]);
        let rest = line.get(span.end as usize - start..).unwrap_or_default();
        pattern!(r#"^\(\s*(?:[A-Za-z_$"][^\[\]]*)?\);(?:[^;]|$)"#).is_match(rest)
            || rest.trim().is_empty() && file.text.contains(&format!("<<{}", word.as_str()))
            || word_before.is_some_and(|it| !Names("then else do if elif while").has(&it[1]))
            || file.text[..span.start as usize].ends_with(['^', ')', '$', '|'])
    })
}

/// A macro whose definition the tree does not hold. Any of its arguments may be expanded.
fn call_installed(m4: &mut Expander<Reader>, name: &Text, arguments: &[Text]) -> Option<Text> {
    let (table, span) = (&*AUTOCONF_TABLE, name.span()?);
    let skipped =
        COMPILING.iter().find(|(names, _)| names.has(name)).map_or(0, |(_, count)| *count);
    let skipped = if WORDY.has(name) { arguments.len() } else { skipped };
    let (outer, before) = (m4.library.is_in_subject, m4.library.learnt.options.len());
    let expand = |(index, argument)| {
        m4.library.is_in_subject = index == 0;
        m4.expand(argument)
    };
    let expanded: Vec<_> = arguments.iter().enumerate().skip(skipped).map(expand).collect();
    m4.library.is_in_subject = outer;
    let learnt = &mut m4.library.learnt;
    // A loop that was not followed declares other names than its body shows.
    if name.starts_with("m4_")
        && Names("*map* *foreach* *apply*").has(name)
        && learnt.options.len() > before
    {
        learnt.openers.push((Opener::ComputedName, span));
    }
    for template in table.options.get(name.as_str()).into_iter().flat_map(|all| all.split(' ')) {
        let filled = pattern!(r"\$([1-9])").replace_all(template, |parts: &regex::Captures| {
            let index = usize::from(parts[1].as_bytes()[0] - b'1');
            let argument = variable_of(expanded.get(index).map_or(UNKNOWN_TEXT, |it| it.trim()));
            if SWITCHES.has(template) { argument.to_lowercase() } else { argument }
        });
        learnt.add(filled.into_owned(), span, Declaration::default());
    }
    // A name with a leading underscore is a package's own helper. Gnulib's defaults only set variables.
    let is_known = !name.starts_with(char::is_uppercase) && !Names("gl_* gt_*").has(name)
        || Names("AS_* AH_*").has(name)
        || name.starts_with("gl_") && name.ends_with("_DEFAULTS")
        || table.core_macros.has(name)
        || table.other_macros.has(name);
    learnt.openers.extend((!is_known).then_some((Opener::Package, span)));
    None
}

fn declare(m4: &mut Expander<Reader>, prefix: &str, call: Span, arguments: &[Text]) {
    let outer = std::mem::replace(&mut m4.library.is_in_subject, true);
    let name = arguments.first().map(|name| m4.expand(name));
    m4.library.is_in_subject = outer;
    let Some(name) = name else {
        // Something calls it with arguments that were not seen.
        return m4.library.learnt.add(
            [prefix, UNKNOWN_TEXT].concat(),
            call,
            Declaration::default(),
        );
    };
    let name = name.part(Some(name.trim()).filter(|it| !it.is_empty()).unwrap_or(UNKNOWN_TEXT));
    let variable = [prefix, &variable_of(&name)].concat();
    arguments.iter().skip(2).for_each(|action| _ = m4.expand(action));
    let text = |index: usize| arguments.get(index).map_or("", Text::as_str);
    let declaration = Declaration {
        name: Some(name.to_string()),
        span: name.span().or(Some(call)),
        fixed: actions::fixed_effect(&variable, text(1), text(2), text(3))
            .zip(arguments.get(2).and_then(Text::span)),
    };
    m4.library.learnt.add(variable, call, declaration);
}

impl Learnt {
    fn add(&mut self, variable: String, call: Span, declaration: Declaration) {
        if has_unknown(&variable) {
            self.patterns.extend(SWITCHES.has(&variable).then_some((variable, call)));
            return;
        }
        match self.options.get_mut(&variable) {
            // Another action may read the value.
            Some(known) if known.span.is_some() => known.fixed = None,
            _ => _ = self.options.insert(variable, declaration),
        }
    }
}
