"""Bad input, refused options and lost executors."""

import os

from cluster import ClusterTest

JOIN = "join @/a.csv @/b.csv --on key"
THREE_TASKS = "10k"  # Of a.csv.

# Kills its executor once, after its own rows have left and before Spark has them all. That is the nearest JVM above it.
KILLER = """{program} "$@" || exit
[[ $3 == write ]] && ! mkdir {root}/first 2>/dev/null && mkdir {root}/killed 2>/dev/null || exit 0
pid=$PPID
until [[ $(</proc/$pid/comm) == java ]]; do pid=$(awk '/^PPid/ {{ print $2 }}' /proc/$pid/status); done
grep -q CoarseGrainedExecutorBackend /proc/$pid/cmdline && kill -KILL $pid && touch {root}/killed/done
"""


class FailureTest(ClusterTest):
    def setUp(self):
        super().setUp()
        self.write_a({})
        self.write("b.csv", ["key,name\n", *(f"{key},n{key}\n" for key in range(40))])

    def write_a(self, changes):
        """The second row has two lines, so row N starts on line N + 3."""
        rows = {row: f"{row},{row % 50 if row % 2 else 3},1\n" for row in range(3000)} | {1: '"1\n",1,1\n'} | changes
        self.write("a.csv", ["id,key,amount\n", *rows.values()])

    def test_an_executor_is_killed(self):
        # The executor takes its half of the shuffle with it, so some tasks read a second attempt's rows.
        got = self.assert_same_rows(
            f"{JOIN} --how full --partitions 4", header=True, program=self.script(KILLER), splitSize=THREE_TASKS
        )
        self.assertTrue((self.root / "killed/done").exists())
        self.assertEqual((len(got.parts), got.report["salted_keys"]), (4, 1))

    def test_a_fault_of_the_machine_is_retried_and_then_named(self):
        full_disk = '[[ $3 == write ]] && echo >>{root}/attempts && exec >/dev/full\nexec {program} "$@"'
        got = self.on_cluster(JOIN, program=self.script(full_disk))
        self.assertEqual((got.status, self.out.exists()), (1, False))
        self.assertEqual(got.messages, "saltjoin: standard output: cannot write: No space left on device\n")
        self.assertEqual((self.root / "attempts").read_text(), "\n" * 4)

    def test_the_folder_of_a_table_format_is_refused(self):
        self.write("t/day=1/a.csv", ["key\n", "1\n"])
        self.write("t/_delta_log/0.json", ["{}"])
        self.write("u/part-00000", ["key\n", "1\n"])
        self.write("u/_temporary/0/part-00001", [])
        (self.root / "latest").symlink_to("t/day=1")
        for path, mounted in (("t", False), ("t/day=1", True), ("t/**/*.csv", True), ("latest", False), ("u", False)):
            with self.subTest(path):
                got = self.on_cluster(f"select @/{path} --select key", mounted=mounted)
                self.assertEqual((got.status, self.out.exists()), (1, False))
                self.assertIn("_temporary" if path == "u" else "Delta Lake", got.messages)
        self.assert_same_rows("join @/t @/t/day=1/a.csv --on key --raw-files a", header=True)

    def test_the_first_bad_row_gives_its_file_and_line(self):
        self.write_a({1500: "1500,1\n", 2900: "2900\n"})
        self.assertIn("a.csv:1503: 2 fields", self.assert_same_failure(JOIN, splitSize=THREE_TASKS))

    def test_a_bad_number_does_so_after_a_shuffle(self):
        self.write_a({2900: "2900,1,many\n"})
        error = self.assert_same_failure(f"{JOIN} --how right --agg 'sum(amount)' --salts off", splitSize=THREE_TASKS)
        self.assertIn("a.csv:2903: 'many'", error)

    def test_limits_hold_for_the_sum_of_the_tasks(self):
        self.write_a({1500: "1500,1\n", 2900: "2900\n"})
        skipping = f"{JOIN} --bad-rows skip"
        self.assertIn("a.csv:1503", self.assert_same_failure(f"{skipping} --max-bad-rows 0.05%", splitSize=THREE_TASKS))
        self.assert_same_failure(f"{skipping} --max-unmatched a=299", splitSize=THREE_TASKS)
        got = self.assert_same_rows(f"{skipping} --max-unmatched a=300", header=True, splitSize=THREE_TASKS)
        self.assertEqual(got.report["inputs"][0]["bad_rows"], 2)

    def test_an_older_output_stays_unless_the_job_may_and_does_replace_it(self):
        self.write("out/part-00007.csv", ["old\n"])
        self.assertIn("already exists", self.on_cluster(JOIN, output="-o @/out/").messages)
        self.write_a({5: "5\n"})
        got = self.on_cluster(JOIN)
        self.assertEqual((got.status, got.parts), (1, [b"old\n"]))
        self.write("out/notes.txt", [])
        got = self.on_cluster(JOIN)
        self.assertEqual((got.status, got.parts), (2, [b"old\n"]))
        self.assertIn("notes.txt", got.messages)

    def test_nothing_is_more_open_than_what_it_replaces_or_quotes(self):
        watcher = '[[ $3 == write ]] && stat -c %a {root}/.out.saltjoin-* >>{root}/drafts\nexec {program} "$@"'
        for mounted in (False, True):
            with self.subTest(mounted=mounted):
                self.write("out/part-00007.csv", ["old\n"])
                modes = {"out/part-00007.csv": 0o640, "out": 0o750, "b.csv": 0o600}
                for name, mode in modes.items():
                    (self.root / name).chmod(mode)
                got = self.on_cluster(JOIN, program=self.script(watcher), mounted=mounted)
                self.assertEqual(got.status, 0, got.messages)
                modes = [
                    (self.root / name).stat().st_mode & 0o777 for name in ("out/part-00000.csv", "out", "out.json")
                ]
                self.assertEqual(modes, [0o640, 0o750, 0o600])
                self.assertEqual(set((self.root / "drafts").read_text().split()), {"700"})

    def test_a_report_replaces_only_a_report(self):
        self.write("out.json", ['{"mine": 1}'])
        got = self.on_cluster(JOIN, output="-o @/out/")
        self.assertEqual((got.status, got.report), (2, {"mine": 1}))
        self.assertEqual(self.on_cluster(JOIN).status, 0)
        self.assertEqual(self.on_cluster(JOIN, output="-o @/other/").status, 0)

    def test_refusals_name_their_cause(self):
        os.mkfifo(self.root / "pipe")
        options = ["--verify", "--sync", "--max-rows 5", "--salts 4", "--part-size 1M", "--explain"]
        options += ["--rejects @/r.csv", "--unmatched a=@/u.csv", "--unknown"]
        cases = [(f"{JOIN} {option} -o @/out/", 2, option.split()[0]) for option in options] + [
            (JOIN, 2, "standard output"),
            (f"{JOIN} -o @/out.csv", 2, "-o DIR/"),
            (f"{JOIN} -o @/a.csv/out/", 2, "lies in"),
            ("join - @/b.csv --on key -o @/out/", 2, "standard input"),
            ("join @/pipe @/b.csv --on key -o @/out/", 2, "a pipe"),
            ("join @/a.csv @/b.csv --on nothing -o @/out/", 2, "nothing"),
            ("join @/absent.csv @/b.csv --on key -o @/out/", 1, "absent.csv"),
            ("skew @/a.csv --key key", 2, "join or aggregate"),
        ]
        for command, status, named in cases:
            with self.subTest(command):
                got = self.on_cluster(command, output="")
                self.assertEqual(got.status, status, got.messages)
                self.assertIn(named, got.messages)
                self.assertFalse(self.out.exists())
        self.assertIn("spark.saltjoin.program", self.on_cluster(JOIN, program=str(self.root / "absent")).messages)
