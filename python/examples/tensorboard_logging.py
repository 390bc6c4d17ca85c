"""Logs a built-in agent's learning curve to TensorBoard.

    pip install tensorboardX
    python python/examples/tensorboard_logging.py gum:train gum:dev --logdir runs/sarsa

Without paths it runs on the bundled sample.
"""

import argparse

from tensorboardX import SummaryWriter

import corefgym
from corefgym.agents import Point


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains an agent, and logs each epoch.")
    parser.add_argument("train", nargs="?")
    parser.add_argument("dev", nargs="?")
    parser.add_argument("--agent", default="sarsa")
    parser.add_argument("--logdir", default="runs")
    args = parser.parse_args()
    if args.train and not args.dev:
        parser.error("give both the training and the dev documents, or neither")

    with SummaryWriter(args.logdir) as writer:

        def log(point: Point) -> None:
            scalars = {
                "train/return": point["reward"] / point["episodes"],
                "train/td_error": point["td_error"],
                "train/mean_value": point["mean_value"],
                "dev/conll": point["dev"]["conll"],
            }
            for name, value in scalars.items():
                if value is not None:
                    writer.add_scalar(name, value, point["epoch"])

        train, dev = args.train or corefgym.sample(), args.dev or corefgym.sample(held_out=True)
        corefgym.train(train, args.agent, dev=dev, callback=log)


if __name__ == "__main__":
    main()
