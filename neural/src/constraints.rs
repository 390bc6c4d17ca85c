//! Cannot-link pairs: mentions that are not one entity, whatever their link scores say.
//!
//! Link scores compare two mentions, and cannot see that *he* and *she* would end up together by way
//! of a third. Clusters inherit cannot-link pairs, so these hold for whole entities.

use std::collections::BTreeMap;

use corefgym_env::Pair;
use corefgym_features::{Form, Gender, Number, Pronoun, Properties};
use hashbrown::HashMap;

use crate::cast::Cast;
use crate::classifier::EntityType;
use crate::names::{Likeness, NameTable};
use crate::scored::{Link, ScoredDocument};
use crate::sparse::agreement::is_one_person;
use crate::sparse::grammar::{Control, clause_subject, is_one_of};
use crate::sparse::{Lists, Words, modifiers};

/// How far back the constraints between nearby mentions look, in mentions.
const REACH: usize = 24;

/// A subject is kept from its object only if its head word occurs at most this often. One mistake of
/// the parser's would otherwise cut a main character in two.
const RARE: u32 = 4;

/// The least probability at which an antecedent competes for a pronoun.
const RIVAL: f32 = 0.1;

/// What is certain about a mention's referent. Two mentions with different values conflict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Profile {
    is_feminine: Option<bool>,
    is_animate: Option<bool>,
    is_plural: Option<bool>,
    /// For *I* outside quotations: who says it.
    speaker: Option<u32>,
    /// For a thing that is *my* something, outside quotations: who says so.
    owner: Option<u32>,
    /// For a name, in a document with a [`Cast`]: its character.
    character: Option<u32>,
    /// For a person's name, in any other document: its index in the [`NameTable`].
    name: Option<u32>,
}

impl Profile {
    fn conflicts(&self, other: &Self, names: &NameTable) -> bool {
        fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.zip(b).is_some_and(|(a, b)| a != b)
        }
        let names_differ = |(a, b): (u32, u32)| {
            let likeness = names.names[a as usize].compare(&names.names[b as usize]);
            matches!(likeness, Likeness::OtherFirstName | Likeness::Disjoint)
        };
        differ(self.is_feminine, other.is_feminine)
            || differ(self.is_animate, other.is_animate)
            || differ(self.is_plural, other.is_plural)
            || differ(self.speaker, other.speaker)
            || differ(self.owner, other.owner)
            || self.owner.and(other.speaker).or(other.owner.and(self.speaker)).is_some()
            || differ(self.character, other.character)
            || self.name.zip(other.name).is_some_and(names_differ)
    }
}

pub(crate) struct Constraints<'a> {
    names: &'a NameTable,
    /// By mention.
    pub profiles: Vec<Profile>,
    /// By mention: the earlier ones nearby that the grammar keeps it from.
    nearby: Lists,
}

impl<'a> Constraints<'a> {
    pub fn new(document: &'a ScoredDocument, cast: Option<&Cast>) -> Self {
        let (words, mentions) = (&document.words, document.mentions());
        let mut uses = HashMap::<u32, u32>::new();
        mentions.iter().for_each(|it| *uses.entry(it.head_noun).or_default() += 1);
        let (mut nearby, rivals) = (Lists::default(), rivals(document));
        for (at, later) in mentions.iter().enumerate() {
            let before = &mentions[at.saturating_sub(REACH)..at];
            let subject = subject_of_object(words, before, later);
            nearby
                .items
                .extend(subject.filter(|it| uses[&it.head_noun] <= RARE).map(|it| it.index));
            nearby.items.extend(one_of_several(before, later));
            nearby.items.extend(contrasting(words, before, later));
            nearby.items.extend(possessed(words, before, later));
            nearby.items.extend(rivals.get(at));
            nearby.close();
        }
        let profiles = mentions.iter().map(|mention| profile(document, cast, mention)).collect();
        Self { names: &document.names, profiles, nearby }
    }

    /// The cannot-link pairs among some sorted mentions, by their places in `items`. Items with the
    /// same value in `groups` are one entity already, and get none.
    pub fn pairs(&self, items: &[u32], groups: &[u32], links: &[(Pair, Link)]) -> Vec<Pair> {
        let profile = |item: u32| self.profiles[items[item as usize] as usize];
        // A cluster is connected by links. If it holds two profiles, then each is also held by a
        // mention with a link to another profile, so only those mentions need pairs.
        let mut is_exposed = vec![false; items.len()];
        for (pair, _) in links.iter().filter(|(it, _)| profile(it.first) != profile(it.second)) {
            (is_exposed[pair.first as usize], is_exposed[pair.second as usize]) = (true, true);
        }
        let mut by_profile = BTreeMap::<Profile, Vec<u32>>::new();
        for item in (0..items.len() as u32).filter(|&item| is_exposed[item as usize]) {
            by_profile.entry(profile(item)).or_default().push(item);
        }
        // One member can stand for each group, since the rest inherit its pairs.
        for members in by_profile.values_mut() {
            members.sort_by_key(|&item| groups[item as usize]);
            members.dedup_by_key(|item| groups[*item as usize]);
        }

        let mut pairs = Vec::new();
        for (at, (a, of_a)) in by_profile.iter().enumerate() {
            for (_, of_b) in by_profile.iter().take(at).filter(|(b, _)| a.conflicts(b, self.names))
            {
                pairs.extend(of_a.iter().flat_map(|&a| of_b.iter().map(move |&b| Pair::new(a, b))));
            }
        }
        for (later, &mention) in (0..).zip(items) {
            let places =
                self.nearby.get(mention as usize).iter().flat_map(|it| items.binary_search(it));
            pairs.extend(places.map(|earlier| Pair::new(earlier as u32, later)));
        }
        pairs.retain(|pair| groups[pair.first as usize] != groups[pair.second as usize]);
        pairs
    }
}

fn profile(document: &ScoredDocument, cast: Option<&Cast>, mention: &Properties) -> Profile {
    let (words, index) = (&document.words, mention.index);
    let [person, animal] =
        [EntityType::Person, EntityType::Animal].map(|it| document.probability_of(it, index));
    let name = document.names.of(index as usize);
    let character = cast.and_then(|cast| cast.character_of(index));
    // Appositions and predicates are how a text gives a second name, or a figure of speech.
    let is_plain = mention.apposed_to.or(mention.predicate_of).is_none();
    // *He or she* and *his/her* are one person.
    let is_either =
        [-1, 1].iter().any(|&by| is_one_of!(words.beside(mention.span.head, by).form, "or" "/"));
    let gender = match mention.pronoun {
        Some(Pronoun::He | Pronoun::She) => (!is_either).then_some(mention.gender),
        _ => character.and_then(|it| it.gender).or(name.and_then(|name| name.gender())),
    };
    let is_named_thing = cast.is_some_and(|cast| cast.is_thing(index));
    let is_person = gender.is_some()
        || character.is_some_and(|it| it.is_person)
        || name.is_some() && person > 0.9 && !is_named_thing;
    let is_thing = is_named_thing || !mention.is_pronoun() && is_plain && person + animal < 0.02;
    let is_plural = mention.number == Number::Plural && is_plain;
    let speaker = (!mention.quoted && words.has_speakers).then_some(mention.voice);
    let is_i = mention.pronoun == Some(Pronoun::I);
    let is_mine =
        !mention.is_pronoun() && person < 0.1 && is_one_of!(words[mention.span.start].form, "my");
    Profile {
        is_feminine: gender.map(|it| it == Gender::Feminine),
        is_animate: (is_person || is_thing).then_some(is_person),
        is_plural: match mention.pronoun {
            Some(Pronoun::They) => None,
            Some(Pronoun::I) => Some(false),
            _ => (is_person || is_plural).then_some(!is_person),
        },
        speaker: speaker.filter(|_| is_i),
        owner: speaker.filter(|_| is_mine),
        character: character.map(|it| it.id),
        name: document.names.ids[index as usize]
            .filter(|_| cast.is_none() && is_plain && person > 0.5),
    }
}

/// By mention: the nearby noun phrases that compete with it for a pronoun, and are themselves unlikely
/// to corefer. An encoder that cannot tell who *she* is gives half to each, and both would join her.
fn rivals(document: &ScoredDocument) -> Lists {
    let (mentions, mut pairs) = (document.mentions(), Vec::new());
    for pronoun in mentions.iter().filter(|it| document.has_prior && it.is_pronoun()) {
        let is_likely = |link: &&Link| {
            let is_near = (pronoun.index - link.earlier) as usize <= REACH;
            is_near && link.choice >= RIVAL && !mentions[link.earlier as usize].is_pronoun()
        };
        let likely = document.links_of(pronoun.index).iter().filter(is_likely).map(|it| it.earlier);
        for nearer in likely.clone() {
            let may_corefer = |farther| {
                document
                    .links_of(nearer)
                    .iter()
                    .any(|it| it.earlier == farther && it.pairwise >= 0.5)
            };
            let farther = likely.clone().filter(|&it| it < nearer && !may_corefer(it));
            pairs.extend(farther.map(|farther| (nearer, farther)));
        }
    }
    Lists::grouped(mentions.len(), pairs.into_iter())
}

/// The subject of the verb whose object a mention is: *Ann* for *her* in *Ann rose and thanked her*.
fn subject_of_object<'a>(
    words: &Words,
    before: &'a [Properties],
    object: &Properties,
) -> Option<&'a Properties> {
    let head = &words[object.span.head];
    let is_plain_object = is_one_of!(head.relation, "obj" "iobj")
        && object.is_pronoun()
        && !object.reflexive
        && object.predicate_of.is_none();
    let (subject, control) = clause_subject(words, object.span.head).filter(|_| is_plain_object)?;
    // A first conjunct heads two mentions, of which the whole coordination comes first.
    let subject = before.iter().find(|it| it.span.head == subject)?;
    (control < Control::Adjunct).then_some(subject)
}

/// The phrase that a possessive pronoun starts: *your brother* for *your*.
fn possessed(words: &Words, before: &[Properties], owner: &Properties) -> Option<u32> {
    let head = &words[owner.span.head];
    let noun =
        head.parent.filter(|_| owner.is_pronoun() && is_one_of!(head.relation, "nmod:poss"))?;
    // *Your Majesty* is you, and in *she is her own boss* the boss is she.
    if is_one_of!(words[noun].form, "majesty" "highness" "excellency" "grace" "honour" "honor" "lordship" "ladyship" "self")
    {
        return None;
    }
    before.iter().rfind(|it| it.span.head == noun && it.predicate_of.is_none()).map(|it| it.index)
}

/// For *they*, the people of a sentence just before it that has several: *Ann met Bob. They left.*
fn one_of_several<'a>(
    before: &'a [Properties],
    later: &'a Properties,
) -> impl Iterator<Item = u32> {
    let before = if later.pronoun == Some(Pronoun::They) { before } else { &[] };
    let people = before.iter().filter(|it| it.sentence + 1 >= later.sentence && is_one_person(it));
    let others = people.clone();
    let has_company = move |it: &&Properties| {
        others.clone().any(|other| other.sentence == it.sentence && other.head_noun != it.head_noun)
    };
    people.filter(has_company).map(|it| it.index)
}

/// The phrases with the same common noun and another modifier: *the old bridge* for *the new bridge*.
fn contrasting<'a>(
    words: &'a Words,
    before: &'a [Properties],
    later: &'a Properties,
) -> impl Iterator<Item = u32> {
    let is_common = later.form != Form::Name && later.apposed_to.or(later.predicate_of).is_none();
    let contrasts = move |earlier: &&Properties| {
        let [a, b] = modifiers::unshared(words, [earlier, later]);
        a.zip(b).is_some_and(|(a, b)| a.upos == b.upos)
    };
    let namesakes = before.iter().filter(move |it| is_common && it.head_noun == later.head_noun);
    namesakes.filter(contrasts).map(|it| it.index)
}
