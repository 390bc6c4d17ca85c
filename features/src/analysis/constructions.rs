//! The syntactic relations between mentions: nesting, apposition, predication and amounts.

use std::cmp::Reverse;

use super::tokens::Token;
use super::vocabulary::{is_linking_verb, is_naming_verb, is_sum, takes_as};
use super::{Pronoun, Properties, SemanticType, Span};

/// The mentions that each word heads. There can be several: *Ann* also heads *Ann and Bob*.
pub(super) struct Headed(Vec<Option<[(Span, u32); 2]>>);

impl Headed {
    pub fn new(words: usize, mentions: &[Properties]) -> Self {
        let mut headed = vec![None; words];
        let length = |span: Span| span.end - span.start;
        for mention in mentions.iter().filter(|mention| !mention.clausal) {
            let entry = (mention.span, mention.index);
            let [widest, narrowest] = headed[mention.span.head as usize].get_or_insert([entry; 2]);
            if length(mention.span) > length(widest.0) {
                *widest = entry;
            } else if length(mention.span) < length(narrowest.0) {
                *narrowest = entry;
            }
        }
        Self(headed)
    }

    /// The widest noun phrase that `word` heads.
    pub fn widest(&self, word: u32) -> Option<u32> {
        self.0[word as usize].map(|[widest, _]| widest.1)
    }

    /// The noun phrase that `word` heads, and if there is a choice, one without `other`.
    fn apart_from(&self, word: u32, other: u32) -> Option<u32> {
        let [widest, narrowest] = self.0[word as usize]?;
        Some(if widest.0.has_word(other) { narrowest.1 } else { widest.1 })
    }
}

/// Sets `embedded` and `maximal`.
pub(super) fn nest(mentions: &mut [Properties]) {
    let mut order: Vec<_> = mentions.iter().map(|mention| (mention.span, mention.index)).collect();
    order.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let mut outer: Option<(Span, u32)> = None;
    for (span, index) in order {
        let mention = &mut mentions[index as usize];
        match outer {
            Some((around, maximal)) if around.contains(span) => {
                (mention.embedded, mention.maximal) = (true, maximal);
            }
            _ if !mention.clausal => outer = Some((span, index)),
            _ => {}
        }
    }
}

/// The word that `head` is predicated of: *X is Y*, *X became Y*, *call X Y*, *X, known as Y*.
fn subject_of_predicate(tokens: &[Token], head: &Token) -> Option<u32> {
    let preposition = head.preposition.map(|at| tokens[at as usize].word.as_str());
    if head.copula {
        return head.subject.filter(|_| preposition.is_none() && !head.hedged);
    }
    let verb = &tokens[head.parent? as usize];
    let predicates = match (head.relation, preposition) {
        ("xcomp", None) => is_linking_verb(&verb.lemma) || is_naming_verb(&verb.lemma),
        ("obl", Some("as")) => takes_as(&verb.lemma),
        _ => false,
    };
    verb.object.or(verb.subject).filter(|_| predicates && !verb.hedged)
}

/// Sets `apposed_to`, `predicate_of` and `quantity_of`.
pub(super) fn relate(tokens: &[Token], headed: &Headed, mentions: &mut [Properties]) {
    for index in 0..mentions.len() {
        let mention = &mentions[index];
        let Span { start, end, head: at } = mention.span;
        if headed.widest(at) != Some(mention.index) {
            continue;
        }
        let head = &tokens[at as usize];
        let other = |word: Option<u32>| {
            Some(&mentions[headed.apart_from(word.filter(|&word| word != at)?, at)? as usize])
        };
        // *She is five* and *Ada (1815)* tell how old and when, not who.
        let may_be = |other: &&Properties| {
            use SemanticType::{Date, Location, Number, Person};
            !matches!(
                (other.semantic_type, mention.semantic_type),
                (Person | Location, Date | Number)
            )
        };
        let after_comma = start > 0 && tokens[start as usize - 1].word == ",";
        let apposed_to = other(head.parent).filter(may_be).filter(|parent| {
            let closes_parent = after_comma && parent.span.end == end;
            head.relation == "appos" && (!parent.span.has_word(at) || closes_parent)
        });
        let predicate_of = other(subject_of_predicate(tokens, head))
            .filter(|subject| may_be(subject) && !subject.span.has_word(at))
            .filter(|_| mention.pronoun != Some(Pronoun::There));
        let quantity_of = other(head.parent).filter(|parent| {
            head.preposition.is_some_and(|at| tokens[at as usize].word == "of")
                && (head.upos == "NUM" || head.counted)
                && is_sum(&tokens[parent.span.head as usize].lemma)
        });
        let links = [apposed_to, predicate_of, quantity_of].map(|link| link.map(|it| it.index));
        let mention = &mut mentions[index];
        [mention.apposed_to, mention.predicate_of, mention.quantity_of] = links;
    }
}
