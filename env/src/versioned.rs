//! Reading stored structs to which a later format version added fields.
//!
//! Formats such as postcard store no field names or counts, so only the version, which comes first,
//! can tell whether the added fields follow.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The fields of version 1 of a stored struct. Later versions have one more, named `added`.
pub(crate) trait FirstVersion: DeserializeOwned {
    const NAME: &str;
    /// Every field's name in order, `added` included.
    const FIELDS: &[&str];

    fn version(&self) -> u32;
}

/// Reads any version. In version 1 the added field takes its default.
pub(crate) fn read<'de, D: Deserializer<'de>, F: FirstVersion, A: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<(F, A), D::Error> {
    deserializer.deserialize_struct(F::NAME, F::FIELDS, AnyVersion(PhantomData))
}

struct AnyVersion<F, A>(PhantomData<(F, A)>);

impl<'de, F: FirstVersion, A: DeserializeOwned + Default> Visitor<'de> for AnyVersion<F, A> {
    type Value = (F, A);

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a stored {}", F::NAME)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut fields: S) -> Result<(F, A), S::Error> {
        let first = F::deserialize(SeqAccessDeserializer::new(&mut fields))?;
        let added = match first.version() {
            1 => A::default(),
            _ => fields.next_element()?.ok_or_else(|| de::Error::missing_field("added"))?,
        };
        Ok((first, added))
    }

    fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<(F, A), M::Error> {
        #[derive(Deserialize)]
        struct Named<F, A> {
            #[serde(flatten)]
            first: F,
            added: Option<A>,
        }
        let Named { first, added } = Named::deserialize(MapAccessDeserializer::new(fields))?;
        Ok((first, added.unwrap_or_default()))
    }
}
