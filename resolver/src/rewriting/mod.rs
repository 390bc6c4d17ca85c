//! The text with its pronouns replaced by what they refer to.

mod grammar;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use corefgym_corpus::Document;
use corefgym_syntax::{Parser, Text, other_language};

use self::grammar::{Case, Pronoun};
use crate::Resolution;
use crate::naming::{Entity, Phrase};

/// The confidence that a pronoun's link needs before it is replaced, unless another is given.
pub const MIN_CONFIDENCE: f32 = 0.65;
/// A quotation is someone's own words, so a pronoun in one needs that confidence to this power.
const QUOTED_POWER: f32 = 0.1;
/// A phrase of more words would make its sentence harder to read than the pronoun does.
const LONGEST_PHRASE: usize = 16;
/// Words whose meaning depends on who says them.
const PARTICIPANTS: [&str; 8] = ["i", "me", "my", "we", "us", "our", "you", "your"];

/// One replacement in a text.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The bytes that are replaced: a pronoun, and any clitic that has to be spelled out.
    pub bytes: Range<usize>,
    /// What takes their place.
    pub replacement: String,
    /// The index of the pronoun's cluster.
    pub entity: usize,
    /// The confidence of the pronoun's link.
    pub confidence: f32,
}

/// Why a text could not be rewritten with given clusters.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// A mention is out of bounds, splits a character or holds no word.
    #[error("bytes {0:?} are not words of the text")]
    Span(Range<usize>),
    /// The text could not be parsed.
    #[error(transparent)]
    Syntax(#[from] corefgym_syntax::Error),
}

/// [Replaces pronouns](Resolution::edits) by clusters of your own, given as byte ranges. Every link
/// is taken as certain.
///
/// ```
/// let rewritten = corefgym_resolver::rewrite("Ada lost her key.", &[vec![0..3, 9..12]])?;
/// assert_eq!(rewritten, "Ada lost Ada's key.");
/// # Ok::<(), corefgym_resolver::RewriteError>(())
/// ```
pub fn rewrite(text: &str, clusters: &[Vec<Range<usize>>]) -> Result<String, RewriteError> {
    rewrite_text(&text.into(), clusters)
}

/// Like [`rewrite`], for a text of which more is known.
pub fn rewrite_text(text: &Text, clusters: &[Vec<Range<usize>>]) -> Result<String, RewriteError> {
    let parsed = Parser::english().parse(text)?;
    let mention = |bytes: &Range<usize>| match parsed.words_in(text.content, bytes) {
        Some(words) => Ok((words, 1.0)),
        None => Err(RewriteError::Span(bytes.clone())),
    };
    let entity = |cluster: &Vec<_>| {
        Ok(Entity { mentions: cluster.iter().map(mention).collect::<Result<_, _>>()?, kind: None })
    };
    let entities = clusters.iter().map(entity).collect::<Result<Vec<_>, RewriteError>>()?;
    let rewriter = Rewriter::new(text.content, &parsed.document, &entities, 0.0);
    Ok(apply(text.content, &rewriter.edits(&parsed.offsets)))
}

impl Resolution<'_> {
    /// The text with the [edits](Self::edits) that have at least [`MIN_CONFIDENCE`].
    pub fn to_rewritten(&self) -> String {
        self.to_rewritten_with(MIN_CONFIDENCE)
    }

    /// The text with the [edits](Self::edits) that have at least this confidence.
    pub fn to_rewritten_with(&self, min_confidence: f32) -> String {
        apply(self.text, &self.edits(min_confidence))
    }

    /// In order, the replacements of third-person pronouns by their entities' [names](Self::names).
    /// A pronoun stays if its link has less than `min_confidence`, or if the name would not be
    /// grammatical in its place.
    pub fn edits(&self, min_confidence: f32) -> Vec<Edit> {
        Rewriter::new(self.text, &self.document, &self.entities(), min_confidence)
            .edits(&self.offsets)
    }
}

pub(crate) fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        out.extend([&text[done..edit.bytes.start], &edit.replacement]);
        done = edit.bytes.end;
    }
    out + &text[done..]
}

struct Rewriter<'a> {
    document: &'a Document,
    /// By entity, the phrase that stands for it.
    phrases: Vec<Option<Phrase>>,
    /// By word, the pronouns to replace, each with its entity and confidence.
    pronouns: BTreeMap<u32, (Pronoun<'a>, usize, f32)>,
    apostrophe: char,
}

impl<'a> Rewriter<'a> {
    fn new(text: &str, document: &'a Document, entities: &[Entity], min_confidence: f32) -> Self {
        let usable = |it: &Phrase| it.can_refer && it.words.len() <= LONGEST_PHRASE;
        let phrases = Vec::from_iter(entities.iter().map(|it| it.phrase(document).filter(usable)));
        let (voices, mut is_english) = (Voices::of(document), HashMap::new());
        let mut pronouns = BTreeMap::new();
        for (index, (entity, phrase)) in entities.iter().zip(&phrases).enumerate() {
            let Some(phrase) = phrase else { continue };
            for (words, confidence) in &entity.mentions {
                let word = words.start;
                let needed =
                    min_confidence.powf(if voices.is_quoted(word) { QUOTED_POWER } else { 1.0 });
                if words.len() > 1 || *confidence < needed || phrase.words.contains(&word) {
                    continue;
                }
                let Some(pronoun) = Pronoun::at(document, word) else { continue };
                // A title may be its subject's name, but "it" seldom means a title.
                let is_neuter = document.words[word as usize].form.starts_with(['i', 'I']);
                let sentence = document.sentence_of(word);
                if !(phrase.is_title && is_neuter)
                    && pronoun.agrees_with(phrase)
                    && voices.means_the_same(phrase, word)
                    && *is_english.entry(sentence).or_insert_with(|| {
                        other_language(&document.text(document.sentences[sentence].words.clone()))
                            .is_none()
                    })
                {
                    pronouns.entry(word).or_insert((pronoun, index, *confidence));
                }
            }
        }
        let is_curly = text.matches('’').count() > text.matches('\'').count();
        Self { document, phrases, pronouns, apostrophe: if is_curly { '’' } else { '\'' } }
    }

    fn edits(&self, offsets: &[Range<usize>]) -> Vec<Edit> {
        let edit = |(&word, (pronoun, entity, confidence)): (&u32, &(Pronoun, usize, f32))| {
            let (mut replacement, mut last) = (self.spell(word, true)?, word as usize);
            // A noun takes 's as a pronoun does, unless it ends in s itself. It takes no other clitic.
            let clitic =
                pronoun.clitic().filter(|it| it != "s" || replacement.ends_with(['s', 'S']));
            if let Some(clitic) = clitic {
                replacement = format!("{replacement} {}", pronoun.full_verb(&clitic)?);
                last += 1;
            }
            Some(Edit {
                bytes: offsets[word as usize].start..offsets[last].end,
                replacement: capitalised_like(
                    &self.document.words[word as usize].form,
                    replacement,
                ),
                entity: *entity,
                confidence: *confidence,
            })
        };
        self.pronouns.iter().filter_map(edit).collect()
    }

    /// The phrase for a pronoun. Its own pronouns are replaced one level deep, since "his wife" and
    /// "her husband" could otherwise expand for ever.
    fn spell(&self, word: u32, expands: bool) -> Option<String> {
        let (pronoun, entity, _) = self.pronouns.get(&word)?;
        let phrase = self.phrases[*entity].as_ref()?;
        let mut out =
            phrase.spell(self.document, |inner| expands.then(|| self.spell(inner, false))?);
        if pronoun.case == Case::Possessive {
            let last = &self.document.words[phrase.words.end as usize - 1];
            let has_ending =
                (pronoun.is_plural || last.xpos.ends_with('S')) && out.ends_with(['s', 'S']);
            out.push(self.apostrophe);
            out.extend((!has_ending).then_some('s'));
        }
        Some(out)
    }
}

/// Where the speaker may change: at each turn and each quotation mark.
struct Voices<'a> {
    document: &'a Document,
    quotation_marks: Vec<u32>,
}

impl<'a> Voices<'a> {
    fn of(document: &'a Document) -> Self {
        let marks = (0..).zip(&document.words).filter(|(_, it)| it.xpos == "``" || it.xpos == "''");
        Self { document, quotation_marks: marks.map(|it| it.0).collect() }
    }

    /// Whether the last quotation mark of a word's paragraph before it is an opening one.
    fn is_quoted(&self, word: u32) -> bool {
        let paragraph =
            |word: u32| self.document.sentences[self.document.sentence_of(word)].paragraph;
        let before =
            &self.quotation_marks[..self.quotation_marks.partition_point(|&mark| mark < word)];
        before.last().is_some_and(|&mark| {
            self.document.words[mark as usize].xpos == "``" && paragraph(mark) == paragraph(word)
        })
    }

    /// Whether a phrase would mean at `word` what it means in its own place. "My sister" does not
    /// in another's mouth.
    fn means_the_same(&self, phrase: &Phrase, word: u32) -> bool {
        let form = |word: u32| self.document.words[word as usize].form.to_lowercase();
        let voice = |word: u32| {
            let speaker = &self.document.sentences[self.document.sentence_of(word)].speaker;
            (speaker, self.quotation_marks.partition_point(|&mark| mark < word))
        };
        voice(word) == voice(phrase.head)
            || !phrase.words.clone().any(|it| PARTICIPANTS.contains(&&*form(it)))
    }
}

fn capitalised_like(pronoun: &str, phrase: String) -> String {
    // As in "iPhone" and "eBay".
    let has_own_case = phrase.chars().nth(1).is_some_and(char::is_uppercase);
    if pronoun.chars().all(char::is_uppercase) && !phrase.contains('`') {
        phrase.to_uppercase()
    } else if pronoun.starts_with(char::is_uppercase) && !has_own_case {
        let mut chars = phrase.chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
    } else {
        phrase
    }
}
