"""Make the synthetic recordings in this folder again. Needs the program espeak-ng."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy.io import wavfile

FOLDER = Path(__file__).resolve().parent
sys.path.insert(0, str(FOLDER.parents[1]))

from support import sound  # noqa: E402

WORDS = ["go", "no", "wait", "room", "one", "two", "four", "five", "nine"]
VOICES = {"a": "en-us+m1", "b": "en-us+f2", "c": "en-us+m3"}
TAKES = 4

random = np.random.default_rng(0)
for word in WORDS:
    for label, voice in VOICES.items():
        for take in range(1, TAKES + 1):
            path = FOLDER / f"{word}_synthetic-{label}_{take}.wav"
            speed, pitch = random.integers(150, 230), random.integers(30, 70)
            options = f"-v {voice} -s {speed} -p {pitch}".split()
            subprocess.run(["espeak-ng", *options, "-w", path, word], check=True)
            samples = sound.trim(sound.read(path))
            samples = samples + random.normal(0, random.uniform(0.003, 0.02), len(samples))
            wavfile.write(path, sound.RATE, (samples * 25_000).astype(np.int16))
