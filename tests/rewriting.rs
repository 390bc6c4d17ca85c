//! Rewriting and naming, with given clusters, so that no model's choice is tested.
#![cfg(feature = "resolver")]

use corefgym::resolver::{RewriteError, rewrite};

/// Rewrites texts in which `[...]` and `{...}` mark the mentions of two entities. An empty result
/// means that the text stays as it is.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for &(marked, expected) in cases {
        let (mut text, mut starts, mut clusters) = (String::new(), Vec::new(), [vec![], vec![]]);
        for c in marked.chars() {
            match c {
                '[' | '{' => starts.push(text.len()),
                ']' | '}' => {
                    clusters[usize::from(c == '}')].push(starts.pop().unwrap()..text.len())
                }
                _ => text.push(c),
            }
        }
        let found = rewrite(&text, &clusters).unwrap();
        wrong
            .extend((found != if expected.is_empty() { &text } else { expected }).then_some(found));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn given_clusters_are_rewritten_with_possessives_and_capitals() {
    let clusters = [
        vec![0..10, 18..21, 29..32, 46..49, 51..54, 66..73],
        vec![75..84, 90..95, 118..124],
        vec![90..100, 111..113],
    ];
    assert_eq!(
        rewrite(include_str!("texts/replacement.txt"), &clusters).unwrap(),
        "The ranger parked the ranger's truck. The ranger's dog followed the ranger. \
         The ranger's proud of herself.\n\
         The twins said the twins' boat sank, and the twins' boat was the twins'.\n"
    );
}

#[test]
fn the_replacement_is_a_short_phrase_that_fits_its_place() {
    check(&[
        ("[A man] came in. We saw [him].", "A man came in. We saw the man."),
        ("[Two men] came in. We saw [them].", "Two men came in. We saw the two men."),
        ("[She] sat. [The nurse] is [Ada].", "Ada sat. The nurse is Ada."),
        ("[James's] dog bit [his] leg.", "James's dog bit James's leg."),
        ("[The children] ate [their] lunch.", "The children ate the children's lunch."),
        ("[Ada, who was late,] ran. [She] fell.", "Ada, who was late, ran. Ada fell."),
        ("[Ada\r\nLee] won’t sell [hers].", "Ada\r\nLee won’t sell Ada Lee’s."),
        ("[NASA staff] met. We saw [them].", "NASA staff met. We saw NASA staff."),
        (
            "We met the old [countess]. We admire [her].",
            "We met the old countess. We admire the countess.",
        ),
        ("[Mother] came. We admire [her].", "Mother came. We admire Mother."),
        ("[Water] is cheap. We drink [it].", "Water is cheap. We drink water."),
    ]);
}

#[test]
fn the_name_is_the_one_that_the_entity_mostly_goes_by() {
    check(&[
        (
            "[Mr. Hurst] sat. [Mr. Darcy] rose. [Darcy] bowed. [Darcy] left. [He] ran.",
            "Mr. Hurst sat. Mr. Darcy rose. Darcy bowed. Darcy left. Darcy ran.",
        ),
        ("[Ada Lee] sat. [Lee] rose. [She] ran.", "Ada Lee sat. Lee rose. Ada Lee ran."),
        (
            "[The firm] grew. [A bank] lent. [The bank] fell. We sold [it].",
            "The firm grew. A bank lent. The bank fell. We sold the bank.",
        ),
    ]);
}

#[test]
fn her_is_an_object_or_a_possessive() {
    check(&[
        (
            "[Ida] left. A statue of [her] stands in the hall.",
            "Ida left. A statue of Ida stands in the hall.",
        ),
        (
            "[Ida] left. A portrait of [her] hangs in the library.",
            "Ida left. A portrait of Ida hangs in the library.",
        ),
        ("[Ida] left. A statue of [her] friends.", "Ida left. A statue of Ida's friends."),
        ("[Ida] left. We gave [her] a book.", "Ida left. We gave Ida a book."),
        ("[Ida] left. We gave [her] books to Tom.", "Ida left. We gave Ida's books to Tom."),
    ]);
}

#[test]
fn contractions_are_spelled_out() {
    check(&[
        (
            "[Helen] sighed. [She]’d searched the house.",
            "Helen sighed. Helen had searched the house.",
        ),
        ("[Helen] sighed. [She]'d never go.", "Helen sighed. Helen would never go."),
        (
            "[The boys] left. [They]'re late, and [they]'ll pay.",
            "The boys left. The boys are late, and the boys will pay.",
        ),
        ("[James] left. [He]'s late.", "James left. James is late."),
    ]);
}

#[test]
fn a_pronoun_stays_where_its_phrase_would_be_wrong() {
    check(&[
        ("[She] is [a doctor].", ""),
        ("[I] am [Ada], and [I] am here.", ""),
        ("[Every student] lost [their] key.", ""),
        ("[Sam] says [they] are late.", ""),
        ("[Ada] left, didn't [she]?", ""),
        ("[The owner] may sell [his] or [her] share.", ""),
        ("\"[My sister] left,\" said Tom. [She] was ill.", ""),
        ("Nora: [My boss] left.\nOmar: I saw [him].", ""),
        ("# [Results]\n\nWe doubt [it].", ""),
        ("[Tom] read the note that was there.\n\nYo [he] leído el libro y hablado con ella.", ""),
    ]);
    check(&[
        ("[Sam] says [they] can go.", "Sam says Sam can go."),
        ("[My sister] left. [She] was ill.", "My sister left. My sister was ill."),
    ]);
}

#[test]
fn markup_and_broken_words_are_not_copied() {
    check(&[
        ("[The **red** pen] broke. We lost [it].", "The **red** pen broke. We lost the red pen."),
        ("[`run()`] fails. [It] calls `it`.", "`run()` fails. `run()` calls `it`."),
        ("[Ann Thorn-\nton] left. [She] ran.", "Ann Thorn-\nton left. Ann Thornton ran."),
    ]);
}

#[test]
fn phrases_that_hold_each_other_do_not_expand_for_ever() {
    check(&[(
        "[{His} wife] met {[her] husband}.",
        "His wife's husband's wife met her husband's wife's husband.",
    )]);
}

#[test]
fn spans_that_are_not_words_are_refused() {
    for bytes in [0..99, 0..4, 5..6, 1..1] {
        let outcome = rewrite("Café is shut.", &[vec![bytes.clone()]]);
        assert!(matches!(outcome, Err(RewriteError::Span(found)) if found == bytes));
    }
}
