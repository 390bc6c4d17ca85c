//! The trained type classifier and antecedent scorer, and the instances that they make.

use corefgym_corpus::Document;
use corefgym_env::Instance;
use corefgym_learn::net::Net;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::encoding::Encoding;
use crate::scorer::{self, Layout, LinkScores};
use crate::sparse::Vocabulary;
use crate::{Error, Featurizer, Mentions, NetParams, ScoredDocument, classifier};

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

impl Networks {
    fn layout(&self) -> Layout {
        let plain = Layout {
            mention_inputs: self.vector_length + self.mention_features.len(),
            link_features: self.link_features.len(),
            has_prior: false,
        };
        Layout { has_prior: self.linker.inputs() > plain.inputs() as usize, ..plain }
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
        self.score(featurizer, document, mentions)?.instance(gold)
    }

    /// Runs both networks on some mentions of a parsed document.
    pub fn score(
        &self,
        featurizer: &Featurizer,
        document: &Document,
        mentions: &Mentions,
    ) -> Result<ScoredDocument, Error> {
        let (mut encoding, encoder) = Encoding::new(featurizer, document, mentions, true)?;
        encoding.check_inputs(self.vector_length, self.layout().has_prior)?;
        self.mention_features.number(&mut encoding.mention_features);
        let classes = classifier::predict(&self.typer, &encoding);
        let scores = scorer::score(&self.linker, self.layout(), &encoding, &classes, |mentions| {
            let mut links = encoder.features(&encoding, mentions);
            self.link_features.number(&mut links.lists);
            links
        });
        drop(encoder);
        Ok(self.scored(encoding, classes, scores))
    }

    pub(crate) fn scored(
        &self,
        encoding: Encoding,
        classes: Array2<f32>,
        scores: LinkScores,
    ) -> ScoredDocument {
        let has_types = classifier::has_types(&self.typer);
        ScoredDocument::new(encoding, classes, has_types, scores, self.min_probability)
    }
}
