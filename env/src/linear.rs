//! Linear weights compiled to tables, which score packed rows 16 at a time.
//!
//! Each nibble of codes looks up the sum of its columns' weights. Vectors run across rows, and each
//! row is summed in one fixed order, so every instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};

use smallvec::{SmallVec, smallvec};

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
    is_paper: bool,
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
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    /// By nibble.
    sums: Vec<Table>,
    /// The weight of one level, for each two bytes.
    slopes: Vec<f32>,
    base: f32,
}

/// The score of each value of a nibble.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Table([f32; 16]);

/// A row of the paper's shape: eight bytes of codes, then four levels.
const PAPER_PLANES: [bool; 4] = [false, false, true, true];

impl Plan {
    pub fn new(schema: &Schema) -> Self {
        let (part_offsets, stride) = schema.part_offsets();
        let planes = |storage: &crate::schema::Storage| {
            let shape = storage.shape;
            (0..shape.stride()).step_by(4).map(move |byte| byte >= shape.means_at())
        };
        let holds_levels: Vec<_> =
            [&schema.pair, &schema.cluster, &schema.cluster].into_iter().flat_map(planes).collect();
        let mut plan = Self {
            stride,
            is_paper: holds_levels == PAPER_PLANES,
            holds_levels,
            nominal: Vec::new(),
            numeric: Vec::new(),
        };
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
        tables.sums.resize(2 * self.stride, Table::default());
        tables.slopes.resize(self.stride / 2, 0.0);
        tables.base = 0.0;
        for field in &self.nominal {
            let Some(Table(sums)) = tables.sums.get_mut(field.nibble) else {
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
                for (Table(old), Table(new)) in
                    old.sums[8 * plane..][..8].iter().zip(&new.sums[8 * plane..][..8])
                {
                    bound += (f32x16::load_array_ref(simd, new)
                        - f32x16::load_array_ref(simd, old))
                    .reduce_max();
                }
            }
        }
        bound
    }

    /// The number of planes in a row.
    pub fn planes(&self) -> usize {
        self.holds_levels.len()
    }

    /// Calls `work` with the kernel of `tables` and room for a block's planes. For the paper's
    /// shape it is compiled once more, with the planes in registers.
    #[inline(always)]
    pub fn with_kernel<S: Simd, T>(
        &self,
        simd: S,
        tables: &Tables,
        mut work: impl FnMut(Kernel<'_>, &mut [u32x16<S>]) -> T,
    ) -> T {
        let (Tables { sums, slopes, base }, blank) = (tables, u32x16::splat(simd, 0));
        if self.is_paper {
            work(
                Kernel {
                    holds_levels: &PAPER_PLANES,
                    sums: &sums[..16],
                    slopes: &slopes[..8],
                    base: *base,
                },
                &mut [blank; 4],
            )
        } else {
            let mut planes: SmallVec<[_; 16]> = smallvec![blank; self.planes()];
            work(
                Kernel { holds_levels: &self.holds_levels, sums, slopes, base: *base },
                &mut planes,
            )
        }
    }
}

/// Splits the [`LANES`] rows at the start of `rows` into planes: their first four bytes, their next
/// four, and so on.
#[inline(always)]
pub(crate) fn transpose<S: Simd>(simd: S, rows: &[u8], planes: &mut [u32x16<S>]) {
    let stride = 4 * planes.len();
    let rows = &rows[..LANES * stride];
    if let [first, second, third, fourth] = planes {
        let front =
            load::<S, u32x16<S>>(simd, rows).deinterleave(load::<S, u32x16<S>>(simd, &rows[64..]));
        let back = load::<S, u32x16<S>>(simd, &rows[128..])
            .deinterleave(load::<S, u32x16<S>>(simd, &rows[192..]));
        ((*first, *third), (*second, *fourth)) =
            (front.0.deinterleave(back.0), front.1.deinterleave(back.1));
        return;
    }
    for (lane, row) in rows.chunks_exact(stride.max(1)).enumerate() {
        for (plane, bytes) in planes.iter_mut().zip(row.as_chunks().0) {
            plane[lane] = u32::from_le_bytes(*bytes);
        }
    }
}

/// Borrowed [`Tables`], ready to score.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    holds_levels: &'a [bool],
    sums: &'a [Table],
    slopes: &'a [f32],
    base: f32,
}

impl Kernel<'_> {
    /// The scores of a block of rows.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, planes: &[u32x16<S>]) -> f32x16<S> {
        let mut scores = f32x16::splat(simd, self.base);
        for (plane, (&words, &holds_levels)) in planes.iter().zip(self.holds_levels).enumerate() {
            scores += if holds_levels {
                self.levels(simd, plane, words)
            } else {
                self.codes(simd, plane, words)
            };
        }
        scores
    }

    #[inline(always)]
    fn codes<S: Simd>(&self, simd: S, plane: usize, words: u32x16<S>) -> f32x16<S> {
        let sums = &self.sums[8 * plane..][..8];
        let mut terms = [f32x16::splat(simd, 0.0); 8];
        for (nibble, term) in terms.iter_mut().enumerate() {
            *term = look_up(
                simd,
                f32x16::load_array_ref(simd, &sums[nibble].0),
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
