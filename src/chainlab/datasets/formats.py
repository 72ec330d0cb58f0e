"""The formats a data set can have, and the function that reads each kind of data from them.

A reader is `f(path, *, options)`. Its signature is the schema of its entry in the config.
"""

_PLAIN = "chainlab.datasets.readers"
_UPSTREAM = "chainlab.datasets.upstream"

FORMATS: dict[str, dict[str, str]] = {
    "scores": {"scores": f"{_PLAIN}.scores:read_scores"},
    "trails": {
        "trails": f"{_PLAIN}.trails:read_trails",
        "graph": f"{_PLAIN}.graphs:read_clicks",
    },
    "graph": {"graph": f"{_PLAIN}.graphs:read_graph"},
    "wikispeedia": {
        "trails": f"{_UPSTREAM}.wikispeedia:read_trails",
        "graph": f"{_UPSTREAM}.wikispeedia:read_graph",
    },
    "brightkite": {"trails": f"{_UPSTREAM}.logs:read_brightkite"},
    "lastfm": {"trails": f"{_UPSTREAM}.logs:read_lastfm"},
    "reuters": {"trails": f"{_UPSTREAM}.reuters:read_trails"},
    "entree": {"graph": f"{_UPSTREAM}.choices:read_entree"},
    "comedy": {"graph": f"{_UPSTREAM}.choices:read_comedy"},
}
