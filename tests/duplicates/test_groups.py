import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import duplicates
from shitlib.errors import ShitlibError
from shitlib.plots import duplicates as plots
from shitlib.sample import outlets

TITLE = "Biber setzen den neuen Sportplatz über Nacht unter Wasser"
WORDS = [f"wort{number}" for number in range(16)]


def table(*rows):
    """Rows of source, hours since Monday midnight, and headline."""
    frame = pd.DataFrame(rows, columns=["source", "published", "headline"])
    hours = pd.to_timedelta(frame["published"].astype(float), unit="h")
    return frame.assign(published=pd.Timestamp("2025-03-03", tz="Europe/Berlin") + hours)


def groups(frame, **options):
    return duplicates.group(frame, **options)["group"].factorize()[0].tolist()


def shifted(by):
    """Neighbours are similar (9 of 11 trigrams), titles two steps apart are not (8 of 12)."""
    return " ".join(WORDS[by : by + 12])


ROWS = st.lists(
    st.tuples(
        st.sampled_from(["a", "b", "c", None]),
        st.integers(0, 120),
        st.sampled_from([*map(shifted, range(4)), " ".join(WORDS[:10]), "Kurz", None]),
    ),
    max_size=20,
)


def test_the_window_parts_late_reprints():
    frame = table(("a", 0, TITLE), ("b", 48, f"Umwelt: {TITLE}"), ("c", 49, TITLE))
    assert groups(frame) == [0, 0, 1]
    assert groups(frame, window_days=3) == groups(frame, for_split=True) == [0, 0, 0]


def test_an_outlet_repeats_itself_only_within_one_german_day():
    assert groups(table(("a", 0.5, TITLE), ("a", 23.5, TITLE), ("a", 24.5, TITLE))) == [0, 0, 1]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (0, 2, 1)])
def test_a_chain_is_cut_in_any_order(order):
    frame = table(*((f"outlet{step}", hour, shifted(step)) for hour, step in enumerate(order)))
    found = dict(zip(order, groups(frame), strict=True))
    assert found[0] != found[2]
    assert found[1] in (found[0], found[2])
    assert groups(frame, for_split=True) == [0, 0, 0]


@given(ROWS)
def test_every_pair_within_a_group_passes_all_rules(rows):
    grouped = duplicates.group(table(*rows))
    verdicts = duplicates.verdicts(grouped)
    sizes = grouped["group"].value_counts()
    assert (verdicts["verdict"] == "grouped").sum() == (sizes * (sizes - 1) // 2).sum()


@given(ROWS)
def test_a_title_starts_a_group_only_if_no_earlier_one_fits(rows):
    rows = sorted(rows, key=lambda row: row[1])
    similar = {(left, right) for left, right, _ in duplicates.pairs([row[2] for row in rows]).to_numpy()}

    def fits(old, new):
        (one, then, _), (other, now, _) = rows[old], rows[new]
        return (old, new) in similar and now - then <= 48 and (one != other or then // 24 == now // 24)

    expected = []
    for new in range(len(rows)):
        fitting = [
            n for n in set(expected) if all(fits(old, new) for old, m in enumerate(expected) if m == n)
        ]
        expected.append(max(fitting, default=len(set(expected))))
    assert duplicates.group(table(*rows))["group"].tolist() == expected


@given(ROWS, st.integers(0, 120))
def test_adding_a_later_poll_equals_grouping_all(rows, cut):
    old, new = table(*(row for row in rows if row[1] < cut)), table(*(row for row in rows if row[1] >= cut))
    extended = duplicates.extend(duplicates.group(old), new)
    assert extended["group"].tolist() == duplicates.group(pd.concat([old, new]))["group"].tolist()


def test_a_poll_may_bring_an_earlier_row_and_changes_no_old_group():
    old = duplicates.group(table(("a", 100, "Etwas anderes"), ("a", 110, TITLE)))
    extended = duplicates.extend(old, table(("b", 90, TITLE), ("c", 10, TITLE)))
    assert extended["group"].tolist() == [0, 1, 1, 2]


def test_polls_of_sightings_can_be_added_one_by_one():
    seen = outlets.sightings()
    last = seen["fetched_at"].unique()[50:53]
    grouped = duplicates.group(seen[seen["fetched_at"] < last[0]])
    for time in last:
        grouped = duplicates.extend(grouped, seen[seen["fetched_at"] == time])
    assert grouped["group"].factorize()[0].tolist() == groups(seen[seen["fetched_at"] <= last[-1]])


def test_an_item_sighted_for_days_under_tracking_links_is_one():
    seen = table(("a", 60, TITLE), ("a", 1, TITLE), ("a", 30, TITLE)).rename(
        columns={"published": "fetched_at"}
    )
    seen["url"] = [f"https://a.example/biber{end}" for end in ("", "?utm_source=feed", "#top")]
    assert groups(seen) == [0, 0, 0]
    assert duplicates.first_sightings(seen).index.tolist() == [1]


def test_results_name_their_settings_and_others_cannot_extend_them(tmp_path):
    duplicates.group(table(("a", 0, TITLE)), 0.8).to_parquet(tmp_path / "grouped.parquet")
    stored = pd.read_parquet(tmp_path / "grouped.parquet")
    assert stored.attrs == {"duplicates": duplicates.version(0.8)}
    with pytest.raises(ShitlibError, match=r"threshold 0\.8"):
        duplicates.extend(stored, table(("b", 1, TITLE)))


def test_headlines_alone_are_enough_and_the_table_is_left_as_it_was():
    frame = pd.DataFrame({"headline": [TITLE, None, TITLE.upper(), None]}, index=[5, 5, 2, 2])
    grouped = duplicates.group(frame)
    assert grouped["group"].tolist() == [0, 1, 0, 2]
    assert grouped.drop(columns="group").equals(frame)
    assert (list(frame), frame.attrs) == (["headline"], {})


@pytest.mark.parametrize("for_split", [False, True])
def test_a_stock_phrase_forms_one_group_without_listing_its_pairs(for_split):
    titles = [f"{TITLE} Nummer{number}" for number in range(8000)]
    assert set(groups(pd.DataFrame({"headline": titles}), for_split=for_split)) == {0}


def test_teasers_confirm_a_reprint_and_an_agency_is_recorded():
    frame = table(("b", 3, TITLE), ("a", 1, TITLE), ("c", 4, TITLE), ("d", 6, TITLE), ("b", 7, TITLE))
    wire = "Der Verein weicht auf die Wiese hinter der Schule aus."
    frame["teaser"] = [f"(Reuters) {wire}", wire, "Enten schwimmen im Strafraum.", None, None]
    found = duplicates.reprints(duplicates.group(frame))
    assert found[["first", "follower", "hours"]].to_numpy().tolist() == [
        ["a", "b", 2],
        ["a", "c", 3],
        ["a", "d", 5],
    ]
    assert found["confirmed"].tolist() == [True, False, pd.NA]
    assert found["agency"].fillna("").tolist() == ["reuters", "", ""]


def test_agencies_are_whole_words():
    texts = ["Ort (dpa/lnw) - Text", "Ort (AP)", "Ap- und Sid-Fans im Stadtpark", None]
    assert duplicates.agencies(texts).fillna("").tolist() == ["dpa", "ap", "", ""]


def test_the_planted_reprints_are_found_and_nothing_else():
    planted = outlets.planted().set_index("url")
    seen = outlets.sightings().drop_duplicates("url", keep="last")
    seen = seen[seen["url"].isin(planted.index)].drop_duplicates(["source", "published", "url"])
    grouped = duplicates.group(seen).join(planted[["story", "role"]], on="url")
    originals = grouped[grouped["role"] == "original"].drop_duplicates("story").set_index("story")["group"]
    with_original = grouped["group"] == grouped["story"].map(originals)
    shares = with_original.groupby(grouped["role"]).mean().to_dict()
    # Two reprints that each add words of their own can be too far apart for one group.
    assert shares.pop("reprint") > 0.9
    assert shares == {"original": 1, "rerun": 0, "late": 0, "retelling": 0}
    assert grouped.groupby("group")["story"].nunique().max() == 1


def test_simhash_finds_equal_titles_and_misses_similar_ones():
    titles = duplicates.first_sightings(outlets.sightings())["headline"]
    compared = duplicates.simhash(titles, duplicates.pairs(titles))
    assert (compared["distance"][compared["jaccard"] == 1] == 0).all()
    assert 0 < compared["found"][compared["jaccard"] < 1].mean() < 1


def test_own_teasers_hide_a_reprint():
    frame = table(("a", 0, TITLE), ("b", 1, TITLE)).assign(teaser=[" ".join(WORDS[:8]), " ".join(WORDS[8:])])
    assert duplicates.thresholds(frame, [0.7])[["basis", "across"]].to_numpy().tolist() == [
        ["title", 1],
        ["title and teaser", 0],
    ]


def test_an_excerpt_keeps_the_latest_rows_and_thins_stock_titles():
    frame = table(("a", 0, "Zu alt"), *(("a", hour, TITLE) for hour in range(1, 6)), ("a", 6, "Neu"))
    assert duplicates.excerpt(frame, rows=6, per_family=2).index.tolist() == [4, 5, 6]


def test_an_empty_table_passes_through_everything():
    grouped = duplicates.group(duplicates.excerpt(pd.DataFrame({"headline": []})))
    verdicts, reprints = duplicates.verdicts(grouped), duplicates.reprints(grouped)
    assert verdicts.empty and reprints.empty
    figures = [
        plots.thresholds(duplicates.thresholds(grouped), 0.7),
        plots.simhash(duplicates.simhash([], verdicts)),
        plots.reprints(reprints),
    ]
    assert all(figure.axes for figure in figures)
