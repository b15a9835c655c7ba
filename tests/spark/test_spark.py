"""The Spark job on a real local cluster. `make test-spark` installs Spark and runs this."""

import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent / "cli"))
from support.generated import Generated  # noqa: E402
from support.tools import ROOT, STACKMILL, pprof, stackmill, tool  # noqa: E402


def content(path):
    profile = pprof(path)
    stacks = [stackmill("convert", path, "--to", "folded", "--event", name).stdout for name, _ in profile.types]
    return profile.types, profile.time, profile.duration, profile.comments, stacks


@pytest.mark.parametrize("fails_once", [False, True])
def test_result_equals_the_merge_on_one_machine(tmp_path, monkeypatch, fails_once):
    monkeypatch.chdir(tmp_path)
    Path("fleet").mkdir()
    for seed in range(24):
        Path(f"fleet/{seed}.data").write_bytes(Generated(seed, steps=80).recording.as_file())
    failure = f"mkdir {tmp_path}/failed 2>/dev/null && kill -9 $$\n" if fails_once else ""
    Path("program").write_text(f'#!/bin/sh\n{failure}echo >>{tmp_path}/runs\nexec {STACKMILL} "$@"\n')
    Path("program").chmod(0o755)

    home = Path(os.environ["SPARK_ENVIRONMENT"])
    spark, = home.glob("lib/python3.??/site-packages/pyspark")
    settings = {"SPARK_HOME": str(spark), "PYSPARK_PYTHON": str(home / "bin/python"), "SPARK_LOCAL_IP": "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME": "localhost", "SPARK_WORKER_DIR": str(tmp_path / "work"),
                "SPARK_SCALA_VERSION": "2.13"}
    tool(spark / "bin/spark-submit", "--master", "local-cluster[2,1,1024]", "--conf", "spark.ui.enabled=false",
         ROOT / "contrib/spark/merge_profiles.py", f"file://{tmp_path}/fleet", f"file://{tmp_path}/spark.pb.gz",
         "--partitions", "4", "--stackmill", tmp_path / "program", "--", "--label", "thread_comm",
         env={**os.environ, **settings})

    stackmill("convert", "fleet", "--label", "thread_comm", "-o", "alone.pb.gz")
    assert content("spark.pb.gz") == content("alone.pb.gz")
    assert Path("failed").exists() == fails_once and len(Path("runs").read_text()) >= 3
