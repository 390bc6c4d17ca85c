//! Every learner, through the runner, on a corridor whose optimal values are known.

use corefgym_agents::{
    Agent, Approximator, Decay, Epoch, Error, Experiment, FittedAgent, FittedParams, Greedy,
    LinearAgent, Method, PolicyGradientAgent, PolicyGradientParams, Schedule, Search, SearchParams,
    StopRule, TdParams, Traces, ValueFunction, evaluate, seeded,
};
use corefgym_env::{Env, FeatureSpace, Score, StepResult};
use corefgym_learn::mlp::MlpParams;
use corefgym_learn::trees::{BoostParams, TreeParams};

const CELLS: usize = 4;
const GAMMA: f64 = 0.8;
const TREE: Approximator = Approximator::Tree(TreeParams { leaves: 8, min_weight: 0.01 });

/// Walking right out of the last cell earns 1. Quitting earns 0.3 anywhere.
#[derive(Clone)]
struct Corridor {
    cell: usize,
    steps: u32,
    step_limit: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Quit,
    Right,
}

fn corridor(step_limit: u32) -> Corridor {
    Corridor { cell: 0, steps: 0, step_limit }
}

impl Env for Corridor {
    /// The cell to start in.
    type Instance = usize;
    type Action = Move;

    fn feature_space(&self) -> FeatureSpace {
        FeatureSpace::new(2 * CELLS, CELLS)
    }

    fn reset(&mut self, &cell: &usize) -> Result<(), Error> {
        if cell >= CELLS {
            return Err(Error::custom(std::fmt::Error));
        }
        (self.cell, self.steps) = (cell, 0);
        Ok(())
    }

    fn step(&mut self, action: Move) -> Result<StepResult, Error> {
        self.cell = if action == Move::Quit { CELLS } else { self.cell + 1 };
        self.steps += 1;
        let terminated = self.cell == CELLS;
        let reward = if action == Move::Quit { 0.3 } else { f64::from(terminated) };
        Ok(StepResult {
            reward,
            terminated,
            truncated: self.steps == self.step_limit && !terminated,
        })
    }

    fn legal_actions(&self) -> Vec<Move> {
        if self.cell < CELLS { vec![Move::Quit, Move::Right] } else { Vec::new() }
    }

    fn action_features(&self, action: Move, out: &mut [f32]) {
        out.fill(0.0);
        out[2 * self.cell + action as usize] = 1.0;
    }

    fn state_features(&self, out: &mut [f32]) {
        (0..CELLS).for_each(|cell| out[cell] = f32::from(cell == self.cell));
    }
}

fn space() -> FeatureSpace {
    corridor(1).feature_space()
}

/// Trains on `episodes` episodes in each epoch, from every cell in turn.
fn train<A: Agent<Corridor>>(agent: A, env: Corridor, episodes: usize, epochs: u32) -> A {
    let starts = Vec::from_iter((0..episodes).map(|episode| episode % CELLS));
    Experiment { rules: env, train: &starts, dev: &[], epochs }.train(agent, 1).unwrap().agent
}

/// The values of quitting and of going right, in each cell. `Stop`'s value is what they leave out.
fn table(mut function: impl ValueFunction<Corridor>) -> Vec<f64> {
    let mut table = Vec::new();
    for cell in 0..CELLS {
        let (env, mut values) = (Corridor { cell, ..corridor(9) }, Vec::new());
        function.values(&env, &[Move::Quit, Move::Right], &mut values).unwrap();
        table.extend(values.iter().map(|value| f64::from(value - function.stop_value(&env))));
    }
    table
}

/// The greatest distance of a learned value from the optimal one.
fn error(function: impl ValueFunction<Corridor>, gamma: f64) -> f64 {
    let right = |cell| (cell + 1..CELLS).fold(1.0, |next: f64, _| gamma * next.max(0.3));
    let optimal = (0..CELLS).flat_map(|cell| [0.3, right(cell)]);
    optimal.zip(table(function)).map(|(optimal, found)| (optimal - found).abs()).fold(0.0, f64::max)
}

fn params(lambda: f64, epsilon: Schedule) -> TdParams {
    let alpha = Schedule::Moving { from: 0.3, to: 0.002, decay: Decay::Exponential };
    let state_value = Some(false);
    TdParams { alpha, gamma: GAMMA, lambda, epsilon, state_value, ..TdParams::default() }
}

fn td_error(method: Method, params: TdParams, step_limit: u32) -> f64 {
    let agent = LinearAgent::new(method, params, space()).unwrap();
    error(train(agent, corridor(step_limit), 20_000, 1).q().ranker(space()).unwrap(), GAMMA)
}

#[test]
fn both_methods_find_the_optimal_values_even_through_truncation() {
    let fading = Schedule::Moving { from: 1.0, to: 0.001, decay: Decay::Exponential };
    for method in [Method::Sarsa, Method::QLambda] {
        for traces in [Traces::Accumulating, Traces::Replacing] {
            for (lambda, step_limit) in [(0.0, 100), (0.7, 100), (0.7, 1), (1.0, 2)] {
                let params = TdParams { traces, ..params(lambda, fading) };
                let error = td_error(method, params, step_limit);
                assert!(error < 0.01, "{method:?}, {traces:?}, λ {lambda}, {step_limit}: {error}");
            }
        }
    }
}

#[test]
fn only_q_lambda_learns_them_while_it_keeps_exploring() {
    for state_value in [Some(false), Some(true)] {
        let params = TdParams { state_value, ..params(0.9, Schedule::Constant(0.8)) };
        assert!(td_error(Method::QLambda, params, 100) < 0.001);
        assert!(td_error(Method::Sarsa, params, 100) > 0.1);
    }
}

/// The weights after one random walk from zero weights that happens to go right all the way.
fn first_walk(method: Method) -> Vec<f32> {
    let params =
        TdParams { alpha: Schedule::Constant(1.0), ..params(1.0, Schedule::Constant(1.0)) };
    let mut walks = (0..).map(|seed| {
        let mut agent = LinearAgent::new(method, params, space()).unwrap();
        let stats = agent.episode(&mut corridor(9), 0.0, &mut seeded(seed, 0)).unwrap();
        (stats.reward, agent.q().weights().to_vec())
    });
    walks.find(|walk| walk.0 == 1.0).unwrap().1
}

#[test]
fn a_tie_with_the_greedy_action_does_not_cut_the_trace() {
    // Quitting comes first and so is the greedy action, but going right is worth as much: 0.
    let weights = first_walk(Method::QLambda);
    assert!((weights[1] - 0.512).abs() < 1e-6, "{weights:?}");
    assert_eq!(weights, first_walk(Method::Sarsa));
}

#[test]
fn fitted_q_finds_the_optimal_values_with_every_regressor_at_any_discount() {
    let boosted =
        BoostParams { min_weight: 0.01, rate: 0.3, field_share: 1.0, ..Default::default() };
    let mlp = MlpParams { hidden: vec![32], passes: 150, rate: 0.01, weight_decay: 0.0 };
    let linear = Approximator::Linear(Default::default());
    for regressor in [TREE, Approximator::Boosted(boosted), Approximator::Mlp(mlp), linear] {
        for (gamma, step_limit) in [(0.0, 9), (0.3, 9), (0.8, 9), (1.0, 9), (0.8, 1)] {
            let base = FittedParams::with(regressor.clone());
            let params = FittedParams { gamma, state_value: Some(false), ..base };
            let agent =
                train(FittedAgent::new(params, space()).unwrap(), corridor(step_limit), 4, 6);
            let error = error(agent.q().ranker(space()).unwrap(), gamma);
            assert!(error < 0.01, "{regressor:?}, γ {gamma}: {error}");
        }
    }
}

#[test]
fn fitted_q_finds_them_as_a_state_value_and_advantages() {
    let params = FittedParams { gamma: GAMMA, decay: 0.0, ..FittedParams::with(TREE) };
    assert!(params.has_state_value());
    let agent = train(FittedAgent::new(params, space()).unwrap(), corridor(9), 4, 6);
    assert!(error(agent.q().ranker(space()).unwrap(), GAMMA) < 0.001);
}

#[test]
fn policy_gradient_and_search_walk_to_the_end() {
    let agent = PolicyGradientAgent::new(PolicyGradientParams::default(), space()).unwrap();
    let agent = train(agent, corridor(9), 100, 3);
    assert_eq!(evaluate(|| agent.policy(), &corridor(9), &[0]).unwrap().figure(), 1.0);

    // These values quit in the first cell alone, and one step of search sees past that.
    struct Timid;
    impl ValueFunction<Corridor> for Timid {
        fn values(
            &mut self,
            env: &Corridor,
            moves: &[Move],
            out: &mut Vec<f32>,
        ) -> Result<(), Error> {
            out.extend(moves.iter().map(|&it| f32::from((it == Move::Quit) == (env.cell == 0))));
            Ok(())
        }
    }
    let params = SearchParams { width: 2, depth: 9, gamma: 1.0 };
    let plain = evaluate(|| Ok(Greedy::new(Timid, StopRule::NEVER)), &corridor(9), &[0]);
    let search = || Ok(Greedy::new(Search::by_rewards(Timid, params), StopRule::NEVER));
    assert_eq!(plain.unwrap().figure(), 0.3);
    assert_eq!(evaluate(search, &corridor(9), &[0]).unwrap().figure(), 1.0);
}

#[test]
fn an_environments_own_error_passes_through() {
    let experiment = Experiment { rules: corridor(9), train: &[0, CELLS], dev: &[], epochs: 1 };
    let error =
        experiment.run(0..2, |_| FittedAgent::new(FittedParams::with(TREE), space())).unwrap_err();
    assert_eq!(error.downcast_ref(), Some(&std::fmt::Error));
    assert_eq!(error.to_string(), std::fmt::Error.to_string());
}

/// One state, in which each of `moves` actions has these features and earns `reward`. Action 0 stops.
#[derive(Clone)]
struct Loop {
    features: Vec<f32>,
    reward: f64,
    can_stop: bool,
    moves: u8,
    /// The steps that are left, and the actions taken.
    left: usize,
    taken: Vec<u8>,
}

fn two_steps(features: Vec<f32>) -> Loop {
    Loop { features, reward: 1.0, can_stop: false, moves: 1, left: 2, taken: Vec::new() }
}

impl Env for Loop {
    type Instance = f64;
    type Action = u8;

    const STOP: Option<u8> = Some(0);

    fn feature_space(&self) -> FeatureSpace {
        FeatureSpace::new(self.features.len(), 0)
    }

    fn reset(&mut self, &reward: &f64) -> Result<(), Error> {
        self.reward = reward;
        self.left = 1;
        Ok(())
    }

    fn step(&mut self, action: u8) -> Result<StepResult, Error> {
        self.taken.push(action);
        self.left = if action == 0 { 0 } else { self.left - 1 };
        let reward = if action == 0 { 0.0 } else { self.reward };
        Ok(StepResult { reward, terminated: self.left == 0, truncated: false })
    }

    fn legal_actions(&self) -> Vec<u8> {
        (1..=self.moves).chain(self.can_stop.then_some(0)).filter(|_| self.left > 0).collect()
    }

    fn action_features(&self, _: u8, out: &mut [f32]) {
        out.copy_from_slice(&self.features);
    }

    fn can_stop(&self) -> bool {
        self.can_stop
    }
}

#[test]
fn each_exploration_rate_has_its_own_effect() {
    // How often `Stop`, the best other action and the second best are taken.
    let shares = |reward, [epsilon, stop_epsilon, persistence]: [f64; 3]| {
        let [epsilon, stop_epsilon, persistence] =
            [epsilon, stop_epsilon, persistence].map(Schedule::Constant);
        let params = TdParams { epsilon, stop_epsilon, persistence, ..TdParams::default() };
        let mut env = Loop { can_stop: true, moves: 2, ..two_steps(vec![1.0]) };
        let (mut agent, mut rng) =
            (LinearAgent::new(Method::Sarsa, params, env.feature_space()).unwrap(), seeded(0, 0));
        for _ in 0..4000 {
            env.reset(&reward).unwrap();
            agent.episode(&mut env, 0.0, &mut rng).unwrap();
        }
        [0, 1, 2].map(|action| (env.taken.iter().filter(|&&it| it == action).count() + 200) / 400)
    };
    assert_eq!(shares(1.0, [0.0, 0.0, 0.0]), [0, 10, 0]);
    assert_eq!(shares(1.0, [0.4, 0.0, 0.0]), [0, 8, 2]);
    assert_eq!(shares(1.0, [0.0, 0.3, 0.0]), [3, 7, 0]);
    assert_eq!(shares(-1.0, [0.0, 0.0, 0.0]), [10, 0, 0]);
    assert_eq!(shares(-1.0, [0.0, 0.0, 0.6]), [4, 6, 0]);
}

#[test]
fn older_samples_decay_and_are_forgotten_past_the_cap() {
    for (decay, max_samples, expected) in
        [(1.0, 99, 2.5), (0.5, 99, 3.0), (0.0, 99, 4.0), (1.0, 1, 4.0)]
    {
        let params =
            FittedParams { decay, max_samples, batch: Some(1), ..FittedParams::with(TREE) };
        let (env, mut values) = (two_steps(vec![1.0]), Vec::new());
        let mut agent = FittedAgent::new(params, env.feature_space()).unwrap();
        // The one action earns 1 in the first batch, and 4 in the second.
        let epoch = Epoch { env: &env, instances: &[1.0, 4.0], ids: &[0, 1], index: 0, total: 1 };
        agent.learn(&epoch, &mut seeded(0, 0)).unwrap();
        agent.q().ranker(env.feature_space()).unwrap().values(&env, &[1], &mut values).unwrap();
        assert!(
            (values[0] - expected).abs() < 1e-3,
            "decay {decay}, cap {max_samples}: {values:?}"
        );
    }
}

#[test]
fn a_recurring_feature_accumulates_or_replaces_its_trace() {
    for (traces, expected) in
        [(Traces::Accumulating, 0.5 + 0.25 * 1.5), (Traces::Replacing, 0.5 + 0.25)]
    {
        let alpha = Schedule::Constant(0.5);
        let params = TdParams { alpha, gamma: 0.5, lambda: 1.0, traces, ..TdParams::default() };
        let mut agent = LinearAgent::new(Method::Sarsa, params, FeatureSpace::new(1, 0)).unwrap();
        agent.episode(&mut two_steps(vec![1.0]), 0.0, &mut seeded(0, 0)).unwrap();
        assert_eq!(agent.q().weights(), [expected, 0.0]);
    }
}

#[test]
fn divergence_is_an_error_and_a_normalised_step_size_prevents_it() {
    let train = |normalize_alpha| {
        let params = TdParams { normalize_alpha, ..TdParams::paper() };
        let mut agent = LinearAgent::new(Method::Sarsa, params, FeatureSpace::new(55, 0))?;
        (0..500).try_for_each(|_| {
            agent.episode(&mut two_steps(vec![1.0; 55]), 0.0, &mut seeded(0, 0)).map(drop)
        })
    };
    assert!(matches!(train(false), Err(Error::Diverged { .. })));
    assert_eq!(train(true), Ok(()));
}

#[test]
fn a_parameter_out_of_range_is_named() {
    let params = TdParams { lambda: f64::NAN, ..TdParams::default() };
    let error = LinearAgent::new(Method::Sarsa, params, space()).unwrap_err();
    assert_eq!(error.to_string(), "lambda is NaN, but must be from 0 to 1");
}
