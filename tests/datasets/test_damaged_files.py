"""Whatever is wrong with a file, a reader gives data or an InputError."""

import contextlib
import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chainlab.datasets import read_graph, read_scores, read_trails
from chainlab.errors import InputError

SLIPS = [*'",;\t |\n\r.-e09:/TZ+\x00é\u00a0\ufeff', "", "", "nan", "1e999", "\n\n", "9" * 20]
SAMPLES = {
    "intervals": ('id,label,lower,upper\na,"A, b",1.5,2\nb,B,-3,4e2\n', read_scores),
    "stars": ("id;1 star;2 stars\na;1 200;0\nb;3;4\n", read_scores),
    "lines": ("a,b,c\nb,a\nc,a,b,a\n", read_trails),
    "steps": ("trail,item,time\nt,a,1\nt,b,2.5\nu,a,3\n", functools.partial(read_trails, gap=9)),
    "dates": (
        "trail,item,time\nt,a,2024-01-02 10:00\nt,b,2024-01-02 11:00\n",
        functools.partial(read_trails, gap="2h", split="time"),
    ),
    "local dates": ("trail;item;time\nt;a;13.01.2024\nt;b;14.01.2024\n", read_trails),
    "graph": (
        "source,target,weight,node,visits\na,b,1,b,2\nb,a,2,a,2\n",
        lambda path: read_graph(path, visits=path).nodes,
    ),
}
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(SLIPS))


@pytest.mark.parametrize("sample", SAMPLES)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_a_few_slips_never_crash_a_reader(tmp_path_factory, sample, edits):
    content, read = SAMPLES[sample]
    for place, removed, inserted in edits:
        at = int(place * len(content))
        content = content[:at] + inserted + content[at + removed :]
    path = tmp_path_factory.getbasetemp() / "slips.csv"
    path.write_bytes(content.encode())
    with contextlib.suppress(InputError):
        data = read(path)
        if hasattr(data, "sequences"):
            assert all(data.sequences()) and "" not in data.labels
        else:
            assert len(data) and np.isfinite(data.select_dtypes("number").to_numpy()).all()
