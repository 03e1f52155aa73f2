//! The subcommands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

use crate::model::{Os, Rule, Version};

#[derive(Parser)]
#[command(version, about, bin_name = "flaglint")]
pub struct Arguments {
    #[command(subcommand)]
    pub subcommand: Subcommand,
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Check the build commands in folders and files, or one command after `--`
    Check(CheckArguments),
    /// Show each option's effective value, where it came from, and what it replaced
    Explain(ExplainArguments),
    /// Show what the working tree changes in the options, and in each job's flags
    Diff(DiffArguments),
    /// Show how the options in force differ between two jobs, commands or logs
    Compare(CompareArguments),
    /// List the commands found, and how fully each was checked
    List(ListArguments),
    /// List the options learnt from the project, with types, defaults and declarations
    Options(OptionsArguments),
    /// Show where an option is declared, read and set
    Uses(UsesArguments),
    /// Show which values of which options CI builds, and which it never does
    Coverage(CoverageArguments),
    /// Show a rule's documentation, or list the rules
    Rule {
        /// The rule
        #[arg(value_enum, hide_possible_values = true)]
        name: Option<Rule>,
    },
    /// Run the language server on standard input and output
    Server {
        /// Changes nothing: many clients pass it to every server
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct CheckArguments {
    /// Folders or files, or `-` for standard input [default: .]
    #[arg(value_name = "PATH", conflicts_with = "command")]
    pub paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: CheckFormat,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    pub fail_on: FailOn,
    /// Apply the fixes that leave the effective options alone
    #[arg(long, group = "fixing", conflicts_with_all = ["command", "stdin_filename"])]
    pub fix: bool,
    /// Print those fixes as a diff, and change nothing
    #[arg(long, group = "fixing", conflicts_with_all = ["command", "format", "update_baseline"])]
    pub diff: bool,
    /// With --fix or --diff: also the fixes that change what gets built
    #[arg(long, requires = "fixing")]
    pub unsafe_fixes: bool,
    /// Write a suppression comment for each finding, which names its rule and flag
    #[arg(long, conflicts_with_all = ["command", "stdin_filename", "fixing", "update_baseline"])]
    pub add_ignore: bool,
    /// Report only these rules, given with commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', hide_possible_values = true)]
    #[arg(conflicts_with = "update_baseline")]
    pub select: Vec<Rule>,
    /// Do not report these rules, given with commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', hide_possible_values = true)]
    #[arg(conflicts_with = "update_baseline")]
    pub ignore: Vec<Rule>,
    /// Print how many findings each rule has, in place of the findings
    #[arg(long, conflicts_with = "diff")]
    pub statistics: bool,
    /// Accept today's findings in flaglint-baseline.json, so that only new ones are reported
    #[arg(long, conflicts_with_all = ["command", "stdin_filename", "no_baseline"])]
    pub update_baseline: bool,
    /// Also report the findings that the baseline accepts
    #[arg(long)]
    pub no_baseline: bool,
    /// Report only the findings that this git revision does not have
    #[arg(long, value_name = "REV", conflicts_with = "update_baseline")]
    pub since: Option<String>,
    /// Neither read nor write the results of earlier runs
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct ExplainArguments {
    /// A file or `-`, and the line of one command in it
    #[arg(value_name = "FILE[:LINE]", conflicts_with = "command")]
    #[arg(required_unless_present_any = ["command", "stdin_filename", "job"])]
    pub place: Option<PathBuf>,
    /// Only the jobs with this id or name, or else with this in their id. An id needs no FILE
    #[arg(long, conflicts_with = "command")]
    pub job: Option<String>,
    /// Only this option, whether it is set or not. May be repeated
    #[arg(long = "option", value_name = "NAME", allow_hyphen_values = true)]
    pub options: Vec<String>,
    /// Also show the options that no flag sets. JSON always does
    #[arg(long)]
    pub defaults: bool,
    /// How to print the values
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct DiffArguments {
    /// The git revision to compare with
    #[arg(value_name = "REV", default_value = "HEAD")]
    pub revision: String,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    pub format: DiffFormat,
}

#[derive(Args)]
pub struct CompareArguments {
    /// A job's id, or FILE[:LINE] of a command or a log
    #[arg(value_name = "A")]
    pub left: String,
    /// Another
    #[arg(value_name = "B")]
    pub right: String,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t)]
    pub format: QueryFormat,
}

#[derive(Args)]
pub struct ListArguments {
    /// Folders or files, or `-` for standard input [default: .]
    #[arg(value_name = "PATH", conflicts_with = "command")]
    pub paths: Vec<PathBuf>,
    /// How to print the commands
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    pub input: Input,
}

#[derive(Args)]
pub struct OptionsArguments {
    /// A folder, a project's top build file, a driver or a Bazel rc file [default: .]
    pub path: Option<PathBuf>,
    /// How to print the options
    #[arg(long, value_enum, default_value_t)]
    pub format: OptionsFormat,
}

#[derive(Args)]
pub struct UsesArguments {
    /// An option's name or flag. NAME=VALUE shows only the places that give it that value
    #[arg(allow_hyphen_values = true)]
    pub name: String,
    /// How to print the places
    #[arg(long, value_enum, default_value_t)]
    pub format: QueryFormat,
}

#[derive(Args)]
pub struct CoverageArguments {
    /// A folder or file, which narrows down the CI files or the projects [default: .]
    pub path: Option<PathBuf>,
    /// How to print the coverage
    #[arg(long, value_enum, default_value_t)]
    pub format: CoverageFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CoverageFormat {
    #[default]
    Pretty,
    Json,
    /// One page, with a heat map of jobs against options
    Html,
}

/// What to read besides paths, and how to judge it.
#[derive(Args, Default)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// One command, as if typed here. It is not run
    #[arg(last = true, value_name = "COMMAND", help_heading = None::<&str>)]
    pub command: Vec<String>,
    /// Read standard input as the content of this file
    #[arg(long, value_name = "PATH", conflicts_with = "command")]
    pub stdin_filename: Option<PathBuf>,
    /// The operating system of the command after `--` [default: this one]
    #[arg(long, value_enum, requires = "command")]
    pub os: Option<Os>,
    /// Judge by the project in this folder, also the files and commands that lie outside it
    #[arg(long, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// Read only the files that git tracks, and know which options HEAD declares
    #[arg(long, conflicts_with = "command")]
    pub pre_commit: bool,
    /// Judge by this version of Bazel, whatever the project pins
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub bazel_version: Option<Version>,
    /// Judge by this version of CMake, whatever the project pins
    #[arg(long, value_name = "VERSION", value_parser = version)]
    pub cmake_version: Option<Version>,
    /// Leave out the bundled schemas of projects, and rely on source alone
    #[arg(long)]
    pub no_bundled_schemas: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    #[default]
    Pretty,
    Concise,
    Json,
    Github,
    Sarif,
    Gitlab,
    Azure,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum OptionsFormat {
    #[default]
    Pretty,
    Json,
    /// A schema that describes one driver, for commands that come without its source
    Schema,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum DiffFormat {
    #[default]
    Pretty,
    Json,
    Markdown,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum QueryFormat {
    #[default]
    Pretty,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum FailOn {
    #[default]
    Warning,
    Error,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Pretty,
    Concise,
    Json,
}

impl ValueEnum for Rule {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name().into())
    }
}

impl ValueEnum for Os {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        let name = match self {
            Self::Linux => "linux",
            Self::Macos => "macos",
            Self::Windows => "windows",
        };
        Some(name.into())
    }
}

fn version(text: &str) -> Result<Version, &'static str> {
    Version::parse(text).ok_or("expected a version such as 7 or 3.28.1")
}
