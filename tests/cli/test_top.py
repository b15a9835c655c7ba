"""top's inlined rows, short names, addresses, callers, callees and trees; and the options that reshape stacks."""

import json
import re

import pytest
from support.app import PID
from support.linked import Linked
from support.tools import PROGRAMS, folded, pprof, stackmill, tool

STACKS = b"main;parse;scan 50\nmain;parse;parse;scan 10\nmain;draw;scan;fetch 30\nmain;draw 6\nmain 4\n"


def rows(*arguments, keys=("name", "self", "total")):
    answer = json.loads(stackmill("top", *arguments, "--weight", "samples", "--json").stdout)
    return [tuple(row[key] for key in keys) for row in answer["rows"]]


def tree(*arguments):
    return rows(*arguments, "--tree", keys=("depth", "name", "self", "total"))


def table(*arguments):
    return stackmill("top", *arguments, "--weight", "samples").stdout.decode()


@pytest.fixture
def inlined():
    """main calls sieve. Two samples are in mix, which is inlined there, and one is in sieve itself."""
    tool("gcc", "-O2", "-g", "-no-pie", "-Wl,--build-id", PROGRAMS / "annotate" / "sieve.c", "-o", "app")
    app, code = Linked("app"), tool("objdump", "-d", "app")
    multiply = int(re.search(r"(\w+):.*0x9e3779b1", code)[1], 16)
    after_call = int(re.search(r"(\w+):.*call.*<sieve>", code)[1], 16) + 5
    recording = app.recording()
    for address in multiply, multiply, app.symbols["sieve"]:
        recording.sample(PID, address, after_call)
    recording.multiply, recording.call = multiply, after_call - 5
    recording.offset_of = lambda address: address - app.start + app.offset
    return recording


def test_inlined_rows_name_their_host(inlined):
    assert rows(inlined, keys=("name", "self", "inlined", "host")) == [
        ("mix", 2, "always", "sieve"), ("sieve", 1, "never", None), ("main", 0, "never", None)]
    assert re.search(r"mix +inlined in sieve\n.*sieve +app\n", table(inlined))
    assert rows(inlined, "--no-inline") == [("sieve", 3, 3), ("main", 0, 3)]


def test_host_is_the_one_with_most():
    stacks = b"a;x_[i];y_[i] 1\nb;x_[i];y_[i] 5\na;x_[i] 2\n"
    assert re.search(r"y_\[i\] +inlined in b \+1\n", table(stacks))
    assert rows(stacks, "--no-inline") == [("b", 5, 5), ("a", 3, 3)]


def test_by_address(inlined):
    first, _, last = rows(inlined, "--by", "address",
                          keys=("name", "self", "total", "function", "line", "address", "instruction"))
    assert first[0].endswith(f"/app+{inlined.offset_of(inlined.multiply):#x}")
    assert first[1:4] == (2, 2, "sieve") and first[4].endswith("/sieve.c:7")
    assert first[5] == hex(inlined.multiply) and first[6].startswith("imull")
    assert last[1:4] == (0, 3, "main") and last[5] == hex(inlined.call) and last[6].startswith("call")


LONG = "std::basic_string<char, std::char_traits<char>, std::allocator<char> >"


@pytest.mark.parametrize("name, shown", [
    ("std::vector<int>::size", "std::vector<int>::size"),
    (f"std::vector<{LONG} >::size", "std::vector<std::basic_string<…> >::size"),
    (f"std::map<{LONG}, {LONG}, {LONG} >::operator<", "std::map<…>::operator<"),
    (f"std::operator<< <{LONG}, {LONG}, {LONG} >", "std::operator<< <…>"),
    (f"std::pair<{LONG}, {LONG}, {LONG} >::operator->", "std::pair<…>::operator->"),
    ("<core::iter::adapters::map::Map<I, fn() -> T> as core::iter::traits::iterator::Iterator>::fold",
     "<Map<…> as Iterator>::fold"),
    ("very::" * 20 + "deep::{{closure}}", "…::" + "very::" * 6 + "deep::{{closure}}"),
    ("unpaired<" + "x" * 80, "unpaired<" + "x" * 80),
])
def test_long_names_keep_their_own_part(name, shown):
    stacks = f"{name} 1\n".encode()
    assert table(stacks).splitlines()[-1].split("%  ")[-1] == shown
    assert rows(stacks) == [(name, 1, 1)]


def test_callers_and_callees():
    assert rows(STACKS, "--callers", "scan") == [("parse", 60, 60), ("draw", 0, 30)]
    assert rows(STACKS, "--callers", "parse") == [("main", 0, 60)]
    assert rows(STACKS, "--callees", "main") == [("draw", 6, 36), ("parse", 0, 60)]
    assert rows(STACKS, "--callees", "parse|draw") == [("scan", 60, 90)]
    assert rows(b"a;b;a;b;a 5\n", "--callers", "a") == [("b", 5, 5)]
    assert "The callers of scan, which has self 60 (60.00%), total 90 (90.00%)" in table(STACKS, "--callers", "scan")
    assert "matches 'nothing'" in stackmill("top", STACKS, "--callers", "nothing", status=1).stderr
    stackmill("top", STACKS, "--callers", "a", "--callees", "a", status=2)
    stackmill("top", STACKS, "--tree", "--by", "thread", status=2)


def test_trees():
    assert [line[30:] for line in table(STACKS, "--tree").splitlines()[3:]] == [
        "main", "├ parse", "│ ├ scan", "│ └ parse", "│   scan", "└ draw", "  scan", "  fetch"]
    assert tree(STACKS, "-n", "3") == tree(STACKS, "--min-percent", "40") == [
        (0, "main", 4, 100), (1, "parse", 0, 60), (2, "scan", 50, 50)]
    assert tree(STACKS, "--callees", "scan") == [(0, "scan", 60, 90), (1, "fetch", 30, 30)]
    assert tree(STACKS, "--callers", "scan") == [
        (0, "scan", 60, 90), (1, "parse", 60, 60), (2, "main", 50, 50), (2, "parse", 10, 10), (3, "main", 10, 10),
        (1, "draw", 0, 30), (2, "main", 0, 30)]


def test_hide_and_root_at():
    assert folded(STACKS, "--hide", "scan|parse") == {"main": 64, "main;draw;fetch": 30, "main;draw": 6}
    assert folded(STACKS, "--hide", ".") == {"[hidden]": 100}
    assert folded(STACKS, "--root-at", "parse") == {"parse;scan": 50, "parse;parse;scan": 10}
    assert folded(STACKS, "--focus", "fetch", "--root-at", "draw", "--hide", "draw|fetch") == {"scan": 30}
    assert "not a regular expression" in stackmill("top", STACKS, "--hide", "(", status=2).stderr


@pytest.mark.parametrize("stack, expected", [
    ("m;a;a;a;b", "m;a;b"), ("m;a;b;a;b;a;c", "m;a;b;a;c"), ("a;b;b;a;b;b;b", "a;b"), ("a;b;a;c;a", "a;b;a;c;a"),
])
def test_fold_recursion_keeps_every_function_and_call(stack, expected):
    assert folded(f"{stack} 1\n".encode(), "--fold-recursion") == {expected: 1}


def test_inlined_frames_are_reshaped_like_others(inlined):
    assert folded(inlined, "--hide", "mix") == {"app;main;sieve": 3}
    assert folded(inlined, "--hide", "sieve") == {"app;main;mix": 2, "app;main": 1}
    assert folded(inlined, "--root-at", "mix") == {"app;mix": 2}
    assert "mix" in pprof(inlined).strings and "mix" not in pprof(inlined, "--hide", "mix").strings


def test_time_line_follows_the_new_stacks(inlined):
    answer = stackmill("query", inlined, "SELECT count(*) AS n FROM perf_sample WHERE ts IS NOT NULL",
                       "--root-at", "mix", "--json")
    assert json.loads(answer.stdout) == [{"n": 2}]
