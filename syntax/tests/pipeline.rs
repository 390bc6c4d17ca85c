//! The shipped model and training, through the public API.

use corefgym_corpus::{Document, Limit, Mention, Reader, Sentence, Word, read};
use corefgym_syntax::{Accuracy, Error, ParsedText, Parser, Templates, Training};
use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

fn parse(text: &str) -> ParsedText {
    Parser::english().parse_text(text).unwrap()
}

fn sentences(document: &Document) -> Vec<String> {
    document.sentences.iter().map(|sentence| document.text(sentence.words.clone())).collect()
}

fn assert_trees(document: &Document) {
    let mut next = 0;
    for Sentence { words, .. } in &document.sentences {
        assert!(words.start == next && !words.is_empty());
        next = words.end;
        let parent = |word: u32| document.words[word as usize].parent;
        let mut children = vec![Vec::new(); words.len()];
        for word in words.clone() {
            assert_eq!(parent(word).is_none(), document.words[word as usize].deprel == "root");
            if let Some(head) = parent(word) {
                children[(head - words.start) as usize].push(word);
            }
        }
        let mut reached: Vec<u32> = words.clone().filter(|&word| parent(word).is_none()).collect();
        assert_eq!(reached.len(), 1);
        for at in 0..words.len() {
            let word = *reached.get(at).expect("every word hangs from the root");
            reached.extend(&children[(word - words.start) as usize]);
        }
    }
    assert_eq!(next as usize, document.words.len());
}

fn assert_valid(text: &str) {
    let ParsedText { document, offsets } = parse(text);
    assert_trees(&document);
    assert_eq!(offsets.len(), document.words.len());
    for (word, bytes) in document.words.iter().zip(offsets) {
        assert_eq!(word.form, text[bytes]);
        assert!(![&word.form, &word.lemma, &word.upos, &word.xpos].iter().any(|it| it.is_empty()));
    }
}

fn unparsed(words: &str) -> Document {
    let words: Vec<Word> = words.split(' ').map(Word::new).collect();
    Document { sentences: vec![Sentence::new(0..words.len() as u32)], words, ..Document::default() }
}

#[test]
fn a_sentence_gets_lemmas_tags_and_subtyped_relations() {
    let document = parse("The women who called were given their tickets.").document;
    let column =
        |get: fn(&Word) -> String| document.words.iter().map(get).collect::<Vec<_>>().join(" ");
    assert_eq!(column(|it| it.lemma.to_string()), "the woman who call be give their ticket .");
    assert_eq!(column(|it| it.xpos.to_string()), "DT NNS WP VBD VBD VBN PRP$ NNS .");
    assert_eq!(column(|it| it.upos.to_string()), "DET NOUN PRON VERB AUX VERB PRON NOUN PUNCT");
    assert_eq!(column(|it| it.parent.map_or(0, |head| head + 1).to_string()), "2 6 4 2 6 0 8 6 6");
    assert_eq!(
        column(|it| it.deprel.to_string()),
        "det nsubj:pass nsubj acl:relcl aux:pass root nmod:poss obj punct"
    );
}

#[test]
fn paragraphs_end_sentences_and_line_breaks_do_not() {
    let text = "A heading\r\n\r\nDr. Lee moved to\r\nParis in May. \"It's cold,\" she said. We sell pens, ink, etc.";
    let document = parse(text).document;
    let expected = [
        "A heading",
        "Dr. Lee moved to Paris in May.",
        "\"It's cold,\" she said.",
        "We sell pens, ink, etc.",
    ];
    assert_eq!(sentences(&document), expected);
    assert_eq!(document.sentences.iter().map(|it| it.paragraph).collect::<Vec<_>>(), [0, 1, 1, 1]);
    assert_eq!(document.words.last().unwrap().form, ".");
}

#[test]
fn doubtful_gaps_do_not_end_a_sentence() {
    for text in [
        "see fig. 3 for details.",
        "We met Prof. He in May.",
        "Yesterday Obama told Congress The Times was wrong.",
    ] {
        assert_eq!(sentences(&parse(text).document), [text]);
    }
}

#[test]
fn decomposed_accents_change_nothing() {
    let analyse = |text: &str| -> Vec<_> {
        parse(text).document.words.into_iter().map(|it| (it.xpos, it.parent, it.deprel)).collect()
    };
    let text = "Veë Dôdâ-Feçrîrô\n\nHer naïve fiancé sautéed it.";
    assert_eq!(analyse(&String::from_iter(text.nfd())), analyse(text));
}

#[test]
fn extreme_input_gives_valid_trees() {
    for text in
        ["", " \n\u{FEFF}", "👩‍👩‍👧 🙂🙂", "Привет, мир. 你好。 مرحبا", "https://example.org/?q=1"]
    {
        assert_valid(text);
    }
    for token in ["x", "é", "a.", "1-", "a's", "\u{301}"] {
        assert_valid(&token.repeat(if token == "1-" { 5_000 } else { 1 << 19 }));
    }
    let text = "the dog saw a cat and ".repeat(17_000);
    let document = parse(&text).document;
    assert!(document.sentences.iter().any(|it| it.words.len() > 10_000));
    assert_trees(&document);
    assert_valid(&text[..60_000]);
}

#[test]
fn a_text_past_a_limit_is_refused_at_its_line() {
    for (limit, filler) in [(Limit::DocumentWords, "a "), (Limit::TextBytes, "a")] {
        let text = "Title\n".to_owned() + &filler.repeat(limit.most());
        let error = Parser::english().parse_text(&text).unwrap_err();
        assert_eq!(error.to_string(), format!("line 2: over the limit of {limit}"));
    }
}

proptest! {
    #[test]
    fn any_text_gives_valid_trees(text in r"(\PC|[ \n.,?]|the |who |saw |U\.S\.|n't |to ){0,60}") {
        assert_valid(&text);
    }
}

#[test]
fn annotating_adds_breaks_outside_mentions_and_finds_heads() {
    let mut document =
        unparsed("We saw the old dog . It was asleep . She read Help ! I Am Lost . It is long .");
    let mut free = document.clone();
    Parser::english().annotate(&mut free);
    assert!(free.sentences.iter().any(|sentence| sentence.words.start == 14));

    document.mentions = vec![Mention::new(2..5, 2), Mention::new(12..17, 12)];
    Parser::english().annotate(&mut document);
    assert_trees(&document);
    let starts: Vec<u32> = document.sentences.iter().map(|it| it.words.start).collect();
    assert_eq!(starts, [0, 6, 10, 18]);
    assert_eq!((document.mentions[0].span(), document.mentions[0].head), (2..5, 4));
}

#[test]
fn annotating_ignores_the_old_analysis() {
    let mut clean = unparsed("She gave him a book .");
    let mut marked = clean.clone();
    for word in &mut marked.words {
        (word.upos, word.lemma, word.feats, word.parent) =
            ("X".into(), "x".into(), "A=B".into(), Some(0));
    }
    Parser::english().annotate(&mut clean);
    Parser::english().annotate(&mut marked);
    assert_eq!(clean, marked);
}

/// Made-up sentences without XPOS, of which the second has crossing arcs.
fn toy_treebank() -> Vec<Document> {
    let sentences = [
        "dogs/NOUN/2/nsubj chase/VERB/0/root cats/NOUN/2/obj ./PUNCT/2/punct",
        "a/DET/2/det man/NOUN/3/nsubj came/VERB/0/root who/PRON/5/nsubj sang/VERB/2/acl:relcl ./PUNCT/3/punct",
        "hello/INTJ/0/root",
    ];
    let mut text = String::new();
    for sentence in sentences.iter().cycle().take(60) {
        for (id, word) in (1..).zip(sentence.split(' ')) {
            let [form, upos, head, relation] = word.split('/').collect::<Vec<_>>()[..] else {
                panic!()
            };
            text += &format!("{id}\t{form}\t{form}\t{upos}\t_\t_\t{head}\t{relation}\t_\t_\n");
        }
        text.push('\n');
    }
    Reader::default().parse(text, "toy.conllu").unwrap().documents
}

#[test]
fn every_template_set_learns_a_treebank_with_crossing_arcs() {
    let treebank = toy_treebank();
    for templates in [Templates::default(), Templates::FIGURE, Templates::ALL] {
        let parser = Training { templates, ..Training::default() }.fit(&treebank).unwrap();
        let accuracy =
            Accuracy::from_gold_words(&Parser::from_bytes(&parser.to_bytes()).unwrap(), &treebank);
        assert_eq!((accuracy.upos, accuracy.lemmas, accuracy.las_subtypes), (1.0, 1.0, 1.0));
    }
}

#[test]
fn training_does_not_depend_on_the_number_of_threads() {
    let treebank = toy_treebank();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Training::default().fit(&treebank).unwrap().to_bytes())
    });
    assert!(one == three);
}

#[test]
fn scores_count_heads_relations_and_subtypes_apart() {
    let mut gold = parse("Her dog saw him.").document;
    gold.words[0].deprel = "nmod".into();
    gold.words[1].deprel = "obl".into();
    gold.words[3].parent = Some(1);
    let accuracy = Accuracy::from_raw_text(Parser::english(), &[gold]).unwrap();
    assert_eq!(
        (accuracy.words, accuracy.uas, accuracy.las, accuracy.las_subtypes),
        (1.0, 0.8, 0.6, 0.4)
    );
}

#[test]
fn bad_treebanks_and_models_are_refused() {
    let fit = |documents: &[Document]| Training::default().fit(documents);
    assert!(matches!(fit(&[unparsed("no trees")]), Err(Error::NoTrees)));
    let mut treebank = toy_treebank();
    let mut model = fit(&treebank).unwrap().to_bytes();
    treebank[0].words[4].parent = None;
    let message = fit(&treebank).unwrap_err().to_string();
    assert_eq!(message, "toy.conllu:1, sentence 2: its heads do not form one tree");

    assert!(matches!(Parser::from_bytes(b"text"), Err(Error::NotAModel)));
    assert!(matches!(Parser::from_bytes(&model[..model.len() - 1]), Err(Error::Damaged)));
    model[16] = 99;
    assert!(matches!(Parser::from_bytes(&model), Err(Error::Version { found: 99, .. })));
}

#[test]
#[ignore = "needs COREFGYM_DATA"]
fn the_shipped_model_meets_its_targets() {
    let data = std::path::PathBuf::from(std::env::var_os("COREFGYM_DATA").unwrap());
    for (treebank, upos) in [("gum/test", 0.965), ("ewt/test.conllu", 0.95)] {
        let gold = read(data.join(treebank)).unwrap().documents;
        let words = Accuracy::from_gold_words(Parser::english(), &gold);
        let text = Accuracy::from_raw_text(Parser::english(), &gold).unwrap();
        assert!(words.upos >= upos && words.uas >= 0.87 && words.las >= 0.84, "{words:?}");
        assert!(text.words >= 0.99 && text.las >= words.las - 0.03, "{text:?}");
    }
}
