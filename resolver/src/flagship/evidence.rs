//! A document as the flagship's networks read it.

use corefgym_corpus::Document;
use corefgym_env::{CorefEnv, Pair, Rules};
use corefgym_features::Analysis;
use corefgym_learn::net::Input;
use ndarray::Array2;

use crate::Error;
use crate::cues::pair::{Ranks, outlines};
use crate::cues::{Lists, Words, cue, mention};
use crate::detector::Mentions;
use crate::fitting::Dropout;
use crate::inputs::Sources;

/// Built from spans, words and syntax alone.
pub(crate) struct Evidence {
    pub analysis: Analysis,
    /// By mention.
    pub mention_cues: Lists,
    pub chances: Vec<f32>,
    /// A row for each mention, from the user.
    pub vectors: Array2<f32>,
    /// Each mention's candidate antecedents, nearest first. A *link* is an index into all of these.
    pub antecedents: Lists,
    /// By link.
    pub link_cues: Lists,
    /// The candidate pairs in an instance's order, and the link of each.
    pub pairs: Vec<Pair>,
    pub links: Vec<u32>,
}

impl Evidence {
    pub fn new(
        sources: &Sources,
        document: &Document,
        Mentions { spans: mentions, chances }: &Mentions,
    ) -> Result<Self, Error> {
        let (analysis, vectors) =
            (Analysis::new(document, mentions)?, sources.vectors(document, mentions)?);
        let env = CorefEnv::new(
            Rules::default(),
            &sources.extractor.instance_from(document, &analysis, None)?,
        );
        let (pairs, slots): (Vec<_>, Vec<_>) = env
            .rows()
            .map(|row| (Pair::new(row.clusters()[0], row.clusters()[1]), row.slot()))
            .unzip();
        let mut by_later = vec![Vec::new(); mentions.len()];
        pairs
            .iter()
            .enumerate()
            .rev()
            .for_each(|(index, pair)| by_later[pair.second as usize].push(index));

        let (words, properties) = (Words::new(document), analysis.mentions());
        let outlines = outlines(&words, properties);
        let arities: Vec<usize> =
            env.schema().fields().iter().map(|field| field.values.len()).collect();
        let (mut antecedents, mut link_cues, mut links) =
            (Lists::default(), Lists::default(), vec![0; pairs.len()]);
        for (later, candidates) in by_later.into_iter().enumerate() {
            let mut ranks = Ranks::new(&words, properties, &outlines, later);
            for index in candidates {
                links[index] = link_cues.len() as u32;
                antecedents.items.push(pairs[index].first);
                ranks.cues(pairs[index].first as usize, &mut link_cues.items);
                env.row_at(slots[index])
                    .inspect(|row| field_cues(row.fields(), &arities, &mut link_cues.items));
                link_cues.items.extend(cosine_cue(&vectors, pairs[index]));
                link_cues.close();
            }
            antecedents.close();
        }
        Ok(Self {
            vectors,
            mention_cues: mention::cues(&words, properties, chances),
            chances: chances.clone(),
            analysis,
            antecedents,
            link_cues,
            pairs,
            links,
        })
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

fn cosine_cue(vectors: &Array2<f32>, pair: Pair) -> Option<u32> {
    let [a, b] = (vectors.ncols() > 0)
        .then(|| [pair.first, pair.second].map(|item| vectors.row(item as usize)))?;
    Some(cue!("cosine", 16.0 * a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()))
}
