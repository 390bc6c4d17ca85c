//! What an agent sees of one merge.

use smallvec::SmallVec;

use crate::vector_kernels::rows::layout::{FIXED_ONE, PIECE};
use crate::{Action, Schema, Slot};

/// Scales a 16-bit fixed-point number to 0..1.
pub(crate) const FIXED_STEP: f32 = 1.0 / FIXED_ONE as f32;

/// A legal merge and its aggregated features, borrowed in packed form.
///
/// Its *first* cluster is the one with the earlier item of the earliest candidate pair between the
/// two. Under all pairs that is the cluster with the lower id.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) schema: &'a Schema,
    /// The pair columns, then each cluster's.
    pub(crate) parts: [&'a [u8]; 3],
    pub(crate) slot: Slot,
    pub(crate) clusters: [u32; 2],
}

impl Row<'_> {
    /// The merge that this row describes.
    #[inline]
    pub fn action(&self) -> Action {
        Action::Merge(self.clusters[0], self.clusters[1])
    }

    /// The ids of its first and second cluster.
    #[inline]
    pub fn clusters(&self) -> [u32; 2] {
        self.clusters
    }

    /// Its place in the order of legal actions.
    #[inline]
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// One of the schema's [fields](Schema::fields): a nominal code, or a number from 0 to 65,535.
    ///
    /// # Panics
    /// If there is no such field.
    #[inline]
    pub fn field(&self, index: usize) -> u16 {
        let field = &self.schema.fields()[index];
        field.place.read(self.parts[field.part])
    }

    /// Every field in order: the compact form, which suits trees.
    #[inline]
    pub fn fields(&self) -> impl ExactSizeIterator<Item = u16> + '_ {
        self.schema.fields().iter().map(|field| field.place.read(self.parts[field.part]))
    }

    /// Writes the dense form: nominal fields one-hot, and numbers scaled to 0..1.
    ///
    /// # Panics
    /// If `out` is not [`Schema::width`] long.
    pub fn write_dense(&self, out: &mut [f32]) {
        assert_eq!(out.len(), self.schema.width(), "a dense row has the schema's width");
        if self.parts[1].is_empty() {
            return self.schema.expander.write(self.parts[0], out);
        }
        let mut packed = SmallVec::<u8, 256>::new();
        packed.resize(self.schema.part_offsets().1, 0);
        self.write_packed(&mut packed);
        self.schema.expander.write(&packed, out);
    }

    /// The dense form, in a new vector.
    pub fn to_dense(&self) -> Vec<f32> {
        let mut out = vec![0.0; self.schema.width()];
        self.write_dense(&mut out);
        out
    }

    /// Copies the three parts end to end.
    #[inline(always)]
    pub(crate) fn write_packed(&self, mut out: &mut [u8]) {
        for part in self.parts {
            // Most parts are one piece, which this copies without a call.
            let Some((first, rest)) = part.split_first_chunk::<PIECE>() else { continue };
            out[..PIECE].copy_from_slice(first);
            if !rest.is_empty() {
                out[PIECE..part.len()].copy_from_slice(rest);
            }
            out = &mut out[part.len()..];
        }
    }
}

impl std::fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = self.schema.fields().iter().map(|field| &field.name);
        write!(f, "{} ", self.action())?;
        f.debug_map().entries(names.zip(self.fields())).finish()
    }
}
