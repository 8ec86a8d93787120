"""Drives the pages without a browser, so no JavaScript runs."""

import json

from streamlit.testing.v1 import AppTest

from ..support import ROOT

METHOD_PAGES = ["pac", "p_values", "best_subsets", "lasso", "lars", "pcr", "decision_tree"]
TAB_KEYS = {
    "p_values": "tabs-backward",
    "decision_tree": "tabs-tree",
    **{page: f"{page}-tabs" for page in ("data", "compare", "stability", "predict")},
}


class Visitor:
    def __init__(self, page="data", **link):
        self.app = AppTest.from_file(str(ROOT / "pages" / "shell.py"), default_timeout=120)
        if page != "data":  # a page can be switched to only after a run, which must not use up the link
            self.app.run().switch_page(f"{page}.py")
            del self.app.session_state["link"]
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
        self.app.session_state[TAB_KEYS.get(self.page, f"tabs-{self.page}")] = label
        return self.run()

    def every_tab(self):
        for label in [tab.label for tab in self.app.tabs]:
            yield self.tab(label)

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label == label)

    def set(self, kind, label, value):
        return self.run(self.widget(kind, label).set_value(value))

    def click(self, label):
        return self.run(self.widget("button", label).click())

    def upload(self, content, name="mine.csv"):
        content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        return self.run(self.app.file_uploader[0].set_value((name, content, "text/csv")))

    @property
    def space(self):
        return self.app.session_state["workspace"]

    @property
    def slider(self):
        return json.loads(self.app.get("bidi_component")[0].proto.json)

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
        return self.app.sidebar.caption[0].value
