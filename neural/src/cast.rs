//! The characters of a book: which of its names belong to one person.
//!
//! A book uses each name hundreds of times, so the whole text says more about a name than any one
//! passage does: which full name it shortens, which pronouns follow it, and which names stand beside
//! it as someone else's.

use std::cmp::Reverse;

use corefgym_features::Gender;
use corefgym_features::Pronoun::{He, She};
use corefgym_features::lexicon::first_name_gender;
use hashbrown::{HashMap, HashSet};

use crate::classifier::EntityType;
use crate::names::{Name, normalised};
use crate::partition::Partition;
use crate::scored::ScoredDocument;

/// What a caller knows about the names in a text.
///
/// A name stands for the mentions with just those words, whatever their case, punctuation and
/// possessive ending.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownNames {
    aliases: Vec<Vec<String>>,
    apart: Vec<Vec<String>>,
}

/// Why some [`KnownNames`] cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NamesError {
    /// A group has fewer than two different names, or a name has no letter or digit.
    #[error("a group of names needs two or more different ones, none of them empty, but is {0:?}")]
    Group(Vec<String>),
    /// Two names are aliases, directly or by way of others, and are also to be kept apart.
    #[error("{0:?} and {1:?} are aliases, and so cannot be kept apart")]
    Contradiction(String, String),
}

impl KnownNames {
    /// Each group of `aliases` names one entity. Each group of `apart` names different entities.
    pub fn new(aliases: &[Vec<String>], apart: &[Vec<String>]) -> Result<Self, NamesError> {
        let checked = |group: &Vec<String>| {
            let names = Vec::from_iter(group.iter().map(|name| key(name)));
            let is_sound =
                names.iter().any(|it| *it != names[0]) && !names.contains(&String::new());
            if is_sound { Ok(names) } else { Err(NamesError::Group(group.clone())) }
        };
        let mut known = Self::default();
        for group in aliases {
            let mut group = checked(group)?;
            let overlapping =
                known.aliases.extract_if(.., |it| it.iter().any(|name| group.contains(name)));
            group.extend(Vec::from_iter(overlapping.flatten()));
            known.aliases.push(group);
        }
        for given in apart {
            let group = checked(given)?;
            for aliases in &known.aliases {
                let mut both = given.iter().zip(&group).filter(|it| aliases.contains(it.1));
                if let Some((a, b)) = both.next().zip(both.next()) {
                    return Err(NamesError::Contradiction(a.0.clone(), b.0.clone()));
                }
            }
            known.apart.push(group);
        }
        Ok(known)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.aliases.is_empty() && self.apart.is_empty()
    }
}

fn key(phrase: &str) -> String {
    normalised(
        ["'s", "’s", "'S", "’S"].iter().find_map(|it| phrase.strip_suffix(it)).unwrap_or(phrase),
    )
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Character {
    pub id: u32,
    pub gender: Option<Gender>,
    pub is_person: bool,
}

/// The character of each mention that is a person's name, or one of the caller's names.
pub(crate) struct Cast {
    characters: Vec<Option<Character>>,
    /// By mention: whether it is the name of a place or some other thing.
    is_thing: Vec<bool>,
}

/// How one name is used in the whole text.
#[derive(Default)]
struct Usage<'a> {
    /// `None` for a caller's name that is not a proper name.
    name: Option<&'a Name>,
    /// For each use, its sentence and whether it is quoted.
    places: Vec<(u32, bool)>,
    /// The summed probability that it is a person's.
    person: f32,
    /// The weight of what says that it is a man's, and a woman's.
    votes: [f32; 2],
    is_known: bool,
}

/// The uses after which a name is known well enough to say that it is not a person's.
const FREQUENT: f32 = 8.0;

impl Usage<'_> {
    fn is_person(&self) -> bool {
        let uses = self.places.len() as f32;
        // Any name that *he* or *she* often follows is a person's, even if it is also a town's.
        let has_pronouns = uses >= FREQUENT && self.votes.iter().sum::<f32>() > 0.25 * uses + 1.5;
        self.name
            .is_some_and(|name| name.gender().is_some() || 2.0 * self.person > uses || has_pronouns)
    }

    fn is_thing(&self) -> bool {
        self.name.is_some() && self.places.len() as f32 >= FREQUENT && !self.is_person()
    }
}

fn gender([masculine, feminine]: [f32; 2]) -> Option<Gender> {
    let is_clear = |votes: f32, against: f32| votes > 1.0 + 2.5 * against;
    let masculine_if = is_clear(masculine, feminine).then_some(Gender::Masculine);
    masculine_if.or(is_clear(feminine, masculine).then_some(Gender::Feminine))
}

impl Cast {
    pub fn new(document: &ScoredDocument, known: &KnownNames) -> Self {
        let mut usages = Vec::from_iter(
            document.names.names.iter().map(|name| Usage { name: Some(name), ..Usage::default() }),
        );
        let mut ids = document.names.ids.clone();

        // The caller's names, each with the usages that it stands for.
        let given = known.aliases.iter().chain(&known.apart).flatten();
        let mut given: HashMap<&str, Vec<u32>> =
            given.map(|name| (name.as_str(), Vec::new())).collect();
        for (id, label) in
            ids.iter_mut().zip(document.analysis.labels()).filter(|_| !known.is_empty())
        {
            let spelled =
                |id: u32| usages[id as usize].name.map(|it| it.title.clone() + &it.words.concat());
            let mut keys = id.and_then(spelled).into_iter().chain([key(label)]);
            let Some(matches) = keys
                .find(|it| given.contains_key(it.as_str()))
                .and_then(|it| given.get_mut(it.as_str()))
            else {
                continue;
            };
            let id = *id.get_or_insert_with(|| {
                matches.first().copied().unwrap_or_else(|| {
                    usages.push(Usage::default());
                    usages.len() as u32 - 1
                })
            });
            usages[id as usize].is_known = true;
            matches.extend((!matches.contains(&id)).then_some(id));
        }
        count_uses(document, &ids, &mut usages);

        let apart = known.apart.iter().map(|group| {
            group.iter().filter_map(|it| given[it.as_str()].first().copied()).collect()
        });
        let mut grouping = Grouping::new(&usages, apart.collect());
        let alone = known.apart.iter().flatten().map(std::slice::from_ref);
        for group in alone.chain(known.aliases.iter().map(Vec::as_slice)) {
            let members = Vec::from_iter(group.iter().flat_map(|it| &given[it.as_str()]));
            members.windows(2).for_each(|pair| grouping.join(*pair[0], *pair[1]));
        }
        grouping.join_full_names();
        grouping.join_short_names();

        let character = |id: u32| {
            let (usage, root) = (&usages[id as usize], grouping.groups.find(id));
            (usage.is_person() || usage.is_known).then(|| Character {
                id: root,
                gender: grouping.gender(root),
                is_person: usage.is_person(),
            })
        };
        let characters = Vec::from_iter((0..usages.len() as u32).map(character));
        Self {
            characters: ids.iter().map(|id| characters[(*id)? as usize]).collect(),
            is_thing: ids
                .iter()
                .map(|id| id.is_some_and(|id| usages[id as usize].is_thing()))
                .collect(),
        }
    }

    pub fn character_of(&self, mention: u32) -> Option<Character> {
        self.characters[mention as usize]
    }

    pub fn is_thing(&self, mention: u32) -> bool {
        self.is_thing[mention as usize]
    }
}

fn count_uses(document: &ScoredDocument, ids: &[Option<u32>], usages: &mut [Usage<'_>]) {
    let side = |gender: Option<Gender>| {
        [Gender::Masculine, Gender::Feminine].iter().position(|&it| Some(it) == gender)
    };
    for (mention, id) in document.mentions().iter().zip(ids) {
        if let Some(usage) = id.map(|id| &mut usages[id as usize]) {
            usage.places.push((mention.sentence, mention.quoted));
            usage.person += document.probability_of(EntityType::Person, mention.index);
        }
        let Some(side) =
            side(Some(mention.gender)).filter(|_| matches!(mention.pronoun, Some(He | She)))
        else {
            continue;
        };
        for link in document.links_of(mention.index) {
            if let Some(id) = ids[link.earlier as usize] {
                usages[id as usize].votes[side] += link.choice;
            }
        }
    }
    // *Charlotte* is a city to the type classifier, unless the book has a *Miss Charlotte Bartlett*.
    let people = usages.iter().filter_map(|it| it.name).filter(|it| it.gender().is_some());
    let first_names: HashSet<&str> =
        people.filter(|it| it.words.len() > 1).map(Name::first).collect();
    for usage in usages {
        if usage.name.is_some_and(|it| first_names.contains(it.first())) {
            usage.person = usage.places.len() as f32;
        }
        usage.places.sort_unstable();
        let Some(name) = usage.name else { continue };
        if let Some(side) = side(name.gender()) {
            usage.votes = [0.0; 2];
            usage.votes[side] = 2.0 + usage.places.len() as f32;
        } else if let Some(side) = side(first_name_gender(name.first())) {
            usage.votes[side] += 1.5;
        }
    }
}

/// Names in the process of being grouped into characters.
struct Grouping<'a> {
    usages: &'a [Usage<'a>],
    groups: Partition,
    /// By root: the names of its group.
    members: Vec<Vec<u32>>,
    /// Sets of names that the caller keeps apart.
    apart: Vec<Vec<u32>>,
}

impl<'a> Grouping<'a> {
    fn new(usages: &'a [Usage<'a>], apart: Vec<Vec<u32>>) -> Self {
        let members = (0..usages.len() as u32).map(|id| vec![id]).collect();
        Self { usages, groups: Partition::new(usages.len()), members, apart }
    }

    fn join(&mut self, a: u32, b: u32) {
        if let Some([kept, gone]) = self.groups.join(a, b) {
            let moved = std::mem::take(&mut self.members[gone as usize]);
            self.members[kept as usize].extend(moved);
        }
    }

    fn group(&self, id: u32) -> impl Iterator<Item = &'a Usage<'a>> + Clone {
        self.members[self.groups.find(id) as usize].iter().map(|&it| &self.usages[it as usize])
    }

    fn gender(&self, id: u32) -> Option<Gender> {
        gender([0, 1].map(|side| self.group(id).map(|it| it.votes[side]).sum()))
    }

    fn uses(&self, id: u32) -> usize {
        self.group(id).map(|it| it.places.len()).sum()
    }

    /// The people's names, the most used first.
    fn people(&self) -> Vec<(u32, &'a Name)> {
        let people = (0..).zip(self.usages).filter(|(_, usage)| usage.is_person());
        let mut people = Vec::from_iter(people.filter_map(|(id, usage)| Some((id, usage.name?))));
        people.sort_by_key(|&(id, _)| Reverse(self.usages[id as usize].places.len()));
        people
    }

    fn may_join(&self, a: u32, b: u32) -> bool {
        let has = |set: &[u32], id: u32| {
            set.iter().any(|&it| self.groups.find(it) == self.groups.find(id))
        };
        self.gender(a).zip(self.gender(b)).is_none_or(|(a, b)| a == b)
            && !self.apart.iter().any(|set| has(set, a) && has(set, b))
    }

    /// Whether two groups often share a sentence, as one person's names seldom do.
    fn stand_together(&self, a: u32, b: u32) -> bool {
        let is_shared =
            |place: &&(u32, bool)| self.group(b).any(|it| it.places.binary_search(place).is_ok());
        let shared = self.group(a).flat_map(|it| &it.places).filter(is_shared).count();
        shared >= 3 && 8 * shared > self.uses(a).min(self.uses(b))
    }

    /// *Ada Lee*, *Miss Ada Lee* and *Ada May Lee* are one person.
    fn join_full_names(&mut self) {
        let mut seen = HashMap::<[&str; 2], Vec<u32>>::new();
        for (id, name) in self.people().into_iter().filter(|it| it.1.words.len() > 1) {
            let namesakes = seen.entry([name.first(), name.last()]).or_default();
            match namesakes.iter().find(|&&other| self.may_join(id, other)) {
                Some(&other) => self.join(id, other),
                None => namesakes.push(id),
            }
        }
    }

    /// Gives each name of one word to the most used character that it fits. First names go first,
    /// since they show how much a character is used, and bare surnames last.
    fn join_short_names(&mut self) {
        let people = self.people();
        let mut holders = HashMap::<&str, Vec<(u32, &Name)>>::new();
        for &(id, name) in &people {
            for word in &name.words {
                let holders = holders.entry(word).or_default();
                holders.extend((holders.len() < NAMESAKES).then_some((id, name)));
            }
        }
        for fits in [Self::is_first_name_of, Self::is_titled_surname_of, Self::is_bare_name_of] {
            for &(id, name) in people.iter().filter(|it| it.1.words.len() == 1) {
                let is_settled =
                    self.group(id).any(|it| it.name.is_some_and(|it| it.words.len() > 1));
                let candidates = holders[name.first()].iter().filter(|&&other| {
                    !is_settled && fits(self, (id, name), other) && self.may_join(id, other.0)
                });
                // A bare surname is a man's, where there is a choice. A first name goes with a surname
                // that the book knows well, and not with two words that happened to meet.
                let rank = |&(other, holder): &(u32, &Name)| {
                    let is_man = self.gender(other) == Some(Gender::Masculine);
                    let family = holders[holder.words.get(1).unwrap_or(&holder.words[0]).as_str()]
                        .iter()
                        .map(|it| self.usages[it.0 as usize].places.len());
                    (
                        holder.last() == name.first() && is_man,
                        self.uses(other) * family.sum::<usize>(),
                    )
                };
                if let Some((other, _)) = candidates.copied().max_by_key(rank) {
                    self.join(id, other);
                }
            }
        }
    }

    /// *Ada* or *Miss Ada*, of *Ada Lee*.
    fn is_first_name_of(&self, (_, short): (u32, &Name), (_, full): (u32, &Name)) -> bool {
        let needs_surname = matches!(short.title.as_str(), "mr" | "mrs" | "ms");
        full.words.len() > 1 && full.first() == short.first() && !needs_surname
    }

    /// *Miss Lee*, of *Ada Lee* or *Ada Lee Ross*. A family shares its surname, so this needs the most care.
    fn is_titled_surname_of(&self, (id, short): (u32, &Name), (other, full): (u32, &Name)) -> bool {
        let titled = |title: &str| -> usize {
            let names = self.group(other).filter(|it| it.name.is_some_and(|it| it.title == title));
            names.map(|it| it.places.len()).sum()
        };
        // Where *Mr. Tom Lee* is often spelled out, it is to tell him from *Mr. Lee*. *Miss Ada*
        // says less, since servants call *Miss Lee* that too.
        let is_spelled_out = |per: usize| titled(&short.title) > 2 + self.uses(id) / per;
        full.words[1..].contains(&short.words[0])
            && !short.title.is_empty()
            && match short.title.as_str() {
                "mrs" => titled("mrs") > 0,
                "miss" => titled("mrs") == 0 && !is_spelled_out(10),
                "mr" => !is_spelled_out(50),
                _ => true,
            }
            && !self.stand_together(id, other)
    }

    /// *Lee*, of *Tom Lee* or *Mr. Lee*, and *Ada*, of *Aunt Ada*.
    fn is_bare_name_of(&self, (id, short): (u32, &Name), (other, longer): (u32, &Name)) -> bool {
        short.title.is_empty()
            && id != other
            && longer.last() == short.first()
            && !self.stand_together(id, other)
    }
}

/// The most names with one word in common that are compared, which keeps the time linear.
const NAMESAKES: usize = 16;
