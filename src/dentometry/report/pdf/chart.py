"""A table cell's chart: a value and its interval on a scale, and the scale's figures."""

from dataclasses import dataclass

from reportlab.platypus import Flowable

from dentometry.report.pdf import text

_SHADES = text.TINT, "#dfe6ee", "#c3cfdd"
_HEIGHT = 9.0


@dataclass(frozen=True)
class Scale:
    ends: tuple[float, float]
    bands: tuple[tuple[float, float], tuple[float, float]]
    """The wider first."""
    ticks: dict[float, str]


class _OnScale(Flowable):
    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.scale = scale

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        return width, _HEIGHT

    def x(self, value: float) -> float:
        low, high = self.scale.ends
        return self.width * min(max((value - low) / (high - low), 0), 1)


class Ticks(_OnScale):
    def draw(self) -> None:
        self.canv.setFont(text.REGULAR, text.CAPTION.fontSize)
        self.canv.setFillColor(text.ink(text.MUTED))
        for value, words in self.scale.ticks.items():
            self.canv.drawCentredString(self.x(value), 2.2, words)


class Mark(_OnScale):
    def __init__(
        self, scale: Scale, value: float, interval: tuple[float, float] | None, colour: str
    ) -> None:
        super().__init__(scale)
        self.value, self.interval, self.colour = value, interval, colour

    def draw(self) -> None:
        canvas, x, y = self.canv, self.x(self.value), _HEIGHT / 2
        for (start, end), shade in zip((self.scale.ends, *self.scale.bands), _SHADES, strict=True):
            canvas.setFillColor(text.ink(shade))
            canvas.rect(self.x(start), 0, self.x(end) - self.x(start), _HEIGHT, stroke=0, fill=1)
        canvas.setStrokeColor(text.ink(self.colour))
        canvas.setFillColor(text.ink(self.colour))
        if self.interval:
            canvas.line(self.x(self.interval[0]), y, self.x(self.interval[1]), y)
        low, high = self.scale.ends
        if low <= self.value <= high:
            canvas.circle(x, y, 2.5, stroke=0, fill=1)
            return
        # A dot at the edge would pass for the value.
        arrow = canvas.beginPath()
        arrow.moveTo(x + (5 if self.value > high else -5), y)
        arrow.lineTo(x, y + 3.2)
        arrow.lineTo(x, y - 3.2)
        canvas.drawPath(arrow, stroke=0, fill=1)
