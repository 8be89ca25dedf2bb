"""The speech chapter's recogniser on the Free Spoken Digit Dataset.

    python benchmarks/digits.py PATH

PATH is a folder or a zip of files named digit_speaker_take.wav. Settings are chosen on takes 5 to
9, leaving out one take at a time. Only the chosen ones are then scored on takes 0 to 4.
"""

import argparse
import itertools
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from course.support import sound, speech  # noqa: E402

GOAL = 0.95
TEST_TAKES, TRAINING_TAKES = range(5), range(5, 10)
CANDIDATES = list(
    itertools.starmap(speech.Settings, itertools.product([128, 256, 512], [5, 8], [2, 5]))
)


def read(path: Path) -> list[sound.Recording]:
    if path.is_dir():
        return sound.read_folder(path)
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
        return sound.read_folder(folder)


def take(recording: sound.Recording) -> int:
    return int(recording.name.rpartition("_")[2])


def cross_validate(training: list[sound.Recording], settings: speech.Settings) -> float:
    confusions: Counter[tuple[str, str]] = Counter()
    for left_out in TRAINING_TAKES:
        recogniser = speech.train([r for r in training if take(r) != left_out], settings)
        confusions += recogniser.confusions([r for r in training if take(r) == left_out])
    return speech.accuracy(confusions)


def unheard_speakers(
    training: list[sound.Recording], test: list[sound.Recording], settings: speech.Settings
) -> float:
    confusions: Counter[tuple[str, str]] = Counter()
    for speaker in {f"_{recording.name.split('_')[1]}_" for recording in test}:
        recogniser = speech.train([r for r in training if speaker not in r.name], settings)
        confusions += recogniser.confusions([r for r in test if speaker in r.name])
    return speech.accuracy(confusions)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    recordings = read(parser.parse_args().path)
    training = [r for r in recordings if take(r) in TRAINING_TAKES]
    test = [r for r in recordings if take(r) in TEST_TAKES]

    scores = {}
    for settings in CANDIDATES:
        scores[settings] = cross_validate(training, settings)
        print(f"{settings}: {scores[settings]:.1%} in cross-validation", flush=True)
    best = max(scores, key=scores.__getitem__)  # a tie goes to the first, which is the smallest
    confusions = speech.train(training, best).confusions(test)
    print(f"\nChosen: {best}. The chapter uses {speech.DEFAULTS}.")
    print(f"Test: {speech.accuracy(confusions):.1%} of {len(test)} recordings (goal {GOAL:.0%})")
    print("Mistakes:", {f"{a} heard as {b}": n for (a, b), n in confusions.items() if a != b})
    print(f"With the speaker left out of training: {unheard_speakers(training, test, best):.1%}")
    return int(speech.accuracy(confusions) < GOAL)


if __name__ == "__main__":
    sys.exit(main())
