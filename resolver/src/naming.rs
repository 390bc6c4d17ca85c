//! The name that an entity goes by, in every format and in rewriting.

use std::collections::HashMap;
use std::ops::Range;

use corefgym_corpus::{Document, Word};
use corefgym_syntax::Role;

use crate::{EntityType, Resolution, Span};

/// A phrase of more words than this is used only if the entity has no shorter one.
const LONG: usize = 8;
/// A proper name counts as this many uses of a common noun.
const NAME_WEIGHT: f32 = 10.0;
/// "Every student lost their key" does not say that every student lost every student's key.
const QUANTIFIERS: [&str; 12] = [
    "all", "any", "each", "either", "every", "most", "neither", "no", "such", "what", "whatever",
    "which",
];
/// Nouns that serve as names without an article.
const KIN: [&str; 10] =
    ["dad", "daddy", "father", "grandma", "grandpa", "mama", "mom", "mother", "mum", "papa"];

/// The mentions of one entity, each as its words and its confidence.
pub(crate) struct Entity {
    pub mentions: Vec<(Range<u32>, f32)>,
    pub kind: Option<EntityType>,
}

/// The core of a mention that has a noun or a name for its head.
pub(crate) struct Phrase {
    pub words: Range<u32>,
    pub head: u32,
    /// Its first word as it would stand inside a sentence, about an entity that is now known.
    opening: String,
    is_name: bool,
    /// Whether it can refer to its entity again. A predicate or a term of address cannot.
    pub can_refer: bool,
    /// Whether it is the whole of a heading.
    pub is_title: bool,
}

impl Resolution<'_> {
    /// For each of the [clusters](Self::clusters), the name that it mostly goes by: its most
    /// frequent proper name, or else noun phrase, or else its first mention.
    pub fn names(&self) -> Vec<String> {
        self.entities().iter().map(|entity| entity.name(&self.document)).collect()
    }

    pub(crate) fn entities(&self) -> Vec<Entity> {
        let mention = |span: &Span| (self.document.mentions[span.mention].span(), span.confidence);
        let entity = |(index, spans): (usize, &Vec<Span>)| Entity {
            mentions: spans.iter().map(mention).collect(),
            kind: self.types.get(index).copied().flatten(),
        };
        self.clusters.iter().enumerate().map(entity).collect()
    }
}

impl Entity {
    pub fn name(&self, document: &Document) -> String {
        let first = || self.mentions.iter().map(|it| it.0.clone()).min_by_key(|it| it.start);
        match self.phrase(document) {
            Some(phrase) => phrase.spell(document, |_| None),
            None => document.text(first().unwrap_or_default()),
        }
    }

    /// The most frequent wording of the most frequent head, where a doubtful mention counts less.
    pub fn phrase(&self, document: &Document) -> Option<Phrase> {
        let is_gendered = self.mentions.iter().any(|(words, _)| {
            let form = document.words[words.start as usize].form.to_lowercase();
            words.len() == 1 && ["he", "him", "his", "she", "her"].contains(&&*form)
        });
        let is_party = matches!(self.kind, Some(EntityType::Person | EntityType::Organization));
        let (mut heads, mut wordings) = (HashMap::new(), HashMap::new());
        let mut phrases = Vec::new();
        for (words, confidence) in &self.mentions {
            let Some(mut phrase) = Phrase::of(document, words.clone()) else { continue };
            phrase.opening = phrase.opening(document, is_gendered, is_party);
            let weight = confidence * if phrase.is_name { NAME_WEIGHT } else { 1.0 };
            let (head, wording) = (phrase.key(document), phrase.spell(document, |_| None));
            *heads.entry(head.clone()).or_insert(0.0) += weight;
            // Whole counts, so that the first of two wordings that are each used once wins.
            *wordings.entry(wording.clone()).or_insert(0) += 1;
            phrases.push((phrase, head, wording));
        }
        let rank = |(it, head, wording): &(Phrase, String, String)| {
            let uses = ((heads[head] * 100.0) as u64, wordings[wording]);
            let is_fit = (it.can_refer, !it.is_title, it.words.len() <= LONG);
            (is_fit, uses, std::cmp::Reverse(it.words.start))
        };
        phrases.into_iter().max_by_key(rank).map(|it| it.0)
    }
}

impl Phrase {
    /// A mention without the clauses, asides and possessive ending after its head.
    fn of(document: &Document, words: Range<u32>) -> Option<Self> {
        let word = |index: u32| &document.words[index as usize];
        let head = document.head_of(words.clone());
        let sentence = &document.sentences[document.sentence_of(head)];
        let role = Role::of(sentence);
        if role == Role::Speaker {
            let opening = String::new();
            return Some(Self {
                words,
                head,
                opening,
                is_name: true,
                can_refer: true,
                is_title: false,
            });
        }
        let is_name = word(head).upos == "PROPN";
        if !is_name && word(head).upos != "NOUN" {
            return None;
        }

        let is_aside = |index: u32| {
            let ancestors = std::iter::successors(Some(index), |&index| word(index).parent);
            ancestors.take_while(|index| (head + 1..words.end).contains(index)).any(|index| {
                let relation = word(index).deprel.split(':').next();
                matches!(relation, Some("acl" | "advcl" | "appos" | "parataxis"))
                    || word(index).form == "("
            })
        };
        let mut end = (head + 1..words.end).find(|&index| is_aside(index)).unwrap_or(words.end);
        let dangles =
            |word: &Word| word.xpos == "POS" || [",", ":", ".", "``"].contains(&&*word.xpos);
        while end > head + 1 && dangles(word(end - 1)) {
            end -= 1;
        }

        // "She is a doctor" must not become "The doctor is a doctor".
        let is_predicate = (words.start.saturating_sub(3)..words.start)
            .any(|index| word(index).deprel == "cop" && word(index).parent == Some(head));
        let is_quantified = QUANTIFIERS.contains(&&*word(words.start).form.to_lowercase());
        let can_refer =
            is_name || !(is_predicate || is_quantified || word(head).deprel == "vocative");
        let is_title = role == Role::Heading && sentence.words == words;
        Some(Self {
            words: words.start..end,
            head,
            opening: String::new(),
            is_name,
            can_refer,
            is_title,
        })
    }

    /// What the wordings of one name share: its last word, as in "Mr. Darcy" and "Darcy".
    fn key(&self, document: &Document) -> String {
        let continues = |word: &&Word| self.is_name && word.deprel.starts_with("flat");
        let rest = &document.words[self.head as usize + 1..self.words.end as usize];
        let last = rest.iter().take_while(continues).last();
        last.unwrap_or(&document.words[self.head as usize]).form.to_lowercase().into()
    }

    fn opening(&self, document: &Document, is_gendered: bool, is_party: bool) -> String {
        let first = self.words.start;
        let Word { form, lemma, upos, xpos, .. } = &document.words[first as usize];
        let start = document.sentences[document.sentence_of(first)].words.start;
        let opens_sentence = start == first || document.words[first as usize - 1].upos == "PUNCT";
        let is_bare_noun = self.words.len() == 1 && xpos == "NN";
        // A bare noun for a party serves as its name, as "Tenant" does in a contract.
        let keeps_capital = upos == "PROPN"
            || self.is_name && self.words.len() == 1
            || is_bare_noun && (is_gendered || is_party)
            || lemma.starts_with(char::is_uppercase)
            || form.chars().skip(1).any(char::is_uppercase);
        let lowercase = form.to_lowercase();
        let own = if opens_sentence && !keeps_capital { &lowercase } else { form };
        // In a text without capitals, a bare noun for a person is more likely a name.
        let has_capitals = !document.words[start as usize].form.starts_with(char::is_lowercase);
        let lacks_article = is_bare_noun && is_gendered && has_capitals && *own == lowercase;
        match lowercase.as_str() {
            _ if self.is_name || !self.can_refer => own.to_string(),
            "a" | "an" | "some" if upos == "DET" => "the".into(),
            "another" if first < self.head => "the other".into(),
            "many" | "several" | "few" if first < self.head => format!("the {own}"),
            _ if document.words[first as usize].deprel == "nummod" => format!("the {own}"),
            noun if lacks_article && !KIN.contains(&noun) => format!("the {own}"),
            _ => own.to_string(),
        }
    }

    /// The phrase on one line and without markup, with any words that `replace` gives for its own.
    pub fn spell(&self, document: &Document, replace: impl Fn(u32) -> Option<String>) -> String {
        let form = |word: u32| &document.words[word as usize].form;
        let mut out = String::new();
        for word in self.words.clone() {
            let is_first = word == self.words.start;
            if !is_first
                && document.text(word - 1..word + 1).len() > form(word - 1).len() + form(word).len()
            {
                out.push(' ');
            }
            match replace(word) {
                Some(replacement) => out += &replacement,
                None if is_first => out += &self.opening,
                None => out += form(word),
            }
        }
        out
    }
}
