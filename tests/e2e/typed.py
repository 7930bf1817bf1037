"""Makes and reads Parquet, ORC and Arrow files with pyarrow, for the tests of typed inputs and outputs."""

import json
import shlex

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq

from harness import ProgramTest


class TypedTest(ProgramTest):
    def put(self, name, table, **options):
        """The name's extension gives the format. `table` may be a dict of columns."""
        table = pa.table(table)
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".orc":
            pyarrow.orc.write_table(table, path, **options)
        elif path.suffix in (".arrow", ".arrows"):
            with (pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream)(path, table.schema) as writer:
                writer.write_table(table, **options)
        else:
            pq.write_table(table, path, **options)

    def get(self, name):
        path = self.root / name
        if path.suffix == ".arrow":
            table = pa.ipc.open_file(path).read_all()
        else:
            table = pyarrow.orc.read_table(path) if path.suffix == ".orc" else pq.ParquetFile(path).read()
        table.validate(full=True)
        return table

    def run_words(self, command):
        """`command` is split as a shell would."""
        return self.saltjoin(shlex.split(command))

    def text(self, command):
        result = self.run_words(command)
        self.assert_status(result, 0)
        return result.out.decode().splitlines()

    def table(self, command, output="out.parquet"):
        self.assert_status(self.run_words(f"{command} -o {output} --overwrite"), 0)
        return self.get(output)

    def report(self, command):
        lines = self.text(f"{command} --report report.json")
        return lines, json.loads(self.read("report.json"))

    def assert_refused(self, command, status, *phrases):
        self.assert_status(self.run_words(command), status, *phrases)

    def assert_columns(self, table, **columns):
        """Each column is a pair of its type and its values."""
        self.assertEqual(table.column_names, list(columns))
        for name, (kind, values) in columns.items():
            self.assertEqual((name, table[name].type, table[name].to_pylist()), (name, kind, values))
