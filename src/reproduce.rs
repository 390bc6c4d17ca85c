//! The paper's experiments, over seeds, as a report with its tables and plots.
//!
//! ```no_run
//! use corefgym::corpus::read;
//! use corefgym::reproduce::Study;
//!
//! let (train, dev, test) = (read("gum/train")?, read("gum/dev")?, read("gum/test")?);
//! let (train, dev, test) = (&train.documents, &dev.documents, &test.documents);
//! for file in (Study { train, dev, test, seeds: 5 }).run(|title| eprintln!("{title}"))? {
//!     std::fs::write(file.name, file.text)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod claims;
mod experiments;
mod folder;
mod lab;
mod plot;
mod report;
mod table;

use corefgym_corpus::Document;

pub use self::folder::check_folder;

/// Why a study failed. Divergence is a result, and not among these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field means")]
pub enum Error {
    #[error(transparent)]
    Agent(#[from] corefgym_agents::TrainingError),
    #[error(transparent)]
    Env(#[from] corefgym_env::Error),
    #[error(transparent)]
    Feature(#[from] corefgym_features::FeatureError),
    #[error(transparent)]
    Memory(#[from] corefgym_resolver::Error),
    #[error(
        "{} is not from an earlier report, and would be replaced: choose another folder",
        path.display()
    )]
    ForeignFile { path: std::path::PathBuf },
    #[error("there are no {split} documents")]
    NoDocuments { split: &'static str },
    #[error("the {split} document {document} has no coreference annotation")]
    Unannotated { split: &'static str, document: String },
    #[error("cannot write a table: {0}")]
    Csv(#[from] csv::Error),
    #[error("cannot draw a plot: {0}")]
    Plot(#[from] plotters::drawing::DrawingAreaErrorKind<std::io::Error>),
}

/// The documents and seeds to run the experiments on. The documents need syntax and gold mentions.
#[derive(Clone, Copy, Debug)]
pub struct Study<'a> {
    /// To learn from.
    pub train: &'a [Document],
    /// To tune stopping rules on.
    pub dev: &'a [Document],
    /// To report on.
    pub test: &'a [Document],
    /// The number of runs of each setting.
    pub seeds: u32,
}

/// One file of a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Its name within the report's folder.
    pub name: String,
    /// Its content.
    pub text: String,
}

impl Study<'_> {
    /// Runs every experiment, telling `starting` the title of each. The files are `README.md`, a
    /// CSV of each experiment's runs, and an SVG of each sweep.
    pub fn run(self, mut starting: impl FnMut(&str)) -> Result<Vec<File>, Error> {
        let lab = lab::Lab::new(self)?;
        let (mut tables, mut files) = (Vec::new(), Vec::new());
        for experiment in &experiments::ALL {
            starting(experiment.title);
            let table = table::Table { experiment, rows: (experiment.run)(&lab)? };
            files.push(File { name: format!("{}.csv", experiment.name), text: table.csv()? });
            if table.is_sweep() {
                let text = plot::svg(&table)?;
                files.push(File { name: format!("{}.svg", experiment.name), text });
            }
            tables.push(table);
        }
        files.push(File { name: "README.md".into(), text: report::markdown(&lab, &tables) });
        Ok(files)
    }
}
