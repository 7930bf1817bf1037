"""An input that is unreadable, vanishes or shrinks gives status 1 and its name, and never a short result."""

import errno
import gzip
import itertools
import os

from harness import JOIN, Fault, ProgramTest


class ReadFaults(ProgramTest):
    def test_an_error_at_each_open_and_read(self):
        self.write_orders(60, 30)
        self.write({"products.csv": gzip.compress(self.read("products.csv"))})
        command = f"{JOIN} --batch-size 200 --threads 2 -o out.csv"
        for fault in (
            Fault("open", "orders", errno.EACCES),
            Fault("open", "products", errno.EACCES),
            Fault("read", "", errno.EIO),
        ):
            with self.subTest(fault):
                for result, call in self.at_each_call(command, fault):
                    self.assert_status(result, 1, str(call.path), os.strerror(fault.errno))
                    self.assertEqual(self.names("."), ["orders.csv", "products.csv"])
                (self.root / "out.csv").unlink()

    def disturb_at_each_read(self, command, files, joined, disturb, name):
        """A job that had already read what is taken away may still succeed."""
        failures = 0
        for at in itertools.count(1):
            self.write(files)
            self.reset("result")
            process, paused = self.start_and_pause(f"{command} -o result/out.csv", Fault("read", "orders", at=at))
            if not paused:
                self.assert_status(self.finish(process), 0)
                break
            disturb()
            result = self.resume(process)
            if result.status == 0:
                self.assertTrue(self.read("result/out.csv") == joined, f"a short result, at read {at}")
            else:
                failures += 1
                self.assert_status(result, 1, name)
                self.assertEqual(self.names("result"), [])
        self.assertGreater(failures, 0)

    def test_a_file_shrinks_to_the_end_of_a_row(self):
        joined = self.write_orders(30000, 7)
        orders = self.read("orders.csv")
        size = orders.index(b"\n", len(orders) // 2) + 1
        self.disturb_at_each_read(
            f"{JOIN} --batch-size 32K --threads 2",
            {"orders.csv": orders},
            joined,
            lambda: os.truncate(self.root / "orders.csv", size),
            "orders.csv",
        )

    def test_a_part_vanishes(self):
        joined = self.write_orders(6, 7)
        header, *rows = self.read("orders.csv").splitlines(keepends=True)
        self.disturb_at_each_read(
            "join orders products.csv --on product --threads 1",
            {f"orders/part-{number}.csv": header + row for number, row in enumerate(rows)},
            joined,
            (self.root / "orders/part-5.csv").unlink,
            "orders/part-5.csv",
        )

    def test_a_broken_link_among_the_parts(self):
        self.write({"in/part-0.tsv": b"1\t2\n"})
        (self.root / "in/part-1.tsv").symlink_to("gone.tsv")
        self.assert_status(self.saltjoin("aggregate in --group-by 1 --agg count"), 1, "in/part-1.tsv")
