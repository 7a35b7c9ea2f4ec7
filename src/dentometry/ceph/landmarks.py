"""The landmarks of a lateral cephalogram. The first 19 are ISBI 2015's, in its order."""

from dentometry.core.landmark import LandmarkDefinition

_TABLE = (
    ("S", "Sella", "The centre of the pituitary fossa"),
    ("N", "Nasion", "The front end of the frontonasal suture"),
    ("Or", "Orbitale", "The lowest point of the orbit's rim"),
    ("Po", "Porion", "The top of the external auditory meatus"),
    ("A", "A-point", "The deepest point of the maxilla's front, below the anterior nasal spine"),
    ("B", "B-point", "The deepest point of the mandible's front, above pogonion"),
    ("Pog", "Pogonion", "The foremost point of the bony chin"),
    ("Me", "Menton", "The lowest point of the mandibular symphysis"),
    ("Gn", "Gnathion", "The point of the bony chin midway between pogonion and menton"),
    ("Go", "Gonion", "The middle of the curve where the ramus meets the mandible's lower border"),
    ("L1", "Lower incisor tip", "The edge of the foremost lower central incisor"),
    ("U1", "Upper incisor tip", "The edge of the foremost upper central incisor"),
    ("UL", "Upper lip", "The foremost point of the upper lip"),
    ("LL", "Lower lip", "The foremost point of the lower lip"),
    ("Sn", "Subnasale", "Where the base of the nose meets the upper lip"),
    ("PogS", "Soft-tissue pogonion", "The foremost point of the skin of the chin"),
    ("PNS", "Posterior nasal spine", "The back end of the hard palate"),
    ("ANS", "Anterior nasal spine", "The tip of the bony spine at the front of the nasal floor"),
    ("Ar", "Articulare", "Where the back of the condyle's neck crosses the cranial base"),
    ("U1A", "Upper incisor apex", "The root tip of the foremost upper central incisor"),
    ("L1A", "Lower incisor apex", "The root tip of the foremost lower central incisor"),
    ("U6", "Upper molar cusp", "The mesial cusp tip of the upper first molar"),
    ("L6", "Lower molar cusp", "The mesial cusp tip of the lower first molar"),
    ("U5", "Upper premolar cusp", "The cusp tip of the upper second premolar"),
    ("L5", "Lower premolar cusp", "The cusp tip of the lower second premolar"),
    ("Co", "Condylion", "The point of the condyle's head that lies furthest up and back"),
    ("R", "Ramus point", "On the back border of the ramus, between articulare and gonion"),
    ("Prn", "Pronasale", "The tip of the nose"),
    ("NS", "Soft-tissue nasion", "The deepest point of the skin between forehead and nose"),
    ("Ba", "Basion", "The lowest point of the front rim of the foramen magnum"),
    ("Pt", "Pterygoid point", "Where the foramen rotundum meets the pterygomaxillary fissure"),
    ("G", "Soft-tissue glabella", "The foremost point of the skin of the forehead"),
    ("MeS", "Soft-tissue menton", "The lowest point of the skin of the chin"),
)

LANDMARKS = {key: LandmarkDefinition(name, definition) for key, name, definition in _TABLE}

# 95% of eleven observers' points lie this near their mean, on 100 ISBI images (Payer et al.): Gn
# 1.8 mm, Sn 2.7 mm and Go 4.9 mm. The other landmarks take the figure of the one they are like.
_SHARP = {"S", "Pog", "Gn", "L1", "U1", "Prn"}
_VAGUE = {"Or", "Po", "Go", "Co", "R", "Ba", "Pt", "PogS", "G", "MeS"}


def landmark_radius_mm(key: str) -> float:
    return 1.8 if key in _SHARP else 4.9 if key in _VAGUE else 2.7
