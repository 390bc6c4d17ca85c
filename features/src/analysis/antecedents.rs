//! The rule-based resolver behind `ProResolve`.
//!
//! One pass in text order links third-person pronouns to the most salient mention that agrees,
//! *I*, *you* and *we* to their participant, and names, appositives and predicates to what they
//! repeat, so that a pronoun's antecedents are a whole chain and not only its last link.

use hashbrown::HashMap;

use super::{
    Agreement, Form, Gender, Number, Participant, Pronoun, Properties, Role, SemanticType,
};
use crate::relations::{binding_forbids, contraindexed, nested};

/// How many mentions before a pronoun are considered.
const WINDOW: usize = 60;
/// A pronoun whose best candidate scores no more than this stays unresolved.
const LEAST_SALIENCE: f32 = -1.8;

/// Whether a name is linked to the last mention that shares a spelling with it, whatever that is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Namesakes {
    Joined,
    Apart,
}

/// A forest over mentions, in which each tree's root is its first mention.
struct Chains {
    parents: Vec<u32>,
    /// At each root: the most exact gender of the chain, and its size.
    genders: Vec<Gender>,
    sizes: Vec<u32>,
}

impl Chains {
    fn root(&mut self, mut at: u32) -> usize {
        while self.parents[at as usize] != at {
            self.parents[at as usize] = self.parents[self.parents[at as usize] as usize];
            at = self.parents[at as usize];
        }
        at as usize
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        let (kept, gone) = (a.min(b), a.max(b));
        if kept != gone {
            self.parents[gone] = kept as u32;
            self.sizes[kept] += self.sizes[gone];
            if matches!(self.genders[kept], Gender::Either | Gender::Unknown)
                && self.genders[gone] != Gender::Unknown
            {
                self.genders[kept] = self.genders[gone];
            }
        }
    }
}

/// How likely `candidate` is as the antecedent of a third-person pronoun, if it can be one.
/// The weights were fitted on GUM's training set, and rounded.
fn salience(candidate: &Properties, pronoun: &Properties, chains: &mut Chains) -> Option<f32> {
    let chain = chains.root(candidate.index);
    let gender = chains.genders[chain].agreement(pronoun.gender);
    let number = candidate.number.agreement(pronoun.number);
    let impossible = gender == Agreement::Incompatible
        || number == Agreement::Incompatible
        || candidate.participant.is_some()
        || candidate.clausal
        || nested(candidate, pronoun)
        || binding_forbids(candidate, pronoun)
        || contraindexed(candidate, pronoun);
    if impossible {
        return None;
    }
    let personal = matches!(pronoun.pronoun, Some(Pronoun::He | Pronoun::She));
    let it = pronoun.pronoun == Some(Pronoun::It);
    let plural = pronoun.number == Number::Plural;
    let bound = pronoun.reflexive || pronoun.role == Role::Possessor;
    let commands = pronoun.span.head < candidate.attachment.commands_until;
    let (kind, when) = (candidate.semantic_type, f32::from);
    let factors = [
        (-1.2, (pronoun.sentence.abs_diff(candidate.sentence) as f32).ln_1p()),
        (-1.0, ((pronoun.index - candidate.index) as f32).ln()),
        (0.4, (chains.sizes[chain].min(8) as f32).ln()),
        (0.9, when(candidate.pronoun == pronoun.pronoun)),
        (0.6, when(candidate.is_subject())),
        (0.6, when(candidate.role == Role::Object)),
        (1.0, when(candidate.role == pronoun.role)),
        (-0.8, when(candidate.role == Role::Compound)),
        (-0.7, when(candidate.embedded && candidate.role != Role::Possessor)),
        (1.4, when(commands && bound)),
        (1.5, when(personal)),
        (1.2, when(personal && gender == Agreement::Compatible)),
        (-1.3, when(personal && kind != SemanticType::Person)),
        (-0.7, when(it && !bound)),
        (1.0, when(plural && kind == SemanticType::Person)),
        (-0.4, when(number == Agreement::Unknown)),
        (-0.9, when(matches!(kind, SemanticType::Date | SemanticType::Number))),
        (-0.6, when(candidate.quoted != pronoun.quoted)),
        (-0.6, when(candidate.paragraph != pronoun.paragraph)),
    ];
    Some(factors.iter().map(|(weight, factor)| weight * factor).sum())
}

/// The best candidate, unless even that is too unlikely.
fn most_salient(before: &[Properties], pronoun: &Properties, chains: &mut Chains) -> Option<u32> {
    let candidates = before[before.len().saturating_sub(WINDOW)..].iter();
    let scored = candidates.filter_map(|it| Some((salience(it, pronoun, chains)?, it.index)));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 > LEAST_SALIENCE)
        .map(|(_, index)| index)
}

/// A surname alone says little: *Hill* is a woman only because *Rose Hill* came before.
fn inherit_person(earlier: &Properties, name: &mut Properties) {
    let person = Some(SemanticType::Person);
    if name.form == Form::Name && earlier.proper_name_type == person && !name.conjunction {
        (name.semantic_type, name.proper_name_type) = (SemanticType::Person, person);
        (name.gender, name.number, name.animacy) =
            (earlier.gender, earlier.number, earlier.animacy);
    }
}

/// Sets `antecedent` and `chain`. `expletive` tells an *it* that refers to nothing before it.
pub(super) fn resolve(
    mentions: &mut [Properties],
    namesakes: Namesakes,
    expletive: impl Fn(&Properties) -> bool,
) {
    let mut chains = Chains {
        parents: (0..mentions.len() as u32).collect(),
        genders: mentions.iter().map(|mention| mention.gender).collect(),
        sizes: vec![1; mentions.len()],
    };
    let mut last_named: HashMap<u32, u32> = HashMap::new();
    let mut last_as: HashMap<Participant, u32> = HashMap::new();
    for index in 0..mentions.len() {
        let (before, mention) = (&mentions[..index], &mentions[index]);
        let antecedent = match (mention.participant, mention.pronoun) {
            (Some(participant), _) => {
                let last = last_as.insert(participant, mention.index);
                let source = mention.quoted_speaker.filter(|_| mention.pronoun == Some(Pronoun::I));
                last.or(source).or_else(|| match participant {
                    Participant::Voice(name) => last_named.get(&name).copied(),
                    _ => None,
                })
            }
            (_, Some(Pronoun::He | Pronoun::She | Pronoun::It | Pronoun::They)) => {
                (!expletive(mention)).then(|| most_salient(before, mention, &mut chains)).flatten()
            }
            _ if namesakes == Namesakes::Apart && mention.conjunction => None,
            _ if mention.form == Form::Name => {
                let last = mention.canonical.as_slice().iter().find_map(|name| {
                    last_named.get(name).or(last_as.get(&Participant::Voice(*name))).copied()
                });
                last_named.extend(mention.aliases.as_slice().iter().map(|&it| (it, mention.index)));
                last.filter(|&last| {
                    let (last, gender) = (&before[last as usize], mention.gender);
                    namesakes == Namesakes::Joined
                        || last.gender.agreement(gender) != Agreement::Incompatible
                            && last.number != Number::Plural
                })
            }
            _ => None,
        };
        let (before, [mention, ..]) = mentions.split_at_mut(index) else { continue };
        mention.antecedent = antecedent;
        if let Some(earlier) = antecedent.and_then(|earlier| before.get(earlier as usize)) {
            inherit_person(earlier, mention);
        }
        for other in [antecedent, mention.apposed_to, mention.predicate_of].into_iter().flatten() {
            chains.join(mention.index, other);
        }
    }
    for mention in mentions {
        mention.chain = chains.root(mention.index) as u32;
    }
}
