//! The trained type classifier and antecedent scorer, and the instances that they make.

use corefgym_corpus::Document;
use corefgym_env::{Clustering, Instance};
use corefgym_learn::net::Net;
use serde::{Deserialize, Serialize};

use crate::columns::Scored;
use crate::encoding::Encoding;
use crate::scorer::{self, Layout};
use crate::sparse::Vocabulary;
use crate::{Constraints, Error, Featurizer, Mentions, NetParams, Tie, classifier, passages};

/// The parameters of the type classifier and the antecedent scorer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkParams {
    /// The fewest training documents that a feature must be in.
    #[serde(rename = "least_documents")]
    pub min_documents: u32,
    /// Links that both scores put below this probability are not candidates for the agent.
    #[serde(rename = "least_chance")]
    pub min_probability: f32,
    /// The type classifier.
    pub typer: NetParams,
    /// The antecedent scorer.
    pub linker: NetParams,
}

impl Default for NetworkParams {
    fn default() -> Self {
        Self {
            min_documents: 12,
            min_probability: 0.002,
            typer: NetParams {
                hidden: vec![64],
                epochs: 5,
                rate: 0.003,
                weight_decay: 0.05,
                dropout: 0.2,
            },
            linker: NetParams {
                hidden: vec![64, 32],
                epochs: 3,
                rate: 0.003,
                weight_decay: 0.1,
                dropout: 0.35,
            },
        }
    }
}

impl NetworkParams {
    /// Passes if every parameter is in range.
    pub fn check(&self) -> Result<(), corefgym_env::Error> {
        corefgym_env::BadParameter::unless_fraction("least_chance", self.min_probability)?;
        self.typer.check().and(self.linker.check())
    }
}

/// A trained type classifier and antecedent scorer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Networks {
    pub(crate) vector_length: u32,
    pub(crate) mention_features: Vocabulary,
    pub(crate) link_features: Vocabulary,
    pub(crate) typer: Net,
    pub(crate) linker: Net,
    pub(crate) min_probability: f32,
}

/// A document's instance, and what is decided by rule beside it.
#[derive(Debug)]
pub struct Problem {
    /// The instance.
    pub instance: Instance,
    /// What ties each mention to earlier passages.
    pub ties: Vec<Tie>,
    /// The merges that are not allowed.
    pub constraints: Constraints,
}

impl Networks {
    fn layout(&self) -> Layout {
        Layout {
            mention_inputs: self.vector_length + self.mention_features.len(),
            link_features: self.link_features.len(),
        }
    }

    /// Whether the parts fit each other, as those of a damaged file may not.
    pub fn is_consistent(&self) -> bool {
        let shape = |net: &Net| [net.inputs(), net.outputs()];
        shape(&self.typer) == [self.layout().mention_inputs as usize, classifier::OUTPUTS]
            && shape(&self.linker) == [self.layout().inputs() as usize, 2]
    }

    /// The instance of some mentions of a parsed document, with gold if it is annotated.
    pub fn instance(
        &self,
        featurizer: &Featurizer,
        document: &Document,
        mentions: &Mentions,
    ) -> Result<Instance, Error> {
        let gold = document.has_coreference().then(|| mentions.gold_clustering(document));
        Ok(self.problem(featurizer, document, mentions, gold)?.instance)
    }

    /// The instance of some mentions of a parsed document, with what is decided by rule beside it.
    pub fn problem(
        &self,
        featurizer: &Featurizer,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<Problem, Error> {
        let (mut encoding, encoder) = Encoding::new(featurizer, document, mentions)?;
        encoding.check_vectors(self.vector_length)?;
        self.mention_features.number(&mut encoding.mention_features);
        let classes = classifier::predict(&self.typer, &encoding);
        let scores = scorer::score(&self.linker, self.layout(), &encoding, &classes, |mentions| {
            let mut links = encoder.features(&encoding, mentions);
            self.link_features.number(&mut links.lists);
            links
        });
        drop(encoder);
        let scored = Scored { encoding: &encoding, classes: &classes, scores: &scores };
        let constraints = mentions
            .found_in
            .as_ref()
            .map(|words| Constraints::new(words, encoding.analysis.mentions()));
        Ok(Problem {
            instance: scored.instance(self.min_probability, gold)?,
            ties: passages::ties(&encoding, &scores),
            constraints: constraints.unwrap_or_default(),
        })
    }
}
