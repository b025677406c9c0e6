"""The examples in README.md and docs/library.md, run in the order and the words in which they stand there.

Only this is swapped: a loopback site for any real one, a tiny encoder for the download, and a short training
for a long one. JupyterLab is left to test_lab.py. A new example may need a file in `users_folder`.
"""

import io
import re
import shlex
import sys
from pathlib import Path

import pytest
import tomlkit

from shitlib import collect, sample
from shitlib.cli.arguments import parser
from shitlib.sample import archive
from shitlib.study import layout, records

ROOT = Path(__file__).parents[2]
ROWS = 600


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(re.split(r" [|>&]", line)[0], comments=True))]


@pytest.fixture
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample.releases(ROWS, seed=1).drop(columns=["id", "may_train"]).to_csv("headlines.csv", index=False)
    Path("post.txt").write_text("Mein Fahrrad ist in der Nacht aus dem Keller verschwunden.", "utf-8")


@pytest.fixture
def on_loopback(users_folder):
    """Rewrites a word of a command so that it names no real site."""
    releases = sample.releases(6 * ROWS, seed=2)
    with archive.Archive(releases) as site:
        source = site.source(name="stand-in").model_dump(
            mode="json", exclude_defaults=True, exclude_none=True
        )
        Path("stand-in.toml").write_text(tomlkit.dumps({**source, "format": 1}), "utf-8")
        yield (
            lambda word: (
                "stand-in.toml" if word in collect.built_in() else re.sub(r"^\w+://[^/]+", site.url, word)
            )
        )


def test_the_commands_of_the_readme(sample_study, on_loopback, no_kernels, shitlib, monkeypatch):
    started = []
    monkeypatch.setattr("os.execve", lambda program, command, variables: started.extend(command))
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n" * 9))
    examples = [words for words in commands("README.md") if words != ["./run", "pytest"]]
    assert examples[0] == ["./run", "shitlib", "run"] and len(examples) > 5
    for words in examples:
        assert words[:2] == ["./run", "shitlib"], f"This test cannot run {words} yet."
        arguments = [on_loopback(word) for word in words[2:]]
        asked = parser().parse_args(arguments)
        named = [*(getattr(asked, "source", None) or []), *filter(None, [getattr(asked, "url", None)])]
        assert all(re.match(r"stand-in\.toml$|http://127\.0\.0\.1:", name) for name in named)
        if arguments[0] == "run" and (asked.corpus or asked.source):
            arguments += ["--minutes", "none", "-p", "steps", "20"]
        printed, study = shitlib(*arguments), layout.latest()
        match arguments[0]:
            case "run":
                assert "machine" in printed.lower() or "--verify" in arguments
                assert all((study.folder / name).exists() for name in ("report.html", "generated.csv"))
                assert records.results(study)["03_clean"]["sample"] == (study == sample_study)
            case "generate":
                assert "Machine-made" in printed
            case "lab":
                assert f"--ServerApp.root_dir={study.folder}" in started
            case "purge":
                assert not study.private_files() and study.model.exists()
            case _:
                assert printed


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_the_commands_of_the_manual_are_well_formed(page):
    for words in commands(page):
        if words[:2] == ["./run", "shitlib"] or words[0] == "shitlib":
            parser().parse_args(words[words.index("shitlib") + 1 :])


@pytest.fixture
def tiny_encoder(tmp_path, monkeypatch):
    import transformers

    folder, vocabulary = tmp_path / "encoder", {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "[MASK]": 4}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    transformers.BertModel(transformers.BertConfig(vocab_size=5, **sizes)).save_pretrained(folder)
    monkeypatch.setattr("shitlib.embeddings.vectors.MODEL", str(folder))


def test_the_python_of_the_readme_and_the_reference(users_folder, tiny_encoder):
    examples = "\n".join([*blocks("README.md", "python"), *blocks("docs/library.md", "python")])
    assert "://" not in examples and not [name for name in collect.built_in() if name in examples]
    exec(compile(examples, "the examples", "exec"), {})
    tables = re.findall(r"^\| (.*?) \|", (ROOT / "docs/library.md").read_text("utf-8"), re.M)
    listed = set(re.findall(r"`([\w.]+\()", " ".join(tables)))
    assert len(listed) > 25 and not [call for call in listed if call not in examples]
