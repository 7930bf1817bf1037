"""The two shapes of an output, in the folder `result`, with and without an older one in its place."""

from dataclasses import dataclass

from harness import HEADER


@dataclass(frozen=True)
class Output:
    flags: str
    name: str
    old: dict

    def content(self, test):
        """The output's files, by their path in `result`."""
        return {path: data for path, data in test.files("result").items() if path.split("/")[0] == self.name}

    def is_whole(self, test, joined):
        files = self.content(test)
        if self.name in files:
            return files[self.name] == joined
        if files.pop(f"{self.name}/_SUCCESS", None) is None:
            return False
        return HEADER + b"".join(files[path].removeprefix(HEADER) for path in sorted(files)) == joined

    def is_old(self, test):
        exists = (test.root / "result" / self.name).exists()
        return self.content(test) == self.old and exists == bool(self.old)


NEW_FILE = Output("-o result/out.csv", "out.csv", {})
NEW_PARTS = Output("-o result/out/ --part-size 400", "out", {})
OVER_FILE = Output(NEW_FILE.flags + " --overwrite", "out.csv", {"out.csv": b"older\n"})
OVER_PARTS = Output(
    NEW_PARTS.flags + " --overwrite",
    "out",
    {"out/part-00000.csv": b"older\n", "out/part-00077.csv": b"older\n", "out/_SUCCESS": b""},
)
OUTPUTS = (NEW_FILE, NEW_PARTS, OVER_FILE, OVER_PARTS)
