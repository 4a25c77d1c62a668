"""A visitor without a browser: the page's own requests, sent directly. Shared by tests and benchmarks."""

import json
import time
from urllib.parse import urlsplit

import requests


def key_of(id):
    return json.dumps(id, sort_keys=True, separators=(",", ":")) if isinstance(id, dict) else id


class Visitor:
    """Has its own cookies, and remembers the properties of the components that it was sent."""

    def __init__(self, home, access_url=None):
        self.home, self.http, self.props = home, requests.Session(), {}
        self.http.trust_env = False  # no proxy between here and loopback
        if access_url:
            self.get(access_url).raise_for_status()
        dependencies = self.get("_dash-dependencies").json()
        self.callbacks = [each for each in dependencies if not each["clientside_function"]]

    def get(self, address, **options):
        return self.http.get(address if "://" in address else self.home + address, timeout=600, **options)

    def post(self, address, **options):
        return self.http.post(address if "://" in address else self.home + address, timeout=600, **options)

    def upload(self, content, name="table.csv"):
        response = self.post("api/upload", params={"name": name}, data=content)
        assert response.ok, response.text
        return response.json()["id"]

    def open(self, address, keep=False):
        """The text of the answer that draws a page. `keep` remembers the earlier pages' components too."""
        parts = urlsplit(address if "://" in address else self.home + address)
        self.props = (self.props if keep else {}) | {"url": {"pathname": parts.path}}
        return self.set("url", "search", f"?{parts.query}")

    def click(self, id):
        return self.set(id, "n_clicks", 1)

    def set(self, id, name, value):
        """Change a property, and run the callbacks that listen to it."""
        self.props.setdefault(key_of(id), {})[name] = value
        listening = [
            callback
            for callback in self.callbacks
            if any(
                each["property"] == name and key_of(id) in self.keys(each["id"])
                for each in callback["inputs"]
            )
        ]
        assert listening, f"no callback listens to {id}.{name}"
        return "".join(self.run(callback, key_of(id), name) for callback in listening)

    def fit(self, upload_id, **settings):
        """Press Fit, with `settings` typed into the fields of those names. Gives the analysis' id."""
        self.open(f"table/{upload_id}")
        for field, value in settings.items():
            self.props[field.replace("_", "-")]["checked" if isinstance(value, bool) else "value"] = value
        answer = self.click("fit")
        assert "destination" in self.props, answer
        return self.props["destination"]["data"]["address"].rpartition("/")[2]

    def follow(self, ref, pause=0.3):
        """Poll, as the page does, until the analysis has no job left."""
        self.open(f"analysis/{ref}")
        while "poll" in self.props:
            time.sleep(pause)
            self.set("poll", "n_intervals", 1)
            if "reload" in self.props:
                self.open(f"analysis/{ref}")

    def keys(self, pattern):
        """The components that an id stands for, with its wildcards if it has any."""
        if not pattern.startswith("{"):
            return [pattern]
        wanted, ids = json.loads(pattern), (json.loads(key) for key in self.props if key.startswith("{"))
        return [
            key_of(id)
            for id in ids
            if id.keys() == wanted.keys()
            and all(isinstance(v, list) or id[k] == v for k, v in wanted.items())
        ]

    def run(self, callback, key, name):
        def filled(dependency):
            pattern, wanted = dependency["id"], dependency["property"].partition("@")[0]
            found = [
                {
                    "id": json.loads(each) if each.startswith("{") else each,
                    "property": wanted,
                    "value": self.props.get(each, {}).get(wanted),
                }
                for each in ([key] if "MATCH" in pattern else self.keys(pattern))
            ]
            return found if '["ALL"]' in pattern else found[0]

        output = callback["output"]
        names = [] if callback.get("no_output") else output.strip(".").split("...")
        outputs = [filled(dict(zip(("id", "property"), each.rsplit(".", 1), strict=True))) for each in names]
        body = {
            "output": output,
            "outputs": outputs if output.startswith("..") or not outputs else outputs[0],
            "inputs": [*map(filled, callback["inputs"])],
            "state": [*map(filled, callback["state"])],
            "changedPropIds": [f"{key}.{name}"],
        }
        response = self.post("_dash-update-component", json=body)
        response.raise_for_status()
        answer = response.json() if response.content else {}
        for each, changes in (*answer.get("response", {}).items(), *answer.get("sideUpdate", {}).items()):
            self.props.setdefault(each, {}).update(changes)
            self._remember(changes)
        return json.dumps(answer, ensure_ascii=False)

    def _remember(self, node):
        if isinstance(node, dict):
            if "namespace" in node and "id" in node.get("props", {}):
                self.props[key_of(node["props"]["id"])] = dict(node["props"])
            node = [value for name, value in node.items() if name != "figure"]
        if isinstance(node, list):
            for child in node:
                self._remember(child)
