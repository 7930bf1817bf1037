"""The program as a whole: help, info, devices, generated data, and what only a real file system shows."""

import gzip
import json
import stat
import unittest

from harness import DEVICE, JOIN, ProgramTest, ever_further

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


class Program(ProgramTest):
    def test_help_opens_with_examples_and_lists_the_commands(self):
        result = self.saltjoin("--help")
        self.assert_status(result, 0)
        self.assertIn(b"saltjoin join ", b"".join(result.out.splitlines()[:10]))
        for command in (b"aggregate", b"skew", b"gen", b"info"):
            self.assertIn(command, result.out)

    def test_each_command_has_its_own_help(self):
        for command, flag in {
            "join": b"--on",
            "aggregate": b"--agg",
            "skew": b"--html",
            "gen retail": b"--hot",
        }.items():
            result = self.saltjoin(f"{command} --help")
            self.assert_status(result, 0)
            self.assertIn(flag, result.out)

    def test_no_command_or_an_unknown_one_is_wrong_usage(self):
        self.assert_status(self.saltjoin(""), 2)
        self.assert_status(self.saltjoin("merge"), 2)

    def test_no_library_is_loaded_from_the_current_folder(self):
        self.write({"libstdc++.so.6": b"not a library", "libsaltjoin_arrow.so": b"not a library"})
        self.write_orders(10, 3)
        self.assert_status(self.saltjoin(f"{JOIN} -o joined.parquet"), 0)

    def test_info_gives_the_version_and_speaks_of_gpus(self):
        result = self.saltjoin("info")
        self.assert_status(result, 0)
        self.assertRegex(result.out, rb"\d+\.\d+\.\d+")
        self.assertIn(b"GPU", result.out)

    @unittest.skipUnless(DEVICE == "cpu", "the host build always has a device")
    def test_without_a_gpu_auto_takes_the_cpu_and_gpu_is_an_error(self):
        joined = self.write_orders(10, 3)
        self.assert_prints(self.saltjoin(f"{JOIN} --device auto --report job.json", env=NO_GPU), joined)
        self.assertEqual(json.loads(self.read("job.json"))["device"], "cpu")
        self.assert_status(self.saltjoin(f"{JOIN} --device gpu", env=NO_GPU), 1, "GPU")

    @unittest.skipUnless(DEVICE == "gpu", "only the host build can be made to fail")
    def test_a_device_error_is_status_1_and_leaves_no_output(self):
        self.write_orders(200, 7)
        for at in ever_further():
            result = self.saltjoin(f"{JOIN} --batch-size 500 -o out/", env={"SALTJOIN_HOSTGPU_FAIL_AT": str(at)})
            if result.status == 0:
                break
            self.assert_status(result, 1, "GPU")
            self.assertEqual(self.names("."), ["orders.csv", "products.csv"])
        self.assertGreater(at, 9)

    def test_generated_tables_join_and_verify(self):
        self.assert_status(self.saltjoin("gen retail --orders 5K --products 300 --hot 0.3 --missing 0.1 -o data/"), 0)
        result = self.saltjoin("join data/orders.tsv data/products.tsv --on 2=1 --how left --select a.* --verify")
        self.assert_prints(result, self.read("data/orders.tsv"))
        self.assertEqual(result.out.count(b"\n"), 5000)

    def test_ten_thousand_parts_with_few_descriptors(self):
        few_descriptors = ("sh", "-c", 'ulimit -n 256 && exec "$@"', "sh")
        rows = [b"%d\tk\n" % number for number in range(10000)]
        self.write({f"in/{at:05}": gzip.compress(row) if at % 20 == 0 else row for at, row in enumerate(rows)})
        self.write({"keys.tsv": b"k\n"})
        command = "join in keys.tsv --on 2=1 -o out/ --part-size 100 --threads 4"
        self.assert_status(self.saltjoin(command, wrapper=few_descriptors), 0)
        parts = self.files("out")
        self.assertGreater(len(parts), 256)
        self.assertTrue(b"".join(parts[name] for name in sorted(parts)) == b"".join(rows))

    def test_outputs_follow_the_umask(self):
        self.write_orders(10, 3)
        for output in ("out.csv", "out/"):
            self.assert_status(self.saltjoin(f"{JOIN} -o {output}", umask=0o027), 0)
        modes = [stat.S_IMODE((self.root / name).stat().st_mode) for name in ("out.csv", "out", "out/part-00000.csv")]
        self.assertEqual(modes, [0o640, 0o750, 0o640])

    def test_an_output_that_is_an_input_by_another_name_is_refused(self):
        self.write_orders(10, 3)
        orders = self.read("orders.csv")
        (self.root / "here").symlink_to(".")
        self.assert_status(self.saltjoin(f"{JOIN} -o here/orders.csv --overwrite"), 2, "orders.csv")
        self.assert_status(self.saltjoin(f"{JOIN} --report here/orders.csv --overwrite"), 2, "orders.csv")
        self.assertEqual(self.read("orders.csv"), orders)

    def test_control_characters_stay_text(self):
        name = "in\x1b[2J.csv"
        self.write({name: b"k,\x07v\n\x1b[31m,1\n\x1b[31m,2\n"})
        for flags, status in {"--salts 2": 0, "--duplicates b=error": 1, "--select x": 2}.items():
            result = self.saltjoin(f"join {name} {name} --on k {flags}")
            self.assert_status(result, status)
            self.assertNotRegex(result.messages, "[\x1b\x07]")
        self.assert_status(self.saltjoin(f"join {name} {name} --on k --report job.json"), 0)
        self.assertIn("[2J.csv", json.loads(self.read("job.json"))["inputs"][0]["path"])
        self.assert_status(self.saltjoin(f"skew {name} --key k --html page.html"), 0)
        self.assertIn(b"[31m", self.read("page.html"))
        self.assertNotIn(b"\x1b", self.read("page.html"))
