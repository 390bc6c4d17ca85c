//! The jsonlines reader.

use compact_str::ToCompactString;

use super::clusters::Value;
use super::record::{Record, Records, Speaker};
use crate::entities::STANDARD_FIELDS;
use crate::formats::SourceFile;
use crate::{Document, Error, Mention, Problem, Sentence, Word};

/// What a record's offsets count.
enum Offsets {
    InclusiveWords,
    ExclusiveWords,
    /// Word pieces, with the word of each.
    InclusivePieces(Vec<u32>),
}

pub(in crate::formats) fn read(text: &str, source: &mut SourceFile) -> Result<(), Error> {
    let mut records = Records::new(text);
    while let Some((number, mut record)) = records.read().map_err(|it| source.error(it.0, it.1))? {
        source.count_words(number, record.length())?;
        let mut document = source.begin(record.doc_key.as_deref().unwrap_or_default(), number);
        document.part = record.part_id;
        let choice = source.settings.clusters.take(&mut record.others);
        let choice = choice.map_err(|problem| source.error(number, problem))?;
        if record.others.iter().any(|(_, value)| matches!(value, Value::Unread(_))) {
            document.leave_unread("JSON keys other than the words, speakers and clusters");
        }
        if choice.as_ref().is_some_and(|choice| choice.has_others) {
            document.leave_unread("the second set of clusters");
        }
        let (key, clusters) = choice.map(|choice| (choice.key, choice.spans)).unzip();
        if let Some(origin) = &mut document.origin {
            origin.clusters_key = key;
        }
        let offsets = add_words(record, &mut document).map_err(|it| source.error(number, it))?;
        if clusters.is_some() {
            document.label_fields = STANDARD_FIELDS.into();
        }
        let mut mentions = Vec::new();
        for (entity, cluster) in (0..).zip(clusters.unwrap_or_default()) {
            document.entity_ids.push(entity.to_compact_string());
            for span in cluster {
                match offsets.mention(span, document.words.len()) {
                    Ok(mention) => {
                        source.count_mention(number)?;
                        mentions.push((Mention { entity, ..mention }, number));
                    }
                    Err(problem) => source.reject(number, problem)?,
                }
            }
        }
        source.check_depth(mentions.iter().map(|(mention, _)| (mention.span(), number)))?;
        source.finish(document, mentions)?;
    }
    Ok(())
}

impl Record<'_> {
    /// The most words that it can have.
    fn length(&self) -> usize {
        let tokens = self.sentences.iter().flatten().map(Vec::len).sum();
        self.tokens.iter().chain(&self.cased_words).map(Vec::len).fold(tokens, usize::max)
    }
}

impl Offsets {
    fn mention(&self, [start, end]: [u32; 2], words: usize) -> Result<Mention, Problem> {
        let (span, length) = match self {
            Self::InclusiveWords => (Some(start..end.saturating_add(1)), words),
            Self::ExclusiveWords => (Some(start..end), words),
            Self::InclusivePieces(word_of) => {
                let pieces = word_of.get(start as usize..=end as usize).unwrap_or_default();
                (
                    pieces.first().zip(pieces.last()).map(|(&first, &last)| first..last + 1),
                    word_of.len(),
                )
            }
        };
        let span = span.filter(|span| span.start < span.end && span.end as usize <= words);
        let span = span.ok_or(Problem::Span { start, end, length })?;
        Ok(Mention { head_inferred: true, ..Mention::new(span, 0) })
    }
}

/// Adds the words and sentences of a record.
fn add_words(record: Record<'_>, document: &mut Document) -> Result<Offsets, Problem> {
    if let Some(words) = record.cased_words {
        let sentence_of = one_each("sent_id", record.sent_id, words.len())?;
        let speakers = one_each("speaker", record.speaker, words.len())?;
        document.words = words.into_iter().map(Word::new).collect();
        add_sentences(document, sentence_of.into_iter().zip(speakers));
        return Ok(Offsets::ExclusiveWords);
    }
    let missing =
        || Problem::Json("the document has neither \"sentences\" nor \"cased_words\"".into());
    let sentences = record.sentences.ok_or_else(missing)?;
    let count = sentences.iter().map(Vec::len).sum();
    let speakers =
        record.speakers.filter(|it| !it.is_empty()).map(|it| it.into_iter().flatten().collect());
    let speakers = one_each("speakers", speakers, count)?;
    let mut sentence_of = Vec::with_capacity(count);
    (0..)
        .zip(&sentences)
        .for_each(|(number, it)| sentence_of.resize(sentence_of.len() + it.len(), number));
    let tokens = sentences.into_iter().flatten();
    if record.subtoken_map.is_none() {
        document.words.reserve_exact(count);
        document.words.extend(tokens.map(Word::new));
        if let [first, .., last] = document.words.as_slice()
            && (first.form == "[CLS]" && last.form == "[SEP]")
        {
            return Err(Problem::Json(
                "the document has word pieces but no \"subtoken_map\"".into(),
            ));
        }
        add_sentences(document, sentence_of.into_iter().zip(speakers));
        return Ok(Offsets::InclusiveWords);
    }
    let word_of = one_each("subtoken_map", record.subtoken_map, count)?;
    let sentence_of = one_each("sentence_map", record.sentence_map.or(Some(sentence_of)), count)?;
    let limit = record.tokens.as_ref().map_or(count, |words| words.len().max(count));
    if !word_of.is_sorted() || word_of.last().is_some_and(|&last| last as usize >= limit) {
        return Err(Problem::Json("\"subtoken_map\" does not count the words in order".into()));
    }
    let mut places = Vec::new();
    for ((piece, &word), place) in tokens.zip(&word_of).zip(sentence_of.into_iter().zip(speakers)) {
        if !matches!(piece.as_str(), "[CLS]" | "[SEP]" | "<s>" | "</s>") {
            document.words.resize(word as usize + 1, Word::default());
            places.resize(word as usize + 1, place);
            let form = &mut document.words[word as usize].form;
            let marker = if form.is_empty() {
                piece.strip_prefix(['▁', 'Ġ'])
            } else {
                piece.strip_prefix("##")
            };
            form.push_str(marker.unwrap_or(&piece));
        }
    }
    if let Some(words) = record.tokens.filter(|words| words.len() == document.words.len()) {
        document.words = words.into_iter().map(Word::new).collect();
    }
    add_sentences(document, places.into_iter());
    Ok(Offsets::InclusivePieces(word_of))
}

/// A list that has an item for each token, or defaults if its key is absent.
fn one_each<T: Clone + Default>(
    key: &str,
    list: Option<Vec<T>>,
    tokens: usize,
) -> Result<Vec<T>, Problem> {
    let list = list.unwrap_or_else(|| vec![T::default(); tokens]);
    if list.len() == tokens {
        return Ok(list);
    }
    Err(Problem::Json(format!("{key:?} has {} items for {tokens} tokens", list.len())))
}

/// Makes sentences from each word's sentence number and speaker.
fn add_sentences(document: &mut Document, words: impl Iterator<Item = (u32, Speaker)>) {
    let mut current = None;
    for (index, (number, speaker)) in (0..).zip(words) {
        let speaker = speaker.filter(|name| !matches!(name.as_str(), "" | "-" | "_" | "[SPL]"));
        match document.sentences.last_mut() {
            Some(sentence) if current == Some(number) => {
                sentence.words.end += 1;
                if sentence.speaker != speaker {
                    document.leave_unread("changes of speaker within a sentence");
                }
            }
            _ => document.sentences.push(Sentence { speaker, ..Sentence::new(index..index + 1) }),
        }
        current = Some(number);
    }
}
