//! The `corefgym` command line, which the program and the Python package both run.

mod benchmark;
mod convert;
mod data;
mod destination;
mod eval;
mod features;
mod input;
mod inspect;
mod licenses;
mod model;
mod output;
mod parse;
mod reproduce;
mod resolve;
mod score;
mod scoring;
mod train;
mod train_parser;

use std::ffi::OsString;

use clap::Parser;

use crate::agents::TrainingError::Toml;
use crate::corpus::printable;
use crate::resolver;

/// A reinforcement learning environment for coreference resolution.
#[derive(Parser)]
#[command(name = "corefgym", bin_name = "corefgym", version)]
enum Command {
    Benchmark(benchmark::Args),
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
    /// Print the licences and notices of the code, the models and the lexicon
    #[command(alias = "licences")]
    Licenses,
}

/// Runs a command line, whose first item is the program's name, and returns its exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Command::try_parse_from(arguments) {
        Ok(command) => command,
        // A usage error quotes the arguments, which may be file names.
        Err(error) if error.use_stderr() => {
            output::note(printable(error.render(), &['\n']).trim_end());
            return 2;
        }
        Err(help) => return help.print().map_or(1, |()| 0),
    };
    let outcome = match command {
        _ if let Err(error) = corefgym_common::simd::name() => Err(error.into()),
        Command::Benchmark(args) => benchmark::run(args),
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
        Command::Licenses => licenses::run(),
    };
    let Err(error) = outcome else { return 0 };
    // Only TOML's errors have several lines. Any other line end is from a name.
    let has_lines = matches!(error.downcast_ref(), Some(resolver::Error::Training(Toml(_))))
        || matches!(error.downcast_ref(), Some(crate::benchmark::Error::Training(Toml(_))));
    output::note(printable(
        format_args!("error: {error:#}"),
        if has_lines { &['\n'] } else { &[] },
    ));
    1
}
