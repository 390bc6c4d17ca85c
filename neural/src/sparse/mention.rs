//! The features of one mention: its words, its place in the tree, and how often it is repeated.

use corefgym_features::Properties;
use hashbrown::HashMap;

use super::discourse::Discourse;
use super::{Lists, Words, bucket, feature, hash};
use crate::prior::Prior;

/// How many of a mention's words and dependents are read.
const REACH: usize = 8;

/// The features of each mention, given its probability of being one.
pub(crate) fn features(
    words: &Words,
    mentions: &[Properties],
    probabilities: &[f32],
    discourse: Option<&Discourse>,
    prior: Option<&Prior>,
) -> Lists {
    let (same_head, same_text) =
        (repeats(mentions, |it| it.head_noun), repeats(mentions, |it| it.informative_text));
    let mut first_use = HashMap::new();
    (0..words.len()).for_each(|word| drop(first_use.try_insert(words[word].stem, word)));

    let mut lists = Lists::default();
    for (index, mention) in mentions.iter().enumerate() {
        let (out, form) = (&mut lists.items, mention.form);
        head_features(words, mention.span.head, out);
        span_features(words, mention, out);
        property_features(mention, out);
        let (heads, texts) = (same_head[index], same_text[index]);
        out.extend([
            feature!("same head before", form, bucket(heads.before)),
            feature!("same head after", form, bucket(heads.after)),
            feature!("same head gap", form, heads.gap.map_or(99, bucket)),
            feature!("same text", form, texts.before.min(2), texts.after.min(2)),
            feature!(
                "stem used before",
                form,
                first_use[&words[mention.span.head].stem] < mention.span.start
            ),
            // Stored models know the detector's probability by this name.
            feature!("chance", probabilities[index] * 10.0, probabilities[index] > 0.97),
            feature!("sentence number", bucket(mention.sentence).min(6)),
            feature!(
                "has speakers",
                words.has_speakers,
                mention.pronoun.map_or(0, |pronoun| pronoun.person())
            ),
        ]);
        out.extend(prior.map(|it| it.mention_feature(mention)));
        discourse.inspect(|it| it.mention_features(words, mention, &mut lists.items));
        lists.close();
    }
    lists
}

/// The features of a word as the head of a phrase.
pub(crate) fn head_features(words: &Words, at: u32, out: &mut Vec<u32>) {
    let head = &words[at];
    let governor = words.or_padding(head.parent);
    let case = words.or_padding(words.child(at, hash("case")));
    out.extend([
        feature!("head", head.lemma),
        feature!("head suffix", head.suffix),
        feature!("head shape", head.shape, head.upos),
        feature!("head tag", head.xpos),
        feature!("head cluster 6", head.cluster & 0x3f),
        feature!("head cluster 10", head.cluster & 0x3ff),
        feature!("head cluster", head.cluster),
        feature!("relation", head.relation),
        feature!("preposition", case.form),
        feature!("governor", governor.lemma),
        feature!("governor cluster", governor.cluster & 0xff),
        feature!("governor tag", governor.xpos, head.relation),
        feature!("governor relation", governor.relation),
    ]);
    for &child in words.children(at).iter().take(REACH) {
        out.push(feature!("child", words[child].relation));
    }
    // A subject's clause shows whether *it* is a dummy, and whether *you* is generic.
    if let Some(parent) = head.parent.filter(|_| head.upos == hash("PRON")) {
        for &sibling in words.children(parent).iter().take(REACH).filter(|&&sibling| sibling != at)
        {
            let sibling = &words[sibling];
            let is_function_word =
                [hash("AUX"), hash("SCONJ"), hash("PART")].contains(&sibling.upos);
            out.push(feature!(
                "sibling",
                sibling.relation,
                if is_function_word { sibling.lemma } else { 0 }
            ));
        }
    }
}

fn span_features(words: &Words, mention: &Properties, out: &mut Vec<u32>) {
    let (first, last, head) = (mention.span.start, mention.span.end - 1, mention.span.head);
    let sentence = words.sentence(head);
    let (before, after) = (words.beside(first, -1), words.beside(last, 1));
    out.extend([
        feature!("first", words[first].form),
        feature!("first tag", words[first].xpos),
        feature!("last tag", words[last].xpos),
        feature!("before", before.form),
        feature!("before tag", before.xpos),
        feature!("after", after.form),
        feature!("after tag", after.xpos),
        feature!("words before head", bucket(head - first)),
        feature!("words after head", bucket(last - head)),
        feature!("place", bucket(first.saturating_sub(sentence.words.start))),
        feature!("sentence length", bucket(sentence.words.len() as u32)),
        feature!(
            "sentence end",
            words[sentence.words.end - 1].xpos,
            words[sentence.words.end - 1].form == hash("?")
        ),
        feature!("sentence root", words[sentence.root].xpos),
    ]);
    for word in (first..head).rev().take(3) {
        out.extend([
            feature!("modifier", words[word].lemma),
            feature!("modifier cluster", words[word].cluster & 0xff),
        ]);
    }
}

fn property_features(mention: &Properties, out: &mut Vec<u32>) {
    out.extend([
        feature!("form", mention.form, mention.demonstrative, mention.conjunction, mention.clausal),
        feature!(
            "pronoun",
            mention.pronoun.map_or(99, |pronoun| pronoun as u32),
            mention.reflexive
        ),
        feature!("gender", mention.gender),
        feature!("number", mention.number),
        feature!("animacy", mention.animacy),
        feature!("type", mention.semantic_type, mention.proper_noun),
        feature!("role", mention.role, mention.embedded),
        feature!("class", mention.wordnet_class.map_or(99, |class| class.index())),
        feature!("quoted", mention.quoted, mention.quoted_speaker.is_some()),
        feature!(
            "links",
            mention.apposed_to.is_some(),
            mention.predicate_of.is_some(),
            mention.antecedent.is_some()
        ),
    ]);
    if let Some((first, others)) = mention.synsets.as_slice().split_first() {
        out.extend(
            first.ancestors().skip(1).map(|ancestor| feature!("ancestor", u32::from(ancestor))),
        );
        out.extend(
            others.iter().take(2).map(|sense| feature!("other class", sense.class().index())),
        );
    }
}

/// The other mentions with the same key.
#[derive(Clone, Copy)]
struct Repeats {
    before: u32,
    after: u32,
    /// Sentences since the last one.
    gap: Option<u32>,
}

fn repeats(mentions: &[Properties], key: impl Fn(&Properties) -> u32) -> Vec<Repeats> {
    let mut seen = HashMap::<u32, (u32, Option<u32>)>::new();
    let count = |mention: &Properties| {
        let (count, last) = seen.entry(key(mention)).or_default();
        *count += 1;
        Repeats {
            before: *count - 1,
            after: 0,
            gap: last.replace(mention.sentence).map(|last| last.abs_diff(mention.sentence)),
        }
    };
    let mut repeats: Vec<_> = mentions.iter().map(count).collect();
    for (mention, repeats) in mentions.iter().zip(&mut repeats) {
        repeats.after = seen[&key(mention)].0 - repeats.before - 1;
    }
    repeats
}
