//! The two crates that an agent's author needs can both be imported whole.

use corefgym::agents::*;
use corefgym::env::*;

#[test]
fn their_shared_names_mean_one_thing() -> Result<(), Error> {
    let instance =
        corefgym::features::Extractor::default().instance(&corefgym::sample::train()[0]).unwrap();
    let mut rng: Rng = seeded(0, 0);
    let first = rand::RngExt::random_range(&mut rng, 0..1);
    let scores: Scores = evaluate(
        || same_head(instance.schema()),
        &Rules::default(),
        std::slice::from_ref(&instance),
    )?;
    assert!(scores.conll() > 0.0 && Outcome::default().reward == f64::from(first));
    Ok(())
}
