//! The whole pipeline, and its stored form.

use std::sync::LazyLock;

use corefgym_common::{FileProblem, Frame, Header};
use corefgym_corpus::{Document, Format, Limit, Sentence, Word};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::easy_first::{EasyFirst, Token};
use crate::error::Error;
use crate::lemmatizer::Lemmatizer;
use crate::lexeme::Lexeme;
use crate::splitter::Splitter;
use crate::structure::Prose;
use crate::tagger::Tagger;
use crate::text::{ParsedText, check_bytes, segment, too_long};
use crate::tokenizer::continues;
use crate::{OtherLanguages, Text, other_language};

/// Raise the version when the layout changes, or any feature: weights are stored by feature hash.
const FILE: Frame =
    Frame { kind: "parser model", magic: b"corefgym parser\n", version: 1, header: Header::Short };
/// CoNLL-U marks its sentences, so a document of one is believed up to this many words.
const LONGEST_LONE_SENTENCE: usize = 250;
/// A longer sentence is parsed in stretches, since a word takes over a kilobyte while it is parsed.
const STRETCH: usize = 10_000;

/// A tokenizer, sentence splitter, tagger, lemmatizer and dependency parser.
///
/// It is `Send + Sync`. Sentences are parsed in parallel on rayon's current pool, and the result
/// does not depend on the number of threads.
#[derive(Clone)]
pub struct Parser(pub(crate) Models);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Models {
    pub splitter: Splitter,
    pub tagger: Tagger,
    pub lemmatizer: Lemmatizer,
    pub easy_first: EasyFirst,
}

impl Parser {
    /// The shipped English model, loaded on first use.
    pub fn english() -> &'static Self {
        static ENGLISH: LazyLock<Parser> = LazyLock::new(|| {
            Parser::from_bytes(corefgym_model_english::PARSER).expect("the shipped model is sound")
        });
        &ENGLISH
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are something else, of another format version, or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let models = FILE.open(bytes).and_then(|(_, body)| FILE.decode(body));
        models.map(Self).map_err(|problem| match problem {
            FileProblem::Foreign { .. } => Error::NotAModel,
            FileProblem::Version { found, supported, .. } => {
                Error::Version { found: found as u8, expected: supported as u8 }
            }
            _ => Error::Damaged,
        })
    }

    /// The model, with its format version and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        FILE.seal(&self.0)
    }

    /// Splits English text into paragraphs, sentences and words, and parses it.
    ///
    /// A blank line ends a paragraph and its sentence. A single line break counts as a space.
    /// Every visible character is in a word, whose form is exactly its slice of the text.
    ///
    /// # Errors
    /// If the text has more bytes or words than their [`Limit`](corefgym_corpus::Limit).
    pub fn parse_text(&self, text: &str) -> Result<ParsedText, Error> {
        check_bytes(text)?;
        let mut parsed = segment(text, &self.0.splitter)
            .map_err(|at| too_long(text, Limit::DocumentWords, at))?;
        self.parse_sentences(&mut parsed.document);
        Ok(parsed)
    }

    /// Like [`parse_text`](Self::parse_text), but reads the text's structure too.
    ///
    /// Markdown's markers and code blocks give no words, and nor do the times in a transcript.
    /// Words that are hyphenated across lines are joined. Each sentence gets its speaker and its
    /// [`Role`](crate::Role).
    ///
    /// # Errors
    /// If the text is past a limit or clearly not English, or what is given with it does not fit.
    pub fn parse(&self, text: &Text) -> Result<ParsedText, Error> {
        check_bytes(text.content)?;
        text.check()?;
        let prose = text.words.is_none().then(|| Prose::of(text));
        if text.other_languages != OtherLanguages::Read
            && let Some(language) =
                other_language(prose.as_ref().map_or(text.content, |it| &it.text))
        {
            let skips = text.other_languages == OtherLanguages::Skip;
            return skips.then(ParsedText::default).ok_or(Error::NotEnglish { language });
        }
        let mut parsed = match &prose {
            Some(prose) => self.parse_prose(prose, text.content)?,
            None => self.parse_words(text)?,
        };
        text.add_mentions(&mut parsed)?;
        Ok(parsed)
    }

    fn parse_prose(&self, prose: &Prose, original: &str) -> Result<ParsedText, Error> {
        let mut parsed = segment(&prose.text, &self.0.splitter)
            .map_err(|at| too_long(original, Limit::DocumentWords, prose.original(at)))?;
        prose.restore_structure(&mut parsed);
        self.parse_sentences(&mut parsed.document);
        prose.restore_code(&mut parsed, original);
        Ok(parsed)
    }

    fn parse_words(&self, text: &Text) -> Result<ParsedText, Error> {
        let (words, limit) = (text.words.as_deref().unwrap_or_default(), Limit::DocumentWords);
        if let Some(word) = words.get(limit.most()) {
            return Err(too_long(text.content, limit, word.start));
        }
        let mut parsed = text.with_words(words, &text.sentence_starts);
        if text.sentence_starts.is_empty() && !words.is_empty() {
            text.add_mentions(&mut parsed)?;
            parsed = text.with_words(words, &self.sentence_starts(&parsed.document));
        }
        self.parse_sentences(&mut parsed.document);
        Ok(parsed)
    }

    /// Replaces a document's lemmas, tags and trees, from its word forms alone.
    ///
    /// Words and mentions stay, and each mention's head is found again. FEATS and DEPS, which would
    /// describe the old analysis, are cleared. A document without sentence breaks gets them, never
    /// inside a mention or a multiword token; one sentence of CoNLL-U is taken as it is, up to 250
    /// words.
    pub fn annotate(&self, document: &mut Document) {
        let is_conllu = document.origin.as_ref().is_some_and(|it| it.format == Format::Conllu);
        let believed = is_conllu && document.words.len() <= LONGEST_LONE_SENTENCE;
        if document.sentences.len() <= usize::from(!believed) && !document.words.is_empty() {
            self.add_breaks(document);
        }
        self.parse_sentences(document);
        document.recompute_heads();
    }

    /// The first word of each sentence. None is inside a mention or a multiword token.
    fn sentence_starts(&self, document: &Document) -> Vec<usize> {
        // For each word, the furthest end of the spans that start there; then, of those up to there.
        let mut reach = vec![0; document.words.len() + 1];
        let mentions = document.mentions.iter().map(|mention| {
            let mut pieces = mention.pieces().flat_map(|it| [*it.start(), *it.end()]);
            // An empty node could fall on either side of a break, so keep both its neighbours.
            let margin = u32::from(pieces.any(|node| node.empty_index().is_some()));
            mention.start.saturating_sub(margin)..mention.end + margin
        });
        for span in mentions.chain(document.multiword_tokens.iter().map(|it| it.words.clone())) {
            reach[span.start as usize] = reach[span.start as usize].max(span.end as usize);
        }
        (1..reach.len()).for_each(|at| reach[at] = reach[at].max(reach[at - 1]));

        let form = |at: usize| &*document.words[at].form;
        let may_start = |at: usize| reach[at - 1] <= at && !continues(form(at - 1), form(at));
        self.0.splitter.starts(&lexemes(&document.words), may_start)
    }

    fn add_breaks(&self, document: &mut Document) {
        let starts = self.sentence_starts(document);
        if starts.len() == document.sentences.len() {
            return;
        }
        let ends = starts.iter().skip(1).copied().chain([document.words.len()]);
        let whole =
            Sentence { comments: String::new(), ..document.sentences.pop().unwrap_or_default() };
        let sentence = |(&start, end): (&usize, usize)| Sentence {
            words: start as u32..end as u32,
            ..whole.clone()
        };
        document.sentences = starts.iter().zip(ends).map(sentence).collect();
        document.empty_nodes.iter_mut().for_each(|node| node.word.deps.clear());
    }

    fn parse_sentences(&self, document: &mut Document) {
        let mut rest = &mut document.words[..];
        let take = |sentence: &Sentence| {
            Some((sentence.words.start, rest.split_off_mut(..sentence.words.len())?))
        };
        let sentences: Vec<_> = document.sentences.iter().map_while(take).collect();
        sentences.into_par_iter().for_each(|(start, words)| self.parse_sentence(start, words));
    }

    /// The roots of any later stretches depend on that of the first.
    fn parse_sentence(&self, start: u32, words: &mut [Word]) {
        if words.len() <= STRETCH {
            return self.parse_stretch(start, words);
        }
        let stretches = words.par_chunks_mut(STRETCH).enumerate();
        stretches.for_each(|(at, words)| self.parse_stretch(start + (at * STRETCH) as u32, words));
        let mut roots = (start..).zip(words).filter(|(_, word)| word.parent.is_none());
        let first = roots.next().map(|(index, _)| index);
        roots.for_each(|(_, word)| (word.parent, word.deprel) = (first, "dep".into()));
    }

    fn parse_stretch(&self, start: u32, words: &mut [Word]) {
        let Models { tagger, lemmatizer, easy_first, .. } = &self.0;
        let lexemes = lexemes(words);
        let tokens = Token::all(&lexemes, &tagger.tag(&lexemes), &tagger.tags);
        for ((word, token), arc) in words.iter_mut().zip(&tokens).zip(easy_first.parse(&tokens)) {
            let tag = &tagger.tags[token.tag_number];
            *word = Word {
                form: std::mem::take(&mut word.form),
                misc: std::mem::take(&mut word.misc),
                upos: tag.upos.as_str().into(),
                xpos: tag.xpos.as_str().into(),
                parent: arc.map(|(head, _)| start + head as u32),
                deprel: arc
                    .map_or("root", |(_, relation)| &easy_first.relations[relation].name)
                    .into(),
                ..Word::default()
            };
            word.lemma = lemmatizer.lemma(word).into();
        }
    }
}

impl std::fmt::Debug for Parser {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parser").finish_non_exhaustive()
    }
}

fn lexemes(words: &[Word]) -> Vec<Lexeme> {
    Lexeme::all(words.iter().map(|word| &*word.form))
}
