//! The flagship's learned inputs. Two small networks read each document's cues, and their scores
//! become the columns from which fitted-Q learns to merge and to stop.

mod columns;
mod evidence;
mod hint;
mod linker;
mod passages;
mod rivals;
mod training;
mod typer;

use corefgym_corpus::Document;
use corefgym_env::Clustering;
use corefgym_learn::net::Net;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cues::Vocabulary;
use crate::detector::Mentions;
use crate::fitting::NetParams;
use crate::inputs::{Problem, Sources};
use columns::Scored;
pub(crate) use columns::{PRIOR_FIELD, SCHEMA};
use evidence::Evidence;
pub use hint::Hint;
use linker::Layout;
pub(crate) use passages::{Tie, joins};
pub(crate) use rivals::Rivals;

/// The parameters of the flagship's networks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NetworkParams {
    /// The fewest training documents that a cue must be in.
    pub least_documents: u32,
    /// Links that both scores put below this chance are not candidates for the agent.
    pub least_chance: f32,
    /// The network that guesses each mention's entity type.
    pub typer: NetParams,
    /// The network that scores links.
    pub linker: NetParams,
}

impl Default for NetworkParams {
    fn default() -> Self {
        Self {
            least_documents: 12,
            least_chance: 0.002,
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
    pub(crate) fn check(&self) -> Result<(), corefgym_env::Error> {
        use corefgym_env::Error;
        Error::require_fraction("least_chance", self.least_chance.into())?;
        self.typer.check().and(self.linker.check())
    }
}

/// The trained networks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Networks {
    vector_length: u32,
    mention_cues: Vocabulary,
    link_cues: Vocabulary,
    typer: Net,
    linker: Net,
    least_chance: f32,
}

impl Networks {
    fn layout(&self) -> Layout {
        Layout {
            mention_inputs: self.vector_length + self.mention_cues.len(),
            link_cues: self.link_cues.len(),
        }
    }

    /// Whether the parts fit each other, as those of a damaged file may not.
    pub fn is_whole(&self) -> bool {
        let shape = |net: &Net| [net.inputs(), net.outputs()];
        shape(&self.typer) == [self.layout().mention_inputs as usize, typer::GUESSES]
            && shape(&self.linker) == [self.layout().inputs() as usize, 2]
    }

    /// The problem of some mentions of a new document.
    pub fn problem(
        &self,
        sources: &Sources,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<Problem, Error> {
        let (mut evidence, reader) = Evidence::new(sources, document, mentions)?;
        evidence.check_vectors(self.vector_length)?;
        self.mention_cues.number(&mut evidence.mention_cues);
        let guesses = typer::guess(&self.typer, &evidence);
        let scores = linker::score(&self.linker, self.layout(), &evidence, &guesses, |mentions| {
            let mut links = reader.cues(&evidence, mentions);
            self.link_cues.number(&mut links.lists);
            links
        });
        drop(reader);
        let scored = Scored { evidence: &evidence, guesses: &guesses, scores: &scores };
        let rivals = mentions
            .found_in
            .as_ref()
            .map(|words| Rivals::new(words, evidence.analysis.mentions()));
        Ok(Problem {
            instance: scored.instance(self.least_chance, gold)?,
            ties: passages::ties(&evidence, &scores),
            rivals: rivals.unwrap_or_default(),
        })
    }
}
