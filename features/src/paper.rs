//! The 55 learner features of Appendix B. docs/features.md gives the meaning of each.
//!
//! A majority that ties goes to code 0. Every feature's marked value has that code, so that
//! evidence or a conflict in half the pairs of two clusters still shows.

use std::sync::Arc;

use corefgym_env::Column;

use crate::lexicon::MAX_SENSES;
use crate::relations::{
    alias, appositive, binding_forbids, contraindexed, may_agree, names_differ, nested,
    predicate_nominal, pronoun_before_noun, quantity, quoted_i, syntax_forbids,
};
use crate::{Agreement, Analysis, Form, PairFeature, Properties};

/// The features that only name a pair.
pub(crate) const BOOKKEEPING: [&str; 3] = ["DocNo", "ID1", "ID2"];

/// Distances at or past these have the value 1.
const FAR_SENTENCES: usize = 64;
const FAR_PARAGRAPHS: usize = 16;
const FAR_SYNSETS: u16 = 20;

type Feature = Arc<dyn PairFeature>;

struct Rule<F> {
    column: Column,
    value: F,
}

impl<F: Fn(&Properties, &Properties) -> f32 + Send + Sync> PairFeature for Rule<F> {
    fn column(&self) -> Column {
        self.column.clone()
    }

    #[inline(always)]
    fn value(&self, _: &Analysis, first: &Properties, second: &Properties) -> f32 {
        (self.value)(first, second)
    }
}

/// A function of the earlier and the later mention.
trait OfPair<T>: Fn(&Properties, &Properties) -> T + Send + Sync + 'static {}
impl<T, F: Fn(&Properties, &Properties) -> T + Send + Sync + 'static> OfPair<T> for F {}

fn rule(column: Column, value: impl OfPair<f32>) -> Feature {
    Arc::new(Rule { column, value })
}

fn two_valued(name: &str, values: [&str; 2], fires: impl OfPair<bool>) -> Feature {
    rule(
        Column::nominal(name, values),
        #[inline(always)]
        move |a, b| f32::from(!fires(a, b)),
    )
}

/// C where `fires`, else I.
fn evidence(name: &str, fires: impl OfPair<bool>) -> Feature {
    two_valued(name, ["C", "I"], fires)
}

/// I where `fires`, else C.
fn conflict(name: &str, fires: impl OfPair<bool>) -> Feature {
    two_valued(name, ["I", "C"], fires)
}

/// Y where `fires`, else N.
fn fact(name: &str, fires: impl OfPair<bool>) -> Feature {
    two_valued(name, ["Y", "N"], fires)
}

fn agreement(name: &str, compare: impl OfPair<Agreement>) -> Feature {
    rule(Column::nominal(name, ["I", "NA", "C"]), move |a, b| f32::from(compare(a, b) as u8))
}

/// C if both mentions have the property, NA if one has, I if neither.
fn both(name: &str, has: impl Fn(&Properties) -> bool + Send + Sync + 'static) -> Feature {
    let lacks = move |mention: &Properties| u8::from(!has(mention));
    rule(Column::nominal(name, ["C", "NA", "I"]), move |a, b| f32::from(lacks(a) + lacks(b)))
}

fn numeric(name: &str, value: impl OfPair<f32>) -> Feature {
    rule(Column::numeric(name, 0.0..=1.0), value)
}

/// A distance as ln(1 + d) / ln(1 + `far`), up to 1: near distances differ most, and a long
/// document has the same scale as a short one.
fn log_distance(name: &str, far: usize, distance: impl OfPair<u32>) -> Feature {
    let scale: Vec<f32> =
        (0..=far).map(|d| ((d as f64).ln_1p() / (far as f64).ln_1p()) as f32).collect();
    numeric(name, move |a, b| scale[(distance(a, b) as usize).min(far)])
}

fn pair_type() -> Feature {
    const FORMS: [&str; 4] = ["name", "pronoun", "definite", "indefinite"];
    let values = FORMS.iter().flat_map(|first| FORMS.map(|second| format!("{first}-{second}")));
    rule(Column::nominal("PairType", values), |a, b| f32::from(4 * a.form as u8 + b.form as u8))
}

fn wordnet_distance(a: &Properties, b: &Properties) -> f32 {
    if a.lineage.depth == 0 {
        return 1.0;
    }
    let edges = a.lineage.distance(&b.lineage).max(u16::from(b.lineage.depth == 0) * FAR_SYNSETS);
    f32::from(edges.min(FAR_SYNSETS)) / f32::from(FAR_SYNSETS)
}

fn first_shared_sense(a: &Properties, b: &Properties) -> f32 {
    if !a.synsets.overlaps(&b.synsets) {
        return 1.0;
    }
    let rank = a.synsets.as_slice().iter().take_while(|&&sense| !b.synsets.contains(sense)).count();
    rank as f32 / MAX_SENSES as f32
}

fn neither_pronoun(a: &Properties, b: &Properties) -> bool {
    !a.is_pronoun() & !b.is_pronoun()
}

fn both_names(a: &Properties, b: &Properties) -> bool {
    (a.form == Form::Name) & (b.form == Form::Name)
}

/// In the order of the appendix, with `Span` in its alphabetical place.
pub(crate) fn features() -> Vec<Feature> {
    vec![
        agreement("Agreement", |a, b| {
            a.gender.agreement(b.gender).min(a.number.agreement(b.number))
        }),
        evidence("Alias", alias),
        rule(Column::nominal("AlwaysCompatible", ["C"]), |_, _| 0.0),
        conflict("Animacy", |a, b| a.animacy.agreement(b.animacy) == Agreement::Incompatible),
        evidence("Appositive", appositive),
        conflict("Binding", binding_forbids),
        both("BothEmbedded", |it| it.embedded),
        both("BothPronouns", Properties::is_pronoun),
        both("BothProperNouns", |it| it.proper_noun),
        both("BothSubjects", Properties::is_subject),
        evidence("ConsecutiveSentences", |a, b| a.sentence.abs_diff(b.sentence) == 1),
        conflict("Constraints", |a, b| {
            !may_agree(a, b)
                | pronoun_before_noun(a, b)
                | contraindexed(a, b)
                | names_differ(a, b, |it| it.contains_proper_name)
        }),
        conflict("ContainsPN", |a, b| names_differ(a, b, |it| it.contains_proper_name)),
        conflict("Contraindices", contraindexed),
        fact("Definite1", |a, _| a.definite),
        fact("Definite2", |_, b| b.definite),
        fact("Demonstrative2", |_, b| b.demonstrative),
        fact("Embedded1", |a, _| a.embedded),
        fact("Embedded2", |_, b| b.embedded),
        agreement("Gender", |a, b| a.gender.agreement(b.gender)),
        evidence("HeadMatch", |a, b| a.head_noun == b.head_noun),
        fact("IAntes", quoted_i),
        conflict("Indefinite", |_, b| (b.form == Form::Indefinite) & b.apposed_to.is_none()),
        conflict("Modifier", |a, b| {
            !(a.premodifiers.is_subset(&b.premodifiers)
                || b.premodifiers.is_subset(&a.premodifiers))
        }),
        agreement("Number", |a, b| a.number.agreement(b.number)),
        pair_type(),
        log_distance("ParNum", FAR_PARAGRAPHS, |a, b| a.paragraph.abs_diff(b.paragraph)),
        evidence("PNStr", |a, b| a.informative_text == b.informative_text && both_names(a, b)),
        evidence("PNSubstr", |a, b| {
            let (first, second) = (&a.informative_words, &b.informative_words);
            a.form == Form::Name
                && (first.is_run_of(second) || second.is_run_of(first))
                && both_names(a, b)
        }),
        evidence("Prednom", predicate_nominal),
        evidence("ProComp", |a, b| {
            a.is_pronoun() && a.pronoun == b.pronoun && a.participant == b.participant
        }),
        fact("Pronoun1", |a, _| a.is_pronoun()),
        fact("Pronoun2", |_, b| b.is_pronoun()),
        conflict("Pronoun", pronoun_before_noun),
        conflict("ProperName", |a, b| names_differ(a, b, Properties::proper_name)),
        conflict("ProperNoun", |a, b| names_differ(a, b, |it| it.proper_noun)),
        evidence("ProResolve", |a, b| (a.chain == b.chain) & !neither_pronoun(a, b)),
        evidence("ProStr", |a, b| (a.text == b.text) & a.is_pronoun() & b.is_pronoun()),
        evidence("Quantity", quantity),
        fact("SameParagraph", |a, b| a.paragraph == b.paragraph),
        fact("SameSentence", |a, b| a.sentence == b.sentence),
        log_distance("SentNum", FAR_SENTENCES, |a, b| a.sentence.abs_diff(b.sentence)),
        evidence("SoonStr", |a, b| {
            (a.informative_text == b.informative_text) & !a.informative_words.is_empty()
        }),
        conflict("Span", nested),
        fact("Subclass", |a, b| {
            a.lineage.depth > 0 && a.lineage.is_above(&b.lineage) | b.lineage.is_above(&a.lineage)
        }),
        fact("Subject1", |a, _| a.is_subject()),
        fact("Subject2", |_, b| b.is_subject()),
        conflict("Syntax", syntax_forbids),
        evidence("WNSynonyms", |a, b| a.synsets.overlaps(&b.synsets)),
        evidence("WordNetClass", |a, b| {
            a.wordnet_class.is_some() && a.wordnet_class == b.wordnet_class
        }),
        numeric("WordNetDist", wordnet_distance),
        numeric("WordNetSense", first_shared_sense),
        evidence("WordOverlap", |a, b| a.content_words.overlaps(&b.content_words)),
        evidence("WordsStr", |a, b| (a.text == b.text) & neither_pronoun(a, b)),
        evidence("WordsSubstr", |a, b| {
            let (first, second) = (&a.content_words, &b.content_words);
            first.is_run_of(second) != second.is_run_of(first) && neither_pronoun(a, b)
        }),
    ]
}
