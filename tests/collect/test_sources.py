from datetime import date

import pytest

from shitlib import collect
from shitlib.errors import ShitlibError
from shitlib.plots.collect import harvest
from shitlib.sample.archive import POLICIES, Reply, Server, markup

pytestmark = pytest.mark.filterwarnings("ignore:.*was not asked")

HEAD = 'url = "https://zeitung.example/archiv"\n[selectors]\n'


@pytest.fixture
def read(tmp_path):
    """The rows of one saved page, by a source file with these selectors."""

    def rows(page, **selectors):
        (tmp_path / "saved").mkdir(exist_ok=True)
        (tmp_path / "saved/1.html").write_bytes(page.encode() if isinstance(page, str) else page)
        lines = "".join(f"{name} = '{selector}'\n" for name, selector in selectors.items())
        (tmp_path / "s.toml").write_text(HEAD + lines, encoding="utf-8")
        return collect.scrape(tmp_path / "s.toml", tmp_path / "raw", from_folder=tmp_path / "saved")

    return rows


def test_rows_wrapped_in_a_link(read):
    page = """<article><a href="esel"><div class="zeit">
      <time datetime="2024-05-06T07:08:09">7:08 Uhr</time></div>
      <div class="inhalt"><span class="kategorie">Tiere</span> <span class="dachzeile">Stau</span>
      <span class="ueberschrift">Esel im
         Kreisverkehr</span></div></a></article><article>Anzeige</article>"""
    fields = {"headline": ".ueberschrift", "teaser": ".dachzeile", "category": ".kategorie"}
    (row,) = read(page, row="article", url="a@href", published="time@datetime", **fields).itertuples()
    assert (row.headline, row.teaser, row.category) == ("Esel im Kreisverkehr", "Stau", "Tiere")
    assert (row.url, str(row.published)) == ("https://zeitung.example/esel", "2024-05-06 07:08:09+02:00")
    assert not row.may_train


def test_rows_without_links_and_with_badges(read):
    row = """<div class="breaking-news"><div class="content">Eilmeldung</div></div><div class="row-wrapper">
      <div class="fields-wrapper"><div class="kategorie">Tiere</div><H2 class="title">{}</H2>
      <div class="date-time"><time>06. Mai 2024 | 07:08</time> Uhr</div>
      <div class="teaser">Dorf<br /><br />I&#8209;a &amp; <b>so</b>
      <script>x()</script><i>mehr</i></div></div></div>"""
    page = row.format("Esel") + row.format("Muli")
    table = read(
        page, row=".row-wrapper", headline="h2", teaser=".teaser", published=".date-time", ignore="i"
    )
    assert sorted(table["headline"]) == ["Esel", "Muli"]
    assert table["teaser"][0] == "Dorf\nI\u2011a & so" and table["published"][0].hour == 7


def test_a_declared_charset_and_date_format(read):
    page = '<meta charset="iso-8859-15"><p><b>5 € für Esel</b><i>05/06/24</i></p>'.encode("iso-8859-15")
    table = read(page, row="p", headline="b", published="i", date_format="%m/%d/%y")
    assert (table["headline"][0], table["published"][0].date()) == ("5 € für Esel", date(2024, 5, 6))


def test_a_saved_page_that_does_not_fit_is_named(read):
    with pytest.raises(ShitlibError, match=r"row selector.*1\.html"):
        read("<p>Wartung</p>", row="article", headline="h2")
    with pytest.raises(collect.Refused, match="noai"):
        read('<meta name="robots" content="noai"><p><b>Esel</b></p>', row="p", headline="b")


def test_saved_pages_may_be_trained_on_if_their_site_agrees(site, source, releases, tmp_path):
    (tmp_path / "a.html").write_text(markup.page(releases[:7].to_dict("records")), encoding="utf-8")
    assert collect.scrape(source(), tmp_path, from_folder=tmp_path)["may_train"].tolist() == [True] * 7
    site.policy = POLICIES["TDMRep header"]
    with pytest.raises(collect.Refused):
        collect.scrape(source(), tmp_path, from_folder=tmp_path)


@pytest.mark.parametrize(
    ("name", "count", "row", "headline", "url", "published"),
    [
        (
            "tagesschau-archiv-2022-03-01",
            20,
            "li.teaser-xs",
            ".teaser-xs__headline",
            "a.teaser-xs__link",
            ".teaser-xs__date",
        ),
        (
            "tagesschau-archiv-2023-09-14",
            55,
            "div.teaser-right",
            ".teaser-right__headline",
            "a",
            ".teaser-right__date",
        ),
        ("presseportal-heilbronn-2026-trimmed", 5, "article.news", "h3", "h3 a", "div.date"),
        ("donaukurier-aichach-2025-08", None, "article", "a@aria-label", "a", None),
    ],
)
def test_real_listings(read, real_data, name, count, row, headline, url, published):
    page = (real_data / f"web/listings/{name}.html").read_bytes()
    table = read(
        page, row=row, headline=headline, url=f"{url}@href", **{"published": published} if count else {}
    )
    assert len(table) == count if count else 25 < len(table) < 51
    assert table["url"].is_unique and table["published"].notna().all() == bool(count)
    assert table["headline"].str.contains("[äöü]").any() and not table["headline"].str.contains("Ã").any()


def test_polizei_berlin(tmp_path):
    def answer(request):
        number = {"/2024/": 1, "/2024/?page_at_1_0=2": 2}.get(request.path)
        row = (
            f'<li><div class="cell date">0{number}.02.2024 09:30 Uhr</div><div class="cell text">'
            f'<a href="/{number}.php">Fuchs {number}</a><span class="category">Mitte</span></div></li>'
        )
        return Reply(f'<html><ul class="list--tablelist">{row if number else ""}</ul></html>'.encode())

    with Server(answer) as server:
        moved = collect.load("polizei-berlin").model_copy(update={"url": server.url + "/{first:%Y}/"})
        table = collect.scrape(moved, tmp_path, since=2023)
    assert table[["headline", "place"]].to_numpy().tolist() == [["Fuchs 1", "Mitte"], ["Fuchs 2", "Mitte"]]


def test_the_credit_names_the_years():
    (credit,) = collect.credits([collect.load("polizei-nrw")], date(2019, 5, 1), date(2021, 1, 1))
    assert "Credit: 2019–2021, IM NRW. Terms: Press releases" in credit


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_source_files_as_windows_saves_them(tmp_path, encoding):
    text = collect.built_in()["polizei-nrw"].read_text(encoding="utf-8").replace("2015-10-01", '"1.10.2015"')
    text = text.replace('size = "month"', 'size =\xa0"Month"').replace("format = 1", 'format = "1"')
    (tmp_path / "polizei-nrw.toml").write_text(text, encoding=encoding, newline="\r\n")
    assert collect.load(tmp_path / "polizei-nrw.toml") == collect.load("polizei-nrw")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("url = ", "no source file in TOML"),
        ("", "url is missing"),
        ('url = "zeitung"', "no web address"),
        (HEAD + 'row = "li"\nheadlin = "a"', "selectors.headlin is no known key"),
        (HEAD + 'row = "li["\nheadline = "a"', "no CSS selector"),
        ('url = "https://zeitung.example/{year}"', "placeholders"),
        ('url = "https://zeitung.example/{first}"', "need each other"),
        ("format = 2", "newer shitlib"),
    ],
)
def test_bad_source_files(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(ShitlibError, match=message):
        collect.load(tmp_path / "s.toml")


def test_bad_names_and_periods(source, tmp_path):
    with pytest.raises(ShitlibError, match="polizei-berlin, polizei-nrw"):
        collect.scrape("polizei-nwr", tmp_path)
    with pytest.raises(ShitlibError, match="no date"):
        collect.scrape(source(), tmp_path, since="gestern")
    with pytest.raises(ShitlibError, match="lies after"):
        collect.scrape(source(), tmp_path, since="2024-02-01", until="2023")


def test_a_sound_preview_takes_two_pages(site, source, listed):
    result = collect.preview(source(monthly=True))
    assert result.ok and "Müder Esel" in str(result) and len(listed()) == 2
    assert collect.preview(site.feed()).ok


@pytest.mark.parametrize(
    ("changes", "subject"),
    [
        ({"selectors": {"teaser": ".fehlt"}}, "teaser"),
        ({"selectors": {"headline": ".field-category"}}, "headline"),
        ({"selectors": {"published": "h2"}}, "page"),
        ({"selectors": {"row": ".fehlt"}}, "page"),
        ({"paging": {"next": "a.fehlt"}}, "paging"),
        ({"paging": {"parameter": "seite"}}, "paging"),
        ({"paging": {}}, "paging"),
    ],
)
def test_a_preview_says_what_to_mend(source, changes, subject):
    result = collect.preview(source(**changes))
    assert not result.ok and f"MEND  {subject}" in str(result)


def test_the_figure_counts_every_row(source, tmp_path):
    table = collect.scrape(source(), tmp_path)
    assert harvest(table).axes[0].patches[0].get_data().values.sum() == 60
    assert not harvest(table.assign(published=table["published"].shift(99))).axes[0].patches
