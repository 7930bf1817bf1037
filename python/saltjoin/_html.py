"""A result's first rows as a notebook shows them. Names and values are only ever text there."""

from html import escape

from saltjoin import _native

MOST_COLUMNS = 60
MOST_CHARACTERS = 200
MOST_UNBROKEN_CHARACTERS = 40  # So that a date or a number stays on one line.
FAINT = "opacity:0.6;font-weight:normal;"
# Jupyter's MathJax would typeset what lies between two dollar signs, unless it is told to pass over the table.
NO_MATHS = "tex2jax_ignore mathjax_ignore"


def html_of(excerpt: _native.Excerpt) -> str:
    columns = excerpt.columns[:MOST_COLUMNS]
    styles = [f"text-align:{'right' if column.aligns_right else 'left'};" for column in columns]
    names = (_cell("th", column.label, style) for column, style in zip(columns, styles, strict=True))
    types = (_cell("th", column.type, style + FAINT) for column, style in zip(columns, styles, strict=True))
    rows = (
        "".join(
            _cell("td", "NULL", style + FAINT + "font-style:italic;") if value is None else _cell("td", value, style)
            for value, style in zip(row, styles, strict=False)
        )
        for row in excerpt.rows
    )
    return (
        f'<div class="{NO_MATHS}"><table><thead><tr>{"".join(names)}</tr><tr>{"".join(types)}</tr></thead>'
        f"<tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"
        f'<p style="{FAINT}">{escape(excerpt.count_line(len(columns)))}</p></div>'
    )


def _cell(tag: str, text: str, style: str) -> str:
    shown = text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "…"
    spacing = "pre" if len(shown) <= MOST_UNBROKEN_CHARACTERS else "pre-wrap"
    return f'<{tag} style="white-space:{spacing};{style}">{escape(shown)}</{tag}>'
