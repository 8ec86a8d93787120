"""Drives the pages without a browser, so no JavaScript runs."""

import json
import re
from html import unescape

from streamlit.testing.v1 import AppTest, local_script_runner

from pages.ui.visitors import VISITS

from ..support import ROOT

METHOD_PAGES = [
    "pac",
    "p_values",
    "best_subsets",
    "lasso",
    "stability_selection",
    "lars",
    "pcr",
    "decision_tree",
]
TAB_KEYS = {
    "p_values": "tabs-backward",
    "decision_tree": "tabs-tree",
    **{page: f"{page}-tabs" for page in ("data", "compare", "stability", "predict")},
}

# Streamlit would look at a running page every millisecond, and take the interpreter's lock from it each time.
local_script_runner.require_widgets_deltas = lambda runner, timeout: runner.join()


class Visitor:
    def __init__(self, page="data", **link):
        self.app = AppTest.from_file(str(ROOT / "pages" / "shell.py"))
        if page != "data":  # a page can be switched to only after a run, which must not use up the link
            self.app.run().switch_page(f"{page}.py")
            del self.app.session_state["link"], self.app.session_state["token"]
        self.app.session_state["handed_over"] = True  # as if the tab had said that it has no earlier session
        self.app.query_params = {name: str(value) for name, value in link.items()}
        self.page = page
        self.run()

    def run(self, changed=None):
        (changed or self.app).run()
        assert not self.app.exception, "see the captured log"
        return self

    def open(self, page):
        self.page = page
        return self.run(self.app.switch_page(f"{page}.py"))

    def tab(self, label):
        self.space.views[TAB_KEYS.get(self.page, f"tabs-{self.page}")] = label
        return self.run()

    def every_tab(self):
        for label in [tab.label for tab in self.app.tabs]:
            yield self.tab(label)
            for key in [box.key for box in self.app.expander if box.key]:
                yield self.unfold(key)

    def unfold(self, key):
        self.app.session_state[key] = True
        return self.run()

    @property
    def paper_rows(self):
        """The cells of the table for a paper."""
        html = next(e.proto.body for e in self.app.get("html") if "<tbody>" in e.proto.body)
        rows = html.partition("<tbody>")[2].split("</tr>")[:-1]
        return [
            [unescape(cell).replace("\xa0", " ") for cell in re.findall("<td[^>]*>(.*?)</td>", row)]
            for row in rows
        ]

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label == label)

    def set(self, kind, label, value):
        return self.run(self.widget(kind, label).set_value(value))

    def choose(self, widget, position):
        """By its place among the options, as a visitor would. Streamlit's tests know only their labels."""
        self.app.run()
        state = self.app.session_state._state._state
        label = widget.options[position]
        value = state._get_widget_metadata(widget.id).deserializer(
            [label] if widget.type == "segmented_control" else label
        )
        return self.run(getattr(self.app, widget.type)(key=widget.key).set_value(value))

    def slide(self, at):
        """What letting go of the slider does."""
        method = self.analysis.model
        self.space.do(
            self.analysis.with_point(method, None if at == self.app.session_state["default_point"] else at)
        )
        return self.run()

    def load_analysis(self, text):
        return self.run(
            self.app.sidebar.file_uploader[0].set_value(("saved.json", text.encode(), "text/json"))
        )

    def click(self, label):
        return self.run(self.widget("button", label).click())

    def upload(self, content, name="mine.csv"):
        content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        return self.run(self.app.main.file_uploader[0].set_value((name, content, "text/csv")))

    @property
    def space(self):
        return VISITS.by_token[self.app.session_state["token"]].space

    @property
    def analysis(self):
        return self.space.analysis

    @property
    def slider(self):
        data, effects = self._component_with("frames"), {}
        for frame in data["frames"]:
            effects |= frame.pop("changed")
            frame["effects"] = [effects.get(str(t)) for t in range(len(data["terms"]))]
        return data

    def evidence(self):
        """What the slider is sent, once all of it has been gathered."""
        for job in self.space.watching:
            job.wait(lambda: False, "")
        return self.run()._component_with("stability")

    def _component_with(self, key):
        sent = (json.loads(component.proto.json) for component in self.app.get("bidi_component"))
        return next(data for data in sent if key in data)

    @property
    def link(self):
        return {
            name: value if isinstance(value, str) else value[0]
            for name, value in self.app.query_params.items()
        }

    @property
    def errors(self):
        return [error.value for error in self.app.error]

    @property
    def text(self):
        kinds = ("markdown", "caption", "info", "warning", "success", "error", "code")
        return " ".join(element.value for kind in kinds for element in getattr(self.app, kind))

    @property
    def sidebar(self):
        return self.app.sidebar.caption[-1].value
