"""`cardiorisk export-bio`"""

import argparse
from pathlib import Path

import configs
from cardiorisk.commands.train import add_corpus_arguments, read_split


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--format", choices=("conll", "datasets"), default="conll")


def run(arguments: argparse.Namespace) -> None:
    config = configs.load("roberta", arguments.set)  # only the split and the preprocessing matter
    train, dev = read_split(arguments, config)

    from ner.training.bio_export import export_bio

    export_bio(
        {"train": train, "dev": dev},
        arguments.out,
        conll=arguments.format == "conll",
        preprocessing=config.preprocessing,
    )
