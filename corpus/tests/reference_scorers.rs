//! Agreement with scorer.pl and corefud-scorer, on the cases in `$COREFGYM_DATA/scorer-cases`.

use std::path::PathBuf;

use corefgym_corpus::{Scoring, read, score};
use serde_json::Value;

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn every_case_agrees_to_four_places() {
    let data = PathBuf::from(std::env::var_os("COREFGYM_DATA").expect("COREFGYM_DATA is set"));
    let cases = data.join("scorer-cases");
    let rows = std::fs::read_to_string(cases.join("expected.jsonl")).unwrap();
    let mut disagreements = Vec::new();
    for row in rows.lines() {
        let row: Value = serde_json::from_str(row).unwrap();
        let text = |name: &str| row[name].as_str().unwrap();
        let [key, response] =
            ["key", "response"].map(|side| read(cases.join(text(side))).unwrap().documents);
        let scoring = Scoring {
            matching: text("match").parse().unwrap(),
            singletons: text("singletons").parse().unwrap(),
            like: Some(text("like").parse().unwrap()),
        };
        let ours = serde_json::to_value(score(&key, &response, scoring).unwrap().total).unwrap();
        for (metric, theirs) in row["scores"].as_object().unwrap() {
            for measure in ["precision", "recall", "f1"] {
                let [ours, theirs] = [&ours[metric], theirs]
                    .map(|it| it.get(measure).unwrap_or(it).as_f64().unwrap());
                if (ours - theirs).abs() > 1e-4 {
                    let case = text("response");
                    disagreements.push(format!(
                        "{case} ({scoring}): {metric} {measure} {ours}, not {theirs}"
                    ));
                }
            }
        }
    }
    assert!(rows.lines().count() >= 133);
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
