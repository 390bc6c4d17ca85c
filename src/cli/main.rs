//! The `corefgym` command line.

mod convert;
mod data;
mod eval;
mod features;
mod input;
mod inspect;
mod model;
mod output;
mod parse;
mod reproduce;
mod resolve;
mod score;
mod train;
mod train_parser;

use std::process::ExitCode;

use clap::Parser;

/// A reinforcement learning environment for coreference resolution.
#[derive(Parser)]
#[command(name = "corefgym", version)]
enum Command {
    Train(train::Args),
    Eval(eval::Args),
    Inspect(inspect::Args),
    Features(features::Args),
    Reproduce(reproduce::Args),
    Resolve(resolve::Args),
    Score(score::Args),
    Convert(convert::Args),
    Data(data::Args),
    Parse(parse::Args),
    TrainParser(train_parser::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Train(args) => train::run(args),
        Command::Eval(args) => eval::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Features(args) => features::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Resolve(args) => resolve::run(args),
        Command::Score(args) => score::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Data(args) => data::run(args),
        Command::Parse(args) => parse::run(args),
        Command::TrainParser(args) => train_parser::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use corefgym::resolver::Config;

    use super::*;

    /// The code blocks in this language, of the README and each page of the manual.
    fn blocks(language: &str) -> Vec<String> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
        let pages = pages
            .chain([root.join("README.md")])
            .filter(|page| page.extension() == Some("md".as_ref()));
        let text: String = pages.map(|page| fs::read_to_string(page).unwrap()).collect();
        let opening = format!("```{language}\n");
        text.split(&opening)
            .skip(1)
            .filter_map(|rest| Some(rest.split_once("```")?.0.into()))
            .collect()
    }

    #[test]
    fn the_manuals_commands_parse() {
        let script = blocks("sh").concat().replace("\\\n", " ");
        let commands = script.lines().flat_map(|line| line.split(['|', '&', '>', '<', '#']));
        let ours: Vec<_> =
            commands.filter(|command| command.trim_start().starts_with("corefgym ")).collect();
        assert!(ours.len() > 10);
        for command in ours {
            assert!(Command::try_parse_from(command.split_whitespace()).is_ok(), "{command}");
        }
    }

    #[test]
    fn the_manuals_configurations_load() {
        let mut settings = blocks("toml");
        settings.retain(|block| !block.starts_with("[dependencies]"));
        assert!(!settings.is_empty());
        for block in settings {
            Config::from_toml(&block, None, Config::new)
                .unwrap_or_else(|error| panic!("{block}{error}"));
        }
    }
}
