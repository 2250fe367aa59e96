import argparse
import sys
from pathlib import Path

from sjp_audit.cli.settings import COURTS_HELP, add_policy_argument, policy_and_data
from sjp_audit.terminal import printable
from sjp_audit.training.recipes import RECIPES

PURPOSE = "train a model of the papers, or a linear one, into a folder that --model accepts"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "An interrupted run resumes when its command is run again."
    parser.add_argument("--data", help="folder with train, val and test tables, hf:owner/name or demo")
    parser.add_argument("--recipe", metavar="NAME", required=True, help=", ".join(RECIPES))
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="new folder for the model")
    add_policy_argument(parser)
    network = parser.add_argument_group("networks", "The defaults are the recipe's.").add_argument
    network("--encoder", metavar="[fr=]MODEL", action="append", help="folder or hub id; repeat it per language")
    network("--frozen", action="store_true", help="train only what comes after the encoder")
    network("--epochs", metavar="N", help="most passes over the cases")
    network("--learning-rate", metavar="X")
    network("--batch-size", metavar="N", help="examples per update")
    network("--max-tokens", metavar="N", help="per block, chunk or summary")
    network("--seeds", metavar="N[,N...]", help="one model each; the best on validation cases goes on top")
    network("--device", help="cpu, cuda, mps and so on (default: the fastest there is)")
    network("--allow-pickle", action="store_true", help="load a pytorch_model.bin, which can run code")
    more = parser.add_argument_group("more training cases").add_argument
    more("--translations", metavar="FILE", help="table of translated cases (for *-augmented: train_mt in the data)")
    more("--translator", metavar="[fr-it=]MODEL", action="append", help="translate with this Transformers model")
    more("--debias", metavar="lower-court", help="also train on copies that name another lower court")
    more("--courts", metavar="FILE", help=COURTS_HELP)


def run(recipe: str, out: Path, policy: Path | None = None, **options: object) -> None:
    from sjp_audit.training.run import train

    shared = ("data", "courts", "device", "allow_pickle")  # The policy's other settings say how to audit.
    settings, data = policy_and_data(policy, {name: options.pop(name) for name in shared if name in options})
    try:
        train(
            data,
            recipe,
            out,
            columns=settings.columns,
            labels=settings.labels,
            cache=settings.cache,
            say=lambda line: print(printable(line), flush=True),
            courts=settings.courts,
            device=settings.device,
            allow_pickle=settings.allow_pickle,
            **options,
        )
    except KeyboardInterrupt:
        print("\nsjp-audit: interrupted. Run the same command again to resume.", file=sys.stderr)
        raise
