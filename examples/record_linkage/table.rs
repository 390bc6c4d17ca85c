//! Records from a CSV file.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use corefgym::metrics::Clustering;

/// The chosen columns of some records.
pub struct Table {
    pub columns: Vec<String>,
    /// A value for each column, which is empty if it is missing.
    pub records: Vec<Vec<String>>,
    pub entities: Clustering,
}

impl Table {
    /// Reads `columns`, or if there are none, all but the label's.
    pub fn read(path: &Path, delimiter: u8, label: &str, columns: &[String]) -> Result<Self> {
        let read = || {
            let bytes = std::fs::read(path)?;
            let (text, encoding, is_invalid) = encoding_rs::UTF_8.decode(&bytes);
            ensure!(!is_invalid, "the text is not valid {}: save it as UTF-8", encoding.name());
            Self::parse(&text, delimiter, label, columns)
        };
        read().with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str, delimiter: u8, label: &str, columns: &[String]) -> Result<Self> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .trim(csv::Trim::All)
            .flexible(true)
            .from_reader(text.as_bytes());
        let header = reader.headers()?.clone();
        let position = |name: &str| {
            let mut found = (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (Some(at), None) => Ok(at),
                (Some(_), Some(_)) => bail!("line 1: two columns are named {name:?}"),
                (None, _) => Err(anyhow!(
                    "line 1: no column is named {name:?} in {:?}. The first line must be the \
                     header, and --delimiter sets what separates its columns",
                    Vec::from_iter(&header)
                )),
            }
        };
        let label_at = position(label)?;
        // A column with no name is a row number, or a spreadsheet's margin.
        let others = header.iter().filter(|&name| !name.is_empty() && name != &header[label_at]);
        let mut columns: Vec<String> =
            if columns.is_empty() { others.map(Into::into).collect() } else { columns.to_vec() };
        // Whole records are compared too, and the order of a file's columns should not matter.
        columns.sort_by_key(|name| name.to_lowercase());
        let positions = columns.iter().map(|name| position(name)).collect::<Result<Vec<_>>>()?;
        ensure!(!positions.contains(&label_at), "the label cannot also be a column to compare");
        ensure!(!positions.is_empty(), "there is no column to compare");

        let (mut records, mut labels) = (Vec::new(), Vec::new());
        for row in reader.records() {
            let row = row?;
            if row.iter().all(str::is_empty) {
                continue;
            }
            // A row's position is where the last one ended, before any line ends that follow it.
            let after = row.position().context("a row has no position")?;
            let ends =
                text.bytes().skip(after.byte() as usize).take_while(|it| b"\r\n".contains(it));
            let line = after.line() as usize + ends.filter(|&it| it == b'\n').count();
            let (found, expected) = (row.len(), header.len());
            ensure!(found == expected, "line {line}: expected {expected} columns, found {found}");
            ensure!(row != header, "line {line}: the header is repeated");
            ensure!(!row[label_at].is_empty(), "line {line}: the record has no {label}");
            labels.push(row[label_at].to_owned());
            records.push(positions.iter().map(|&at| row[at].to_owned()).collect());
        }
        ensure!(records.len() > 1, "there are fewer than two records");
        Ok(Self { columns, records, entities: Clustering::from_labels(labels) })
    }

    /// The records of the entities whose number, in order of appearance, passes a test.
    pub fn select(&self, keeps: impl Fn(usize) -> bool) -> Self {
        let clusters = self.entities.clusters().into_iter().enumerate();
        let mut kept: Vec<_> = clusters.filter(|it| keeps(it.0)).flat_map(|it| it.1).collect();
        kept.sort_unstable();
        Self {
            columns: self.columns.clone(),
            records: kept.iter().map(|&at| self.records[at as usize].clone()).collect(),
            entities: Clustering::from_labels(
                kept.iter().map(|&at| self.entities.ids()[at as usize]),
            ),
        }
    }
}
