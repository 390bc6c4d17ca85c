//! The update rules on a corridor whose optimal values are known.

use corefgym_agents::{
    Decay, Error, Method, Outcome, RowSize, Schedule, Task, TdLearner, TdParams, Traces, seeded,
};

const CELLS: usize = 4;
const GAMMA: f64 = 0.8;
const SIZE: RowSize = RowSize { width: 2 * CELLS, active: 1 };

/// Walking right out of the last cell earns 1. Quitting earns 0.3 anywhere.
struct Corridor {
    cell: usize,
    steps_left: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Quit,
    Right,
}

impl Task for Corridor {
    type Action = Move;

    fn legal_actions(&self) -> Vec<Move> {
        if self.cell < CELLS { vec![Move::Quit, Move::Right] } else { Vec::new() }
    }

    fn write_row(&self, action: Move, row: &mut [f32]) {
        row.fill(0.0);
        row[2 * self.cell + action as usize] = 1.0;
    }

    fn step(&mut self, action: Move) -> Result<Outcome, Error> {
        self.cell = if action == Move::Quit { CELLS } else { self.cell + 1 };
        self.steps_left -= 1;
        let terminated = self.cell == CELLS;
        let reward = if action == Move::Quit { 0.3 } else { f64::from(terminated) };
        Ok(Outcome { reward, terminated, truncated: self.steps_left == 0 && !terminated })
    }
}

fn params(lambda: f64, epsilon: Schedule) -> TdParams {
    let alpha = Schedule::Moving { from: 0.3, to: 0.002, decay: Decay::Exponential };
    TdParams { alpha, gamma: GAMMA, lambda, epsilon, ..TdParams::default() }
}

/// The greatest distance of a learned value from the optimal one.
fn error(method: Method, params: TdParams, step_limit: u32) -> f64 {
    let (mut learner, mut rng) = (TdLearner::new(method, params, SIZE).unwrap(), seeded(1, 0));
    let episodes = 20_000;
    for episode in 0..episodes {
        let mut corridor = Corridor { cell: episode % CELLS, steps_left: step_limit };
        learner.episode(&mut corridor, episode as f64 / episodes as f64, &mut rng).unwrap();
    }
    let optimal = (0..CELLS).flat_map(|cell| [0.3, GAMMA.powi((CELLS - 1 - cell) as i32)]);
    optimal
        .zip(learner.weights())
        .map(|(optimal, &found)| (optimal - f64::from(found)).abs())
        .fold(0.0, f64::max)
}

#[test]
fn both_methods_find_the_optimal_values_even_through_truncation() {
    let fading = Schedule::Moving { from: 1.0, to: 0.001, decay: Decay::Exponential };
    for method in [Method::Sarsa, Method::QLambda] {
        for traces in [Traces::Accumulating, Traces::Replacing] {
            for (lambda, step_limit) in [(0.0, 100), (0.7, 100), (0.7, 1), (1.0, 2)] {
                let error =
                    error(method, TdParams { traces, ..params(lambda, fading) }, step_limit);
                assert!(
                    error < 0.01,
                    "{method:?}, {traces:?}, λ {lambda}, limit {step_limit}: {error}"
                );
            }
        }
    }
}

#[test]
fn only_q_lambda_learns_them_while_it_keeps_exploring() {
    let params = params(0.9, Schedule::Constant(0.8));
    assert!(error(Method::QLambda, params, 100) < 0.001);
    assert!(error(Method::Sarsa, params, 100) > 0.1);
}

/// The weights after one random walk from zero weights that happens to go right all the way.
fn first_walk(method: Method) -> Vec<f32> {
    let params =
        TdParams { alpha: Schedule::Constant(1.0), ..params(1.0, Schedule::Constant(1.0)) };
    let walks = (0..).map(|seed| {
        let mut learner = TdLearner::new(method, params, SIZE).unwrap();
        let effort = learner
            .episode(&mut Corridor { cell: 0, steps_left: 9 }, 0.0, &mut seeded(seed, 0))
            .unwrap();
        (effort.reward, learner.weights().to_vec())
    });
    walks.into_iter().find(|walk| walk.0 == 1.0).unwrap().1
}

#[test]
fn a_tie_with_the_greedy_action_does_not_cut_the_trace() {
    // Quitting comes first and so is the greedy action, but going right is worth as much: 0.
    let weights = first_walk(Method::QLambda);
    assert!((weights[1] - 0.512).abs() < 1e-6, "{weights:?}");
    assert_eq!(weights, first_walk(Method::Sarsa));
}

/// One state, whose one action has these features and earns 1 at each of two steps.
struct Loop(Vec<f32>, u32);

impl Task for Loop {
    type Action = ();

    fn legal_actions(&self) -> Vec<()> {
        vec![()]
    }

    fn write_row(&self, (): (), row: &mut [f32]) {
        row.copy_from_slice(&self.0);
    }

    fn step(&mut self, (): ()) -> Result<Outcome, Error> {
        self.1 += 1;
        Ok(Outcome { reward: 1.0, terminated: self.1 == 2, truncated: false })
    }
}

#[test]
fn a_recurring_feature_accumulates_or_replaces_its_trace() {
    for (traces, expected) in
        [(Traces::Accumulating, 0.5 + 0.25 * 1.5), (Traces::Replacing, 0.5 + 0.25)]
    {
        let params = TdParams {
            alpha: Schedule::Constant(0.5),
            gamma: 0.5,
            lambda: 1.0,
            traces,
            ..TdParams::default()
        };
        let mut learner =
            TdLearner::new(Method::Sarsa, params, RowSize { width: 1, active: 1 }).unwrap();
        learner.episode(&mut Loop(vec![1.0], 0), 0.0, &mut seeded(0, 0)).unwrap();
        assert_eq!(learner.weights(), [expected]);
    }
}

#[test]
fn divergence_is_an_error_and_a_normalised_step_size_prevents_it() {
    let train = |normalize_alpha| {
        let params = TdParams { normalize_alpha, ..TdParams::paper() };
        let mut learner = TdLearner::new(Method::Sarsa, params, RowSize { width: 55, active: 55 })?;
        (0..500).try_for_each(|_| {
            learner.episode(&mut Loop(vec![1.0; 55], 0), 0.0, &mut seeded(0, 0)).map(drop)
        })
    };
    assert!(matches!(train(false), Err(Error::Diverged { .. })));
    assert_eq!(train(true), Ok(()));
}

#[test]
fn a_parameter_out_of_range_is_named() {
    let error =
        TdLearner::new(Method::Sarsa, TdParams { lambda: f64::NAN, ..TdParams::default() }, SIZE)
            .unwrap_err();
    assert_eq!(error.to_string(), "lambda is NaN, but must be from 0 to 1");
}
