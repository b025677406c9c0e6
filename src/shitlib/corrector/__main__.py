"""Rebuild the corrector and its A/B table from a folder of correction data."""

import argparse
import sys
from collections.abc import Sequence

from shitlib import corrections
from shitlib.corrector.rebuilding import rebuild
from shitlib.corrector.training import TOKENS, TREES
from shitlib.errors import ShitlibError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m shitlib.corrector", description=__doc__)
    add = parser.add_argument
    add(
        "data",
        metavar="FOLDER",
        help="holds falko-merlin/ and clean/, and perhaps misspellings/ and history/",
    )
    add("-o", "--output", required=True, metavar="OUT", help="the folder for the corrector and the tables")
    add("--extra", action="append", default=[], metavar="PAIRS", help="a further source, as one more row")
    add("--no-table", action="store_true", help="stop after the corrector and its scores")
    add("--tokens", type=int, default=TOKENS, help="how many the network reads (default %(default)s)")
    add("--trees", type=int, default=TREES, help="default %(default)s")
    add("--threads", type=int, help="default: one for each core")
    add("--seed", type=int, default=0)
    given = parser.parse_args(argv)
    options = {name: getattr(given, name) for name in ("tokens", "trees", "threads", "seed")}
    try:
        extra = {path: corrections.read_pairs(path) for path in given.extra}
        rebuild(given.data, given.output, extra=extra, table=not given.no_table, progress=True, **options)
    except (ShitlibError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
