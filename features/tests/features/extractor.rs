//! Configurations, instances, candidates and errors.

use std::sync::Arc;

use corefgym_corpus::{Document, Mention};
use corefgym_env::{Column, Pair};
use corefgym_features::{
    Analysis, CandidateRule, Extractor, FeatureConfig, FeatureError, PairFeature, Properties,
    SparseRule,
};
use proptest::prelude::*;

use crate::notation::{STORY, analyse, document, find};

/// Tells every pair from every other.
struct Position;

impl PairFeature for Position {
    fn column(&self) -> Column {
        Column::numeric("Position", 0.0..=65535.0)
    }

    fn value(&self, _: &Analysis, first: &Properties, second: &Properties) -> f32 {
        (100 * first.index + second.index) as f32
    }
}

fn sparse() -> FeatureConfig {
    let rule = SparseRule { nearest: 1, compatible: 0, matches: 1 };
    FeatureConfig { candidates: CandidateRule::Sparse(rule), ..FeatureConfig::default() }
}

#[test]
fn an_instance_has_the_mentions_their_texts_and_their_gold() {
    let document = document(STORY);
    let instance = Extractor::default().instance(&document).unwrap();
    assert_eq!(instance.labels()[..3], ["Mary Smith", "a doctor", "a red car"]);
    assert_eq!(instance.gold(), Some(&document.gold().1));
    assert_eq!(instance.schema().columns().len(), 55);
}

#[test]
fn predicted_mentions_need_no_gold_and_may_be_few() {
    let mut document = document(STORY);
    let mentions = std::mem::take(&mut document.mentions);
    for config in [FeatureConfig::default(), sparse()] {
        let extractor = Extractor::new(config).unwrap();
        for count in 0..3 {
            let instance = extractor.instance_of(&document, &mentions[..count], None).unwrap();
            assert_eq!((instance.len(), instance.gold()), (count, None));
        }
        assert!(extractor.instance(&Document::default()).unwrap().is_empty());
        assert_eq!(extractor.matrices(&document).unwrap().nominal.dim(), (0, 51));
    }
}

#[test]
fn answers_and_other_annotation_do_not_reach_the_analysis() {
    let mut noisy = document(STORY);
    for mention in &mut noisy.mentions {
        (mention.entity, mention.entity_type) = (7, "place".into());
    }
    for word in &mut noisy.words {
        (word.feats, word.misc) = ("Gender=Fem|Number=Plur".into(), "SpaceAfter=No".into());
        word.deps = "1:nsubj".into();
    }
    let (clean, noisy) = (analyse(STORY), Analysis::new(&noisy, &noisy.mentions).unwrap());
    assert_eq!((clean.mentions(), clean.labels()), (noisy.mentions(), noisy.labels()));
}

#[test]
fn a_custom_feature_is_recorded_and_can_be_restored() {
    let extractor = Extractor::new(FeatureConfig::of(["HeadMatch"])).unwrap();
    let extractor = extractor.with_feature(Position).unwrap();
    assert_eq!(extractor.matrices(&document(STORY)).unwrap().numeric[[2, 0]], 3.0);

    let config = extractor.config();
    let unknown = Extractor::new(config.clone()).unwrap_err();
    assert!(matches!(unknown, FeatureError::UnknownFeature { name, .. } if name == "Position"));
    let restored = Extractor::with_custom(config.clone(), [Arc::new(Position) as _]).unwrap();
    assert_eq!(restored.schema().columns(), extractor.schema().columns());
    assert!(matches!(restored.with_feature(Position), Err(FeatureError::DuplicateFeature(_))));
}

#[test]
fn configurations_survive_storage_and_bad_ones_are_refused() {
    let stored = postcard::to_vec(&sparse()).unwrap();
    assert_eq!(postcard::from_bytes::<FeatureConfig>(&stored).unwrap(), sparse());
    let partial = r#"{"candidates": {"sparse": {"nearest": 1, "compatible": 0, "matches": 1}}}"#;
    assert_eq!(serde_json::from_str::<FeatureConfig>(partial).unwrap(), sparse());
    assert!(serde_json::from_str::<FeatureConfig>(r#"{"feature": []}"#).is_err());

    let refusal = |config| Extractor::new(config).unwrap_err();
    assert!(matches!(refusal(FeatureConfig::of(["ID1"])), FeatureError::Bookkeeping(_)));
    assert!(matches!(refusal(FeatureConfig::of(["Span"; 2])), FeatureError::DuplicateFeature(_)));
    assert!(matches!(refusal(FeatureConfig::of([""; 0])), FeatureError::NoFeatures));
    let future = FeatureConfig { version: 2, ..FeatureConfig::default() };
    assert!(matches!(refusal(future), FeatureError::Version { found: 2, .. }));
}

#[test]
fn bad_documents_and_spans_are_refused() {
    let refusal = |damage: fn(&mut Document)| {
        let mut document = document(STORY);
        damage(&mut document);
        Extractor::default().instance_of(&document, &document.mentions, None).unwrap_err()
    };
    use FeatureError::{BadSpan, MalformedDocument, NoSyntax, UnorderedSpan};
    assert!(matches!(refusal(|it| it.words[12].deprel.clear()), NoSyntax { sentence: 1, .. }));
    assert!(matches!(
        refusal(|it| it.words[0].parent = Some(12)),
        MalformedDocument { word: 0, .. }
    ));
    assert!(matches!(refusal(|it| it.sentences.truncate(1)), MalformedDocument { .. }));
    assert!(matches!(refusal(|it| it.mentions[0].end = 999), BadSpan { .. }));
    assert!(matches!(refusal(|it| it.mentions[0].head = 5), BadSpan { .. }));
    assert!(matches!(refusal(|it| it.mentions.swap(0, 1)), UnorderedSpan { .. }));
}

#[test]
fn all_pairs_respect_the_memory_limit() {
    let (extractor, document) = (Extractor::default().with_memory_limit(1000), document(STORY));
    assert!(matches!(
        extractor.instance(&document),
        Err(FeatureError::Instance { cause: corefgym_env::Error::TooLarge { .. }, .. })
    ));
    assert!(matches!(extractor.matrices(&document), Err(FeatureError::TooLarge { .. })));
}

#[test]
fn the_sparse_rule_keeps_near_and_matching_mentions() {
    let (analysis, extractor) = (analyse(STORY), Extractor::new(sparse()).unwrap());
    let instance = extractor.instance(&document(STORY)).unwrap();
    let offered = |first, second| {
        let pair = Pair::new(find(&analysis, first).index, find(&analysis, second).index);
        instance.sparse_pairs().unwrap().contains(&pair)
    };
    assert!(offered("a doctor", "a red car"), "the nearest");
    assert!(offered("the car", "the car#2"), "the nearest with its head");
    assert!(offered("a red car", "the car#2"), "the first with its head");
    assert!(offered("a red car", "this blue automobile"), "a synonym");
    assert!(offered("the World Bank", "WB"), "an acronym");
    assert!(!offered("a doctor", "Paris"));
    assert_eq!(instance.schema().columns().last(), Some(&Column::count("Edges")));
}

proptest! {
    #[test]
    fn filling_a_column_is_asking_for_each_value(
        density in prop_oneof![Just(1.0), 0.0..1.0],
        draws in prop::collection::vec(0.0..1.0, 400),
        skipped in 0..100usize,
    ) {
        let analysis = analyse(STORY);
        let count = analysis.mentions().len() as u32;
        let all = (0..count).flat_map(|a| (a + 1..count).map(move |b| Pair::new(a, b)));
        let kept = all.skip(skipped).zip(draws).filter(|(_, draw)| *draw < density);
        let pairs: Vec<Pair> = kept.map(|(pair, _)| pair).take(200).collect();
        let mut values = vec![-1.0; pairs.len()];
        Position.fill(&analysis, &pairs, &mut values);
        let expected: Vec<_> = pairs.iter().map(|it| (100 * it.first + it.second) as f32).collect();
        prop_assert_eq!(values, expected);
    }

    /// A parser's output can be any tangle, and a detector's spans any stretch of words.
    #[test]
    fn any_tree_and_any_spans_give_an_instance(
        changes in prop::collection::vec(any::<[prop::sample::Index; 3]>(), 0..80),
        spans in prop::collection::vec(any::<[prop::sample::Index; 3]>(), 0..30),
    ) {
        let mut document = document(STORY);
        let count = document.words.len();
        for [word, donor, parent] in changes {
            let (word, donor) = (word.index(count), donor.get(&document.words).clone());
            let sentence = document.sentences[document.sentence_of(word as u32)].words.clone();
            let parent = Some(sentence.start + parent.index(sentence.len()) as u32);
            document.words[word] = corefgym_corpus::Word { parent, ..donor };
        }
        let mut mentions: Vec<_> = spans.iter().map(|words| {
            let mut words = words.map(|word| word.index(count) as u32);
            words.sort_unstable();
            Mention::new(words[0]..words[2] + 1, words[1])
        }).collect();
        mentions.sort_by_key(|mention| mention.start);
        for config in [FeatureConfig::default(), sparse()] {
            let instance = Extractor::new(config).unwrap().instance_of(&document, &mentions, None);
            prop_assert_eq!(instance.unwrap().len(), mentions.len());
        }
    }
}
