//! The `FILE[:LINE]` by which `explain` and `compare` are pointed at commands.

use std::path::{Path, PathBuf};

use super::Failure;
use super::arguments::Input;
use super::session::{self, Session};
use crate::graph::Target;
use crate::source::Span;

pub fn open(file: Option<&PathBuf>, input: &Input) -> Result<&'static Session, Failure> {
    if let Some(folder) = file.filter(|file| file.is_dir()) {
        let folder = folder.display();
        return Err(format!("{folder} is a folder; `flaglint list` shows its commands").into());
    }
    session::open_one(file, input)
}

/// The file of a job's id, which may hold a `#` itself, and what follows it.
pub fn split_job(id: &str) -> Option<(PathBuf, &str)> {
    let (at, _) = id.match_indices('#').find(|(at, _)| Path::new(&id[..*at]).is_file())?;
    Some((id[..at].into(), &id[at + 1..]))
}

/// Also takes `FILE:LINE:COLUMN`, as a report prints it.
pub fn split_line(place: &Path) -> (PathBuf, Option<usize>) {
    let (mut file, mut line) = (place, None);
    for _ in 0..2 {
        if let Some((rest, number)) = file.to_str().and_then(|text| text.rsplit_once(':'))
            && let Ok(number) = number.parse()
            && !file.exists()
        {
            (file, line) = (Path::new(rest), Some(number));
        }
    }
    (file.to_owned(), line)
}

pub fn is_on_line(session: &Session, span: Span, line: usize) -> bool {
    let file = session.project.sources.get(span.file);
    let last = span.end.saturating_sub(1).max(span.start);
    matches!(&session.target, Target::Files { named, .. } if named.contains(&file.path))
        && (file.position(span.start as usize).line..=file.position(last as usize).line)
            .contains(&line)
}
