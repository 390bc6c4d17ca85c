//! Checks feature values and packs them into rows, a column at a time so that the loops vectorise.

use corefgym_common::dispatch;
use corefgym_common::simd::instruction_set;

use crate::instance::schema::Storage;
use crate::vector_kernels::memory::{Aligned, zeros};
use crate::vector_kernels::rows::layout::{FIXED_ONE, Place};
use crate::{Aggregate, Domain, Error, Pair, Schema};

/// Pairs asked for at a time: few enough that their values stay in the L1 cache.
pub(crate) const CHUNK: usize = 1024;

/// Computes one column for some pairs.
pub(crate) type Fill<'a> = &'a mut dyn FnMut(usize, &[Pair], &mut [f32]);

pub(crate) struct Packer<'a> {
    schema: &'a Schema,
    storage: &'a Storage,
    values: Vec<f32>,
    /// The chunk's rows, transposed: all their first four bytes, then all their next four.
    planes: Vec<[u32; CHUNK]>,
}

impl<'a> Packer<'a> {
    pub fn new(schema: &'a Schema, storage: &'a Storage) -> Self {
        let planes = vec![[0; CHUNK]; storage.shape.stride() / 4];
        Self { schema, storage, values: vec![0.0; CHUNK], planes }
    }

    /// The rows of `pairs`, end to end.
    pub fn pack_all(&mut self, pairs: &[Pair], fill: Fill<'_>) -> Result<Aligned<u8>, Error> {
        let stride = self.storage.shape.stride();
        let mut rows = zeros(pairs.len() * stride);
        for (start, chunk) in (0..).step_by(CHUNK).zip(pairs.chunks(CHUNK)) {
            self.pack(chunk, fill)?;
            (0..chunk.len())
                .for_each(|index| self.copy_row(index, &mut rows[(start + index) * stride..]));
        }
        Ok(rows)
    }

    /// Packs at most [`CHUNK`] pairs, whose rows `copy_row` then hands out.
    pub fn pack(&mut self, pairs: &[Pair], fill: Fill<'_>) -> Result<(), Error> {
        self.planes.iter_mut().for_each(|plane| plane[..pairs.len()].fill(0));
        let values = &mut self.values[..pairs.len()];
        for (index, places) in &self.storage.columns {
            let column = &self.schema.columns()[*index];
            if column.domain == Domain::Count {
                continue;
            }
            values.fill(0.0);
            fill(*index, pairs, values);
            let invalid = dispatch!(instruction_set(), _simd => {
                encode(&column.domain, column.aggregate, places, values, &mut self.planes)
            });
            if let Some(at) = invalid {
                let allowed = match &column.domain {
                    Domain::Nominal(codes) => format!("a whole number below {}", codes.len()),
                    Domain::Numeric { min, max } => format!("from {min} to {max}"),
                    Domain::Count => unreachable!("counts are not filled"),
                };
                let Pair { first, second } = pairs[at];
                return Err(Error::Value {
                    column: column.name.clone(),
                    first,
                    second,
                    value: values[at],
                    allowed,
                });
            }
        }
        Ok(())
    }

    #[inline]
    pub fn copy_row(&self, index: usize, row: &mut [u8]) {
        for (plane, bytes) in self.planes.iter().zip(row.as_chunks_mut().0) {
            *bytes = plane[index].to_le_bytes();
        }
    }
}

/// Adding 2²³ to a float from 0 to 65,535 leaves the nearest whole number in its low bits.
pub(crate) const ROUNDER: f32 = 8_388_608.0;

#[inline(always)]
fn nearest(value: f32) -> u16 {
    (value + ROUNDER).to_bits() as u16
}

/// Adds a column's bits to the planes, and returns the index of its first invalid value.
#[inline(always)]
fn encode(
    domain: &Domain,
    aggregate: Aggregate,
    places: &[Place],
    values: &[f32],
    planes: &mut [[u32; CHUNK]],
) -> Option<usize> {
    match *domain {
        Domain::Nominal(ref codes) => {
            for (code, &place) in (0..).zip(places) {
                match aggregate {
                    Aggregate::Shares => {
                        store(place, values, planes, |value| {
                            FIXED_ONE * u16::from(nearest(value) == code)
                        });
                    }
                    _ => store(place, values, planes, nearest),
                }
            }
            let limit = codes.len() as f32;
            first_invalid(values, |value| (f32::from(nearest(value)) == value) & (value < limit))
        }
        Domain::Numeric { min, max } => {
            store(places[0], values, planes, |value| {
                nearest((value - min) / (max - min) * f32::from(FIXED_ONE))
            });
            first_invalid(values, |value| (min <= value) & (value <= max))
        }
        Domain::Count => None,
    }
}

#[inline(always)]
fn store(place: Place, values: &[f32], planes: &mut [[u32; CHUNK]], bits: impl Fn(f32) -> u16) {
    for (word, &value) in planes[place.bit / 32].iter_mut().zip(values) {
        *word |= u32::from(bits(value) ^ place.flip) << (place.bit % 32);
    }
}

#[inline(always)]
fn first_invalid(values: &[f32], is_valid: impl Fn(f32) -> bool) -> Option<usize> {
    // A search that stops early would not vectorise, so it only runs once there is a culprit.
    let all_valid = values.iter().fold(true, |all, &value| all & is_valid(value));
    if all_valid { None } else { values.iter().position(|&value| !is_valid(value)) }
}
