"""Which runs share a job, given what is on disk."""

import json

from hypothesis import given
from hypothesis import strategies as st

from chainlab.workflow.batches import share_out
from chainlab.workflow.runs import RECORD, Data, Run


def run(number):
    return Run("sample", "swap", Data(f"set{number}", "scores", {}), {}, place="generated")


def jobs(folder, numbers, current=True, swept=()):
    wanted = [("topk", "", run(n)) for n in numbers] + [("topk", "sweep", run(n)) for n in swept]
    batches = share_out(wanted, folder, lambda *_: current)
    assert all(one.id in [held.id for held in batches[one.id].runs] for *_, one in wanted)
    return {batch.folder: batch for batch in batches.values()}


def finish(folder, batches):
    """Do the jobs that are not done, and return the data sets that they computed."""
    computed = []
    for path, batch in batches.items():
        if not (record := folder / path / RECORD).exists():
            record.parent.mkdir(parents=True)
            runs = [one.to_plain() for one in batch.runs]
            record.write_text(json.dumps({"hash": "", "outputs": [], "settings": {"runs": runs}}))
            computed += [one.dataset for one in batch.runs]
    return computed


@given(st.lists(st.sets(st.integers(0, 6), min_size=1), min_size=2, max_size=5))
def test_no_run_is_computed_twice_whatever_the_configs_ask_for(tmp_path_factory, configs):
    folder, computed = tmp_path_factory.mktemp("runs"), []
    for numbers in configs:
        planned = jobs(folder, numbers)
        new = finish(folder, planned)
        assert jobs(folder, numbers).keys() == planned.keys()
        computed += new
    assert sorted(computed) == sorted({f"set{n}" for numbers in configs for n in numbers})


def test_a_job_that_is_out_of_date_is_not_run_again_for_a_part_of_it(tmp_path):
    finish(tmp_path, whole := jobs(tmp_path, range(5)))
    assert jobs(tmp_path, range(5), current=False).keys() == whole.keys()
    assert finish(tmp_path, jobs(tmp_path, [3], current=False)) == ["set3"]


def test_a_run_that_a_sweep_shares_gets_a_job_of_its_own(tmp_path):
    assert sorted(len(job.runs) for job in jobs(tmp_path, range(5), swept=[3]).values()) == [1, 4]
