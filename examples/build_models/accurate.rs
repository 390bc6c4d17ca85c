//! The accurate models: adapters that PyTorch tunes, and the usual networks and agent on top.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use corefgym::corpus::Document;
use corefgym::encoder::{Loader, Pretrained};
use corefgym::neural::{EncodedDocument, Encoder, EncoderConfig, EncoderError, Occupations};
use corefgym::resolver::{AgentKind, Config, Hint, MentionSource, Scheme, Training, reparse};
use corefgym::syntax::Parser;
use rayon::prelude::*;

use crate::examples::{self, Example};
use crate::read;

const BASE: &str = "FacebookAI/roberta-base";
const REVISION: &str = "e2da8e2f811d1448a5b465c236feacd80ffbac7b";

/// The layers below these stay as they are, and those above are dropped, for speed.
const TUNED_LAYERS: [usize; 2] = [5, 9];

/// The rows of GAP that are learned from as they are.
const HINTS: usize = 1000;

/// What differs from the embedded models. The networks only correct the encoder, so they are small.
const SETTINGS: &str = "
networks.least_documents = 24
networks.typer = { hidden = [16], epochs = 3, rate = 0.003, weight_decay = 0.05, dropout = 0.2 }
networks.linker = { hidden = [48, 16], epochs = 2, rate = 0.003, weight_decay = 0.3, dropout = 0.45 }
networks.least_chance = 0.005";

pub struct Accurate<'a> {
    work: PathBuf,
    hints: &'a [Hint],
    /// By id: the half of the training data that a document is in.
    halves: HashMap<String, usize>,
}

fn base(layers: usize) -> EncoderConfig {
    EncoderConfig {
        revision: Some(REVISION.into()),
        layers: Some(layers),
        ..EncoderConfig::new(BASE)
    }
}

impl<'a> Accurate<'a> {
    /// Tunes adapters on each half of the data, and then on all of it.
    pub fn tune(
        work: &Path,
        [gum, ontogum, litbank]: [&[Document]; 3],
        hints: &'a [Hint],
    ) -> Result<Self> {
        let stages = ["warm-up", "half-0", "half-1", "whole"];
        let stages = Vec::from_iter(
            stages.iter().filter(|it| !work.join(format!("{it}.safetensors")).exists()),
        );
        if !stages.is_empty() {
            eprintln!("encoding the examples");
            let book = |(number, document): (usize, &Document)| {
                let mut document = document.clone();
                reparse(Parser::english(), &mut document, MentionSource::Predicted);
                Example::new("litbank", number, vec![("litbank", document)])
            };
            let mut all: Vec<_> = litbank.par_iter().enumerate().map(book).collect();
            let occupations = Occupations::new(
                gum.iter().chain(&read("ewt:train")?).chain(all.iter().map(|it| &it.schemes[0].1)),
            );
            all.extend(Example::of_gum(gum, ontogum, &occupations));
            all.extend(Example::of_gap(hints, HINTS, &occupations));
            for (number, (a, b)) in
                read("gum:dev")?.into_iter().zip(read("ontogum:dev")?).enumerate()
            {
                all.push(Example::new("dev", number, vec![("gum", a), ("ontonotes", b)]));
            }
            examples::write(
                &all,
                &Loader::default().open(&base(TUNED_LAYERS[0]))?,
                &work.join("examples"),
            )?;
        }
        for stage in stages {
            eprintln!("tuning the adapters: {stage}");
            let status = Command::new("python3")
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/build_models/tune_adapters.py"))
                .arg(work)
                .arg(Loader::default().locate(&base(0))?.0.join("model.safetensors"))
                .args(TUNED_LAYERS.map(|layer| layer.to_string()))
                .arg(stage)
                .status();
            ensure!(status.context("cannot run python3")?.success(), "tune_adapters.py failed");
        }
        let numbered =
            gum.iter().enumerate().chain(hints.iter().map(|it| &it.document).enumerate());
        let halves = numbered.map(|(number, it)| (it.id.clone(), number % 2)).collect();
        Ok(Self { work: work.into(), hints: &hints[..HINTS], halves })
    }

    /// Trains one scheme's two models, and writes them and the adapters to the crates in `folder`.
    /// One finds its mentions in the `parsed` documents, and the other is given those of `gold`.
    pub fn build(
        &self,
        scheme: Scheme,
        embedded: &Config,
        [parsed, gold]: [&[Document]; 2],
        folder: &Path,
    ) -> Result<()> {
        let loader = |stage: &str| -> Result<Loader> {
            let adapters = fs::read(self.work.join(format!("{stage}.safetensors")))?.into();
            Ok(Loader { adapters, cache: Some(self.work.join("vectors")), ..Loader::default() })
        };
        let encoder = EncoderConfig { heads: Some(scheme.to_string()), ..base(TUNED_LAYERS[1]) };
        let out_of_fold = Arc::new(OutOfFold {
            encoders: [loader("half-0")?.open(&encoder)?, loader("half-1")?.open(&encoder)?],
            halves: self.halves.clone(),
        });
        let whole = Arc::new(loader("whole")?);
        fs::write(folder.join("adapters/data/adapters.safetensors"), &whole.adapters)?;
        let models = [
            ("", embedded.clone(), parsed, self.hints),
            ("-given", Config::new(AgentKind::FittedQ), gold, &[]),
        ];
        for (suffix, base, documents, hints) in models {
            let config = Config::from_toml(SETTINGS, Some(base.agent), |_| base.clone())?;
            Training::new(config.with_encoder(encoder.clone()), documents)
                .hints(hints)
                .encoders(whole.clone())
                .out_of_fold_encoder(out_of_fold.clone())
                .run()?
                .save(folder.join(format!("accurate/data/{scheme}{suffix}.bin")))?;
        }
        Ok(())
    }
}

/// Encodes each document with the adapters that were tuned on the other half.
struct OutOfFold {
    encoders: [Pretrained; 2],
    halves: HashMap<String, usize>,
}

impl Encoder for OutOfFold {
    fn config(&self) -> &EncoderConfig {
        self.encoders[0].config()
    }

    fn encode(&self, document: &Document) -> Result<Arc<dyn EncodedDocument>, EncoderError> {
        self.encoders[1 - self.halves[&document.id]].encode(document)
    }
}
