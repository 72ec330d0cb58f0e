import os
import shutil
from pathlib import Path

import pytest
from driver import CHECKOUT, Project, copy_checkout
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder with real data samples and reference values, which may not be redistributed."""
    folder = Path(os.environ.get("CHAINLAB_SHARED", Path(__file__).parents[2] / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("needs the real data and reference values in ../shared or $CHAINLAB_SHARED")
    return folder.resolve()


@pytest.fixture(scope="session")
def quick_run(tmp_path_factory):
    """A finished run of the quick preset. Its `code` is a copy, which a test may edit and restore.

    Tests that use it belong to the xdist group "quick", so that it runs once.
    """
    code = copy_checkout(tmp_path_factory.mktemp("code"))
    project = Project(tmp_path_factory.mktemp("run") / "my project", code)
    project.code, project.output = code, project.run("--cores", 2, presets=["quick"])
    return project


@pytest.fixture(scope="session")
def own_run(tmp_path_factory):
    """A finished run on a user's own scores and trails alone. Its xdist group is "own"."""
    project = Project(tmp_path_factory.mktemp("own"))
    for name in ("hotels.csv", "museum-trails.txt"):
        shutil.copy(CHECKOUT / "examples" / name, project.folder)
    project.configure(
        {
            "datasets": {
                "hotels": {"format": "scores", "path": "hotels.csv"},
                "museum": {"format": "trails", "path": "museum-trails.txt"},
            },
            "topk": {"datasets": ["hotels"], "k": 3},
            "lamp": {"datasets": ["museum"], "models": ["lamp", "kneser_ney"], "orders": [1, 3]},
            "inversion": {"datasets": ["museum"], "methods": ["popularity", "inversion"]},
        }
    )
    project.output = project.run("--cores", 2)
    return project
