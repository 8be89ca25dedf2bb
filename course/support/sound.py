"""From WAV files to feature vectors: frames, their spectra, and mel-frequency cepstra (MFCCs)."""

import re
import unicodedata
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal
from scipy.io import wavfile

Array = NDArray[np.float64]

RATE = 8000  # samples a second, as on the telephone
FRAME = 200  # samples: 25 ms
HOP = 80  # samples from one frame to the next: 10 ms
FFT_SIZE = 256
BANDS = 24
CEPSTRA = 13
SILENCE = 30  # decibels below the loudest frame
PAUSE = 30  # frames
LONGEST = 60  # seconds


class Recording(NamedTuple):
    word: str
    name: str
    samples: Array


def read_folder(folder: str | Path) -> list[Recording]:
    """Every WAV file in a folder. A name starts with the word: yes_1.wav, yes 2.wav, Yes-3.WAV."""
    paths = sorted(
        path
        for path in Path(folder).expanduser().glob("*")
        if path.suffix.lower() == ".wav" and not path.name.startswith(".")
    )
    if not paths:
        raise ValueError(
            f"{Path(folder).expanduser().absolute()}: no WAV files here. Put your recordings "
            "in this folder, with names such as yes_1.wav, yes_2.wav and no_1.wav."
        )
    return [Recording(word_of(path.stem), path.stem, read(path)) for path in paths]


def word_of(name: str) -> str:
    """What stands before the first underscore or the take's number. A digit may be the word."""
    text = unicodedata.normalize("NFC", name).lower()
    start = re.match(r"\d+|[^\d_]*", text)
    return (start[0].strip(" -.(") if start else "") or text


def read(path: str | Path) -> Array:
    """A WAV file as one channel at RATE, with its loudest sample at 1."""
    try:
        with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
            rate, stored = wavfile.read(path)
    except OSError:
        raise
    except Exception as error:  # scipy raises several kinds for a damaged header
        raise ValueError(
            f"{path}: this cannot be read as a WAV file ({error}). Export it again as "
            "uncompressed WAV: renaming an MP3 or M4A file is not enough."
        ) from None
    if not 0.1 <= len(stored) / rate <= LONGEST:
        raise ValueError(
            f"{path}: lasts {len(stored) / rate:.2f} s. A recording lasts from 0.1 to {LONGEST} s."
        )
    mono = stored.reshape(len(stored), -1).mean(axis=1, dtype=float)
    if not np.ptp(mono) > 0:
        raise ValueError(f"{path}: holds only silence. Check the microphone and record it again.")
    samples = signal.resample_poly(mono - mono.mean(), RATE, rate)
    return samples / np.abs(samples).max()


def frames(samples: Array) -> Array:
    """Overlapping slices of the sound: frame × sample."""
    return np.lib.stride_tricks.sliding_window_view(samples, FRAME)[::HOP]


def trim(samples: Array) -> Array:
    """The sound without the silence before and after it."""
    power = frames(samples).var(axis=1)
    # A room is never silent: sound must stand out from the quietest frames too.
    background = min(4 * np.quantile(power, 0.1), power.max() / 100)
    loud = np.flatnonzero(power >= max(power.max() / 10 ** (SILENCE / 10), background))
    # A click or a breath, well apart from the speech, is not part of it.
    bursts = np.split(loud, np.flatnonzero(np.diff(loud) > PAUSE) + 1)
    loud = max(bursts, key=lambda burst: power[burst].sum())
    return samples[max(loud[0] - 2, 0) * HOP : (loud[-1] + 2) * HOP + FRAME]


def band_edges() -> Array:
    """Frequencies in hertz that the ear hears as evenly spaced (the mel scale)."""
    return np.geomspace(700 + 60, 700 + 3800, BANDS + 2) - 700


def spectrum(samples: Array) -> Array:
    """The loudness of each band in decibels, with the loudest at 0: frame × band."""
    sharpened = signal.lfilter([1, -0.97], 1, samples)
    windowed = frames(sharpened) * signal.get_window("hamming", FRAME)
    power = np.abs(fft.rfft(windowed, FFT_SIZE)) ** 2
    hertz, edges = fft.rfftfreq(FFT_SIZE, 1 / RATE), band_edges()
    triangles = np.array([np.interp(hertz, edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)])
    bands = power @ triangles.T
    return 10 * np.log10(bands / bands.max() + 1e-6)


def features(samples: Array) -> Array:
    """The outline of each frame's spectrum, then how fast it is changing: frame × feature."""
    cepstra = fft.dct(spectrum(samples), norm="ortho")[:, :CEPSTRA]
    slopes = signal.savgol_filter(cepstra, 5, 1, deriv=1, axis=0, mode="nearest")
    return np.hstack([cepstra, slopes])
