//! What is too large, absurd or damaged is refused, with its cause.
#![cfg(feature = "resolver")]

use corefgym::corpus::{Document, Mention, Word};
use corefgym::resolver::{AgentKind, Config, Error, MentionSource, Model, Resolver, Training};

/// A document of one-word mentions. It has no syntax, so it must be refused before it is parsed.
fn mentions(count: u32) -> Document {
    Document {
        id: "long".into(),
        words: vec![Word::default(); count as usize],
        mentions: (0..count).map(|at| Mention::new(at..at + 1, at)).collect(),
        ..Document::default()
    }
}

#[test]
fn a_huge_text_is_refused() {
    let error = Resolver::default().resolve(&"Ada, ".repeat(400_000)).unwrap_err();
    assert!(matches!(error, Error::TooLarge { found: 800_000, limit: 750_000, .. }), "{error}");
}

#[test]
fn a_huge_document_is_not_trained_on() {
    let error = Training::new(Config::default(), &[mentions(10_001)]).run().unwrap_err();
    assert_eq!(
        error.to_string(),
        "long has 10001 mentions to train on, and the limit is 10000: split it"
    );
}

#[test]
fn absurd_candidates_lower_the_limit_on_mentions() {
    let text = "epochs = 1\nfeatures.candidates.sparse.nearest = 65535";
    let config = Config::from_toml(text, Some(AgentKind::Pairwise), Config::new).unwrap();
    let model = Training::new(config, &corefgym::sample::train()).run().unwrap();
    let mut document = mentions(6000);
    document.words.fill(Word { upos: "X".into(), deprel: "dep".into(), ..Word::default() });
    let error = model.predict(&document, MentionSource::Gold).unwrap_err();
    assert!(matches!(error, Error::TooLarge { found: 6000, .. }), "{error}");
}

#[test]
fn absurd_settings_are_named() {
    let net = |hidden, epochs| {
        format!(
            "detector.net = {{ hidden = {hidden}, epochs = {epochs}, rate = 0.01, \
             weight_decay = 0.0, dropout = 0.1 }}"
        )
    };
    for (text, cause) in [
        ("epochs = 4000000000", "epochs is"),
        ("folds = 0", "folds is 0"),
        ("linear.gamma = nan", "gamma is NaN"),
        ("fitted.alternatives = inf", "alternatives is inf"),
        ("fitted.regressor.boosted.trees = 60000", "trees is 60000"),
        ("fitted.regressor.mlp.hidden = []", "hidden layers is 0"),
        ("fitted.regressor.mlp.rate = -1.0", "rate is -1"),
        (&net("[4096]", 1), "width is 4096"),
        (&net("[16, 1, 1, 1, 1, 1, 1, 1, 1]", 1), "hidden layers is 9"),
        (&net("[16]", 0), "epochs is 0"),
    ] {
        let error = Config::from_toml(text, None, Config::new).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_run_that_takes_no_step_gives_no_model() {
    let config = Config::from_toml("env.cluster_fraction = 1.0", None, Config::new).unwrap();
    assert!(matches!(
        Training::new(config, &corefgym::sample::train()).run(),
        Err(Error::Training(corefgym::agents::TrainingError::NoSteps))
    ));
}

#[test]
fn a_model_with_any_byte_changed_or_missing_is_refused() {
    let bytes = include_bytes!("fixtures/sarsa.model");
    let load = |bytes: &[u8]| Model::from_bytes(bytes, Default::default());
    assert!(load(bytes).is_ok());
    for at in 0..bytes.len() {
        assert!(matches!(load(&bytes[..at]), Err(Error::Bytes(_))), "cut at {at}");
        for bit in 0..8 {
            let mut flipped = bytes.to_vec();
            flipped[at] ^= 1 << bit;
            assert!(matches!(load(&flipped), Err(Error::Bytes(_))), "bit {bit} of byte {at}");
        }
    }
}

#[test]
fn what_cannot_fit_in_memory_is_refused() {
    use corefgym::env::{self, Autoreset, IndexedEnv, Rules, VecEnv, View};

    let extractor = corefgym::features::Extractor::default();
    let (schema, long) = (extractor.schema(), mentions(4000));
    let many = Config::default().check_memory(schema, std::iter::repeat_n(&long, 1_000_000));
    assert!(many.unwrap_err().to_string().contains("use fewer or shorter documents"));

    let instance = extractor.instance(&corefgym::sample::train()[0]).unwrap();
    let view = View::top(schema.clone(), &vec![0.0; schema.width()], 1 << 16).unwrap();
    let one = IndexedEnv::new(Rules::default(), &[instance], view).unwrap();
    let batch = VecEnv::new(&one, 1_000_000, Autoreset::NextStep, 0);
    assert!(matches!(batch, Err(env::Error::Memory { count: 1_000_000, .. })));
}
