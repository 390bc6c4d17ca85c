//! The properties of single mentions as numbers, for the graph observation and the stream task.

use corefgym_env::Instance;
use hashbrown::HashMap;
use ndarray::Array2;

use crate::{Analysis, Animacy, Form, Gender, Number, Properties, Role, SemanticType};

/// A name, and whether a mention has that property.
type Indicator = (&'static str, fn(&Properties) -> bool);

const INDICATORS: [Indicator; 20] = [
    ("name", |it| it.form == Form::Name),
    ("pronoun", |it| it.form == Form::Pronoun),
    ("definite", |it| it.form == Form::Definite),
    ("participant", |it| it.participant.is_some()),
    ("masculine", |it| it.gender == Gender::Masculine),
    ("feminine", |it| it.gender == Gender::Feminine),
    ("plural", |it| it.number == Number::Plural),
    ("animate", |it| it.animacy == Animacy::Animate),
    ("organization", |it| it.semantic_type == SemanticType::Organization),
    ("location", |it| it.semantic_type == SemanticType::Location),
    ("date", |it| it.semantic_type == SemanticType::Date),
    ("object", |it| it.semantic_type == SemanticType::Object),
    ("role=subject", Properties::is_subject),
    ("role=object", |it| it.role == Role::Object),
    ("role=oblique", |it| it.role == Role::Oblique),
    ("role=possessor", |it| it.role == Role::Possessor),
    ("embedded", |it| it.embedded),
    ("conjunction", |it| it.conjunction),
    ("clausal", |it| it.clausal),
    ("quoted", |it| it.quoted),
];

/// The words of the mention, and the earlier mentions with its head: each count's log, from 0 to 1.
const COUNTS: [&str; 2] = ["log_words", "log_same_head_before"];

impl Analysis {
    /// Adds each mention's properties to an instance of these mentions, as its
    /// [item features](Instance::with_item_features). None of them looks at a later mention.
    pub fn describe_items(&self, instance: Instance) -> Result<Instance, corefgym_env::Error> {
        let scaled = |count: u32| ((1.0 + count as f32).log2() / 5.0).min(1.0);
        let mut values = Array2::zeros((self.mentions().len(), INDICATORS.len() + COUNTS.len()));
        let mut heads = HashMap::new();
        for (mention, row) in self.mentions().iter().zip(values.rows_mut()) {
            let earlier = heads.entry(mention.head_noun).or_insert(0);
            let counts = [mention.span.end - mention.span.start, *earlier].map(scaled);
            *earlier += 1;
            let own = INDICATORS.iter().map(|(_, has)| f32::from(has(mention))).chain(counts);
            row.into_iter().zip(own).for_each(|(out, value)| *out = value);
        }
        instance.with_item_features(INDICATORS.iter().map(|it| it.0).chain(COUNTS), values.view())
    }
}
