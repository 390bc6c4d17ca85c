//! The flagship's learned inputs. Two small networks read each document's cues, and their scores
//! become the columns from which fitted-Q learns to merge and to stop.
//!
//! The agent must meet scores as unsure as those of new documents, so each training document is
//! scored by networks that were trained without it.

mod columns;
mod evidence;
mod hint;
mod linker;
mod passages;
mod typer;

use corefgym_agents::seeded;
use corefgym_corpus::{Document, Mention};
use corefgym_env::{Clustering, Instance};
use corefgym_learn::net::Net;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cues::Vocabulary;
use crate::detector::{Mentions, align};
use crate::fitting::NetParams;
use crate::folds::cross_fit;
use crate::inputs::Sources;
use columns::Scored;
pub(crate) use columns::{PRIOR_FIELD, SCHEMA};
use evidence::Evidence;
pub use hint::Hint;
use linker::{Exercise, Layout, Question};
pub(crate) use passages::{Tie, joins};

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

/// A training document's evidence, with the networks' targets.
struct Lesson {
    evidence: Evidence,
    gold: Clustering,
    questions: Vec<Question>,
    types: Vec<Option<usize>>,
    /// Whether each mention's entity has an earlier mention, and a later one.
    is_linked: Vec<[bool; 2]>,
}

impl Lesson {
    fn new(sources: &Sources, document: &Document, mentions: &Mentions) -> Result<Self, Error> {
        let (twins, gold) = align(document, &mentions.spans);
        let type_of = |twin: Option<Mention>| {
            typer::TYPES
                .iter()
                .position(|&name| twin.as_ref().is_some_and(|it| it.entity_type == name))
        };
        let entities = &gold.ids()[..twins.len()];
        let mut last = vec![0; entities.len()];
        entities.iter().enumerate().for_each(|(at, &entity)| last[entity as usize] = at);
        let is_linked =
            |(at, &entity): (usize, &u32)| [(entity as usize) < at, last[entity as usize] > at];
        let evidence = Evidence::new(sources, document, mentions)?;
        Ok(Self {
            questions: linker::questions(&evidence, entities),
            evidence,
            gold: gold.clone(),
            types: twins.into_iter().map(type_of).collect(),
            is_linked: entities.iter().enumerate().map(is_linked).collect(),
        })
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
    /// Trains them, and returns each training problem's instance with scores made out of fold.
    pub fn train(
        params: &NetworkParams,
        folds: usize,
        sources: &Sources,
        problems: &[(&Document, Mentions)],
        hints: &[(&Hint, Mentions)],
        seed: u64,
    ) -> Result<(Self, Vec<Instance>), Error> {
        let mut lessons =
            crate::each(problems, |(document, mentions)| Lesson::new(sources, document, mentions))?;
        let vector_length =
            lessons.first().map_or(0, |lesson| lesson.evidence.vectors.ncols() as u32);
        lessons.iter().try_for_each(|lesson| check_length(&lesson.evidence, vector_length))?;
        let least = params.least_documents.max(1).min(lessons.len().div_ceil(8) as u32);
        let mention_cues =
            Vocabulary::of(lessons.iter().map(|lesson| &lesson.evidence.mention_cues), least);
        let link_cues =
            Vocabulary::of(lessons.iter().map(|lesson| &lesson.evidence.link_cues), 2 * least - 1);
        lessons
            .par_iter_mut()
            .for_each(|lesson| number(&mut lesson.evidence, &mention_cues, &link_cues));
        let layout = Layout {
            mention_inputs: vector_length + mention_cues.len(),
            link_cues: link_cues.len(),
        };

        let (typer, guesses) = cross_fit(
            &Vec::from_iter(&lessons),
            folds,
            |lessons, fold| {
                typer::train(
                    &params.typer,
                    layout.mention_inputs,
                    lessons,
                    &mut seeded(seed, 1 << 32 | fold),
                )
            },
            |net, lesson| typer::guess(net, &lesson.evidence),
        );
        let hints = crate::each(hints, |(hint, mentions)| {
            let mut evidence = Evidence::new(sources, &hint.document, mentions)?;
            check_length(&evidence, vector_length)?;
            number(&mut evidence, &mention_cues, &link_cues);
            Ok((typer::guess(&typer, &evidence), hint.questions(&evidence), evidence))
        })?;
        let hints: Vec<_> = hints
            .iter()
            .map(|(guesses, questions, evidence)| Exercise { evidence, guesses, questions })
            .collect();
        let documents =
            lessons.iter().zip(&guesses).map(|(Lesson { evidence, questions, .. }, guesses)| {
                Exercise { evidence, guesses, questions }
            });
        let (linker, scores) = cross_fit(
            &Vec::from_iter(documents),
            folds,
            |documents, fold| {
                linker::train(
                    &params.linker,
                    layout,
                    documents,
                    &hints,
                    &mut seeded(seed, 2 << 32 | fold),
                )
            },
            |net, it| linker::score(net, layout, it.evidence, it.guesses),
        );

        let scored: Vec<_> = lessons.iter().zip(guesses.iter().zip(&scores)).collect();
        let instances =
            crate::each(&scored, |(Lesson { evidence, gold, .. }, (guesses, scores))| {
                Ok(Scored { evidence, guesses, scores }
                    .instance(params.least_chance, Some(gold.clone()))?)
            })?;
        Ok((
            Self {
                vector_length,
                mention_cues,
                link_cues,
                typer,
                linker,
                least_chance: params.least_chance,
            },
            instances,
        ))
    }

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

    /// The instance of some mentions of a new document, and the ties between its passages.
    pub fn instance(
        &self,
        sources: &Sources,
        document: &Document,
        mentions: &Mentions,
        gold: Option<Clustering>,
    ) -> Result<(Instance, Vec<Tie>), Error> {
        let mut evidence = Evidence::new(sources, document, mentions)?;
        check_length(&evidence, self.vector_length)?;
        number(&mut evidence, &self.mention_cues, &self.link_cues);
        let guesses = typer::guess(&self.typer, &evidence);
        let scores = linker::score(&self.linker, self.layout(), &evidence, &guesses);
        let scored = Scored { evidence: &evidence, guesses: &guesses, scores: &scores };
        Ok((scored.instance(self.least_chance, gold)?, passages::ties(&evidence, &scores)))
    }
}

fn number(evidence: &mut Evidence, mention_cues: &Vocabulary, link_cues: &Vocabulary) {
    mention_cues.number(&mut evidence.mention_cues);
    link_cues.number(&mut evidence.link_cues);
}

fn check_length(evidence: &Evidence, expected: u32) -> Result<(), Error> {
    match evidence.vectors.ncols() {
        found if found == expected as usize => Ok(()),
        found => Err(Error::Vectors {
            problem: format!("have {found} values, where the model reads {expected}"),
        }),
    }
}
