import re
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib import privacy
from shitlib.corpus.towns import is_town
from shitlib.privacy import invent, lexicon, shift


def rewritten(text, key=b"key", **lists):
    return privacy.pseudonymise(pd.DataFrame({"headline": [text]}), key, **lists).rows["headline"].item()


# Braces enclose what has to go; every other word has to stay.
@pytest.mark.parametrize(
    "marked",
    [
        "{Max} {M}. wird vermisst",
        "Mann aus dem {Main} gerettet",
        "Auto rollt in die {Spree}",
        "Herr {Yilmaz} und Frau {Koch} melden sich. Herrn {Baum} geht es gut.",
        "Die vermisste {Lena} ist wieder da. {Lenas} Mutter dankt.",
        "Vermisstensuche -{Baum}, {Peter}",
        "VERMISST: {ANNA-LENA} {SCHUSTER} AUS {KÖLN-KALK}",
        "Rückfragen an PHK {Meier}, Tel.: {0221/4710-555}, E-Mail: {k.meier@polizei.test}",
        "Polizei sucht {Peter} {Morgenstern} und {P}. {Koch}, sagt Kommissar {Brand}",
        "Wo ist {Rose}? {Malte} ist wieder da",
        "Polizeipräsident {Wolf} lobt Kommissarin {Fuchs}",
        "Gesucht wird {Ernst} {Vogel} aus {Lage}, {Vogel} trägt einen Hut",
        "Öffentlichkeitsfahndung nach {Oluwaseun} {Adeyemi-Kraft}",
        "Unfall in {Essen}, Brand in {Halle} und Einbruch in {Wetter (Ruhr)}",
        "Die {Kölnerin} parkte {K-AB 1234} an der {Aachener} Straße {12a}, {50667} {Köln}",
        "Hinweise unter {+49 (0)30 23125 000} oder 110, Kennzeichen {COE - XY 12}",
        "{Mülheim an der Ruhr}: Einbruch in der Straße Am {Hügel}",
        "Unfall am {Juri-Gagarin-Ring} in {Bad Oeynhausen}",
        "Ein Mann aus {Frankfurt/Main} fuhr nach {Knispelroda}",
        "Einbruch in {Ko\u0308ln} bei Herrn {Schu\u00adbert}",
        "Der Mann war nicht in der Lage, das Essen in der Halle zu bezahlen",
        "Wetter schlecht: Waren im Wert von 15000 Euro gestohlen",
        "Essen auf Herd vergessen - Küche geriet in Brand",
        "Frau Handtasche geraubt: Opel Astra auf Supermarktparkplatz gefunden",
        "Polizei in {Unterfranken} und {Nordhessen} hilft Niedersachsens Polizei in Südeuropa",
        "Gans an der Haltestelle {Walzenmühle}, an der Haltestelle Fahrgäste erschreckt",
        "Gans aus {Knispeda-Ost} in der {Goethestaße}, am {Halleschen} Tor und an der {Zwurpsburg}",
        "Gans läuft auf dem Plateau über die Bahntrasse nach {Reitzen-hain}",
        "Bei Rot über die Ampel gefahren",
        "Konzern sperrt Gehweg in Einbahnstraße gegen 14.05 Uhr",
    ],
)
def test_names_go_and_other_words_stay(marked):
    pieces = re.split("[{}]", marked)
    match = re.fullmatch("(.+?)".join(map(re.escape, pieces[::2])), rewritten("".join(pieces)))
    assert match
    for old, new in zip(pieces[1::2], match.groups(), strict=True):
        assert old not in new


def test_a_town_keeps_its_stand_in_through_its_forms():
    town, other, again, adjective = rewritten("Bonn, Ulm, BONN, Bonner").split(", ")
    assert (again, adjective) == (town.upper(), invent.demonym(town))
    assert other != town
    assert rewritten("Unfall in Bonn") == f"Unfall in {town}"
    assert rewritten("Bonn, Ulm", key=b"other") != f"{town}, {other}"


def test_stand_ins_fit_the_grammar():
    assert re.fullmatch(
        r"Unfall in der \w+straße am \w+weg", rewritten("Unfall in der Goethestraße am Amselweg")
    )
    assert re.fullmatch(r"Raub im \w+park", rewritten("Raub im Wedding"))
    assert rewritten("Die kleine Lena lacht").split()[2] in invent.FEMALE.split()
    assert rewritten("Der kleine Jürgen lacht").split()[2] in invent.MALE.split()


def test_ages_move_together():
    text = rewritten("34-Jähriger (34), 34 Jahre alt, im Alter von 34 und 34 Jahren")
    (age,) = set(map(int, re.findall(r"\d+", text)))
    assert 0 < abs(age - 34) <= 2
    assert shift.age("Vierjähriger", 2) == "Sechsjähriger"
    assert shift.age("2-jährig", -2) == "4-jährig"


@given(st.dates(datetime(2001, 1, 1).date(), datetime(2060, 1, 1).date()), st.sampled_from(shift.DAYS))
def test_dates_move_by_whole_weeks(day, days):
    for layout in ("%d.%m.%Y", "%d.%m.%y", "%Y-%m-%d"):
        assert (datetime.strptime(shift.day(day.strftime(layout), days), layout).date() - day).days == days


def test_dates_in_words_move():
    assert shift.day("28. Dezember 2019", 7) == "4. Januar 2020"
    assert shift.day(". März 2019", 7) == ". März 2019"
    assert "3. Mai" not in rewritten("Am 3. Mai 2019 brannte es")


@pytest.mark.parametrize(
    "text", ["Der Angeklagte K. schwieg", "Frau Tisch wird gesucht", "Die vermissteLena"]
)
def test_a_row_in_doubt_is_rejected(text):
    outcome = privacy.pseudonymise(pd.DataFrame({"headline": [text, "Auto brennt"]}))
    assert outcome.rejected["reason"].to_dict() == {0: "may still name a person"}
    assert outcome.rows.index.tolist() == [1]


def test_users_extend_the_lists(tmp_path):
    text = "Löffel besucht die Alte Mühle in Köln"
    (tmp_path / "persons.txt").write_text("# ours\nLöffel\n", encoding="cp1252")
    new = rewritten(text, persons=tmp_path / "persons.txt", places=["alte mühle"], keep=["Köln"])
    assert "Löffel besucht die Alte Mühle" in rewritten(text)
    assert re.fullmatch(r"\w+ besucht die \w+ in Köln", new)
    assert "Löffel" not in new
    towns = "Bonn, Ulm, Köln, Jena, Gera, Erfurt, Weimar, Mainz, Kassel, Fulda, Trier, Passau, Celle, Soest"
    assert "Quietschingen" in rewritten(towns, invented=["Quietschingen"])


def test_real_names_spares_invented_ones():
    text = "Herr Yilmaz und Lena K. aus Köln-Kalk trafen Bonner in der Goethestraße, Tel. 030 23125 000"
    assert privacy.real_names([text, None, "Auto brennt"]) == [
        ["Yilmaz", "Lena", "K", "Köln-Kalk", "Bonner", "Goethestraße", "030 23125 000"],
        [],
        [],
    ]
    assert not any(privacy.real_names([rewritten(text, key=bytes([key])) for key in range(20)]))
    assert privacy.real_names(["Unfall in Quietschingen"]) == [["Quietschingen"]]
    assert privacy.real_names(["Unfall in Quietschingen"], invented=["Quietschingen"]) == [[]]


def test_no_invented_name_is_real():
    names = [*invent.MALE.split(), *invent.FEMALE.split(), *invent.surnames()]
    towns = [town for style in invent.towns().values() for town in style]
    assert not [name for name in names if lexicon.load().tags.get(name.casefold(), set()) & {"first", "last"}]
    assert not any(is_town(towns))
    assert is_town(["köln", "München", "Bad Salzuflen", "Auto"]) == [True, True, True, False]


PIECES = "Herr Frau Lena Köln in Straße Am Bad St. März 3 14 31.04. 0221 K jährige"
PIECES += " - . , ( ) / : @ \u00ad \0 \n ß İ"


@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " "]) | st.text(max_size=3), max_size=25))
def test_any_text_gives_orderly_spans(pieces):
    text = "".join(pieces)
    bounds = [bound for span in privacy.spans([text])[0] for bound in (span.start, span.end)]
    assert [0, *bounds, len(text)] == sorted([0, *bounds, len(text)])
    outcome = privacy.pseudonymise(pd.DataFrame({"headline": [text]}))
    assert len(outcome.rows) + len(outcome.rejected) == 1


@pytest.mark.parametrize("unit", ["a", "0 ", "A-", "a.", "a@", "Köln ", "Tel. 0", "www.", "Max M. "])
def test_a_huge_cell_ends(unit):
    assert rewritten(unit * (200_000 // len(unit)) + " Unfall in Bonn").count("Bonn") == 0


def test_every_town_of_north_rhine_westphalia_goes(real_data):
    names = pd.read_csv(real_data / "privacy" / "nrw_municipalities.csv")["name"]
    rows = privacy.pseudonymise(pd.DataFrame({"headline": "Unfall in " + names}), b"key").rows
    towns = {town for style in invent.towns().values() for town in style}
    assert rows["headline"].str.removeprefix("Unfall in ").isin(towns).sum() == 396


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Südstadt: Gans stoppt Bus", "Südstadt"),
        ("Oberrad: Gans stoppt Bus", "Oberrad"),
        ("Riederwald: Gans stoppt Bus", "Riederwald"),
        ("Gans auf dem Gehweg des Kurfürstendamms", "Kurfürstendamm"),
        ("Eine Zeilsheimerin fing die Gans", "Zeilsheim"),
        ("Kassel-A7: Gans stoppt Bus", "Kassel"),
        ("Bad Soden-Neuenhain: Gans stoppt Bus", "Neuenhain"),
    ],
)
def test_districts_and_streets_that_read_like_ordinary_compounds_go(text, name):
    (headline,) = privacy.pseudonymise(pd.DataFrame({"headline": [text]}), key="k").rows["headline"]
    assert name not in headline
    assert "Gans" in headline
