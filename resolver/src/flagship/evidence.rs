//! A document as the flagship's networks read it.

use std::ops::Range;
use std::sync::Arc;

use corefgym_corpus::Document;
use corefgym_env::{CorefEnv, Pair, Rules, Slot};
use corefgym_features::Analysis;
use corefgym_learn::net::Input;
use ndarray::Array2;

use crate::Error;
use crate::cues::pair::{Outline, Ranks, outlines};
use crate::cues::{Lists, Words, cue, mention};
use crate::detector::Mentions;
use crate::fitting::Dropout;
use crate::inputs::Sources;

/// Built from spans, words and syntax alone.
pub(super) struct Evidence {
    pub analysis: Analysis,
    /// By mention.
    pub mention_cues: Lists,
    pub chances: Vec<f32>,
    /// A row for each mention, from the user.
    pub vectors: Array2<f32>,
    /// Each mention's candidate antecedents, nearest first. A *link* is an index into all of these.
    pub antecedents: Lists,
}

/// Works out the cues of links on demand, since a book's would not all fit in memory.
pub(super) struct LinkReader {
    words: Arc<Words>,
    outlines: Vec<Outline>,
    /// The extractor's own features, and by link, where they are.
    features: CorefEnv,
    slots: Vec<Slot>,
}

/// The cues of a run of links.
pub(super) struct LinkCues {
    first: usize,
    pub lists: Lists,
}

impl LinkCues {
    pub fn get(&self, link: usize) -> &[u32] {
        self.lists.get(link - self.first)
    }
}

impl LinkReader {
    /// The cues of all the links of some mentions.
    pub fn cues(&self, evidence: &Evidence, mentions: Range<usize>) -> LinkCues {
        let Evidence { analysis, antecedents, vectors, .. } = evidence;
        let fields = self.features.schema().fields();
        let arities = Vec::from_iter(fields.iter().map(|field| field.values.len()));
        let first = mentions.clone().next().map_or(0, |later| antecedents.range(later).start);
        let mut lists = Lists::default();
        for later in mentions {
            let mut ranks = Ranks::new(&self.words, analysis.mentions(), &self.outlines, later);
            for link in antecedents.range(later) {
                let earlier = antecedents.items[link] as usize;
                ranks.cues(earlier, &mut lists.items);
                if let Some(row) = self.features.row_at(self.slots[link]) {
                    field_cues(row.fields(), &arities, &mut lists.items);
                }
                lists.items.extend(cosine_cue(vectors, [earlier, later]));
                lists.close();
            }
        }
        LinkCues { first, lists }
    }
}

impl Evidence {
    pub fn new(
        sources: &Sources,
        document: &Document,
        Mentions { spans, chances, found_in }: &Mentions,
    ) -> Result<(Self, LinkReader), Error> {
        let (analysis, vectors) =
            (Analysis::new(document, spans)?, sources.vectors(document, spans)?);
        let instance = sources.extractor.instance_from(document, &analysis, None)?;
        let features = CorefEnv::new(Rules::default(), &instance);

        // The rows come in order of their pairs, so from the last, the nearest antecedent is first.
        let rows = features.rows().map(|row| (row.clusters(), row.slot()));
        let rows: Vec<_> = rows.map(|([a, b], slot)| (Pair::new(a, b), slot)).collect();
        let by_later = rows.iter().enumerate().rev().map(|(at, row)| (row.0.second, at as u32));
        let mut antecedents = Lists::grouped(spans.len(), by_later);
        let slots = antecedents.items.iter().map(|&at| rows[at as usize].1).collect();
        antecedents.items.iter_mut().for_each(|at| *at = rows[*at as usize].0.first);
        drop(rows);

        let words = found_in.clone().unwrap_or_else(|| Arc::new(Words::new(document)));
        let outlines = outlines(&words, analysis.mentions());
        let mention_cues = mention::cues(&words, analysis.mentions(), chances);
        Ok((
            Self { analysis, mention_cues, chances: chances.clone(), vectors, antecedents },
            LinkReader { words, outlines, features, slots },
        ))
    }

    /// Passes if the user's vectors have this length.
    pub fn check_vectors(&self, expected: u32) -> Result<(), Error> {
        match self.vectors.ncols() {
            found if found == expected as usize => Ok(()),
            found => Err(Error::Vectors {
                problem: format!("have {found} values, where the model reads {expected}"),
            }),
        }
    }

    /// Adds a mention's inputs, which start at `offset` among a network's: its vector, then its cues.
    pub fn mention_inputs(
        &self,
        mention: usize,
        offset: u32,
        dropout: &mut Dropout<'_>,
        out: &mut Vec<Input>,
    ) {
        dropout.dense(self.vectors.row(mention).as_slice().expect("contiguous rows"), offset, out);
        dropout.inputs(self.mention_cues.get(mention), offset + self.vectors.ncols() as u32, out);
    }

    pub fn len(&self) -> usize {
        self.antecedents.len()
    }
}

/// The extractor's own features as cues. Numbers fall into 16 buckets, and a two-valued feature
/// needs a cue only where it fires.
fn field_cues(values: impl Iterator<Item = u16>, arities: &[usize], out: &mut Vec<u32>) {
    let mut end = out.len();
    out.resize(end + arities.len(), 0);
    for (field, (value, &arity)) in values.zip(arities).enumerate() {
        out[end] = cue!("field", field, if arity == 0 { value >> 12 } else { value });
        end += usize::from(arity != 2 || value == 0);
    }
    out.truncate(end);
}

fn cosine_cue(vectors: &Array2<f32>, pair: [usize; 2]) -> Option<u32> {
    let [a, b] = (vectors.ncols() > 0).then(|| pair.map(|mention| vectors.row(mention)))?;
    Some(cue!("cosine", 16.0 * a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()))
}
