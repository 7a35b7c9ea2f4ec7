"""Recognises a radiograph and runs the right model on it."""

from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.radiograph import Kind, Radiograph
from dentometry.models import triage
from dentometry.models.bundle import Bundle, open_bundle
from dentometry.models.field import find_field
from dentometry.models.manifest import kind_for
from dentometry.models.observation import NotFoundError, Observation
from dentometry.models.picture import Picture
from dentometry.models.predictors import PREDICTORS

KIND_NAMES = {"ceph": "a cephalogram", "periapical": "a periapical"}
SHORTEST_SIDE = 96
LEAST_EVIDENCE = 4.0
"""In log odds. The less a picture looks like its kind, the clearer its landmarks have to be."""


def kind_of(bundle: Bundle) -> Kind:
    if bundle.manifest.method not in PREDICTORS:
        raise UsageError(
            f"the model {bundle.manifest.name} only recognises kinds, and finds no landmarks"
        )
    return kind_for(bundle.manifest.method)


def expected_kind(kind: Kind | None, bundle: Bundle | None) -> Kind | None:
    if kind not in (None, *KIND_NAMES):
        raise UsageError(f"the kind is ceph or periapical, not '{kind}'")
    if bundle and kind and kind != kind_of(bundle):
        raise UsageError(f"the model {bundle.manifest.name} cannot analyse {KIND_NAMES[kind]}")
    return kind_of(bundle) if bundle else kind


def observe(
    radiograph: Radiograph, kind: Kind | None = None, bundle: Bundle | None = None
) -> tuple[Bundle, Observation]:
    expected = expected_kind(kind, bundle)
    try:
        _check_size(radiograph.size)
        picture = find_field(Picture.canonical(radiograph.pixels, radiograph.aspect))
        _check_size(picture.size)
        found = triage.recognise(picture)
        if expected and found.kind != expected:
            raise NotFoundError(
                triage.UNRECOGNISED
                if found.log_odds < 0
                else f"this looks like {KIND_NAMES[found.kind]}, not {KIND_NAMES[expected]}. "
                "Leave out the kind and the model to have it recognised."
            )
        bundle = bundle or open_bundle(found.kind)
        return bundle, _clearest(bundle, found, radiograph)
    except NotFoundError as error:
        raise RefusedError(f"{radiograph.name}: {error}") from None


def _check_size(size: tuple[float, float]) -> None:
    if min(size) < SHORTEST_SIDE:
        raise NotFoundError(
            "too few pixels to be measured. Export the radiograph at its full size."
        )


def _clearest(bundle: Bundle, found: triage.Recognition, radiograph: Radiograph) -> Observation:
    predict = PREDICTORS[bundle.manifest.method]
    observations, failures = [], []
    for view in found.views:
        try:
            observations.append(predict(bundle, view.on_its_own(), radiograph))
        except NotFoundError as failure:
            failures.append(failure)
    if not observations:
        raise failures[0]
    clearest = max(observations, key=lambda observation: observation.evidence)
    if found.log_odds + clearest.evidence < LEAST_EVIDENCE:
        raise NotFoundError(triage.UNRECOGNISED)
    return clearest
