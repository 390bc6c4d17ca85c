//! Checks on GUM dev, in the folder that `COREFGYM_DATA` names.

use std::path::PathBuf;

use corefgym_corpus::Document;
use corefgym_features::{Analysis, Extractor};
use corefgym_metrics::{Clustering, Contingency, Scores};

fn dev() -> Vec<Document> {
    let data = PathBuf::from(std::env::var_os("COREFGYM_DATA").expect("COREFGYM_DATA is set"));
    corefgym_corpus::read(data.join("gum/dev")).unwrap().documents
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn matching_heads_gives_the_known_score() {
    let score = |document: &Document| {
        let (mentions, gold) = document.gold();
        let analysis = Analysis::new(document, &mentions).unwrap();
        let response = Clustering::from_labels(analysis.mentions().iter().map(|it| it.head_noun));
        Contingency::between(&gold, &response).without_singletons().scores()
    };
    assert_eq!(format!("{:.3}", dev().iter().map(score).sum::<Scores>().conll()), "0.566");
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn every_nominal_feature_but_the_bias_varies() {
    let extractor = Extractor::default();
    let all: Vec<_> = dev().iter().map(|document| extractor.matrices(document).unwrap()).collect();
    for (index, column) in all[0].nominal_columns.iter().enumerate() {
        let codes = || all.iter().flat_map(|matrices| matrices.nominal.column(index));
        let varies = codes().any(|&code| code == 0) && codes().any(|&code| code != 0);
        assert_eq!(varies, column.name != "AlwaysCompatible", "{}", column.name);
    }
}
