//! Mention-pair features: a document becomes an environment instance.
