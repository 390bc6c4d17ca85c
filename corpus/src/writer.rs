//! From documents to files, with an account of what the format cannot hold.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::{fmt, io};

use crate::formats::{conll2012, conllu, jsonlines};
use crate::{Document, Format, Limit, Mention, Word};

/// What a format could not hold. It displays as a list.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// Changes to the mentions or the text, with their counts.
    changes: BTreeMap<&'static str, usize>,
    /// Layers of annotation that were left out.
    layers: Vec<&'static str>,
}

/// Writes documents as one file, and returns what the format could not hold.
///
/// MUC SGML is refused with [`io::ErrorKind::Unsupported`].
///
/// # Panics
///
/// If a document that was built in code has an index beyond its words.
pub fn write(
    documents: &[Document],
    format: Format,
    mut out: impl io::Write,
) -> io::Result<Losses> {
    let mut losses = Losses::default();
    for origin in documents.iter().filter_map(|document| document.origin.as_ref()) {
        origin.unread.iter().for_each(|layer| losses.layer(layer, true));
    }
    for document in documents {
        let any = |has: fn(&Mention) -> bool| document.mentions.iter().any(has);
        losses.layer("MIN spans", any(|mention| mention.minimal.is_some()));
        losses.layer("the optional status of mentions", any(|mention| mention.optional));
        if format != Format::Conllu {
            losses.beyond_words_and_spans(document);
        }
    }
    match format {
        Format::Conllu => conllu::write(documents, &mut out, &mut losses)?,
        Format::Conll2012 => {
            documents.iter().try_for_each(|it| conll2012::write(it, &mut out, &mut losses))?
        }
        Format::Jsonlines => {
            documents.iter().try_for_each(|it| jsonlines::write(it, &mut out, &mut losses))?
        }
        Format::Muc => {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "MUC SGML is only read"));
        }
    }
    out.flush()?;
    Ok(losses)
}

/// Passes if one file of these documents would be within the [limits](Limit) of reading.
pub fn check_file_limits(documents: &[Document]) -> io::Result<()> {
    let total = |count: fn(&Document) -> usize| documents.iter().map(count).sum();
    let rows = total(|it| it.words.len() + it.empty_nodes.len() + it.multiword_tokens.len());
    let longest_name = documents.iter().map(|it| it.name().len()).max().unwrap_or(0);
    [
        (Limit::FileWords, rows),
        (Limit::Mentions, total(|it| it.mentions.len())),
        (Limit::Documents, documents.len()),
        (Limit::NameBytes, longest_name),
    ]
    .into_iter()
    .try_for_each(|(limit, size)| limit.check(size))
    .map_err(|problem| {
        let cause = format!("it could not be read again, as it would be {problem}");
        io::Error::new(io::ErrorKind::InvalidInput, cause)
    })
}

impl Losses {
    /// Whether everything was written.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.layers.is_empty()
    }

    pub(crate) fn count(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            *self.changes.entry(what).or_default() += count;
        }
    }

    pub(crate) fn layer(&mut self, what: &'static str, lost: bool) {
        if lost && !self.layers.contains(&what) {
            self.layers.push(what);
        }
    }

    /// `text` with `_` for each character that would break the format, or for nothing.
    pub(crate) fn cell<'a>(
        &mut self,
        text: &'a str,
        breaks: impl Fn(char) -> bool,
    ) -> Cow<'a, str> {
        let breaks = |character| character == '\0' || breaks(character);
        if text.is_empty() {
            "_".into()
        } else if text.contains(breaks) {
            self.count("white space inside words or names, or NUL, written as _", 1);
            text.replace(breaks, "_").into()
        } else {
            text.into()
        }
    }

    /// Notes all that only CoNLL-U can hold.
    fn beyond_words_and_spans(&mut self, document: &Document) {
        let mentions = |has: fn(&&Mention) -> bool| document.mentions.iter().filter(has).count();
        self.count("zero mentions", mentions(|it| it.start == it.end));
        self.count("the gaps in discontinuous mentions", mentions(|it| it.pieces().count() > 1));
        self.count("empty nodes", document.empty_nodes.len());
        self.count("multiword tokens", document.multiword_tokens.len());
        self.layer("mention heads", mentions(|it| !it.head_inferred) > 0);
        self.layer("entity types", mentions(|it| !it.entity_type.is_empty()) > 0);
        self.layer("mention attributes", mentions(|it| it.label.contains('-')) > 0);
        self.layer("Bridge and SplitAnte links", !document.links().is_empty());
        self.layer("dependency trees", document.has_syntax());
        let words = |has: fn(&Word) -> bool| document.words.iter().any(has);
        self.layer("lemmas", words(|word| !word.lemma.is_empty()));
        self.layer("UPOS tags", words(|word| !word.upos.is_empty()));
        self.layer("morphological features", words(|word| !word.feats.is_empty()));
        let other_misc =
            |word: &Word| word.misc.split_terminator('|').any(|item| !item.starts_with("Entity="));
        self.layer("spacing and other MISC values", words(other_misc));
        for sentence in &document.sentences {
            self.layer("paragraphs", sentence.paragraph > 0);
            self.layer("addressees", sentence.addressee.is_some());
            self.layer("comments", !sentence.comments.is_empty());
        }
    }
}

impl fmt::Display for Losses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = self.changes.iter().map(|(what, count)| format!("{what} ({count})"));
        let items: Vec<String> = changes.chain(self.layers.iter().map(|&it| it.into())).collect();
        f.write_str(&items.join("; "))
    }
}
