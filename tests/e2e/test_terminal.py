"""What a result looks like on a terminal."""

import fcntl
import os
import pty
import re
import shlex
import struct
import subprocess
import termios
import tty
import unicodedata

from harness import DEVICE, HANG_SECONDS, ProgramTest

GOODS = 'id,name,price\n1,緑茶,2.50\n2,cafe\u0301,\n3,"a\tb\n\x1b[2J",10.00\n4,\\N,0.75\n'


def width_of(line):
    return sum(0 if unicodedata.combining(it) else 1 + (unicodedata.east_asian_width(it) in "WF") for it in line)


class TerminalTest(ProgramTest):
    def start_on_terminal(self, command, columns=80, **variables):
        """Standard output and standard error are one terminal, whose other end it gives too."""
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        tty.setraw(terminal)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        words = [*self.program, *shlex.split(command), "--device", DEVICE]
        environment = os.environ | {"NO_COLOR": "1", "TERM": "xterm"} | variables
        streams = {"stdin": subprocess.PIPE, "stdout": terminal, "stderr": terminal}
        process = subprocess.Popen(words, cwd=self.root, env=environment, **streams)
        os.close(terminal)
        return process, reader

    def rest_of(self, process, reader):
        process.stdin.close()
        shown = b""
        while True:
            try:
                shown += os.read(reader, 1 << 16)
            except OSError:  # The other end is closed.
                return process.wait(HANG_SECONDS), shown.decode()

    def shown(self, command, status=0, **settings):
        got, text = self.rest_of(*self.start_on_terminal(f"{command} --quiet", **settings))
        self.assertEqual(got, status, text)
        return text

    def numbers(self, count):
        self.write({"n.csv": b"n\n" + b"".join(b"%d\n" % number for number in range(count))})
        return [line.strip() for line in self.shown("select n.csv --header all --batch-size 4K").splitlines()[3:]]

    def test_a_table_has_types_is_aligned_and_lets_no_value_act(self):
        self.write({"goods.csv": GOODS.encode()})
        lines = self.shown("select goods.csv").splitlines()
        cells = [[cell.strip() for cell in line.split("│")] for line in lines]
        self.assertEqual(cells[:2], [["id", "name", "price"], ["int64", "text", "decimal(18,2)"]])
        rows = [["1", "緑茶", "2.50"], ["2", "cafe\u0301", "NULL"], ["3", r"a\x09b\x0A\x1B[2J", "10.00"]]
        self.assertEqual(cells[3:], [*rows, ["4", r"\N", "0.75"], ["4 rows"]])
        self.assertEqual({width_of(line) for line in lines[:-1]}, {len(lines[2])})

    def test_a_null_is_faint_and_the_word_is_not(self):
        text = self.shown("""sql "SELECT * FROM VALUES ('NULL'), (NULL), ('')" """, NO_COLOR="")
        self.assertEqual(text.splitlines()[3:], ["NULL", "\x1b[2mNULL\x1b[0m", "", "3 rows"])

    def test_beyond_50_rows_only_both_ends_are_shown(self):
        self.assertEqual(self.numbers(0), ["0 rows"])
        self.assertEqual(self.numbers(50), [*map(str, range(50)), "50 rows"])
        for count in (51, 30_000):
            ends = [*map(str, range(20)), "⋮", *map(str, range(count - 20, count))]
            self.assertEqual(self.numbers(count), [*ends, f"{count:,} rows (40 shown)"])

    def test_it_fits_any_width_and_cuts_no_number(self):
        self.write({"wide.csv": ("first,a,b,c,d,last\n" + f"123456789012345,{'語' * 40},x,y,{'z' * 90},7\n").encode()})
        for columns in (8, 24, 41, 70, 300):
            *table, count = self.shown("select wide.csv", columns=columns).splitlines()
            self.assertLessEqual(max(map(width_of, table)), columns)
            self.assertEqual("123456789012345" in table[3], columns > 8)
            self.assertEqual("6 columns" in count, columns < 70)
            self.assertEqual("…" in table[3], columns < 300)

    def test_text_and_a_table_can_be_asked_for(self):
        self.write({"t.csv": b"a,b\n1,x\n"})
        self.assertEqual(self.shown("select t.csv --out-format text"), "a,b\n1,x\n")
        self.assertEqual(self.shown("select t.csv --out-delimiter ';'"), "a;b\n1;x\n")
        self.assertEqual(self.shown("select t.csv --out-format jsonl"), '{"a":1,"b":"x"}\n')
        self.assertEqual(self.saltjoin("select t.csv --select a,b").out, b"a,b\n1,x\n")
        self.assertEqual(self.saltjoin("select t.csv --out-format table").out.decode(), self.shown("select t.csv"))
        self.assertIn("only for standard output", self.shown("select t.csv --out-format table -o t.txt", status=2))

    def test_the_differences_of_two_tables_are_a_table_too(self):
        self.write({"a.csv": b"id,v\n1,x\n", "b.csv": b"id,v\n1,y\n"})
        self.assertRegex(self.shown("diff a.csv b.csv --key id", status=4), r"changed │ +1 +│ v +│ x +│ y\n1 row\n")

    def test_binary_formats_are_refused(self):
        self.write({"t.csv": b"a,b\n1,x\n"})
        for option in ("--out-format parquet", "--out-format arrow", "--compress gz"):
            self.assertIn("standard output is a terminal", self.shown(f"select t.csv {option}", status=2))

    def test_a_progress_bar_shows_until_the_first_row(self):
        for option in ("", "--out-format text"):
            process, reader = self.start_on_terminal(f"select - --header all --where 'n > 0' --batch-size 64K {option}")
            os.set_blocking(reader, False)
            process.stdin.write(b"n\n")
            before = b""
            while b" read, " not in before:
                self.assertIsNone(process.poll())
                process.stdin.write(b"0\n" * (1 << 16))
                process.stdin.flush()
                try:
                    before += os.read(reader, 1 << 16)
                except BlockingIOError:
                    continue
            os.set_blocking(reader, True)
            process.stdin.write(b"7\n")
            status, rest = self.rest_of(process, reader)
            after_bar = (before.decode() + rest).rpartition("\r\x1b[K")[2]
            self.assertEqual(status, 0)
            self.assertTrue(re.match(r" *n\n(.*\n.*\n)? *7\n", after_bar), after_bar)
