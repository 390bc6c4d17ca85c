use corefgym_env::{Action, CorefEnv, Error, PairValues, Rules};
use ndarray::{Array2, Array3, array, s};

use super::*;

fn two_columns() -> Arc<Schema> {
    let numeric = |name| Column::numeric(name, 0.0..=65_535.0);
    let columns = vec![Column::nominal("Bias", ["on"]), numeric("First"), numeric("Second")];
    Arc::new(Schema::new(columns).unwrap())
}

fn build(values: PairValues<'_>) -> Result<Instance, Error> {
    Instance::from_arrays(two_columns(), values, None, None)
}

#[test]
fn each_form_gives_each_pair_its_own_values() {
    // Enough pairs for several of the builder's runs.
    let items = 70;
    let square = Array3::from_shape_fn((items, items, 2), |(a, b, side)| match a < b {
        true => [a, b][side] as f32,
        false => f32::NAN,
    });
    let all: Vec<_> = (0..items as u32).flat_map(|a| (a + 1..70).map(move |b| [a, b])).collect();
    let pairs = Array2::from(all);
    let values = pairs.mapv(|item| item as f32);
    for form in [
        PairValues::Square(square.view()),
        PairValues::Condensed { items, values: values.view() },
        PairValues::Sparse {
            items,
            pairs: pairs.slice(s![..;-1, ..;-1]),
            values: values.slice(s![..;-1, ..]),
        },
    ] {
        let env = CorefEnv::new(Rules::default(), &build(form).unwrap());
        assert_eq!(env.merge_count(), pairs.nrows());
        assert!(env.rows().all(|row| [1, 2].map(|at| u32::from(row.field(at))) == row.clusters()));
    }
}

#[test]
fn item_values_describe_clusters() {
    let columns =
        vec![Column::numeric("Age", 0.0..=65_535.0).per_cluster(), Column::count("Pairs")];
    let (schema, ages) = (Arc::new(Schema::new(columns).unwrap()), array![[10.0], [20.0], [70.0]]);
    let none = Array2::zeros((3, 0));
    let values = PairValues::Condensed { items: 3, values: none.view() };
    let instance = Instance::from_arrays(schema, values, Some(ages.view()), None).unwrap();
    let mut env = CorefEnv::new(Rules::default(), &instance);
    env.step(Action::Merge(0, 1)).unwrap();
    assert_eq!(env.rows().next().unwrap().fields().skip(1).collect::<Vec<_>>(), [15, 70]);
}

#[test]
fn bad_arrays_are_refused() {
    let values = array![[0.0, 1.0], [0.0, f32::NAN], [1.0, 2.0]];
    let condensed = |items, values| build(PairValues::Condensed { items, values }).unwrap_err();
    assert!(matches!(condensed(3, values.view()), Error::Value { first: 0, second: 2, .. }));
    assert!(matches!(condensed(4, values.view()), Error::Length { expected: 6, found: 3, .. }));
    assert!(matches!(condensed(3, values.slice(s![.., ..1])), Error::Length { expected: 2, .. }));

    let sparse = |pairs: Array2<u32>| {
        let values = values.slice(s![..;2, ..]);
        build(PairValues::Sparse { items: 3, pairs: pairs.view(), values }).unwrap_err()
    };
    assert_eq!(sparse(array![[0, 1], [1, 0]]), Error::RepeatedPair { first: 0, second: 1 });
    assert!(matches!(sparse(array![[0, 1], [1, 3]]), Error::Candidate { .. }));
    assert!(matches!(sparse(array![[0, 1], [2, 2]]), Error::Candidate { .. }));
}
