//! Every kind of model: it trains, resumes, ignores the answers, and loads in later releases.
#![cfg(feature = "resolver")]

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

use corefgym::corpus::{self, Document, Scoring};
use corefgym::resolver::{Config, MentionSource, Model, Progress, Training};
use corefgym::sample;

/// A fixture's name, and the small configuration that made it.
const KINDS: [(&str, &str); 8] = [
    ("sarsa", "agent = 'sarsa'"),
    ("q-lambda", "agent = 'q-lambda'\nfeatures.candidates.sparse = {}"),
    (
        "trees",
        "agent = 'fitted-q'\nlearned_inputs = false\nfitted = { gamma = 0.2, regressor.boosted.trees = 20 }",
    ),
    (
        "mlp",
        "agent = 'fitted-q'\nlearned_inputs = false\nenv.reward = 'pair-share'\nfitted.regressor.mlp = {}",
    ),
    ("perceptron", "agent = 'perceptron'"),
    ("pairwise", "agent = 'pairwise'"),
    ("flagship", "agent = 'fitted-q'"),
    ("detector", "agent = 'fitted-q'\nmentions = 'predicted'"),
];

const SMALL_NETWORKS: &str = "
folds = 2
networks.typer = { hidden = [16], epochs = 10, rate = 0.01, weight_decay = 0.0, dropout = 0.1 }
networks.linker = { hidden = [16], epochs = 20, rate = 0.01, weight_decay = 0.0, dropout = 0.1 }";
const SMALL_DETECTOR: &str = "
detector.net = { hidden = [16], epochs = 20, rate = 0.01, weight_decay = 0.0, dropout = 0.1 }";

fn config(text: &str) -> Config {
    let read = |text: &str| Config::from_toml(text, None, Config::new).unwrap();
    let plain = read(text);
    let networks = if plain.learned_inputs { SMALL_NETWORKS } else { "" };
    let detector = if plain.mentions == MentionSource::Predicted { SMALL_DETECTOR } else { "" };
    read(&format!("epochs = 3\n{text}{networks}{detector}"))
}

fn predictions(model: &Model, documents: &[Document]) -> Vec<Document> {
    documents
        .iter()
        .map(|document| model.predict(document, model.config().mentions).unwrap())
        .collect()
}

fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/fixtures", name].iter().collect()
}

fn as_jsonl(documents: &[Document]) -> String {
    let spans =
        |it: &Document| Vec::from_iter(it.mentions.iter().map(|it| [it.start, it.end, it.entity]));
    documents
        .iter()
        .map(|document| serde_json::to_string(&spans(document)).unwrap() + "\n")
        .collect()
}

#[test]
fn an_interrupted_run_resumes_to_the_same_bytes_at_any_thread_count() {
    let (train, held_out, folder) =
        (sample::train(), sample::held_out(), tempfile::tempdir().unwrap());
    for (name, text) in KINDS {
        let checkpoint = folder.path().join(name);
        let training = || Training::new(config(text), &train);
        let alone = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let unbroken = alone.install(|| training().run().unwrap());
        let scores =
            corpus::score(&held_out, &predictions(&unbroken, &held_out), Scoring::default());
        assert!(scores.unwrap().total.conll() > 0.6, "{name} learned too little");

        let interrupt = |progress: Progress<'_>| {
            if let Progress::Epoch(_) = progress {
                resume_unwind(Box::new(()));
            }
        };
        let broken = training().checkpoint(&checkpoint, Duration::ZERO).observe(interrupt);
        assert!(catch_unwind(AssertUnwindSafe(|| broken.run())).is_err());
        let mut epochs = 0;
        let count =
            |progress: Progress<'_>| epochs += u32::from(matches!(progress, Progress::Epoch(_)));
        let resumed =
            training().checkpoint(&checkpoint, Duration::ZERO).observe(count).run().unwrap();
        assert!(epochs == 2 && resumed.to_bytes() == unbroken.to_bytes(), "{name}");
    }
}

/// These files were written by format version 1, and must never be rewritten. To add a kind, list it
/// above and run this test once with `COREFGYM_ADD_FIXTURES=1`.
#[test]
fn stored_models_load_and_predict_as_they_did() {
    let held_out = sample::held_out();
    for (name, text) in KINDS {
        let (path, expected) =
            (fixture(&format!("{name}.model")), fixture(&format!("{name}.jsonl")));
        if !path.exists() && std::env::var_os("COREFGYM_ADD_FIXTURES").is_some() {
            let model = Training::new(config(text), &sample::train()).run().unwrap();
            model.save(&path).unwrap();
            std::fs::write(&expected, as_jsonl(&predictions(&model, &held_out))).unwrap();
        }
        let found = as_jsonl(&predictions(&Model::load(path).unwrap(), &held_out));
        assert_eq!(found, std::fs::read_to_string(expected).unwrap(), "{name}");
    }
}

#[test]
fn a_stored_model_whose_limits_held_in_training_only_keeps_its_predictions() {
    let (model, held_out) = (Model::load(fixture("limited.model")).unwrap(), sample::held_out());
    let saved_again = Model::from_bytes(&model.to_bytes(), Default::default()).unwrap();
    let expected = std::fs::read_to_string(fixture("limited.jsonl")).unwrap();
    assert_eq!(saved_again.config().env.cluster_fraction, 0.9);
    assert_eq!(as_jsonl(&predictions(&saved_again, &held_out)), expected);

    // A new model predicts under the rules that it was trained under.
    let config = Config::from_toml("env.cluster_fraction = 0.9", None, Config::new).unwrap();
    let new = Training::new(config, &sample::train()).run().unwrap();
    let (mentions, entities) = predictions(&new, &held_out)[0].gold();
    assert_eq!(entities.cluster_count(), (9 * mentions.len()).div_ceil(10));
}

/// Format version 1 wrote these after two epochs, and gave the predictions of an unbroken run.
#[test]
fn stored_checkpoints_resume_to_the_same_predictions() {
    let trees = "agent = 'fitted-q'\nlearned_inputs = false\nfeatures.candidates.sparse = {}\n\
        fitted = { gamma = 0.2, regressor.boosted.trees = 20 }";
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in
        [("sarsa", "epochs = 3"), ("trees", trees), ("perceptron", "agent = 'perceptron'")]
    {
        let (copy, train, mut resumed) = (folder.path().join(name), sample::train(), None);
        std::fs::copy(fixture(&format!("{name}.checkpoint")), &copy).unwrap();
        let model = Training::new(Config::from_toml(text, None, Config::new).unwrap(), &train)
            .checkpoint(&copy, Duration::ZERO)
            .observe(|progress| {
                if let Progress::Resumed(epochs) = progress {
                    resumed = Some(epochs);
                }
            })
            .run();
        let expected = std::fs::read_to_string(fixture(&format!("{name}.resumed.jsonl"))).unwrap();
        let found = as_jsonl(&predictions(&model.unwrap(), &sample::held_out()));
        assert_eq!((resumed, found), (Some(2), expected), "{name}");
    }
}

/// The document with each mention an entity of its own, and every other answer removed.
fn disguised(document: &Document, source: MentionSource) -> Document {
    let mut copy = document.clone();
    copy.entity_ids.clear();
    copy.sentences.iter_mut().for_each(|sentence| sentence.comments.clear());
    for word in &mut copy.words {
        (word.misc, word.deps, word.feats) = Default::default();
    }
    for (entity, mention) in (0..).zip(copy.mentions.iter_mut().rev()) {
        *mention = corpus::Mention { entity, ..corpus::Mention::new(mention.span(), mention.head) };
    }
    copy.mentions.retain(|_| source == MentionSource::Gold);
    copy
}

fn assert_blind(documents: &[Document]) {
    for (name, _) in KINDS {
        let model = Model::load(fixture(&format!("{name}.model"))).unwrap();
        let blind =
            Vec::from_iter(documents.iter().map(|it| disguised(it, model.config().mentions)));
        assert_eq!(
            as_jsonl(&predictions(&model, documents)),
            as_jsonl(&predictions(&model, &blind)),
            "{name}"
        );
    }
}

#[test]
fn predictions_do_not_depend_on_the_answers() {
    assert_blind(&sample::held_out());
}

#[test]
fn the_answers_do_not_guide_the_sentence_breaks_of_predicted_mentions() {
    let model = Model::load(fixture("detector.model")).unwrap();
    let mut bare = sample::held_out().remove(0);
    let length = bare.words.len() as u32;
    bare.words.iter_mut().for_each(|word| (word.parent, word.deprel) = Default::default());
    (bare.sentences, bare.mentions) = Default::default();
    let spanned = Document { mentions: vec![corpus::Mention::new(0..length, 0)], ..bare.clone() };
    let found = predictions(&model, &[bare, spanned]);
    assert!(found[0].sentences.len() > 1 && found[0] == found[1]);
}

fn gum_dev() -> Vec<Document> {
    corpus::read(corpus::data::locate("gum:dev").unwrap()).unwrap().documents
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn gums_answers_do_not_reach_predictions() {
    assert_blind(&gum_dev()[..8]);
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn the_shipped_model_keeps_its_score_on_gum() {
    let (key, model) = (gum_dev(), corefgym::resolver::Scheme::Gum.model());
    let mut reparsed = key.clone();
    reparsed.iter_mut().for_each(|document| corefgym::syntax::Parser::english().annotate(document));
    let scoring = Scoring { matching: corpus::Matching::Head, ..Scoring::default() };
    assert!(
        corpus::score(&key, &predictions(&model, &reparsed), scoring).unwrap().total.conll()
            > 0.665
    );
}
