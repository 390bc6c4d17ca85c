//! A reinforcement learning environment for agglomerative clustering.
