"""Draws each job that has peers as a group of bars, scaled to its slowest contender."""

from html import escape

from bench.results import Results
from bench.runs import MIB, Measurement

WIDTH, LEFT, LONGEST_BAR, LINE = 900, 270, 470, 18
COLOURS = {"saltjoin": "#0b6bcb", "DuckDB": "#e0a100", "Polars": "#8e5bb5", "ClickHouse": "#c8452d", "cuDF": "#4f9a2f"}


def bar(taken: Measurement, top: int, pixels_per_second: float) -> str:
    least, median, most = (LEFT + s * pixels_per_second for s in (min(taken.times), taken.seconds, max(taken.times)))
    colour = COLOURS.get(taken.contender.split()[0], "#9aa3ad")
    return (
        f'<text x="{LEFT - 8}" y="{top + 11}" text-anchor="end">{escape(taken.contender)}</text>'
        f'<rect x="{LEFT}" y="{top}" width="{median - LEFT:.1f}" height="14" fill="{colour}"/>'
        f'<path d="M{least:.1f} {top + 7}H{most:.1f}" stroke="#111"/>'
        f'<text x="{most + 6:.1f}" y="{top + 11}">{taken.seconds:.2f} s, {taken.peak_bytes / MIB:,.0f}M</text>'
    )


def chart(results: Results) -> str:
    shapes = ['<text x="12" y="20">Median time, its range (black line) and peak memory. Shorter is better.</text>']
    top = 32
    for job, contenders in results.by_job().items():
        finished = [taken for taken in contenders if taken.times]
        if all(taken.contender.startswith("saltjoin") for taken in finished):
            continue
        shapes.append(f'<text x="12" y="{top + 16}" font-weight="bold">{escape(job)}</text>')
        top += LINE + 6
        shown = [taken for taken in finished if "--strategy" not in taken.contender]
        for taken in shown:
            shapes.append(bar(taken, top, LONGEST_BAR / max(max(each.times) for each in shown)))
            top += LINE
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + 10}" font-family="sans-serif"'
        ' font-size="12">\n<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
