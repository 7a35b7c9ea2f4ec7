"""Takes the first spacing that the anatomy allows. Exports are often resized with stale tags."""

from collections.abc import Sequence

from dentometry.core.geometry import length
from dentometry.core.radiograph import Spacing
from dentometry.models.observation import Observation
from dentometry.perio.tooth_size import POSSIBLE_RATIO, scale_from_teeth

# The least and the most that a length can be, in millimetres. The later ones stand in for S–N
# where S or N is out of the picture.
POSSIBLE_MM = {("S", "N"): (46, 90), ("Go", "Me"): (44, 96), ("ANS", "PNS"): (33, 72)}
OBJECTION = "The spacing"


def choose(
    spacings: Sequence[Spacing], observation: Observation
) -> tuple[Spacing | None, list[str]]:
    """The spacing, and a warning for each that was passed over."""
    warnings: list[str] = []
    for spacing in spacings:
        objection = objection_to(spacing, observation)
        if objection is None:
            return spacing, warnings
        origin = "given" if spacing.source == "option" else f"from {spacing.source}"
        warnings.append(
            f"{OBJECTION} {origin}, {spacing.x:.4g} mm, is not used: it makes {objection}. "
            "The image may have been resized."
        )
    return None, warnings


def objection_to(spacing: Spacing, observation: Observation) -> str | None:
    points = observation.landmarks
    for (a, b), (least, most) in POSSIBLE_MM.items():
        if a in points and b in points:
            mm = float(length((points[a].point - points[b].point) * (spacing.x, spacing.y)))
            if least <= mm <= most:
                return None
            return f"{a}–{b} {mm:.0f} mm, where {least} to {most} is possible"
    if usual := scale_from_teeth(observation.teeth, spacing.y / spacing.x):
        ratio = spacing.x / usual.pixel[0]
        if not 1 / POSSIBLE_RATIO <= ratio <= POSSIBLE_RATIO:
            return f"the teeth {ratio:.2g} times their usual size"
    return None
