//! The `corefgym` program.

fn main() -> std::process::ExitCode {
    corefgym::cli::run(std::env::args_os()).into()
}
