//! Trains the type classifier and the antecedent scorer.
//!
//! An agent must learn from scores that are as uncertain as those of new documents, so each
//! training document is scored by networks that were trained without it.

use corefgym_common::{seeded, try_map};
use corefgym_corpus::{Document, Mention};
use corefgym_env::{BadParameter, Instance};
use rayon::prelude::*;

use crate::encoding::{Encoding, LinkFeatures};
use crate::folds::cross_fit;
use crate::mentions::align;
use crate::scorer::{self, Examples, Layout, ScorerInput, Target};
use crate::sparse::Vocabulary;
use crate::{
    Error, Featurizer, Hint, Mentions, NetworkParams, Networks, ScoredDocument, classifier, sources,
};

/// More data for the antecedent scorer. The agent does not train on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Auxiliary<'a> {
    /// Texts in which one pronoun's reference is known, with their detected mentions.
    pub hints: &'a [(&'a Hint, Mentions)],
    /// Documents of a corpus with other annotation rules, with their detected mentions. Only the
    /// mentions that it annotates are learned from, and their links get a feature of their own.
    pub documents: &'a [(&'a Document, Mentions)],
}

/// A training document's encoding, with the networks' targets.
pub(crate) struct TrainingDocument {
    pub encoding: Encoding,
    /// The features of the links that have targets, which each epoch reads again.
    links: LinkFeatures,
    targets: Vec<Target>,
    pub types: Vec<Option<usize>>,
    /// Whether each mention's entity has an earlier mention, and a later one.
    pub is_linked: Vec<[bool; 2]>,
}

impl TrainingDocument {
    fn annotated(
        featurizer: &Featurizer,
        (document, mentions): &(&Document, Mentions),
        is_auxiliary: bool,
    ) -> Result<Self, Error> {
        let (matches, gold) = align(document, &mentions.spans);
        let type_of = |matched: &Option<Mention>| {
            let name = &matched.as_ref()?.entity_type;
            classifier::TYPES.iter().position(|kind| kind.name() == name)
        };
        let entities = &gold.ids()[..matches.len()];
        let mut last = vec![0; entities.len()];
        entities.iter().enumerate().for_each(|(at, &entity)| last[entity as usize] = at);
        let is_linked =
            |(at, &entity): (usize, &u32)| [(entity as usize) < at, last[entity as usize] > at];

        let (encoding, encoder) =
            Encoding::new(featurizer, document, mentions, mentions.found_in.is_some())?;
        let mut targets = scorer::targets(&encoding, entities);
        // Corpora differ most over appositions and predicates.
        targets.retain(|target| {
            let it = &encoding.analysis.mentions()[target.later];
            !is_auxiliary
                || matches[target.later].is_some() && it.apposed_to.or(it.predicate_of).is_none()
        });
        Ok(Self {
            links: encoder.training_features(&encoding, &targets, is_auxiliary),
            encoding,
            targets,
            types: matches.iter().map(type_of).collect(),
            is_linked: entities.iter().enumerate().map(is_linked).collect(),
        })
    }

    fn hinted(
        featurizer: &Featurizer,
        (hint, mentions): &(&Hint, Mentions),
    ) -> Result<Self, Error> {
        let (encoding, encoder) = Encoding::new(featurizer, &hint.document, mentions, true)?;
        let targets = hint.targets(&encoding);
        let links = encoder.training_features(&encoding, &targets, false);
        Ok(Self { encoding, links, targets, types: Vec::new(), is_linked: Vec::new() })
    }

    fn examples<'a>(&'a self, classes: &'a ndarray::Array2<f32>) -> Examples<'a> {
        let input = ScorerInput { encoding: &self.encoding, classes, links: &self.links };
        Examples { input, targets: &self.targets }
    }
}

impl Networks {
    /// Trains the networks on parsed, annotated documents. Also returns each document's instance,
    /// with scores from networks that were trained without its fold.
    pub fn train(
        params: &NetworkParams,
        folds: usize,
        featurizer: &Featurizer,
        documents: &[(&Document, Mentions)],
        seed: u64,
    ) -> Result<(Self, Vec<Instance>), Error> {
        let (networks, scored) =
            Self::train_with(params, folds, featurizer, documents, Auxiliary::default(), seed)?;
        let instances = try_map(scored.par_iter().zip(documents), |(scored, it)| {
            scored.instance(Some(it.1.gold_clustering(it.0)))
        })?;
        Ok((networks, instances))
    }

    /// As [`train`](Self::train), with more data, and returning the documents' out-of-fold scores.
    pub fn train_with(
        params: &NetworkParams,
        folds: usize,
        featurizer: &Featurizer,
        documents: &[(&Document, Mentions)],
        auxiliary: Auxiliary<'_>,
        seed: u64,
    ) -> Result<(Self, Vec<ScoredDocument>), Error> {
        params.check()?;
        BadParameter::unless(folds >= 2, "folds", folds as f64, "at least 2")
            .map_err(corefgym_env::Error::from)?;
        let sources = sources(&Vec::from_iter(documents.iter().map(|it| it.0)));
        let mut own = try_map(documents, |it| TrainingDocument::annotated(featurizer, it, false))?;
        let mut others =
            try_map(auxiliary.documents, |it| TrainingDocument::annotated(featurizer, it, true))?;
        let mut hints = try_map(auxiliary.hints, |it| TrainingDocument::hinted(featurizer, it))?;
        let vector_length = own.first().map_or(0, |it| it.encoding.vectors.ncols() as u32);
        let has_prior = own.first().is_some_and(|it| it.encoding.prior.is_some());
        own.iter()
            .chain(&others)
            .chain(&hints)
            .try_for_each(|it| it.encoding.check_inputs(vector_length, has_prior))?;

        let counted = || sources.iter().copied().chain(own.len()..).zip(own.iter().chain(&others));
        let least = Vocabulary::threshold(params.min_documents, &sources);
        let mention_features =
            Vocabulary::of(counted().map(|(at, it)| (at, &it.encoding.mention_features)), least);
        let link_features =
            Vocabulary::of(counted().map(|(at, it)| (at, &it.links.lists)), 2 * least - 1);
        own.par_iter_mut().chain(&mut others).chain(&mut hints).for_each(|it| {
            mention_features.number(&mut it.encoding.mention_features);
            link_features.number(&mut it.links.lists);
        });
        let layout = Layout {
            mention_inputs: vector_length + mention_features.len(),
            link_features: link_features.len(),
            has_prior,
        };

        let (typer, classes) = cross_fit(
            &Vec::from_iter(&own),
            &sources,
            folds,
            |own, fold| {
                let rng = &mut seeded(seed, 1 << 32 | fold);
                classifier::train(&params.typer, layout.mention_inputs, own, rng)
            },
            |net, document| classifier::predict(net, &document.encoding),
        );
        let classify = |it: &TrainingDocument| classifier::predict(&typer, &it.encoding);
        let more_classes: Vec<_> = others.par_iter().chain(&hints).map(classify).collect();
        let more = others.iter().chain(&hints).zip(&more_classes);
        let more = Vec::from_iter(more.map(|(it, classes)| it.examples(classes)));
        let (linker, scores) = cross_fit(
            &Vec::from_iter(own.iter().zip(&classes).map(|(it, classes)| it.examples(classes))),
            &sources,
            folds,
            |own, fold| {
                let rng = &mut seeded(seed, 2 << 32 | fold);
                scorer::train(&params.linker, layout, own.iter().chain(&more), rng)
            },
            |net, Examples { input: it, .. }| {
                scorer::score(net, layout, it.encoding, it.classes, |_| it.links)
            },
        );

        let min_probability = params.min_probability;
        let networks =
            Self { vector_length, mention_features, link_features, typer, linker, min_probability };
        let scored = own.into_iter().zip(classes).zip(scores);
        let scored =
            scored.map(|((it, classes), scores)| networks.scored(it.encoding, classes, scores));
        let scored = scored.collect();
        Ok((networks, scored))
    }
}
