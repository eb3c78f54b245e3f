"""The few SVG elements that the nomogram needs, in the subset that Qt, browsers and illustrators all draw."""

from dataclasses import dataclass, field
from html import escape


@dataclass
class Drawing:
    ink: str
    elements: list[str] = field(default_factory=list)

    def line(
        self, x1: float, y1: float, x2: float, y2: float, colour: str = "", width: float = 1.1, dashed: bool = False
    ) -> None:
        dashes = ' stroke-dasharray="3 3"' * dashed
        self.elements.append(
            f'<line x1="{x1:.2f}" y1="{y1:.2f}" x2="{x2:.2f}" y2="{y2:.2f}" stroke="{colour or self.ink}" '
            f'stroke-width="{width}"{dashes}/>'
        )

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = "", anchor: str = "start", bold: bool = False
    ) -> None:
        weight = ' font-weight="bold"' * bold
        printable = "".join(letter if letter.isprintable() else " " for letter in text)
        self.elements.append(
            f'<text x="{x:.2f}" y="{y:.2f}" font-size="{size}" fill="{colour or self.ink}" '
            f'text-anchor="{anchor}"{weight}>{escape(printable)}</text>'
        )

    def dot(self, x: float, y: float, colour: str, rim: str) -> None:
        self.elements.append(
            f'<circle cx="{x:.2f}" cy="{y:.2f}" r="5.5" fill="{colour}" stroke="{rim}" stroke-width="1.5"/>'
        )

    def arrow(self, x: float, y: float, direction: int, colour: str) -> None:
        corners = (
            f"{x + 7 * direction:.2f},{y:.2f} {x - 4 * direction:.2f},{y - 6:.2f} {x - 4 * direction:.2f},{y + 6:.2f}"
        )
        self.elements.append(f'<polygon points="{corners}" fill="{colour}"/>')

    def svg(self, width: float, height: float, background: str) -> str:
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
            f'viewBox="0 0 {width:.0f} {height:.0f}" '
            f'font-family="Arial, Helvetica, sans-serif">\n<rect width="{width:.0f}" height="{height:.0f}" '
            f'fill="{background}"/>\n' + "\n".join(self.elements) + "\n</svg>\n"
        )
