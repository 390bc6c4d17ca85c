//! Trains the flagship's networks.
//!
//! The agent must meet scores as unsure as those of new documents, so each training document is
//! scored by networks that were trained without it.

use corefgym_agents::seeded;
use corefgym_corpus::{Document, Mention};
use corefgym_env::{Clustering, Instance};
use rayon::prelude::*;

use super::columns::Scored;
use super::evidence::{Evidence, LinkCues};
use super::linker::{self, Exercise, Layout, Question, Reading};
use super::{Hint, NetworkParams, Networks, typer};
use crate::cues::Vocabulary;
use crate::detector::{Mentions, align};
use crate::folds::cross_fit;
use crate::inputs::Sources;
use crate::{Error, limits};

/// A document's evidence with the cues of all its links, which each epoch reads again.
fn read_whole(
    sources: &Sources,
    document: &Document,
    mentions: &Mentions,
) -> Result<(Evidence, LinkCues), Error> {
    let candidates = sources.extractor.config().candidates;
    limits::check_pairs(document, mentions.spans.len(), candidates, limits::PAIRS_WITH_CUES)?;
    let (evidence, reader) = Evidence::new(sources, document, mentions)?;
    let links = reader.cues(&evidence, 0..evidence.len());
    Ok((evidence, links))
}

/// A training document's evidence, with the networks' targets.
pub(super) struct Lesson {
    pub evidence: Evidence,
    links: LinkCues,
    gold: Clustering,
    questions: Vec<Question>,
    pub types: Vec<Option<usize>>,
    /// Whether each mention's entity has an earlier mention, and a later one.
    pub is_linked: Vec<[bool; 2]>,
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
        let (evidence, links) = read_whole(sources, document, mentions)?;
        Ok(Self {
            questions: linker::questions(&evidence, entities),
            evidence,
            links,
            gold: gold.clone(),
            types: twins.into_iter().map(type_of).collect(),
            is_linked: entities.iter().enumerate().map(is_linked).collect(),
        })
    }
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
        lessons.iter().try_for_each(|lesson| lesson.evidence.check_vectors(vector_length))?;
        let least = params.least_documents.max(1).min(lessons.len().div_ceil(8) as u32);
        let mention_cues =
            Vocabulary::of(lessons.iter().map(|lesson| &lesson.evidence.mention_cues), least);
        let link_cues =
            Vocabulary::of(lessons.iter().map(|lesson| &lesson.links.lists), 2 * least - 1);
        let number = |evidence: &mut Evidence, links: &mut LinkCues| {
            mention_cues.number(&mut evidence.mention_cues);
            link_cues.number(&mut links.lists);
        };
        lessons.par_iter_mut().for_each(|lesson| number(&mut lesson.evidence, &mut lesson.links));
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
            let (mut evidence, mut links) = read_whole(sources, &hint.document, mentions)?;
            evidence.check_vectors(vector_length)?;
            number(&mut evidence, &mut links);
            Ok((typer::guess(&typer, &evidence), hint.questions(&evidence), evidence, links))
        })?;
        let exercise = |evidence, guesses, links, questions| Exercise {
            reading: Reading { evidence, guesses, links },
            questions,
        };
        let hints: Vec<_> = hints
            .iter()
            .map(|(guesses, questions, evidence, links)| {
                exercise(evidence, guesses, links, questions.as_slice())
            })
            .collect();
        let documents = (lessons.iter().zip(&guesses))
            .map(|(it, guesses)| exercise(&it.evidence, guesses, &it.links, &it.questions));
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
            |net, Exercise { reading: it, .. }| {
                linker::score(net, layout, it.evidence, it.guesses, |_| it.links)
            },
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
}
