"""`corefgym resolve --accurate` beside PyTorch's float32 pass of roberta-base alone, on one thread.

    python benches/accurate_vs_pytorch.py target/release/corefgym GUM_DEV_FOLDER

corefgym is timed as a whole process, from raw text to entities. PyTorch is warm, gets its tokens
ready made, and reads each once, in windows of up to 512. It needs Unix, torch and transformers.
"""

import json
import statistics
import time

from parser_vs_spacy import arguments, read_documents
from resolver_vs_spacy import SENTENCE, measure

MODEL = "FacebookAI/roberta-base"
WINDOW = 510


def main() -> None:
    args = arguments(__doc__).parse_args()
    command = [args.corefgym, "resolve", "--accurate", "--format", "json"]
    # Every fourth document is enough for a steady rate.
    parts = [read_documents(file) for file in sorted(args.treebank.glob("*.conllu"))[::4]]
    text = "\n\n".join(paragraph for documents, _ in parts for paragraph in documents[0])
    words = sum(count for _, count in parts)

    # A child's peak memory starts from its parent's, so this comes before PyTorch is loaded.
    run = min(measure(command, SENTENCE) for _ in range(args.rounds))
    print(json.dumps({"sentence_seconds": run.seconds, "megabytes": run.megabytes}), flush=True)

    import torch
    import transformers

    torch.set_num_threads(1)
    model = transformers.AutoModel.from_pretrained(MODEL, add_pooling_layer=False).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    windows = torch.tensor(tokenizer(text, add_special_tokens=False).input_ids).split(WINDOW)
    rounds = []
    with torch.inference_mode():
        model(windows[0][None])
        for _ in range(args.rounds):
            start = time.perf_counter()
            for window in windows:
                model(window[None])
            rounds.append((time.perf_counter() - start, measure(command, text).seconds))
    theirs, ours = (round(words / statistics.median(it)) for it in zip(*rounds, strict=True))
    ratios = [round(a / b, 2) for a, b in rounds]
    print(json.dumps({"words": words, "pytorch": theirs, "corefgym": ours, "ratios": ratios}))


if __name__ == "__main__":
    main()
