//! What is known of one mention.

use corefgym_corpus::Mention;

use super::{Animacy, Form, Gender, Ids, Number, Participant, Pronoun, Role, SemanticType};
use crate::lexicon::{Lineage, Synset, WordNetClass};

/// Where a mention lies, in words from the start of its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// Its first word.
    pub start: u32,
    /// One past its last word.
    pub end: u32,
    /// Its syntactic head.
    pub head: u32,
}

impl From<&Mention> for Span {
    fn from(mention: &Mention) -> Self {
        Self { start: mention.start, end: mention.end, head: mention.head }
    }
}

impl Span {
    /// Whether every word of `other` is in this span.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.start <= other.start) & (other.end <= self.end)
    }

    pub(super) fn has_word(self, word: u32) -> bool {
        (self.start..self.end).contains(&word)
    }
}

/// The properties of a mention: the paper's 25, named in `code`, and what the rules add.
///
/// Words are lower-cased, and are ids that [`Analysis::string`](crate::Analysis::string) spells
/// out. Other mentions are indices into [`Analysis::mentions`](crate::Analysis::mentions).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Properties {
    /// The mention's own index.
    pub index: u32,
    /// Its words and head.
    pub span: Span,
    /// `SentNum`: its sentence, from 0.
    pub sentence: u32,
    /// `ParNum`: its paragraph.
    pub paragraph: u32,
    /// `HeadNoun`: the lemma of its head.
    pub head_noun: u32,
    /// Its whole text, as one id.
    pub text: u32,
    /// Its informative words, as one id.
    pub informative_text: u32,

    /// Name, pronoun, definite or indefinite.
    pub form: Form,
    /// `Pronoun`: which pronoun it is, if any.
    pub pronoun: Option<Pronoun>,
    /// Whether it is a pronoun in *-self* or *-selves*.
    pub reflexive: bool,
    /// `ProperNoun`: whether its head is a proper noun, and no content word is in lower case.
    pub proper_noun: bool,
    /// `ContainsProperName`: whether any of its words is a proper noun.
    pub contains_proper_name: bool,
    /// `ContainsAcronym`: whether any of its words is two to six capitals, with or without dots.
    pub contains_acronym: bool,
    /// `SubsumesNumber`: whether it is written as a number, in digits.
    pub subsumes_number: bool,
    /// `Definite`: whether it starts with *the*.
    pub definite: bool,
    /// Whether it starts with *this*, *that*, *these* or *those*.
    pub demonstrative: bool,
    /// `Conjunction`: whether it is a coordination, such as *Ann and Bob*.
    pub conjunction: bool,
    /// Whether its head is a verb, so that it is a clause and no noun phrase.
    pub clausal: bool,
    /// `Embedded`: whether it lies inside another mention that is a noun phrase.
    pub embedded: bool,
    /// `Gender`.
    pub gender: Gender,
    /// `Number`.
    pub number: Number,
    /// `Animacy`.
    pub animacy: Animacy,
    /// `NPSemanticType`.
    pub semantic_type: SemanticType,
    /// `ProperNameType`: person, organisation or location, if it is the name of one.
    pub proper_name_type: Option<SemanticType>,
    /// `GramRole`: the role of the phrase. A conjunct has the role of its coordination, and an
    /// appositive that of the phrase that it follows.
    pub role: Role,
    /// `AllGramRole`: the role of the head word itself.
    pub head_role: Role,
    /// The WordNet class of its first sense.
    pub wordnet_class: Option<WordNetClass>,

    /// The widest noun phrase that contains it, or itself.
    pub maximal: u32,
    /// The mention that it stands in apposition to.
    pub apposed_to: Option<u32>,
    /// The subject that it is predicated of.
    pub predicate_of: Option<u32>,
    /// The mention whose amount it gives: *a loss* for *$5* in *a loss of $5*.
    pub quantity_of: Option<u32>,
    /// The voice that utters it: the narrator's, a speaker's, or the source of its quotation.
    pub voice: u32,
    /// Whether it is inside quotation marks.
    pub quoted: bool,
    /// The mention that its quotation is attributed to.
    pub quoted_speaker: Option<u32>,
    /// Whom it stands for, if it is *I*, *you* or *we*.
    pub participant: Option<Participant>,
    /// The mention that the rule-based pronoun resolver links it to.
    pub antecedent: Option<u32>,
    /// The first mention of its chain of such links.
    pub chain: u32,

    pub(crate) attachment: Attachment,
    /// Its name, date or amount in a standard spelling, and a name's WordNet sense.
    pub(crate) canonical: Ids,
    /// Every canonical spelling that may stand for it.
    pub(crate) aliases: Ids,
    pub(crate) lineage: Lineage,
    pub(super) class_bits: u32,

    /// `SoonWords`: the lemmas of its content words.
    pub content_words: Ids,
    /// `InfWords`: its words without determiners, possessive endings, punctuation and company
    /// suffixes.
    pub informative_words: Ids,
    /// `Stopword`: its function words.
    pub stop_words: Ids,
    /// `Modifier`: the lemmas of its adjectives and adverbs.
    pub modifiers: Ids,
    /// The lemmas of the content words before its head.
    pub premodifiers: Ids,
    /// The words of its name, without titles.
    pub name_words: Ids,
    /// `Synsets`: the WordNet senses of its name or else its head, the most frequent first.
    pub synsets: Ids<Synset>,
}

/// Where a mention hangs in its tree, as far as the syntactic constraints need it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Attachment {
    /// The parent of its head; the head itself at the root.
    pub governor: u32,
    /// Whether it is a subject or object of a verb that is no copula.
    pub verb_argument: bool,
    /// Whether it is the object of a noun's preposition.
    pub after_preposition: bool,
    /// One past the last word that it c-commands as a subject; otherwise 0.
    pub commands_until: u32,
}

impl Properties {
    /// `ProperName`: whether it is the name of a person, an organisation or a location.
    #[inline]
    pub fn proper_name(&self) -> bool {
        self.proper_name_type.is_some()
    }

    /// `WNSemClass`: the names of the WordNet classes of its nouns' first senses.
    pub fn wordnet_classes(&self) -> impl Iterator<Item = &'static str> {
        let classes = WordNetClass::NAMES.into_iter().enumerate();
        classes.filter(|(index, _)| self.class_bits >> index & 1 == 1).map(|(_, name)| name)
    }

    /// Whether it is a pronoun.
    #[inline]
    pub fn is_pronoun(&self) -> bool {
        self.pronoun.is_some()
    }

    /// Whether it is a subject.
    #[inline]
    pub fn is_subject(&self) -> bool {
        self.role == Role::Subject
    }
}
