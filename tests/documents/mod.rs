//! Docs, Dockerfiles, Makefiles, justfiles, Jenkinsfiles and pyproject.toml.

mod docker;
mod pages;
mod recipes;
