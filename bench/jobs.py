"""The jobs that are timed. At scale 1 a retail job has 40M orders and 2M products."""

from dataclasses import dataclass, replace

from bench.datasets import DataSet
from bench.query import Kind, Query, Step, Table

MILLION = 1_000_000
WIDE_COLUMNS = 21
ORDERS = Table("orders.tsv", ("integer", "integer", "money"))
PRODUCTS = Table("products.tsv", ("integer", "text", "money"))
RETAIL_JOIN = Query((ORDERS, PRODUCTS), (Step("a.2", "b.1", "left"),), ("a.1", "b.2", "a.3"))
PARQUET_COLUMNS = {"orders": ("order_id", "product_id", "amount"), "products": ("id", "name", "price")}


@dataclass(frozen=True)
class Job:
    title: str
    data: DataSet
    query: Query
    to_pipe: bool = False  # Whether the result goes to `wc` instead of a file.
    in_any_order: bool = False
    top_ten_by: str = ""  # The column whose ten largest values choose the rows. No peer is asked for this.
    sql: str = ""  # What saltjoin runs instead, with the first table as t. Nor is a peer asked for this.


def short(rows: int) -> str:
    for unit, size in (("M", MILLION), ("K", 1000)):
        if rows >= size:
            return f"{rows / size:.3g}{unit}"
    return str(rows)


def in_parquet(job: Job) -> Job:
    """The same job on orders and products, from Parquet to Parquet."""
    tables = tuple(
        replace(table, name=f"{stem}.parquet", names=names)
        for table, (stem, names) in zip(job.query.tables, PARQUET_COLUMNS.items(), strict=True)
    )
    data, query = replace(job.data, parquet=tables), replace(job.query, tables=tables)
    return Job(f"Parquet: {job.title}", data, query)


def with_sparse_ids(job: Job) -> Job:
    """The same job on orders and products, with the products' ids spread over 64 bits."""
    tables = (replace(ORDERS, kinds=("integer", "id", "money")), replace(PRODUCTS, kinds=("id", "text", "money")))
    data = DataSet(f"{job.data.arguments} --keys sparse")
    return Job(f"{job.title}, sparse ids", data, replace(job.query, tables=tables))


def whole_columns(letter: str, width: int) -> tuple[str, ...]:
    return tuple(f"{letter}.{place}" for place in range(1, width + 1))


@dataclass(frozen=True)
class Jobs:
    scale: float

    def rows(self, millions: float) -> int:
        return max(10, round(millions * MILLION * self.scale))

    def retail(
        self, title: str = "left join", flags: str = "", query: Query = RETAIL_JOIN, size: tuple[float, float] = (40, 2)
    ) -> Job:
        orders, products = map(self.rows, size)
        data = DataSet(f"retail --orders {orders} --products {products} --missing 0.02 {flags}".strip())
        return Job(f"{title}, {short(orders)} x {short(products)}", data, query)

    def hot(self, share: float = 0.5) -> Job:
        return self.retail(f"{share:.0%} on one key", f"--hot {share}")

    def skewed(self) -> dict[str, Job]:
        return {
            "hot50": self.hot(),
            "hot90": self.hot(0.9),
            "zipf": self.retail("Zipf 1.2", "--zipf 1.2"),
            "nulls": self.retail("50% null keys", "--null-keys 0.5"),
        }

    def uuid(self) -> Job:
        tables = (replace(ORDERS, kinds=("integer", "text", "money")), replace(PRODUCTS, kinds=("text",) * 3))
        return self.retail("UUID keys", "--keys uuid", replace(RETAIL_JOIN, tables=tables))

    def csv(self) -> Job:
        tables = (Table("orders.csv", ORDERS.kinds, quoted=True), Table("products.csv", PRODUCTS.kinds, quoted=True))
        return self.retail("quoted CSV with headers", "--format csv", replace(RETAIL_JOIN, tables=tables))

    def wide(self) -> Job:
        extra: tuple[Kind, ...] = ("integer", "text", "text")
        orders = replace(ORDERS, kinds=ORDERS.kinds + extra * (WIDE_COLUMNS // 3))
        query = replace(RETAIL_JOIN, tables=(orders, PRODUCTS), select=(*whole_columns("a", len(orders.kinds)), "b.2"))
        return self.retail(f"{len(orders.kinds)} columns", f"--extra-columns {WIDE_COLUMNS}", query, (8, 2))

    def gzip(self) -> Job:
        job = self.retail("gzip parts", query=replace(RETAIL_JOIN, tables=(replace(ORDERS, name="orders"), PRODUCTS)))
        return replace(job, data=replace(job.data, gzip_orders=True))

    def total(self, hot: float = 0) -> Job:
        query = Query((ORDERS, PRODUCTS), (Step("a.2", "b.1"),), ("a.2", "b.2"), "sum", "a.3")
        if hot:
            return self.retail(f"total, {hot:.0%} in one group", f"--hot {hot}", query)
        return self.retail("total per product", query=query)

    def three_tables(self) -> Job:
        users = Table("users.tsv", ("integer", "text", "text"))
        tables = (replace(ORDERS, kinds=(*ORDERS.kinds, "integer")), PRODUCTS, users)
        query = Query(tables, (Step("a.2", "b.1"), Step("a.4", "c.1")), ("a.1", "b.2", "c.2", "a.3"))
        job = self.retail("three tables", f"--users {self.rows(1)}", query)
        return replace(job, title=f"{job.title} x {short(self.rows(1))}")

    def large(self) -> Job:
        return self.retail("large x large", size=(20, 20))

    def sorted(self) -> Job:
        return self.retail("sorted by key", query=replace(RETAIL_JOIN, select=("a.2", "a.1", "b.2", "a.3"), sort=True))

    def in_any_order(self) -> Job:
        return replace(self.retail("left join in any order"), in_any_order=True)

    def top_ten(self) -> Job:
        return replace(self.retail("top 10 of the left join"), top_ten_by="a.3")

    def window(self, hot: float = 0) -> Job:
        over = "OVER (PARTITION BY _c1 ORDER BY _c2)"
        job = self.retail(f"window, {hot:.0%} in one partition" if hot else "window", f"--hot {hot}", size=(10, 0.1))
        return replace(job, sql=f"SELECT sum(r), max(s) FROM (SELECT rank() {over} r, sum(_c2) {over} s FROM t)")

    def cities(self) -> Job:
        rows = self.rows(40)
        query = Query((Table("visits.tsv", ("integer", "text", "integer")),), (), ("a.2",), "count")
        return Job(f"count per city, {short(rows)}", DataSet(f"cities --rows {rows} --hot 0.4"), query)

    def asof(self, hot: float = 0) -> Job:
        orders, prices = self.rows(20), self.rows(2)
        data = DataSet(f"prices --orders {orders} --prices {prices} --products {self.rows(0.1)} --hot {hot}")
        tables = (
            Table("orders.tsv", ("integer", "integer", "time")),
            Table("prices.tsv", ("integer", "time", "money")),
        )
        query = Query(tables, (Step("a.2", "b.1", "asof", ("a.3", "b.2")),), ("a.1", "a.2", "b.3"))
        title = f"as-of join, {hot:.0%} of both sides on one key" if hot else "as-of join"
        return Job(f"{title}, {short(orders)} x {short(prices)}", data, query)

    def dbbench(self) -> dict[str, Job]:
        """The questions keep db-benchmark's numbers. Its first two take the same way as the third."""

        def table(name: str, keys: int) -> Table:
            kinds: tuple[Kind, ...] = ("integer", "text")  # The keys as numbers, then as text, then the value.
            return Table(f"{name}.csv", kinds[:1] * keys + kinds[1:] * (keys + 1))

        rows = self.rows(10)
        questions = {
            3: ("medium outer on int", table("medium", 2), Step("a.2", "b.2", "left")),
            4: ("medium inner on factor", table("medium", 2), Step("a.5", "b.4")),
            5: ("big inner on int", table("big", 3), Step("a.3", "b.3")),
        }
        jobs = {}
        for number, (title, lookup, step) in questions.items():
            added = (column for column in whole_columns("b", len(lookup.kinds)) if column != step.right)
            query = Query((table("x", 3), lookup), (step,), (*whole_columns("a", 7), *added))
            jobs[f"dbbench-{number}"] = Job(f"{title}, {short(rows)}", DataSet(f"dbbench --rows {rows}"), query)
        return jobs

    def workloads(self) -> dict[str, Job]:
        return {
            "plain": self.retail(),
            "total": self.total(),
            "sorted": self.sorted(),
            "hot": self.hot(),
            "uuid": self.uuid(),
            "csv": self.csv(),
            "wide": self.wide(),
            "gzip": self.gzip(),
            "three": self.three_tables(),
            "large": self.large(),
            "cities": self.cities(),
            **self.dbbench(),
        }


def ten_rows() -> Job:
    return Job("two files of ten rows", DataSet("retail --orders 10 --products 10"), RETAIL_JOIN)


def one_key(rows: int) -> Job:
    data = DataSet(f"retail --orders {rows} --products 1 --duplicates {rows}")
    return Job(f"one key, {short(rows)} x {short(rows)}", data, replace(RETAIL_JOIN, select=("a.2",)), to_pipe=True)
