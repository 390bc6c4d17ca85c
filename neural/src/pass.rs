//! A forward and backward pass in which many rows share parts of their first-layer sums.

use std::ops::Range;

use corefgym_learn::net::{Batch, Input, Net, Trainer};

/// A sum of inputs that several rows share, and that is worked out once.
#[derive(Clone, Copy)]
pub(crate) struct Part(usize);

/// Push some `inputs`, and end them as a part or as a row. Then go forward, and in training replace
/// the outputs by the loss's gradients and go backward.
#[derive(Default)]
pub(crate) struct Pass {
    pub inputs: Vec<Input>,
    ended: usize,
    parts: Vec<Range<usize>>,
    rows: Vec<(Range<usize>, [Option<Part>; 2])>,
    /// What is added to the two outputs of some rows.
    offsets: Vec<(usize, [f32; 2])>,
    /// Each part's sums or, going backward, its gradients.
    part_sums: Vec<f32>,
    batch: Batch,
}

impl Pass {
    pub fn clear(&mut self) {
        self.inputs.clear();
        self.parts.clear();
        self.part_sums.clear();
        self.ended = 0;
        self.clear_rows();
    }

    /// Starts on new rows that share the same parts, whose sums are kept. Not for training.
    pub fn clear_rows(&mut self) {
        self.rows.clear();
        self.offsets.clear();
    }

    fn end(&mut self) -> Range<usize> {
        std::mem::replace(&mut self.ended, self.inputs.len())..self.inputs.len()
    }

    pub fn end_part(&mut self) -> Part {
        let inputs = self.end();
        self.parts.push(inputs);
        Part(self.parts.len() - 1)
    }

    pub fn end_row(&mut self, parts: [Option<Part>; 2]) {
        let inputs = self.end();
        self.rows.push((inputs, parts));
    }

    /// Adds an encoder's logits to the outputs of the last row, so that the network learns a correction.
    #[inline]
    pub fn offset_row(&mut self, logits: Option<[f32; 2]>) {
        self.offsets.extend(logits.map(|logits| (self.rows.len() - 1, logits)));
    }

    /// The outputs of each row in turn.
    pub fn forward(&mut self, net: &Net) -> &mut [f32] {
        let Self { inputs, parts, rows, offsets, part_sums, batch, .. } = self;
        let width = net.width();
        let summed = part_sums.len() / width;
        part_sums.resize(parts.len() * width, 0.0);
        for (part, sums) in parts.iter().zip(part_sums.chunks_mut(width)).skip(summed) {
            net.embed(&inputs[part.clone()], sums);
        }
        net.start(batch, rows.len());
        for (row, (own, shared)) in rows.iter().enumerate() {
            let sums = batch.sums(row);
            net.embed(&inputs[own.clone()], sums);
            shared.iter().flatten().for_each(|part| add(sums, &part_sums[part.0 * width..]));
        }
        net.forward(batch);
        offsets.iter().for_each(|(row, logits)| add(&mut batch.outputs()[2 * row..], logits));
        batch.outputs()
    }

    pub fn backward(&mut self, trainer: &mut Trainer) {
        let Self { inputs, parts, rows, part_sums, batch, .. } = self;
        let width = trainer.net().width();
        trainer.backward(batch);
        part_sums.fill(0.0);
        for (row, (own, shared)) in rows.iter().enumerate() {
            let gradients = batch.sums(row);
            trainer.backward_inputs(&inputs[own.clone()], gradients);
            shared
                .iter()
                .flatten()
                .for_each(|part| add(&mut part_sums[part.0 * width..], gradients));
        }
        for (part, gradients) in parts.iter().zip(part_sums.chunks(width)) {
            trainer.backward_inputs(&inputs[part.clone()], gradients);
        }
    }
}

fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// `0..total` in pieces of `length`.
pub(crate) fn batch_ranges(total: usize, length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(length).map(move |start| start..total.min(start + length))
}
