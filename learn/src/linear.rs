//! Linear least squares.

use serde::{Deserialize, Serialize};

use crate::regressor::{BadParameter, Input, Predictor, Regressor, Samples};

/// The equations A x = b, built up as sums of outer products.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LinearSystem {
    /// Each row of A, with its entry of b at the end.
    rows: Vec<Vec<f64>>,
}

impl LinearSystem {
    /// Adds `left` ⊗ `right` to A, and `left` × `target` to b.
    pub fn add(&mut self, left: &[f64], right: &[f64], target: f64) {
        self.rows.resize_with(left.len(), || vec![0.0; left.len() + 1]);
        for (row, &factor) in self.rows.iter_mut().zip(left).filter(|it| *it.1 != 0.0) {
            add_scaled(row, right, factor);
            row.last_mut().into_iter().for_each(|sum| *sum += factor * target);
        }
    }

    /// Adds the sums of another system of the same size.
    pub fn merge(&mut self, other: &Self) {
        if self.rows.is_empty() {
            return self.clone_from(other);
        }
        self.rows.iter_mut().zip(&other.rows).for_each(|(row, other)| add_scaled(row, other, 1.0));
    }

    /// Multiplies all the sums so far, so that later ones count for more.
    pub fn scale(&mut self, factor: f64) {
        self.rows.iter_mut().flatten().for_each(|sum| *sum *= factor);
    }

    /// Solves it by Gauss–Jordan elimination, in O(n³), after adding `ridge` times the mean of A's
    /// diagonal to that diagonal. An unknown that no equation constrains is 0.
    pub fn solve(&self, ridge: f64) -> Vec<f32> {
        let (mut rows, size) = (self.rows.clone(), self.rows.len());
        rows.iter_mut().for_each(|row| row.resize(size + 1, 0.0));
        let mean = (0..size).map(|at| rows[at][at].abs()).sum::<f64>() / size as f64;
        (0..size).for_each(|at| rows[at][at] += (ridge * mean).max(f64::MIN_POSITIVE));
        for column in 0..size {
            let largest = (column..size)
                .max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
            rows.swap(column, largest.unwrap_or(column));
            let pivot = std::mem::take(&mut rows[column]);
            for row in rows.iter_mut().filter(|row| !row.is_empty()) {
                let factor = -row[column] / pivot[column];
                add_scaled(row, &pivot, factor);
            }
            rows[column] = pivot;
        }
        (0..size).map(|at| (rows[at][size] / rows[at][at]) as f32).collect()
    }
}

fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Ridge regression, on nominal fields one-hot and on numbers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RidgeParams {
    /// The penalty on the weights, relative to the features' mean square.
    pub ridge: f32,
}

impl Default for RidgeParams {
    fn default() -> Self {
        Self { ridge: 1e-8 }
    }
}

/// A fitted linear function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    inputs: Vec<Input>,
    weights: Vec<f32>,
}

/// Visits the index and the value of each feature that is not 0: a bias, then those of each field.
#[inline]
fn encode(
    inputs: &[Input],
    field: impl Fn(usize) -> u16,
    mut visit: impl FnMut(usize, f32),
) -> usize {
    visit(0, 1.0);
    inputs.iter().enumerate().fold(1, |offset, (at, input)| match *input {
        Input::Nominal(values) => {
            visit(offset + usize::from(field(at)).min(usize::from(values.max(1)) - 1), 1.0);
            offset + usize::from(values.max(1))
        }
        Input::Numeric => {
            visit(offset, f32::from(field(at)) / 32_768.0 - 1.0);
            offset + 1
        }
    })
}

impl Regressor for RidgeParams {
    type Model = LinearModel;

    fn check(&self) -> Result<(), BadParameter> {
        let holds = self.ridge > 0.0 && self.ridge.is_finite();
        BadParameter::unless(holds, "ridge", self.ridge, "finite and above 0")
    }

    fn fit(&self, samples: &Samples, _: Option<&LinearModel>, _: u64) -> LinearModel {
        let (inputs, mut system) = (samples.inputs(), LinearSystem::default());
        let [mut features, mut weighted] =
            [(); 2].map(|()| vec![0.0; encode(inputs, |_| 0, |_, _| ())]);
        for (index, (&target, &weight)) in
            samples.targets().iter().zip(samples.weights()).enumerate()
        {
            features.fill(0.0);
            weighted.fill(0.0);
            encode(
                inputs,
                |at| samples.row(index)[at],
                |at, value| {
                    (features[at], weighted[at]) =
                        (value.into(), f64::from(value) * f64::from(weight));
                },
            );
            system.add(&weighted, &features, target.into());
        }
        LinearModel { inputs: inputs.to_vec(), weights: system.solve(self.ridge.into()) }
    }
}

impl Predictor for LinearModel {
    fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    fn predict<R>(&self, rows: &[R], field: impl Fn(&R, usize) -> u16, values: &mut Vec<f32>) {
        values.extend(rows.iter().map(|row| {
            let mut sum = 0.0;
            let add =
                |at: usize, value: f32| sum += self.weights.get(at).map_or(0.0, |it| it * value);
            encode(&self.inputs, |at| field(row, at), add);
            sum
        }));
    }
}
