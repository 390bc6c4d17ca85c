//! Linear weights compiled to tables, which score packed rows 16 at a time.
//!
//! Each nibble of codes looks up the sum of its columns' weights. Vectors run across rows, and each
//! row is summed in one fixed order, so every instruction set gives the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u8x64, u32x16};

use smallvec::SmallVec;

use crate::Schema;
use crate::observation::row::FIXED_STEP;
#[cfg(target_arch = "x86_64")]
use crate::vector_kernels::argmax::fast_scan::FastScan;
use crate::vector_kernels::rows::layout::{FIXED_ONE, Kind};
use crate::vector_kernels::rows::planes::Planes;
use crate::vector_kernels::specializes;

/// Where each weight goes. It depends on the schema alone.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// Bytes in a whole row.
    pub stride: usize,
    /// For each piece of a row, whether its first two planes hold codes rather than numbers.
    is_mixed: Vec<bool>,
    nominal: Vec<Nominal>,
    /// The weight's index, the index of the number's two bytes, and whether it is complemented.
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
    /// The weight of one fixed-point step, for each two bytes.
    slopes: Vec<f32>,
    base: f32,
}

/// The score of each value of a nibble.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Table([f32; 16]);

impl Plan {
    pub fn new(schema: &Schema) -> Self {
        let (part_offsets, stride) = schema.part_offsets();
        let mut is_mixed = Vec::new();
        for storage in [&schema.pair, &schema.cluster, &schema.cluster] {
            storage
                .shape
                .for_each_piece(|_, kind| is_mixed.push(matches!(kind, Kind::Mixed { .. })));
        }
        let mut plan = Self { stride, is_mixed, nominal: Vec::new(), numeric: Vec::new() };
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
        for &(offset, number, is_flipped) in &self.numeric {
            tables.slopes[number] =
                weights[offset] * if is_flipped { -FIXED_STEP } else { FIXED_STEP };
            tables.base += if is_flipped { weights[offset] } else { 0.0 };
        }
    }

    /// The most by which any row's score under `new` exceeds its score under `old`, but for rounding.
    #[inline(always)]
    pub fn drift<S: Simd>(&self, simd: S, old: &Tables, new: &Tables) -> f32 {
        let mut bound = new.base - old.base;
        for plane in 0..4 * self.pieces() {
            if plane % 4 >= 2 || !self.is_mixed[plane / 4] {
                for number in 2 * plane..2 * plane + 2 {
                    bound +=
                        (new.slopes[number] - old.slopes[number]).max(0.0) * f32::from(FIXED_ONE);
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

    /// The most by which rounding moves a score and a bound on it, under weights of this `norm`. Each
    /// takes fewer than `stride` roundings in a row.
    #[inline(always)]
    pub fn rounding(&self, norm: f32) -> f32 {
        norm * self.stride as f32 * 2.0 * f32::EPSILON
    }

    /// The number of pieces in a row.
    pub fn pieces(&self) -> usize {
        self.is_mixed.len()
    }

    /// Calls `work` with the kernel of `tables` and room for a block's planes. For a row of one
    /// mixed piece it is compiled once more, with the planes in registers.
    #[inline(always)]
    pub fn with_kernel<S: Simd, T>(
        &self,
        simd: S,
        tables: &Tables,
        mut work: impl FnMut(Kernel<'_>, &mut [Planes<S>]) -> T,
    ) -> T {
        let (sums, slopes) = (tables.sums.as_chunks().0, tables.slopes.as_chunks().0);
        let (base, blank) = (tables.base, [u32x16::splat(simd, 0); 4]);
        if const { specializes::<S>() }
            && let ([true], [sums], [slopes]) = (&self.is_mixed[..], sums, slopes)
        {
            let (sums, slopes) = (std::slice::from_ref(sums), std::slice::from_ref(slopes));
            work(Kernel { is_mixed: &[true], sums, slopes, base }, &mut [blank])
        } else {
            let mut planes = SmallVec::<_, 4>::new();
            planes.resize(self.pieces(), blank);
            work(Kernel { is_mixed: &self.is_mixed, sums, slopes, base }, &mut planes)
        }
    }
}

/// Borrowed [`Tables`], ready to score.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<'a> {
    is_mixed: &'a [bool],
    /// By piece.
    sums: &'a [[Table; 32]],
    slopes: &'a [[f32; 8]],
    base: f32,
}

impl Kernel<'_> {
    /// Its bound in bytes, if a row is one mixed piece.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub fn fast_scan(&self, rounding: f32, cutoff: f32) -> Option<FastScan> {
        let ([true], [sums], [[.., a, b, c, d]]) = (self.is_mixed, self.sums, self.slopes) else {
            return None;
        };
        let tables = std::array::from_fn(|nibble| &sums[nibble].0);
        FastScan::new(self.base, tables, [*a, *b, *c, *d], rounding, cutoff)
    }

    /// The scores of a block of rows.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, pieces: &[Planes<S>]) -> f32x16<S> {
        let mut scores = f32x16::splat(simd, self.base);
        for (at, planes) in pieces.iter().enumerate() {
            let (sums, slopes) = (&self.sums[at], &self.slopes[at]);
            if self.is_mixed[at] {
                scores += codes(simd, &sums[..8], planes[0]);
                // The last nibble is always 0.
                scores += codes(simd, &sums[8..15], planes[1]);
            } else {
                scores += numbers(&slopes[..2], planes[0]);
                scores += numbers(&slopes[2..], planes[1]);
            }
            scores += numbers(&slopes[4..], planes[2]);
            scores += numbers(&slopes[6..], planes[3]);
        }
        scores
    }
}

#[inline(always)]
fn codes<S: Simd>(simd: S, sums: &[Table], words: u32x16<S>) -> f32x16<S> {
    // Adding −0 changes nothing, and so compiles to nothing.
    let mut terms = [f32x16::splat(simd, -0.0); 8];
    for ((term, Table(sums)), nibble) in terms.iter_mut().zip(sums).zip(0..) {
        *term = look_up(simd, f32x16::load_array_ref(simd, sums), words >> (4 * nibble));
    }
    ((terms[0] + terms[1]) + (terms[2] + terms[3]))
        + ((terms[4] + terms[5]) + (terms[6] + terms[7]))
}

#[inline(always)]
fn numbers<S: Simd>(slopes: &[f32], words: u32x16<S>) -> f32x16<S> {
    let low: f32x16<S> = (words & 0xffff).bitcast::<i32x16<S>>().to_float();
    let high: f32x16<S> = (words >> 16).bitcast::<i32x16<S>>().to_float();
    low * slopes[0] + high * slopes[1]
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
