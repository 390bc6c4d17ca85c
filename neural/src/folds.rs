//! Predictions for training documents by models that have not seen them.

use rayon::prelude::*;

/// Deals examples into `folds` parts, and fits a model on all of them and one without each part.
/// Returns the first, and each example's prediction by the model that lacks it. `fit` is told which
/// model it is making. Examples with one source stay together. If there is only one source, its
/// examples can only be predicted by the model that has seen them.
pub(crate) fn cross_fit<T: Copy + Sync, M: Send + Sync, P: Send>(
    examples: &[T],
    sources: &[usize],
    folds: usize,
    fit: impl Fn(&[T], u64) -> M + Sync,
    predict: impl Fn(&M, T) -> P + Sync,
) -> (M, Vec<P>) {
    let mut distinct = sources.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let folds = if distinct.len() < 2 { 0 } else { folds.min(distinct.len()) };
    let model_for = |example: usize| {
        let rank = distinct.partition_point(|&source| source < sources[example]);
        rank.checked_rem(folds).map_or(0, |fold| fold + 1)
    };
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
    fn no_example_is_predicted_by_a_model_that_saw_its_source() {
        let examples: Vec<usize> = (0..22).collect();
        let sources = Vec::from_iter(examples.iter().map(|it| it % 11));
        let predict =
            |model: &Vec<usize>, it| (model.iter().any(|seen| seen % 11 == it % 11), model.len());
        let (whole, seen) =
            cross_fit(&examples, &sources, 4, |examples, _| examples.to_vec(), predict);
        assert_eq!(whole, examples);
        assert!(seen.iter().all(|&(saw_it, size)| !saw_it && size >= 16));
    }
}
