//! Markdown: its markers and code blocks are hidden, and a span of inline code is one word.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::{Layout, Role, lines};

/// Unless the text `is_declared` to be Markdown, nothing that could be prose is hidden.
pub(super) fn mark(layout: &mut Layout, source: &str, is_declared: bool) {
    let mut options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let body = source.trim_start_matches('\u{FEFF}');
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, is_declared && body.starts_with("---"));
    let shift = source.len() - body.len();

    // Whatever lies between two pieces of content is markup. All before `done` has been dealt with.
    let (mut done, mut depth) = (0, 0);
    for (event, bytes) in Parser::new_ext(body, options).into_offset_iter() {
        let bytes = bytes.start + shift..bytes.end + shift;
        let is_outermost = depth == 0;
        depth += isize::from(matches!(event, Event::Start(_)));
        depth -= isize::from(matches!(event, Event::End(_)));
        // Between blocks there are only link definitions, which "[Nora]: hello" would pass for.
        if is_outermost
            && !is_declared
            && !source[done.min(bytes.start)..bytes.start].contains("//")
        {
            done = done.max(bytes.start);
        }
        if bytes.end <= done {
            continue;
        }
        let text = &source[bytes.clone()];
        let (hide_to, keep_to) = match event {
            Event::Start(Tag::CodeBlock(kind)) if is_declared || is_code_block(&kind, text) => {
                layout.set_apart(bytes.clone(), Role::Body);
                (bytes.end, bytes.end)
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => (bytes.start, bytes.end),
            Event::Start(Tag::MetadataBlock(_)) if bytes.start == shift => (bytes.end, bytes.end),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if is_declared => {
                hide_tags(layout, source, bytes.clone());
                (bytes.start, bytes.end)
            }
            // A line of dashes under a whole paragraph of plain text only ends it.
            Event::Start(Tag::Heading { .. }) if is_declared || lines(text.trim()).count() <= 2 => {
                layout.set_apart(bytes, Role::Heading);
                continue;
            }
            Event::Start(Tag::Item | Tag::TableCell) => {
                layout.set_apart(bytes, Role::Body);
                continue;
            }
            Event::Code(_) if is_declared || is_code_span(source, &bytes) => {
                // The tagger is shown an unknown name, which is how prose uses code.
                layout
                    .visible
                    .replace_range(bytes.clone(), &format!("X{}", "x".repeat(text.len() - 1)));
                layout.code.push(bytes.clone());
                (bytes.start, bytes.end)
            }
            Event::Text(_) | Event::Code(_) | Event::Html(_) | Event::InlineHtml(_) => {
                (bytes.start, bytes.end)
            }
            Event::End(_) | Event::Rule if depth == 0 => (bytes.end, bytes.end),
            _ => continue,
        };
        layout.hide(done..hide_to.max(done));
        done = keep_to;
    }
    if is_declared || source[done..].contains("//") {
        layout.hide(done..source.len());
    }
}

/// Plain text indents its paragraphs, and separates its scenes with `~~~`.
fn is_code_block(kind: &CodeBlockKind, block: &str) -> bool {
    if let CodeBlockKind::Fenced(language) = kind
        && (block.starts_with('`') || language.starts_with(char::is_lowercase))
    {
        return true;
    }
    let is_call = |line: &str| {
        let before = line.split('(').rev().skip(1);
        before.into_iter().any(|it| it.ends_with(char::is_alphanumeric)) && !line.contains("(s)")
    };
    let is_code = |line: &&str| {
        line.contains(['=', '{', '}'])
            || line.starts_with("$ ")
            || line.contains(" --") && !line.contains(" -- ")
            || is_call(line)
    };
    let lines = lines(block).filter(|line| line.contains(char::is_alphanumeric));
    let (all, code) =
        lines.fold((0, 0), |(all, code), it| (all + 1, code + usize::from(is_code(&it))));
    2 * code >= all
}

/// Older text opens its quotations with backticks, and so the second of two would close a span.
fn is_code_span(source: &str, bytes: &Range<usize>) -> bool {
    let inside = source[bytes.clone()].trim_matches('`');
    let opens_quotation = inside.ends_with(char::is_whitespace) && inside.contains('\'');
    let is_apostrophe = source[..bytes.start].ends_with(char::is_alphabetic);
    !opens_quotation && !is_apostrophe
}

/// Hides HTML's tags, and the whole of an element that holds no prose.
fn hide_tags(layout: &mut Layout, source: &str, bytes: Range<usize>) {
    let html = &source[bytes.clone()];
    if ["<pre", "<script", "<style", "<!--"].iter().any(|it| html.trim_start().starts_with(it)) {
        return layout.hide(bytes);
    }
    let mut at = bytes.start;
    for piece in html.split_inclusive('>') {
        if let Some(tag) = piece.find('<').filter(|_| piece.ends_with('>')) {
            layout.hide(at + tag..at + piece.len());
            // Most tags separate words, as `<br>` and `<td>` do.
            layout.visible.replace_range(at + tag..at + tag + 1, " ");
        }
        at += piece.len();
    }
}
