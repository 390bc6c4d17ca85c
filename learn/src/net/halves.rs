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
    let low = low.into_iter().chain(std::iter::repeat([0; 2]));
    Ok(high.into_iter().zip(low).map(|([a, b], [c, d])| f32::from_be_bytes([a, b, c, d])).collect())
}
