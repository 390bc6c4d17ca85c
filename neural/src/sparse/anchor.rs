//! The detector's features: of a word that may head a mention (an *anchor*), and of the words at
//! which that mention may start or end (its *edges*).

use std::sync::Arc;

use corefgym_corpus::{Document, Mention, Word};
use corefgym_features::lexicon::{first_name_gender, noun_senses};
use hashbrown::HashMap;

use super::grammar::looks_pleonastic;
use super::mention::head_features;
use super::{Lists, Token, Words, bucket, feature, hash};
use crate::WordClusters;

/// How far a mention may reach before and after its head.
const REACH_BEFORE: u32 = 16;
const REACH_AFTER: u32 = 64;

/// A word as the head of a phrase. A first conjunct heads two: itself, and the coordination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Anchor {
    pub head: u32,
    pub coordinates: bool,
}

impl Words {
    /// The anchor of a mention that ends before word `end`.
    pub fn anchor_of(&self, head: u32, end: u32) -> Anchor {
        let conjunct = self.child(head, hash("conj"));
        Anchor { head, coordinates: conjunct.is_some_and(|it| head < it && it < end) }
    }

    /// The [key word](Self::key_word) of each mention.
    pub fn key_words(&self, mentions: &[Mention]) -> Vec<u32> {
        mentions.iter().map(|it| self.key_word(self.anchor_of(it.head, it.end))).collect()
    }

    /// The word whose vector stands for an anchor: its head, or what joins its conjuncts.
    pub fn key_word(&self, Anchor { head, coordinates }: Anchor) -> u32 {
        let joiner = |relation| {
            let mut conjuncts =
                self.children(head).iter().filter(|&&it| self[it].relation == hash("conj"));
            conjuncts.find_map(|&conjunct| self.child(conjunct, relation))
        };
        coordinates
            .then(|| joiner(hash("cc")).or_else(|| joiner(hash("punct"))))
            .flatten()
            .unwrap_or(head)
    }
}

/// A document's words, with the extent of the phrase that each one heads.
pub(crate) struct Phrases {
    pub words: Arc<Words>,
    /// First and last words, leaving out punctuation at the edges.
    extents: Vec<[u32; 2]>,
    /// By word: the highest phrase that starts there, and that ends there.
    tops: Vec<[Option<u32>; 2]>,
    /// By word: how often its stem occurs before it, and after it.
    uses: Vec<[u32; 2]>,
    /// The features of each distinct noun's senses, and by word, which of those lists is its own.
    senses: Lists,
    sense_lists: Vec<Option<u32>>,
}

impl Phrases {
    pub fn new(document: &Document, clusters: WordClusters) -> Self {
        let words = Arc::new(Words::new(document, clusters));
        let mut order: Vec<u32> =
            (0..words.len()).filter(|&word| words[word].parent.is_none()).collect();
        let mut next = 0;
        while let Some(&word) = order.get(next) {
            order.extend(words.children(word));
            next += 1;
        }
        let mut extents: Vec<_> = (0..words.len()).map(|word| [word; 2]).collect();
        let mut tops = vec![[None; 2]; extents.len()];
        for &word in order.iter().rev().filter(|&&word| words[word].upos != hash("PUNCT")) {
            let [first, last] = extents[word as usize];
            (tops[first as usize][0], tops[last as usize][1]) = (Some(word), Some(word));
            if let Some(parent) = words[word].parent {
                let extent = &mut extents[parent as usize];
                *extent = [extent[0].min(first), extent[1].max(last)];
            }
        }

        let mut counts = HashMap::<u32, u32>::new();
        let before: Vec<u32> = (0..words.len())
            .map(|word| *counts.entry(words[word].stem).and_modify(|it| *it += 1).or_default())
            .collect();
        let uses = (0..)
            .zip(before)
            .map(|(word, before)| [before, counts[&words[word].stem] - before])
            .collect();

        let (mut senses, mut nouns) = (Lists::default(), HashMap::new());
        let mut sense_lists = vec![None; extents.len()];
        for (word, list) in document.words.iter().zip(&mut sense_lists) {
            if matches!(&*word.upos, "NOUN" | "PROPN") {
                *list =
                    Some(*nouns.entry((&word.lemma, word.upos == "PROPN")).or_insert_with(|| {
                        sense_features(word, &mut senses.items);
                        senses.close();
                        senses.len() as u32 - 1
                    }));
            }
        }
        Self { words, extents, tops, uses, senses, sense_lists }
    }

    /// The anchors of some words. Function words never head a mention.
    pub fn anchors(&self, words: std::ops::Range<u32>) -> impl Iterator<Item = Anchor> {
        let tags = [hash("PUNCT"), hash("CCONJ"), hash("SCONJ"), hash("ADP"), hash("PART")];
        let relations = [hash("aux"), hash("aux:pass"), hash("cop")];
        let may_head = move |&word: &u32| {
            let Token { upos, relation, lemma, .. } = self.words[word];
            let is_article = relation == hash("det") && [hash("a"), hash("the")].contains(&lemma);
            !(tags.contains(&upos) || relations.contains(&relation) || is_article)
        };
        words.filter(may_head).flat_map(|head| {
            let kinds = 1 + usize::from(self.words.child(head, hash("conj")).is_some());
            [false, true]
                .into_iter()
                .take(kinds)
                .map(move |coordinates| Anchor { head, coordinates })
        })
    }

    /// The words at which an anchor's mention may start (side 0) or end (side 1).
    pub fn edges(&self, Anchor { head, .. }: Anchor, side: usize) -> impl Iterator<Item = u32> {
        let (sentence, extent) = (&self.words.sentence(head).words, self.extents[head as usize]);
        // A little beyond the phrase too, in case the parser cut it short.
        let range = match side {
            0 => {
                extent[0]
                    .saturating_sub(3)
                    .max(head.saturating_sub(REACH_BEFORE))
                    .max(sentence.start)..head + 1
            }
            _ => head..(extent[1] + 12).min(head + REACH_AFTER).min(sentence.end),
        };
        let brackets = [[hash("-LRB-"), hash("``")], [hash("-RRB-"), hash("''")]][side];
        let opens = [hash("ADP"), hash("DET"), hash("CCONJ")];
        range.filter(move |&word| {
            let is_phrase_edge = self.tops[word as usize][side].is_some()
                && (side == 0 || !opens.contains(&self.words[word].upos));
            is_phrase_edge || word.abs_diff(head) <= 1 || brackets.contains(&self.words[word].xpos)
        })
    }

    pub fn anchor_features(&self, Anchor { head, coordinates }: Anchor, out: &mut Vec<u32>) {
        let (words, token) = (&self.words, &self.words[head]);
        let (governor, [before, after]) =
            (words.or_padding(token.parent), self.uses[head as usize]);
        let [first, last] = self.extents[head as usize];
        head_features(words, head, out);
        if let Some(list) = self.sense_lists[head as usize] {
            out.extend_from_slice(self.senses.get(list as usize));
        }
        out.extend([
            feature!("anchor", coordinates, token.upos, token.relation),
            feature!("head form", token.form),
            feature!("attachment", token.xpos, token.relation, governor.xpos),
            feature!("uses", token.upos, bucket(before).min(4), bucket(after).min(4)),
            feature!("first", words[first].form),
            feature!("length", bucket(last - first)),
            feature!("determiner", words.or_padding(words.child(head, hash("det"))).form),
            feature!("before", words.beside(head, -1).form),
            feature!("after", words.beside(head, 1).form),
            feature!("tags before", words.beside(head, -2).upos, words.beside(head, -1).xpos),
            feature!("tags after", words.beside(head, 1).xpos, words.beside(head, 2).upos),
            feature!(
                "shapes",
                words.beside(head, -1).shape,
                token.shape,
                words.beside(head, 1).shape
            ),
        ]);
        out.extend(looks_pleonastic(words, head).then_some(feature!("pleonastic")));
        out.extend(token.name_gender.map(|_| feature!("first name", token.upos)));
        out.push(feature!("document length", bucket(words.len() / 16), token.upos == hash("PRON")));
        // A clause is a mention only if something refers back to it, and that usually comes soon.
        if !token.is_nominal() {
            let next = last + 1..words.len().min(last + 12);
            let pointer = next
                .map(|word| &words[word])
                .find(|it| [hash("this"), hash("that"), hash("it")].contains(&it.lemma));
            out.push(
                pointer.map_or(feature!("no pointer"), |it| feature!("pointer", it.lemma, it.upos)),
            );
        }
    }

    /// The features of `edge` as the first (side 0) or last (side 1) word of an anchor's mention.
    pub fn edge_features(
        &self,
        Anchor { head, coordinates }: Anchor,
        side: usize,
        edge: u32,
        out: &mut Vec<u32>,
    ) {
        let (words, extent) = (&self.words, self.extents[head as usize]);
        let outward = if side == 0 { -1 } else { 1 };
        let (inner, outer) = (&words[edge], words.beside(edge, outward));
        let is_within = |word: u32| (extent[0]..=extent[1]).contains(&word);
        // The head's dependent that holds a word, and whether the word is that one's own edge.
        let branch = |word: u32| {
            let mut path = std::iter::successors(Some(word), |&word| words[word].parent).take(12);
            let child = path.find(|&word| words[word].parent == Some(head));
            child.map_or((0, false), |child| {
                (words[child].relation, self.extents[child as usize][side] == word)
            })
        };
        let beyond = (1..4)
            .filter_map(|step| edge.checked_add_signed(step * outward))
            .find(|&word| word < words.len() && words[word].upos != hash("PUNCT"));
        let (taken, left_out) = (branch(edge), beyond.map_or(0, |word| branch(word).0));
        let next_phrase = beyond.and_then(|word| self.tops[word as usize][1 - side]);
        let spanned = edge.min(head)..=edge.max(head);
        let count =
            |xpos: u32| spanned.clone().filter(|&word| words[word].xpos == xpos).count() as i32;
        let conjunct_inside =
            words.child(head, hash("conj")).is_some_and(|conjunct| spanned.contains(&conjunct));
        out.extend([
            feature!("edge distance", side, bucket(edge.abs_diff(head))),
            feature!(
                "edge place",
                side,
                edge == extent[side],
                is_within(edge),
                beyond.is_some_and(is_within),
                coordinates,
                conjunct_inside
            ),
            feature!("edge branch", side, taken.0, taken.1),
            feature!(
                "edge leaves out",
                side,
                left_out,
                taken.1 || edge == head,
                outer.upos == hash("PUNCT")
            ),
            feature!("edge next phrase", side, words.or_padding(next_phrase).relation),
            feature!("edge word", side, inner.form),
            feature!("edge tag", side, inner.xpos, inner.relation),
            feature!("outer word", side, outer.form),
            feature!("outer tags", side, outer.xpos, words.beside(edge, 2 * outward).upos),
            feature!("edge shapes", side, inner.shape, outer.shape),
            feature!(
                "edge encloses",
                side,
                count(hash(",")).min(2),
                (count(hash("-LRB-")) - count(hash("-RRB-"))).signum(),
                (count(hash("``")) - count(hash("''"))).signum()
            ),
        ]);
    }
}

fn sense_features(word: &Word, out: &mut Vec<u32>) {
    let lemma = word.lemma.to_lowercase();
    let senses: Vec<_> = noun_senses(&lemma).take(3).collect();
    let ancestors = senses.first().into_iter().flat_map(|sense| sense.ancestors().skip(1));
    let classes = senses.iter().skip(1).map(|sense| feature!("other class", sense.class().index()));
    let known = feature!(
        "known as",
        senses.is_empty(),
        first_name_gender(&lemma).is_some(),
        word.upos == "PROPN"
    );
    out.extend(ancestors.map(|ancestor| feature!("ancestor", u32::from(ancestor))));
    out.extend(classes.chain([known]));
}
