"""`shitlib lab` in headless Chromium: it opens on the start notebook, and the widgets respond.

Each step waits for a state and never for a time, so a busy machine only makes the test slower.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from shitlib.model import NOTICE
from shitlib.study import settings

PATIENCE_SECONDS = 240
CHROMIUM = os.environ.get("SHITLIB_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
# Neither the browser nor the server may turn to any other machine.
LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
SERVER = {
    "ServerApp": {"ip": "127.0.0.1", "jpserver_extensions": {"jupyter_lsp": False}},
    "LabApp": {
        "expose_app_in_browser": True,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
}
PREFERENCES = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "docmanager-extension/plugin": {"autosave": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
OPEN = "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }"
READY = """path => {
    const session = window.jupyterapp?.shell.currentWidget?.sessionContext
    return session?.path === path && session.kernelDisplayStatus === 'idle'
}"""
RUN_ALL = """async seconds => Promise.race([
    jupyterapp.commands.execute('notebook:run-all-cells'),
    new Promise((_, fail) => setTimeout(fail, 1000 * seconds, 'The cells did not finish.')),
])"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="neither PATH nor SHITLIB_CHROMIUM has a Chromium")


def jupyter_of_its_own(folder):
    """The variables that keep the user's own Jupyter settings out of the test, and the test out of them."""
    files = {"jupyter_server_config.json": SERVER}
    files |= {f"@jupyterlab/{plugin}.jupyterlab-settings": values for plugin, values in PREFERENCES.items()}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    jupyter = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_SETTINGS_DIR"]
    return dict.fromkeys([*jupyter, "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"], str(folder))


@pytest.fixture
def address(sample_study, tmp_path):
    """Starts the command, and yields what it asks the user's browser to open."""
    variables = os.environ | jupyter_of_its_own(tmp_path / "jupyter") | {"BROWSER": "echo open %s"}
    command = [sys.executable, "-m", "shitlib", "lab"]
    with subprocess.Popen(command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(line for line in server.stdout if line.startswith("open ")).split()[1]
        finally:
            if server.poll() is None:
                for kernel in psutil.Process(server.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        kernel.kill()
                server.kill()


@pytest.fixture
def page():
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=LOOPBACK_ONLY)
        page = browser.new_page(viewport={"width": 1200, "height": 900})
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        yield page
        browser.close()


def run_all(page, name):
    page.evaluate(OPEN, f"notebooks/{name}.ipynb")
    page.wait_for_function(READY, arg=f"notebooks/{name}.ipynb", polling=200)
    page.evaluate(RUN_ALL, PATIENCE_SECONDS)
    notebook = page.locator(f"[id='{page.evaluate('jupyterapp.shell.currentWidget.id')}']")
    assert notebook.locator("[data-mime-type='application/vnd.jupyter.error']").all_inner_texts() == []
    return notebook


def test_lab_opens_on_the_start_notebook_and_its_widgets_respond(page, address, sample_study):
    page.goto(address, wait_until="commit")
    expect(page.locator(".jp-NotebookPanel h1").first).to_contain_text("Start here")
    page.wait_for_function(READY, arg="notebooks/00_start_here.ipynb", polling=200)

    notebook = run_all(page, "11_generate")
    notebook.get_by_label("Starts with").fill("Dieb")
    notebook.get_by_role("button", name="Write headlines").click()
    written = notebook.locator(".widget-html-content")
    expect(written).to_contain_text(NOTICE)
    assert {line[:4] for line in written.locator("li").all_inner_texts()} == {"Dieb"}

    notebook = run_all(page, "07_characters")
    effect = notebook.locator(".widget-html-content")
    before = effect.filter(has_text="Cut-off").inner_text()
    notebook.locator(".noUi-handle").press("Home")
    expect(notebook.locator(".widget-readout")).to_have_text("90%")
    expect(effect).not_to_have_text(before, use_inner_text=True)
    notebook.get_by_role("button", name="Save to the study").click()
    expect(effect).to_contain_text("Saved.")
    assert settings.load(sample_study).coverage == 0.9
