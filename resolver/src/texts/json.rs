//! Rows from JSON Lines, or from an array of objects.

use serde_json::{Deserializer, Value};

use super::{Lines, Row, RowId, RowProblem, Rows, TextReader};

/// Whether the text starts with a JSON object that has a key.
pub(super) fn first_has(text: &str, key: &str) -> bool {
    let first = Deserializer::from_str(text).into_iter::<Value>().next().and_then(Result::ok);
    first.is_some_and(|first| first.get(0).unwrap_or(&first).get(key).is_some())
}

pub(super) fn rows(text: &str, reader: &TextReader) -> Rows {
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let (mut rows, mut lines) = (Vec::new(), Lines::of(text));
    loop {
        let line = lines.at(text.len() - text[values.byte_offset()..].trim_start().len());
        let objects = match values.next() {
            None => return Ok(rows),
            Some(Ok(Value::Array(objects))) => objects,
            Some(Ok(object)) => vec![object],
            Some(Err(error)) => return Err((line, RowProblem::Json(error.to_string()))),
        };
        for object in &objects {
            rows.push(row(object, reader, line, rows.len() + 1).map_err(|it| (line, it))?);
        }
    }
}

fn row(
    object: &Value,
    reader: &TextReader,
    line: usize,
    number: usize,
) -> Result<(String, Row), RowProblem> {
    let object = object.as_object().ok_or(RowProblem::NotAnObject)?;
    let (names, values): (Vec<_>, Vec<_>) =
        object.iter().map(|(name, it)| (name.as_str(), it)).unzip();
    let (text, [id, speaker]) = reader.find_fields(&names)?;
    let wrong = |at: usize, expected| RowProblem::Type { field: names[at].into(), expected };
    let string =
        |at: usize| values[at].as_str().map(String::from).ok_or_else(|| wrong(at, "a string"));
    let id = match id.map(|at| (at, values[at].as_number().and_then(|it| it.as_i128()))) {
        None => RowId::Number(number as i128),
        Some((_, Some(id))) => RowId::Number(id),
        Some((at, None)) => {
            RowId::Text(string(at).map_err(|_| wrong(at, "a string or an integer"))?)
        }
    };
    let speaker = speaker.filter(|&at| !values[at].is_null()).map(string).transpose()?;
    Ok((string(text)?, Row { line, id, speaker: speaker.filter(|it| !it.is_empty()) }))
}
