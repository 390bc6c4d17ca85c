//! What the whole document says about each mention's gender and number, and how prominent it is.

use corefgym_features::{Form, Gender, Number, Pronoun, Properties, SemanticType};
use hashbrown::HashMap;

use super::{Words, bucket, feature, hash};

#[derive(Debug)]
pub(crate) struct Profiles(Vec<Profile>);

#[derive(Debug)]
struct Profile {
    /// As in its [`Properties`], except that a bare first name counts whatever its tag is.
    gender: Gender,
    /// How often the rule-based resolver takes *he*, *she*, *it* and *they* for its head noun.
    votes: [u32; 4],
    /// The mentions of its rule-based chain so far.
    chain_size: u32,
    /// The singular people who are named in its sentence.
    people: u32,
}

fn third_person(mention: &Properties) -> Option<usize> {
    let pronoun = mention.pronoun?;
    [Pronoun::He, Pronoun::She, Pronoun::It, Pronoun::They].iter().position(|&it| it == pronoun)
}

/// Whether a noun phrase introduces one person, as opposed to describing one further.
pub(crate) fn is_one_person(mention: &Properties) -> bool {
    mention.semantic_type == SemanticType::Person
        && mention.number == Number::Singular
        && !mention.is_pronoun()
        && mention.apposed_to.or(mention.predicate_of).is_none()
}

impl Profiles {
    pub fn new(words: &Words, mentions: &[Properties]) -> Self {
        let (mut votes, mut people) = (HashMap::<u32, [u32; 4]>::new(), HashMap::<u32, u32>::new());
        for mention in mentions {
            if let Some((class, earlier)) = third_person(mention).zip(mention.antecedent) {
                votes.entry(mentions[earlier as usize].head_noun).or_default()[class] += 1;
            }
            *people.entry(mention.sentence).or_default() += u32::from(is_one_person(mention));
        }
        let mut sizes = vec![0; mentions.len()];
        let profile = |mention: &Properties| {
            let head = mention.span.head;
            let is_bare = mention.form != Form::Pronoun
                && mention.number != Number::Plural
                && words.child(head, hash("det")).is_none();
            let by_name = words[mention.span.start].name_gender.filter(|_| is_bare);
            sizes[mention.chain as usize] += 1;
            Profile {
                gender: match mention.gender {
                    Gender::Unknown | Gender::Either => by_name.unwrap_or(mention.gender),
                    known => known,
                },
                votes: votes.get(&mention.head_noun).copied().unwrap_or_default(),
                chain_size: sizes[mention.chain as usize],
                people: people[&mention.sentence],
            }
        };
        Self(mentions.iter().map(profile).collect())
    }

    pub fn mention_features(&self, mention: &Properties, out: &mut Vec<u32>) {
        let Profile { gender, chain_size, .. } = self.0[mention.index as usize];
        out.extend([
            feature!("likely gender", gender, mention.form),
            feature!("chain size", bucket(chain_size).min(7), mention.is_pronoun()),
        ]);
    }

    pub fn pair_features(&self, a: &Properties, b: &Properties, out: &mut Vec<u32>) {
        let (of_a, of_b) = (&self.0[a.index as usize], &self.0[b.index as usize]);
        let (noun, of_noun, pronoun) = match (a.is_pronoun(), b.is_pronoun()) {
            (false, true) => (a, of_a, b),
            (true, false) => (b, of_b, a),
            _ => return,
        };
        let Some(class) = third_person(pronoun) else { return };
        out.extend([
            feature!("pronoun and gender", class, of_noun.gender, noun.form == Form::Name),
            feature!("pronoun and type", class, noun.semantic_type, noun.number),
        ]);
        // The pronoun's own vote is left out: the rule's choice is a feature already.
        let own = u32::from(pronoun.antecedent == Some(noun.index));
        let (same, all) = (of_noun.votes[class], of_noun.votes.iter().sum::<u32>());
        if all > own {
            let coarse = |count: u32| (2 * count + 1).ilog2().min(4);
            out.push(feature!("votes", class < 2, coarse(same - own), coarse(all - same)));
        }
        if pronoun.pronoun == Some(Pronoun::They) && is_one_person(noun) {
            out.push(feature!("they for one of", of_noun.people.min(3), noun.form));
        }
    }
}
