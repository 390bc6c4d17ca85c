//! MUC-6 and MUC-7 coreference annotation.

mod sgml;

use std::ops::Range;

use hashbrown::HashMap;

use self::sgml::{Item, Items, Tag, unescape};
use super::SourceFile;
use crate::entities::STANDARD_FIELDS;
use crate::{Document, Error, Mention, Problem, Sentence, Word};

pub(super) fn read(text: &str, source: &mut SourceFile) -> Result<(), Error> {
    let mut items = Items::new(text);
    while let Some((line, item)) = items.next() {
        match item {
            Item::Tag(tag) if tag.is("DOC") => read_document(line, &mut items, source)?,
            Item::Tag(tag) if tag.is("COREF") || tag.is("/DOC") => {
                return Err(source.error(line, Problem::unexpected("<DOC>", tag.name)));
            }
            _ => {}
        }
    }
    Ok(())
}

/// A `COREF` element.
struct Element<'a> {
    tag: Tag<'a>,
    line: usize,
    in_body: bool,
    /// Its bytes in the body, once it is closed.
    bytes: Range<usize>,
}

/// A document's markup, taken apart.
#[derive(Default)]
struct Markup<'a> {
    name: &'a str,
    /// The content of `TXT`, without tags.
    body: String,
    /// The offsets in the body at which sentences start, and whether paragraphs do too.
    breaks: Vec<(usize, bool)>,
    elements: Vec<Element<'a>>,
    has_header: bool,
}

fn read_document(
    start: usize,
    items: &mut Items<'_>,
    source: &mut SourceFile,
) -> Result<(), Error> {
    let markup = take_apart(start, items, source)?;
    let mut document = source.begin(markup.name, start);
    document.label_fields = STANDARD_FIELDS.into();
    if markup.has_header {
        document.leave_unread("the text outside TXT");
    }
    source.count_words(start, markup.body.split_whitespace().count())?;
    let extents = add_words(&markup, &mut document);
    let words_at = |bytes: Range<usize>| {
        let start = extents.partition_point(|word| word.end <= bytes.start) as u32;
        start..extents.partition_point(|word| word.start < bytes.end) as u32
    };
    let spans = markup.elements.iter().filter(|it| it.in_body);
    let spans = Vec::from_iter(spans.map(|it| (words_at(it.bytes.clone()), it.line)));
    source.check_depth(spans.into_iter())?;
    let roots = link(&markup.elements, &document.id, source)?;
    let mut entities = HashMap::new();
    let mut mentions = Vec::new();
    for (element, root) in markup.elements.iter().zip(roots) {
        let id =
            |element: &Element<'_>| element.tag.attribute("ID").unwrap_or("without ID").to_owned();
        let text = &markup.body[element.bytes.clone()];
        if !element.in_body {
            source.warn(element.line, Problem::OutsideText(id(element)));
            continue;
        } else if text.trim().is_empty() {
            source.reject(element.line, Problem::EmptyMention(id(element)))?;
            continue;
        }
        let entity = *entities.entry(root).or_insert_with(|| {
            document.entity_ids.push(id(&markup.elements[root]).into());
            document.entity_ids.len() as u32 - 1
        });
        let words = words_at(element.bytes.clone());
        let minimal = element.tag.attribute("MIN").and_then(|wanted| {
            let find = |text| find_words(&document, words.clone(), &unescape(text));
            let found = wanted.split('|').find_map(find);
            if found.is_none() {
                source.warn(element.line, Problem::MinimalSpan(wanted.into()));
            }
            found
        });
        let head = minimal.as_ref().map_or(words.start, |minimal| minimal.end - 1);
        let optional =
            element.tag.attribute("STATUS").is_some_and(|it| it.eq_ignore_ascii_case("OPT"));
        let head_inferred = minimal.is_none();
        mentions.push((
            Mention { entity, minimal, optional, head_inferred, ..Mention::new(words, head) },
            element.line,
        ));
    }
    source.finish(document, mentions)
}

/// Reads up to `</DOC>`.
fn take_apart<'a>(
    start: usize,
    items: &mut Items<'a>,
    source: &mut SourceFile,
) -> Result<Markup<'a>, Error> {
    let mut markup = Markup::default();
    let mut open: Vec<usize> = Vec::new();
    let (mut in_body, mut in_name, mut has_body) = (false, false, false);
    for (line, item) in items {
        let at = markup.body.len();
        let tag = match item {
            Item::Tag(tag) => tag,
            Item::Text(text) => {
                if text.get(..6).is_some_and(|start| start.eq_ignore_ascii_case("<COREF")) {
                    return Err(
                        source.error(line, Problem::unexpected("a tag that ends with >", text))
                    );
                } else if in_body {
                    markup.body.push_str(&unescape(text));
                } else if in_name {
                    markup.name = text.trim();
                } else {
                    markup.has_header |= !text.trim().is_empty();
                }
                continue;
            }
        };
        in_name = tag.is("DOCNO") || tag.is("DOCID") && markup.name.is_empty();
        if tag.is("COREF") {
            source.count_mention(line)?;
            open.push(markup.elements.len());
            markup.elements.push(Element { tag, line, in_body, bytes: at..at });
        } else if tag.is("/COREF") {
            match open.pop() {
                Some(element) => markup.elements[element].bytes.end = at,
                None => source.reject(line, Problem::unexpected("an open COREF", "</COREF>"))?,
            }
        } else if tag.is("/DOC") {
            if !has_body {
                return Err(source.error(line, Problem::unexpected("<TXT> or <TEXT>", "</DOC>")));
            }
            for &element in &open {
                let Element { tag, line, .. } = markup.elements[element];
                source.reject(
                    line,
                    Problem::Unclosed(tag.attribute("ID").unwrap_or_default().into()),
                )?;
            }
            let mut indices = 0..;
            markup
                .elements
                .retain(|_| indices.next().is_some_and(|it| open.binary_search(&it).is_err()));
            return Ok(markup);
        } else if tag.is("DOC") {
            break;
        } else if ["TXT", "TEXT", "P", "S"]
            .iter()
            .any(|it| tag.name.trim_start_matches('/').eq_ignore_ascii_case(it))
        {
            let sentence_tag = tag.is("S") || tag.is("/S");
            if tag.name.len() > 2 {
                in_body = !tag.name.starts_with('/');
                has_body = true;
            }
            markup.body.push('\n');
            markup.breaks.push((at, !sentence_tag));
        }
    }
    Err(source.error(start, Problem::UnendedDocument))
}

/// Adds the body's words and sentences, and returns the bytes of each word.
fn add_words(markup: &Markup<'_>, document: &mut Document) -> Vec<Range<usize>> {
    let mut extents = Vec::new();
    let (mut start, mut new_paragraph) = (0, false);
    for &(end, is_paragraph) in markup.breaks.iter().chain(&[(markup.body.len(), true)]) {
        let first = document.words.len() as u32;
        for form in markup.body[start..end].split_whitespace() {
            let at = form.as_ptr().addr() - markup.body.as_ptr().addr();
            extents.push(at..at + form.len());
            document.words.push(Word::new(form));
        }
        let words = first..document.words.len() as u32;
        if !words.is_empty() {
            let new = u32::from(std::mem::take(&mut new_paragraph));
            let paragraph = document.sentences.last().map_or(0, |last| last.paragraph + new);
            document.sentences.push(Sentence { paragraph, ..Sentence::new(words) });
        }
        new_paragraph |= is_paragraph;
        start = end;
    }
    extents
}

/// The first run of `words` that spells `text`, if need be with punctuation attached.
fn find_words(document: &Document, words: Range<u32>, text: &str) -> Option<Range<u32>> {
    let wanted: Vec<&str> = text.split_whitespace().collect();
    let words_inside = &document.words[words.start as usize..words.end as usize];
    let find = |matches: fn(&str, &str) -> bool| {
        let mut runs = words_inside.windows(wanted.len().max(1));
        runs.position(|run| {
            run.iter().zip(&wanted).all(|(word, wanted)| matches(&word.form, wanted))
        })
    };
    let at =
        find(|form, wanted| form == wanted).or_else(|| find(|form, wanted| form.contains(wanted)));
    let start = words.start + at.filter(|_| !wanted.is_empty())? as u32;
    Some(start..start + wanted.len() as u32)
}

/// The first element of each element's entity. `REF` may point forward, in chains and in circles.
fn link(
    elements: &[Element<'_>],
    name: &str,
    source: &mut SourceFile,
) -> Result<Vec<usize>, Error> {
    let mut by_id = HashMap::new();
    for (index, element) in elements.iter().enumerate() {
        if let Some(id) = element.tag.attribute("ID")
            && by_id.try_insert(id, index).is_err()
        {
            source.reject(element.line, Problem::DuplicateId(id.into()))?;
        }
    }
    let mut parents: Vec<usize> = (0..elements.len()).collect();
    let root = |parents: &mut [usize], mut index: usize| {
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    for (index, Element { tag, line, .. }) in elements.iter().enumerate() {
        for reference in tag.attribute("REF").unwrap_or_default().split_whitespace() {
            if let Some(kind) = tag.attribute("TYPE").filter(|it| !it.eq_ignore_ascii_case("IDENT"))
            {
                source.reject(*line, Problem::unexpected("TYPE=\"IDENT\"", kind))?;
            } else if let Some(&other) = by_id.get(reference) {
                let (a, b) = (root(&mut parents, index), root(&mut parents, other));
                parents[a.max(b)] = a.min(b);
            } else {
                let (reference, document) = (reference.into(), name.into());
                source.reject(*line, Problem::DanglingReference { reference, document })?;
            }
        }
    }
    Ok((0..elements.len()).map(|index| root(&mut parents, index)).collect())
}
