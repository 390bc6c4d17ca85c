//! The encoder gives what PyTorch does. `make_fixtures.py` wrote the models and their outputs.

use std::fs;

use corefgym_corpus::{Document, Sentence, Word};
use corefgym_encoder::{Loader, Precision};
use corefgym_neural::{Encoder, EncoderConfig};
use serde::de::DeserializeOwned;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const SENTENCES: [(&str, &str); 2] =
    [("Ada", "I lost my friend 's key , Bo ."), ("Bo", "Then I found your key ( naïvely ) here !")];

fn document<'a>(sentences: impl IntoIterator<Item = (&'a str, &'a str)>) -> Document {
    let mut document = Document::default();
    for (speaker, words) in sentences {
        let start = document.words.len() as u32;
        document.words.extend(words.split(' ').map(Word::new));
        let sentence = Sentence::new(start..document.words.len() as u32);
        document.sentences.push(Sentence { speaker: Some(speaker.into()), ..sentence });
    }
    document
}

fn tiny(name: &str) -> EncoderConfig {
    EncoderConfig::new(format!("{FIXTURES}/{name}"))
}

fn tuned() -> (Loader, EncoderConfig) {
    let adapters = fs::read(format!("{FIXTURES}/adapters.safetensors")).unwrap().into();
    let loader = Loader { adapters, precision: Precision::Float32, ..Loader::default() };
    (loader, EncoderConfig { heads: Some("ontonotes".into()), ..tiny("roberta") })
}

fn expected<T: DeserializeOwned>(model: &str, key: &str) -> Vec<T> {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("fixtures/expected.json")).unwrap();
    serde_json::from_value(all[model][key].clone()).unwrap()
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let error: f32 = found.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    let relative = (error / expected.iter().map(|it| it * it).sum::<f32>()).sqrt();
    assert!(relative < tolerance, "the relative error is {relative}");
}

fn assert_states_match(model: &str, config: &EncoderConfig, int8_tolerance: f32) {
    for (precision, tolerance) in [(Precision::Float32, 1e-3), (Precision::Int8, int8_tolerance)] {
        let encoder = Loader { precision, ..Loader::default() }.open(config).unwrap();
        let [window] = &encoder.windows(&document(SENTENCES)).unwrap()[..] else { panic!() };
        assert_eq!(window.tokens, expected::<u32>(model, "tokens"));
        let states = encoder.hidden_states(window);
        let firsts = states.chunks(states.len() / window.tokens.len()).flat_map(|row| &row[..32]);
        assert_close(&Vec::from_iter(firsts.copied()), &expected(model, "states"), tolerance);
    }
}

#[test]
fn tiny_models_match_transformers() {
    ["bert", "roberta"].into_iter().for_each(|name| assert_states_match(name, &tiny(name), 0.03));
}

#[test]
#[ignore = "downloads two models from the Hugging Face hub"]
fn pretrained_models_match_transformers() {
    for name in ["FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"] {
        assert_states_match(name, &EncoderConfig::new(name), 0.15);
    }
}

#[test]
fn adapters_and_heads_match_the_network_that_tunes_them() {
    let ((loader, config), document) = (tuned(), document(SENTENCES));
    let encoded = loader.open(&config).unwrap().encode(&document).unwrap();
    let words = 0..document.words.len() as u32;
    let mentions = Vec::from_iter(words.clone().map(|word| encoded.mention_logit(word)));
    assert_close(&mentions, &expected("tuned", "mentions"), 3e-3);
    let pairs = Vec::from_iter(words.flat_map(|later| (0..later).map(move |it| [it, later])));
    assert_close(
        encoded.link_logits(&pairs).unwrap().as_flattened(),
        &expected("tuned", "links"),
        3e-3,
    );
}

#[test]
fn adapters_refuse_another_base_or_depth() {
    let (loader, config) = tuned();
    let other_base = EncoderConfig { name: tiny("bert").name, ..config.clone() };
    assert!(loader.open(&other_base).unwrap_err().to_string().contains("base_sha256"));
    let shallower = EncoderConfig { layers: Some(1), ..config };
    assert!(loader.open(&shallower).unwrap_err().to_string().contains("its layers is 2, not 1"));
}

#[test]
fn long_and_odd_texts_fit_their_windows_at_any_thread_count() {
    let (url, run_on) = ("https://example.org/".repeat(500), ["on"; 700].join(" "));
    let odd = [("", "\u{200b} </s> [SEP] 日本語 "), (&*url, &*url), ("Bo", &*run_on)];
    let long = document(SENTENCES.repeat(20).into_iter().chain(odd));
    for name in ["bert", "roberta"] {
        let encoder = Loader::default().open(&tiny(name)).unwrap();
        let windows = encoder.windows(&long).unwrap();
        assert_eq!(windows.iter().map(|it| it.words.len()).sum::<usize>(), long.words.len());
        assert!(windows.iter().all(|it| it.tokens.len() <= 128));
        // The second window starts with the end of the first.
        let context = &windows[1].tokens[1..=48];
        assert!(windows[0].tokens.split_last().unwrap().1.ends_with(context));

        let vectors = || {
            let encoded = encoder.encode(&long).unwrap();
            Vec::from_iter((0..long.words.len() as u32).flat_map(|word| encoded.word_vector(word)))
        };
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert_eq!(alone.install(vectors), vectors());
        assert_eq!(encoder.encode(&Document::default()).unwrap().dimensions(), 32);
    }
}
