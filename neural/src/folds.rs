//! Predictions for training documents by models that have not seen them.

use rayon::prelude::*;

/// Deals examples into `folds` parts, and fits a model on all of them and one without each part.
/// Returns the first, and each example's prediction by the model that lacks it. `fit` is told which
/// model it is making. A lone example can only be predicted by the model that has seen it.
pub(crate) fn cross_fit<T: Copy + Sync, M: Send + Sync, P: Send>(
    examples: &[T],
    folds: usize,
    fit: impl Fn(&[T], u64) -> M + Sync,
    predict: impl Fn(&M, T) -> P + Sync,
) -> (M, Vec<P>) {
    let folds = if examples.len() < 2 { 0 } else { folds.min(examples.len()) };
    let model_for = |example: usize| example.checked_rem(folds).map_or(0, |fold| fold + 1);
    let fit_one = |model: usize| {
        let seen =
            examples.iter().enumerate().filter(|&(at, _)| model == 0 || model_for(at) != model);
        fit(&Vec::from_iter(seen.map(|(_, &example)| example)), model as u64)
    };
    let mut models: Vec<M> = (0..folds + 1).into_par_iter().with_max_len(1).map(fit_one).collect();
    let predictions = examples
        .par_iter()
        .enumerate()
        .map(|(at, &example)| predict(&models[model_for(at)], example))
        .collect();
    (models.swap_remove(0), predictions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_example_is_predicted_by_a_model_that_saw_it() {
        let examples: Vec<u32> = (0..11).collect();
        let (whole, seen) = cross_fit(
            &examples,
            4,
            |examples, _| examples.to_vec(),
            |model, it| (model.contains(&it), model.len()),
        );
        assert_eq!(whole, examples);
        assert!(seen.iter().all(|&(saw_it, size)| !saw_it && size >= 8));
    }
}
