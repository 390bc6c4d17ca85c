//! What is said of one mention: its words, its place in the tree, and its echoes in the document.

use corefgym_features::Properties;
use hashbrown::HashMap;

use super::{Lists, Words, bucket, cue, hash};

/// How many of a mention's words and dependents are read.
const REACH: usize = 8;

/// The cues of each mention, given its chance of being one.
pub(crate) fn cues(words: &Words, mentions: &[Properties], chances: &[f32]) -> Lists {
    let (same_head, same_text) =
        (echoes(mentions, |it| it.head_noun), echoes(mentions, |it| it.informative_text));
    let mut first_use = HashMap::new();
    (0..words.len()).for_each(|word| drop(first_use.try_insert(words[word].stem, word)));

    let mut lists = Lists::default();
    for (index, mention) in mentions.iter().enumerate() {
        let (out, form) = (&mut lists.items, mention.form);
        head_cues(words, mention.span.head, out);
        span_cues(words, mention, out);
        property_cues(mention, out);
        let (heads, texts) = (same_head[index], same_text[index]);
        out.extend([
            cue!("same head before", form, bucket(heads.before)),
            cue!("same head after", form, bucket(heads.after)),
            cue!("same head gap", form, heads.gap.map_or(99, bucket)),
            cue!("same text", form, texts.before.min(2), texts.after.min(2)),
            cue!(
                "stem used before",
                form,
                first_use[&words[mention.span.head].stem] < mention.span.start
            ),
            cue!("chance", chances[index] * 10.0, chances[index] > 0.97),
            cue!("sentence number", bucket(mention.sentence).min(6)),
            cue!(
                "has speakers",
                words.has_speakers,
                mention.pronoun.map_or(0, |pronoun| pronoun.person())
            ),
        ]);
        lists.close();
    }
    lists
}

/// The cues of a word as the head of a phrase.
pub(crate) fn head_cues(words: &Words, at: u32, out: &mut Vec<u32>) {
    let head = &words[at];
    let governor = words.or_nothing(head.parent);
    let case = words.or_nothing(words.child(at, hash("case")));
    out.extend([
        cue!("head", head.lemma),
        cue!("head suffix", head.suffix),
        cue!("head shape", head.shape, head.upos),
        cue!("head tag", head.xpos),
        cue!("head cluster 6", head.cluster & 0x3f),
        cue!("head cluster 10", head.cluster & 0x3ff),
        cue!("head cluster", head.cluster),
        cue!("relation", head.relation),
        cue!("preposition", case.form),
        cue!("governor", governor.lemma),
        cue!("governor cluster", governor.cluster & 0xff),
        cue!("governor tag", governor.xpos, head.relation),
        cue!("governor relation", governor.relation),
    ]);
    for &child in words.children(at).iter().take(REACH) {
        out.push(cue!("child", words[child].relation));
    }
    // A subject's clause shows whether *it* is empty, and whether *you* is anyone.
    if let Some(parent) = head.parent.filter(|_| head.upos == hash("PRON")) {
        for &sibling in words.children(parent).iter().take(REACH).filter(|&&sibling| sibling != at)
        {
            let sibling = &words[sibling];
            let is_function_word =
                [hash("AUX"), hash("SCONJ"), hash("PART")].contains(&sibling.upos);
            out.push(cue!(
                "sibling",
                sibling.relation,
                if is_function_word { sibling.lemma } else { 0 }
            ));
        }
    }
}

fn span_cues(words: &Words, mention: &Properties, out: &mut Vec<u32>) {
    let (first, last, head) = (mention.span.start, mention.span.end - 1, mention.span.head);
    let sentence = words.sentence(head);
    let (before, after) = (words.beside(first, -1), words.beside(last, 1));
    out.extend([
        cue!("first", words[first].form),
        cue!("first tag", words[first].xpos),
        cue!("last tag", words[last].xpos),
        cue!("before", before.form),
        cue!("before tag", before.xpos),
        cue!("after", after.form),
        cue!("after tag", after.xpos),
        cue!("words before head", bucket(head - first)),
        cue!("words after head", bucket(last - head)),
        cue!("place", bucket(first.saturating_sub(sentence.words.start))),
        cue!("sentence length", bucket(sentence.words.len() as u32)),
        cue!(
            "sentence end",
            words[sentence.words.end - 1].xpos,
            words[sentence.words.end - 1].form == hash("?")
        ),
        cue!("sentence root", words[sentence.root].xpos),
    ]);
    for word in (first..head).rev().take(3) {
        out.extend([
            cue!("modifier", words[word].lemma),
            cue!("modifier cluster", words[word].cluster & 0xff),
        ]);
    }
}

fn property_cues(mention: &Properties, out: &mut Vec<u32>) {
    out.extend([
        cue!("form", mention.form, mention.demonstrative, mention.conjunction, mention.clausal),
        cue!("pronoun", mention.pronoun.map_or(99, |pronoun| pronoun as u32), mention.reflexive),
        cue!("gender", mention.gender),
        cue!("number", mention.number),
        cue!("animacy", mention.animacy),
        cue!("type", mention.semantic_type, mention.proper_noun),
        cue!("role", mention.role, mention.embedded),
        cue!("class", mention.wordnet_class.map_or(99, |class| class.index())),
        cue!("quoted", mention.quoted, mention.quoted_speaker.is_some()),
        cue!(
            "links",
            mention.apposed_to.is_some(),
            mention.predicate_of.is_some(),
            mention.antecedent.is_some()
        ),
    ]);
    if let Some((first, others)) = mention.synsets.as_slice().split_first() {
        out.extend(first.ancestors().skip(1).map(|ancestor| cue!("ancestor", u32::from(ancestor))));
        out.extend(others.iter().take(2).map(|sense| cue!("other class", sense.class().index())));
    }
}

/// The other mentions with the same key.
#[derive(Clone, Copy)]
struct Echoes {
    before: u32,
    after: u32,
    /// Sentences since the last one.
    gap: Option<u32>,
}

fn echoes(mentions: &[Properties], key: impl Fn(&Properties) -> u32) -> Vec<Echoes> {
    let mut seen = HashMap::<u32, (u32, Option<u32>)>::new();
    let count = |mention: &Properties| {
        let (count, last) = seen.entry(key(mention)).or_default();
        *count += 1;
        Echoes {
            before: *count - 1,
            after: 0,
            gap: last.replace(mention.sentence).map(|last| last.abs_diff(mention.sentence)),
        }
    };
    let mut echoes: Vec<_> = mentions.iter().map(count).collect();
    for (mention, echoes) in mentions.iter().zip(&mut echoes) {
        echoes.after = seen[&key(mention)].0 - echoes.before - 1;
    }
    echoes
}
