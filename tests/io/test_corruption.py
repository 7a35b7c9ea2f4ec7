"""Damaged copies of the samples end in a result or a refusal, and print nothing.

DENTOMETRY_SEED=1 and so on damage other bytes.
"""

import faulthandler
import os
import random
import sys

import numpy as np
import pytest
from image_files import FORMATS
from PIL import Image

import dentometry
from dentometry.io.reader import is_radiograph_file
from dentometry.report import png
from dentometry.samples import SAMPLES

SEED = os.environ.get("DENTOMETRY_SEED", "0")
HANG_S = 120


@pytest.fixture(autouse=True)
def quiet_and_in_time(capfd, recwarn):
    # A decoder that hangs in C cannot be interrupted, so the whole run is ended.
    faulthandler.dump_traceback_later(HANG_S, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    assert (capfd.readouterr().err, recwarn.list) == ("", [])


def damaged(whole, chance, flips):
    """One copy with a cut tail, then copies with flipped bytes, mostly in the headers."""
    yield whole[: chance.randrange(len(whole))]
    for _ in range(flips):
        data = bytearray(whole)
        for _ in range(chance.choice([1, 1, 2, 8])):
            # TIFF may keep its header at the end.
            first, last = chance.choice([(0, 64), (0, 300), (128, 900), (-300, 0), (0, len(data))])
            at = chance.randrange(first, last) % len(data)
            data[at] ^= chance.choice([1 << chance.randrange(8), chance.randrange(1, 256)])
        yield data


def check(job, path, seed, flips):
    """`job` is whatever must end well or in a refusal. The whole file must pass it."""
    job(path)
    for data in damaged(path.read_bytes(), random.Random(f"{SEED} {seed}"), flips):
        path.write_bytes(data)
        is_radiograph_file(path)
        try:
            job(path)
        except dentometry.RefusedError as refusal:
            assert str(refusal).startswith(f"{path}: ") and "\n" not in str(refusal)


def analyze_and_write(path):
    radiograph = dentometry.read(path)
    result = dentometry.analyze(radiograph)
    result.save(path.with_suffix(".json"))
    assert dentometry.load(path.with_suffix(".json")).source.sha256 == radiograph.sha256
    assert png.render(result, radiograph).startswith(b"\x89PNG")


def shrunk(kind, longest):
    image = Image.fromarray(dentometry.read(SAMPLES[kind]).pixels)
    image.thumbnail((longest, longest))
    return np.asarray(image)


@pytest.mark.parametrize("kind", SAMPLES)
def test_the_samples_as_they_are(tmp_path, kind):
    (tmp_path / "scan").write_bytes(SAMPLES[kind].read_bytes())
    check(analyze_and_write, tmp_path / "scan", kind, flips=8)


@pytest.mark.parametrize("name", FORMATS)
def test_a_sample_in_every_format(tmp_path, name):
    kind = random.Random(f"{SEED} {name}").choice(list(SAMPLES))
    FORMATS[name].write(tmp_path / "scan", shrunk(kind, 700))
    check(analyze_and_write, tmp_path / "scan", name, flips=2)


@pytest.mark.parametrize("name", FORMATS)
def test_many_more_flips_through_the_reader_alone(tmp_path, name):
    FORMATS[name].write(tmp_path / "scan", shrunk("ceph", 64))
    starts_a_process = name in ("DICOM lossless JPEG", "DICOM 12-bit JPEG")
    check(dentometry.read, tmp_path / "scan", name, flips=4 if starts_a_process else 100)
