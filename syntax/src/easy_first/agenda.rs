//! The order in which pairs are scored and acted on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::MARGIN;
use super::state::Action;

/// An action with a higher score is taken without waiting for other pairs to be scored again.
const SURE: f32 = 2.0 * MARGIN;
/// How much a pair's score may be expected to rise when the word beside it changes.
const LIKELY_GAIN: f32 = 0.4 * MARGIN;

/// The pairs by priority: the score of the best action, or a guess at it until the pair is scored.
pub struct Agenda {
    /// An entry counts only while it has its pair's latest stamp.
    heap: BinaryHeap<(i32, Reverse<u32>, u32, Option<Action>)>,
    stamps: Vec<u32>,
    priorities: Vec<f32>,
}

impl Agenda {
    /// Starts with every pair to be scored.
    pub fn new(words: usize) -> Self {
        let mut agenda = Self {
            heap: BinaryHeap::with_capacity(2 * words),
            stamps: vec![0; words],
            priorities: vec![0.0; words],
        };
        (1..words).for_each(|right| agenda.set(right - 1, f32::INFINITY, None));
        agenda
    }

    /// Marks a pair to be scored again, after a change `distance` words from it.
    ///
    /// Putting that off saves work, because one scoring then serves for several changes.
    pub fn invalidate(&mut self, pair: usize, distance: usize) {
        let old = self.priorities[pair];
        let guess = match distance {
            0 => SURE,
            1 => (old + LIKELY_GAIN).min(SURE).max(old),
            _ => old,
        };
        self.set(pair, guess, None);
    }

    pub fn set(&mut self, pair: usize, priority: f32, action: Option<Action>) {
        self.stamps[pair] += 1;
        self.priorities[pair] = priority;
        self.heap.push((ordered(priority), Reverse(pair as u32), self.stamps[pair], action));
    }

    /// The first pair, with its best action unless it has to be scored.
    pub fn pop(&mut self) -> Option<(usize, Option<Action>)> {
        loop {
            let (_, Reverse(pair), stamp, action) = self.heap.pop()?;
            if stamp == self.stamps[pair as usize] {
                return Some((pair as usize, action));
            }
        }
    }
}

/// An integer that sorts as `score` does.
fn ordered(score: f32) -> i32 {
    let bits = score.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}
