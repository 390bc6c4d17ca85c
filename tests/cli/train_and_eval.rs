//! `train`, `eval`, `inspect` and `features` as a user runs them, and as things go wrong.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::{Folder, HELD_OUT, TRAIN};

fn sample() -> Folder {
    Folder::with(&[("train.conllu", TRAIN), ("dev.conllu", HELD_OUT)])
}

#[test]
fn the_log_the_model_and_the_written_answers_agree() {
    let folder = sample();
    let log = folder.ok("train train.conllu --dev dev.conllu --agent q-lambda --seed 3 --out m");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (lines.len(), &lines[19]["epoch"], &lines[19]["episodes"]),
        (21, &20.into(), &12.into())
    );

    let scores = folder.json("eval dev.conllu --model m --output answers.jsonl");
    let conll = |scores: &Value| scores["conll"].as_f64().unwrap();
    assert!(conll(&scores) > 0.85 && (conll(&scores) - conll(&lines[20]["dev"])).abs() < 1e-9);
    assert_eq!(scores["syntax"], "given");
    assert_eq!(folder.json("score dev.conllu answers.jsonl")["conll"], scores["conll"]);

    assert!(folder.ok("inspect --model m --weights").contains("\tHeadMatch=C\n"));
    folder.write("same.toml", folder.ok("inspect --model m"));
    folder.ok("train train.conllu --dev dev.conllu --config same.toml --out again");
    assert_eq!(folder.read("m"), folder.read("again"));
}

#[test]
fn documents_without_syntax_are_parsed() {
    let folder = sample();
    for split in ["train", "dev"] {
        folder.ok(&format!("convert {split}.conllu --to jsonl --output {split}.jsonl"));
    }
    folder.ok("train train.jsonl --out m");
    let (bare, reparsed) = (
        folder.json("eval dev.jsonl --model m"),
        folder.json("eval dev.conllu --model m --reparse"),
    );
    assert_eq!((&bare["syntax"], &reparsed["syntax"]), (&"predicted".into(), &"predicted".into()));
    assert!(bare["conll"].as_f64().unwrap() > 0.75);
    folder.fails("eval dev.jsonl --model m --mentions predicted", "cannot find its own");
    assert!(
        folder.json("eval dev.jsonl --mentions predicted --match head")["conll"].as_f64().unwrap()
            > 0.7
    );
}

#[test]
fn bad_settings_name_their_cause_and_keep_the_old_model() {
    let folder = sample();
    folder.write("m", "old");
    for (text, cause) in [
        ("epochs = 3\n[linear]\nalpah = 0.1", "line 3"),
        ("[linear]\ngamma = 1.5", "gamma is 1.5, but must be from 0 to 1"),
        ("[env]\nreward = { level = \"b3\" }", "never to stop"),
        ("[features]\nfeatures = [\"Gendre\"]", "unknown feature `Gendre`"),
        ("version = 2\nnew = true", "format version 2"),
    ] {
        folder.write("bad.toml", text);
        folder.fails("train train.conllu --config bad.toml --out m", cause);
    }
    folder.fails("train train.conllu --preset paper --out m", "diverged");
    folder.fails("train train.conllu --out missing/m", "cannot write missing/m");
    assert_eq!(folder.read("m").unwrap(), b"old");
}

#[test]
fn bad_models_are_refused() {
    let folder = sample();
    folder.ok("train train.conllu --out m");
    let model = folder.read("m").unwrap();
    let changed = |at: usize| [&model[..at], &[model[at] ^ 4], &model[at + 1..]].concat();
    for (bytes, cause) in [
        (model[..model.len() / 2].to_vec(), "cut off"),
        (model[..20].to_vec(), "cut off"),
        (changed(model.len() - 9), "damaged"),
        (changed(16), "version 6"),
        (folder.read("dev.conllu").unwrap(), "not a corefgym model"),
        (Vec::new(), "not a corefgym model"),
    ] {
        folder.write("bad", bytes);
        folder.fails("eval dev.conllu --model bad", cause);
    }
}

#[test]
fn degenerate_data_gives_a_model_or_a_clear_error() {
    let folder = sample();
    let document = |name: &str, clusters: &str| {
        format!(
            r#"{{"doc_key":"{name}","sentences":[["Ann","saw","Bo","and","her","dog"]],"clusters":{clusters}}}"#
        )
    };
    folder.write("few.jsonl", [document("none", "[]"), document("one", "[[[0,0]]]")].join("\n"));
    folder.write("unlinked.jsonl", document("a", "[[[0,0]],[[2,2]],[[4,4]]]"));
    folder.write("linked.jsonl", document("b", "[[[0,0],[4,4]],[[2,2]]]"));
    folder.write("bare.conllu", "1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n");
    for agent in ["sarsa", "perceptron", "pairwise", "fitted-q", "fitted-q --mentions predicted"] {
        for data in ["unlinked.jsonl", "linked.jsonl few.jsonl"] {
            let train = format!("train {data} --agent {agent} --out m");
            // The perceptron learns from the oracle's merges alone.
            if (agent, data) == ("perceptron", "unlinked.jsonl") {
                folder.fails(&train, "no links");
                continue;
            }
            folder.ok(&train);
            assert_eq!(folder.json("eval few.jsonl linked.jsonl --model m")["documents"], 3);
        }
        folder.fails(&format!("train few.jsonl --agent {agent} --out m"), "nothing to learn");
        folder.fails(
            &format!("train bare.conllu --agent {agent} --out m"),
            "no coreference annotation",
        );
    }
}

#[test]
fn a_kill_leaves_the_old_model_and_a_checkpoint() {
    let folder = sample();
    folder.write("long.toml", "epochs = 100000");
    let train = "train train.conllu --config long.toml --out m";
    folder.write("m", "old");
    let mut child = folder.command(train).stdout(Stdio::null()).spawn().unwrap();
    while folder.read("m.checkpoint").is_none() {
        assert!(child.try_wait().unwrap().is_none(), "it ended with no checkpoint");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    folder.fails("train train.conllu --out ./m", "another run is writing it");
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(folder.read("m").unwrap(), b"old");
    folder.fails(&format!("{train} --seed 1"), "other settings or documents");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    let folder = sample();
    folder.fails("train train.conllu --out /dev/full", "No space left");
    let mut child =
        folder.command("train train.conllu --out m").stdout(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success() && folder.read("m").is_some());
}

#[test]
fn features_are_exported_in_the_baselines_shape() {
    let folder = sample();
    folder.ok("features dev.conllu --npz out");
    let files: Vec<_> = fs::read_dir(folder.path().join("out"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(files.len(), 4);
    let mut npz = ndarray_npy::NpzReader::new(fs::File::open(&files[0]).unwrap()).unwrap();
    let gold: ndarray::Array1<u32> = npz.by_name("gold").unwrap();
    let nominal: ndarray::Array2<u8> = npz.by_name("nominal").unwrap();
    let numeric: ndarray::Array2<f32> = npz.by_name("numeric").unwrap();
    let pairs = gold.len() * (gold.len() - 1) / 2;
    assert_eq!((nominal.dim(), numeric.dim()), ((pairs, 51), (pairs, 4)));
}
