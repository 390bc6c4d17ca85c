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
mod scoring;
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
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
