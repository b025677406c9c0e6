"""The commands, their options and their help."""

import argparse
from pathlib import Path
from typing import Any

from shitlib import __version__

STUDY_HELP = "the study's folder (default: the one you are in, else the one run last)"


def _command(commands: Any, handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
    name = handler.split(".")[1]
    command: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  shitlib {name} {example}".rstrip() for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.set_defaults(handler=handler)
    return command


def _contact(command: argparse.ArgumentParser) -> None:
    command.add_argument("--contact", metavar="ADDRESS", help="your e-mail or URL, sent with each request")


def _crawl_bounds(command: argparse.ArgumentParser) -> None:
    _contact(command)
    command.add_argument("--since", metavar="DATE", help="first day to scrape, such as 2024-01-31")
    command.add_argument("--until", metavar="DATE", help="last day to scrape")
    command.add_argument("--from-folder", metavar="DIR", help="read pages already saved, and fetch no page")
    research = "declare non-commercial research: rows of a reserving source are kept, but never trained on"
    command.add_argument("--research", action="store_true", default=None, help=research)


def _study_settings(command: argparse.ArgumentParser) -> None:
    where = command.add_mutually_exclusive_group()
    where.add_argument("--study", metavar="DIR", help=f"{STUDY_HELP}; new inputs get their own in data/")
    where.add_argument("--sample", action="store_true", help="use the study of the invented sample")
    many: dict[str, Any] = {"action": "extend", "nargs": "+"}
    command.add_argument("--corpus", metavar="FILE", help="files of headlines", **many)
    command.add_argument("--source", help="built-in sources, source files or feed URLs", **many)
    _crawl_bounds(command)
    command.add_argument("--minutes", metavar="M", help="time to spend on training")
    command.add_argument(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="any setting of study.toml, where it is remembered; the value none restores the default",
    )


def _generate(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("-n", type=int, help="how many headlines (default: 20)")
    where = command.add_mutually_exclusive_group()
    where.add_argument("--study", metavar="DIR", help=STUDY_HELP)
    where.add_argument("--model", metavar="DIR", type=Path, help="a model's folder")
    add("--start", metavar="TEXT", help="how each headline begins")
    about = command.add_mutually_exclusive_group()
    about.add_argument("--about", metavar="TEXT", help="a text that the headlines should fit")
    about.add_argument("--about-file", metavar="FILE", type=Path, help="the same, from a file")
    add("--containing", metavar="WORD", help="what each headline must contain")
    add("--category", metavar="NAME", help="one of the corpus's categories")
    add("--temperature", type=float, help="lower is tamer, higher is wilder")
    add("--top-p", type=float, metavar="P", help="sample among the likeliest tokens that add up to P")
    add("--seed", type=int, help="repeat an earlier draw (default: a new one each time)")
    add("--teaser-for", metavar="HEADLINE", action="append", help="write a teaser instead; can be repeated")
    add("-o", "--output", metavar="FILE", type=Path, help="also save as .csv, .tsv, .jsonl, .parquet or .txt")


def _mine(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("dump", metavar="DUMP", nargs="+", type=Path, help="a MediaWiki history dump: .xml, .bz2, .gz or .7z")
    add("-o", "--output", metavar="DIR", type=Path, required=True, help="gets one Parquet file per dump")
    held = "dumps whose pairs become the development benchmark; they stay so in later runs"
    add("--hold-back", metavar="DUMP", action="extend", nargs="+", default=[], type=Path, help=held)
    where = command.add_mutually_exclusive_group()
    where.add_argument("-j", "--jobs", metavar="N", type=int, help="dumps at a time (default: one per core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="mine on this Dask cluster")
    add("--licence", "--license", metavar="TEXT", help="the wiki's, stored with each pair")
    export = "also save all training pairs, decontaminated, as one .parquet or .jsonl"
    add("--export", metavar="FILE", type=Path, help=export)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="shitlib",
        description="From German headlines to a small transformer that writes new ones.",
        epilog="examples:\n  shitlib run\n  shitlib run --corpus headlines.csv --minutes 10\n"
        "  shitlib generate -n 5\n  shitlib lab\n\n`shitlib COMMAND --help` explains a command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"shitlib {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    run = _command(
        commands,
        "studies.run",
        "run the chain of notebooks, from the inputs to generated headlines",
        "",
        "--corpus headlines.csv --minutes 10",
        "--source polizei-nrw --since 2024 --contact me@example.org",
        "--study data/police -p coverage 0.9995",
        "--study data/police --verify",
    )
    _study_settings(run)
    run.add_argument("--all", action="store_true", help="also run the companion notebooks, 12 to 15")
    again = run.add_mutually_exclusive_group()
    again.add_argument("--force", action="store_true", help="also run the steps that are up to date")
    again.add_argument(
        "--verify", action="store_true", help="redo the last run aside, and compare every file"
    )

    lab = _command(
        commands,
        "studies.lab",
        "open JupyterLab on a study's own copies of the notebooks",
        "",
        "--corpus headlines.csv",
        "--study data/police --no-browser --port 8899",
    )
    _study_settings(lab)
    lab.add_argument("--no-browser", action="store_true", help="print the address and open no browser")
    lab.add_argument("--port", type=int, help="the port to serve on")

    generate = _command(
        commands,
        "headlines.generate",
        "write headlines with a trained model",
        "-n 5",
        "--start Einbrecher --temperature 1.1 -o headlines.csv",
        "--about-file post.txt",
        '--teaser-for "Dieb schläft am Tatort ein"',
    )
    _generate(generate)

    rights = _command(
        commands,
        "web.rights",
        "say whether a page may be fetched, trained on, and given to an AI",
        "https://example.org/news",
    )
    rights.add_argument("url", metavar="URL")
    _contact(rights)

    scrape = _command(
        commands,
        "web.scrape",
        "collect headlines from an archive or a feed, if its rights allow",
        "polizei-nrw --preview",
        "polizei-nrw --since 2024-01-01 --contact me@example.org",
        "my-source.toml --from-folder saved-pages -o rows.csv",
    )
    scrape.add_argument("source", metavar="SOURCE", nargs="+", help="built-in name, source file or feed URL")
    scrape.add_argument("--study", metavar="DIR", help="where pages are stored (default: its own in data/)")
    scrape.add_argument("--preview", action="store_true", help="show the first rows and check the source")
    _crawl_bounds(scrape)
    scrape.add_argument("-o", "--output", metavar="FILE", type=Path, help="also save the rows in this file")

    mine = _command(
        commands,
        "wiki.mine",
        "find corrected sentences in the history of a wiki",
        "history.xml.bz2 -o pairs",
        "dewiki-*.7z -o pairs --hold-back dewiki-*-history7.*.7z --export pairs.jsonl",
        "dewiki-*.7z -o pairs --scheduler tcp://127.0.0.1:8786",
    )
    _mine(mine)

    purge = _command(
        commands,
        "studies.purge",
        "delete a study's rows, stored pages, notebooks and key; keep its model, figures and report",
        "",
        "--study data/police --yes",
    )
    purge.add_argument("--study", metavar="DIR", help=STUDY_HELP)
    purge.add_argument("-y", "--yes", action="store_true", help="list what goes, but do not ask")
    return top
