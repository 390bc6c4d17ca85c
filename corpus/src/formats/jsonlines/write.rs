//! The jsonlines writer.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;

use serde::Serialize;

use crate::{Document, Losses};

/// The e2e-coref layout.
#[derive(Serialize)]
struct Written<'a> {
    doc_key: Cow<'a, str>,
    sentences: Vec<Vec<&'a str>>,
    speakers: Vec<Vec<Cow<'a, str>>>,
    clusters: Vec<Vec<[u32; 2]>>,
}

pub(crate) fn write(
    document: &Document,
    out: &mut impl io::Write,
    losses: &mut Losses,
) -> io::Result<()> {
    losses.layer("XPOS tags", document.words.iter().any(|word| !word.xpos.is_empty()));
    let mut entities: BTreeMap<u32, Vec<[u32; 2]>> = BTreeMap::new();
    for mention in document.mentions.iter().filter(|it| it.start < it.end) {
        entities.entry(mention.entity).or_default().push([mention.start, mention.end - 1]);
    }
    let sentences = document.sentences_or_whole();
    let form = |index: u32| document.words[index as usize].form.as_str();
    let name = document.name();
    let written = Written {
        doc_key: if name.is_empty() { "".into() } else { losses.cell(&name, |_| false) },
        sentences: sentences.iter().map(|it| it.words.clone().map(form).collect()).collect(),
        speakers: (sentences.iter())
            .map(|it| {
                vec![losses.cell(it.speaker.as_deref().unwrap_or("-"), |_| false); it.words.len()]
            })
            .collect(),
        clusters: entities.into_values().collect(),
    };
    let mut line = serde_json::to_vec(&written)?;
    line.push(b'\n');
    out.write_all(&line)
}
