"""Files as Spark reaches them, through Hadoop's FileSystem. A local one goes by its absolute path, others by URI."""

import ctypes
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from importlib import resources
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from py4j.protocol import Py4JJavaError
from pyspark import RDD, SparkContext, SparkFiles
from pyspark.serializers import NoOpSerializer

from saltjoin_spark.executor import extents_of, is_local
from saltjoin_spark.program import USAGE, Failure, Frame, Message

WILDCARDS = r"[*?\[\]{}\\]"
AT_FDCWD, RENAME_NOREPLACE, RENAME_EXCHANGE = -100, 1, 2
JAVA_CLASSES = ("RangeReader", "PartWriter")


class Part(NamedTuple):
    file: str
    folders: str  # Those of its partition, each with a slash.


def is_hidden(name: str, is_directory: bool) -> bool:
    """A folder such as `_c=1` may be a partition, which the program decides."""
    may_be_partition = is_directory and "=" in name
    return name.startswith(".") or (name.startswith("_") and not may_be_partition) or name.endswith("._COPYING_")


def folders_below(pattern: str, root: str, file: str) -> str:
    """Those between the input's directory, or its glob's first wildcard, and the file."""
    pairs = enumerate(zip(pattern.split("/"), root.split("/"), strict=False))
    first = next((at for at, (wanted, found) in pairs if wanted != found), len(root.split("/")))
    return "/".join(file.split("/")[first:-1])


def is_within(inner: str, outer: str) -> bool:
    inner, outer = (os.path.realpath(path) if is_local(path) else path for path in (inner, outer))
    return PurePosixPath(inner).is_relative_to(outer)


def _rename_with(flag: int, name: str, other: str) -> bool:
    """Linux's renameat2, which neither Python nor Hadoop offers. False if it has failed, or is not there."""
    call = getattr(ctypes.CDLL(None), "renameat2", None)
    return call is not None and call(AT_FDCWD, os.fsencode(name), AT_FDCWD, os.fsencode(other), flag) == 0


def name_of(path: Any) -> str:
    uri = path.toUri()
    return str(uri.getPath() if uri.getScheme() == "file" else path.toString())


class Storage:
    def __init__(self, context: SparkContext) -> None:
        self._context = context
        jvm: Any = context._jvm
        self._jvm = jvm
        self._configuration = context._jsc.hadoopConfiguration()
        self.hadoop = jvm.org.apache.hadoop.fs
        self.listed: list[Message] = []  # All files that listing() has given.

    def absolute(self, typed: str) -> str:
        path = self._jvm.org.apache.hadoop.fs.Path(typed)
        return name_of(path.getFileSystem(self._configuration).makeQualified(path))

    def find(self, name: str) -> tuple[Any, Any]:
        """Hadoop's file system and path."""
        path = self._jvm.org.apache.hadoop.fs.Path("file://" + name if is_local(name) else name)
        system = path.getFileSystem(self._configuration)
        return system.getRawFileSystem() if is_local(name) else system, path

    def exists(self, name: str) -> bool:
        system, path = self.find(name)
        return bool(system.exists(path))

    def is_directory(self, name: str) -> bool:
        system, path = self.find(name)
        return bool(system.isDirectory(path))

    def entries(self, name: str) -> dict[str, bool]:
        """Whether each is a file."""
        name = self.absolute(name)
        system, path = self.find(name)
        if not system.exists(path):
            return {}
        if not self.is_directory(name):
            raise Failure(f"{name}: exists and is not a directory", USAGE)
        return {status.getPath().getName(): status.isFile() for status in system.listStatus(path)}

    def permitted_entries(self, name: str) -> dict[str, bool]:
        """The same, but nothing for a file, or for a folder that the user may not list."""
        try:
            return self.entries(name) if self.is_directory(self.absolute(name)) else {}
        except Py4JJavaError as error:
            if not error.java_exception.getClass().getSimpleName().startswith(("AccessControl", "AccessDenied")):
                raise
            return {}

    def matches(self, pattern: str) -> list[str]:
        """A hidden name that the pattern spells out is meant; one that a wildcard found is not."""
        system, path = self.find(pattern)
        if system.exists(path):
            return [pattern]
        # Hadoop takes ** for *, so the folders at any depth are found here, and each is given the rest of the pattern.
        start, stars, rest = pattern.partition("/**")
        if stars:
            below = (status for root in self.matches(start or "/") for status in self._walk(root))
            folders = [name_of(status.getPath()) for status in below if status.isDirectory()]
            rest = rest if rest.startswith("/") else "/*" + rest
            escaped = [re.sub(WILDCARDS, r"\\\g<0>", folder) for folder in folders]
            return sorted({match for folder in escaped for match in self.matches(folder + rest)})
        spelled = set(pattern.split("/"))

        def is_meant(status: Any) -> bool:
            *folders, last = name_of(status.getPath()).split("/")
            parts = [*((folder, True) for folder in folders), (last, status.isDirectory())]
            return not any(is_hidden(name, is_directory) for name, is_directory in parts if name not in spelled)

        return [name_of(status.getPath()) for status in system.globStatus(path) or [] if is_meant(status)]

    def _log_files(self, log: str) -> list[Message]:
        """Those of a Delta Lake table's log, if there is one."""
        found = []
        for folder in filter(self.is_directory, (log, f"{log}/_sidecars")):
            system, path = self.find(folder)
            statuses = (status for status in system.listStatus(path) if status.isFile())
            found += [{"path": name_of(status.getPath()), "end": status.getLen()} for status in statuses]
        return found

    def refuse_changed(self, files: list[Message]) -> None:
        """Tasks read a file at different times, so they may have seen two versions of it."""
        for file in (file for file in files if "modified" in file):
            system, path = self.find(file["path"])
            status = system.getFileStatus(path)
            if (status.getLen(), status.getModificationTime()) != (file["end"], file["modified"]):
                raise Failure(f"{file['path']}: the file was changed while the job was reading it")

    def _walk(self, name: str) -> Iterator[Any]:
        """The status of a file, or those of a folder and of all that is in it and not hidden."""
        system, path = self.find(name)
        statuses = [system.getFileStatus(path)]
        while statuses:
            status = statuses.pop()
            yield status
            if status.isDirectory():
                statuses += [
                    entry
                    for entry in system.listStatus(status.getPath())
                    if not is_hidden(entry.getPath().getName(), entry.isDirectory())
                ]

    def listing(self, typed: str) -> Message:
        """The files below a pattern's matches, and the folders that they come from unless one file is named."""
        pattern = self.absolute(typed)
        roots = self.matches(pattern)
        files: dict[str, Message] = {}
        folders: set[str] = set()
        for root in roots:
            if root != pattern:
                folders.add(root.rpartition("/")[0] or "/")
            for status in self._walk(root):
                name = name_of(status.getPath())
                if status.isDirectory():
                    folders.add(name)
                    continue
                if is_local(name) and not os.path.isfile(name):
                    raise Failure(f"{name}: a pipe cannot work on a cluster: give a path that Spark can reach", USAGE)
                files[name] = {
                    "path": name,
                    "end": status.getLen(),
                    "modified": status.getModificationTime(),
                    "folders": folders_below(pattern, root, name),
                }
        if not roots:
            folders.update(self._root_without_data(pattern))
        found = [files[name] for name in sorted(files)] or self._success_marker(sorted(folders))
        self.listed += found
        folders |= {os.path.realpath(folder) for folder in folders if is_local(folder)}
        return {
            "root": pattern,
            "files": found,
            "folders": sorted(folders),
            "log": self._log_files(f"{pattern}/_delta_log"),
        }

    def _root_without_data(self, pattern: str) -> list[str]:
        """`out/part-*` stands for the parts of `out`, even if it has none."""
        start, *wildcards = re.split(WILDCARDS, pattern)
        root = start.rpartition("/")[0] or "/"
        entries = self.permitted_entries(root) if wildcards else {}
        return [root] if entries and all(is_hidden(name, not is_file) for name, is_file in entries.items()) else []

    def _success_marker(self, folders: list[str]) -> list[Message]:
        """It stands for a table without rows, whatever it holds."""
        markers = [f"{folder}/_SUCCESS" for folder in folders]
        return [{"path": marker, "end": 0, "folders": ""} for marker in markers if self.exists(marker)][:1]

    def read(self, name: str, offset: int, size: int) -> bytes:
        system, path = self.find(name)
        # Py4J copies an array that it passes, so a read cannot fill one, and Java 8 has no call that returns one.
        with closing(system.open(path)) as stream:
            stream.seek(offset)
            copy = self._jvm.java.io.ByteArrayOutputStream(size)
            self._jvm.org.apache.commons.io.IOUtils.copyLarge(stream, copy, 0, size)
        data = bytes(copy.toByteArray())
        if len(data) < size:
            raise Failure(f"{name}: the file shrank while it was being read")
        return data

    def write(self, name: str, data: bytes) -> None:
        system, path = self.find(name)
        with closing(system.create(path)) as stream:
            stream.write(data)

    def make_directory(self, name: str) -> None:
        if is_local(name):
            os.makedirs(name, exist_ok=True)
            return
        system, path = self.find(name)
        if not system.mkdirs(path):
            raise Failure(f"{name}: cannot make the directory")

    def make_private_directory(self, name: str) -> None:
        system, path = self.find(name)
        system.mkdirs(path.getParent())
        system.mkdirs(path, self.hadoop.permission.FsPermission("700"))

    def size(self, name: str) -> int:
        system, path = self.find(name)
        return int(system.getFileStatus(path).getLen())

    def rename(self, name: str, new_name: str) -> None:
        """Hadoop would move it into a directory of the new name."""
        if is_local(name) and _rename_with(RENAME_NOREPLACE, name, new_name):
            return
        system, path = self.find(name)
        if self.exists(new_name) or not system.rename(path, self.find(new_name)[1]):
            raise Failure(f"{name}: cannot rename it to {new_name}")

    def exchange(self, name: str, other: str) -> bool:
        """Swaps the two in one step, if they are local and their file system can."""
        return is_local(name) and _rename_with(RENAME_EXCHANGE, name, other)

    def delete(self, name: str) -> None:
        system, path = self.find(name)
        system.delete(path, True)

    def blocks(self, shares: list[list[Message]]) -> RDD[Any]:
        """A partition for each share, with the bytes of its files unless they are local."""
        if all(is_local(file["path"]) or file["end"] == 0 for share in shares for file in share):
            return self._context.parallelize([], len(shares))
        ranges = [
            "\0".join(f"{file['path']}\0{begin}\0{end}" for file in share for begin, end in extents_of(file))
            for share in shares
        ]
        blocks = self._context._jsc.parallelize(ranges, len(ranges)).flatMap(self._java("RangeReader"))
        return RDD(blocks, self._context, NoOpSerializer())

    def write_parts(self, frames: RDD[Frame], directory: str) -> list[Part]:
        """Runs the tasks, and gives the files that they have written in the directory, in their order."""
        records: Any = frames.map(lambda frame: bytes([frame[1][0]]) + frame[1][1])._reserialize(NoOpSerializer())
        writer = self._java("PartWriter", "file://" + directory if is_local(directory) else directory)
        fields = "".join(records._jrdd.mapPartitions(writer).collect()).split("\0")[:-1]
        return [Part(f"{directory}/{name}", folders) for name, folders in zip(fields[::2], fields[1::2], strict=True)]

    def _java(self, name: str, *arguments: str) -> Any:
        """A new object of one of JAVA_CLASSES. Each takes Hadoop's configuration first."""
        gateway: Any = self._context._gateway
        given = gateway.new_array(self._jvm.Object, 1 + len(arguments))
        given[0] = self._jvm.org.apache.spark.util.SerializableConfiguration(self._configuration)
        for at, argument in enumerate(arguments, 1):
            given[at] = argument
        return class_loader(self._context).loadClass(name).getConstructors()[0].newInstance(given)


@lru_cache(maxsize=1)
def class_loader(context: SparkContext) -> Any:
    """Spark has a Java compiler for its own queries, so nobody need build a jar."""
    jvm: Any = context._jvm
    sources = [(resources.files("saltjoin_spark") / f"{name}.java").read_text() for name in JAVA_CLASSES]
    loader = jvm.java.lang.Thread.currentThread().getContextClassLoader()
    codes = {}
    for source in sources:
        compiler = jvm.org.codehaus.janino.SimpleCompiler()
        compiler.setParentClassLoader(loader)
        compiler.cook(source)
        codes.update(compiler.getBytecodes())
        loader = compiler.getClassLoader()
    jar = Path(SparkFiles.getRootDirectory(), "saltjoin-spark.jar")
    if not jar.exists():
        with zipfile.ZipFile(jar, "w") as archive:
            for name, code in codes.items():
                archive.writestr(f"{name}.class", code)
        context._jsc.addJar(str(jar))
    return loader
