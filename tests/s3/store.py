"""One real server for all tests, and a bucket for each. `make test-s3` sets SALTJOIN_PROGRAM."""

import atexit
import functools
import itertools
import os
import shlex
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path

from pyarrow.fs import FileSelector

from bench.s3_server import SECRET_KEY, Minio, Relay, environment

PROGRAM = os.environ["SALTJOIN_PROGRAM"]
SCRATCH = Path(tempfile.mkdtemp(prefix="saltjoin-s3-")).resolve()
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
BUCKET_NUMBERS = itertools.count()


@functools.cache
def server():
    minio = Minio(SCRATCH)
    atexit.register(minio.kill)
    return minio


@functools.cache
def many_rows():
    """About 33M, which take several ranges to read and several pieces to upload."""
    return b"id,key,note\n" + b"".join(b"%d,%d,%0150d\n" % (row, row % 3, row) for row in range(210_000))


class StoreTest(unittest.TestCase):
    """In a command, @ stands for the test's bucket. The program runs in a local directory of the test."""

    def setUp(self):
        self.root = Path(tempfile.mkdtemp(dir=SCRATCH))
        self.bucket = f"bucket{next(BUCKET_NUMBERS)}"
        self.client = server().client
        self.client.create_dir(self.bucket)
        self.requests = []
        self._trigger = None
        self._lock = threading.Lock()
        self.relay = Relay(server().port, self._note)
        self.addCleanup(self.relay.close)

    def _note(self, request):
        with self._lock:
            self.requests.append(request.replace(f"/{self.bucket}", "@", 1))
            if self._trigger and sum(self._trigger[0] in seen for seen in self.requests) == self._trigger[1]:
                action, self._trigger = self._trigger[2], None
                action()

    def before_request(self, text, number, action):
        """Holds all requests, from the `number`th that has this text, until `action` is done."""
        self.requests.clear()
        self._trigger = text, number, action

    def put(self, key, data):
        with self.client.open_output_stream(f"{self.bucket}/{key}", compression=None) as stream:
            stream.write(data)

    def get(self, key):
        with self.client.open_input_stream(f"{self.bucket}/{key}", compression=None) as stream:
            return stream.read()

    def keys(self, folder=""):
        found = self.client.get_file_info(FileSelector(f"{self.bucket}/{folder}", recursive=True, allow_not_found=True))
        return sorted(entry.path.removeprefix(f"{self.bucket}/") for entry in found if entry.is_file)

    def unfinished_pieces(self):
        """Arrow cannot list the uploads that were neither completed nor aborted, so this looks at the server's disk."""
        return set((SCRATCH / "objects/.minio.sys/multipart").rglob("part.*"))

    def start(self, command, before=(), **variables):
        words = [word.replace("@/", f"s3://{self.bucket}/") for word in shlex.split(command)]
        return subprocess.Popen(
            [*before, PROGRAM, *words],
            cwd=self.root,
            env=environment(self.relay.port) | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def finish(self, process, status):
        with process:
            try:
                output, messages = process.communicate(timeout=60)
            finally:
                process.kill()
        self.assertEqual(process.returncode, status, messages)
        self.assertNotIn(SECRET_KEY.encode(), output + messages)
        return output, messages.decode().replace(f"s3://{self.bucket}/", "@/")

    def output_of(self, command, **settings):
        return self.finish(self.start(command, **settings), 0)[0]

    def error_of(self, command, status=1, **settings):
        return self.finish(self.start(command, **settings), status)[1]
