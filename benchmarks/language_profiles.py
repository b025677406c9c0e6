"""The methods of "Babylon" on real text, and a check of the tables that the post printed."""

import gzip

import pandas as pd
from measure import real_data

from shitlib.corpus import feeds
from shitlib.language import profiles, trials

FOLDER = real_data() / "language"


def books(code: str) -> list[str]:
    return [gzip.decompress(path.read_bytes()).decode() for path in sorted(FOLDER.glob(f"books/{code}_*.gz"))]


def check_published(fitted: dict[str, profiles.Profiles]) -> None:
    published = pd.read_csv(FOLDER / "published_profiles.csv", keep_default_na=False)
    rows = {}
    for (kind, code), own in published.groupby(["kind", "language"], sort=False):
        counts, total = own.set_index("token")["count"], own["published_total"].iloc[0]
        ours = fitted[f"{kind}s"].table[code].reindex(counts.index, fill_value=0)
        edges = counts.index.str.contains(profiles.BOUNDARY)
        rows[kind, code] = {
            "r": round(ours[~edges].corr(counts[~edges]), 4),
            "r with edges": round(ours.corr(counts), 4),
            "total": total,
            "missing from total": total - counts.sum(),
            "counted at edges": counts[edges].sum(),
            "capitals": counts[counts.index.str.isupper()].sum(),
            # A text without keywords, such as "Javadoc InetAddress", lies this far from the keyword profile.
            "length": round(((counts / total) ** 2).sum() ** 0.5, 4),
        }
    print(pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows)).to_string())


def labelled_texts() -> pd.DataFrame:
    short = pd.read_parquet(FOLDER / "short_texts.parquet").query("language in ('de', 'en')")
    tokens = pd.read_parquet(FOLDER / "denglisch_tokens.parquet")
    counts = pd.crosstab(tokens["sentence"], tokens["language"])[["de", "en"]]
    mixed = counts[(counts.min(axis=1) > 0) & (counts["de"] != counts["en"])]
    sentences = tokens.groupby("sentence")["text"].agg(" ".join)[mixed.index]
    denglisch = pd.DataFrame({"language": mixed.idxmax(axis=1), "kind": "Denglisch", "text": sentences})
    saved = [real_data() / "feeds" / name for name in ("golem_latin1.xml", "heise_atom.xml")]
    headlines = pd.concat(feeds.parse(path.read_bytes())["headline"] for path in saved).drop_duplicates()
    technical = pd.DataFrame({"language": "de", "kind": "technical", "text": headlines})
    return pd.concat([short, denglisch, technical], ignore_index=True)


if __name__ == "__main__":
    fitted = trials.fit_all({code: books(code) for code in ("de", "en")})
    check_published({own.method: own for own in fitted})
    print(trials.distance_table(fitted[:3], trials.examples("titles")["text"]).round(3).to_string())
    scores = trials.accuracy(fitted, labelled_texts(), by="kind")
    print(scores.groupby("kind")["n"].first().to_dict())
    print((100 * scores.pivot_table("right", "method", "kind", sort=False)).round(1).to_string())
