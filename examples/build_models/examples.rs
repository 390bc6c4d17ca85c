//! Writes the examples that `tune_adapters.py` learns from.
//!
//! Each is a safetensors file named `CORPUS-HALF-NUMBER`, with the output of the encoder's frozen
//! layers. So the script needs no tokenizer, and runs only the layers that it tunes.

use std::path::Path;

use anyhow::Result;
use corefgym::agents::seeded;
use corefgym::corpus::{Document, Mention};
use corefgym::encoder::{Pretrained, word_numbers};
use corefgym::neural::{GenderSwap, Occupations, excerpts, key_words};
use corefgym::resolver::Hint;
use half::f16;
use rayon::prelude::*;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

/// GUM's entity types.
const TYPES: &str = "person place organization object event time substance animal plant abstract";

/// A text, with its annotation under each of some schemes.
pub struct Example {
    pub name: String,
    pub schemes: Vec<(&'static str, Document)>,
}

impl Example {
    pub fn new(corpus: &str, number: usize, schemes: Vec<(&'static str, Document)>) -> Self {
        Self { name: format!("{corpus}-{}-{number}", number % 2), schemes }
    }

    /// The first rows of GAP as they are, and the rest with occupations for their names.
    pub fn of_gap(hints: &[Hint], as_they_are: usize, occupations: &Occupations) -> Vec<Self> {
        let example = |(number, hint)| {
            let (mut corpus, mut document) = ("gap", annotated(hint));
            if number >= as_they_are {
                (corpus, document) =
                    ("gapjobs", occupations.apply(&document, &mut seeded(2, number as u64))?);
            }
            let schemes = vec![("gum", document.clone()), ("ontonotes", document)];
            (schemes[0].1.mentions.len() == 3).then(|| Self::new(corpus, number, schemes))
        };
        hints.iter().enumerate().filter_map(example).collect()
    }

    /// Each GUM document as it is, with genders swapped, and as excerpts. Some excerpts that have
    /// *he* or *she* have occupations for their names.
    pub fn of_gum(gum: &[Document], ontogum: &[Document], occupations: &Occupations) -> Vec<Self> {
        let (swap, mut examples) = (GenderSwap::new(gum), Vec::new());
        for (number, (document, other)) in gum.iter().zip(ontogum).enumerate() {
            let both = |document: Document| {
                let other = Document { mentions: other.mentions.clone(), ..document.clone() };
                vec![("gum", document), ("ontonotes", other)]
            };
            let rng = &mut seeded(1, number as u64);
            let mut swapped = swap.apply(document, rng);
            // GUM says who speaks each quotation in a story, and raw text does not.
            if swapped.sentences.iter().any(|it| it.speaker.is_none()) {
                swapped.sentences.iter_mut().for_each(|it| it.speaker = None);
            }
            let short = [document, &swapped].map(|it| excerpts(it, rng).into_iter().step_by(3));
            let gendered =
                [document, &swapped].map(|it| excerpts(it, rng)).concat().into_iter().filter(
                    |it| {
                        it.words.len() < 150
                            && it.words.iter().any(|word| ["he", "she"].contains(&&*word.lemma))
                    },
                );
            let jobs = gendered.filter_map(|it| Some(("jobs", occupations.apply(&it, rng)?)));
            for (part, (corpus, excerpt)) in
                short.into_iter().flatten().map(|it| ("excerpt", it)).chain(jobs).enumerate()
            {
                let example = Self::new(corpus, number, vec![("gum", excerpt)]);
                examples.push(Self { name: format!("{}-{part}", example.name), ..example });
            }
            examples.push(Self::new("gum", number, both(document.clone())));
            examples.push(Self::new("swapped", number, both(swapped)));
        }
        examples
    }

    fn write(&self, encoder: &Pretrained, path: &Path) -> Result<()> {
        let document = &self.schemes[0].1;
        let (mut states, mut lengths, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for window in encoder.windows(document)? {
            let start: i32 = lengths.iter().sum();
            spans.extend(
                window.words.iter().flat_map(|it| [it.start, it.end].map(|at| start + at as i32)),
            );
            lengths.push(window.tokens.len() as i32);
            let values = encoder.hidden_states(&window).into_iter();
            states.extend(values.flat_map(|it| f16::from_f32(it).to_le_bytes()));
        }
        let numbers = word_numbers(document).as_flattened().iter().map(|&it| it as i32).collect();
        let entity_type =
            |mention: &Mention| TYPES.split(' ').position(|it| it == mention.entity_type);
        let mut arrays = vec![("windows", lengths), ("spans", spans), ("numbers", numbers)];
        arrays.push(("types", by_word(document, |it| entity_type(it).map_or(-1, |it| it as i32))));
        arrays.extend(
            self.schemes.iter().map(|(name, it)| (*name, by_word(it, |it| it.entity as i32))),
        );

        let to_bytes =
            |values: Vec<i32>| Vec::from_iter(values.into_iter().flat_map(i32::to_le_bytes));
        let arrays = arrays.into_iter().map(|(name, values)| (name, Dtype::I32, to_bytes(values)));
        let arrays = Vec::from_iter(arrays.chain([("states", Dtype::F16, states)]));
        let views = arrays.iter().map(|(name, kind, bytes)| {
            Ok((name, TensorView::new(*kind, vec![8 * bytes.len() / kind.bitsize()], bytes)?))
        });
        Ok(safetensors::serialize_to_file(views.collect::<Result<Vec<_>>>()?, None, path)?)
    }
}

/// A row of GAP, as three mentions.
fn annotated(Hint { document, pronoun, name, other_name }: &Hint) -> Document {
    let mention = |(span, entity): (std::ops::Range<u32>, u32)| {
        let is_head =
            |&at: &u32| document.words[at as usize].parent.is_none_or(|it| !span.contains(&it));
        let head = span.clone().find(is_head).unwrap_or(span.start);
        Mention { entity, entity_type: "person".into(), ..Mention::new(span, head) }
    };
    let spans = [(*pronoun..pronoun + 1, 0), (name.clone(), 0), (other_name.clone(), 1)];
    Document { mentions: spans.map(mention).into(), ..document.clone() }
}

/// For each word, a label of the mention that it stands for, or −1.
fn by_word(document: &Document, label: impl Fn(&Mention) -> i32) -> Vec<i32> {
    let (mentions, mut labels) = (document.gold().0, vec![-1; document.words.len()]);
    for (word, mention) in key_words(document, &mentions).into_iter().zip(&mentions).rev() {
        labels[word as usize] = label(mention);
    }
    labels
}

/// Writes those that are not in `folder` yet.
pub fn write(examples: &[Example], encoder: &Pretrained, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    examples.par_iter().try_for_each(|example| {
        let path = folder.join(&example.name).with_extension("safetensors");
        if path.exists() { Ok(()) } else { example.write(encoder, &path) }
    })
}
