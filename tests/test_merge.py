"""The three-way merge, held against `git merge-file` and its own promises."""

import random
import shutil
import subprocess

import pytest

from opgen.project.merging import MARKERS, merge_lines
from opgen.project.reformat import merge_statements
from opgen.project.textfile import TextFile


def mutate(rng, lines, fresh):
    lines = list(lines)
    for _ in range(rng.randint(0, 4)):
        at = rng.randint(0, len(lines))
        lines[at : at + rng.choice([0, 1, 1, 3])] = [fresh() for _ in range(rng.choice([0, 1, 1, 2]))]
    return lines


def versions(seed, repeats):
    """With `repeats`, many lines are alike, as braces and barriers are."""
    rng, numbers = random.Random(seed), iter(range(10**6))

    def fresh():
        return rng.choice(["}\n", "\n", "Barrier();\n"]) if rng.random() < repeats else f"line {next(numbers)};\n"

    base = [fresh() for _ in range(rng.randint(0, 40))]
    shared = mutate(rng, base, fresh) if rng.random() < 0.2 else base
    return ["".join(lines) for lines in (base, mutate(rng, shared, fresh), mutate(rng, shared, fresh))]


def git_merge(folder, base, ours, theirs):
    for name, text in (("ours", ours), ("base", base), ("theirs", theirs)):
        (folder / name).write_text(text)
    result = subprocess.run(
        ["git", "merge-file", "-p", "ours", "base", "theirs"], cwd=folder, capture_output=True, text=True
    )
    return result.stdout if result.returncode == 0 else None


@pytest.mark.skipif(shutil.which("git") is None, reason="git is the oracle")
def test_whatever_git_merges_cleanly_comes_out_the_same(tmp_path):
    clean = 0
    for seed in range(600):
        base, ours, theirs = versions(seed, repeats=0)
        if (expected := git_merge(tmp_path, base, ours, theirs)) is not None:
            clean += 1
            assert merge_lines(base, TextFile(ours), theirs) == (expected, 0), seed
    assert clean > 300


def side(text, keep):
    """The text with each conflict resolved for one side."""
    lines, section = [], None
    for line in text.splitlines(keepends=True):
        if line.strip() in MARKERS:
            section = None if line.strip() == MARKERS[-1] else MARKERS.index(line.strip())
        elif section in (None, keep):
            lines.append(line)
    return lines


@pytest.mark.parametrize("repeats", [0, 0.4])
def test_no_line_that_a_side_added_is_lost_or_doubled(repeats):
    for seed in range(1500):
        base, ours, theirs = versions(seed, repeats)
        merged = merge_lines(base, TextFile(ours), theirs)
        assert merged.conflicts == merged.text.count(MARKERS[0])
        for text, keep in ((ours, 0), (theirs, 2)):
            added = [line for line in text.splitlines(keepends=True) if "line" in line and line not in base]
            resolved = side(merged.text, keep)
            assert set(added) <= set(resolved), seed
            assert repeats or [line for line in resolved if line in added] == added, seed
        assert merge_lines(base, TextFile(base), theirs) == (theirs, 0)
        assert merge_lines(base, TextFile(ours), base) == merge_lines(base, TextFile(ours), ours) == (ours, 0)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ("a B c", "a b C", "a B C"),  # neighbours
        ("a b new c", "a B c", "a B new c"),
        ("a mine b c", "a yours b c", None),
        ("a B c", "a c", None),
        ("a b same c", "a b same", None),
    ],
)
def test_edits_that_touch(ours, theirs, expected):
    base, ours, theirs = ("\n".join([*text.split(), ""]) for text in ("a b c", ours, theirs))
    merged = merge_lines(base, TextFile(ours), theirs)
    assert (None if merged.conflicts else " ".join(merged.text.split())) == expected


def test_statements_merge_whatever_their_layout():
    base = '#include "a.h"\nvoid F(int a)\n{\n    G(a, "x; y");\n    H(1);\n}\n'
    ours = '#include "a.h"\nvoid F(int a) {\n  G(a,\n    "x; y");  // mine\n  H(1); }\n'
    theirs = base.replace("H(1)", "H(2)").replace("void", '#include "b.h"\nvoid')
    expected = '#include "a.h"\n#include "b.h"\nvoid F(int a) {\n  G(a,\n    "x; y");  // mine\n    H(2); }\n'
    assert merge_statements(base, ours, theirs, "\n") == expected
    assert merge_statements(base, ours.replace("H(1)", "H(3)"), theirs, "\n") is None
    assert merge_statements(base, ours.replace("x; y", "x;  y"), base.replace("G(a", "G(-a"), "\n") is None
