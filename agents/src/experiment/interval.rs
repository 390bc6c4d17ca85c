//! A mean over seeds, with its uncertainty.

use std::fmt;

use serde::Serialize;

/// Student's t at 97.5%, for 1 to 10 degrees of freedom.
const T: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

/// A mean with its 95% confidence interval, by Student's t. It displays in percent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// The mean.
    pub mean: f64,
    /// Half the interval's width. One value gives none.
    pub margin: Option<f64>,
}

impl Interval {
    /// The interval of some values, if there are any.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values = Vec::from_iter(values);
        let (count, freedom) = (values.len() as f64, values.len().checked_sub(1)?);
        let mean = values.iter().sum::<f64>() / count;
        let margin = (freedom > 0).then(|| {
            let df = freedom as f64;
            // Beyond the table, the first terms of the expansion in 1/df are within 0.003.
            let t = T.get(freedom - 1).copied().unwrap_or(1.96 + 2.372 / df + 2.823 / (df * df));
            t * (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / df / count).sqrt()
        });
        Some(Self { mean, margin })
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let margin = self.margin.map(|margin| format!(" ± {:.1}", 100.0 * margin));
        f.pad(&format!("{:.1}{}", 100.0 * self.mean, margin.unwrap_or_default()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_textbook_intervals() {
        assert_eq!(Interval::of([0.50, 0.52, 0.54, 0.56, 0.58]).unwrap().to_string(), "54.0 ± 3.9");
        // With 20 degrees of freedom t is 2.086, and these values have a variance of 38.5.
        let margin = Interval::of((0..21).map(f64::from)).unwrap().margin.unwrap();
        assert!((margin - 2.086 * (38.5f64 / 21.0).sqrt()).abs() < 0.002);
        assert_eq!((Interval::of([0.5]).unwrap().margin, Interval::of([])), (None, None));
    }
}
