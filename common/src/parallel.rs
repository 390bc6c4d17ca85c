//! Parallel work whose result does not depend on the threads.

use rayon::prelude::*;

/// Maps `items` in parallel and keeps their order. If several fail, the error is that of the
/// earliest item, whichever thread failed first.
pub fn try_map<T: Send, U: Send, E: Send>(
    items: impl IntoParallelIterator<Item = T>,
    map: impl Fn(T) -> Result<U, E> + Sync + Send,
) -> Result<Vec<U>, E> {
    items.into_par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}
