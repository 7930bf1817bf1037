"""Compressed inputs and archives, written by Python's libraries or by hand, and whole or cut off."""

import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

from harness import ProgramTest

ROWS = 30000
TEXT = b"id\tn\n" + b"".join(b"%d\t1\n" % (row * row) for row in range(ROWS))
COUNT = "--agg sum(n) --no-out-header --quiet"
COUNTED = b"%d\n" % ROWS


def pieces(data, size):
    return [data[at : at + size] for at in range(0, len(data), size)]


def snappy_literal(text):
    """From 128 bytes to under 16K."""
    return bytes([len(text) & 127 | 128, len(text) >> 7, 61 << 2]) + struct.pack("<H", len(text) - 1) + text


def lz4_literal(text):
    """At least 15 bytes."""
    full, rest = divmod(len(text) - 15, 255)
    return b"\xf0" + b"\xff" * full + bytes([rest]) + text


def hadoop_blocks(compress):
    def block(text):
        packed = [compress(piece) for piece in pieces(text, (len(text) + 1) // 2)]
        return struct.pack(">I", len(text)) + b"".join(struct.pack(">I", len(piece)) + piece for piece in packed)

    return b"".join(map(block, pieces(TEXT, len(TEXT) // 20 + 1)))


def lz4_frame():
    blocks = (struct.pack("<I", len(block)) + block for block in map(lz4_literal, pieces(TEXT, len(TEXT) // 9 + 1)))
    return b"\x04\x22\x4d\x18\x60\x40\x82" + b"".join(blocks) + bytes(4)


def gzip_with_long_header():
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", 700) + bytes(700) + b"n" * 200000 + b"\0comment\0"
    return header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + gzip.compress(TEXT)[10:]


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zipped(files, method=zipfile.ZIP_DEFLATED, into=io.BytesIO, zip64=False):
    target = into()
    with zipfile.ZipFile(target, "w", method) as archive:
        for name, text in files.items():
            with archive.open(name, "w", force_zip64=zip64) as entry:
                entry.write(text)
    return target.getvalue()


READABLE = {
    "xz": lzma.compress(TEXT[:1000]) + lzma.compress(TEXT[1000:]),
    "frame": lz4_frame(),
    "gzip": gzip_with_long_header(),
    "zip": zipped({"a.tsv": TEXT}),
    "stored-zip": zipped({"a.tsv": TEXT}, zipfile.ZIP_STORED),
    "streamed-zip": zipped({"a.tsv": TEXT}, into=Unseekable),
    "zip64": zipped({"a.tsv": TEXT}, into=Unseekable, zip64=True),
    "mac-zip": zipped({"d/": b"", "d/a.tsv": TEXT, "__MACOSX/d/._a.tsv": b"\0\5\x16\7"}),
    "part.deflate": zlib.compress(TEXT[:1000]) + zlib.compress(TEXT[1000:]),
    "part.snappy": hadoop_blocks(snappy_literal),
    "part.lz4": hadoop_blocks(lz4_literal),
}


class Archives(ProgramTest):
    def test_each_is_read(self):
        self.write(READABLE)
        for name, packed in READABLE.items():
            with self.subTest(name):
                self.assert_prints(self.saltjoin(f"aggregate {name} {COUNT}"), COUNTED)
                if not name.startswith("part"):
                    self.assert_prints(self.saltjoin(f"aggregate - {COUNT}", feed=packed), COUNTED)

    def test_each_is_refused_if_cut_off(self):
        for name, packed in READABLE.items():
            for size in (9, len(packed) // 2, len(packed) - (300 if "zip" in name else 1)):
                with self.subTest(name, size=size):
                    self.write({name: packed[:size]})
                    self.assert_status(self.saltjoin(f"aggregate {name} {COUNT}"), 1, name, "truncated")

    def test_a_changed_byte_in_a_zip(self):
        self.write({"a.zip": READABLE["stored-zip"].replace(b"\n49\t1", b"\n49\t2")})
        self.assert_status(self.saltjoin(f"aggregate a.zip {COUNT}"), 1, "checksum")

    def test_text_under_a_hadoop_name(self):
        for name in ("a.deflate", "a.snappy", "a.lz4"):
            self.write({name: TEXT})
            self.assert_status(self.saltjoin(f"aggregate {name} {COUNT}"), 1, name, "damaged")

    def test_a_zip_of_several_files(self):
        self.write({"a.zip": zipped({"README": b"Sales.\n", "a.tsv": TEXT})})
        self.assert_status(self.saltjoin(f"aggregate a.zip {COUNT}"), 1, "a.zip", "several files")
        piped = self.saltjoin(f"aggregate - {COUNT}", feed=zipped({"a.tsv": TEXT, "b.tsv": TEXT}))
        self.assert_status(piped, 1, "several files")

    def test_a_workbook(self):
        self.write({"a.xlsx": zipped({"[Content_Types].xml": b"<Types/>", "xl/workbook.xml": b"<workbook/>"})})
        self.assert_status(self.saltjoin(f"aggregate a.xlsx {COUNT}"), 1, "xlsx workbook")

    def test_a_tar(self):
        self.write({"a.tsv": TEXT})
        for name, mode in (("plain", "w"), ("packed", "w:gz")):
            with tarfile.open(self.root / name, mode) as archive:
                archive.add(self.root / "a.tsv", "a.tsv")
            self.assert_status(self.saltjoin(f"aggregate {name} {COUNT}"), 1, name, "tar archive")
