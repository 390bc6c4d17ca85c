//! Each pair feature, where it fires and where it does not.

use corefgym_env::Domain;
use corefgym_features::{Bookkeeping, Extractor, FeatureConfig};

use crate::notation::{STORY, analyse, document, find};

/// A feature, and two or more cases of `first | second -> value`.
#[rustfmt::skip]
const CASES: &[(&str, &[&str])] = &[
    ("Agreement", &["Mary Smith | She -> C", "Mary Smith | He -> I", "a red car | two dogs -> I", "a doctor | She -> NA"]),
    ("Alias", &["the World Bank | WB -> C", "Mary Smith | Smith -> C", "Mary Smith | John -> I"]),
    ("Animacy", &["a doctor | two dogs -> C", "a doctor | a red car -> I"]),
    ("Appositive", &["Mary Smith | a doctor -> C", "a doctor | a red car -> I"]),
    ("Binding", &["The pilot | him -> I", "She | her brother -> I", "He#2 | himself -> C", "She | her -> C"]),
    ("BothEmbedded", &["her | $ 2 million -> C", "She | her -> NA", "She | He -> I"]),
    ("BothPronouns", &["She | He -> C", "She | a pilot -> NA", "a doctor | a pilot -> I"]),
    ("BothProperNouns", &["Smith | the World Bank -> C", "Smith | I -> NA", "She | a pilot -> I"]),
    ("BothSubjects", &["She | He -> C", "She | him -> NA", "the car | him -> I"]),
    ("ConsecutiveSentences", &["She | He -> C", "She | her -> I", "She | him -> I"]),
    ("Constraints", &["a red car | the car -> C", "Mary Smith | He -> I", "He | a pilot -> I", "the World Bank | Paris -> I"]),
    ("ContainsPN", &["Smith | John -> I", "Mary Smith | Smith -> C", "Mary Smith | a pilot -> C"]),
    ("Contraindices", &["The owner of this blue automobile | this blue automobile -> I", "Mary Smith | a red car -> I", "She | the car -> C", "He | a pilot -> C"]),
    ("Definite1", &["The pilot | him -> Y", "a pilot | The pilot -> N"]),
    ("Definite2", &["a pilot | The pilot -> Y", "The pilot | him -> N"]),
    ("Demonstrative2", &["the car | this blue automobile -> Y", "this blue automobile | the car#2 -> N"]),
    ("Embedded1", &["her | He -> Y", "She | her -> N"]),
    ("Embedded2", &["She | her -> Y", "her | He -> N"]),
    ("Gender", &["her brother | He -> C", "She | John -> I", "a pilot | him -> NA"]),
    ("HeadMatch", &["a red car | the car -> C", "the car | this blue automobile -> I"]),
    ("IAntes", &["I | John -> Y", "Smith | I -> N", "animals | John -> N"]),
    ("Indefinite", &["She | a pilot -> I", "Mary Smith | a doctor -> C", "a pilot | The pilot -> C"]),
    ("Modifier", &["a red car | the car -> C", "a red car | this blue automobile -> I"]),
    ("Number", &["two dogs | animals -> C", "two dogs | John -> I", "She | the World Bank -> NA"]),
    ("PairType", &["Mary Smith | She -> name-pronoun", "a pilot | The pilot -> indefinite-definite"]),
    ("ParNum", &["She | He -> 0.00", "She | Smith -> 0.24"]),
    ("PNStr", &["Mary Smith | Mary Smith#2 -> C", "Mary Smith | Smith -> I", "the car | the car#2 -> I"]),
    ("PNSubstr", &["Mary Smith | Smith -> C", "Mary Smith | John -> I", "a red car | the car -> I"]),
    ("Prednom", &["He | a pilot -> C", "She | the car -> I"]),
    ("ProComp", &["He | himself -> C", "She | He -> I", "a pilot | The pilot -> I"]),
    ("Pronoun1", &["She | the car -> Y", "the car | her -> N"]),
    ("Pronoun2", &["the car | her -> Y", "She | the car -> N"]),
    ("Pronoun", &["She | the car -> I", "the car | her -> C", "She | her -> C"]),
    ("ProperName", &["John | Paris -> I", "Mary Smith | Smith -> C", "WB | Paris -> C"]),
    ("ProperNoun", &["WB | Paris -> I", "Mary Smith | Smith -> C", "a pilot | Paris -> C"]),
    ("ProResolve", &["Mary Smith | She -> C", "her brother | He -> C", "Mary Smith | He -> I", "Mary Smith | Smith -> I"]),
    ("ProStr", &["He | He#2 -> C", "He | him -> I", "the car | the car#2 -> I"]),
    ("Quantity", &["a loss of $ 2 million | $ 2 million -> C", "The owner of this blue automobile | this blue automobile -> I"]),
    ("SameParagraph", &["She | him -> Y", "himself | Smith -> N"]),
    ("SameSentence", &["She | her -> Y", "her | He -> N"]),
    ("SentNum", &["She | her -> 0.00", "She | He -> 0.17", "She | him -> 0.26"]),
    ("SoonStr", &["a pilot | The pilot -> C", "a red car | the car -> I"]),
    ("Span", &["her brother | her -> I", "She | her -> C", "a loss of $ 2 million | $ 2 million -> C"]),
    ("Subclass", &["a doctor | a pilot -> N", "the car | the car#2 -> N", "two dogs | animals -> Y"]),
    ("Subject1", &["She | the car -> Y", "the car | He -> N"]),
    ("Subject2", &["the car | He -> Y", "She | the car -> N"]),
    ("Syntax", &["The pilot | him -> I", "her brother | her -> I", "Mary Smith | a red car -> I", "Mary Smith | a doctor -> C", "She | her -> C"]),
    ("WNSynonyms", &["the car | this blue automobile -> C", "the car | two dogs -> I"]),
    ("WordNetClass", &["a doctor | a pilot -> C", "a doctor | the car -> I", "She | He -> I"]),
    ("WordNetDist", &["the car | this blue automobile -> 0.00", "two dogs | animals -> 0.35", "the car | He -> 1.00"]),
    ("WordNetSense", &["the car | this blue automobile -> 0.00", "the car | two dogs -> 1.00", "She | He -> 1.00"]),
    ("WordOverlap", &["a red car | the car -> C", "the car | The pilot -> I"]),
    ("WordsStr", &["the car | the car#2 -> C", "a pilot | The pilot -> I", "He | He#2 -> I"]),
    ("WordsSubstr", &["a red car | the car -> C", "the car | the car#2 -> I", "the car | He -> I"]),
];

/// A feature's value for two mentions of a text, as its name or to two places.
pub fn value(text: &str, feature: &str, first: &str, second: &str) -> String {
    let analysis = analyse(text);
    let [first, second] = [first, second].map(|label| find(&analysis, label).index as usize);
    assert!(first < second, "{feature}: the pair is out of order");
    let count = analysis.mentions().len();
    let row = first * count - first * (first + 1) / 2 + (second - first - 1);
    let extractor = Extractor::new(FeatureConfig::of([feature])).unwrap();
    let matrices = extractor.matrices(&document(text)).unwrap();
    match &extractor.schema().columns()[0].domain {
        Domain::Nominal(values) => values[usize::from(matrices.nominal[[row, 0]])].clone(),
        _ => format!("{:.2}", matrices.numeric[[row, 0]]),
    }
}

#[test]
fn each_feature_has_the_stated_values() {
    let mut wrong = Vec::new();
    for &(feature, cases) in CASES {
        for case in cases {
            let (pair, expected) = case.split_once(" -> ").unwrap();
            let (first, second) = pair.split_once(" | ").unwrap();
            let found = value(STORY, feature, first, second);
            if found != expected {
                wrong.push(format!("{feature}: {case}, found {found}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_feature_but_the_bias_has_cases_that_differ() {
    let mut features = FeatureConfig::default().features;
    features.retain(|name| name != "AlwaysCompatible");
    assert_eq!(features, CASES.iter().map(|case| case.0).collect::<Vec<_>>());
    for (feature, cases) in CASES {
        let outcome = |case: &'static str| case.split_once(" -> ").unwrap().1;
        assert!(cases.iter().any(|case| outcome(case) != outcome(cases[0])), "{feature}");
    }
}

#[test]
fn the_features_have_the_shape_of_the_papers() {
    let matrices = Extractor::default().matrices(&document(STORY)).unwrap();
    let with_values = |count| {
        let columns = matrices.nominal_columns.iter();
        columns
            .filter(|it| matches!(&it.domain, Domain::Nominal(all) if all.len() == count))
            .count()
    };
    assert_eq!([1, 2, 3, 16].map(with_values), [1, 42, 7, 1]);
    let pairs = matrices.gold.len() * (matrices.gold.len() - 1) / 2;
    assert_eq!((matrices.nominal.dim(), matrices.numeric.dim()), ((pairs, 51), (pairs, 4)));
}

#[test]
fn bookkeeping_names_a_pair() {
    let analysis = analyse(STORY);
    let named = analysis.bookkeeping(find(&analysis, "a doctor"), find(&analysis, "She"));
    assert_eq!(named, Bookkeeping { doc_no: "test", id1: 1, id2: 3 });
}
