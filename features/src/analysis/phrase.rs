//! The properties that a mention has on its own, whatever the other mentions are.

use super::ids::Interner;
use super::properties::Attachment;
use super::tokens::Token;
use super::vocabulary::{
    is_company_suffix, is_demonstrative, is_linking_verb, is_title, joins_name,
};
use super::{Form, Ids, Pronoun, Properties, Role, SemanticType, Span, aliases, meaning};
use crate::lexicon::{self, Lineage};

/// A mention is read no further than this many words from its head, so that nested mentions in
/// a huge sentence take linear time.
const REACH: u32 = 32;

/// The words of a mention that lie within [`REACH`] of its head.
pub(super) struct Phrase<'a> {
    pub words: &'a [Token<'a>],
    pub head: &'a Token<'a>,
    /// The words of the name around the head, if that is a proper noun: *Bank of Ghana*.
    pub name: &'a [Token<'a>],
    pub pronoun: Option<Pronoun>,
    pub conjunction: bool,
    before_head: &'a [Token<'a>],
    span: Span,
}

/// Joins words with spaces.
pub(super) fn spell<'a>(words: impl IntoIterator<Item = &'a Token<'a>>) -> String {
    words.into_iter().map(|token| token.word.as_str()).collect::<Vec<_>>().join(" ")
}

fn is_informative(token: &Token) -> bool {
    !matches!(token.upos, "DET" | "PUNCT") && token.xpos != "POS" && !is_company_suffix(&token.word)
}

impl<'a> Phrase<'a> {
    pub fn new(tokens: &'a [Token<'a>], span: Span) -> Self {
        let start = span.start.max(span.head.saturating_sub(REACH));
        let words = &tokens[start as usize..span.end.min(span.head + REACH + 1) as usize];
        let (before_head, head) =
            (&words[..(span.head - start) as usize], &tokens[span.head as usize]);
        let mut phrase =
            Self { words, head, name: &[], pronoun: None, conjunction: false, before_head, span };
        let conjunction = phrase.dependents().any(|token| token.relation == "conj");
        let modified = phrase.dependents().any(|token| matches!(token.relation, "acl" | "nmod"));
        phrase.conjunction = conjunction;
        // *You and I* and *those who left* are not pronouns, but *we all* is.
        phrase.pronoun = Pronoun::of(&head.word, head.upos)
            .filter(|pronoun| !conjunction && (!modified || pronoun.person() < 3));
        if head.upos == "PROPN" {
            phrase.name = phrase.name_around_head();
        }
        phrase
    }

    pub fn dependents(&self) -> impl Iterator<Item = &'a Token<'a>> {
        self.words.iter().filter(|token| token.parent == Some(self.span.head))
    }

    fn name_around_head(&self) -> &'a [Token<'a>] {
        let in_name = |token: &Token| {
            token.upos == "PROPN"
                || token.relation == "flat"
                || token.is_capitalised() && token.is_content()
        };
        // How many words, going away from the head, lead up to the last word of the name.
        let extent = |words: &mut dyn Iterator<Item = &Token>| {
            let run = words.take_while(|token| in_name(token) || joins_name(&token.word));
            run.zip(1..).filter(|(token, _)| in_name(token)).last().map_or(0, |(_, count)| count)
        };
        let head = self.before_head.len();
        let before = extent(&mut self.before_head.iter().rev());
        &self.words[head - before..=head + extent(&mut self.words[head + 1..].iter())]
    }

    /// The words as they are written, with an ellipsis for those out of reach.
    pub fn label(&self) -> String {
        let cut_before = (self.span.head - self.span.start > REACH).then_some("…");
        let cut_after = (self.span.end - self.span.head > REACH + 1).then_some("…");
        let words = self.words.iter().map(|token| token.form);
        cut_before.into_iter().chain(words).chain(cut_after).collect::<Vec<_>>().join(" ")
    }

    fn form(&self) -> Form {
        let determines = |token: &Token| {
            token.role == Role::Possessor
                || token.relation == "det" && (token.word == "the" || is_demonstrative(&token.word))
        };
        if self.pronoun.is_some() {
            Form::Pronoun
        } else if !self.name.is_empty() {
            Form::Name
        } else if self.dependents().any(determines) {
            Form::Definite
        } else {
            Form::Indefinite
        }
    }

    fn attachment(&self, tokens: &[Token]) -> Attachment {
        let governor = self.head.parent.unwrap_or(self.span.head);
        let (parent, role) = (&tokens[governor as usize], self.head.role);
        let argument = matches!(self.head.relation, "nsubj" | "obj" | "iobj");
        Attachment {
            governor,
            verb_argument: argument && parent.upos == "VERB" && !is_linking_verb(&parent.lemma),
            after_preposition: role == Role::NounModifier && self.head.preposition.is_some(),
            commands_until: if self.head.relation == "nsubj" { parent.clause_end } else { 0 },
        }
    }

    /// The mention's properties, with no relation yet to any other.
    pub fn properties(
        &self,
        index: u32,
        paragraph: u32,
        tokens: &[Token],
        strings: &mut Interner,
    ) -> Properties {
        let (words, head) = (self.words, self.head);
        let synsets = meaning::senses(self);
        let sense = synsets.as_slice().first().copied();
        let semantic_type = meaning::semantic_type(self, sense);
        let (canonical, aliases) = aliases::spellings(self, semantic_type, strings);
        let nouns = words.iter().filter(|token| token.upos == "NOUN");
        let senses = nouns.filter_map(|noun| lexicon::noun_senses(&noun.lemma).next()).chain(sense);
        let informative = || words.iter().filter(|token| is_informative(token));
        let named = !self.name.is_empty();
        let mut lemmas = |words: &[Token], keep: fn(&Token) -> bool| -> Ids {
            words.iter().filter(|token| keep(token)).map(|token| strings.id(&token.lemma)).collect()
        };
        Properties {
            content_words: lemmas(words, |token| token.is_content()),
            premodifiers: lemmas(self.before_head, |token| token.is_content()),
            modifiers: lemmas(words, |token| matches!(token.upos, "ADJ" | "ADV")),
            informative_words: informative().map(|token| strings.id(&token.word)).collect(),
            stop_words: (words.iter())
                .filter(|token| !token.is_content() && token.upos != "PUNCT")
                .map(|token| strings.id(&token.word))
                .collect(),
            name_words: (self.name.iter())
                .filter(|token| !is_title(&token.word) && !joins_name(&token.word))
                .map(|token| strings.id(&token.word))
                .collect(),
            index,
            span: self.span,
            sentence: head.sentence,
            paragraph,
            head_noun: strings.id(&head.lemma),
            text: strings.id(&spell(words.iter().filter(|token| token.xpos != "POS"))),
            informative_text: strings.id(&spell(informative())),
            form: self.form(),
            pronoun: self.pronoun,
            reflexive: self.pronoun.is_some() && head.word.contains("sel"),
            proper_noun: named
                && (words.iter()).all(|token| {
                    !token.is_content() || !token.form.starts_with(char::is_lowercase)
                }),
            contains_proper_name: words.iter().any(|token| token.upos == "PROPN"),
            contains_acronym: words.iter().any(|token| token.is_content() && token.is_acronym()),
            subsumes_number: words.iter().all(|token| {
                token.word.starts_with(|first: char| first.is_ascii_digit())
                    && token.word.chars().all(|digit| matches!(digit, '0'..='9' | '.' | ','))
            }),
            definite: words[0].word == "the",
            demonstrative: is_demonstrative(&words[0].word) && words[0].upos != "SCONJ",
            conjunction: self.conjunction,
            clausal: matches!(head.upos, "VERB" | "AUX")
                || self.dependents().any(|token| token.relation == "cop"),
            embedded: false,
            gender: meaning::gender(self, semantic_type),
            number: meaning::number(self, semantic_type),
            animacy: meaning::animacy(self, semantic_type),
            semantic_type,
            proper_name_type: Some(semantic_type).filter(|kind| {
                use SemanticType::{Location, Organization, Person};
                named && matches!(kind, Person | Organization | Location)
            }),
            role: head.phrase_role,
            head_role: head.role,
            wordnet_class: sense.map(|sense| sense.class()),
            maximal: index,
            apposed_to: None,
            predicate_of: None,
            quantity_of: None,
            voice: 0,
            quoted: false,
            quoted_speaker: None,
            participant: None,
            antecedent: None,
            chain: index,
            attachment: self.attachment(tokens),
            canonical,
            aliases,
            lineage: Lineage::of(sense),
            class_bits: senses.fold(0, |bits, sense| bits | 1 << sense.class().index()),
            synsets,
        }
    }
}
