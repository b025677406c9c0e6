"""Speed of the noise generator beside nlpaug (pip install nlpaug), and its mix beside real errors.

python benchmarks/noise.py
"""

import itertools
from importlib.util import find_spec

from measure import peak_megabytes, real_data, seconds

from shitlib import corrections
from shitlib.corrections import confusions
from shitlib.corrections.noise import Noise


def main() -> None:
    data = real_data() / "corrections"
    real = corrections.read_pairs(data / "falko-merlin/fm-train-rebuilt.src")
    stream = corrections.stream_sentences(data / "clean/dewiki-sentences.tsv.xz")
    clean = list(itertools.islice((s for frame in stream for s in frame["sentence"]), 100_000))
    counted = confusions.count(real)
    words = sum(sentence.count(" ") + 1 for sentence in clean) / len(clean)
    print(f"{len(counted):,} confusions; {words:.1f} words a sentence")

    noise = Noise(counted)
    for size in (1_000, len(clean)):
        print(f"{size:,} sentences: {size / seconds(lambda n=size: noise.pairs(clean[:n]), 2):,.0f} a second")
    print(f"peak memory: {peak_megabytes():,.0f} MB")
    if find_spec("nlpaug"):
        from nlpaug.augmenter.char import KeyboardAug

        peer = KeyboardAug(lang="de", aug_word_p=0.1, aug_char_max=1)
        print(
            f"nlpaug, keyboard slips only: {2000 / seconds(lambda: peer.augment(clean[:2000])):,.0f} a second"
        )

    some = clean[::20]
    print((100 * confusions.mix(real=real, noise=noise.pairs(some), rules=Noise().pairs(some))).round(1))


if __name__ == "__main__":
    main()
