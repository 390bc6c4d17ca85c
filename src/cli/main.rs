//! The `corefgym` command line.

mod convert;
mod data;
mod input;
mod output;
mod parse;
mod score;
mod train_parser;

use std::process::ExitCode;

use clap::Parser;

/// A reinforcement learning environment for coreference resolution.
#[derive(Parser)]
#[command(name = "corefgym", version)]
enum Command {
    Score(score::Args),
    Convert(convert::Args),
    Data(data::Args),
    Parse(parse::Args),
    TrainParser(train_parser::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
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
