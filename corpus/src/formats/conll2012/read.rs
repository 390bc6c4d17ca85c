//! The CoNLL-2012 reader.

use crate::entities::STANDARD_FIELDS;
use crate::formats::brackets::{self, Bracket, Pairing, Piece};
use crate::formats::{SourceFile, numbered_lines, split_tabs};
use crate::{Document, Error, Node, Problem, Sentence, Word};

/// OntoNotes' columns, from 0. It has at least `FULL_WIDTH`.
const WORD: usize = 3;
const TAG: usize = 4;
const SPEAKER: usize = 9;
const FULL_WIDTH: usize = 12;

pub(in crate::formats) fn read(text: &str, source: &mut SourceFile) -> Result<(), Error> {
    let mut lines = numbered_lines(text);
    while let Some((number, line)) = lines.next() {
        let line = line.trim();
        if let Some(header) = directive(line, "begin document") {
            let (name, part) = parse_header(header).map_err(|it| source.error(number, it))?;
            let document = Document { part, ..source.begin(name, number) };
            read_document(document, number, &mut lines, source)?;
        } else if directive(line, "end document").is_some()
            || !line.is_empty() && !line.starts_with('#')
        {
            return Err(source.error(number, Problem::unexpected("#begin document", line)));
        }
    }
    Ok(())
}

/// What follows `#name` or `# name`, in any letter case.
pub(in crate::formats) fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    after(line.strip_prefix('#')?, name)
}

fn after<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = text.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// The name and part of `(name); part 000`, where each may be missing.
fn parse_header(header: &str) -> Result<(&str, Option<u32>), Problem> {
    let header = header.trim().trim_end_matches(';');
    let part = header.rsplit_once(';').and_then(|it| Some((it.0, after(it.1, "part")?)));
    let name = part.map_or(header, |it| it.0).trim();
    let number =
        |text: &str| text.trim().parse().map_err(|_| Problem::unexpected("a part number", text));
    let bare = name.strip_prefix('(').and_then(|name| name.strip_suffix(')'));
    Ok((bare.unwrap_or(name), part.map(|it| number(it.1)).transpose()?))
}

fn read_document<'a>(
    mut document: Document,
    header_line: usize,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    source: &mut SourceFile,
) -> Result<(), Error> {
    let mut pairing = Pairing::default();
    let mut columns = Vec::new();
    let mut layout = None;
    let mut in_sentence = false;
    for (number, line) in lines {
        let row = line.trim_ascii();
        if row.is_empty() {
            in_sentence = false;
        } else if !row.starts_with('#') {
            source.count_words(number, 1)?;
            let ends_with_tab = line.trim_end_matches(' ').ends_with('\t');
            split_row(row, &mut columns);
            let word_column = *layout.get_or_insert_with(|| word_column(&columns));
            let (form, cell) = word_and_cell(&columns, word_column, ends_with_tab)
                .map_err(|problem| source.error(number, problem))?;
            let index = document.words.len() as u32;
            if !std::mem::replace(&mut in_sentence, true) {
                document.sentences.push(Sentence::new(index..index));
            }
            add_word(&mut document, form, &columns);
            add_brackets(cell, Node::word(index), number, &mut pairing, source)?;
        } else if directive(row, "end document").is_some() {
            return finish(document, pairing, source);
        } else if directive(row, "begin document").is_some() {
            break;
        }
    }
    Err(source.error(header_line, Problem::UnendedDocument))
}

/// Tabs separate columns where a row has them, as a word may then be empty. Otherwise spaces do.
fn split_row<'a>(row: &'a str, columns: &mut Vec<&'a str>) {
    split_tabs(row, columns);
    if columns[0].trim_ascii_end().bytes().any(|byte| byte == b' ') {
        columns.clear();
        columns.extend(row.split_ascii_whitespace());
    }
}

/// The column that holds the word, going by a document's first row.
fn word_column(columns: &[&str]) -> Option<usize> {
    let is_number = |column: usize| columns[column].trim().parse::<u32>().is_ok();
    let last = columns[columns.len() - 1].trim();
    match columns.len() + usize::from(!is_blank(last) && !is_brackets(last)) {
        ..=2 => None,
        3 => Some(1),
        4 if is_number(1) && is_number(2) => None,
        4 if is_number(1) => Some(2),
        4 => Some(1),
        _ if is_number(0) && !is_number(2) => Some(1),
        _ => Some(WORD),
    }
}

/// The word and the coreference cell of a row whose trailing white space is gone.
///
/// A final tab is either an empty coreference column or stray, and the cell before it tells which.
fn word_and_cell<'a>(
    columns: &[&'a str],
    word_column: Option<usize>,
    ends_with_tab: bool,
) -> Result<(&'a str, &'a str), Problem> {
    let last = columns[columns.len() - 1].trim_ascii();
    let word = word_column.unwrap_or(0);
    let form = word_column.and_then(|word| columns.get(word)).map_or("", |it| it.trim_ascii());
    if columns.len() > word + 1 {
        Ok((form, if ends_with_tab && !is_brackets(last) { "" } else { last }))
    } else if ends_with_tab || columns.len() == word + 1 && !is_brackets(last) {
        Ok((form, ""))
    } else {
        Err(Problem::TooFewColumns { expected: word + 2, found: columns.len() })
    }
}

fn add_word(document: &mut Document, form: &str, columns: &[&str]) {
    let value = |column: usize| Some(columns[column].trim_ascii()).filter(|it| !is_blank(it));
    let mut word = Word::new(form);
    let Some(sentence) = document.sentences.last_mut() else { return };
    sentence.words.end += 1;
    if columns.len() >= FULL_WIDTH - 1 {
        word.xpos = value(TAG).unwrap_or_default().into();
        if sentence.words.len() == 1 {
            sentence.speaker = value(SPEAKER).map(Into::into);
        } else if sentence.speaker.as_deref() != value(SPEAKER) {
            document.leave_unread("changes of speaker within a sentence");
        }
        let mut others =
            columns[TAG + 1..SPEAKER].iter().chain(&columns[SPEAKER + 1..columns.len() - 1]);
        if others.any(|column| !is_blank(column) && *column != "*") {
            document.leave_unread("OntoNotes' parse, predicate, sense, name and argument columns");
        }
    } else if columns.len() > TAG + 1
        && columns[TAG..columns.len() - 1].iter().any(|it| !is_blank(it))
    {
        document.leave_unread("the columns between the word and coreference");
    }
    document.words.push(word);
}

fn add_brackets<'a>(
    cell: &'a str,
    node: Node,
    line: usize,
    pairing: &mut Pairing<'a>,
    source: &mut SourceFile,
) -> Result<(), Error> {
    if is_blank(cell) {
        return Ok(());
    }
    // scorer.pl numbers the entities of one-word mentions first, and under `Like::Conll2012` that
    // order decides which entity keeps a shared span.
    if cell.as_bytes()[1..].contains(&b'(') {
        for id in brackets::split(cell).filter(|it| it.opens && it.closes).filter_map(entity_id) {
            pairing.entity(id);
        }
    }
    pairing.add_cell(cell, |it| Some((entity_id(it)?, Piece::WHOLE)), node, line, source)
}

fn finish(
    mut document: Document,
    pairing: Pairing<'_>,
    source: &mut SourceFile,
) -> Result<(), Error> {
    document.label_fields = STANDARD_FIELDS.into();
    let mut mentions = pairing.into_mentions(&mut document, source)?;
    for (mention, _) in &mut mentions {
        let label = std::mem::take(&mut mention.label);
        if let Some((entity_type, rest)) = label.split_once('-') {
            mention.entity_type = entity_type.into();
            if rest.contains('-') {
                document.leave_unread("the identities in GUM's labels");
            }
        }
    }
    source.finish(document, mentions)
}

fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "_")
}

fn is_brackets(cell: &str) -> bool {
    !is_blank(cell) && brackets::split(cell).all(|bracket| entity_id(bracket).is_some())
}

/// The number in a well-formed bracket, whose label is `7` or GUM's `place-7[-identity]`.
fn entity_id(bracket: Bracket<'_>) -> Option<&str> {
    let is_number = |text: &&str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
    let typed = || {
        let mut fields = bracket.label.split('-');
        fields.next().filter(|name| name.starts_with(char::is_alphabetic))?;
        fields.next().filter(is_number)
    };
    Some(bracket.label).filter(is_number).or_else(typed).filter(|_| bracket.opens || bracket.closes)
}
