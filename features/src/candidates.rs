//! Which pairs of mentions an instance offers for merging.

use corefgym_env::{Candidates, Pair};
use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::lexicon::Synset;
use crate::relations::may_agree;
use crate::{Analysis, Participant, Pronoun, Properties};

/// How many mentions back the search for compatible ones goes, for each that it should find.
const LOOK_BACK: usize = 20;
/// How many of a mention's content words are matched.
const WORDS: usize = 8;

/// The rule that proposes candidate pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CandidateRule {
    /// Every pair, as in the paper.
    #[default]
    All,
    /// A bounded number of earlier mentions for each mention. The schema gains a last column,
    /// `Edges`: the number of candidate pairs between two clusters.
    Sparse(SparseRule),
}

/// The earlier mentions that a mention is paired with. Its appositive, predicate and pronoun
/// links are always among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SparseRule {
    /// This many nearest mentions.
    pub nearest: u16,
    /// This many nearest that do not clash with it in gender, number or animacy.
    pub compatible: u16,
    /// For its head, its text, each content word and alias, its first WordNet sense, pronoun
    /// family, participant and rule-based chain: this many nearest that share it, and the first.
    pub matches: u16,
}

impl Default for SparseRule {
    fn default() -> Self {
        Self { nearest: 20, compatible: 10, matches: 4 }
    }
}

/// Something that mentions can share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Head(u32),
    Text(u32),
    Word(u32),
    Alias(u32),
    Sense(Synset),
    Pronoun(Pronoun),
    Participant(Participant),
    Chain(u32),
}

fn keys(mention: &Properties) -> impl Iterator<Item = Key> {
    [Key::Head(mention.head_noun), Key::Text(mention.informative_text), Key::Chain(mention.chain)]
        .into_iter()
        .chain(mention.content_words.as_slice().iter().take(WORDS).map(|&word| Key::Word(word)))
        .chain(mention.aliases.as_slice().iter().map(|&alias| Key::Alias(alias)))
        .chain(mention.synsets.as_slice().first().map(|&sense| Key::Sense(sense)))
        .chain(mention.pronoun.map(Key::Pronoun))
        .chain(mention.participant.map(Key::Participant))
}

impl CandidateRule {
    /// The candidates among an analysis's mentions.
    pub fn candidates(&self, analysis: &Analysis) -> Candidates {
        match self {
            Self::All => Candidates::All,
            Self::Sparse(rule) => Candidates::Sparse(rule.pairs(analysis)),
        }
    }
}

impl SparseRule {
    /// The distinct pairs that the rule proposes, sorted.
    pub fn pairs(&self, analysis: &Analysis) -> Vec<Pair> {
        let mentions = analysis.mentions();
        let mut holders: HashMap<Key, Vec<u32>> = HashMap::new();
        let (mut pairs, mut partners) = (Vec::new(), Vec::new());
        for mention in mentions {
            let own = mention.index;
            partners.extend(own.saturating_sub(self.nearest.into())..own);
            let near = mentions[..own as usize]
                .iter()
                .rev()
                .take(LOOK_BACK * usize::from(self.compatible));
            let compatible = near.filter(|other| may_agree(other, mention));
            partners.extend(compatible.take(self.compatible.into()).map(|other| other.index));
            let links = [mention.antecedent, mention.apposed_to, mention.predicate_of];
            partners.extend(links.into_iter().flatten());
            for key in keys(mention) {
                let earlier = holders.entry(key).or_default();
                if earlier.last() != Some(&own) {
                    partners.extend(
                        earlier.iter().rev().take(self.matches.into()).chain(earlier.first()),
                    );
                    earlier.push(own);
                }
            }
            partners.sort_unstable();
            partners.dedup();
            let others = partners.drain(..).filter(|&other| other != own);
            pairs.extend(others.map(|other| Pair::new(own, other)));
        }
        pairs.sort_unstable_by_key(|pair| u64::from(pair.first) << 32 | u64::from(pair.second));
        pairs.dedup();
        pairs
    }
}
