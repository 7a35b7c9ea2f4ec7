"""COCO keypoints, of cephalograms or periapicals: ours, the standard's, CVAT's and Roboflow's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from dentometry.core.errors import RefusedError, UsageError
from dentometry.datasets import coco_labels
from dentometry.datasets.coco_file import Annotation, CocoFile, Image
from dentometry.datasets.coco_writer import write
from dentometry.datasets.headers import with_header, with_numbered_patients
from dentometry.datasets.image_files import ImageFiles
from dentometry.datasets.image_headers import CORNER_ORIGIN, size_of
from dentometry.datasets.sample import Sample
from dentometry.datasets.splits import splits_named
from dentometry.datasets.survey import Remark, Survey, json_files, label_folders, starts_with_keys

__all__ = ["holds", "survey", "write"]

SEPE_MARK = "root outlines by the dental professionals of the UCI SEPE Lab set"
"""In the description of the set that the bundled periapical model learnt from."""
SEPE_CREDIT = (
    "Images from the UCI SEPE Lab's dental X-ray set (github.com/adrysn686/dental-xray-segmentation"
    ", no licence stated), with root outlines by its dental professionals, and from Roboflow "
    "Universe's dent-dataset/dental-annotation (CC BY 4.0). The keypoints, crowns, tooth numbers "
    "and findings are model-labelled, and those labels are not published."
)
ROBOFLOW_FILE = "_annotations.coco.json"
MOST_FILES = 30
"""A folder with more JSON files than this has one for each image, so is not COCO."""
_SIGNS = (("categories",), ("category_id",), ("images", "file_name"))


def holds(folder: Path) -> bool:
    return any(_label_files(folder))


def survey(folder: Path) -> Survey:
    """Splits are each image's own, or else those in the path of its label file."""
    paths = list(_label_files(folder))
    # Boxes and captions often lie beside the keypoints, in files of their own.
    paths = [path for path in paths if b'"keypoints"' in path.read_bytes()] or paths
    found, images = Survey(), ImageFiles(folder)
    for path in paths:
        _add(found, path, folder, images)
    shown = [with_header(sample) for sample in found.samples]
    if any(sample.patient for sample in found.samples):
        found.samples = [
            replace(new, patient=old.patient) for new, old in zip(shown, found.samples, strict=True)
        ]
    else:
        found.samples = with_numbered_patients(shown)
    return found


def _label_files(folder: Path) -> Iterator[Path]:
    for paths in map(json_files, label_folders(folder)):
        for path in paths:
            if path.name == "annotations.json" or (
                len(paths) <= MOST_FILES and any(starts_with_keys(path, *keys) for keys in _SIGNS)
            ):
                yield path


def _add(found: Survey, path: Path, folder: Path, images: ImageFiles) -> None:
    coco = CocoFile.read(path)
    by_image: dict[str, list[Annotation]] = defaultdict(list)
    for annotation in coco.annotations:
        by_image[annotation.image_id].append(annotation)
    ids = {image.id for image in coco.images}
    if len(ids) < len(coco.images):
        raise UsageError(f"{path}: two images have one id, so their labels cannot be told apart")
    if orphans := sorted(by_image.keys() - ids):
        text = f"it has annotations of image {orphans[0]}, which it does not list"
        found.passed_over.append(Remark(path, text))
    # These two editors count from the image's corner. COCO's own keypoints count as we do.
    is_drawn = path.name == ROBOFLOW_FILE or any(
        annotation.attributes.occluded is not None for annotation in coco.annotations
    )
    is_ours = any(image.kind for image in coco.images)
    reader = coco_labels.Reader(path, coco.categories, CORNER_ORIGIN * is_drawn, is_ours)
    splits = splits_named(*path.relative_to(folder).with_suffix("").parts)
    is_sepe, name = SEPE_MARK in f"{coco.info}", folder.resolve().name
    # In other splits it is another fold's listing, or a leak that `dataset check` names.
    listed = {(sample.path, sample.splits) for sample in found.samples}
    for image in coco.images:
        try:
            file = _image_file(image, path, folder, images)
            sample = _described(image, file, name, splits, reader)
            if (file, sample.splits) in listed:
                raise RefusedError(f"{file.name} is already labelled, in this file or another")
        except RefusedError as error:
            found.passed_over.append(Remark(path, str(error)))
            continue
        listed.add((file, sample.splits))
        sample = reader.labelled(sample, by_image[image.id])
        if not (by_image[image.id] or image.kind):
            sample = replace(sample, notes=(*sample.notes, "nothing is labelled on it"))
        found.samples.append(_as_sepe(sample) if is_sepe else sample)


def _image_file(image: Image, labels: Path, folder: Path, images: ImageFiles) -> Path:
    name = image.file_name.replace("\\", "/")
    subset = labels.stem.rpartition("_")[2]
    starts = [labels.parent, labels.parent / "images"]
    starts += [folder / "images" / subset, folder / subset, folder / "images", folder]
    exact = next((start / name for start in starts if (start / name).is_file()), None)
    file = exact or images.find(name, folder)
    if file is None:
        raise RefusedError(f"its image {image.file_name} is missing")
    try:
        size = size_of(file) if image.width and image.height else None
    except UsageError:
        return file  # Whatever reads the image will say what is wrong with it.
    if size and size != (image.width, image.height):
        raise RefusedError(
            f"its labels are for an image of {image.width} × {image.height} pixels, but "
            f"{file.name} is {size[0]} × {size[1]}: it was resized or turned"
        )
    return file


def _described(
    image: Image, file: Path, set_name: str, splits: set[str], reader: coco_labels.Reader
) -> Sample:
    spacing_mm, notes = image.spacing_mm, image.notes
    if spacing_mm is not None and spacing_mm <= 0:
        spacing_mm, notes = None, [*notes, f"a spacing of {spacing_mm:g} mm is impossible"]
    kind = image.kind or reader.kind
    return Sample(
        name=image.name or file.stem,
        path=file,
        kind=kind,
        dataset=image.dataset or set_name,
        splits=frozenset(filter(None, [image.split, *image.splits])) or frozenset(splits),
        device=image.device or set_name,
        spacing_mm=spacing_mm,
        aspect=image.aspect,
        jaw=image.jaw,
        patient=image.patient or None,
        credit=image.credit,
        notes=tuple(notes),
        findings_known=kind == "ceph" or reader.has_findings
        if image.findings_known is None
        else image.findings_known,
    )


def _as_sepe(sample: Sample) -> Sample:
    device = "second clinic" if "external" in sample.splits else "first clinic"
    return replace(sample, dataset="periapical", device=device, credit=SEPE_CREDIT)
