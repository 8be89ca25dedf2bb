"""The workbook's CpG island finder against an annotation, beside the textbook's eight-state HMM.

    python benchmarks/islands.py islands.tsv

The annotation is the UCSC Genome Browser's hg19 CpG island track, placed on
course/data/hla-420kb.fasta: a tab-separated file whose columns `start` and `end` count from 0,
with the end excluded. The exit status is 1 unless the finder beats the baseline's precision with at
least its recall.

The finder's probabilities are not fitted: they are the published + and - tables and round numbers.
But its design (one of about ten tried) and its threshold were chosen with this annotation in view,
so no figure here is held out. The halves show how much the result varies along the stretch.
"""

import argparse
import csv
import math
import sys
from pathlib import Path

import numpy as np

import hmmlib

COURSE = Path(__file__).resolve().parent.parent / "course"
sys.path.insert(0, str(COURSE))

from support import dna  # noqa: E402


def read_annotation(path: Path, length: int) -> np.ndarray:
    inside = np.zeros(length, dtype=bool)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            inside[int(row["start"]) : int(row["end"])] = True
    return inside


def score(called: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Recall and precision, by base."""
    hits = (called & truth).sum()
    return hits / truth.sum(), hits / called.sum()


def at_recall(chance: np.ndarray, truth: np.ndarray, recall: float) -> np.ndarray:
    """The calls at the highest threshold that reaches a recall."""
    needed = math.ceil(round(recall * truth.sum(), 6))
    return chance >= np.sort(chance[truth])[-needed]


def report(name: str, called: np.ndarray, truth: np.ndarray) -> None:
    islands = dna.runs(truth)
    found = sum(called[start:end].any() for start, end in islands)
    recall, precision = score(called, truth)
    print(
        f"  {name:32} {found:2} of {len(islands)} islands in {len(dna.runs(called)):3} calls"
        f"   recall {recall:.3f}   precision {precision:.3f}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("annotation", type=Path)
    bases = dna.sequence()
    truth = read_annotation(parser.parse_args().annotation, len(bases))
    plus, minus = (hmmlib.load(COURSE / f"models/cpg-{sign}.toml") for sign in ("plus", "minus"))
    baseline = dna.island_model(plus, minus, dna.TWO_REGIONS).viterbi(bases).path.codes < 4
    chance = dna.island_probability(dna.island_model(plus, minus), bases)
    called = chance >= dna.THRESHOLD

    middle = len(bases) // 2
    parts = {"whole": slice(None), "first half": slice(middle), "second half": slice(middle, None)}
    for name, part in parts.items():
        print(name)
        report("baseline", baseline[part], truth[part])
        report("finder", called[part], truth[part])
        recall, _ = score(baseline[part], truth[part])
        report(
            "finder at the baseline's recall",
            at_recall(chance[part], truth[part], recall),
            truth[part],
        )
    ours, theirs = score(called, truth), score(baseline, truth)
    return 0 if ours[0] >= theirs[0] and ours[1] > theirs[1] else 1


if __name__ == "__main__":
    sys.exit(main())
