"""A chain of tiny stand-in notebooks, in a folder of its own."""

import nbformat
import pandas as pd
import pytest

from shitlib.cli import main
from shitlib.study import layout, notebooks, records

CELLS = {
    "03_clean": [
        "rows = step.inputs()",
        "banned = step.word_list('blacklist.txt', '# none').read_text().splitlines()",
        "step.save(rows[~rows['headline'].isin(banned)])",
    ],
    "06_pseudonymise": [
        "rows, _ = step.rows(), step.key",
        "invented = rows['headline'].str.replace(r'Quendolin \\w+', 'Jemand', regex=True)",
        "step.save(rows.assign(id='p' + rows['id'], headline=invented))",
    ],
    "10_train": [
        "step.model.mkdir(exist_ok=True)",
        "(step.model / 'weights.txt').write_text(f'{len(step.rows())} {step.settings.steps}')",
    ],
    "11_generate": [
        "learnt = (step.model / 'weights.txt').read_text()",
        "step.note(headlines=[f'Gelernt: {learnt}'] * step.settings.n, notice='Machine-made.')",
    ],
}


def write_notebook(folder, name, cells):
    code = nbformat.v4.new_code_cell
    begin = f"from shitlib import study\nstep = study.begin({name!r}, study_folder, seed=seed)"
    parameters = code("study_folder = None\nseed = None", metadata={"tags": ["parameters"]})
    notebook = nbformat.v4.new_notebook(cells=[parameters, *map(code, [begin, *cells, "step.finish()"])])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebooks.save(folder / f"{name}.ipynb", notebook)
    return folder / f"{name}.ipynb"


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Adds a notebook to the chain, which starts empty. The working folder is an empty one."""
    monkeypatch.setattr(layout, "TEMPLATES", tmp_path / "templates")
    (tmp_path / "a {user's} folder").mkdir()
    monkeypatch.chdir(tmp_path / "a {user's} folder")
    return lambda name, *cells: write_notebook(layout.TEMPLATES, name, cells or CELLS[name])


@pytest.fixture
def headlines(stand_in):
    path = layout.data_folder().parent / "police.txt"
    path.write_text("Quendolin Zwirbelhuber vermisst\nDieb schläft am Tatort ein\nKuh auf der Autobahn\n")
    return path


@pytest.fixture
def no_kernels(monkeypatch):
    """Executes notebooks in this process: a kernel for each step would take seconds."""

    def execute(study, step, notebook, progress=None):
        variables = {records.NOTEBOOK_VARIABLE: notebooks.fingerprint(notebook)}
        with notebooks.environment(**variables, SHITLIB_STUDY=str(study.folder)):
            code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
            exec(code, {"display": repr})

    monkeypatch.setattr(notebooks, "execute", execute)
    # This process holds modules that no notebook asked for.
    monkeypatch.setattr(records, "loaded_code", dict)
    yield
    pd.reset_option("^display")


@pytest.fixture
def chain(stand_in, headlines, no_kernels):
    for name in CELLS:
        stand_in(name)


@pytest.fixture
def shitlib(capsys):
    """Runs the command line, checks its exit status, and returns all it printed."""

    def call(*arguments, status=0):
        capsys.readouterr()
        returned = main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert returned == status, printed
        return printed

    return call


@pytest.fixture
def contents():
    return lambda folder: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
