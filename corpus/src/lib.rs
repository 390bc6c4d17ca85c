//! Coreference corpora: documents, readers, writers and scoring.
