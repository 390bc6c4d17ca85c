//! English text to sentences, tags and dependency trees.
