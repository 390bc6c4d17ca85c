//! Fitted Q-iteration on a corridor whose optimal values are known.

use std::sync::Arc;

use corefgym_agents::{
    Approximation, Approximator, Error, FittedLearner, FittedParams, Outcome, Simulator,
    Trajectory, Visit,
};
use corefgym_learn::mlp::MlpParams;
use corefgym_learn::regressor::{Input, Predictor};
use corefgym_learn::trees::{BoostParams, TreeParams};

const CELLS: u16 = 4;
const QUIT: u16 = 0;
const RIGHT: u16 = 1;
const TREE: Approximator = Approximator::Tree(TreeParams { leaves: 8, min_weight: 0.01 });

type Learner = FittedLearner<Approximator, u16>;

/// Walking right out of the last cell earns `prize`. Quitting earns 0.3 anywhere. Every step that
/// does not terminate claims to be truncated, which must change nothing.
#[derive(Clone)]
struct Corridor {
    cell: u16,
    prize: f64,
    model: Option<Arc<Approximation>>,
}

impl Simulator for Corridor {
    type Action = u16;

    fn row(&self, action: u16) -> Result<Vec<u16>, Error> {
        Ok(vec![self.cell, action])
    }

    fn step(&mut self, action: u16) -> Result<Outcome, Error> {
        self.cell = if action == QUIT { CELLS } else { self.cell + 1 };
        let terminated = self.cell == CELLS;
        let reward = if action == QUIT { 0.3 } else { self.prize * f64::from(terminated) };
        Ok(Outcome { reward, terminated, truncated: !terminated })
    }

    fn best_value(&mut self) -> Result<f32, Error> {
        let [quit, right] = values(self.model.as_ref().unwrap(), self.cell);
        Ok(quit.max(right))
    }
}

fn values(model: &Approximation, cell: u16) -> [f32; 2] {
    let mut values = Vec::new();
    model.predict(&[[cell, QUIT], [cell, RIGHT]], |row, field| row[field], &mut values);
    values.try_into().unwrap()
}

fn learner(params: FittedParams) -> Learner {
    Learner::new(params, vec![Input::Nominal(CELLS as u8), Input::Nominal(2)]).unwrap()
}

/// Learns from one more episode that always takes `taken`. Its start is its prize.
fn iterate(learner: &mut Learner, taken: u16, prize: u64) {
    let visit = Visit { untaken: vec![1 - taken], taken: Some(taken) };
    let visits = vec![visit; if taken == QUIT { 1 } else { CELLS.into() }];
    let model = learner.model().cloned();
    let restart = |prize| Some(Corridor { cell: 0, prize: prize as f64, model: model.clone() });
    learner.iterate(vec![Trajectory { start: prize, visits }], restart, 0).unwrap();
}

#[test]
fn every_regressor_finds_the_optimal_values_at_any_discount() {
    let boosted =
        BoostParams { min_weight: 0.01, rate: 0.3, field_share: 1.0, ..Default::default() };
    let mlp = MlpParams { hidden: vec![32], passes: 150, rate: 0.01, weight_decay: 0.0 };
    for regressor in [TREE, Approximator::Boosted(boosted), Approximator::Mlp(mlp)] {
        for gamma in [0.0, 0.3, 0.8, 1.0] {
            let mut learner =
                learner(FittedParams { gamma, ..FittedParams::with(regressor.clone()) });
            // The later episodes quit at once, so only fresh targets for old ones carry the prize back.
            [RIGHT, RIGHT, QUIT, QUIT, QUIT]
                .into_iter()
                .for_each(|it| iterate(&mut learner, it, 1));
            let mut right = 1.0;
            for cell in (0..CELLS).rev() {
                let found = values(learner.model().unwrap(), cell);
                let error = (found[0] - 0.3).abs().max((found[1] - right).abs());
                assert!(error < 0.01, "{regressor:?}, γ {gamma}, cell {cell}: {found:?}");
                right = gamma as f32 * right.max(0.3);
            }
        }
    }
}

#[test]
fn older_samples_decay_and_are_forgotten_past_the_cap() {
    for (decay, max_samples, expected) in
        [(1.0, 99, 2.5), (0.5, 99, 3.0), (0.0, 99, 4.0), (1.0, 8, 4.0)]
    {
        let mut learner = learner(FittedParams { decay, max_samples, ..FittedParams::with(TREE) });
        [1, 4].into_iter().for_each(|prize| iterate(&mut learner, RIGHT, prize));
        let found = values(learner.model().unwrap(), CELLS - 1)[1];
        assert!((found - expected).abs() < 1e-3, "decay {decay}, cap {max_samples}: {found}");
    }
}
