//! Which response document answers which key document.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::Like;
use crate::{Document, printable};

/// Why a response cannot be scored against a key, or a doubt about its score.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages document the variants")]
pub enum Mismatch {
    #[error("the key has no coreference annotation")]
    UnannotatedKey,
    #[error(
        "the key has no links, as none of its entities has two mentions: MUC is 0 for any response, \
         and so is every score if singletons are dropped"
    )]
    NoLinks,
    #[error("the response has no mentions")]
    EmptyResponse,
    #[error("neither side has heads or trees, so a mention's first word stands for its head")]
    NoHeads,
    #[error("document {0} occurs twice on one side")]
    Duplicate(String),
    #[error("documents cannot be paired; only in the key: {}; only in the response: {}", list(.key), list(.response))]
    Unpaired { key: Vec<String>, response: Vec<String> },
    #[error("documents missing from the response are scored as empty: {}", list(.0))]
    Missing(Vec<String>),
    #[error("document {document} has {key} words in the key and {response} in the response")]
    WordCount { document: String, key: usize, response: usize },
    #[error(
        "the words of document {document} differ: word {number} is {key:?} in the key and {response:?} in the response"
    )]
    Words { document: String, number: usize, key: String, response: String },
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 20;
    match names.len() {
        0 => "none".into(),
        1..=SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..SHOWN].join(", "), count - SHOWN),
    }
}

/// The response to each key document. Only scorer.pl lets one be missing.
pub(super) fn pair<'a>(
    key: &[Document],
    response: &'a [Document],
    like: Option<Like>,
    warnings: &mut Vec<Mismatch>,
) -> Result<Vec<Option<&'a Document>>, Mismatch> {
    refuse_duplicates(key)?;
    refuse_duplicates(response)?;
    let mut partners: Vec<Option<&Document>> = vec![None; key.len()];
    let mut free: Vec<Option<&Document>> = response.iter().map(Some).collect();
    // Part 0 of `a` is `a_0` or just `a` in a format without parts. Full names are tried first.
    for (short_key, short_response) in [(false, false), (true, true), (true, false), (false, true)]
    {
        let by_name: HashMap<_, _> = (response.iter().enumerate())
            .filter(|&(index, _)| free[index].is_some())
            .map(|(index, document)| (name(document, short_response), index))
            .collect();
        for (document, partner) in key.iter().zip(&mut partners).filter(|it| it.1.is_none()) {
            *partner =
                by_name.get(&name(document, short_key)).and_then(|&index| free[index].take());
        }
    }
    let alone: Vec<usize> = (0..key.len()).filter(|&index| partners[index].is_none()).collect();
    let free: Vec<&Document> = free.into_iter().flatten().collect();
    let nameless = |document: &Document| document.origin.as_ref().is_some_and(|it| !it.named);
    let in_order = || alone.iter().copied().zip(free.iter().copied());
    if alone.len() == free.len()
        && in_order().all(|(index, it)| nameless(&key[index]) || nameless(it))
    {
        in_order().for_each(|(index, document)| partners[index] = Some(document));
    } else {
        let key = alone.iter().map(|&index| describe(&key[index])).collect();
        if !free.is_empty() || like != Some(Like::Conll2012) {
            return Err(Mismatch::Unpaired {
                key,
                response: free.into_iter().map(describe).collect(),
            });
        }
        warnings.push(Mismatch::Missing(key));
    }
    for (key, response) in key.iter().zip(&partners).filter_map(|it| Some((it.0, (*it.1)?))) {
        match compare_words(key, response, like) {
            Err(words @ Mismatch::Words { .. }) if like == Some(Like::Conll2012) => {
                warnings.push(words)
            }
            outcome => outcome?,
        }
    }
    Ok(partners)
}

fn name(document: &Document, short: bool) -> Cow<'_, str> {
    if short && document.part == Some(0) { document.id.as_str().into() } else { document.name() }
}

fn describe(document: &Document) -> String {
    let part = document.part.map(|part| format!(" (part {part})")).unwrap_or_default();
    printable(&document.id, &[]) + &part
}

fn refuse_duplicates(documents: &[Document]) -> Result<(), Mismatch> {
    let mut seen = HashSet::new();
    let repeated = documents.iter().find(|document| !seen.insert(document.name()));
    repeated.map_or(Ok(()), |document| Err(Mismatch::Duplicate(describe(document))))
}

fn compare_words(key: &Document, response: &Document, like: Option<Like>) -> Result<(), Mismatch> {
    if key.words.len() != response.words.len() {
        let (document, key, response) = (describe(key), key.words.len(), response.words.len());
        return Err(Mismatch::WordCount { document, key, response });
    }
    // A file may leave a word out, and CoNLL-2012 has `_` for a space inside one.
    let unknown = |form: &str| form.is_empty() || form == "_" && like != Some(Like::Corefud);
    let unspaced = |form: &str| form.replace(char::is_whitespace, "_");
    let same = |a: &str, b: &str| a == b || unknown(a) || unknown(b) || unspaced(a) == unspaced(b);
    match (1..)
        .zip(key.words.iter().zip(&response.words))
        .find(|(_, (a, b))| !same(&a.form, &b.form))
    {
        None => Ok(()),
        Some((number, (a, b))) => Err(Mismatch::Words {
            document: describe(key),
            number,
            key: a.form.to_string(),
            response: b.form.to_string(),
        }),
    }
}
