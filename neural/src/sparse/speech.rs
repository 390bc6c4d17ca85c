//! Who speaks to whom. An *utterance* is a speaker's turn, or the quotations of one speech.
//!
//! The speakers and addressees here are guesses. They become features, and the scorer learns how far
//! to trust each kind of guess.

use std::ops::Range;

use corefgym_features::{Analysis, Form, Ids, Pronoun, Properties, Role, SemanticType};

use super::grammar::{is_one_of, subject_of};
use super::{Words, feature, hash};

/// How many words from its quotation a reporting clause such as *said Ann* may lie.
const REPORT_REACH: u32 = 14;

/// Quotations with more words between them than this are in different conversations.
const CONVERSATION_GAP: u32 = 60;

/// What a mention is to its utterance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Other,
    I,
    We,
    You,
    Vocative,
    /// The subject of the reporting clause.
    Reporter,
    /// *Bob* in *said Ann to Bob*.
    Hearer,
    /// Without a reporting clause, the subject of the sentence before the quotation.
    Bystander,
}

/// Where the guess at a person comes from, from the most certain source to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Stated,
    Pronoun,
    Alternation,
    Bystander,
    #[default]
    Unknown,
}

/// A person, by the hashed words of their name or the noun that they go by.
#[derive(Clone, Debug, Default)]
struct Party {
    words: Ids,
    source: Source,
}

impl Party {
    fn stated(words: Ids) -> Self {
        Self { source: if words.is_empty() { Source::Unknown } else { Source::Stated }, words }
    }

    fn at_best(&self, source: Source) -> Self {
        Self { words: self.words.clone(), source: source.max(self.source) }
    }

    /// 0 if either is unknown, 1 if one name is part of the other, 2 if they overlap, and else 3.
    fn compare(&self, other: &Self) -> u32 {
        let (a, b) = (&self.words, &other.words);
        match a.overlaps(b) {
            true => 2 - u32::from(a.is_subset(b) || b.is_subset(a)),
            false => 3 * u32::from(!a.is_empty() && !b.is_empty()),
        }
    }
}

#[derive(Debug, Default)]
struct Utterance {
    speaker: Party,
    addressee: Party,
    conversation: u32,
    is_quoted: bool,
}

/// A mention's place in the dialogue.
#[derive(Debug)]
struct Place {
    part: Part,
    utterance: usize,
    /// Whom it seems to stand for.
    who: Party,
}

#[derive(Debug)]
pub(crate) struct Speech {
    /// The turns, and then the quoted speeches. A text without speakers is one turn.
    utterances: Vec<Utterance>,
    places: Vec<Place>,
}

impl Speech {
    pub fn new(words: &Words, analysis: &Analysis) -> Self {
        let mentions = analysis.mentions();
        let turn = |speaker: &Ids| Utterance {
            speaker: Party::stated(match speaker.is_empty() {
                true => Ids::from_iter([hash("#narrator")]),
                false => speaker.clone(),
            }),
            ..Utterance::default()
        };
        let place = |mention: &Properties| Place {
            part: match mention.pronoun {
                Some(Pronoun::I) => Part::I,
                Some(Pronoun::We) => Part::We,
                Some(Pronoun::You) => Part::You,
                None if is_vocative(words, mention) => Part::Vocative,
                _ => Part::Other,
            },
            utterance: words.sentence(mention.span.head).turn as usize,
            who: identify(words, mentions, mention),
        };
        let mut speech = Self {
            utterances: words.speakers.iter().map(turn).collect(),
            places: mentions.iter().map(place).collect(),
        };
        speech.add_quotations(words, analysis);
        speech.guess_the_rest();
        speech
    }

    fn add_quotations(&mut self, words: &Words, analysis: &Analysis) {
        let mentions = analysis.mentions();
        let starting_in = |range: &Range<u32>| {
            let at = |word: u32| mentions.partition_point(|it| it.span.start < word);
            &mentions[at(range.start)..at(range.end.max(range.start))]
        };
        let quotations =
            Vec::from_iter(analysis.quotations().iter().filter(|it| is_spoken(words, it)));
        for (at, &quotation) in quotations.iter().enumerate() {
            let previous = at.checked_sub(1).map(|at| quotations[at]);
            let next = quotations.get(at + 1).map_or(words.len(), |next| next.start - 1);
            let before = previous.map_or(0, |it| it.end + 1)..quotation.start - 1;
            if !previous.is_some_and(|previous| continues(words, previous, quotation)) {
                let is_apart = previous.is_none() || before.len() as u32 > CONVERSATION_GAP;
                let last = self.utterances.last().map_or(0, |it| it.conversation);
                let conversation = last + u32::from(is_apart);
                self.utterances.push(Utterance {
                    conversation,
                    is_quoted: true,
                    ..Default::default()
                });
            }
            let utterance = self.utterances.len() - 1;
            for mention in starting_in(quotation) {
                self.places[mention.index as usize].utterance = utterance;
            }
            if self.utterances[utterance].speaker.source <= Source::Pronoun {
                continue;
            }

            let mut cast = |mention: Option<&Properties>, part: Part| {
                let place = &mut self.places[mention?.index as usize];
                (place.part, place.utterance) = (part, utterance);
                Some(place.who.clone())
            };
            let report = report_after(words, quotation, next, starting_in)
                .or_else(|| report_before(words, &before, starting_in));
            if let Some((reporter, clause)) = report {
                let is_hearer = |it: &&Properties| {
                    let governor = words.or_padding(words[it.span.head].parent).lemma;
                    it.index != reporter.index
                        && (words.beside(it.span.start, -1).form == hash("to")
                            || it.role == Role::Object && is_one_of!(governor, "ask" "tell"))
                };
                let hearer = cast(starting_in(&clause).iter().find(is_hearer), Part::Hearer);
                let speaker = cast(Some(reporter), Part::Reporter).unwrap_or_default();
                self.utterances[utterance].speaker = speaker;
                self.utterances[utterance].addressee = hearer.unwrap_or_default();
            } else if !before.is_empty() {
                let sentence = words.sentence(before.end - 1);
                let clause = sentence.words.start.max(before.start)..before.end;
                let subject = starting_in(&clause).iter().find(|it| it.is_subject());
                let subject =
                    subject.filter(|it| it.paragraph == words.sentence(before.end).paragraph);
                if let Some(speaker) = cast(subject, Part::Bystander) {
                    self.utterances[utterance].speaker = speaker.at_best(Source::Bystander);
                }
            }
        }
    }

    /// Takes addressees from vocatives, and otherwise assumes that two people speak in turn.
    fn guess_the_rest(&mut self) {
        let Self { utterances, places } = self;
        for place in places.iter().rev().filter(|place| place.part == Part::Vocative) {
            utterances[place.utterance].addressee = place.who.clone();
        }
        let neighbour = |utterances: &[Utterance], at: usize, offset: isize| {
            let other = at.checked_add_signed(offset).filter(|&other| other < utterances.len())?;
            (utterances[other].conversation == utterances[at].conversation).then_some(other)
        };
        let known = |party: &Party| {
            (party.source < Source::Unknown).then(|| party.at_best(Source::Alternation))
        };
        for at in 0..utterances.len() {
            if utterances[at].speaker.source == Source::Unknown {
                let two_back =
                    neighbour(utterances, at, -2).and_then(|it| known(&utterances[it].speaker));
                let addressed =
                    neighbour(utterances, at, -1).and_then(|it| known(&utterances[it].addressee));
                utterances[at].speaker = addressed.or(two_back).unwrap_or_default();
            }
        }
        for at in 0..utterances.len() {
            if utterances[at].addressee.source == Source::Unknown {
                let others = [-1, 1, -2].into_iter().filter_map(|by| neighbour(utterances, at, by));
                let other = others
                    .filter_map(|other| known(&utterances[other].speaker))
                    .find(|other| other.compare(&utterances[at].speaker) != 1);
                utterances[at].addressee = other.unwrap_or_default();
            }
        }
        for place in places {
            match place.part {
                Part::I | Part::We => place.who = utterances[place.utterance].speaker.clone(),
                Part::You => place.who = utterances[place.utterance].addressee.clone(),
                _ => {}
            }
        }
    }

    pub fn mention_feature(&self, mention: usize) -> u32 {
        let Place { part, utterance, who } = &self.places[mention];
        feature!("part in dialogue", *part, self.utterances[*utterance].is_quoted, who.source)
    }

    pub fn pair_features(&self, earlier: usize, later: &Properties, out: &mut Vec<u32>) {
        let (a, b) = (&self.places[earlier], &self.places[later.index as usize]);
        let (of_a, of_b) = (&self.utterances[a.utterance], &self.utterances[b.utterance]);
        if a.part == Part::Other && b.part == Part::Other {
            // People do not call themselves or their hearers *he* and *she*.
            if matches!(later.pronoun, Some(Pronoun::He | Pronoun::She)) {
                let is_present = [&of_b.speaker, &of_b.addressee].map(|it| it.compare(&a.who) == 1);
                out.push(feature!("is present", is_present[0], is_present[1]));
            }
            return;
        }
        let apart = match of_a.conversation == of_b.conversation {
            true => a.utterance.abs_diff(b.utterance).min(5),
            false => 6 + usize::from(of_a.is_quoted) + 2 * usize::from(of_b.is_quoted),
        };
        let is_same = a.who.compare(&b.who);
        out.extend([
            feature!("utterances apart", a.part, b.part, apart),
            feature!("same party", a.part, b.part, is_same),
            feature!("party source", is_same, a.who.source.max(b.who.source), of_b.is_quoted),
        ]);
        if a.utterance != b.utterance {
            let [same_speaker, answers, is_answered] = [
                of_a.speaker.compare(&of_b.speaker),
                of_a.speaker.compare(&of_b.addressee),
                of_a.addressee.compare(&of_b.speaker),
            ];
            out.extend([
                feature!("same speaker", a.part, b.part, same_speaker),
                feature!("speak to each other", answers == 1, is_answered == 1, same_speaker == 1),
            ]);
        }
    }
}

/// The words that a mention's referent goes by. *He* and *she* follow the rule-based antecedents.
fn identify(words: &Words, mentions: &[Properties], mention: &Properties) -> Party {
    let mut chain =
        std::iter::successors(Some(mention), |it| Some(&mentions[it.antecedent? as usize]))
            .take(12);
    let named = match mention.pronoun {
        None => mention,
        Some(Pronoun::I) => return Party::stated(Ids::from_iter([hash("#narrator")])),
        Some(_) => chain.find(|it| !it.is_pronoun()).unwrap_or(mention),
    };
    let head = named.span.head;
    let near = named.span.start.max(head.saturating_sub(2))..named.span.end.min(head + 3);
    let name = near
        .filter(|&at| at == head || named.form == Form::Name && words[at].upos == hash("PROPN"));
    Party {
        words: name.map(|at| words[at].form).collect(),
        source: if mention.is_pronoun() { Source::Pronoun } else { Source::Stated },
    }
}

/// The parser finds few vocatives, so a name or a person's noun between punctuation marks counts
/// too, in speech or in a sentence with *you*.
fn is_vocative(words: &Words, mention: &Properties) -> bool {
    let is_break = |upos: u32| upos == 0 || is_one_of!(upos, "PUNCT" "INTJ");
    let is_set_off = is_break(words.beside(mention.span.start, -1).upos)
        && is_one_of!(words.beside(mention.span.end - 1, 1).form, "," "." "!" "?" ";")
        && mention.span.end - mention.span.start <= 4
        && !mention.definite
        && !mention.embedded
        && mention.role != Role::Conjunct;
    let is_person = mention.semantic_type == SemanticType::Person
        || mention.form == Form::Name && mention.semantic_type == SemanticType::Unknown;
    let has_you = || {
        let sentence = words.sentence(mention.span.head).words.clone();
        sentence.take(40).any(|word| is_one_of!(words[word].form, "you" "your"))
    };
    mention.role == Role::Vocative
        || is_set_off && is_person && (mention.quoted || words.has_speakers || has_you())
}

/// Tells speech from titles and terms in quotation marks.
fn is_spoken(words: &Words, quotation: &Range<u32>) -> bool {
    let is_sign = |word: u32| {
        is_one_of!(words[word].upos, "VERB" "AUX" "PRON" "INTJ")
            || is_one_of!(words[word].form, "," "." "!" "?")
    };
    quotation.clone().any(is_sign)
}

/// Whether a quotation goes on with the speech of the one before it: *"No," said Ann. "Never."*
fn continues(words: &Words, previous: &Range<u32>, quotation: &Range<u32>) -> bool {
    let [end, start] = [previous.end - 1, quotation.start].map(|word| words.sentence(word));
    let between = previous.end + 1..quotation.start - 1;
    let is_one_clause = !between.is_empty()
        && between.len() as u32 <= 2 * REPORT_REACH
        && words[previous.end - 1].form != hash(".")
        && between.clone().rev().skip(1).all(|word| words[word].form != hash("."));
    end.paragraph == start.paragraph && (words.has_paragraphs || is_one_clause)
}

/// The subject and the words of a reporting clause that follows a quotation and ends by `limit`.
fn report_after<'a>(
    words: &Words,
    quotation: &Range<u32>,
    limit: u32,
    starting_in: impl Fn(&Range<u32>) -> &'a [Properties],
) -> Option<(&'a Properties, Range<u32>)> {
    let (start, last) = (quotation.end + 1, quotation.end - 1);
    let paragraph = words.sentence(last).paragraph;
    let goes_on =
        |&word: &u32| words[word].form != hash(".") && words.sentence(word).paragraph == paragraph;
    let clause = start..(start..limit.min(start + REPORT_REACH)).take_while(goes_on).last()? + 1;
    let is_comma = |word: u32| words[word].form == hash(",");
    let reports = is_comma(last)
        || is_comma(start)
        || words[last].form != hash(".")
            && clause.clone().take(6).any(|word| words[word].is_speech_verb);
    let subject = starting_in(&clause).first().filter(|it| it.span.start < start + 4)?;
    reports.then_some((subject, clause))
}

/// The subject and the words of a reporting clause at the end of `before`: *Then Ann said, "*.
fn report_before<'a>(
    words: &Words,
    before: &Range<u32>,
    starting_in: impl Fn(&Range<u32>) -> &'a [Properties],
) -> Option<(&'a Properties, Range<u32>)> {
    let clause = before.clone().rev().take(REPORT_REACH as usize);
    let mut clause = clause.take_while(|&word| !is_one_of!(words[word].form, "." "!" "?"));
    let is_introduced = is_one_of!(words[before.clone().last()?].form, "," ":");
    let verb = (clause.clone().find(|&word| words[word].is_speech_verb))
        .or_else(|| clause.find(|&word| is_introduced && words[word].upos == hash("VERB")))?;
    let subject = match subject_of(words, verb) {
        Some((head, _)) if before.contains(&head) => {
            let near = starting_in(&(head.saturating_sub(8).max(before.start)..head + 1));
            near.iter().find(|it| it.span.head == head)
        }
        _ => starting_in(&(verb + 1..before.end.min(verb + 2))).first(),
    };
    Some((subject?, verb..before.end))
}
