//! What a text's structure settles, so that the model need not guess it.
//!
//! The model reads only the running text, as it did in training, where speakers are not words. Each
//! speaker's label then joins that speaker's *I*.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use corefgym_corpus::{Document, Mention, Sentence, Word};
use corefgym_features::{Analysis, Form, Pronoun};
use corefgym_syntax::Role;

use crate::prediction::Prediction;
use crate::{EntityType, Error, MentionSource, Merge};

/// Lets `run` predict on the document without its labels and datelines, and puts those back.
pub(crate) fn predict(
    document: &Document,
    source: MentionSource,
    run: impl FnOnce(&Document) -> Result<Prediction, Error>,
) -> Result<Prediction, Error> {
    if document.sentences.iter().all(|it| is_read(it) && it.speaker.is_none()) {
        return run(document);
    }
    let (running_text, originals) = running_text(document);
    let mut prediction = run(&running_text)?;
    for mention in &mut prediction.mentions {
        let [start, last, head] =
            [mention.start, mention.end - 1, mention.head].map(|it| originals[it as usize]);
        (mention.start, mention.end, mention.head) = (start, last + 1, head);
    }
    add_mentions(
        &mut prediction,
        match source {
            MentionSource::Gold => document.mentions.clone(),
            MentionSource::Predicted => speakers_mentions(document),
        },
    );
    link_speakers(&mut prediction, document)?;
    Ok(prediction)
}

fn is_read(sentence: &Sentence) -> bool {
    matches!(Role::of(sentence), Role::Body | Role::Heading)
}

/// The sentences that the model reads, and for each of their words its index in `document`.
fn running_text(document: &Document) -> (Document, Vec<u32>) {
    let (mut kept, mut originals) = (Document::default(), Vec::new());
    for sentence in document.sentences.iter().filter(|it| is_read(it)) {
        let shift = sentence.words.start - originals.len() as u32;
        let paragraph = match (kept.sentences.last(), originals.last()) {
            (Some(last), Some(&word)) => {
                let before = document.sentences[document.sentence_of(word)].paragraph;
                last.paragraph + u32::from(before != sentence.paragraph)
            }
            _ => 0,
        };
        let words = sentence.words.start - shift..sentence.words.end - shift;
        kept.sentences.push(Sentence { words, paragraph, ..sentence.clone() });
        for word in sentence.words.clone().map(|it| &document.words[it as usize]) {
            kept.words.push(Word { parent: word.parent.map(|it| it - shift), ..word.clone() });
        }
        originals.extend(sentence.words.clone());
    }
    let moved = |mention: &Mention| {
        let [start, last, head] = [mention.start, mention.end - 1, mention.head]
            .map(|it| originals.binary_search(&it).ok());
        Some(Mention {
            entity: mention.entity,
            ..Mention::new(start? as u32..last? as u32 + 1, head? as u32)
        })
    };
    kept.mentions = document.mentions.iter().filter_map(moved).collect();
    (kept, originals)
}

/// Each label, and each speaker's *I*, which the model leaves out if it finds nothing to link it to.
fn speakers_mentions(document: &Document) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for sentence in document.sentences.iter().filter(|it| it.speaker.is_some()) {
        let words = sentence.words.clone();
        if Role::of(sentence) == Role::Speaker {
            mentions.push(Mention::new(words.clone(), document.head_of(words)));
        } else if is_read(sentence) {
            let is_first_person = |&index: &u32| {
                let Word { form, upos, .. } = &document.words[index as usize];
                upos == "PRON"
                    && ["i", "me", "my", "mine", "myself"].contains(&&*form.to_lowercase())
            };
            mentions.extend(words.filter(is_first_person).map(|it| Mention::new(it..it + 1, it)));
        }
    }
    mentions
}

/// Adds, as entities of their own, those of some mentions that a prediction lacks.
fn add_mentions(prediction: &mut Prediction, mentions: Vec<Mention>) {
    let order = |mention: &Mention| (mention.start, Reverse(mention.end));
    let mut all = BTreeMap::from_iter(mentions.into_iter().map(|it| (order(&it), (it, None))));
    all.extend(
        prediction.mentions.drain(..).zip(0..).map(|(it, old)| (order(&it), (it, Some(old)))),
    );
    let (mentions, olds): (_, Vec<Option<usize>>) = all.into_values().unzip();
    let mut news = vec![0; prediction.confidences.len()];
    olds.iter().enumerate().for_each(|(new, old)| old.iter().for_each(|&old| news[old] = new));
    prediction
        .merges
        .iter_mut()
        .for_each(|merge| merge.clusters = merge.clusters.map(|it| news[it]));
    prediction.confidences =
        olds.iter().map(|old| old.map_or(1.0, |it| prediction.confidences[it])).collect();
    prediction.types = olds.iter().map(|old| prediction.types[(*old)?]).collect();
    prediction.clustering = Merge::clustering(&prediction.merges, olds.len());
    prediction.mentions = mentions;
}

/// Merges each speaker's labels, their own *I* outside quotations, and mentions of their name.
fn link_speakers(prediction: &mut Prediction, document: &Document) -> Result<(), Error> {
    let analysis = Analysis::new(document, &prediction.mentions)?;
    let by_name = speakers_by_name(document);
    // By cluster, its speaker. A label or an *I* is surer than a name, so those come first.
    let (mut own, mut named) = (Vec::new(), Vec::new());
    for (index, (mention, properties)) in
        prediction.mentions.iter().zip(analysis.mentions()).enumerate()
    {
        let cluster = prediction.clustering.ids()[index];
        let sentence = &document.sentences[document.sentence_of(mention.head)];
        if Role::of(sentence) == Role::Speaker
            || properties.pronoun == Some(Pronoun::I) && !properties.quoted
        {
            if let Some(speaker) = &sentence.speaker {
                own.push((cluster, speaker.to_lowercase().to_string()));
                prediction.confidences[index] = 1.0;
            }
        } else if properties.form == Form::Name {
            let name = document.text(mention.span()).to_lowercase();
            let name = name.trim_end_matches("'s").trim_end_matches("’s");
            named.extend(by_name.get(name).cloned().flatten().map(|speaker| (cluster, speaker)));
        }
    }
    let speakers = BTreeMap::from_iter(own.into_iter().chain(named).rev());

    let mut firsts = HashMap::new();
    for (&cluster, speaker) in &speakers {
        let first = *firsts.entry(speaker).or_insert(cluster);
        let merge = Merge { clusters: [first as usize, cluster as usize], value: 0.0 };
        prediction.merges.extend((first != cluster).then_some(merge));
    }
    for (kind, cluster) in prediction.types.iter_mut().zip(prediction.clustering.ids()) {
        *kind = speakers.get(cluster).map_or(*kind, |_| Some(EntityType::Person));
    }
    prediction.clustering = Merge::clustering(&prediction.merges, prediction.mentions.len());
    Ok(())
}

/// The speaker that each whole or first name means, in lowercase. It is `None` if several share it.
fn speakers_by_name(document: &Document) -> HashMap<String, Option<String>> {
    let mut by_name = HashMap::new();
    for speaker in document.sentences.iter().filter_map(|it| it.speaker.as_ref()) {
        let speaker = speaker.to_lowercase().to_string();
        for name in
            [&*speaker].into_iter().chain(speaker.split(' ').next()).filter(|it| it.len() > 1)
        {
            let known = by_name.entry(name.into()).or_insert_with(|| Some(speaker.clone()));
            known.take_if(|known| *known != speaker);
        }
    }
    by_name
}
