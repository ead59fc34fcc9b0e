"""Small plots as inline SVG."""

from collections.abc import Mapping, Sequence
from html import escape

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
DASHES = ("none", "7 4", "2 3")
LEFT, TOP, WIDTH, HEIGHT, LINE = 50, 15, 420, 240, 20


def _figure(title: str, height: int, parts: list[str]) -> str:
    return (
        f'<figure><figcaption>{escape(title)}</figcaption><svg viewBox="0 0 800 {height}" role="img" '
        f'aria-label="{escape(title)}" font-size="12">{"".join(parts)}</svg></figure>'
    )


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def line_plot(title: str, series: Mapping[str, Sequence[float]], ceiling: float) -> str:
    """Values from 0 to `ceiling`, by round from 1."""
    rounds = max(map(len, series.values()), default=0)
    xs = [LEFT + WIDTH * at / max(rounds - 1, 1) for at in range(rounds)]
    parts = [_text(x, TOP + HEIGHT + 14, str(at), "middle") for at, x in enumerate(xs, 1)]
    parts.append(_text(LEFT + WIDTH / 2, TOP + HEIGHT + 32, "Round", "middle"))
    for share in (0, 0.25, 0.5, 0.75, 1):
        y = TOP + HEIGHT * (1 - share)
        parts.append(f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 8, y, f"{ceiling * share:g}", "end"))
    for at, (label, values) in enumerate(series.items()):
        turn, colour = divmod(at, len(COLOURS))
        pen = f'fill="none" stroke="{COLOURS[colour]}" stroke-width="2" stroke-dasharray="{DASHES[turn % len(DASHES)]}"'
        points = [
            (round(x, 1), round(TOP + HEIGHT * (1 - value / ceiling), 1)) for x, value in zip(xs, values, strict=False)
        ]
        parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" {pen}/>')
        parts.extend(f'<circle cx="{x}" cy="{y}" r="2.5" fill="{COLOURS[colour]}"/>' for x, y in points)
        parts.append(f'<path d="M{LEFT + WIDTH + 20} {TOP + LINE * at}h24" {pen}/>')
        parts.append(_text(LEFT + WIDTH + 50, TOP + LINE * at, label))
    return _figure(title, TOP + max(HEIGHT + 45, LINE * len(series)), parts)


def bar_plot(title: str, values: Mapping[str, float]) -> str:
    """Values above 0, each labelled at the end of its bar."""
    parts, longest = [], max(values.values(), default=1)
    for at, (label, value) in enumerate(values.items()):
        y, length = TOP + LINE * at, WIDTH * value / longest
        parts.append(f'<rect x="{LEFT}" y="{y - 7}" width="{length:.1f}" height="14" fill="{COLOURS[0]}"/>')
        parts.append(_text(LEFT + length + 6, y, f"{value:.1f}  {label}"))
    return _figure(title, TOP + LINE * len(values), parts)
