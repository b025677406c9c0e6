from datetime import date

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shitlib.errors import ShitlibError
from shitlib.study import Study, settings


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("research", "false", False),
        ("coverage", "0.9995", 0.9995),
        ("cutoff", "None", None),
        ("language", "DE", "de"),
        ("start", 110, "110"),
        ("since", "1.3.2024", date(2024, 3, 1)),
        ("until", 2024, date(2024, 12, 31)),
        ("source", "polizei-nrw, polizei-berlin,polizei-nrw", ["polizei-nrw", "polizei-berlin"]),
        ("source", "http://a.test/1,2.xml,http://b.test/", ["http://a.test/1,2.xml", "http://b.test/"]),
        ("source", "polizei-nrw,http://b.test/", ["polizei-nrw", "http://b.test/"]),
    ],
)
def test_values_as_users_type_them(name, typed, meant):
    assert settings.check({name: typed}) == {name: meant}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"covrage": 0.9}, "did you mean 'coverage'"),
        ({"coverage": 99.9}, "coverage cannot be 99.9"),
        ({"minutes": "nan"}, "minutes cannot be"),
        ({"steps": 0}, "steps cannot be 0"),
        ({"since": "soon"}, "since cannot be"),
        ({"since": "2025", "until": "2024"}, "lies past until"),
    ],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(ShitlibError, match=message):
        settings.check(values)


def test_a_comma_in_a_file_name_separates_nothing(tmp_path):
    (tmp_path / "a, b.csv").touch()
    assert settings.check({"corpus": "a, b.csv"}, tmp_path)["corpus"] == [tmp_path / "a, b.csv"]
    assert settings.check({"corpus": "a, c"}, tmp_path)["corpus"] == [tmp_path / "a", tmp_path / "c"]


def test_remembering_keeps_comments_and_lifts_the_rival_bound(tmp_path):
    study = Study(tmp_path)
    study.settings_file.write_text("\ufeff# mine\r\nsteps = 20\r\nseed = 3 # lucky\r\n")
    settings.remember(study, settings.check({"minutes": "2"}))
    now = settings.load(study)
    assert (now.minutes, now.steps, now.seed) == (2, None, 3)
    assert "# lucky" in study.settings_file.read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [("sed = 1", r"'sed' in .*study.toml"), ("seed = ", "not valid TOML"), ("format = 2", "newer")],
)
def test_a_bad_study_file_is_named(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(ShitlibError, match=message):
        settings.load(Study(tmp_path))


@hypothesis.settings(max_examples=25)
@given(about=st.text(st.characters(codec="utf-8")).filter(lambda text: text.lower() != "none"))
def test_any_text_survives_study_toml(tmp_path_factory, about):
    study = Study(tmp_path_factory.mktemp("study"))
    settings.remember(study, {"about": about})
    assert settings.load(study).about == about


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_settings_saved_by_any_editor_are_read(tmp_path, encoding):
    study = Study(tmp_path)
    study.settings_file.write_bytes('start = "Gänse"\r\n'.encode(encoding))
    assert settings.load(study).start == "Gänse"
