//! Stores floats as their high halves, then their low halves unless those are all 0.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Halves = Vec<[u8; 2]>;

pub(super) fn serialize<S: Serializer>(values: &[f32], serializer: S) -> Result<S::Ok, S::Error> {
    let (high, mut low): (Halves, Halves) =
        values.iter().map(|value| value.to_be_bytes()).map(|[a, b, c, d]| ([a, b], [c, d])).unzip();
    if low.iter().all(|&half| half == [0; 2]) {
        low.clear();
    }
    (high, low).serialize(serializer)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<f32>, D::Error> {
    let (high, low) = <(Halves, Halves)>::deserialize(deserializer)?;
    let bits = |half: [u8; 2]| u32::from(u16::from_be_bytes(half));
    let mut values: Vec<_> =
        high.into_iter().map(|half| f32::from_bits(bits(half) << 16)).collect();
    for (value, half) in values.iter_mut().zip(low) {
        *value = f32::from_bits(value.to_bits() | bits(half));
    }
    Ok(values)
}
