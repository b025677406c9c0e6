"""The `shitlib` command. Each command imports what it needs when it runs, so that all start at once."""

import importlib
import os
import sys
import warnings
from collections.abc import Sequence

from shitlib.cli.arguments import parser
from shitlib.cli.output import complain
from shitlib.errors import ShitlibError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    module, function = arguments.handler.split(".")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = complain  # type: ignore[assignment]
            status = getattr(importlib.import_module(f"shitlib.cli.{module}"), function)(arguments)
        sys.stdout.flush()
        return int(status or 0)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except ShitlibError as error:
        complain(error)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else error)
    except KeyboardInterrupt:
        complain("Interrupted; the same command picks up where this one stopped.")
        return 130
    return 1
