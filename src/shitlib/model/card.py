"""The page that goes beside the weights: what the model is, whom to credit, and what it may give away."""

from collections.abc import Sequence

from shitlib.model.shitifier import NOTICE, Shitifier

FILE = "MODEL_CARD.md"
LIMITS = (
    "The guard drops copies, near copies and the real names that its lists and rules know. It misses some "
    "names, so read a headline before you publish it.",
    "The guard acts when shitlib generates. Other code can sample the weights and counts without it.",
    "The guard's hashes hold no text, but they confirm a guess: whoever has the model can test whether a "
    "wording was in the pseudonymised corpus, and with patience rebuild one.",
    "A rare event can identify someone without any name. Pseudonymising does not hide events.",
)


def card(model: Shitifier, credits: Sequence[str], bits_per_char: float, invented: bool) -> str:
    """Markdown. The credits stand in a code block, so that they stay text."""
    plan, facts = model.plan, model.facts
    origin = "invented sample rows, for practice" if invented else "pseudonymised rows"
    tuned = f" It was then fine-tuned on {count:,} titles." if (count := facts.get("fine_tuned_on")) else ""
    parts = [
        "# A Shitifier",
        f'It writes German headlines. Label each one you pass on: "{NOTICE}"',
        f"A transformer of {plan.layers} layers and width {plan.width}, mixed with n-gram counts and trained "
        f"from scratch on {facts['rows']:,} {origin}. It then needed {bits_per_char:.2f} bits per character "
        f"on held-out headlines.{tuned}",
        "## Using it",
        "    shitlib generate --model FOLDER -n 5",
        "It needs nothing but this folder, and loading it runs no code. It is for play and study: what it "
        "writes never happened, and must not pass for news or be tied to a real person.",
        "## Credit and terms",
        "\n".join(f"    {' '.join(credit.split())}" for credit in credits) or "None were recorded.",
        "## What the guard cannot hide",
        "\n".join(f"- {limit}" for limit in LIMITS),
    ]
    return "\n\n".join(parts) + "\n"
