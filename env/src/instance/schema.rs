//! The columns of an instance, and the fields that a merge's row shows for them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::vector_kernels::rows::expand::Expander;
use crate::vector_kernels::rows::layout::{Place, Shape, lay_out};
use crate::{Aggregate, Column, Domain, Error, Scope};

/// The named feature columns that instances share. It fixes the width of observations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Vec<Column>", into = "Vec<Column>")]
pub struct Schema {
    columns: Vec<Column>,
    fields: Vec<Field>,
    width: usize,
    pub(crate) pair: Storage,
    pub(crate) cluster: Storage,
    pub(crate) expander: Expander,
    /// Expands the per-cluster columns of one item.
    pub(crate) item_expander: Expander,
    pair_width: usize,
}

/// How the columns of one scope are stored.
#[derive(Clone, Debug)]
pub(crate) struct Storage {
    pub shape: Shape,
    /// Each column's index in the schema, with the places of its values.
    pub columns: Vec<(usize, Vec<Place>)>,
}

/// One value of a merge's row. A column gives one field, or one for each value under
/// [`Aggregate::Shares`], and twice as many per cluster: `Name[1]` and `Name[2]`.
#[derive(Clone, Debug)]
pub struct Field {
    /// The column's name, with the cluster and the share's value if any.
    pub name: String,
    /// The names of its codes if it is nominal. Empty if it is a 16-bit number.
    pub values: Vec<String>,
    /// Its first column in a dense row.
    pub offset: usize,
    /// Which of a row's three parts holds it: the pair's, or the first or second cluster's.
    pub(crate) part: usize,
    pub(crate) place: Place,
}

impl Schema {
    /// Checks that the columns are well formed and have different names.
    pub fn new(columns: Vec<Column>) -> Result<Self, Error> {
        let mut names = HashSet::new();
        for column in &columns {
            column.check()?;
            if !names.insert(&column.name) {
                return Err(Error::Column {
                    column: column.name.clone(),
                    problem: "is named twice",
                });
            }
        }
        let (pair, cluster) =
            (Storage::new(&columns, Scope::Pair), Storage::new(&columns, Scope::Cluster));

        let (mut fields, mut width) = (Vec::new(), 0);
        for (part, (storage, suffix)) in
            [(&pair, ""), (&cluster, "[1]"), (&cluster, "[2]")].iter().enumerate()
        {
            for (index, places) in &storage.columns {
                let Column { name, domain, aggregate, .. } = &columns[*index];
                for (code, &place) in places.iter().enumerate() {
                    let (name, values) = match (domain, aggregate) {
                        (Domain::Nominal(values), Aggregate::Shares) => {
                            (format!("{name}{suffix}={}", values[code]), Vec::new())
                        }
                        (Domain::Nominal(values), _) => (format!("{name}{suffix}"), values.clone()),
                        _ => (format!("{name}{suffix}"), Vec::new()),
                    };
                    let offset = width;
                    width += values.len().max(1);
                    fields.push(Field { name, values, offset, part, place });
                }
            }
        }
        let expander = Expander::new(&fields, part_offsets(&pair, &cluster));
        let pair_width = fields.iter().find(|it| it.part > 0).map_or(width, |it| it.offset);
        let of_one_item = Vec::from_iter(fields.iter().filter(|it| it.part == 1).cloned());
        let item_expander = Expander::new(&of_one_item, ([0; 3], cluster.shape.stride()));
        Ok(Self { columns, fields, width, pair, cluster, expander, item_expander, pair_width })
    }

    /// The columns, in the order given.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The fields of a row: those of pair columns, then the first cluster's, then the second's.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// The index of the field with this name.
    pub fn field(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// The number of `f32` columns in a dense row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The dense columns that describe the pairs. The rest describe each of the two clusters.
    #[inline]
    pub(crate) fn pair_width(&self) -> usize {
        self.pair_width
    }

    /// The dense columns that describe one cluster.
    #[inline]
    pub(crate) fn cluster_width(&self) -> usize {
        (self.width - self.pair_width) / 2
    }

    /// The name of each dense column: `Gender=C` for a nominal value, `SentNum` for a number.
    pub fn dense_names(&self) -> Vec<String> {
        let names = |field: &Field| match field.values.as_slice() {
            [] => vec![field.name.clone()],
            values => values.iter().map(|value| format!("{}={value}", field.name)).collect(),
        };
        self.fields.iter().flat_map(names).collect()
    }

    /// Where each of a row's three parts starts when they are laid end to end, and the total bytes.
    pub(crate) fn part_offsets(&self) -> ([usize; 3], usize) {
        part_offsets(&self.pair, &self.cluster)
    }
}

fn part_offsets(pair: &Storage, cluster: &Storage) -> ([usize; 3], usize) {
    let (pair, cluster) = (pair.shape.stride(), cluster.shape.stride());
    ([0, pair, pair + cluster], pair + 2 * cluster)
}

impl Storage {
    fn new(columns: &[Column], scope: Scope) -> Self {
        let (indices, columns): (Vec<_>, Vec<_>) =
            columns.iter().enumerate().filter(|(_, column)| column.scope == scope).unzip();
        let (shape, places) = lay_out(&columns);
        Self { shape, columns: indices.into_iter().zip(places).collect() }
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.columns == other.columns
    }
}

impl TryFrom<Vec<Column>> for Schema {
    type Error = Error;

    fn try_from(columns: Vec<Column>) -> Result<Self, Error> {
        Self::new(columns)
    }
}

impl From<Schema> for Vec<Column> {
    fn from(schema: Schema) -> Self {
        schema.columns
    }
}
