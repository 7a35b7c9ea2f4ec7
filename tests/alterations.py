"""What scanners, viewers and exports do to a radiograph, each with the map that it applies."""

from dataclasses import dataclass
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from dentometry import Radiograph, RefusedError, analyze, read
from dentometry.core.geometry import Affine


@dataclass(frozen=True)
class Copy:
    pixels: np.ndarray
    from_original: Affine

    @classmethod
    def of(cls, pixels):
        return cls(pixels, Affine.scale(1))

    @classmethod
    def read(cls, path):
        return cls.of(read(path).pixels)

    @property
    def size(self):
        return self.pixels.shape[::-1]

    def _then(self, pixels, move=None):
        moved = move @ self.from_original if move else self.from_original
        return Copy(np.ascontiguousarray(pixels), moved)

    def _about_middle(self, pixels, change):
        back = Affine.centred(pixels.shape[::-1]).inverse()
        return self._then(pixels, back @ change @ Affine.centred(self.size))

    def mirrored(self):
        return self._about_middle(self.pixels[:, ::-1], Affine.scale(-1, 1))

    def turned(self, quarters):
        return self._about_middle(np.rot90(self.pixels, -quarters), Affine.turn(90 * quarters))

    def inverted(self):
        return self._then(255 - self.pixels)

    def tilted(self, degrees, grey):
        image = Image.fromarray(self.pixels)
        tilted = image.rotate(-degrees, Image.BILINEAR, expand=True, fillcolor=grey)
        return self._about_middle(np.asarray(tilted), Affine.turn(degrees))

    def resized(self, width, height):
        pixels = np.asarray(Image.fromarray(self.pixels).resize((width, height), Image.LANCZOS))
        return self._about_middle(pixels, Affine.scale(*np.divide((width, height), self.size)))

    def shrunk(self, longest):
        return self.resized(*(round(side * longest / max(self.size)) for side in self.size))

    def framed(self, grey, shares=(0.12, 0.12, 0.12, 0.12)):
        """The left, top, right and bottom margins are shares of the picture's sides."""
        left, top, right, bottom = np.rint(np.multiply(shares, self.size * 2)).astype(int)
        pixels = np.pad(self.pixels, ((top, bottom), (left, right)), constant_values=grey)
        return self._then(pixels, Affine.shift((left, top)))

    def cropped(self, left=0, top=0, right=None, bottom=None):
        left, top = max(int(left), 0), max(int(top), 0)
        part = self.pixels[top : bottom and int(bottom), left : right and int(right)]
        return self._then(part, Affine.shift((-left, -top)))

    def masked(self, box, grey):
        pixels = self.pixels.copy()
        cv2.rectangle(pixels, *np.reshape(box, (2, 2)).astype(int).tolist(), grey, cv2.FILLED)
        return self._then(pixels)

    def compressed(self, quality=90):
        file = BytesIO()
        Image.fromarray(self.pixels).save(file, "JPEG", quality=quality)
        return self._then(np.asarray(Image.open(file)))

    def on_screen(self, grey):
        """A screenshot of a viewer, with a toolbar, a list of files and text over the picture."""
        shown = self.shrunk(860)
        screen = np.full((1080, 1920), grey, np.uint8)
        left, top = (2200 - shown.size[0]) // 2, (1160 - shown.size[1]) // 2
        screen[top : top + shown.size[1], left : left + shown.size[0]] = shown.pixels
        screen[:80], screen[80:, :280] = 225, 70
        screen[120:280, 60:220] = cv2.resize(self.pixels, (160, 160), interpolation=cv2.INTER_AREA)
        lines = {(20, 50): ("File  Edit  View  Tools  Help", 0), (left + 8, top + 26): ("DOE", 255)}
        lines |= {(20, y): (f"Image {y}.dcm", 255) for y in range(340, 1000, 44)}
        for place, (text, ink) in lines.items():
            cv2.putText(screen, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.8, ink, 2)
        return shown._then(screen, Affine.shift((left, top)))

    def analysed(self, **options):
        """The result, or None if it is refused."""
        try:
            return analyze(Radiograph(self.pixels), **options)
        except RefusedError:
            return None

    def in_original(self, landmarks):
        back = self.from_original.inverse()
        return {name: back(landmark.point) for name, landmark in landmarks.items()}
