//! A document's words, tags and trees as hashes. Sparse features read nothing else of it.

use std::ops::{Index, Range};

use corefgym_corpus::Document;
use corefgym_features::lexicon::{first_name_gender, is_speech_verb};
use corefgym_features::{Gender, Ids};

use super::{Lists, hash, mix};
use crate::WordClusters;

/// One word. Its text is in lower case.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub form: u32,
    pub lemma: u32,
    /// The lemma's first five letters, which *govern* shares with *government*.
    pub stem: u32,
    pub suffix: u32,
    pub shape: u32,
    /// The path to its Brown cluster, from the low bit.
    pub cluster: u32,
    pub upos: u32,
    pub xpos: u32,
    pub relation: u32,
    pub parent: Option<u32>,
    pub sentence: u32,
    /// For a noun that is also a first name: the gender of that name.
    pub name_gender: Option<Gender>,
    pub is_speech_verb: bool,
}

impl Token {
    pub fn is_nominal(&self) -> bool {
        [hash("NOUN"), hash("PROPN"), hash("PRON"), hash("NUM")].contains(&self.upos)
    }

    pub fn is_content(&self) -> bool {
        [hash("NOUN"), hash("PROPN"), hash("VERB"), hash("ADJ")].contains(&self.upos)
    }
}

#[derive(Debug)]
pub(crate) struct Words {
    tokens: Vec<Token>,
    children: Lists,
    sentences: Vec<SentenceInfo>,
    /// By turn: the words of its speaker's name, if it has one.
    pub speakers: Vec<Ids>,
    pub has_speakers: bool,
    pub has_paragraphs: bool,
}

#[derive(Debug)]
pub(crate) struct SentenceInfo {
    pub words: Range<u32>,
    /// How many times the speaker has changed before it.
    pub turn: u32,
    pub paragraph: u32,
    pub root: u32,
}

/// Stands in before and after a sentence, and above its root.
const PADDING: Token = Token {
    form: 0,
    lemma: 0,
    stem: 0,
    suffix: 0,
    shape: 0,
    cluster: 0,
    upos: 0,
    xpos: 0,
    relation: 0,
    parent: None,
    sentence: u32::MAX,
    name_gender: None,
    is_speech_verb: false,
};

impl Words {
    /// The document's sentences must cover its words, and its parents must be among them.
    pub fn new(document: &Document, clusters: WordClusters) -> Self {
        let (mut tokens, mut sentences) = (Vec::with_capacity(document.words.len()), Vec::new());
        let (mut turn, mut speakers) = (0, Vec::new());
        for (number, sentence) in (0..).zip(&document.sentences) {
            turn += u32::from(
                number > 0 && sentence.speaker != document.sentences[number as usize - 1].speaker,
            );
            if speakers.len() == turn as usize {
                speakers.push(name_words(sentence.speaker.as_deref().unwrap_or_default()));
            }
            let word = |at: u32| &document.words[at as usize];
            tokens.extend(
                sentence
                    .words
                    .clone()
                    .map(|at| Token { sentence: number, ..token(word(at), clusters) }),
            );
            let root = sentence
                .words
                .clone()
                .find(|&at| word(at).parent.is_none())
                .unwrap_or(sentence.words.start);
            sentences.push(SentenceInfo {
                words: sentence.words.clone(),
                turn,
                paragraph: sentence.paragraph,
                root,
            });
        }

        let arcs = (0..).zip(&tokens).filter_map(|(at, token)| Some((token.parent?, at)));
        let children = Lists::grouped(tokens.len(), arcs);
        let has_speakers = document.sentences.iter().any(|sentence| sentence.speaker.is_some());
        let has_paragraphs = sentences.windows(2).any(|it| it[0].paragraph != it[1].paragraph);
        Self { tokens, children, sentences, speakers, has_speakers, has_paragraphs }
    }

    pub fn len(&self) -> u32 {
        self.tokens.len() as u32
    }

    /// A word's dependents, in order.
    pub fn children(&self, word: u32) -> &[u32] {
        self.children.get(word as usize)
    }

    /// Its first dependent with this relation, among its first 16, so that a huge flat tree stays cheap.
    pub fn child(&self, word: u32, relation: u32) -> Option<u32> {
        self.children(word).iter().take(16).copied().find(|&child| self[child].relation == relation)
    }

    /// The word that is `offset` places from `word` in its sentence.
    pub fn beside(&self, word: u32, offset: i32) -> &Token {
        let other = word.checked_add_signed(offset).and_then(|at| self.tokens.get(at as usize));
        other.filter(|other| other.sentence == self[word].sentence).unwrap_or(&PADDING)
    }

    pub fn or_padding(&self, word: Option<u32>) -> &Token {
        word.map_or(&PADDING, |word| &self[word])
    }

    pub fn sentence(&self, word: u32) -> &SentenceInfo {
        &self.sentences[self[word].sentence as usize]
    }
}

impl Index<u32> for Words {
    type Output = Token;

    #[inline]
    fn index(&self, word: u32) -> &Token {
        &self.tokens[word as usize]
    }
}

/// The hashed words of a speaker's name. Corpora write `Ada Lee`, `Ada_Lee` and `AdaLee`.
fn name_words(speaker: &str) -> Ids {
    let mut spaced = String::new();
    for letter in speaker.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let words = spaced.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.take(6).map(|word| hash(&word.to_lowercase())).collect()
}

fn token(word: &corefgym_corpus::Word, clusters: WordClusters) -> Token {
    let form = word.form.to_lowercase();
    let lemma = if word.lemma.is_empty() { form.clone() } else { word.lemma.to_lowercase() };
    let class = |c: char| {
        u32::from(c.is_uppercase())
            + 2 * u32::from(c.is_lowercase())
            + 3 * u32::from(c.is_numeric())
    };
    let shape =
        word.form.chars().take(2).chain(word.form.chars().next_back()).map(class).fold(0, mix);
    Token {
        form: hash(&form),
        lemma: hash(&lemma),
        stem: hash(&lemma[..lemma.floor_char_boundary(5)]),
        suffix: hash(&lemma[lemma.floor_char_boundary(lemma.len().saturating_sub(3))..]),
        shape,
        cluster: clusters(&word.form).unwrap_or(0),
        upos: hash(&word.upos),
        xpos: hash(&word.xpos),
        relation: hash(&word.deprel),
        parent: word.parent,
        sentence: 0,
        name_gender: matches!(&*word.upos, "NOUN" | "PROPN")
            .then(|| first_name_gender(&form))
            .flatten(),
        is_speech_verb: word.upos == "VERB" && is_speech_verb(&lemma),
    }
}
