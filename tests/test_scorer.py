import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from evaluation.documents import Counts
from evaluation.intervals import f1_interval, paired_test
from evaluation.spans import span_f1, token_accuracy

CASES = Path(__file__).with_name("scorer_cases")


@pytest.fixture(autouse=True)
def in_cases(monkeypatch):
    monkeypatch.chdir(CASES)


def blocks(report):
    """The official script lists documents in hash order."""
    return sorted(report.split("-" * 75 + "\n"))


@pytest.mark.parametrize(
    "case", json.loads((CASES / "cases.json").read_text()), ids=lambda case: " ".join(case["args"])
)
def test_prints_what_the_official_script_prints(cli, case):
    status, out, _ = cli("evaluate", *case["args"])
    assert status == 0
    assert blocks(out) == blocks(case["stdout"]) if "-v" in case["args"] else out == case["stdout"]


def test_a_missing_prediction_stops_it_unless_skipping_is_asked_for(cli, tmp_path):
    shutil.copytree("plain", tmp_path / "run", ignore=shutil.ignore_patterns("101-01.xml"))
    status, out, error = cli("evaluate", "cr", tmp_path / "run", "gold")
    assert (status, out) == (1, "") and "no prediction for 101-01" in error
    assert " (5) " in cli("evaluate", "cr", "--skip-missing", tmp_path / "run", "gold")[1]


def test_filters_match_in_any_case_and_unknown_ones_are_errors(cli):
    def scored(words):
        return cli("evaluate", "cr", "--filter", words, "plain", "gold")

    assert scored("cad, BEFORE DCT") == scored("CAD,before dct") != scored("CAD")
    assert "'befor'" in scored("CAD,befor")[2]


def test_a_filter_that_matches_nothing_scores_zero(cli):
    out = cli("evaluate", "cr", "--conjunctive", "--filter", "CAD,statin", "plain", "gold")[1]
    assert "nan" not in out and "0.0 (0.0)" in out


def test_flat_evidence_is_collapsed(cli):
    assert cli("evaluate", "cr", "flat", "gold") == cli("evaluate", "cr", "complete/", "gold/")


def test_two_folders_are_two_systems(cli):
    report = json.loads(cli("evaluate", "cr", "--json", "--intervals", "gold", "plain", "gold")[1])
    assert [s["micro"]["f1"] for s in report["systems"]] == [1, pytest.approx(0.6857, abs=1e-4)]
    assert report["paired_tests"][0]["f1"] == pytest.approx(0.3143, abs=1e-4)


def test_tables_add_up_to_the_total(cli):
    system = json.loads(cli("evaluate", "cr", "--json", "plain", "gold")[1])["systems"][0]
    for grouping in ("by_tag", "by_indicator", "by_time"):
        for count in ("gold", "both", "system"):
            assert sum(row[count] for row in system[grouping].values()) == system["micro"][count]
    rows = cli("evaluate", "cr", "--table", "plain", "gold")[1].replace(" ", "")
    assert "|SMOKER|5|5|0.6000|0.6000|0.6000|" in rows


def test_phi_is_named_as_another_task(cli):
    status, _, error = cli("evaluate", "phi", "plain", "gold")
    assert status == 1 and "de-identification" in error


def test_starts_without_torch_or_numpy():
    script = (
        "import sys; from cardiorisk.cli import main; main(['evaluate', 'cr', 'plain', 'gold']);"
        "assert not {'torch', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_span_f1_gives_an_orphan_inside_tag_no_credit():
    gold = [["B-CAD:event/b", "I-CAD:event/b", "O", "B-OBESE:BMI/d"]]
    predicted = [["I-CAD:event/b", "I-CAD:event/b", "O", "B-OBESE:BMI/d"]]
    assert span_f1(predicted, gold) == pytest.approx(2 / 3)
    assert token_accuracy(predicted, gold) == 0.75


def test_intervals_resample_patients_not_notes():
    def counts(name):
        return {name(n): Counts(10, 10 if n < 20 else 5, 10) for n in range(40)}

    low, high = f1_interval(counts(lambda n: f"{n}-01"))
    assert 0.65 < low < 0.75 < high < 0.85
    assert f1_interval(counts(lambda n: f"{n // 20}-{n}")) == (0.5, 1.0)


def test_paired_test_tells_a_steady_gain_from_none():
    worse = {f"{n}-01": Counts(10, 5 + n % 4, 10) for n in range(30)}
    better = {name: counts._replace(both=counts.both + 1) for name, counts in worse.items()}
    assert paired_test(better, worse).p_value < 0.01
    assert paired_test(worse, worse) == (0, 0, 0, 1)
