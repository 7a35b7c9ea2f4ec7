"""Post-processes one radiograph, and keeps every stage for the figure."""

from dentometry.analysis.observing import kind_of, observe
from dentometry.analysis.postprocessing import masks_of, shapes_of, snappings
from dentometry.core.errors import RefusedError, UsageError
from dentometry.core.geometry import Affine
from dentometry.core.radiograph import Radiograph
from dentometry.models.bundle import Bundle
from dentometry.perio.postprocess import Postprocess
from dentometry.perio.postprocess.masks import merge
from dentometry.report.stages import Stages


def stages_of(radiograph: Radiograph, bundle: Bundle | None, mode: Postprocess) -> Stages:
    if bundle and kind_of(bundle) != "periapical":
        raise UsageError(f"the model {bundle.manifest.name} is not for periapicals")
    _, seen = observe(radiograph, bundle=bundle)
    if not seen.teeth:
        raise RefusedError(
            f"{radiograph.name}: no tooth was found to post-process. "
            "Give a periapical that shows a whole tooth."
        )
    found = masks_of(seen, radiograph)
    shapes = shapes_of(found, radiograph)
    return Stages(
        masks=found.pixels,
        merged=merge(found.pixels, found.scores),
        to_square=Affine.scale(1, radiograph.aspect) @ found.to_file,
        shapes=shapes,
        snappings=snappings(seen, shapes, mode, radiograph),
        mode=mode,
        aspect=radiograph.aspect,
    )
