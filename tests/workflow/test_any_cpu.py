"""A seed fixes the result on any CPU."""

import numpy as np
import pytest
from driver import Project

from chainlab.workflow.comparison import compare

# Few methods keep the second compilation short, and long chains give rounding time to matter.
CONFIG = {
    "topk": {"datasets": ["intervals1", "intervals13"], "seeds": [0], "steps": 20_000},
    "lamp": {"orders": [3]},
    "inversion": {"datasets": ["entree-like"]},
}


@pytest.mark.slow
def test_code_compiled_for_a_generic_cpu_gives_the_hosts_tables(tmp_path):
    host, generic = Project(tmp_path / "host"), Project(tmp_path / "generic")
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    generic.environment |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    generic.environment["NPY_DISABLE_CPU_FEATURES"] = " ".join(found)
    for project in (host, generic):
        project.configure(CONFIG)
        project.run(presets=["quick"])
    assert len(host.tables()) > 30
    assert list(compare(host.results, generic.results, 1e-6).lines()) == []
