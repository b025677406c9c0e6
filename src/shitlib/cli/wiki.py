"""`shitlib mine`."""

from argparse import Namespace

from shitlib.cli import output
from shitlib.corrections import exporting, parts


def mine(arguments: Namespace) -> bool:
    """Returns whether any part failed."""
    if arguments.export:
        exporting.check(arguments.export)
    options = {name: getattr(arguments, name) for name in ("hold_back", "jobs", "scheduler", "licence")}
    report = parts.mine_parts(arguments.dump, arguments.output, **options)
    for row in report.to_dict("records"):
        notes = {"held back": row["held_back"], "done before": row["resumed"]}
        remarks = "".join(f", {note}" for note, applies in notes.items() if applies)
        print(f"{row['part']}: {row['pairs']:,} pairs from {row['revisions']:,} revisions{remarks}")
    failed = report.dropna(subset="error")
    for error, pairs in zip(failed["error"], failed["pairs"], strict=True):
        output.complain(f"{error} The {pairs:,} pairs up to there are kept." if pairs else error)
    held = report["pairs"][report["held_back"]].sum()
    print(
        f"{report['pairs'].sum() - held:,} pairs for training and {held:,} held back, in {arguments.output}"
    )
    if arguments.export:
        count = exporting.export(parts.stream_training(arguments.output), arguments.export)
        print(f"{count:,} decontaminated pairs in {arguments.export}")
    return len(failed) > 0
