//! Each of the 25 mention properties, where it holds and where it does not.

use corefgym_features::lexicon::noun_senses;
use corefgym_features::{Animacy, Gender, Ids, Number, Properties, Role, SemanticType};

use crate::notation::{analyse, find};

const TEXT: &str = "
    [[Ann/NNP/nsubj/paid] and/CC/cc/king [the/DT/det/king very/RB/advmod/old old/JJ/amod/king king/NN/conj/Ann]] paid/VBD [Acme/NNP/iobj/paid Inc./NNP/flat/Acme] [$/$/obj/paid 5/CD/nummod/$] in/IN/case/1999 [1999/CD/obl/paid]

    [They/PRP/nsubj/sent] sent/VBD [the/DT/det/Dogs NASA/NNP/compound/Dogs Dogs=Dog/NNS/obj/sent of/IN/case/Paris [Paris/NNP/nmod/Dogs]] to/IN/case/Zorblax [Zorblax/NNP/obl/sent]
";
const BOTH: &str = "Ann and the very old king";
const KING: &str = "the very old king";
const DOGS: &str = "the NASA Dogs of Paris";

/// Checks a property's value for each of some mentions.
fn check<T: PartialEq + std::fmt::Debug, const N: usize>(
    property: impl Fn(&Properties) -> T,
    cases: [(&str, T); N],
) {
    let analysis = analyse(TEXT);
    for (mention, expected) in cases {
        assert_eq!(property(find(&analysis, mention)), expected, "{mention}");
    }
}

fn check_words<const N: usize>(property: impl Fn(&Properties) -> &Ids, cases: [(&str, &str); N]) {
    let analysis = analyse(TEXT);
    let spell = |it: &Properties| {
        property(it).as_slice().iter().map(|&id| analysis.string(id)).collect::<Vec<_>>().join(" ")
    };
    check(spell, cases.map(|(mention, words)| (mention, words.to_owned())));
}

#[test]
fn flags() {
    check(|it| it.proper_noun, [("Zorblax", true), (BOTH, false), (KING, false)]);
    check(Properties::proper_name, [("Paris", true), ("Zorblax", false)]);
    check(|it| it.contains_proper_name, [(DOGS, true), (KING, false)]);
    check(|it| it.contains_acronym, [(DOGS, true), ("Paris", false)]);
    check(|it| it.subsumes_number, [("1999", true), ("$ 5", false)]);
    check(|it| it.embedded, [("Paris", true), ("Ann", true), (BOTH, false)]);
    check(|it| it.definite, [(KING, true), (BOTH, false)]);
    check(|it| it.conjunction, [(BOTH, true), ("Ann", false)]);
    check(Properties::is_pronoun, [("They", true), ("Ann", false)]);
}

#[test]
fn places() {
    check(|it| it.sentence, [("Ann", 0), ("They", 1)]);
    check(|it| it.paragraph, [("Ann", 0), ("They", 1)]);
    check(|it| it.role, [(KING, Role::Subject), (DOGS, Role::Object), ("1999", Role::Oblique)]);
    check(|it| it.head_role, [(KING, Role::Conjunct), ("They", Role::Subject)]);
}

#[test]
fn words() {
    check_words(|it| &it.content_words, [(DOGS, "nasa dog paris"), ("They", "")]);
    check_words(|it| &it.informative_words, [(DOGS, "nasa dogs of paris"), ("Acme Inc.", "acme")]);
    check_words(|it| &it.stop_words, [(DOGS, "the of"), ("Ann", "")]);
    check_words(|it| &it.name_words, [("Ann", "ann"), ("They", "")]);
    check_words(|it| &it.modifiers, [(KING, "very old"), (DOGS, "")]);
    let analysis = analyse(TEXT);
    check(|it| analysis.string(it.head_noun), [(DOGS, "dog"), (KING, "king")]);
}

#[test]
fn agreement_classes() {
    use Gender::{Feminine, Masculine, Neuter};
    check(|it| it.gender, [("Ann", Feminine), (KING, Masculine), ("Paris", Neuter)]);
    check(|it| it.gender, [("Zorblax", Gender::Unknown), (BOTH, Gender::Either)]);
    check(
        |it| it.number,
        [("Ann", Number::Singular), (BOTH, Number::Plural), (DOGS, Number::Plural)],
    );
    check(|it| it.animacy, [(DOGS, Animacy::Animate), ("Paris", Animacy::Inanimate)]);
}

#[test]
fn meanings() {
    use SemanticType::{Date, Location, Money, Organization, Person};
    check(|it| it.semantic_type, [(KING, Person), ("$ 5", Money), ("1999", Date)]);
    check(|it| it.proper_name_type, [("Acme Inc.", Some(Organization)), ("Paris", Some(Location))]);
    check(|it| it.proper_name_type, [("Ann", Some(Person)), (KING, None)]);
    check(
        |it| it.synsets.as_slice().to_vec(),
        [(KING, noun_senses("king").collect()), ("They", vec![])],
    );
    check(
        |it| it.wordnet_classes().collect(),
        [(KING, vec!["person"]), (DOGS, vec!["animal"]), ("They", vec![])],
    );
}
