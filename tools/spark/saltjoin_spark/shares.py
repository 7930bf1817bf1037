"""An input, cut among tasks. Each cut of text is a guess at a row's start, until the task before it has ended there."""

from bisect import bisect_right
from itertools import zip_longest

from saltjoin_spark.program import Message


class Shares:
    def __init__(self, shares: list[list[Message]]) -> None:
        self.all = shares
        self.lines: list[int] = []  # For each share, once it has been read.

    def note_lines(self, reports: list[Message]) -> None:
        """A stage with a limit may read less of a share than an earlier one has."""
        known = zip_longest(self.lines, (report["lines"] for report in reports), fillvalue=0)
        self.lines = [max(lines) for lines in known]

    def undo_wrong_cuts(self, reports: list[Message]) -> None:
        kept: list[list[Message]] = []
        is_open = False
        for share, report in zip(self.all, reports, strict=True):
            if is_open:
                [before], [after] = kept[-1], share
                portion = before["portion"] | {"goes_on": after["portion"]["goes_on"]}
                kept[-1] = [before | {"end": after["end"], "portion": portion}]
            else:
                kept.append(share)
            is_open = report["ends_inside_row"]
        self.all = kept
        self.lines = []

    def place_of(self, position: int) -> str:
        """FILE:LINE, or FILE: row N. The shares before the position's have been read to their end."""
        files = [(number, file) for number, share in enumerate(self.all) for file in share]
        number, file = files[bisect_right(files, position, key=lambda entry: entry[1]["portion"]["first_position"]) - 1]
        line = position - file["portion"]["first_position"] + 1
        if file["portion"]["end_row_group"] != 0:
            return f"{file['path']}: row {file['portion']['first_row'] + line}"
        while self.all[number][0]["portion"]["begin"] != 0:
            number -= 1
            line += self.lines[number]
        return f"{file['path']}:{line}"
