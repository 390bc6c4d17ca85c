//! The command line, as a user runs it.
#![cfg(feature = "cli")]

mod benchmark;
mod encoder;
#[cfg(unix)]
mod files;
#[cfg(unix)]
mod manual;
mod parse;
mod resolve;
mod score_and_convert;
mod train_and_eval;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const PROGRAM: &str = env!("CARGO_BIN_EXE_corefgym");
const TRAIN: &str = include_str!("../../sample/train.conllu");
const HELD_OUT: &str = include_str!("../../sample/held-out.conllu");

/// A temporary folder to run commands in, which is also their folder of corpora.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, content)).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path().join(name)).ok()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path()).env("COREFGYM_DATA", self.path());
        command
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(PROGRAM);
        command.args(arguments.split(' '));
        command
    }

    /// The exit code, stdout and stderr.
    fn run(&self, arguments: &str) -> (Option<i32>, String, String) {
        let output = self.command(arguments).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        (output.status.code(), out, errors)
    }

    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let (code, out, errors) = self.run(arguments);
        assert_eq!(code, Some(0), "{arguments}: {errors}");
        out
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    fn fails(&self, arguments: &str, cause: &str) {
        let (code, out, errors) = self.run(arguments);
        assert!(code == Some(1) && errors.contains(cause), "{arguments}: {errors}");
        // Only `train` prints as it goes.
        assert!(out.is_empty() || arguments.starts_with("train "), "{arguments}: {out}");
    }
}
