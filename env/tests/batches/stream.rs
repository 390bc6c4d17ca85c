//! The stream against lists of each remembered entity's mentions.

use corefgym_env::tasks::stream::{Stream, StreamAction};
use corefgym_env::{Action, CorefEnv, Env, Rules, Task, seeded};

use super::*;

#[test]
fn its_rewards_clusters_and_links_match_a_naive_twin() {
    for (seed, is_sparse) in [(0, false), (1, true), (2, false), (3, true)] {
        let instance = instance(&schema(8), 40, is_sparse, seed);
        let (pairs, gold) =
            (CorefEnv::new(Rules::default(), &instance), instance.gold().unwrap().ids());
        let mut env = Stream { slots: 3, ..Stream::default() }.env(&instance).unwrap();
        let first_link = env.action_names().iter().position(|it| it.starts_with("link.")).unwrap();
        let (mut memory, mut labels) = (vec![Vec::<u32>::new(); 3], Vec::from_iter(0..40));
        let mut rng = seeded(seed, 0);
        for mention in 0..40 {
            let (action, mut reward) = (env.random_action(&mut rng).unwrap(), 0.0);
            match action {
                StreamAction::Join(slot) => {
                    let members = &mut memory[usize::from(slot)];
                    let mut links = vec![0.0; instance.schema().width()];
                    for merge in members
                        .iter()
                        .map(|&it| Action::Merge(it, mention))
                        .filter(|&it| pairs.row(it).is_some())
                    {
                        links
                            .iter_mut()
                            .zip(pairs.features_of(merge))
                            .for_each(|(most, it)| *most = it.max(*most));
                    }
                    assert_eq!(env.features_of(action)[first_link..][..links.len()], links);
                    let sign = |&it: &u32| {
                        if gold[it as usize] == gold[mention as usize] { 1.0 } else { -1.0 }
                    };
                    reward = members.iter().map(sign).sum::<f64>() / members.len() as f64;
                    labels[mention as usize] = members[0];
                    members.push(mention);
                }
                StreamAction::Replace(slot) => memory[usize::from(slot)] = vec![mention],
                StreamAction::Pass => {}
            }
            let step = env.step(action).unwrap();
            assert_eq!((step.reward, step.terminated), (reward, mention == 39));
            assert!(env.remembered().eq(memory.iter().map(|it| it.first().copied())));
        }
        assert_eq!(env.partition().unwrap().clustering(), Clustering::from_labels(labels));
    }
}
