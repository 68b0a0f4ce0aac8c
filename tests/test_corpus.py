"""Prototypes from public repositories, with model-labelled verdicts. They are not ours to ship, so this may skip."""

import os
import runpy
from pathlib import Path

import pytest
from support import ROOT

CORPUS = Path(os.environ.get("OPGEN_CORPUS") or ROOT.parent / "shared/corpus/msopgen")
TALLY = runpy.run_path(str(ROOT / "benchmarks/corpus.py"))
pytestmark = pytest.mark.skipif(not (CORPUS / "EXPECTED.tsv").is_file(), reason="OPGEN_CORPUS names no corpus")


def test_each_file_is_accepted_or_refused_as_labelled():
    labels = TALLY["read_labels"](CORPUS)
    assert {label["verdict"] for label in labels} == {"accept", "refuse"}
    assert [line for label in labels for line in TALLY["disagreements"](CORPUS, label)] == []


def test_a_file_of_each_structure_compiles_and_infers(tmp_path):
    """The benchmark compiles them all."""
    accepted = [label for label in TALLY["read_labels"](CORPUS) if label["verdict"] == "accept"]
    quirks = ("no outputs", "named as an input", "dynamic input", "dynamic output", "optional input", "several outputs")
    files = {min((len(row["ops"]), row["file"]) for row in accepted if quirk in row["note"])[1] for quirk in quirks}
    count, faults = TALLY["inference_faults"]([CORPUS / name for name in sorted(files)], tmp_path)
    assert (count >= len(files), faults) == (True, [])
