"""Times a text join on a local S3 server, with and without 20 ms added to each request.

    make bench-s3

The status is 1 if the delay makes a job take over 1.5 times as long.
"""

import argparse
import filecmp
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from pyarrow.fs import LocalFileSystem, copy_files

from bench.s3_server import Minio, Relay, environment

DELAYS = (0, 0.02)
MOST_SLOWDOWN = 1.5
JOIN = ["--on", "2=1", "--how", "left", "--select", "a.1,b.2,a.3", "--device", "cpu", "--quiet", "--overwrite"]


def timed_join(program: Path, inputs: str, output: str, server: Minio, delay: float) -> tuple[float, int]:
    """Gives the seconds and the requests. Without a delay they pass the relay too, which takes some CPU time."""
    requests = []

    def wait(request: str) -> None:
        requests.append(request)
        time.sleep(delay)

    command = [str(program), "join", f"{inputs}/orders.tsv", f"{inputs}/products.tsv", *JOIN, "-o", output]
    with closing(Relay(server.port, wait)) as relay:
        start = time.perf_counter()
        subprocess.run(command, env=environment(relay.port), check=True)
        return time.perf_counter() - start, len(requests)


def measure(options: argparse.Namespace, folder: Path, server: Minio) -> Iterator[tuple[str, list[float], int]]:
    """Gives each job's name, its median seconds for each delay, and its requests."""
    data, expected, got = folder / "data", folder / "expected.tsv", folder / "got.tsv"
    sizes = ["--orders", options.orders, "--products", options.products]
    subprocess.run([options.program, "gen", "retail", *sizes, "--quiet", "-o", f"{data}/"], check=True)
    server.client.create_dir("shop")
    copy_files(str(data), "shop", source_filesystem=LocalFileSystem(), destination_filesystem=server.client)
    timed_join(options.program, str(data), str(expected), server, 0)
    for name, output in (("S3 to a local file", str(got)), ("S3 to S3", "s3://shop/joined.tsv")):
        rounds = [
            [timed_join(options.program, "s3://shop", output, server, delay) for delay in DELAYS]
            for _ in range(options.runs)
        ]
        if output != str(got):
            copy_files(
                "shop/joined.tsv", str(got), source_filesystem=server.client, destination_filesystem=LocalFileSystem()
            )
        if not filecmp.cmp(expected, got, shallow=False):
            sys.exit(f"{name}: the result differs from that of the local files")
        got.unlink()
        seconds = [statistics.median(taken for taken, _ in runs) for runs in zip(*rounds, strict=True)]
        yield name, seconds, rounds[0][0][1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("--orders", default="43M")
    parser.add_argument("--products", default="2M")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Minio(Path(folder))
        try:
            results = list(measure(options, Path(folder), server))
        finally:
            server.kill()
    print("| Job | Requests | Seconds | With 20 ms a request | Ratio |\n| --- | --- | --- | --- | --- |")
    for name, (plain, delayed), requests in results:
        print(f"| {name} | {requests} | {plain:.2f} | {delayed:.2f} | {delayed / plain:.2f}x |")
    return int(any(delayed > MOST_SLOWDOWN * plain for _, (plain, delayed), _ in results))


if __name__ == "__main__":
    sys.exit(main())
