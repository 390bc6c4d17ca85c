//! Sixteen short documents with syntax and coreference, to try the library with no download.
//!
//! A language model wrote and labelled them. They are too few and too easy to measure anything.

use corefgym_corpus::{Document, Reader};

/// The twelve documents to train on.
pub fn train() -> Vec<Document> {
    parse(include_str!("../sample/train.conllu"), "sample/train.conllu")
}

/// Four other documents, to evaluate on.
pub fn held_out() -> Vec<Document> {
    parse(include_str!("../sample/held-out.conllu"), "sample/held-out.conllu")
}

fn parse(content: &str, path: &str) -> Vec<Document> {
    Reader::default().parse(content, path).expect("the bundled sample is well formed").documents
}

#[cfg(test)]
mod tests {
    use corefgym_features::Extractor;

    use super::*;

    #[test]
    fn every_document_has_syntax_links_and_singletons() {
        let (train, held_out) = (train(), held_out());
        assert_eq!((train.len(), held_out.len()), (12, 4));
        for document in train.iter().chain(&held_out) {
            let instance = Extractor::default().instance(document).unwrap();
            let sizes: Vec<_> = instance.gold().unwrap().clusters().iter().map(Vec::len).collect();
            assert!(sizes.contains(&1) && sizes.iter().any(|&size| size > 2), "{}", document.id);
            assert!(document.mentions.iter().all(|it| it.head == document.head_of(it.span())));
        }
    }
}
