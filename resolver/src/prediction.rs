//! A model at work on one document.

use corefgym_corpus::{Document, Mention};
use corefgym_env::{Action, Clustering, CorefEnv, Instance, Valued};
use corefgym_neural::{Mentions, Problem, joins};

use crate::parsing::with_syntax;
use crate::{Error, MentionSource, Merge, Model, limits};

/// What a model made of one document.
pub(crate) struct Outcome {
    /// The mentions that it reports, and their entities.
    pub mentions: Vec<Mention>,
    pub clustering: Clustering,
    pub merges: Vec<Merge>,
}

impl Model {
    /// An instance of a document with this model's features, with gold if it is annotated. The
    /// rewards on predicted mentions count those that are spurious and those that are missed.
    pub fn instance(&self, document: &Document, source: MentionSource) -> Result<Instance, Error> {
        limits::check_length(document)?;
        let document = with_syntax(document, source);
        let mentions = self.mentions(&document, source)?;
        let gold = document.has_coreference().then(|| mentions.gold_clustering(&document));
        Ok(self.inputs.problem(&document, &mentions, gold)?.instance)
    }

    /// The document with the model's entities in place of its own, which are not read. A document
    /// that lacks syntax is parsed.
    pub fn predict(&self, document: &Document, source: MentionSource) -> Result<Document, Error> {
        limits::check_length(document)?;
        let document = with_syntax(document, source);
        let Outcome { mentions, clustering, .. } = self.run(&document, source)?;
        Ok(document.regrouped(&mentions, &clustering))
    }

    fn mentions(&self, document: &Document, source: MentionSource) -> Result<Mentions, Error> {
        match source {
            MentionSource::Gold => Ok(Mentions::gold(document)),
            MentionSource::Predicted => Ok(self
                .detector
                .as_ref()
                .ok_or(Error::NoDetector)?
                .find(self.inputs.featurizer.word_clusters, document)),
        }
    }

    pub(crate) fn run(&self, document: &Document, source: MentionSource) -> Result<Outcome, Error> {
        let mentions = self.mentions(document, source)?;
        let Problem { instance, ties, constraints } =
            self.inputs.problem(document, &mentions, None)?;
        let count = instance.len() as u32;
        let nearby = (0..count).flat_map(|b| (b.saturating_sub(700)..b).map(move |a| (a, b)));
        let apart = nearby.filter(|&(a, b)| constraints.forbids(Action::Merge(a, b)));
        let instance =
            instance.with_cannot_link(apart.map(|(a, b)| corefgym_env::Pair::new(a, b)))?;
        let (mut env, mut policy, mut merges) =
            (CorefEnv::new(self.config.rules()?, &instance), self.policy()?, Vec::new());
        while !env.is_over()
            && let Some(Valued { action: action @ Action::Merge(a, b), value }) =
                policy.next_action(&env)?
        {
            merges.push((value, [a, b]));
            env.step(action)?;
        }
        // By cluster of a passage. Joins come in order, so an earlier cluster's entity is settled.
        let mut entities = Vec::from(env.clustering());
        for [earlier, cluster] in joins(&ties, &env.clustering()) {
            entities[cluster as usize] = entities[env.cluster_of(earlier) as usize];
            merges.push((0.0, [entities[cluster as usize], cluster]));
        }
        let mut is_merged = vec![false; mentions.spans().len()];
        merges.iter().flat_map(|merge| merge.1).for_each(|id| is_merged[id as usize] = true);

        // A predicted mention that is left alone must stand on its own probability.
        let keeps_singletons = source == MentionSource::Gold
            || self.detector.as_ref().is_some_and(|it| it.finds_singletons());
        let is_kept = |&index: &usize| {
            is_merged[index] || keeps_singletons && mentions.probabilities()[index] >= 0.5
        };
        let kept: Vec<usize> = (0..is_merged.len()).filter(is_kept).collect();
        let renumbered = |id: u32| kept.partition_point(|&index| index < id as usize);
        Ok(Outcome {
            mentions: kept.iter().map(|&index| mentions.spans()[index].clone()).collect(),
            clustering: Clustering::from_labels(
                kept.iter().map(|&index| entities[env.cluster_of(index as u32) as usize]),
            ),
            merges: merges
                .into_iter()
                .map(|(value, clusters)| Merge { clusters: clusters.map(renumbered), value })
                .collect(),
        })
    }
}
