import pytest

from chainlab.errors import InputError
from chainlab.workflow.comparison import compare

FILES = {
    "config.yaml": "topk: {k: 5, seeds: [0, 1]}",
    "provenance.yaml": "revision: abc\nstarted: today\npackages: {numpy: '2.0'}",
    "claims.csv": "study,claim,measured,verdict\ntopk,Swap wins,3 ms,reproduced\n",
    "tables/topk/samplers.csv": "sampler,worth,evaluations,id\nSwap,0.5,2000000,007\nMine,,3,8\n",
    "tables/topk/step-timing.csv": "seconds\n1.5\n",
    "sweeps/beta/table.csv": "beta,worth\n1.0,2e-07\n",
}


def differences(folder, name, old, new):
    for side in "ab":
        for file, text in FILES.items():
            path = folder / side / "results" / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.replace(old, new) if (side, file) == ("b", name) else text)
    assert old in FILES[name]
    return compare(folder / "a", folder / "b/results", 1e-6)


@pytest.mark.parametrize(
    ("name", "old", "new", "line"),
    [
        ("config.yaml", "k: 5", "k: 3", "topk.k: 5 | 3"),
        ("claims.csv", "reproduced", "not reproduced", "Swap wins: reproduced | not reproduced"),
        ("tables/topk/samplers.csv", "0.5", "0.50001", "row 2, worth: 0.5 | 0.50001"),
        ("tables/topk/samplers.csv", "2000000", "2000001", "evaluations: 2000000 | 2000001"),
        ("tables/topk/samplers.csv", "007", "7", "id: 007 | 7"),
        ("tables/topk/samplers.csv", "Mine,,", "Mine,0.0,", "row 3, worth:  | 0.0"),
        ("tables/topk/samplers.csv", "Mine,,3,8\n", "", "2 | 1 rows"),
        ("tables/topk/samplers.csv", "Swap", "\x1b[2J", r"Swap | \x1b[2J"),
        ("sweeps/beta/table.csv", "2e-07", "3e-07", "2e-07 | 3e-07"),
    ],
)
def test_a_difference_is_named(tmp_path, name, old, new, line):
    found = differences(tmp_path, name, old, new)
    _, only = found.lines()
    assert found.differs and only.endswith(line)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tables/topk/samplers.csv", "0.5", "0.5000001"),
        ("tables/topk/step-timing.csv", "1.5", "9"),
        ("claims.csv", "3 ms", "4 ms"),
        ("provenance.yaml", "today", "tomorrow"),
    ],
)
def test_rounding_and_times_are_no_difference(tmp_path, name, old, new):
    assert list(differences(tmp_path, name, old, new).lines()) == []


def test_a_table_that_an_earlier_config_left_is_no_difference(tmp_path):
    differences(tmp_path, "tables/topk/samplers.csv", "0.5", "0.7")
    for side in "ab":
        with (tmp_path / side / "results/provenance.yaml").open("a") as file:
            file.write("\ntables: [sweeps/beta/table.csv]")
    assert not compare(tmp_path / "a", tmp_path / "b", 1e-6).differs


def test_other_versions_are_shown_but_do_not_count(tmp_path):
    found = differences(tmp_path, "provenance.yaml", "2.0", "2.1")
    assert list(found.lines()) == ["Versions", "  numpy: 2.0 | 2.1"] and not found.differs


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="not the results folder"):
        compare(tmp_path, tmp_path, 1e-6)
