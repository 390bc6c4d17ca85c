//! The similarities of two records, whatever their columns mean.

use std::sync::Arc;

use anyhow::Result;
use corefgym::env::{Column, Instance, PairValues, Schema};
use ndarray::{ArrayView2, aview2};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::table::Table;
use crate::tfidf::{Vectors, trigrams};

/// On more records than this, the baseline too compares only neighbours.
const ALL_PAIRS_UP_TO: usize = 4000;
/// Edit distance reads this many characters of a value.
const EDIT_LENGTH: usize = 24;

/// The features of one column. All but the last are 0 when a value is missing.
const NAMES: [&str; 7] =
    ["trigrams", "words", "contains", "edits", "equal", "numbers_clash", "missing"];

/// One column's values, or the whole records, ready to compare.
struct Field {
    /// The first characters, without spaces.
    starts: Vec<Vec<char>>,
    texts: Vec<String>,
    trigrams: Vectors,
    words: Vectors,
    numbers: Vectors,
}

/// Lower-case words and numbers between single spaces, without accents.
fn normalize(value: &str) -> String {
    let (mut text, mut previous) = (String::new(), None);
    for letter in value.nfkd().filter(|&it| !is_combining_mark(it)).flat_map(char::to_lowercase) {
        let kind = letter.is_alphanumeric().then(|| letter.is_numeric());
        if kind.is_some() {
            text.extend((kind != previous && !text.is_empty()).then_some(' '));
            text.push(letter);
        }
        previous = kind;
    }
    text
}

impl Field {
    fn new(texts: Vec<String>) -> Self {
        let words = || texts.iter().map(|text| text.split_whitespace());
        let is_number = |word: &&str| word.starts_with(char::is_numeric);
        Self {
            starts: words().map(|it| it.flat_map(str::chars).take(EDIT_LENGTH).collect()).collect(),
            trigrams: Vectors::new(texts.iter().map(|text| trigrams(text))),
            words: Vectors::new(words().map(Vec::from_iter)),
            numbers: Vectors::new(words().map(|it| it.filter(is_number).collect())),
            texts,
        }
    }

    fn compare(&self, a: usize, b: usize) -> [f32; NAMES.len()] {
        if self.texts[a].is_empty() || self.texts[b].is_empty() {
            return [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0];
        }
        let (trigrams, contains) = self.trigrams.compare(a, b);
        let (x, y) = (&self.starts[a], &self.starts[b]);
        let edits = if x == y { 0 } else { strsim::generic_levenshtein(x, y) };
        let has_numbers = self.numbers.has(a) && self.numbers.has(b);
        [
            trigrams,
            self.words.compare(a, b).0,
            contains,
            1.0 - edits as f32 / x.len().max(y.len()) as f32,
            f32::from(self.texts[a] == self.texts[b]),
            if has_numbers { 1.0 - self.numbers.compare(a, b).1 } else { 0.0 },
            0.0,
        ]
    }
}

fn whole_records(table: &Table) -> Vec<String> {
    table.records.iter().map(|record| normalize(&record.join(" "))).collect()
}

/// Each table's instance, with a bias and the features of the whole record and of each column.
pub fn similarities(tables: [&Table; 2]) -> Result<[Instance; 2]> {
    let names = tables[0].columns.iter().map(|name| format!("[{name}]"));
    let names = ["record".into()].into_iter().chain(names);
    let columns = names.flat_map(|field| NAMES.map(|name| format!("{field}.{name}")));
    let columns = columns.map(|name| Column::numeric(name, 0.0..=1.0));
    let schema = Arc::new(Schema::new(columns.chain([Column::nominal("bias", ["on"])]).collect())?);
    let [train, test] = tables.map(|table| {
        let column = |at: usize| table.records.iter().map(|it| normalize(&it[at])).collect();
        let texts = [whole_records(table)].into_iter().chain((0..table.columns.len()).map(column));
        let fields: Vec<_> = Vec::from_iter(texts).into_par_iter().map(Field::new).collect();
        let pairs = Some(fields[0].trigrams.neighbours());
        instance(&schema, table, pairs, |a, b, row| {
            for (out, field) in row.as_chunks_mut().0.iter_mut().zip(&fields) {
                *out = field.compare(a, b);
            }
        })
    });
    Ok([train?, test?])
}

/// Each table's instance with the baseline's one feature: the cosine of whole records' trigrams.
pub fn cosines(tables: [&Table; 2]) -> Result<[Instance; 2]> {
    let schema = Arc::new(Schema::new(vec![Column::numeric("cosine", 0.0..=1.0)])?);
    let is_large = tables.iter().any(|table| table.records.len() > ALL_PAIRS_UP_TO);
    let [train, test] = tables.map(|table| {
        let vectors = Vectors::new(whole_records(table).iter().map(|text| trigrams(text)));
        let pairs = is_large.then(|| vectors.neighbours());
        instance(&schema, table, pairs, |a, b, row| row[0] = vectors.compare(a, b).0)
    });
    Ok([train?, test?])
}

/// The instance of some candidate pairs, or of all, whose rows `compare` writes.
fn instance(
    schema: &Arc<Schema>,
    table: &Table,
    candidates: Option<Vec<[u32; 2]>>,
    compare: impl Fn(usize, usize, &mut [f32]) + Sync,
) -> Result<Instance> {
    let (items, is_sparse) = (table.records.len(), candidates.is_some());
    let all = (0..items as u32).flat_map(|a| (a + 1..items as u32).map(move |b| [a, b]));
    let pairs = candidates.unwrap_or_else(|| all.collect());
    let width = schema.fields().iter().filter(|field| field.values.is_empty()).count();
    let mut values = vec![0.0; pairs.len() * width];
    (values.par_chunks_mut(width).zip(&pairs))
        .for_each(|(row, &[a, b])| compare(a as usize, b as usize, row));

    let values = ArrayView2::from_shape((pairs.len(), width), &values)?;
    let values = match is_sparse {
        true => PairValues::Sparse { items, pairs: aview2(&pairs), values },
        false => PairValues::Condensed { items, values },
    };
    Ok(Instance::from_arrays(Arc::clone(schema), values, None, Some(table.entities.clone()))?)
}
