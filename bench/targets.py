"""Each target as a check: which runs it needs, and the figure that decides it."""

import json
import math
import os
import statistics
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from bench.arena import Arena
from bench.jobs import Job, Jobs, in_parquet, one_key, ten_rows, with_sparse_ids
from bench.peers.catalog import CLICKHOUSE, CUDF, DUCKDB, FLOOR, GUNZIP, POLARS, Peer
from bench.process import RunError, run_timed
from bench.runs import MIB, Measurement, Run
from bench.tpc.tables import Tables
from bench.tpc.timing import measure_queries, time_engines, time_queries

SAME_MEMORY = 1.1  # Peak memory differs by a few percent between equal runs.
GPU_SCALE = 5  # A GPU's jobs have five times the rows.
USUAL_LEAD = 3  # Over the fastest peer, for the CPU engine.
LEADS = {"plain": 8, "sparse": 6, "total": 5, "sorted": 5, "three": 5, "large": 5, "cities": 5}
SCAN_QUERIES = ("q1", "q6", "q12", "q14", "q19")  # Those of TPC-H that mostly scan and filter.
CPU, GPU, AUTO = "--device cpu", "--device gpu", "--device auto"

Status = Literal["met", "missed", "failed", "not judged", "shown"]


@dataclass(frozen=True)
class Verdict:
    what: str
    measured: str
    target: str
    status: Status


@dataclass(frozen=True)
class Venue:
    arena: Arena
    jobs: Jobs
    peers: tuple[Peer, ...]  # Those that are installed or stored.

    def rivals(self, job: Job, *others: Peer) -> list[Run]:
        return [Run(job, peer) for peer in (DUCKDB, POLARS, CLICKHOUSE, *others) if peer in self.peers]


Check = Callable[[], Iterator[Verdict]]


def at_least(what: str, value: float, target: float, unit: str = "x") -> Verdict:
    return Verdict(what, f"{value:.2f}{unit}", f"at least {target:g}{unit}", "met" if value >= target else "missed")


def at_most(what: str, value: float, target: float, unit: str = "x") -> Verdict:
    return Verdict(what, f"{value:.2f}{unit}", f"at most {target:g}{unit}", "met" if value <= target else "missed")


def exactly(what: str, value: object, target: object) -> Verdict:
    return Verdict(what, str(value), str(target), "met" if value == target else "missed")


def ratios_in_turns(above: Measurement, below: Measurement) -> list[float]:
    """The machine's speed drifts, so each run is set against the one next to it, if both were repeated."""
    if min(len(above.times), len(below.times)) == 1 or above.stored or below.stored:
        return [above.seconds / below.seconds]
    return [first / second for first, second in zip(above.times, below.times, strict=False)]


def with_spread(verdict: Verdict, ratios: list[float]) -> Verdict:
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    return replace(verdict, measured=verdict.measured + spread)


def time_at_most(what: str, taken: Measurement, other: Measurement, target: float) -> Verdict:
    ratios = ratios_in_turns(taken, other)
    return with_spread(at_most(what, statistics.median(ratios), target), ratios)


def speed_up(ours: Measurement, rivals: list[Measurement], target: float | None) -> Verdict:
    finished = [rival for rival in rivals if rival.times]
    wanted = f"at least {target:g}x" if target else ""
    if not finished:
        return Verdict(f"{ours.job}: speed against the fastest peer", "no peer finished", wanted, "not judged")
    best = min(finished, key=lambda rival: rival.seconds)
    ratios = ratios_in_turns(best, ours)
    what, factor = f"{ours.job}: speed against {best.contender}", statistics.median(ratios)
    verdict = at_least(what, factor, target) if target else Verdict(what, f"{factor:.2f}x", "", "shown")
    return with_spread(verdict, ratios)


def stage_times(taken: Measurement) -> Verdict:
    stages = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in taken.report["stage_seconds"].items())
    return Verdict(f"{taken.job}, {taken.contender}: seconds of all workers", stages, "", "shown")


def largest_partition(taken: Measurement) -> float:
    step = taken.report["steps"][0]
    return float(step["largest_partition_rows"] / step["mean_partition_rows"])


def against_peers(venue: Venue, job: Job, device: str, target: float) -> Iterator[Verdict]:
    rivals = venue.rivals(job, CUDF) if device == GPU else venue.rivals(job)
    ours, _, *theirs = venue.arena.measure(Run(job, flags=device), Run(job, FLOOR), *rivals)
    verdict = speed_up(ours, theirs, target)
    if job.data.gzip_orders and GUNZIP in venue.peers:
        (alone,) = venue.arena.measure(Run(job, GUNZIP))
        if verdict.status != "met" and alone.times:  # Then decompression has to be the limit.
            yield replace(verdict, status="shown")
            verdict = at_most(f"{job.title}: time against decompressing alone", ours.seconds / alone.seconds, 1.2)
    yield verdict


def small_job(venue: Venue) -> Iterator[Verdict]:
    run = Run(ten_rows(), flags=AUTO)
    (ours,) = venue.arena.measure(run)
    yield at_most(f"{ours.job}: time", ours.seconds * 1000, 20, " ms")
    yield exactly(f"{ours.job}: CUDA", "started" if venue.arena.starts_cuda(run) else "not started", "not started")


def streaming_memory(venue: Venue, *sizes: Job) -> Iterator[Verdict]:
    tenth, whole = venue.arena.measure(*(Run(job, flags=CPU, once=True) for job in sizes))
    yield at_most(
        f"{whole.job}: memory against a tenth of the orders", whole.peak_bytes / tenth.peak_bytes, SAME_MEMORY
    )


def with_duckdb(check: Check) -> Iterator[Verdict]:
    """For the checks whose inputs DuckDB writes, or whose results it reads."""
    if DUCKDB.version() is None:
        yield Verdict("this check needs DuckDB", "it is not installed", "", "not judged")
    else:
        yield from check()


def in_parquet_against_peers(venue: Venue, text_job: Job) -> Iterator[Verdict]:
    job = in_parquet(with_sparse_ids(text_job))
    yield from against_peers(venue, job, CPU, 2)
    ours, theirs = venue.arena.measure(Run(job, flags=CPU), Run(job, DUCKDB))
    if theirs.times:
        what = f"{job.title}: file of {ours.result_bytes / MIB:,.0f}M against DuckDB's"
        yield at_most(what, ours.result_bytes / theirs.result_bytes, 1.1)
        what = f"{job.title}: memory of {ours.peak_bytes / MIB:,.0f}M against DuckDB's"
        yield at_most(what, ours.peak_bytes / theirs.peak_bytes, 1)


def top_ten(venue: Venue) -> Iterator[Verdict]:
    whole, top = venue.arena.measure_in_turns(Run(venue.jobs.retail(), flags=CPU), Run(venue.jobs.top_ten(), flags=CPU))
    yield time_at_most(f"{top.job}: time against the join", top, whole, 1)
    yield at_most(f"{top.job}: memory against the join", top.peak_bytes / whole.peak_bytes, SAME_MEMORY)


def salting(venue: Venue, jobs: Jobs, job: Job, device: str, partitions: str) -> Iterator[Verdict]:
    flags = f"{device} --strategy repartition {partitions}".strip()
    uniform, salted, plain = venue.arena.measure_in_turns(
        Run(jobs.retail(), flags=flags), Run(job, flags=flags), Run(job, flags=f"{flags} --salts off", once=True)
    )
    yield time_at_most(f"{job.title}: repartition's time against uniform keys", salted, uniform, 1.1)
    balance = at_most(f"{job.title}: largest partition against the mean", largest_partition(salted), 1.25)
    yield replace(balance, measured=f"{balance.measured} (--salts off: {largest_partition(plain):.2f}x)")
    if not partitions:
        yield from map(stage_times, (uniform, salted, plain))


def restoring_order(venue: Venue) -> Iterator[Verdict]:
    flags = f"{CPU} --strategy repartition"
    jobs = (venue.jobs.retail(), venue.jobs.in_any_order())
    ordered, unordered = venue.arena.measure_in_turns(*(Run(job, flags=flags) for job in jobs))
    yield exactly(f"{unordered.job}: bytes", unordered.result_bytes, ordered.result_bytes)
    yield time_at_most(f"{ordered.job}: repartition's time against any order", ordered, unordered, 1.25)
    memory = f"{ordered.peak_bytes / unordered.peak_bytes:.2f}x"
    yield Verdict(f"{ordered.job}: repartition's memory against any order", memory, "", "shown")


def hot_asof(venue: Venue) -> Iterator[Verdict]:
    job = venue.jobs.asof(0.5)
    even, hot = venue.arena.measure_in_turns(Run(venue.jobs.asof(), flags=CPU), Run(job, flags=CPU))
    yield time_at_most(f"{job.title}: time against even keys", hot, even, 1.5)


def exploding_key(venue: Venue) -> Iterator[Verdict]:
    rows = max(10, round(70_000 * math.sqrt(venue.jobs.scale)))
    sizes = (round(rows / math.sqrt(10)), rows)
    tenth, whole = venue.arena.measure(*(Run(one_key(size), flags=CPU, once=True) for size in sizes))
    yield exactly(f"{whole.job}: rows through a pipe", whole.piped_rows, rows * rows)
    yield exactly(f"{whole.job}: rows in the report", whole.report["rows_written"], rows * rows)
    # The inputs grow too, by the root of ten: allow for their index.
    yield at_most(
        f"{whole.job}: memory beyond a tenth of the pairs", (whole.peak_bytes - tenth.peak_bytes) / MIB, 16, "M"
    )


def spilling_job(venue: Venue, share: float = 1) -> Job:
    """At scale 1, each input has a little over five times 256M."""
    return venue.jobs.retail("larger than memory", size=(58 * share, 42 * share))


def limited(venue: Venue, job: Job, memory_mib: int) -> list[Run]:
    """saltjoin, then DuckDB if it is there, under one limit."""
    limit = max(64, round(memory_mib * venue.jobs.scale))
    beside = [Run(job, DUCKDB, memory_mib=limit)] if DUCKDB in venue.peers else []
    return [Run(job, flags=CPU, memory_mib=limit), *beside]


def spilled(verdict: Verdict, *taken: Measurement) -> Verdict:
    if all(each.report["spilled_bytes"] for each in taken):
        return verdict
    return replace(verdict, measured=f"{verdict.measured}, but a run did not spill", status="not judged")


def spilling(venue: Venue) -> Iterator[Verdict]:
    job = spilling_job(venue)
    runs = limited(venue, job, 256)
    free, ours, *beside = venue.arena.measure_in_turns(Run(job, flags=CPU), *runs)
    limit = (runs[0].memory_mib or 0) * MIB
    yield spilled(at_most(f"{job.title}: peak memory against the limit", ours.peak_bytes / limit, 1.25), ours)
    yield spilled(time_at_most(f"{job.title}: time against no limit, same bytes", ours, free, 3), ours)
    yield speed_up(ours, beside, None)


def spill_growth(venue: Venue) -> Iterator[Verdict]:
    """Both jobs spill and merge in one pass, and the files of both fit the page cache many times over."""
    runs = (limited(venue, spilling_job(venue, share), 96)[0] for share in (0.04, 0.4))
    tenth, whole = venue.arena.measure_in_turns(*runs)
    growth = time_at_most(f"{whole.job}: time against a tenth of the rows", whole, tenth, 12)
    yield spilled(growth, tenth, whole)
    moved = sum(each["bytes_read"] for each in whole.report["inputs"]) + whole.report["bytes_written"]
    what = f"{whole.job}: bytes spilled against those read and written"
    yield spilled(at_most(what, whole.report["spilled_bytes"] / moved, 1.2), whole)
    yield from map(stage_times, (tenth, whole))


def hot_group(venue: Venue, jobs: Jobs, device: str) -> Iterator[Verdict]:
    uniform, hot = venue.arena.measure_in_turns(Run(jobs.total(), flags=device), Run(jobs.total(0.9), flags=device))
    yield time_at_most(f"{hot.job}: time against uniform groups", hot, uniform, 1.1)


def hot_window(venue: Venue) -> Iterator[Verdict]:
    even, hot = venue.arena.measure_in_turns(*(Run(venue.jobs.window(share), flags=CPU) for share in (0, 0.5)))
    yield time_at_most(f"{hot.job}: time against even partitions", hot, even, 1.5)


def queries_against_peers(venue: Venue, tables: Tables, mean: float, least: float | None) -> Iterator[Verdict]:
    """TPC-H is set against the fastest peer for each query, and TPC-DS against DuckDB."""
    others = [peer for peer in (POLARS, CLICKHOUSE) if peer in venue.peers and tables.suite == "tpc-h"]
    factors = []
    for contest in time_queries(venue.arena, tables, CPU.split(), others):
        best, duckdb = contest.by_peer[contest.fastest], contest.by_peer[DUCKDB]
        factors.append(best.lead)
        what = f"{tables.title}, {best.query}"
        times = [f"{peer.name} {timing.theirs:.2f} s" for peer, timing in contest.by_peer.items()]
        times += [f"{peer.name} failed ({cause[-80:]})" for peer, cause in contest.failures.items()]
        yield Verdict(what, f"{best.ours:.2f} s, {', '.join(times)}, {best.lead:.2f}x", "", "shown")
        if tables.suite == "tpc-h" and not tables.is_text and best.query in SCAN_QUERIES:
            yield at_least(f"{what}: speed against DuckDB", duckdb.lead, 1)
            memory = f"{what}: memory of {duckdb.our_bytes / MIB:,.0f}M against DuckDB's"
            yield at_most(memory, duckdb.our_bytes / duckdb.their_bytes, 1)
    for name, factor, target in (
        ("geometric mean", statistics.geometric_mean(factors), mean),
        ("least", min(factors), least),
    ):
        what = f"{tables.title}: speed against {'the fastest peer' if others else 'DuckDB'}, {name}"
        yield at_least(what, factor, target) if target else Verdict(what, f"{factor:.2f}x", "", "shown")


def queries_in_little_memory(venue: Venue) -> Iterator[Verdict]:
    limit_mib = 512
    tables = Tables("tpc-h", 5 * venue.jobs.scale)
    usages = dict(measure_queries(venue.arena, tables, [*CPU.split(), f"--memory={limit_mib}M"]))
    for name, usage in usages.items():
        yield Verdict(
            f"{tables.title}, {name}", f"{usage.seconds:.2f} s, {usage.peak_bytes / MIB:.0f} MiB", "", "shown"
        )
    peak = max(usage.peak_bytes for usage in usages.values())
    yield at_most(f"{tables.title}: the highest peak against --memory {limit_mib}M", peak / MIB / limit_mib, 1.25)


def planning(venue: Venue) -> Iterator[Verdict]:
    count = 64
    rules = venue.arena.rules
    table = rules.scratch / "planned.csv"
    table.write_text("id,next\n" + "".join(f"{row},{row + 1}\n" for row in range(100)))
    shapes = {"chain": "t{0}.next = t{1}.id", "star": "t0.id + {0} = t{1}.id", "clique": "t{0}.id = t{1}.id"}
    for shape, key in shapes.items():
        tables = ", ".join(f"t t{number}" for number in range(count))
        keys = " AND ".join(key.format(number, number + 1) for number in range(count - 1))
        command = [
            str(rules.saltjoin),
            "sql",
            f"EXPLAIN SELECT count(*) FROM {tables} WHERE {keys}",
            f"--table=t={table}",
        ]
        times = [
            run_timed(command, None, venue.arena.seconds_left(), subprocess.DEVNULL).seconds for _ in range(rules.runs)
        ]
        yield at_most(f"planning a {shape} of {count} tables", statistics.median(times), 1, " s")


def cpu_checks(venue: Venue) -> dict[str, Check]:
    jobs = venue.jobs
    checks: dict[str, Check] = {"tiny": partial(small_job, venue)}
    for name, job in jobs.workloads().items():
        checks[name] = partial(against_peers, venue, job, CPU, LEADS.get(name, USUAL_LEAD))
    for name, size in {"plain-1m": (40, 1), "plain-5m": (40, 5)}.items():
        checks[name] = partial(against_peers, venue, jobs.retail(size=size), CPU, LEADS["plain"])
    for name, size in {"plain-sparse": (40, 2), "plain-sparse-5m": (40, 5)}.items():
        checks[name] = partial(against_peers, venue, with_sparse_ids(jobs.retail(size=size)), CPU, LEADS["sparse"])
    checks["order"] = partial(restoring_order, venue)
    checks["asof"] = partial(against_peers, venue, jobs.asof(), CPU, USUAL_LEAD)
    checks["asof-hot"] = partial(hot_asof, venue)
    checks["top"] = partial(top_ten, venue)
    sizes = (jobs.retail(size=(4, 2)), jobs.retail())
    checks["memory"] = partial(streaming_memory, venue, *sizes)
    for name, job in {"parquet": jobs.retail(), "parquet-total": jobs.total()}.items():
        checks[name] = partial(with_duckdb, partial(in_parquet_against_peers, venue, job))
    checks["parquet-memory"] = partial(with_duckdb, partial(streaming_memory, venue, *map(in_parquet, sizes)))
    for name, job in jobs.skewed().items():
        checks[f"salt-{name}"] = partial(salting, venue, jobs, job, CPU, "--partitions 64")
    checks["hot-group"] = partial(hot_group, venue, jobs, CPU)
    checks["pairs"] = partial(exploding_key, venue)
    checks["spill"] = partial(spilling, venue)
    checks["spill-growth"] = partial(spill_growth, venue)
    for name, (tables, mean, least) in {
        "tpch-text": (Tables("tpc-h", jobs.scale, is_text=True), 4, None),
        "tpch-parquet": (Tables("tpc-h", 2 * jobs.scale), 1.25, 0.6),
        "tpcds": (Tables("tpc-ds", jobs.scale), 1, 0.33),
    }.items():
        checks[name] = partial(with_duckdb, partial(queries_against_peers, venue, tables, mean, least))
    checks["tpch-memory"] = partial(with_duckdb, partial(queries_in_little_memory, venue))
    checks["window-hot"] = partial(hot_window, venue)
    checks["planning"] = partial(planning, venue)
    return checks


def cores_up_to(wanted: int) -> int:
    return min(wanted, len(os.sched_getaffinity(0)))


def warm_up_gpu(venue: Venue) -> None:
    """The driver compiles and caches kernels in a first run, and Python the peers' modules. No figure is kept."""
    jobs = Jobs(venue.jobs.scale / 100)
    for job in (jobs.retail(), jobs.total()):
        venue.arena.measure(Run(job, flags=GPU, once=True), *venue.rivals(job, CUDF))
    venue.arena.measurements.clear()


def gpu_at_a_glance(venue: Venue, job: Job) -> Iterator[Verdict]:
    """A job that is quick to make and to run, so that even a short stay says whether the GPU pays."""
    ours, on_cpu, *theirs = venue.arena.measure(Run(job, flags=GPU), Run(job, flags=CPU), *venue.rivals(job, CUDF))
    yield speed_up(ours, [on_cpu], None)
    yield speed_up(ours, theirs, None)


def gpu_headline(venue: Venue, job: Job) -> Iterator[Verdict]:
    cores = cores_up_to(16)
    ours, on_cpu, floor, start_up, *theirs = venue.arena.measure(
        Run(job, flags=GPU, cores=cores),
        Run(job, flags=CPU, cores=cores, once=True),
        Run(job, FLOOR, cores=cores),
        Run(ten_rows(), flags=GPU),
        *(replace(rival, cores=cores) for rival in venue.rivals(job, CUDF)),
    )
    yield speed_up(ours, theirs, 5)
    if floor.times:
        what = f"{job.title}: time, less CUDA's start-up of {start_up.seconds:.2f} s, against the floor"
        yield at_most(what, (ours.seconds - start_up.seconds) / floor.seconds, 1.3)
    yield from map(stage_times, (ours, on_cpu))


def gpu_on_few_cores(venue: Venue, job: Job) -> Iterator[Verdict]:
    cores = cores_up_to(4)
    gpu, cpu = venue.arena.measure_in_turns(Run(job, flags=GPU, cores=cores), Run(job, flags=CPU, cores=cores))
    yield speed_up(gpu, [cpu], 2)


def gpu_tpch(venue: Venue, is_text: bool) -> Iterator[Verdict]:
    cores = cores_up_to(16)
    tables = Tables("tpc-h", 10 * venue.jobs.scale, is_text)
    what, leads = f"speed against the CPU engine, on {cores} cores", []
    for timing in time_engines(venue.arena, tables, cores):
        leads.append(timing.lead)
        yield Verdict(f"{tables.title}, {timing.query}: {what}", f"{timing.lead:.2f}x", "", "shown")
    yield at_least(f"{tables.title}: {what}, geometric mean", statistics.geometric_mean(leads), 2)


def gpu_stages(venue: Venue) -> Iterator[Verdict]:
    rules = venue.arena.rules
    with (rules.scratch / "stages.json").open("w+") as results:
        command = [str(rules.saltjoin.with_name("saltjoin-stages")), "--device=gpu", "--benchmark_format=json"]
        command.append(f"--rows={venue.jobs.rows(10)}")
        try:
            run_timed(command, None, venue.arena.seconds_left(), results.fileno())
        except RunError:
            venue.arena.seconds_left()  # A run that the deadline has stopped is out of time, and no failure.
            raise
        results.seek(0)
        stages = {stage["name"].split("/")[0]: stage for stage in json.load(results)["benchmarks"]}
    for name, stage in stages.items():
        if stage.get("error_occurred"):
            raise RunError(f"{name}: {stage['error_message']}")
        speeds = (
            f"{stage.get('bytes_per_second', 0) / 1e9:.1f} GB/s, {stage.get('items_per_second', 0) / 1e6:.0f}M rows/s"
        )
        yield Verdict(f"stage {name}", speeds, "", "shown")
    join = stages["index_and_probe"]
    milliseconds = join["real_time"] * {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}[join["time_unit"]]
    yield at_most("index and probe, keys on the device", milliseconds, 2, " ms")
    yield at_least("finding rows and fields", stages["find_rows"]["bytes_per_second"] / 1e9, 100, " GB/s")
    yield at_least("assembling output", stages["write"]["bytes_per_second"] / 1e9, 100, " GB/s")


def auto_device(venue: Venue, job: Job) -> Iterator[Verdict]:
    auto, *engines = venue.arena.measure_in_turns(*(Run(job, flags=device) for device in (AUTO, CPU, GPU)))
    what = f"{job.title}: auto ({auto.report['device']}) against the faster engine"
    yield time_at_most(what, auto, min(engines, key=lambda engine: engine.seconds), 1.1)


def gpu_checks(venue: Venue) -> dict[str, Check]:
    """The weightiest come first, in case time runs out."""
    jobs, big = venue.jobs, Jobs(venue.jobs.scale * GPU_SCALE)
    checks: dict[str, Check] = {
        "glance-plain": partial(gpu_at_a_glance, venue, jobs.retail()),
        "glance-total": partial(gpu_at_a_glance, venue, jobs.total()),
        "stages": partial(gpu_stages, venue),
        "tiny": partial(small_job, venue),
        "plain": partial(gpu_headline, venue, big.retail()),
        "total": partial(against_peers, venue, big.total(), GPU, 3),
        "salt": partial(salting, venue, big, big.hot(), GPU, ""),
    }
    for name, job in {"plain": big.retail(), "total": big.total(), "large": big.large()}.items():
        checks[f"4-cores-{name}"] = partial(gpu_on_few_cores, venue, job)
    checks["hot-group"] = partial(hot_group, venue, big, GPU)
    checks["sorted"] = partial(against_peers, venue, jobs.sorted(), GPU, LEADS["sorted"])
    checks["tpch-text"] = partial(gpu_tpch, venue, is_text=True)
    checks["tpch-parquet"] = partial(gpu_tpch, venue, is_text=False)
    checks["cities"] = partial(against_peers, venue, big.cities(), GPU, 2)
    checks["three"] = partial(against_peers, venue, big.three_tables(), GPU, 3)
    for name, job in jobs.skewed().items():
        checks[f"salt-{name}"] = partial(salting, venue, jobs, job, GPU, "--partitions 64")
    for name, job in {"plain": big.retail(), "total": big.total()}.items():
        checks[f"auto-big-{name}"] = partial(auto_device, venue, job)
    for size, sized in {"small": Jobs(jobs.scale / 40), "medium": jobs}.items():
        for name, job in sized.workloads().items():
            checks[f"auto-{size}-{name}"] = partial(auto_device, venue, job)
    return checks
