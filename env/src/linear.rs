//! Linear weights compiled to tables, which score packed rows 16 at a time.
//!
//! Each nibble of codes looks up the sum of its columns' weights. Vectors run across rows, and each
//! row is summed in one fixed order, so every instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};

use crate::Schema;
use crate::layout::TOP_LEVEL;
use crate::row::PER_LEVEL;
use crate::sum::load;

/// Rows scored at once.
pub(crate) const LANES: usize = 16;

/// Where each weight goes. It depends on the schema alone.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Bytes in a whole row.
    pub stride: usize,
    /// For each four bytes of a row, whether they hold two levels rather than eight nibbles.
    holds_levels: Vec<bool>,
    nominal: Vec<Nominal>,
    /// The weight's index, the index of the level's two bytes, and whether it is complemented.
    numeric: Vec<(usize, usize, bool)>,
}

#[derive(Clone, Debug)]
struct Nominal {
    offset: usize,
    nibble: usize,
    /// The field's code in each of the nibble's 16 values.
    codes: [u32; 16],
}

/// One weight vector, compiled.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tables {
    /// By nibble.
    sums: Vec<[f32; 16]>,
    /// The weight of one level, for each two bytes.
    slopes: Vec<f32>,
    base: f32,
}

/// A row of the paper's shape: eight bytes of codes, then four levels.
const PAPER_PLANES: [bool; 4] = [false, false, true, true];

impl Plan {
    pub fn new(schema: &Schema) -> Self {
        let (part_offsets, stride) = schema.part_offsets();
        let planes = |storage: &crate::schema::Storage| {
            let shape = storage.shape;
            (0..shape.stride()).step_by(4).map(move |byte| byte >= shape.means_at())
        };
        let holds_levels =
            [&schema.pair, &schema.cluster, &schema.cluster].into_iter().flat_map(planes).collect();
        let mut plan = Self { stride, holds_levels, nominal: Vec::new(), numeric: Vec::new() };
        for field in schema.fields() {
            let bit = 8 * part_offsets[field.part] + field.place.bit;
            if field.values.is_empty() {
                plan.numeric.push((field.offset, bit / 16, field.place.flip != 0));
            } else {
                // Values that no row holds take the last code, and so do not loosen any bound.
                let code = |value: usize| {
                    ((value >> (bit % 4)) & usize::from(field.place.mask))
                        .min(field.values.len() - 1)
                };
                let nibble = if field.values.len() == 1 { usize::MAX } else { bit / 4 };
                plan.nominal.push(Nominal {
                    offset: field.offset,
                    nibble,
                    codes: std::array::from_fn(|value| code(value) as u32),
                });
            }
        }
        plan
    }

    /// Compiles `weights`, which has 16 entries to spare at its end.
    #[inline(always)]
    pub fn compile<S: Simd>(&self, simd: S, weights: &[f32], tables: &mut Tables) {
        tables.sums.clear();
        tables.sums.resize(2 * self.stride, [0.0; 16]);
        tables.slopes.resize(self.stride / 2, 0.0);
        tables.base = 0.0;
        for field in &self.nominal {
            let Some(sums) = tables.sums.get_mut(field.nibble) else {
                tables.base += weights[field.offset];
                continue;
            };
            let own = f32x16::from_slice(simd, &weights[field.offset..][..16]);
            let sum = f32x16::load_array_ref(simd, sums)
                + look_up(simd, own, u32x16::load_array_ref(simd, &field.codes));
            sum.store_array(sums);
        }
        for &(offset, level, is_flipped) in &self.numeric {
            tables.slopes[level] =
                weights[offset] * if is_flipped { -PER_LEVEL } else { PER_LEVEL };
            tables.base += if is_flipped { weights[offset] } else { 0.0 };
        }
    }

    /// The most by which any row's score under `new` exceeds its score under `old`, but for rounding.
    #[inline(always)]
    pub fn drift<S: Simd>(&self, simd: S, old: &Tables, new: &Tables) -> f32 {
        let mut bound = new.base - old.base;
        for (plane, &holds_levels) in self.holds_levels.iter().enumerate() {
            if holds_levels {
                for level in 2 * plane..2 * plane + 2 {
                    bound +=
                        (new.slopes[level] - old.slopes[level]).max(0.0) * f32::from(TOP_LEVEL);
                }
            } else {
                for (old, new) in old.sums[8 * plane..][..8].iter().zip(&new.sums[8 * plane..][..8])
                {
                    bound += (f32x16::load_array_ref(simd, new)
                        - f32x16::load_array_ref(simd, old))
                    .reduce_max();
                }
            }
        }
        bound
    }

    /// The scores of the [`LANES`] rows at the start of `rows`.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, tables: &Tables, rows: &[u8]) -> f32x16<S> {
        let mut scores = f32x16::splat(simd, tables.base);
        if self.holds_levels == PAPER_PLANES {
            // Four vectors of four rows each transpose in registers.
            let rows = &rows[..256];
            let quarter = |index: usize| load::<S, u32x16<S>>(simd, &rows[64 * index..]);
            let (front, back) =
                (quarter(0).deinterleave(quarter(1)), quarter(2).deinterleave(quarter(3)));
            let (even, odd) = (front.0.deinterleave(back.0), front.1.deinterleave(back.1));
            scores += tables.codes(simd, 0, even.0);
            scores += tables.codes(simd, 1, odd.0);
            scores += tables.levels(simd, 2, even.1);
            return scores + tables.levels(simd, 3, odd.1);
        }
        for (plane, &holds_levels) in self.holds_levels.iter().enumerate() {
            let word = |lane: usize| {
                u32::from_le_bytes(bytemuck::pod_read_unaligned(
                    &rows[lane * self.stride + 4 * plane..][..4],
                ))
            };
            let words = u32x16::from_fn(simd, word);
            scores += if holds_levels {
                tables.levels(simd, plane, words)
            } else {
                tables.codes(simd, plane, words)
            };
        }
        scores
    }
}

impl Tables {
    #[inline(always)]
    fn codes<S: Simd>(&self, simd: S, plane: usize, words: u32x16<S>) -> f32x16<S> {
        let sums = &self.sums[8 * plane..][..8];
        let mut terms = [f32x16::splat(simd, 0.0); 8];
        for (nibble, term) in terms.iter_mut().enumerate() {
            *term = look_up(
                simd,
                f32x16::load_array_ref(simd, &sums[nibble]),
                words >> (4 * nibble as u32),
            );
        }
        ((terms[0] + terms[1]) + (terms[2] + terms[3]))
            + ((terms[4] + terms[5]) + (terms[6] + terms[7]))
    }

    #[inline(always)]
    fn levels<S: Simd>(&self, simd: S, plane: usize, words: u32x16<S>) -> f32x16<S> {
        let low: f32x16<S> =
            (words & u32x16::splat(simd, 0xffff)).bitcast::<i32x16<S>>().to_float();
        let high: f32x16<S> = (words >> 16).bitcast::<i32x16<S>>().to_float();
        low * self.slopes[2 * plane] + high * self.slopes[2 * plane + 1]
    }
}

/// Each lane's entry of `table`, chosen by the lane's low four bits.
#[inline(always)]
fn look_up<S: Simd>(simd: S, table: f32x16<S>, indices: u32x16<S>) -> f32x16<S> {
    #[cfg(target_arch = "x86_64")]
    {
        let (table, indices) = (table.to_array(), indices.to_array());
        if let Some(avx512) = simd.level().as_avx512() {
            return f32x16::load_array(simd, x86::look_up_avx512(avx512, table, indices));
        }
        if let Some(avx2) = simd.level().as_avx2() {
            return f32x16::load_array(simd, x86::look_up_avx2(avx2, table, indices));
        }
    }
    let bytes = (indices & u32x16::splat(simd, 15)) * 0x0404_0404 + 0x0302_0100;
    table.swizzle_dyn(bytes.bitcast::<u8x64<S>>())
}

/// The portable swizzle moves bytes, and these move whole lanes in a fraction of the instructions.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use core::arch::x86_64::*;

    use bytemuck::cast;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn look_up_avx512(_token: Avx512, table: [f32; 16], indices: [u32; 16]) -> [f32; 16] {
            cast(_mm512_permutexvar_ps(cast(indices), cast(table)))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn look_up_avx2(_token: Avx2, table: [f32; 16], indices: [u32; 16]) -> [f32; 16] {
            let [low, high]: [__m256; 2] = cast(table);
            let half = |indices: __m256i| {
                let is_high = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(indices));
                _mm256_blendv_ps(
                    _mm256_permutevar8x32_ps(low, indices),
                    _mm256_permutevar8x32_ps(high, indices),
                    is_high,
                )
            };
            let [front, back]: [__m256i; 2] = cast(indices);
            cast([half(front), half(back)])
        }
    );
}
