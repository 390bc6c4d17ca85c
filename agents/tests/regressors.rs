//! The trees that fitted-Q relies on, against known functions.

use corefgym_agents::seeded;
use corefgym_learn::regressor::{Input, Predictor, Regressor, Samples};
use corefgym_learn::trees::{BoostParams, TreeParams};
use rand::RngExt;

const INPUTS: [Input; 3] = [Input::Nominal(16), Input::Numeric, Input::Nominal(2)];

fn samples(count: usize, target: impl Fn([u16; 3]) -> f32) -> Samples {
    let (mut samples, mut rng) = (Samples::new(&INPUTS), seeded(0, 0));
    for _ in 0..count {
        let row = [rng.random_range(0..16), 1000 * rng.random_range(0..60), rng.random_range(0..2)];
        samples.push(row, target(row), rng.random_range(0.5..2.0));
    }
    samples
}

fn worst_error(model: &impl Predictor, samples: &Samples) -> f32 {
    let (rows, mut values) = (Vec::from_iter(0..samples.len()), Vec::new());
    model.predict(&rows, |&row, field| samples.row(row)[field], &mut values);
    assert_eq!(values.len(), samples.len());
    values.iter().zip(samples.targets()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn three_leaves_hold_a_set_of_codes_and_a_threshold() {
    let samples = samples(1001, |[code, number, _]| match code {
        0 | 7 | 15 => -9.0,
        _ => f32::from(number > 40_000),
    });
    let tree = TreeParams { leaves: 3, min_weight: 1.0 }.fit(&samples, None, 0);
    assert!(worst_error(&tree, &samples) < 1e-3);
}

#[test]
fn boosting_fits_a_smooth_function_alike_on_any_threads() {
    let samples = samples(20_000, |[code, number, flag]| {
        f32::from(code % 3) + f32::from(flag) * (f32::from(number) / 10_000.0).sin()
    });
    let params = BoostParams { trees: 63, rate: 0.3, field_share: 1.0, ..BoostParams::default() };
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| params.fit(&samples, None, 5))
    });
    assert!(one == three);
    assert!(worst_error(&one, &samples) < 0.05);
}

#[test]
fn few_or_no_samples_give_a_constant() {
    for count in [0, 1, 33] {
        let samples = samples(count, |_| 2.0);
        assert!(worst_error(&BoostParams::default().fit(&samples, None, 0), &samples) < 1e-6);
    }
}
