import pytest
from driver import SMALL, Project


@pytest.fixture(scope="session")
def reference_tables(tmp_path_factory):
    """The tables of a small, undisturbed run on one core."""
    project = Project(tmp_path_factory.mktemp("reference"))
    project.configure(SMALL)
    project.run("--cores", 1, presets=["quick"])
    assert len(project.tables()) > 20
    return project.tables()
