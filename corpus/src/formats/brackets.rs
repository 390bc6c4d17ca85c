//! The bracket notation of CoNLL-U and CoNLL-2012: `(1`, `1)` and `(1)`.

use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::SourceFile;
use crate::{Document, Error, Limit, Mention, Node, Problem, Shape};

/// One bracket with its label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bracket<'a> {
    pub label: &'a str,
    pub opens: bool,
    pub closes: bool,
}

/// Splits a cell into brackets. Stray text comes out as a bracket that neither opens nor closes.
pub(super) fn split(mut cell: &str) -> impl Iterator<Item = Bracket<'_>> {
    std::iter::from_fn(move || {
        cell = cell.trim_start_matches('|');
        let opens = *cell.as_bytes().first()? == b'(';
        let rest = &cell[usize::from(opens)..];
        let end = rest.bytes().position(|byte| matches!(byte, b'(' | b')' | b'|'));
        let (label, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let closes = rest.starts_with(')');
        cell = &rest[usize::from(closes)..];
        Some(Bracket { label, opens, closes })
    })
}

/// Which piece of a mention a bracket belongs to, as in `[1/2]`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    pub number: u32,
    pub count: u32,
}

impl Piece {
    pub const WHOLE: Self = Self { number: 1, count: 1 };
}

/// An opening bracket, and where it closes once that is known.
struct Opening<'a> {
    label: &'a str,
    entity: u32,
    piece: Piece,
    line: usize,
    first: Node,
    last: Option<Node>,
    /// The opening of the same entity and piece that was open before this one.
    outer: Option<usize>,
}

/// A document's brackets, paired as they come: a closing one closes its entity's latest opening.
#[derive(Default)]
pub(super) struct Pairing<'a> {
    entities: HashMap<&'a str, u32>,
    ids: Vec<&'a str>,
    openings: Vec<Opening<'a>>,
    latest: HashMap<(u32, Piece), usize>,
}

impl<'a> Pairing<'a> {
    /// The index of an entity. They are numbered as they first come.
    pub fn entity(&mut self, id: &'a str) -> u32 {
        *self.entities.entry(id).or_insert_with(|| {
            self.ids.push(id);
            self.ids.len() as u32 - 1
        })
    }

    /// Adds the brackets of a cell. `identify` gives the entity and piece of a well-formed one.
    pub fn add_cell(
        &mut self,
        cell: &'a str,
        identify: impl Fn(Bracket<'a>) -> Option<(&'a str, Piece)>,
        node: Node,
        line: usize,
        source: &mut SourceFile,
    ) -> Result<(), Error> {
        for bracket in split(cell) {
            let id = identify(bracket).ok_or_else(|| Problem::bracket(cell));
            match id.and_then(|id| self.add(bracket, id, node, line)) {
                Ok(()) if bracket.opens => source.count_mention(line)?,
                Ok(()) => {}
                Err(problem) => source.reject(line, problem)?,
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        bracket: Bracket<'a>,
        (id, piece): (&'a str, Piece),
        node: Node,
        line: usize,
    ) -> Result<(), Problem> {
        Limit::Pieces.check(piece.count as usize)?;
        let entity = self.entity(id);
        let key = (entity, piece);
        if bracket.opens {
            let last = bracket.closes.then_some(node);
            let outer =
                if bracket.closes { None } else { self.latest.insert(key, self.openings.len()) };
            let label = bracket.label;
            self.openings.push(Opening { label, entity, piece, line, first: node, last, outer });
        } else {
            let latest = self.latest.remove(&key).ok_or_else(|| Problem::Unopened(id.into()))?;
            self.openings[latest].last = Some(node);
            self.latest.extend(self.openings[latest].outer.map(|outer| (key, outer)));
        }
        Ok(())
    }

    /// The mentions in the order they open, each with its line. The document gets the entity ids.
    pub fn into_mentions(
        self,
        document: &mut Document,
        source: &mut SourceFile,
    ) -> Result<Vec<(Mention, usize)>, Error> {
        document.entity_ids = self.ids.iter().map(|&id| id.into()).collect();
        let id = |entity: u32| self.ids[entity as usize].to_owned();
        let mut mentions: Vec<(Mention, usize)> = Vec::with_capacity(self.openings.len());
        // Discontinuous mentions, by the piece that they wait for.
        let mut waiting: HashMap<(u32, Piece), Vec<usize>> = HashMap::new();
        for Opening { label, entity, piece, line, first, last, .. } in self.openings {
            let Some(last) = last else {
                source.reject(line, Problem::Unclosed(id(entity)))?;
                continue;
            };
            let index = if piece.number == 1 {
                let mention =
                    Mention { entity, label: label.into(), ..starting(first..=last, piece) };
                mentions.push((mention, line));
                mentions.len() - 1
            } else {
                let queue = waiting.entry((entity, piece)).or_default();
                let ends_before = |&index: &usize| {
                    mentions[index].0.pieces().last().is_some_and(|piece| *piece.end() < first)
                };
                let Some(index) = queue.iter().rposition(ends_before).map(|at| queue.remove(at))
                else {
                    source.reject(line, Problem::MissingPiece(id(entity)))?;
                    continue;
                };
                let mention = &mut mentions[index].0;
                mention.end = last.end();
                mention.shape.iter_mut().for_each(|shape| shape.pieces.push(first..=last));
                index
            };
            if piece.number < piece.count {
                let next = Piece { number: piece.number + 1, ..piece };
                waiting.entry((entity, next)).or_default().push(index);
            }
        }
        let mut incomplete: Vec<usize> = waiting.into_values().flatten().collect();
        incomplete.sort_unstable();
        for &index in &incomplete {
            let (mention, line) = &mentions[index];
            source.reject(*line, Problem::MissingPiece(id(mention.entity)))?;
        }
        let mut indices = 0..;
        mentions
            .retain(|_| indices.next().is_some_and(|at| incomplete.binary_search(&at).is_err()));
        source.check_depth(mentions.iter().map(|(mention, line)| (mention.span(), *line)))?;
        Ok(mentions)
    }
}

/// A mention with its first piece.
fn starting(nodes: RangeInclusive<Node>, piece: Piece) -> Mention {
    let (first, last) = (*nodes.start(), *nodes.end());
    let plain = piece.count == 1 && first.empty_index().or(last.empty_index()).is_none();
    let empty_head = first.empty_index().filter(|_| first.position() == last.end());
    let shape = (!plain).then(|| Box::new(Shape { pieces: vec![nodes], empty_head }));
    Mention { shape, head_inferred: true, ..Mention::new(first.position()..last.end(), 0) }
}
