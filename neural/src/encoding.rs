//! A document as the networks read it.

use std::ops::Range;
use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_env::{Candidates, CorefEnv, Pair, Rules, Slot};
use corefgym_features::Analysis;
use corefgym_learn::net::Input;
use ndarray::Array2;

use crate::fitting::Dropout;
use crate::names::NameTable;
use crate::prior::Prior;
use crate::scorer::Target;
use crate::sparse::discourse::Discourse;
use crate::sparse::pair::{PairEncoder, Summary, summaries};
use crate::sparse::{Lists, Words, feature, mention};
use crate::{EncodedDocument, Error, Featurizer, Mentions};

/// The features of a document's mentions, and their candidates. No gold annotation is read.
pub(crate) struct Encoding {
    pub analysis: Analysis,
    pub words: Arc<Words>,
    pub names: NameTable,
    pub is_detected: bool,
    /// By mention.
    pub mention_features: Lists,
    pub probabilities: Vec<f32>,
    /// A row for each mention: the user's values, and then the encoder's.
    pub vectors: Array2<f32>,
    pub encoder_dimensions: usize,
    pub prior: Option<Prior>,
    /// Each mention's candidate antecedents, nearest first. A *link* is an index into all of these.
    pub antecedents: Lists,
}

/// Works out the features of links on demand, since a book's would not all fit in memory.
pub(crate) struct LinkEncoder {
    summaries: Vec<Summary>,
    discourse: Option<Discourse>,
    /// The extractor's own features, and by link, where they are.
    extracted: CorefEnv,
    slots: Vec<Slot>,
}

/// The features of a run of links.
pub(crate) struct LinkFeatures {
    first: usize,
    pub lists: Lists,
}

impl LinkFeatures {
    pub fn get(&self, link: usize) -> &[u32] {
        self.lists.get(link - self.first)
    }
}

impl LinkEncoder {
    /// The features of all the links of some mentions.
    pub fn features(&self, encoding: &Encoding, mentions: Range<usize>) -> LinkFeatures {
        self.encode(encoding, mentions, |_| true, None)
    }

    /// The features of the links that have targets. The other links get none.
    pub fn training_features(
        &self,
        encoding: &Encoding,
        targets: &[Target],
        is_auxiliary: bool,
    ) -> LinkFeatures {
        let mut has_target = vec![false; encoding.len()];
        targets.iter().for_each(|target| has_target[target.later] = true);
        let corpus = is_auxiliary.then_some(feature!("auxiliary corpus"));
        self.encode(encoding, 0..encoding.len(), |later| has_target[later], corpus)
    }

    fn encode(
        &self,
        Encoding { analysis, words, names, antecedents, vectors, prior, .. }: &Encoding,
        mentions: Range<usize>,
        is_wanted: impl Fn(usize) -> bool,
        corpus: Option<u32>,
    ) -> LinkFeatures {
        let fields = self.extracted.schema().fields();
        let arities = Vec::from_iter(fields.iter().map(|field| field.values.len()));
        let first = mentions.clone().next().map_or(0, |later| antecedents.range(later).start);
        let mut lists = Lists::default();
        for later in mentions {
            let mut pairs = PairEncoder::new(words, analysis.mentions(), &self.summaries, later);
            for link in antecedents.range(later) {
                if is_wanted(later) {
                    let earlier = antecedents.items[link] as usize;
                    pairs.features(earlier, &mut lists.items);
                    if let Some(discourse) = &self.discourse {
                        let pair = [earlier, later].map(|it| &analysis.mentions()[it]);
                        discourse.pair_features(words, names, pair, &mut lists.items);
                    }
                    if let Some(row) = self.extracted.row_at(self.slots[link]) {
                        field_features(row.fields(), &arities, &mut lists.items);
                    }
                    lists.items.extend(
                        prior.iter().flat_map(|it| it.links[link].features(analysis.mentions())),
                    );
                    lists.items.extend(
                        cosine_feature(vectors, [earlier, later]).into_iter().chain(corpus),
                    );
                }
                lists.close();
            }
        }
        LinkFeatures { first, lists }
    }
}

impl Encoding {
    pub fn new(
        featurizer: &Featurizer,
        document: &Document,
        Mentions { spans, probabilities, found_in, encoded }: &Mentions,
        reads_discourse: bool,
    ) -> Result<(Self, LinkEncoder), Error> {
        let analyse =
            if found_in.is_some() { Analysis::with_namesakes_apart } else { Analysis::new };
        let (analysis, mut vectors) =
            (analyse(document, spans)?, featurizer.vectors(document, spans)?);
        let words = found_in
            .clone()
            .unwrap_or_else(|| Arc::new(Words::new(document, featurizer.word_clusters)));
        let (mut candidates, mut prior) =
            (featurizer.extractor.config().candidates.candidates(&analysis), None);
        if let Some(encoded) = encoded.as_deref() {
            let key_words = words.key_words(spans);
            vectors = with_word_vectors(&vectors, encoded, &key_words);
            let pairs = if let Candidates::Sparse(pairs) = &candidates { &pairs[..] } else { &[] };
            let proposed =
                Lists::grouped(spans.len(), pairs.iter().map(|it| (it.second, it.first)));
            prior = Prior::new(encoded, &key_words, &proposed);
        }
        if let Some(Prior { links, .. }) = &prior {
            candidates = Candidates::Sparse(links.iter().map(|it| it.pair).collect());
        }
        let instance = featurizer.extractor.instance_on(candidates, document, &analysis, None)?;
        let extracted = CorefEnv::new(Rules::default(), &instance);

        // The rows come in order of their pairs, so from the last, the nearest antecedent is first.
        let rows = extracted.rows().map(|row| (row.clusters(), row.slot()));
        let rows: Vec<_> = rows.map(|([a, b], slot)| (Pair::new(a, b), slot)).collect();
        let by_later = rows.iter().enumerate().rev().map(|(at, row)| (row.0.second, at as u32));
        let mut antecedents = Lists::grouped(spans.len(), by_later);
        let slots = antecedents.items.iter().map(|&at| rows[at as usize].1).collect();
        antecedents.items.iter_mut().for_each(|at| *at = rows[*at as usize].0.first);
        drop(rows);

        let discourse = reads_discourse.then(|| Discourse::new(&words, &analysis));
        let summaries = summaries(&words, analysis.mentions());
        let mention_features = mention::features(
            &words,
            analysis.mentions(),
            probabilities,
            discourse.as_ref(),
            prior.as_ref(),
        );
        Ok((
            Self {
                names: NameTable::new(document, analysis.mentions()),
                analysis,
                words,
                is_detected: found_in.is_some(),
                mention_features,
                probabilities: probabilities.clone(),
                vectors,
                encoder_dimensions: encoded.as_ref().map_or(0, |it| it.dimensions()),
                prior,
                antecedents,
            },
            LinkEncoder { summaries, discourse, extracted, slots },
        ))
    }

    /// Passes if the mentions' vectors have this length, and the links scores or none, as expected.
    pub fn check_inputs(&self, length: u32, has_prior: bool) -> Result<(), Error> {
        Error::check_dimensions(self.vectors.ncols(), length as usize)?;
        let problem = || Error::Vectors {
            problem: "are from another kind of encoder than the model's".into(),
        };
        (self.prior.is_some() == has_prior).then_some(()).ok_or_else(problem)
    }

    /// Adds a mention's inputs, from `offset` among a network's: its vector, then its features.
    pub fn mention_inputs(
        &self,
        mention: usize,
        offset: u32,
        dropout: &mut Dropout<'_>,
        out: &mut Vec<Input>,
    ) {
        dropout.dense(self.vectors.row(mention).as_slice().expect("contiguous rows"), offset, out);
        dropout.inputs(
            self.mention_features.get(mention),
            offset + self.vectors.ncols() as u32,
            out,
        );
    }

    pub fn len(&self) -> usize {
        self.antecedents.len()
    }
}

/// Each mention's row of `vectors`, followed by its key word's.
fn with_word_vectors(
    vectors: &Array2<f32>,
    encoded: &dyn EncodedDocument,
    words: &[u32],
) -> Array2<f32> {
    let rows = vectors.rows().into_iter().zip(words);
    let values =
        rows.flat_map(|(own, &word)| own.into_iter().copied().chain(encoded.word_vector(word)));
    Array2::from_shape_vec((words.len(), vectors.ncols() + encoded.dimensions()), values.collect())
        .expect("every word vector has the encoder's dimensions")
}

/// The extractor's columns as sparse features. Numbers fall into 16 buckets, and a two-valued column
/// gives a feature only for its first value.
fn field_features(values: impl Iterator<Item = u16>, arities: &[usize], out: &mut Vec<u32>) {
    let mut end = out.len();
    out.resize(end + arities.len(), 0);
    for (field, (value, &arity)) in values.zip(arities).enumerate() {
        out[end] = feature!("field", field, if arity == 0 { value >> 12 } else { value });
        end += usize::from(arity != 2 || value == 0);
    }
    out.truncate(end);
}

fn cosine_feature(vectors: &Array2<f32>, pair: [usize; 2]) -> Option<u32> {
    let [a, b] = (vectors.ncols() > 0).then(|| pair.map(|mention| vectors.row(mention)))?;
    Some(feature!("cosine", 16.0 * a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()))
}
