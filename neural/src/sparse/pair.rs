//! The features of a mention and a candidate antecedent, beyond the paper's.

use std::ops::Range;

use corefgym_features::{Agreement, Ids, Properties, Role};

use super::{Words, bucket, feature, hash, mix};

/// The longest path through a tree that is spelled out, on each side.
const PATH: usize = 3;

/// What the pair features compare, worked out once for each mention.
pub(crate) struct Summary {
    /// The lemmas of its numbers.
    numbers: Ids,
    /// The lemmas of its proper nouns.
    names: Ids,
    stems: Ids,
    /// The head noun that its possessor stands for, or else that of the object of its *of*.
    owner: Option<u32>,
    /// The head noun that its clause's subject stands for.
    subject: Option<u32>,
    /// The stems of its words after its head, and of the words around it.
    trailing: Ids,
    context: Ids,
    determiner: u32,
}

pub(crate) fn summaries(words: &Words, mentions: &[Properties]) -> Vec<Summary> {
    let mut headed = vec![None; words.len() as usize];
    mentions.iter().for_each(|mention| headed[mention.span.head as usize] = Some(mention));
    let identity = |word: u32| {
        headed[word as usize].map(|it| {
            if it.is_pronoun() { mentions[it.chain as usize].head_noun } else { it.head_noun }
        })
    };
    let stems = |range: Range<u32>| {
        range.map(|at| &words[at]).filter(|token| token.is_content()).map(|token| token.stem)
    };
    let summary = |mention: &Properties| {
        let head = mention.span.head;
        let near = || {
            (mention.span.start.max(head.saturating_sub(8))..mention.span.end.min(head + 8))
                .map(|at| &words[at])
        };
        let lemmas = |upos: u32| {
            near().filter(|token| token.upos == upos).map(|token| token.lemma).collect()
        };
        let (sentence, start, end) =
            (&words.sentence(head).words, mention.span.start, mention.span.end);
        Summary {
            trailing: stems(head + 1..mention.span.end.min(head + 8)).collect(),
            context: stems(sentence.start.max(start.saturating_sub(8))..start)
                .chain(stems(end..sentence.end.min(end + 8)))
                .collect(),
            determiner: words
                .child(head, hash("det"))
                .map_or(words[head].xpos, |word| words[word].form),
            numbers: lemmas(hash("NUM")),
            names: lemmas(hash("PROPN")),
            stems: near().filter(|token| token.is_content()).map(|token| token.stem).collect(),
            owner: words
                .child(head, hash("nmod:poss"))
                .or_else(|| words.child(head, hash("nmod")))
                .and_then(identity),
            subject: words[head]
                .parent
                .and_then(|parent| words.child(parent, hash("nsubj")))
                .and_then(identity),
        }
    };
    mentions.iter().map(summary).collect()
}

/// Computes the features of one mention's candidates, which must come nearest first: some features
/// are a candidate's rank among those that agree with the mention or match it.
pub(crate) struct PairEncoder<'a> {
    words: &'a Words,
    mentions: &'a [Properties],
    summaries: &'a [Summary],
    later: usize,
    agreeing: u32,
    agreeing_subjects: u32,
    same_head: u32,
    same_text: u32,
    same_pronoun: u32,
}

impl<'a> PairEncoder<'a> {
    pub fn new(
        words: &'a Words,
        mentions: &'a [Properties],
        summaries: &'a [Summary],
        later: usize,
    ) -> Self {
        let [agreeing, agreeing_subjects, same_head, same_text, same_pronoun] = [0; 5];
        Self {
            words,
            mentions,
            summaries,
            later,
            agreeing,
            agreeing_subjects,
            same_head,
            same_text,
            same_pronoun,
        }
    }

    /// Adds the features of the next candidate.
    pub fn features(&mut self, earlier: usize, out: &mut Vec<u32>) {
        let (a, b, words) = (&self.mentions[earlier], &self.mentions[self.later], self.words);
        let (of_a, of_b) = (&self.summaries[earlier], &self.summaries[self.later]);
        let (head_a, head_b) = (&words[a.span.head], &words[b.span.head]);
        let turns = words.sentence(b.span.head).turn.abs_diff(words.sentence(a.span.head).turn);
        let pronoun =
            |it: &Properties| it.pronoun.map_or(20 + it.form as u32, |pronoun| pronoun as u32);
        out.extend([
            feature!("mentions apart", bucket(b.index - a.index)),
            feature!("sentences apart", bucket(b.sentence.abs_diff(a.sentence)), b.is_pronoun()),
            feature!("pronouns", pronoun(a), pronoun(b), a.voice == b.voice),
            feature!("roles", a.role, b.role),
            feature!("voices", turns.min(3), a.quoted, b.quoted),
        ]);

        let mut when = |holds: bool, feature: u32| out.extend(holds.then_some(feature));
        let mut ranked = |holds: bool, count: &mut u32, name: u32| {
            when(holds, mix(name, bucket(*count).min(6)));
            *count += u32::from(holds);
        };
        let agreements = [
            a.gender.agreement(b.gender),
            a.number.agreement(b.number),
            a.animacy.agreement(b.animacy),
        ];
        let agrees = !agreements.contains(&Agreement::Incompatible);
        ranked(agrees, &mut self.agreeing, feature!("agreeing rank"));
        ranked(agrees && a.is_subject(), &mut self.agreeing_subjects, feature!("subject rank"));
        ranked(a.head_noun == b.head_noun, &mut self.same_head, feature!("head rank", b.form));
        ranked(
            a.informative_text == b.informative_text,
            &mut self.same_text,
            feature!("text rank", b.is_pronoun()),
        );
        ranked(
            a.is_pronoun() && a.pronoun == b.pronoun,
            &mut self.same_pronoun,
            feature!("pronoun rank"),
        );

        when(
            a.participant.is_some() && b.participant.is_some(),
            feature!("participants", a.participant == b.participant),
        );
        when(b.antecedent == Some(a.index), feature!("rule's choice"));
        when(a.chain == b.chain, feature!("same chain"));
        when(a.text == b.text, feature!("same text"));
        when(
            head_a.stem == head_b.stem,
            feature!(
                "same stem",
                head_a.lemma == head_b.lemma,
                head_a.form == head_b.form,
                head_a.upos == head_b.upos
            ),
        );
        when(head_a.cluster == head_b.cluster, feature!("same cluster"));
        when(of_a.stems.contains(head_b.stem), feature!("later head in earlier"));
        when(of_b.stems.contains(head_a.stem), feature!("earlier head in later"));
        let (governor_a, governor_b) =
            (words.or_padding(head_a.parent), words.or_padding(head_b.parent));
        when(
            governor_a.lemma == governor_b.lemma,
            feature!("same governor", a.role == b.role, head_a.parent.is_some()),
        );
        when(
            head_a.stem == governor_b.stem || head_b.stem == governor_a.stem,
            feature!("governs the other's head"),
        );
        when(
            words.beside(a.span.start, -1).form == words.beside(b.span.start, -1).form,
            feature!("same word before"),
        );
        when(
            words.beside(a.span.end - 1, 1).form == words.beside(b.span.end - 1, 1).form,
            feature!("same word after"),
        );
        when(
            of_a.subject.is_some() && of_a.subject == of_b.subject,
            feature!("same subject", a.is_subject(), b.is_subject()),
        );
        when(
            of_a.owner.is_some() && of_b.owner.is_some(),
            feature!("owners", of_a.owner == of_b.owner),
        );

        if a.sentence != b.sentence {
            when(of_a.stems.overlaps(&of_b.context), feature!("earlier in later context"));
            when(of_a.context.overlaps(&of_b.stems), feature!("later in earlier context"));
            if of_a.context.overlaps(&of_b.context) {
                let shared = of_b
                    .context
                    .as_slice()
                    .iter()
                    .filter(|&&stem| of_a.context.contains(stem))
                    .count();
                out.push(feature!("contexts", shared.min(4)));
            }
        }
        if of_a.stems.overlaps(&of_b.stems) {
            let shared =
                of_b.stems.as_slice().iter().filter(|&&stem| of_a.stems.contains(stem)).count();
            let only = |ids: &Ids| ids.as_slice().len().saturating_sub(shared).min(3);
            out.extend([
                feature!("stems", shared.min(3), only(&of_a.stems), only(&of_b.stems)),
                feature!("numbers", compare(&of_a.numbers, &of_b.numbers)),
                feature!("names", compare(&of_a.names, &of_b.names)),
                feature!("premodifiers", compare(&a.premodifiers, &b.premodifiers)),
                feature!("trailing", compare(&of_a.trailing, &of_b.trailing)),
                feature!("determiners", of_a.determiner, of_b.determiner),
                feature!(
                    "compounds",
                    a.role == Role::Compound,
                    b.role == Role::Compound,
                    a.number,
                    b.number
                ),
                feature!("first words", words[a.span.start].xpos, words[b.span.start].xpos),
            ]);
        } else if of_a.numbers.overlaps(&of_b.numbers) {
            out.push(feature!("only numbers", compare(&of_a.numbers, &of_b.numbers)));
        }
        if a.sentence == b.sentence {
            let gap = b.span.start.checked_sub(a.span.end);
            let between = if gap == Some(1) { words[a.span.end].lemma } else { 0 };
            out.extend([
                feature!("gap", gap.map_or(99, bucket), between),
                feature!("path", path(words, a.span.head, b.span.head)),
            ]);
        }
    }
}

/// Five bits that relate two sets: whether each is empty, whether each is a subset of the other,
/// and whether they overlap.
fn compare(a: &Ids, b: &Ids) -> u32 {
    [a.is_empty(), b.is_empty(), a.is_subset(b), b.is_subset(a), a.overlaps(b)]
        .into_iter()
        .fold(0, |bits, bit| 2 * bits + u32::from(bit))
}

/// The relations from each word up to their lowest common ancestor, or 0 if that is far.
fn path(words: &Words, a: u32, b: u32) -> u32 {
    let ancestors =
        |word: u32| std::iter::successors(Some(word), |&word| words[word].parent).take(PATH + 1);
    let Some(top) = ancestors(a).find(|&word| ancestors(b).any(|other| other == word)) else {
        return 0;
    };
    let climb = |word: u32| {
        ancestors(word)
            .take_while(|&word| word != top)
            .map(|word| words[word].relation)
            .fold(1, mix)
    };
    mix(climb(a), climb(b))
}
