//! The findings that a project has accepted, told apart without line numbers.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::model::Finding;
use crate::source::{ReadError, Sources, fill_blanks, path, single_spaced};

pub const FILE_NAME: &str = "flaglint-baseline.json";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Entry>,
}

/// What stays the same about a finding when lines move and messages are reworded.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub flag: String,
    /// The start of the text at fault.
    pub text: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    identity: Identity,
    /// The start of its line, which only decides between findings of one identity.
    context: String,
}

impl Baseline {
    /// The project's baseline, which is empty where it has none.
    pub fn load(sources: &Sources) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        // Streamed, because it may outgrow the limits on a source file.
        let text = match sources.files.stream(FILE_NAME) {
            Err(ReadError::Missing) => return Ok(Self::default()),
            Err(cause) => Err(cause.to_string()),
            Ok(stream) => std::io::read_to_string(stream).map_err(|cause| cause.to_string()),
        };
        let text = text.map_err(|cause| format!("cannot read {FILE_NAME}: {cause}"))?;
        let damaged = |error: serde_json::Error| {
            format!("{FILE_NAME} is damaged: {error}; restore it, or delete it and write it again")
        };
        match serde_json::from_str::<Header>(&text).map_err(damaged)?.version {
            VERSION => serde_json::from_str(&text).map_err(damaged),
            other => Err(format!(
                "{FILE_NAME} has version {other}, and this flaglint reads version {VERSION}"
            )),
        }
    }

    /// Removes the accepted findings, and returns their number. An entry accepts only one.
    pub fn hide(&self, sources: &Sources, findings: &mut Vec<Finding>) -> usize {
        let mut unspent: FxHashMap<&Identity, Vec<&str>> = FxHashMap::default();
        for entry in &self.findings {
            unspent.entry(&entry.identity).or_default().push(&entry.context);
        }
        let found = findings.len();
        // An entry may hold a finding's text as it is written, or without its secrets.
        let forms = [Entry::as_written, Entry::without_secrets];
        for needs_context in [true, false].into_iter().filter(|_| !self.findings.is_empty()) {
            let mut spend = |Entry { identity, context }| {
                let contexts = unspent.get_mut(&identity)?;
                let position = contexts.iter().position(|each| !needs_context || *each == context);
                Some(contexts.swap_remove(position?))
            };
            findings
                .retain(|finding| forms.iter().all(|form| spend(form(sources, finding)).is_none()));
        }
        found - findings.len()
    }

    /// Replaces the entries of some files by `findings`.
    pub fn update(
        &mut self,
        sources: &Sources,
        findings: &[Finding],
        is_replaced: &dyn Fn(&str) -> bool,
    ) {
        self.version = VERSION;
        self.findings.retain(|entry| !is_replaced(&entry.identity.path));
        for entry in &mut self.findings {
            entry.context = sources.secrets.mask_lines(&entry.context, false);
            if sources.files.is_kept_out_of_git(&entry.identity.path) {
                entry.drop_text();
            }
        }
        let mut new = findings.to_vec();
        self.hide(sources, &mut new);
        let entries = new.iter().map(|finding| Entry::without_secrets(sources, finding));
        self.findings.extend(entries.filter(|entry| sources.is_file(&entry.identity.path)));
        self.findings.sort();
    }
}

impl Identity {
    pub fn new(sources: &Sources, finding: &Finding) -> Self {
        let file = sources.get(finding.primary.span.file);
        Self {
            path: file.path.clone(),
            rule: finding.rule.name().to_owned(),
            flag: finding.flag.as_deref().map(path::display).unwrap_or_default(),
            text: gist(file.text.get(finding.primary.span.range()).unwrap_or_default()),
        }
    }
}

impl Entry {
    fn without_secrets(sources: &Sources, finding: &Finding) -> Self {
        let (mut entry, span) = (Self::as_written(sources, finding), finding.primary.span);
        let file = sources.get(span.file);
        if sources.secrets.is_kept_out_of_git(&file) {
            entry.drop_text();
            return entry;
        }
        let blanked = sources.secrets.blanked_by_look(&file);
        let shown = |range| fill_blanks(&gist(blanked.get(range).unwrap_or_default()));
        entry.identity.flag = sources.secrets.mask(&entry.identity.flag);
        entry.identity.text = shown(span.range());
        entry.context = shown(file.line_range_at(span.start as usize));
        entry
    }

    /// Leaves the path and the rule.
    fn drop_text(&mut self) {
        let Self { identity: Identity { flag, text, .. }, context } = self;
        [flag, text, context].into_iter().for_each(String::clear);
    }

    fn as_written(sources: &Sources, finding: &Finding) -> Self {
        let file = sources.get(finding.primary.span.file);
        let line = file.line_range_at(finding.primary.span.start as usize);
        Self { identity: Identity::new(sources, finding), context: gist(&file.text[line]) }
    }
}

/// The start of a text's first line, with single blanks between its words.
fn gist(text: &str) -> String {
    const LONGEST: usize = 120;
    let start: String =
        text.trim_start().chars().take_while(|each| *each != '\n').take(LONGEST).collect();
    single_spaced(&start)
}
