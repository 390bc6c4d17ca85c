//! Trains the type classifier and the antecedent scorer.
//!
//! An agent must learn from scores that are as uncertain as those of new documents, so each
//! training document is scored by networks that were trained without it.

use corefgym_common::{seeded, try_map};
use corefgym_corpus::{Document, Mention};
use corefgym_env::{Clustering, Instance};
use rayon::prelude::*;

use crate::columns::Scored;
use crate::encoding::{Encoding, LinkFeatures};
use crate::folds::cross_fit;
use crate::mentions::align;
use crate::scorer::{self, Examples, Layout, ScorerInput, Target};
use crate::sparse::Vocabulary;
use crate::{Error, Featurizer, Hint, Mentions, NetworkParams, Networks, classifier};

/// A document's encoding with the features of all its links, which each epoch reads again.
fn read_whole(
    featurizer: &Featurizer,
    document: &Document,
    mentions: &Mentions,
) -> Result<(Encoding, LinkFeatures), Error> {
    let (encoding, encoder) = Encoding::new(featurizer, document, mentions)?;
    let links = encoder.features(&encoding, 0..encoding.len());
    Ok((encoding, links))
}

/// A training document's encoding, with the networks' targets.
pub(crate) struct TrainingDocument {
    pub encoding: Encoding,
    links: LinkFeatures,
    gold: Clustering,
    targets: Vec<Target>,
    pub types: Vec<Option<usize>>,
    /// Whether each mention's entity has an earlier mention, and a later one.
    pub is_linked: Vec<[bool; 2]>,
}

impl TrainingDocument {
    fn new(
        featurizer: &Featurizer,
        document: &Document,
        mentions: &Mentions,
    ) -> Result<Self, Error> {
        let (matches, gold) = align(document, &mentions.spans);
        let type_of = |matched: Option<Mention>| {
            classifier::TYPES
                .iter()
                .position(|&name| matched.as_ref().is_some_and(|it| it.entity_type == name))
        };
        let entities = &gold.ids()[..matches.len()];
        let mut last = vec![0; entities.len()];
        entities.iter().enumerate().for_each(|(at, &entity)| last[entity as usize] = at);
        let is_linked =
            |(at, &entity): (usize, &u32)| [(entity as usize) < at, last[entity as usize] > at];
        let (encoding, links) = read_whole(featurizer, document, mentions)?;
        Ok(Self {
            targets: scorer::targets(&encoding, entities),
            encoding,
            links,
            gold: gold.clone(),
            types: matches.into_iter().map(type_of).collect(),
            is_linked: entities.iter().enumerate().map(is_linked).collect(),
        })
    }
}

impl Networks {
    /// Trains the networks on parsed, annotated documents. Also returns each document's instance,
    /// with scores from networks that were trained without its fold.
    pub fn train(
        params: &NetworkParams,
        folds: usize,
        featurizer: &Featurizer,
        problems: &[(&Document, Mentions)],
        hints: &[(&Hint, Mentions)],
        seed: u64,
    ) -> Result<(Self, Vec<Instance>), Error> {
        params.check()?;
        corefgym_env::BadParameter::unless(folds >= 2, "folds", folds as f64, "at least 2")
            .map_err(corefgym_env::Error::from)?;
        let mut annotated = try_map(problems, |(document, mentions)| {
            TrainingDocument::new(featurizer, document, mentions)
        })?;
        let vector_length =
            annotated.first().map_or(0, |document| document.encoding.vectors.ncols() as u32);
        annotated.iter().try_for_each(|document| document.encoding.check_vectors(vector_length))?;
        let least = params.min_documents.max(1).min(annotated.len().div_ceil(8) as u32);
        let mention_features = Vocabulary::of(
            annotated.iter().map(|document| &document.encoding.mention_features),
            least,
        );
        let link_features =
            Vocabulary::of(annotated.iter().map(|document| &document.links.lists), 2 * least - 1);
        let number = |encoding: &mut Encoding, links: &mut LinkFeatures| {
            mention_features.number(&mut encoding.mention_features);
            link_features.number(&mut links.lists);
        };
        annotated
            .par_iter_mut()
            .for_each(|document| number(&mut document.encoding, &mut document.links));
        let layout = Layout {
            mention_inputs: vector_length + mention_features.len(),
            link_features: link_features.len(),
        };

        let (typer, classes) = cross_fit(
            &Vec::from_iter(&annotated),
            folds,
            |annotated, fold| {
                classifier::train(
                    &params.typer,
                    layout.mention_inputs,
                    annotated,
                    &mut seeded(seed, 1 << 32 | fold),
                )
            },
            |net, document| classifier::predict(net, &document.encoding),
        );
        let hints = try_map(hints, |(hint, mentions)| {
            let (mut encoding, mut links) = read_whole(featurizer, &hint.document, mentions)?;
            encoding.check_vectors(vector_length)?;
            number(&mut encoding, &mut links);
            Ok::<_, Error>((
                classifier::predict(&typer, &encoding),
                hint.targets(&encoding),
                encoding,
                links,
            ))
        })?;
        let examples_of = |encoding, classes, links, targets| Examples {
            input: ScorerInput { encoding, classes, links },
            targets,
        };
        let hints: Vec<_> = hints
            .iter()
            .map(|(classes, targets, encoding, links)| {
                examples_of(encoding, classes, links, targets.as_slice())
            })
            .collect();
        let documents = (annotated.iter().zip(&classes))
            .map(|(it, classes)| examples_of(&it.encoding, classes, &it.links, &it.targets));
        let (linker, scores) = cross_fit(
            &Vec::from_iter(documents),
            folds,
            |documents, fold| {
                scorer::train(
                    &params.linker,
                    layout,
                    documents,
                    &hints,
                    &mut seeded(seed, 2 << 32 | fold),
                )
            },
            |net, Examples { input: it, .. }| {
                scorer::score(net, layout, it.encoding, it.classes, |_| it.links)
            },
        );

        let scored: Vec<_> = annotated.iter().zip(classes.iter().zip(&scores)).collect();
        let instances =
            try_map(&scored, |(TrainingDocument { encoding, gold, .. }, (classes, scores))| {
                Scored { encoding, classes, scores }
                    .instance(params.min_probability, Some(gold.clone()))
            })?;
        Ok((
            Self {
                vector_length,
                mention_features,
                link_features,
                typer,
                linker,
                min_probability: params.min_probability,
            },
            instances,
        ))
    }
}
