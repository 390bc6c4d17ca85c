//! The forward pass of BERT and RoBERTa.

use corefgym_common::try_map;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};
use serde::Deserialize;

use crate::Error;
use crate::linear::{Linear, Parameters, Precision, Scratch, multiply};
use crate::tensors::Tensors;

/// What is read of `config.json`.
#[derive(Debug, Deserialize)]
pub(crate) struct Architecture {
    model_type: ModelType,
    pub hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    pub num_hidden_layers: usize,
    max_position_embeddings: usize,
    pub vocab_size: usize,
    layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ModelType {
    Bert,
    Roberta,
}

impl Architecture {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        // The type is read first, as another kind of model lacks most of the other fields.
        #[derive(Deserialize)]
        struct Type {
            #[allow(dead_code)]
            model_type: ModelType,
        }
        let it: Self = serde_json::from_slice::<Type>(json)
            .and_then(|_| serde_json::from_slice(json))
            .map_err(|cause| format!("not a BERT or RoBERTa model: {cause}"))?;
        let is_absolute = it.position_embedding_type.iter().all(|it| it == "absolute");
        let has_whole_heads = it.hidden_size.checked_rem(it.num_attention_heads) == Some(0);
        let requirements = [
            (it.hidden_act == "gelu", "hidden_act must be gelu"),
            (is_absolute, "position_embedding_type must be absolute"),
            (has_whole_heads, "num_attention_heads must divide hidden_size"),
            (it.hidden_size.min(it.intermediate_size) > 0, "a layer's size must be above 0"),
            (it.max_position_embeddings >= 128, "max_position_embeddings must be at least 128"),
        ];
        requirements.iter().find(|it| !it.0).map_or(Ok(it), |unmet| Err(unmet.1.into()))
    }

    /// RoBERTa keeps two positions for padding.
    fn first_position(&self) -> usize {
        if self.model_type == ModelType::Roberta { 2 } else { 0 }
    }

    /// The most tokens that it reads at once.
    pub fn longest_input(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }
}

pub(crate) struct Transformer {
    pub architecture: Architecture,
    tokens: Vec<f32>,
    /// By position, with the embedding of the first token type added.
    positions: Vec<f32>,
    embedding_norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query_key_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
}

struct LayerNorm {
    scales: Vec<f32>,
    biases: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    /// Adds `residual` to each row of `states`, and normalises it.
    fn add_and_normalize(&self, states: &mut [f32], residual: &[f32]) {
        let width = self.scales.len();
        for (row, residual) in states.chunks_mut(width).zip(residual.chunks(width)) {
            row.iter_mut().zip(residual).for_each(|(value, more)| *value += more);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scales),
                element_bias: Some(&self.biases),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Reads the parts of a transformer by the names that `transformers` gives them.
struct Reader<'a> {
    architecture: &'a Architecture,
    base: &'a Tensors<'a>,
    /// A model that was saved with a task's head has its type before each name.
    prefix: &'static str,
    adapters: Option<&'a Tensors<'a>>,
    precision: Precision,
}

impl Reader<'_> {
    fn norm(&self, name: &str) -> Result<LayerNorm, Error> {
        let name = format!("{}{name}.LayerNorm", self.prefix);
        // The first BERT models have TensorFlow's names.
        let is_old = self.base.has(&format!("{name}.gamma"));
        let [scales, biases] = if is_old { ["gamma", "beta"] } else { ["weight", "bias"] }
            .map(|part| self.base.get(&format!("{name}.{part}"), &[self.architecture.hidden_size]));
        Ok(LayerNorm {
            scales: scales?,
            biases: biases?,
            epsilon: self.architecture.layer_norm_eps,
        })
    }

    /// Layers that read the same input, as one. Any low-rank adapters are added to their weights.
    fn linear(&self, layer: &str, names: &[&str], shape: [usize; 2]) -> Result<Linear, Error> {
        let mut all = Parameters { weights: Vec::new(), biases: Vec::new() };
        for name in names.iter().map(|name| format!("{layer}.{name}")) {
            let mut own = Parameters::read(self.base, &format!("{}{name}", self.prefix), shape)?;
            let [up, down] = ["up", "down"].map(|factor| format!("{name}.{factor}"));
            if let Some(adapters) = self.adapters.filter(|it| it.has(&down)) {
                let rank = adapters.rows(&down)?;
                let shapes = [[shape[0], rank], [rank, shape[1]]];
                let (up, down) = (adapters.get(&up, &shapes[0])?, adapters.get(&down, &shapes[1])?);
                let mut change = vec![0.0; own.weights.len()];
                let (up, down) = (
                    Matrix::from_data(shapes[0], &up[..]),
                    Matrix::from_data(shapes[1], &down[..]),
                );
                multiply(up, down, 1.0, &mut change);
                own.weights.iter_mut().zip(change).for_each(|(weight, change)| *weight += change);
            }
            all.weights.append(&mut own.weights);
            all.biases.append(&mut own.biases);
        }
        Ok(Linear::new(all, self.precision))
    }

    fn layer(&self, number: usize) -> Result<Layer, Error> {
        let &Architecture { hidden_size: width, intermediate_size: wide, .. } = self.architecture;
        let layer = &format!("encoder.layer.{number}");
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Layer {
            query_key_value: self.linear(layer, &projections, [width, width])?,
            attention_output: self.linear(layer, &["attention.output.dense"], [width, width])?,
            attention_norm: self.norm(&format!("{layer}.attention.output"))?,
            intermediate: self.linear(layer, &["intermediate.dense"], [wide, width])?,
            output: self.linear(layer, &["output.dense"], [width, wide])?,
            output_norm: self.norm(&format!("{layer}.output"))?,
        })
    }
}

impl Transformer {
    /// Reads the embeddings and the first `layers` layers.
    pub fn read(
        architecture: Architecture,
        base: &Tensors<'_>,
        adapters: Option<&Tensors<'_>>,
        layers: usize,
        precision: Precision,
    ) -> Result<Self, Error> {
        let name =
            |prefix: &str, kind: &str| format!("{prefix}embeddings.{kind}_embeddings.weight");
        let prefix = ["bert.", "roberta."].into_iter().find(|it| base.has(&name(it, "word")));
        let (prefix, width) = (prefix.unwrap_or_default(), architecture.hidden_size);
        let embeddings = |kind, rows| base.get(&name(prefix, kind), &[rows, width]);
        let types = embeddings("token_type", base.rows(&name(prefix, "token_type"))?)?;
        let mut positions = embeddings("position", architecture.max_position_embeddings)?;
        positions.drain(..architecture.first_position() * width);
        positions.iter_mut().zip(types[..width].iter().cycle()).for_each(|(it, more)| *it += more);

        let reader = Reader { architecture: &architecture, base, prefix, adapters, precision };
        Ok(Self {
            tokens: embeddings("word", architecture.vocab_size)?,
            positions,
            embedding_norm: reader.norm("embeddings")?,
            layers: try_map(0..layers, |number| reader.layer(number))?,
            architecture,
        })
    }

    /// A row for each token. There must be no more than [`Architecture::longest_input`].
    pub fn forward(&self, tokens: &[u32]) -> Vec<f32> {
        let width = self.architecture.hidden_size;
        let embedding = |&token: &u32| &self.tokens[token as usize * width..][..width];
        let mut states = Vec::from_iter(tokens.iter().map(embedding)).concat();
        self.embedding_norm.add_and_normalize(&mut states, &self.positions);

        let scratch = &mut Scratch::default();
        let (mut projected, mut wide, mut change) = (Vec::new(), Vec::new(), Vec::new());
        let mut attended = vec![0.0; states.len()];
        for layer in &self.layers {
            layer.query_key_value.forward(&states, &mut projected, scratch);
            self.attend(&projected, &mut attended);
            layer.attention_output.forward(&attended, &mut change, scratch);
            layer.attention_norm.add_and_normalize(&mut states, &change);

            layer.intermediate.forward(&states, &mut wide, scratch);
            Gelu {}.map_mut(&mut wide);
            layer.output.forward(&wide, &mut change, scratch);
            layer.output_norm.add_and_normalize(&mut states, &change);
        }
        states
    }

    /// Multi-head attention, given each token's query, key and value in one row.
    fn attend(&self, projected: &[f32], out: &mut [f32]) {
        let width = self.architecture.hidden_size;
        let (tokens, size) = (out.len() / width, width / self.architecture.num_attention_heads);
        let (mut weights, mut mixed) = (vec![0.0; tokens * tokens], vec![0.0; tokens * size]);
        let projected = Matrix::from_data([tokens, 3 * width], projected);
        for head in (0..width).step_by(size) {
            let [queries, keys, values] = [head, width + head, 2 * width + head]
                .map(|start| projected.slice((.., start..start + size)));
            multiply(queries, keys.transposed(), (size as f32).sqrt().recip(), &mut weights);
            for row in weights.chunks_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            multiply(Matrix::from_data([tokens, tokens], &weights[..]), values, 1.0, &mut mixed);
            for (out, mixed) in out.chunks_mut(width).zip(mixed.chunks(size)) {
                out[head..head + size].copy_from_slice(mixed);
            }
        }
    }
}
