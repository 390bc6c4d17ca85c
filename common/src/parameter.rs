//! The error for a setting that is out of range.

/// A parameter whose value is not allowed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name} is {value}, but must be {allowed}")]
pub struct BadParameter {
    /// The parameter.
    pub name: &'static str,
    /// Its value.
    pub value: f64,
    /// Its range, in words.
    pub allowed: &'static str,
}

impl BadParameter {
    /// Passes if `holds`, and otherwise names the parameter, its value and what is allowed.
    pub fn unless(
        holds: bool,
        name: &'static str,
        value: impl Into<f64>,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self { name, value: value.into(), allowed }) }
    }

    /// Passes if `value` is from 0 to 1.
    pub fn unless_fraction(name: &'static str, value: impl Into<f64>) -> Result<(), Self> {
        let value = value.into();
        Self::unless((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
    }
}
