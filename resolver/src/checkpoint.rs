//! The checksum by which a checkpoint knows its own run.
//!
//! All that comes before the first epoch is worked out again on resuming, so it must be the same.

use std::hash::Hash;

use corefgym_corpus::Document;

use crate::{Config, Hint};

pub(crate) fn run_checksum(
    config: &Config,
    splits: [&[Document]; 2],
    auxiliary: &[Document],
    hints: &[Hint],
) -> u32 {
    // Saying that there is no value of the state is the same run as having none by default.
    let mut config = config.clone();
    let (linear, fitted) = (&mut config.linear, &mut config.fitted);
    for (chosen, gamma) in
        [(&mut linear.state_value, linear.gamma), (&mut fitted.state_value, fitted.gamma)]
    {
        chosen.take_if(|chosen| !*chosen && !corefgym_agents::uses_state_value(None, gamma));
    }
    let mut hasher = crc32fast::Hasher::new();
    (config.to_toml(), splits.map(<[_]>::len)).hash(&mut hasher);
    hints.iter().for_each(|it| (it.pronoun, &it.name, &it.other_name).hash(&mut hasher));
    for document in
        splits.into_iter().flatten().chain(auxiliary).chain(hints.iter().map(|it| &it.document))
    {
        document.words.iter().for_each(|it| {
            (&it.form, &it.lemma, &it.upos, &it.xpos, &it.deprel, it.parent).hash(&mut hasher)
        });
        document
            .sentences
            .iter()
            .for_each(|it| (&it.words, it.paragraph, &it.speaker, &it.addressee).hash(&mut hasher));
        document
            .mentions
            .iter()
            .for_each(|it| (it.span(), it.head, it.entity, &it.entity_type).hash(&mut hasher));
    }
    hasher.finalize()
}
