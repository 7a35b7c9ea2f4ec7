import numpy as np
from image_files import ENCODINGS

import dentometry
from dentometry.datasets.selection import select

SKELETAL_ANGLES = ("SNA", "SNB", "ANB", "SN-GoGn", "FMA")


def points(result):
    return np.array([landmark.point for landmark in result.landmarks.values()])


def test_a_real_cephalogram_gives_the_same_answer_in_every_encoding(data, tmp_path):
    sample = select(data, ["isbi2015/test1"])[0]
    original = dentometry.read(sample.path)
    plain = dentometry.analyze(original)
    height, width = original.pixels.shape
    greys, moves, turns = {}, {}, {}
    for name, encoding in ENCODINGS.items():
        encoding.write(tmp_path / "scan", original.pixels)
        copy, margin = dentometry.read(tmp_path / "scan"), encoding.margin
        result = dentometry.analyze(copy)
        assert (copy.spacings, copy.aspect) == ((), 1), name
        assert list(result.landmarks) == list(plain.landmarks), name
        shown = copy.pixels[margin : margin + height, margin : margin + width]
        # Windows change the contrast, so the grey levels are compared by their correlation.
        greys[name] = 1 - np.corrcoef(shown[::3, ::3].flat, original.pixels[::3, ::3].flat)[0, 1]
        moved = points(result) - margin - points(plain)
        moves[name] = sample.spacing_mm * np.hypot(*moved.T).mean()
        turns[name] = max(
            abs(result.measures[key].value - plain.measures[key].value) for key in SKELETAL_ANGLES
        )

    limits = {"1 - correlation": (greys, 0.01), "mm": (moves, 0.5), "degrees": (turns, 1.5)}
    for unit, (figures, _) in limits.items():
        worst = max(figures, key=figures.get)
        print(f"worst of {len(figures)} encodings, {unit}: {figures[worst]:.3f} ({worst})")
    for figures, limit in limits.values():
        assert {name: figure for name, figure in figures.items() if not figure < limit} == {}
