"""--split: a file for each process."""

from pathlib import Path

from support.app import PID, STACK, add_sample, launch, sampled_app
from support.pprof import Profile
from support.tools import stackmill


def split(*arguments):
    stackmill("convert", *arguments, "--split", "-o", "parts")
    return {path.name: path.read_bytes() for path in Path("parts").iterdir()}


def two_processes():
    recording = add_sample(sampled_app(), tid=8)
    launch(recording, 20, "db")
    launch(recording, 21, "idle")
    return add_sample(recording, 20, period=5)


def test_each_process_with_samples_gets_its_own_profile():
    profiles = {name: Profile(data) for name, data in split(two_processes()).items()}
    assert {name: (part.totals, [each.path for each in part.mappings]) for name, part in profiles.items()} == {
        "app.7.pb.gz": ([2, 2000], ["/opt/app"]), "db.20.pb.gz": ([1, 5], ["/opt/db"])}


def test_process_that_the_filters_empty_gets_no_file():
    assert split(two_processes(), "--to", "folded", "--ignore", "db") == {"app.7.folded": f"{STACK} 2000\n".encode()}


def test_process_is_named_after_its_last_program():
    recording = sampled_app()
    launch(recording, PID, "next")
    assert Profile(split(add_sample(recording))["next.7.pb.gz"]).totals == [2, 2000]


def test_reused_pid_gets_another_file():
    recording = sampled_app()
    recording.exit(PID)
    recording.fork(PID, 1)
    launch(recording, PID, "app")
    parts = split(add_sample(recording, period=5))
    assert {name: Profile(data).totals[1] for name, data in parts.items()} == {"app.7.pb.gz": 1000, "app.7.2.pb.gz": 5}


def test_name_of_a_process_cannot_leave_the_folder():
    recording = sampled_app()
    recording.comm(PID, "../a/b c")
    assert list(split(add_sample(recording))) == ["_._a_b_c.7.pb.gz"]
