//! Where a document's tags and trees come from.

use std::borrow::Cow;

use corefgym_corpus::Document;
use corefgym_syntax::{Parser, Training};
use rayon::prelude::*;

use crate::Error;
use crate::config::MentionSource;

/// Whether any sentence lacks tags or a tree, so that the document must be parsed before use.
pub fn needs_parsing(document: &Document) -> bool {
    document.words.iter().any(|word| word.upos.is_empty() || word.deprel.is_empty())
}

/// The document with syntax: its own or, where that is lacking, the shipped parser's.
pub(crate) fn with_syntax(document: &Document, mentions: MentionSource) -> Cow<'_, Document> {
    let mut document = Cow::Borrowed(document);
    if needs_parsing(&document) {
        reparse(Parser::english(), document.to_mut(), mentions);
    }
    document
}

/// Replaces a document's syntax by a parser's. Given mentions take their heads from the new trees.
/// Mentions to be predicted are only targets: they do not guide any new sentence breaks, and they
/// keep any heads that true trees gave them.
pub fn reparse(parser: &Parser, document: &mut Document, mentions: MentionSource) {
    if mentions == MentionSource::Gold {
        return parser.annotate(document);
    }
    let (lacked_trees, targets) = (needs_parsing(document), std::mem::take(&mut document.mentions));
    parser.annotate(document);
    document.mentions = targets;
    if lacked_trees {
        document.recompute_heads();
    }
}

/// Parses each of some treebank documents with a parser that has not seen it, so that a model
/// trained on them meets the mistakes that it will meet in new text.
///
/// There is a parser for each of the `folds`, trained on the other folds and on `treebank`.
pub fn jackknife(
    documents: &[Document],
    treebank: &[Document],
    folds: usize,
    training: Training,
    mentions: MentionSource,
) -> Result<Vec<Document>, Error> {
    corefgym_env::BadParameter::unless(folds >= 2, "folds", folds as f64, "at least 2")?;
    let mut parsed = documents.to_vec();
    for fold in 0..folds.min(documents.len()) {
        let others = documents
            .iter()
            .enumerate()
            .filter(|(index, it)| index % folds != fold && !needs_parsing(it));
        let parser = training.fit(others.map(|other| other.1).chain(treebank))?;
        parsed
            .par_iter_mut()
            .skip(fold)
            .step_by(folds)
            .for_each(|document| reparse(&parser, document, mentions));
    }
    Ok(parsed)
}
