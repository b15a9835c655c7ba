"""Merges recordings from any of Spark's file systems into one pprof profile, with stackmill on every executor.

usage: spark-submit merge_profiles.py INPUT OUTPUT [--partitions N] [--stackmill PATH] [-- CONVERT_FLAG...]

A task only reads, and returns its profile, so Spark can retry it or run it twice.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from pyspark import SparkContext


def convert(program: str, flags: list[str], files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    """Gives one profile, or none if there are no files."""
    with tempfile.TemporaryDirectory() as scratch:
        inputs, output = Path(scratch, "inputs"), Path(scratch, "profile.pb.gz")
        for number, (name, content) in enumerate(files):
            path = inputs / str(number) / f"input-{Path(name).name}"
            path.parent.mkdir(parents=True)
            path.write_bytes(content)
        if not inputs.exists():
            return
        command = [program, "convert", inputs.name, "--quiet", *flags, "-o", output.name]
        done = subprocess.run(command, cwd=scratch, stderr=subprocess.PIPE, text=True)
        sys.stderr.write(done.stderr)
        # With --keep-going, 1 comes with a whole profile, whose comments name what was skipped.
        if not output.exists():
            raise RuntimeError(f"stackmill exited with {done.returncode}: {done.stderr[-2000:]}")
        yield output.read_bytes()


def merge(program: str, first: bytes, second: bytes) -> bytes:
    (merged,) = convert(program, [], [("first", first), ("second", second)])
    return merged


def save(context: SparkContext, path: str, content: bytes) -> None:
    """Through Hadoop, under a temporary name, so that a reader never sees half of it."""
    target, temporary = (context._jvm.org.apache.hadoop.fs.Path(name) for name in (path, f"{path}.unfinished"))
    system = target.getFileSystem(context._jsc.hadoopConfiguration())
    stream = system.create(temporary, True)
    stream.write(content)
    stream.close()
    if not system.rename(temporary, target):
        sys.exit(f"cannot create {path}; does it exist already? The profile is in {temporary}")


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="folders or patterns, separated by commas")
    parser.add_argument("output")
    parser.add_argument("--partitions", type=int, help="default: Spark's parallelism")
    parser.add_argument("--stackmill", default="stackmill", help="the program's path on the executors")
    arguments = parser.parse_args(sys.argv[1:split])

    context = SparkContext(appName="stackmill")
    files = context.binaryFiles(arguments.input, arguments.partitions or context.defaultParallelism)
    if arguments.partitions and files.getNumPartitions() < arguments.partitions:
        files = files.repartition(arguments.partitions)
    profiles = files.mapPartitions(partial(convert, arguments.stackmill, sys.argv[split + 1:]))
    save(context, arguments.output, profiles.treeReduce(partial(merge, arguments.stackmill), depth=3))


if __name__ == "__main__":
    main()
