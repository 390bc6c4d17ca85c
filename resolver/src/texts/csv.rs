//! Rows from CSV, as spreadsheets save it.

use csv::{ReaderBuilder, StringRecord};

use super::{Lines, Row, RowId, RowProblem, Rows, TextReader};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header is among the first rows, as a title may come before it.
const FIRST_ROWS: usize = 10;

/// The rows that are not blank, each with the byte at which it starts.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // A flexible reader of valid text has no errors.
    let records =
        reader.into_records().flatten().filter(|it| it.iter().any(|it| !it.trim().is_empty()));
    records.map(move |record| {
        let start = record.position().map_or(0, |it| it.byte() as usize);
        (text.len() - text[start..].trim_start_matches(['\r', '\n']).len(), record)
    })
}

pub(super) fn rows(text: &str, reader: &TextReader) -> Rows {
    let is_header = |(_, record): (usize, StringRecord)| {
        record.iter().any(|name| name.trim().eq_ignore_ascii_case(reader.text_name()))
    };
    let headers = DELIMITERS
        .iter()
        .filter_map(|&it| Some((records(text, it).take(FIRST_ROWS).position(is_header)?, it)));
    let (titles, delimiter) = headers.min_by_key(|it| it.0).unwrap_or((0, b','));
    let (mut records, mut lines) = (records(text, delimiter).skip(titles), Lines::of(text));
    let Some((start, header)) = records.next() else { return Ok(Vec::new()) };
    let fields = reader.find_fields(&Vec::from_iter(&header));
    let (content, [id, speaker]) = fields.map_err(|problem| (lines.at(start), problem))?;

    let row = |(number, (start, record)): (i128, (usize, StringRecord))| {
        let line = lines.at(start);
        if !is_well_quoted(&record, &text[start..]) {
            return Err((line, RowProblem::Quote));
        }
        if record.len() < header.len() || record.iter().skip(header.len()).any(|it| !it.is_empty())
        {
            return Err((line, RowProblem::Length { found: record.len(), expected: header.len() }));
        }
        let field = |at: Option<usize>| at.map(|at| record[at].trim().to_string());
        let id = field(id).map_or(RowId::Number(number), RowId::Text);
        Ok((
            record[content].into(),
            Row { line, id, speaker: field(speaker).filter(|it| !it.is_empty()) },
        ))
    };
    (1..).zip(records).map(row).collect()
}

/// The CSV reader forgives a stray quote, by dropping it or by reading later rows into the field.
fn is_well_quoted(record: &StringRecord, mut rest: &str) -> bool {
    record.iter().all(|field| {
        let after = match rest.starts_with('"') {
            true => rest.strip_prefix(&format!("\"{}\"", field.replace('"', "\"\""))),
            false => rest.strip_prefix(field),
        };
        rest = after.and_then(|it| it.get(1..)).unwrap_or_default();
        after.is_some()
    })
}
