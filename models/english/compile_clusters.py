"""Compile the Brown clusters of the PyPI package spacy-lookups-data into data/clusters.bin.

The file is little-endian 32-bit numbers: the format version, 1,024 cluster paths, then a hash table
of 2^18 slots with linear probing. A word's first slot is the top 18 bits of its hash. A used slot
holds the next 22 bits of the hash, and below them the number of the path, which is never 0.
"""

import gzip
import json
import struct
from importlib.resources import files
from pathlib import Path

VERSION = 1
PATH_BITS = 10
SLOT_BITS = 18
MASK = (1 << 64) - 1


def word_hash(word: str) -> int:
    """FNV-1a and one more multiplication, as `Atom::of` in corefgym-syntax."""
    state = 0xCBF29CE484222325
    for byte in word.encode():
        state = (state ^ byte) * 0x100000001B3 & MASK
    return (state ^ state >> 32) * 0x9E3779B97F4A7C15 & MASK


def main() -> None:
    source = files("spacy_lookups_data") / "data" / "en_lexeme_cluster.json.gz"
    clusters: dict[str, int] = json.loads(gzip.decompress(source.read_bytes()))
    paths = sorted({0, *clusters.values()})
    numbers = {path: number for number, path in enumerate(paths)}
    slots = [0] * (1 << SLOT_BITS)
    # The source lists frequent words first, so they get their first slot.
    for word, path in clusters.items():
        if path:
            hashed = word_hash(word)
            slot = hashed >> (64 - SLOT_BITS)
            while slots[slot]:
                slot = (slot + 1) % len(slots)
            check = hashed >> (32 - SLOT_BITS + PATH_BITS) << PATH_BITS & 0xFFFFFFFF
            slots[slot] = check | numbers[path]
    table = [VERSION, *paths, *[0] * ((1 << PATH_BITS) - len(paths)), *slots]
    target = Path(__file__).parent / "data" / "clusters.bin"
    target.write_bytes(struct.pack(f"<{len(table)}I", *table))


if __name__ == "__main__":
    main()
