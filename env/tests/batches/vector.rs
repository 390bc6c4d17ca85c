use corefgym_env::{
    Autoreset, Batch, EnvConfig, Error, IndexedEnv, ObservationBuffers, Outcome, Reset, VecEnv,
    View,
};

use super::*;

const CAP: usize = 6;
const COUNT: usize = 9;

fn environment() -> IndexedEnv {
    let schema = schema(12);
    let sizes = [(0, false), (1, false), (5, false), (9, true), (30, false)];
    let instances = sizes.map(|(items, is_sparse)| instance(&schema, items, is_sparse, 0));
    let rules = EnvConfig { step_limit: Some(8), ..EnvConfig::default() }.rules().unwrap();
    let view = View::top(schema.clone(), &prior(&schema), CAP).unwrap();
    IndexedEnv::new(rules, &instances, view).unwrap()
}

fn observed(env: &IndexedEnv) -> ObservationBuffers {
    let mut buffers = ObservationBuffers::new(env.view(), 1);
    env.observe(buffers.lend()).unwrap();
    buffers
}

fn nth(batch: &ObservationBuffers, index: usize) -> ObservationBuffers {
    fn part<T: Clone>(all: &[T], index: usize) -> Vec<T> {
        all.chunks(all.len() / COUNT).nth(index).unwrap().to_vec()
    }
    ObservationBuffers {
        features: part(&batch.features, index),
        clusters: part(&batch.clusters, index),
        mask: part(&batch.mask, index),
        state: part(&batch.state, index),
        ..batch.clone()
    }
}

fn compare_with_a_loop(autoreset: Autoreset, is_parallel: bool) {
    let (env, mut rng) = (environment().lenient(true), rng(1));
    let mut batch = VecEnv::new(&env, COUNT, autoreset, 7).unwrap().parallel(is_parallel);
    let mut singles = vec![env.clone(); COUNT];
    for (seed, env) in (7..).zip(&mut singles) {
        env.reset(Reset { seed: Some(seed), instance: None }).unwrap();
    }
    let [mut now, mut last] = [(); 2].map(|()| ObservationBuffers::new(env.view(), COUNT));
    let (mut outcomes, mut seen) = ([Outcome::default(); COUNT], Vec::new());
    batch.reset(now.lend()).unwrap();
    for _ in 0..100 {
        let actions = [(); COUNT].map(|()| rng.random_range(0..CAP + 2));
        let (observations, final_observations) = (now.lend(), Some(last.lend()));
        let out = Batch { observations, outcomes: &mut outcomes, final_observations };
        batch.step(&actions, out).unwrap();
        for (index, env) in singles.iter_mut().enumerate() {
            let expected = if env.needs_reset() {
                env.reset(Reset::default()).unwrap();
                Outcome { instance: env.current(), ..Outcome::default() }
            } else {
                env.step(actions[index]).unwrap()
            };
            if autoreset == Autoreset::SameStep && env.needs_reset() {
                assert_eq!(nth(&last, index), observed(env));
                env.reset(Reset::default()).unwrap();
            }
            assert_eq!((outcomes[index], nth(&now, index)), (expected, observed(env)));
        }
        if autoreset == Autoreset::Disabled {
            let resets = outcomes.map(|it| (it.terminated || it.truncated).then(Reset::default));
            batch.reset_each(&resets, now.lend()).unwrap();
            for env in singles.iter_mut().filter(|env| env.needs_reset()) {
                env.reset(Reset::default()).unwrap();
            }
        }
        seen.extend(outcomes);
    }
    assert!(seen.iter().any(|it| it.truncated) && seen.iter().any(|it| it.illegal));
    assert!((0..5).all(|index| seen.iter().any(|it| it.instance == index)));
}

#[test]
fn a_batch_is_a_loop_over_environments_at_any_thread_count() {
    for autoreset in [Autoreset::NextStep, Autoreset::SameStep, Autoreset::Disabled] {
        compare_with_a_loop(autoreset, false);
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| compare_with_a_loop(autoreset, true));
        }
    }
}

#[test]
fn a_refused_step_changes_no_environment() {
    let env = environment();
    let mut batch = VecEnv::new(&env, 2, Autoreset::Disabled, 0).unwrap();
    let mut buffers = ObservationBuffers::new(env.view(), 2);
    let longest = Some(Reset { seed: None, instance: Some(4) });
    batch.reset_each(&[longest; 2], buffers.lend()).unwrap();
    let mut step = |actions: &[usize]| {
        let (observations, outcomes) = (buffers.lend(), &mut [Outcome::default(); 2]);
        let outcome =
            batch.step(actions, Batch { observations, outcomes, final_observations: None });
        (outcome, batch.envs()[0].episode().steps())
    };
    let second = |cause| Err(Error::InBatch { index: 1, cause: Box::new(cause) });
    assert_eq!(step(&[0, 9]), (second(Error::NotOffered { action: 9, offered: CAP + 1 }), 0));
    assert_eq!(step(&[0]), (Err(Error::Length { what: "actions", expected: 2, found: 1 }), 0));
    assert_eq!(step(&[0, CAP]), (Ok(()), 1));
    assert_eq!(step(&[0, 0]), (second(Error::NeedsReset), 1));

    buffers.features.pop();
    assert!(matches!(batch.reset(buffers.lend()), Err(Error::Length { .. })));
}

#[test]
fn a_snapshot_keeps_the_episode_and_the_sampler() {
    let (mut env, mut copy) = (environment(), environment());
    env.reset(Reset { seed: Some(3), instance: Some(4) }).unwrap();
    (0..3).for_each(|action| assert!(!env.step(action).unwrap().illegal));
    let stored = serde_json::to_string(&env.snapshot()).unwrap();
    copy.restore(&serde_json::from_str(&stored).unwrap()).unwrap();
    assert_eq!(copy.step(1), env.step(1));
    for _ in 0..10 {
        assert_eq!((copy.current(), observed(&copy)), (env.current(), observed(&env)));
        [&mut env, &mut copy].into_iter().for_each(|env| env.reset(Reset::default()).unwrap());
    }
}
