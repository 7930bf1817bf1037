"""What no join can avoid: read the inputs, and write as many bytes as the result has."""

import os
from concurrent.futures import ThreadPoolExecutor

from bench.query import Task

BLOCK_BYTES = 1 << 20


def main(task: Task) -> None:
    inputs = [os.open(file, os.O_RDONLY) for files in task.files for file in files]
    reads = [(file, start) for file in inputs for start in range(0, os.fstat(file).st_size, BLOCK_BYTES)]
    writes = range(0, task.result_bytes, BLOCK_BYTES)
    output = os.open(task.output, os.O_WRONLY | os.O_CREAT, 0o644)

    def work(worker: int) -> None:
        block = memoryview(bytearray(BLOCK_BYTES))
        # In step, so that one thread reads while another holds the output's lock.
        for turn in range(worker, max(len(reads), len(writes)), task.threads):
            if turn < len(reads):
                os.preadv(reads[turn][0], [block], reads[turn][1])
            if turn < len(writes):
                os.pwrite(output, block[: task.result_bytes - writes[turn]], writes[turn])

    with ThreadPoolExecutor(task.threads) as pool:
        list(pool.map(work, range(task.threads)))


if __name__ == "__main__":
    Task.given().time_alone(main)
