//! `--encoder` and `--accurate`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use crate::{Folder, HELD_OUT, TRAIN};

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/encoder/tests/fixtures/roberta");
const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const TRAINING: &str = "train train.conllu --config small.toml --out model --encoder";

fn folder() -> Folder {
    let settings = "folds = 2\nepochs = 2";
    Folder::with(&[("train.conllu", TRAIN), ("dev.conllu", HELD_OUT), ("small.toml", settings)])
}

/// Runs a command with a Hugging Face folder of its own, and this hub. An error is its stderr.
fn run(folder: &Folder, hub: &str, arguments: &str) -> Result<String, String> {
    let mut command = folder.command(arguments);
    command.env("HF_HOME", folder.path().join("hf")).env_remove("HF_HUB_CACHE");
    let output = command.env("HF_ENDPOINT", hub).env("NO_PROXY", "127.0.0.1").output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(out) } else { Err(errors) }
}

/// A hub on this machine that has the tiny model as `lab/tiny`, or else nothing.
fn hub(has_model: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let body = match head[0].split(' ').nth(1).filter(|_| has_model) {
                Some("/api/models/lab/tiny/revision/main") => Some(br#"{"sha": "c0ffee"}"#.into()),
                path => (path.and_then(|it| it.strip_prefix("/lab/tiny/resolve/c0ffee/")))
                    .and_then(|file| fs::read(Path::new(TINY).join(file)).ok()),
            };
            let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
            let body = body.unwrap_or_default();
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    url
}

#[test]
fn a_model_from_the_hub_is_downloaded_once_and_its_vectors_are_cached() {
    let (folder, empty) = (folder(), hub(false));
    run(&folder, &hub(true), &format!("{TRAINING} lab/tiny")).unwrap();
    assert!(folder.read("hf/hub/models--lab--tiny/snapshots/c0ffee/model.safetensors").is_some());
    let first = folder.read("model");
    run(&folder, &empty, &format!("{TRAINING} lab/tiny")).unwrap();
    assert_eq!(folder.read("model"), first);
    assert!(run(&folder, &empty, "eval dev.conllu --model model").unwrap().contains("CoNLL"));

    // Other vectors in the cache give another model, so they are what training reads.
    let entries = |path: &Path| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    for file in entries(&folder.path().join("hf/assets/corefgym")).flat_map(|it| entries(&it)) {
        fs::write(&file, vec![0; file.metadata().unwrap().len() as usize]).unwrap();
    }
    run(&folder, &empty, &format!("{TRAINING} lab/tiny")).unwrap();
    assert_ne!(folder.read("model"), first);
}

#[test]
fn a_model_follows_its_encoder_to_another_folder_and_refuses_a_changed_one() {
    let (folder, hub) = (folder(), hub(false));
    FILES.iter().for_each(|it| {
        folder.write(&format!("tiny/{it}"), fs::read(format!("{TINY}/{it}")).unwrap())
    });
    folder.write("story.txt", "Ada lost her key. She cried.");
    run(&folder, &hub, &format!("{TRAINING} tiny --mentions predicted")).unwrap();
    let resolve = |flags| run(&folder, &hub, &format!("resolve story.txt --model model{flags}"));
    let before = resolve("").unwrap();

    fs::rename(folder.path().join("tiny"), folder.path().join("moved")).unwrap();
    assert!(resolve("").unwrap_err().contains("tiny is not a folder"));
    assert_eq!(resolve(" --encoder moved").unwrap(), before);

    let mut weights = folder.read("moved/model.safetensors").unwrap();
    *weights.last_mut().unwrap() ^= 1;
    folder.write("moved/model.safetensors", weights);
    assert!(
        resolve(" --encoder moved")
            .unwrap_err()
            .contains("model.safetensors is damaged, or is not of")
    );
    folder.write("moved/config.json", r#"{"model_type": "gpt2"}"#);
    let error = run(&folder, &hub, &format!("{TRAINING} moved")).unwrap_err();
    assert!(error.contains("config.json: not a BERT or RoBERTa model"), "{error}");
    folder.fails("resolve story.txt --encoder moved", "--encoder needs --accurate");
}

#[test]
fn without_the_hub_the_error_says_what_to_put_where() {
    let error = run(&folder(), &hub(false), "eval dev.conllu --accurate").unwrap_err();
    let place = Path::new("hf").join("hub").join("models--FacebookAI--roberta-base");
    assert!(error.contains(place.to_str().unwrap()), "{error}");
    assert!(FILES.iter().all(|file| error.contains(file)), "{error}");
}

#[test]
#[ignore = "downloads roberta-base from the Hugging Face hub"]
fn the_accurate_models_resolve_text_and_score_on_the_sample() {
    let text = "Ada bought a new sofa. The couch is too big for the room.";
    let folder = Folder::with(&[("story.txt", text), ("dev.conllu", HELD_OUT)]);
    for scheme in ["gum", "ontonotes"] {
        let out = folder.ok(&format!("resolve story.txt --accurate --scheme {scheme}"));
        assert!(out.contains("[a new sofa]₁") && out.contains("[The couch]₁"), "{out}");
    }
    let scores = folder.json("eval dev.conllu --accurate --mentions predicted");
    assert!(scores["conll"].as_f64().unwrap() > 0.6, "{scores}");
}
