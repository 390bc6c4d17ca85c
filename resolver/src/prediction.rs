//! A model at work on one document.

use std::collections::HashMap;

use corefgym_corpus::{Document, Mention};
use corefgym_env::{Action, Clustering, CorefEnv, Instance, Valued};
use corefgym_neural::{EntityType, KnownNames, Mentions, Merge};

use crate::parsing::with_syntax;
use crate::{Error, MentionSource, Model, limits};

/// What a model made of one document.
pub(crate) struct Prediction {
    /// The mentions that it reports, and their entities.
    pub mentions: Vec<Mention>,
    pub clustering: Clustering,
    pub merges: Vec<Merge>,
    /// By mention: the confidence of its link, and its entity's type.
    pub confidences: Vec<f32>,
    pub types: Vec<Option<EntityType>>,
}

impl Prediction {
    /// The document with these entities in place of its own.
    pub fn annotate(&self, document: &Document) -> Document {
        let mut document = document.regrouped(&self.mentions, &self.clustering);
        let types = self.mentions.iter().zip(&self.types);
        let types: HashMap<_, _> =
            types.filter_map(|(it, kind)| Some((it.span(), (*kind)?))).collect();
        for mention in &mut document.mentions {
            mention.entity_type = types.get(&mention.span()).map_or("", |kind| kind.name()).into();
        }
        document
    }
}

impl Model {
    /// An instance of a document with this model's features, with gold if it is annotated. The
    /// rewards on predicted mentions count those that are spurious and those that are missed.
    pub fn instance(&self, document: &Document, source: MentionSource) -> Result<Instance, Error> {
        limits::check_length(document)?;
        let document = with_syntax(document, source);
        let mentions = self.mentions(&document, source)?;
        let gold = document.has_coreference().then(|| mentions.gold_clustering(&document));
        self.inputs.instance(&document, &mentions, gold)
    }

    /// The document with the model's entities in place of its own, which are not read. A document
    /// that lacks syntax is parsed.
    pub fn predict(&self, document: &Document, source: MentionSource) -> Result<Document, Error> {
        limits::check_length(document)?;
        let document = with_syntax(document, source);
        Ok(self.run(&document, source, &KnownNames::default())?.annotate(&document))
    }

    fn mentions(&self, document: &Document, source: MentionSource) -> Result<Mentions, Error> {
        let detector = match source {
            MentionSource::Gold => None,
            MentionSource::Predicted => Some(self.detector.as_ref().ok_or(Error::NoDetector)?),
        };
        self.inputs.mentions(detector, document)
    }

    /// Plays an episode to its end with the model's policy, and returns the merges.
    pub(crate) fn play(&self, mut env: CorefEnv) -> Result<Vec<Merge>, Error> {
        let (mut policy, mut merges) = (self.policy()?, Vec::new());
        while !env.is_over()
            && let Some(Valued { action: action @ Action::Merge(a, b), value }) =
                policy.next_action(&env)?
        {
            merges.push(Merge { clusters: [a as usize, b as usize], value });
            env.step(action)?;
        }
        Ok(merges)
    }

    pub(crate) fn run(
        &self,
        document: &Document,
        source: MentionSource,
        names: &KnownNames,
    ) -> Result<Prediction, Error> {
        let (mentions, rules) = (self.mentions(document, source)?, self.config.rules()?);
        let count = mentions.spans().len();
        let scored = self.inputs.score(document, &mentions)?;
        let merges = match &scored {
            // Version 1 had no calibrator.
            Some(scored) if self.calibrator.is_none() && names.is_empty() => {
                scored.cluster_as_version_1(&rules, |env| self.play(env))?
            }
            Some(scored) => scored.cluster(&rules, names, |env| self.play(env))?,
            None => {
                self.play(CorefEnv::new(rules, &self.inputs.instance(document, &mentions, None)?))?
            }
        };
        let clustering = Merge::clustering(&merges, count);
        let (mut types, mut is_linked) = (vec![None; count], vec![false; count]);
        for members in clustering.clusters() {
            let kind = scored.as_ref().and_then(|scored| scored.entity_type(&members));
            for &member in &members {
                (types[member as usize], is_linked[member as usize]) = (kind, members.len() > 1);
            }
        }
        let confidences =
            scored.map_or(vec![1.0; count], |it| it.confidences(&merges, self.calibrator.as_ref()));

        // A predicted mention that is left alone is reported only if it is likelier than not.
        let keeps_singletons = source == MentionSource::Gold
            || self.detector.as_ref().is_some_and(|it| it.finds_singletons());
        let is_kept = |&index: &usize| {
            is_linked[index] || keeps_singletons && mentions.probabilities()[index] >= 0.5
        };
        let kept: Vec<usize> = (0..count).filter(is_kept).collect();
        let renumbered = |id: usize| kept.partition_point(|&index| index < id);
        Ok(Prediction {
            mentions: kept.iter().map(|&index| mentions.spans()[index].clone()).collect(),
            clustering: Clustering::from_labels(kept.iter().map(|&index| clustering.ids()[index])),
            merges: merges
                .iter()
                .map(|it| Merge { clusters: it.clusters.map(renumbered), ..*it })
                .collect(),
            confidences: kept.iter().map(|&index| confidences[index]).collect(),
            types: kept.iter().map(|&index| types[index]).collect(),
        })
    }
}
