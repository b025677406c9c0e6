"""A form for asking a model, for notebooks."""

import html
import warnings

import ipywidgets as widgets

from shitlib.errors import ShitlibError
from shitlib.model.shitifier import NOTICE, TEMPERATURE, TOP_P, Shitifier


def playground(model: Shitifier) -> widgets.VBox:
    fields = {
        "start": widgets.Text(description="Starts with"),
        "containing": widgets.Text(description="Contains"),
        "about": widgets.Textarea(description="About", placeholder="A teaser, or a whole blog post"),
        "category": widgets.Dropdown(description="Category", options=["", *model.categories]),
        "temperature": widgets.FloatSlider(
            TEMPERATURE, description="Temperature", min=0.1, max=1.5, step=0.05
        ),
        "top_p": widgets.FloatSlider(TOP_P, description="Top-p", min=0.1, max=1.0, step=0.05),
    }
    button, result = widgets.Button(description="Write headlines", button_style="primary"), widgets.HTML()

    def write(_: object) -> None:
        asked = {name: field.value for name, field in fields.items() if field.value}
        with warnings.catch_warnings(record=True) as remarks:
            warnings.simplefilter("always", UserWarning)
            try:
                headlines = model.generate(10, **asked)["headline"].tolist()
                notes = [NOTICE, *(str(remark.message) for remark in remarks)]
            except ShitlibError as error:
                headlines, notes = [], [str(error)]
        items = "".join(f"<li>{html.escape(line)}</li>" for line in headlines)
        result.value = f"<ul>{items}</ul><p><em>{html.escape(' '.join(notes))}</em></p>"

    button.on_click(write)
    return widgets.VBox([*fields.values(), button, result])
