"""annotate: the values of lines and instructions, held against perf script and objdump."""

import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import lines
from support import recording as perf
from support.app import PID
from support.jitdump import CODE, SECOND, Jitdump, jit_recording
from support.linked import Linked, link
from support.recording import KERNEL_START, Event, Recording
from support.tools import PROGRAMS, perf_record, stackmill, tool

SIEVE = PROGRAMS / "annotate" / "sieve.c"


def annotate(*arguments):
    """The listings, by name."""
    answer = json.loads(stackmill("annotate", *arguments, "--weight", "samples", "--json").stdout)
    return {function["name"]: function for function in answer["functions"]}


def text_of(*arguments):
    return stackmill("annotate", *arguments, "--weight", "samples").stdout.decode()


def objdump(program, symbol, prefix=""):
    """A function's instructions, by address."""
    listing = tool(prefix + "objdump", "--wide", "--no-show-raw-insn", f"--disassemble={symbol}", program)
    return {int(address, 16): text for address, text in re.findall(r"^ *(\w+):\t(.*)$", listing, re.M)}


def by_address(function):
    return {int(instruction["address"], 16): instruction for instruction in function["instructions"]}


def sieve(*flags, compiler="gcc"):
    tool(compiler, "-O2", "-g", "-Wl,--build-id", *flags, SIEVE, "-o", "app")
    return Linked("app")


def assembled(code, *flags, compiler="gcc"):
    source = f".text\n.globl _start\n.type _start, %function\n_start:\n{code}\n.size _start, . - _start\n"
    return link(source, "-nostdlib", "-static", *flags, compiler=compiler, language="assembler")


@pytest.mark.parametrize("source, compiler", [
    ("sieve.c", ["gcc", "-O2", "-fno-omit-frame-pointer", "-no-pie"]),
    ("counts.cc", ["g++", "-O2", "-fno-omit-frame-pointer"]),
    ("words.rs", ["rustc", "-O", "-Cforce-frame-pointers"]),
], ids=["C", "C++", "Rust"])
def test_counts_equal_those_of_perf_script(source, compiler):
    tool(*compiler, "-g", PROGRAMS / "annotate" / source, "-o", "app")
    perf_record("-g", "-F", "4000", "--no-buildid-cache", "--", "./app")
    functions = json.loads(stackmill("annotate", "--asm", "-n", "0", "--weight", "samples", "--json").stdout)
    functions = [function for function in functions["functions"] if function["binary"].endswith("/app")]
    instructions = {int(row["offset"], 16): row for function in functions for row in function["instructions"]}
    owners = {offset + i: offset for offset, row in instructions.items() for i in range(row["size"])}

    # In a call chain, perf script gives the file offsets of the leaf and of the return addresses.
    own, total = Counter(), Counter()
    for sample in tool("perf", "script", "--no-inline", "-F", "ip,dso").strip().split("\n\n"):
        frames = re.findall(r"(\w+) \((.*)\)", sample)
        seen = set()
        for depth, (offset, binary) in enumerate(frames):
            if binary.endswith("/app"):
                returns_here = depth and not frames[depth - 1][1].startswith("[kernel")
                seen.add(owners[int(offset, 16) - 1] if returns_here else int(offset, 16))
                own[int(offset, 16)] += not depth
        total.update(seen)
    assert sum(own.values()) > 100
    assert {offset: row["self"] for offset, row in instructions.items() if row["self"]} == +own
    assert {offset: row["total"] for offset, row in instructions.items() if row["total"]} == total

    for function in functions:
        if function["lines"]:
            assert sum(line["self"] for line in function["lines"] if not line["depth"]) == function["self"]
    for function in functions[:3]:
        assert list(by_address(function)) == list(objdump("app", function["system_name"]))


def test_lines_have_their_inlined_calls_and_count_recursion_once():
    app = sieve("-O1")
    code = objdump("app", "sieve")
    multiply = next(address for address, text in code.items() if "0x9e3779b1" in text)
    store = next(address for address, text in code.items() if text.startswith("movb"))
    first, second = (app.bias + address + 5 for address, text in objdump("app", "fibonacci").items() if "call" in text)
    recording = app.recording(multiply, multiply, store)
    recording.sample(PID, app.bias + app.symbols["fibonacci"], first, second, first)

    functions = annotate(recording)
    assert [(line["depth"], line["text"].strip(), line["self"]) for line in functions["sieve"]["lines"]
            if line["total"]] == [
        (0, "sum += mix(sum + i);", 2), (1, "return value * 2654435761u % 1009;", 2), (0, "flags[j] = 1;", 1)]
    assert [(line["self"], line["total"]) for line in functions["fibonacci"]["lines"]
            if "n - 1" in line["text"]] == [(0, 1)]
    assert re.search(r"66\.67% +2 +2 +↳ mix  sieve.c:7  return value", text_of(recording))
    assert "fibonacci" not in text_of(recording, "-n", "1")  # nor as the context of the function before it

    inlined = annotate(recording, "--function", "^mix$", "--asm")["mix"]
    assert (inlined["inlined"], inlined["self"]) == (True, 2)
    assert multiply in by_address(inlined) and store not in by_address(inlined)
    assert "no sample has a function that matches 'nothing'" in stackmill(
        "annotate", recording, "-f", "nothing", status=1).stderr


def test_hidden_callee_counts_for_the_call():
    app = sieve()
    call = next(address for address, text in objdump("app", "main").items() if "<sieve>" in text)
    recording = app.recording()
    recording.sample(PID, app.bias + app.symbols["sieve"], app.bias + call + 5)
    row = by_address(annotate(recording, "--asm", "--hide", "sieve")["main"])[call]
    assert (row["self"], row["size"], row["callee"]) == (1, 5, "sieve")


@pytest.mark.parametrize("prefix, flags", [
    ("", []), ("", ["-fno-plt"]), ("aarch64-linux-gnu-", []),
    ("arm-linux-gnueabihf-", ["-mthumb"]), ("arm-linux-gnueabihf-", ["-marm"]),
])
def test_instructions_callees_and_loops(prefix, flags):
    app = sieve(*flags, compiler=prefix + "gcc")
    functions = annotate(app.recording(app.symbols["main"] & ~1, app.symbols["sieve"] & ~1), "--asm")
    for name in "main", "sieve":
        assert list(by_address(functions[name])) == list(objdump("app", name, prefix))
    callees = {(row["callee"] or "").removesuffix("@plt") for row in functions["main"]["instructions"]}
    assert callees >= {"calloc", "sieve", "fibonacci", "free", "printf"}

    rows = functions["sieve"]["instructions"]
    loops = [{row["lines"][0]["line"] for row in rows[loop["first"]:loop["last"] + 1]}
             for loop in functions["sieve"]["loops"]]
    assert {15, 16} in loops and any(loop >= {14, 15, 16} for loop in loops)


@pytest.mark.parametrize("mode", ["-m64", "-m32"])
def test_jump_back_from_a_rare_case_is_no_loop(mode):
    app = assembled("jz 2f\n1: dec %eax\njnz 1b\n3: ret\n2: inc %eax\njmp 3b", mode)
    recording = app.recording(app.symbols["_start"] + 2)
    assert annotate(recording, "--asm")["_start"]["loops"] == [{"first": 1, "last": 2}]
    assert re.search(r"┌ → +decl +%eax\n.*└ +jne", text_of(recording, "--asm"))


def test_unknown_instructions_and_data_do_not_derail_the_rest():
    app = assembled("vpcmpb $0, 0x1234(%rdi, %rax), %ymm16, %k1\nkmovd %k1, %eax\nvpternlogd $1, %zmm1, %zmm2, %zmm3\n"
                    "vaddph 64(%rax), %zmm2, %zmm3\nvzeroupper\njmp 1f\n.byte 0xb8\n1: inc %eax\nret\nnop\nnop")
    expected = list(objdump("app", "_start"))[:7]  # up to the data, which misleads objdump
    after_data = expected[-1] + 1
    rows = by_address(annotate(app.recording(after_data), "--asm")["_start"])
    assert list(rows)[:len(expected)] == expected
    assert rows[after_data]["text"].split() == ["incl", "%eax"]


def test_branch_counts():
    app = assembled("1: dec %eax\njnz 1b\nret")
    start = app.symbols["_start"]
    recording = app.recording(recording=Recording(
        Event(fields=perf.USUAL_FIELDS | perf.BRANCH_STACK, branch_type=perf.BRANCH_ANY)))
    recording.sample(PID, start, branches=[(start + 2, start, 1), (start + 2, start, 2), (0, 0)])
    recording.sample(PID, start, branches=[(start + 4, 0x10, 2), (start + 2, start, 2)])

    def counts(*arguments):
        return [(row["taken"], row["mispredicted"]) for row in annotate(*arguments, "--asm")["_start"]["instructions"]]
    assert counts(recording) == [(0, 0), (3, 1), (1, 0)]
    assert counts(recording, recording) == [(0, 0), (6, 2), (2, 0)]
    assert re.search(r"taken +mispred\.(.|\n)* 3 +1 +\w+ └ +jne", text_of(recording, "--asm"))


def test_code_in_a_jitdump():
    dump = Jitdump()
    Path("app.js").write_text("function hot() {\n  helper();\n}\n")
    dump.load(SECOND, CODE + 0x105, 1, "helper")
    dump.lines(CODE, (CODE, 2, b"app.js"), (CODE + 5, 3, b"app.js"))
    dump.add(0, SECOND, "2I4Q", 7, 7, CODE, CODE, 6, 1, tail=b"hot\0" + bytes.fromhex("e800010000 c3"))
    dump.save()
    hot = annotate(jit_recording((2, CODE + 5)), "--asm")["hot"]
    assert [(int(row["address"], 16), row["text"].split()[0], row["callee"], row["lines"][0]["line"], row["self"])
            for row in hot["instructions"]] == [(CODE, "callq", "helper", 2, 0), (CODE + 5, "retq", None, 3, 1)]


def test_kernel_image_that_was_moved():
    image, shift = lines.link_kernel(), 0x2000000
    address, name = re.search(r"(\w+) \w+ T (\w+)", tool("nm", "--print-size", image)).groups()
    address = int(address, 16)
    recording = Recording()
    recording.kernel(KERNEL_START + shift, build_id=lines.build_id(image))
    recording.sample(PID, address + shift)
    rows = by_address(annotate(recording, "--asm", "--vmlinux", image)[name])
    assert list(rows) == list(objdump(image, name)) and rows[address]["self"] == 1
    assert "give it with --vmlinux" in text_of(recording, "--asm")


def test_shows_what_it_can_and_names_the_cure():
    app = sieve()
    recording = app.recording("sieve")
    stackmill("convert", recording, "-o", "named.pb.gz")
    Path("symbols").mkdir()
    shutil.copy("app", "symbols")

    tool("strip", "--strip-debug", "app")
    function = annotate(recording)["sieve"]
    assert "compile with -g" in function["notes"][0] and len(function["instructions"]) > 10
    tool("strip", "app")
    row, = annotate(recording)["[unnamed code of app]"]["instructions"]
    assert int(row["address"], 16) == app.symbols["sieve"] and row["text"]

    Path("app").unlink()
    function = annotate("named.pb.gz", "--asm")["sieve"]
    assert function["notes"] == ["No instructions: the binary was not found; give its folder with --symdir."]
    assert [(row["text"], row["self"]) for row in function["instructions"]] == [(None, 1)]
    assert any(line["text"] and line["self"] for line in function["lines"])
    assert len(annotate("named.pb.gz", "--asm", "--symdir", "symbols")["sieve"]["instructions"]) > 10
    assert "No lines were recorded" in text_of(b"main;work 3\n")


def test_long_function_is_cut_to_what_has_samples():
    app = assembled("nop\n" * 100 + "ret")
    recording = app.recording(app.symbols["_start"] + 50)
    shown = text_of(recording, "--asm")
    assert shown.count("nop") == 9 and shown.count("46 instructions without samples") == 2
    busy = app.recording(app.symbols["_start"], *[app.symbols["_start"] + 50] * 399)
    assert re.search(r"0\.25% +1 +⋮  46 instructions with few samples", text_of(busy, "--asm"))
    assert text_of(recording, "--asm", "--full").count("nop") == 100
