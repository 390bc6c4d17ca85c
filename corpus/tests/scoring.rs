//! Matching, pairing and the reference scorers' quirks, on cases small enough to work out.

use corefgym_corpus::{
    Document, Format, Like, Matching, Mismatch, Reader, Scoring, Singletons, score, write,
};
use corefgym_metrics::{Scores, Tally};

fn parse(text: &str) -> Vec<Document> {
    Reader::default().parse(text, "file").unwrap().documents
}

/// A CoNLL-U document with a word for each `Entity` value.
fn document(name: &str, cells: &str) -> String {
    let row = |(id, cell)| {
        let misc = if cell == "_" { "_".into() } else { format!("Entity={cell}") };
        format!("{id}\tword\t_\t_\t_\t_\t_\t_\t_\t{misc}\n")
    };
    let rows: String = (1..).zip(cells.split(' ')).map(row).collect();
    format!("# newdoc id = {name}\n# global.Entity = eid-head\n{rows}\n")
}

fn total(key: &str, response: &str, scoring: Scoring) -> Scores {
    score(&parse(&document("d", key)), &parse(&document("d", response)), scoring).unwrap().total
}

fn keeping(matching: Matching) -> Scoring {
    Scoring { matching, singletons: Singletons::Keep, like: None }
}

#[test]
fn each_matching_accepts_its_own_near_misses() {
    for (response, expected) in [
        ("_ (a-2 _ a)", [1.0, 1.0, 1.0]),
        ("_ (a-1 _ a)", [1.0, 1.0, 0.0]),
        ("_ _ (a-1) _", [0.0, 1.0, 1.0]),
        ("_ (a-1 a) _", [0.0, 1.0, 0.0]),
        ("(a-3 _ _ a)", [0.0, 0.0, 1.0]),
        ("_ _ _ (a-1)", [0.0, 0.0, 0.0]),
    ] {
        let found = |matching| total("_ (a-2 _ a)", response, keeping(matching)).mentions.f1();
        assert_eq!(
            [Matching::Exact, Matching::Partial, Matching::Head].map(found),
            expected,
            "{response}"
        );
    }
}

#[test]
fn the_earlier_response_mention_wins_a_tie() {
    let scores = total("(a-2 _ a) (a-1)", "(a-2 a)(b-1 b) (a-1)", keeping(Matching::Head));
    assert_eq!(scores.muc.f1(), 1.0);
}

#[test]
fn singletons_are_dropped_after_repeats() {
    let scores = total("(a) (a) (b)", "(a) (a) (b)(b)", Scoring::default());
    assert_eq!(scores.mentions, Tally::shared(2.0, 2.0, 2.0));
}

#[test]
fn a_span_in_two_entities_follows_each_scorer() {
    let (clean, shared) = ("(a) (b) (a) (b)", "(a) (b) (a)(b) (b)");
    assert_eq!(total(shared, shared, Scoring::default()).conll(), 1.0);
    assert_eq!(total(clean, shared, Scoring::like(Like::Conll2012)).conll(), 1.0);
    let muc = total(clean, shared, Scoring::like(Like::Corefud)).muc;
    assert_eq!((muc.precision.value(), muc.recall.value()), (2.0 / 3.0, 0.5));

    let in_key = total(shared, clean, Scoring::like(Like::Conll2012));
    assert_eq!(in_key.muc, Tally::shared(1.0, 2.0, 3.0));
    assert_eq!(in_key.b3.precision.numerator, 3.5);
    assert_eq!(in_key.blanc.links, Tally::shared(2.0, 2.0, 4.0));
    assert_eq!(in_key.blanc.non_links, Tally::shared(4.0, 4.0, 6.0));
}

#[test]
fn zeros_pair_by_their_dependencies_wherever_they_stand() {
    let key = include_str!("cases/empty-nodes.conllu");
    let zero = key.lines().find(|line| line.starts_with("0.1")).unwrap();
    let found = |deps: &str| {
        let moved = zero.replace("0.1", "1.1").replace("1:nsubj", deps);
        let response =
            key.replace(&format!("{zero}\n"), "").replace("2\tthe", &format!("{moved}\n2\tthe"));
        score(&parse(key), &parse(&response), Scoring::default()).unwrap().total.mentions.f1()
    };
    assert_eq!(["1:nsubj", "1:iobj", "4:nsubj", "_"].map(found), [1.0, 1.0, 0.75, 0.75]);
}

#[test]
fn a_converted_key_scores_fully_under_every_matching() {
    let key = parse(include_str!("cases/bridge-splitante.conllu"));
    for format in [Format::Conllu, Format::Conll2012, Format::Jsonlines] {
        let mut bytes = Vec::new();
        write(&key, format, &mut bytes).unwrap();
        let response = parse(std::str::from_utf8(&bytes).unwrap());
        for matching in [Matching::Exact, Matching::Partial, Matching::Head] {
            assert_eq!(score(&key, &response, keeping(matching)).unwrap().total.b3.f1(), 1.0);
        }
    }
}

#[test]
fn documents_pair_by_name_in_any_order() {
    let (a, b) = (document("a", "(x) (x) _"), document("b", "(x) _ (x)"));
    let key = parse(&format!("{a}{b}"));
    let against = |response: &str, scoring| score(&key, &parse(response), scoring);
    let (plain, conll2012) = (Scoring::default(), Scoring::like(Like::Conll2012));
    assert_eq!(against(&format!("{b}{a}"), plain).unwrap().total.conll(), 1.0);

    assert_eq!(
        against(&a, plain),
        Err(Mismatch::Unpaired { key: vec!["b".into()], response: vec![] })
    );
    let report = against(&a, conll2012).unwrap();
    assert_eq!(
        (report.total.muc.recall.value(), report.warnings),
        (0.5, vec![Mismatch::Missing(vec!["b".into()])])
    );
    assert!(matches!(against(&document("c", "_ _ _"), conll2012), Err(Mismatch::Unpaired { .. })));

    let reworded = format!("{a}{}", b.replace("2\tword", "2\tother"));
    assert!(matches!(against(&reworded, plain), Err(Mismatch::Words { number: 2, .. })));
    assert!(matches!(
        against(&reworded, conll2012).unwrap().warnings[..],
        [Mismatch::Words { .. }]
    ));
    assert!(matches!(
        against(&(a + &document("b", "_")), conll2012),
        Err(Mismatch::WordCount { .. })
    ));
}

#[test]
fn parts_pair_with_the_names_that_other_formats_give_them() {
    let key = parse("#begin document (a); part 000\n0 (1)\n1 (1)\n#end document");
    for name in ["a", "a_0"] {
        let response = parse(&document(name, "(x) (x)"));
        assert_eq!(score(&key, &response, Scoring::default()).unwrap().total.conll(), 1.0);
    }
}

#[test]
fn a_key_without_coreference_is_refused() {
    let plain = parse("1\tword\t_\t_\t_\t_\t0\troot\t_\t_\n");
    assert_eq!(score(&plain, &plain, Scoring::default()), Err(Mismatch::UnannotatedKey));
}
