//! The code blocks of the manual. Its Rust blocks are doctests, and pytest has its Python.

use std::fs;
use std::path::{Path, PathBuf};

use corefgym::resolver::Config;

use crate::{Folder, HELD_OUT, PROGRAM, TRAIN};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const STORY: &str = "Ada lost her key. She cried.\n";
/// A page is slow if one of its commands has any of these.
const SLOW: [&str; 4] = ["--accurate", "fitted-q", "reproduce", "train-parser"];

/// What the manual's commands mean here. Nothing is downloaded, and the whole benchmark takes half an
/// hour, so those two only parse their arguments.
const PRELUDE: &str = r#"set -e
corefgym() { if [ "$1" = data ] || [ "$2" = all ]; then "$0" "$@" --help; else "$0" "$@"; fi; }
perf() { while [ "$1" != corefgym ]; do shift; done; "$@"; }
"#;

/// The README, the manual and the models' cards.
fn pages() -> Vec<PathBuf> {
    let under = |folder| {
        fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path())
    };
    let paths = ["", "docs", "models", "features/assets"].into_iter().flat_map(under);
    let pages = paths.map(|path| if path.is_dir() { path.join("README.md") } else { path });
    pages.filter(|page| page.extension() == Some("md".as_ref()) && page.exists()).collect()
}

fn blocks(page: &Path, language: &str) -> Vec<String> {
    let (text, opening) = (fs::read_to_string(page).unwrap(), format!("```{language}"));
    let block = |rest: &str| Some(rest.split_once('\n')?.1.split_once("```")?.0.into());
    text.split(&opening).skip(1).filter_map(block).collect()
}

fn shell_lines(page: &Path) -> Vec<String> {
    blocks(page, "sh").concat().replace("\\\n", " ").lines().map(Into::into).collect()
}

/// A folder in which the sample stands for every corpus, and for each file that these lines name.
fn folder_for(lines: &[String]) -> Folder {
    let folder = Folder::with(&[("stories/story.txt", STORY), ("PATH", HELD_OUT)]);
    fs::create_dir_all(folder.path().join("models/english/data")).unwrap();
    for (split, content) in [("train", TRAIN), ("dev", HELD_OUT), ("test", HELD_OUT)] {
        for corpus in ["gum", "ontogum", "litbank", "ontonotes"] {
            folder.write(&format!("{corpus}/{split}/all.conllu"), content);
        }
        folder.write(&format!("ewt/{split}.conllu"), content.replace("doc id = ", "doc id = ewt-"));
    }
    for word in lines.iter().flat_map(|line| line.split(' ')) {
        match word.rsplit_once('.') {
            Some((_, "txt")) => folder.write(word, STORY),
            Some((_, "conllu" | "conll" | "jsonl")) => {
                drop(folder.ok(&format!("convert gum:dev -o {word}")))
            }
            _ => {}
        }
    }
    folder
}

/// Runs the `corefgym` lines of each page in order, for the slow pages or the others.
fn run_pages(slow: bool) {
    let mut count = 0;
    for page in pages() {
        let mut lines = shell_lines(&page);
        lines.retain(|line| {
            let is_another = ["cargo ", "pip ", "python "].iter().any(|it| line.starts_with(it));
            !is_another && line.split(' ').any(|word| word == "corefgym")
        });
        let is_slow = |line: &String| SLOW.iter().any(|it| line.contains(it));
        if lines.is_empty() || lines.iter().any(is_slow) != slow {
            continue;
        }
        let folder = folder_for(&lines);
        for line in lines {
            let script = format!("{PRELUDE}{line}");
            let output = folder.program("sh").args(["-c", &script, PROGRAM]).output().unwrap();
            let errors = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success(), "{}: {line}\n{errors}", page.display());
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn its_commands_run() {
    run_pages(false);
}

#[test]
#[ignore = "downloads encoders, trains fitted-Q and parsers, and runs the paper's experiments"]
fn its_slow_commands_run() {
    run_pages(true);
}

#[test]
fn its_cargo_targets_exist_and_have_its_flags() {
    let mut count = 0;
    for line in pages().iter().flat_map(|page| shell_lines(page)).filter(|it| it.contains("cargo "))
    {
        let (ours, theirs) = line.split_once(" -- ").unwrap_or((&line, ""));
        let value = |flag| ours.split_whitespace().skip_while(|&word| word != flag).nth(1);
        let package = value("-p").map_or("", |name| name.trim_start_matches("corefgym-"));
        let package = Path::new(ROOT).join(package);
        assert!(package.join("Cargo.toml").exists(), "{line}");
        for (flag, kind) in [("--example", "examples"), ("--bench", "benches"), ("--test", "tests")]
        {
            let Some(target) = value(flag).map(|name| package.join(kind).join(name)) else {
                continue;
            };
            let source = fs::read_to_string(target.with_extension("rs"))
                .or_else(|_| fs::read_to_string(target.join("main.rs")))
                .expect(&line);
            for name in theirs.split(' ').filter_map(|word| word.strip_prefix("--")) {
                let forms = [format!("    {}: ", name.replace('-', "_")), format!("\"--{name}\"")];
                assert!(kind == "tests" || forms.iter().any(|it| source.contains(it)), "{line}");
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn its_configurations_load() {
    let mut settings: Vec<_> = pages().iter().flat_map(|page| blocks(page, "toml")).collect();
    settings.retain(|block| !block.starts_with("[dependencies]"));
    assert!(!settings.is_empty());
    for block in settings {
        Config::from_toml(&block, None, Config::new).expect(&block);
    }
}

#[test]
fn each_page_with_rust_is_a_doctest() {
    for page in pages().iter().filter(|page| !blocks(page, "rust").is_empty()) {
        let listed = format!("\"../{}\"", page.strip_prefix(ROOT).unwrap().display());
        assert!(include_str!("../../src/lib.rs").contains(&listed), "src/lib.rs lacks {listed}");
    }
}
