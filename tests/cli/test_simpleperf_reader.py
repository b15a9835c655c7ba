"""simpleperf's container, and the rules by which its addresses get names."""

import shutil
import zipfile
from pathlib import Path

import pytest
from support import simpleperf as s
from support.linked import link
from support.lines import separate
from support.recording import CMDLINE, KERNEL, KERNEL_PID, KERNEL_START, OSRELEASE, Recording
from support.simpleperf import PID, Simpleperf, app, event, leaf, report
from support.snapshots import AARCH64, CHAIN, build, from_main, run, stack_of
from support.tools import folded, pprof, stackmill, tool

START = 0x70000
MODULE_START = 0xffffffffc0000000
KALLSYMS = f"""{0:016x} T hidden
{KERNEL_START:x} T _stext
{KERNEL_START + 0x100:x} t schedule
{KERNEL_START + 0x110:x} t $x
{KERNEL_START + 0x120:x} D some_data
{MODULE_START:x} t probe\t[wifi]
"""


def converted_leaf(recording, *flags):
    stack, = folded(recording, *flags)
    return stack.rsplit(";", 1)[1]


def one_sample(path, *, prot=5, feature=s.FILE2):
    """Taken 0x30 bytes into a mapping at offset 0x2000."""
    recording = Simpleperf(feature=feature)
    recording.mmap(PID, START, 0x1000, path, 0x2000, prot=prot)
    recording.sample(PID, START + 0x30)
    return recording


@pytest.mark.parametrize("feature, kind, placement, prot, address", [
    (s.FILE2, s.ELF, {"min_vaddr": 0x5000, "offset": 0x1000}, 5, 0x6030),
    (s.FILE, s.ELF, {"min_vaddr": 0x5000, "offset": 0x1000}, 5, 0x6030),
    (s.FILE, s.ELF, {"min_vaddr": 0x5000, "offset": None}, 5, 0x5030),
    (s.FILE, s.ELF, {"min_vaddr": 0x5000, "offset": 2**64 - 1}, 5, 0x5030),
    (s.FILE2, s.DEX, {}, 1, 0x2030),
    (s.FILE, s.DEX, {}, 1, 0x2030),
    (s.FILE2, s.ELF, {"min_vaddr": 0x5000}, s.JIT, START + 0x30),
    (s.FILE2, s.UNKNOWN, {}, 5, START + 0x30),
])
def test_the_address_in_each_kind_of_file(feature, kind, placement, prot, address):
    recording = one_sample("/x/code", prot=prot, feature=feature)
    recording.list_file("/x/code", kind, (address, 1, "here"), **placement)
    assert leaf(recording) == (address, "/x/code", "here")
    assert converted_leaf(recording) == "here"


def test_a_file_that_is_not_listed():
    assert leaf(one_sample("/x\\y.so")) == (0x30, "/x\\y.so", "*y.so[+30]")


def test_only_the_nearest_symbol_is_tried():
    recording = one_sample("/x/code")
    recording.list_file("/x/code", s.ELF, (0x2000, 0x100, "outer"), (0x2010, 4, "inner"))
    assert leaf(recording)[2] == "*code[+2030]"


def test_the_older_list_of_files_wins():
    recording = one_sample("/x/code")
    recording.list_file("/x/code", s.ELF, (0x2030, 1, "from file2"))
    recording.feature = s.FILE
    recording.list_file("/x/code", s.ELF, (0x2030, 1, "from file"))
    assert leaf(recording)[2] == "from file"


@pytest.mark.parametrize("feature", [s.FILE, s.FILE2])
def test_a_damaged_list_keeps_its_whole_entries(feature):
    recording = one_sample("/x/code", feature=feature)
    recording.list_file("/x/code", s.ELF, (0x2030, 1, "here"))
    recording.features[feature] += s.sized(b"\xff\xff\xff")
    stacks = folded(recording)
    assert stacks == {":7;here": 1} and "list of symbols is damaged" in stacks.stderr


@pytest.mark.parametrize("raw, in_report, in_profile", [
    ("_ZN3app4drawEi", "app::draw(int)", "app::draw"),
    ("_ZN3app4drawEi.llvm.123", "app::draw(int) (.llvm.123)", "app::draw"),
    ("__dl__ZN6soinfo4linkEv", "[linker]soinfo::link()", "[linker]soinfo::link"),
    ("__dl_memcpy", "[linker]memcpy", "[linker]memcpy"),
    ("_RNvCs1234_5hello4main", "hello::main", "hello::main"),
    ("_Znot mangled", "_Znot mangled", "_Znot mangled"),
])
def test_demangling(raw, in_report, in_profile):
    recording = one_sample("/x/code")
    recording.list_file("/x/code", s.ELF, (0x2030, 1, raw))
    assert (leaf(recording)[2], converted_leaf(recording)) == (in_report, in_profile)


@pytest.mark.parametrize("command, offset", [("/data/local/tmp/simpleperf64", 0x101), ("/usr/bin/perf", 0x100)])
def test_the_command_tells_an_old_recording_whose_callers_are_adjusted_already(command, offset):
    recording = Recording()
    recording.describe(CMDLINE, [command, "record", "simpleperf"])
    recording.mmap(PID, START, 0x1000, "/x/code")
    recording.sample(PID, START, START + 0x101)
    assert pprof(recording).samples[0].frames[1].offset == offset


def kernel_sample(address):
    recording = Simpleperf()
    recording.mmap(KERNEL_PID, 0, 2**64 - 1, "[kernel.kallsyms]")
    recording.mmap(KERNEL_PID, MODULE_START, 0x1000, "/vendor/wifi.ko")
    recording.sample(PID, address)
    return recording


@pytest.mark.parametrize("form", [{}, {"split": True}], ids=["long", "split"])
def test_kernel_symbols_in_a_record(form):
    recording = kernel_sample(KERNEL_START + 0x130)
    filler = "".join(f"{KERNEL_START + 0x1000 + i:x} t filler{i}\n" for i in range(20000))
    samples, recording.records = recording.records, []
    recording.kernel_symbols(KALLSYMS + filler, **form)
    recording.records += samples
    assert leaf(recording) == (KERNEL_START + 0x130, "[kernel.kallsyms]", "schedule")
    assert converted_leaf(recording) == "schedule"


def test_slices_that_do_not_add_up():
    recording = Simpleperf()
    recording.kernel_symbols("x" * 100000, split=True)
    del recording.records[1]
    assert "split record" in stackmill("convert", recording, status=1).stderr


def test_a_module_is_named_by_its_own_symbols_and_else_by_the_kernel_s():
    recording = kernel_sample(MODULE_START + 0x50)
    samples, recording.records = recording.records, []
    recording.kernel_symbols(KALLSYMS)
    recording.records += samples
    assert leaf(recording) == (MODULE_START + 0x50, "[kernel.kallsyms]", "probe [wifi]")
    assert converted_leaf(recording) == "probe"
    recording.list_file("/vendor/wifi.ko", s.MODULE, (0x140, 0x20, "own"), min_vaddr=0x100, offset=0x10)
    assert leaf(recording) == (0x140, "/vendor/wifi.ko", "own")
    assert converted_leaf(recording) == "own"


def test_a_vmlinux_replaces_the_recorded_symbols():
    Path("k.ld").write_text(f"SECTIONS {{ .text {KERNEL_START:#x} : {{ _stext = .; . += 64; *(.text*) }} }}")
    image = link("void handle(void) {}", "-fno-pic", "-nostdlib", "-static", "-Wl,-Tk.ld", output="symbols/any")
    moved = 0x1e00000
    recording = Simpleperf()
    recording.mmap(KERNEL_PID, KERNEL_START + moved, 0x1000000, "[kernel.kallsyms]")
    recording.list_build_id("[kernel.kallsyms]", image.build_id, KERNEL, sized=False)
    recording.list_file("[kernel.kallsyms]", s.KERNEL_FILE, (KERNEL_START + moved, 0x1000, "recorded"))
    recording.sample(PID, image.symbols["handle"] + moved)
    assert leaf(recording)[2] == "recorded"
    assert leaf(recording, "--symdir", "symbols") == (image.symbols["handle"], "[kernel.kallsyms]", "handle")
    assert converted_leaf(recording, "--symdir", "symbols") == "handle"


def test_a_list_of_jit_symbols_is_mapped_without_a_record():
    recording = Simpleperf()
    recording.list_file("perf-7.map", s.SYMBOL_MAP, (START + 0x20, 0x20, "traced"))
    recording.sample(PID, START + 0x30)
    assert leaf(recording) == (START + 0x30, "perf-7.map", "traced")
    recording.records.clear()
    recording.mmap(PID, START, 0x1000, "//anon")
    recording.sample(PID, START + 0x30)
    assert converted_leaf(recording) == "traced"


def test_event_ids_from_a_record_and_ids_that_nobody_has():
    recording = app(event(0, 0), event(1, 0))
    recording.private(32774, recording.words(1, 1, 555))
    recording.stack("work", id=555)
    recording.stack("work", id=556)
    assert [sample["event_type"] for sample in report(recording)] == ["cpu-clock", "cpu-cycles"]
    assert pprof(recording).totals[::2] == [1, 1]
    recording.private(32774, recording.words(1, 2, 557))
    assert "does not exist" in stackmill("convert", recording, status=1).stderr


@pytest.mark.parametrize("kind, config, flag, type_info, name", [
    (0, 4, None, None, "branch-instructions"),
    (3, 0x10102, "exclude_kernel", None, "LLC-store-misses:u"),
    (2, 99, None, None, "unknown"),
    (2, 99, "exclude_user", "Zeta,2,99\nsched:a,2,99\nother,2,98", "sched:a:k"),
    (8, 12345, None, "cs-etm,8,0", "cs-etm"),
    (0, 0, None, "other,1,0", "unknown"),
])
def test_event_names(kind, config, flag, type_info, name):
    recording = Simpleperf(event(kind, config, flags={"sample_id_all", flag} - {None}))
    if type_info:
        recording.meta(event_type_info=type_info)
    assert report(recording, kind="meta_info")[0]["event_type"] == name


def test_compressed_records_and_those_that_are_stepped_over():
    recording = app()
    for kind in 32770, 32771, 32775, 32777, 32778, 40000:
        recording.private(kind, bytes(64))
    recording.add(66, recording.pack("I", 64) + bytes(68))  # the data is inside, unlike perf's
    recording.features[134] = b"init_map"
    recording.stack("work")
    recording.compress()
    assert leaf(recording)[2] == converted_leaf(recording) == "work"


LIBRARY = """
static inline int square(int x) { return x * x; }
int area(int x) {
    return square(x) + 1;
}
"""
IN_APK = "/data/app/x/base.apk!/lib/arm64-v8a/libgame.so"


def library_sample(library, path=IN_APK, build_id=None):
    recording = Simpleperf()
    recording.describe(OSRELEASE, "5.10-android")
    recording.list_build_id(path, build_id or library.build_id, sized=False)
    return library.recording("area", recording=recording, pid=PID, path=path, build_id=None)


def put_in_apk(library, apk):
    Path(apk).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(apk, "w") as archive:
        archive.write(library.path, "lib/arm64-v8a/libgame.so")


@pytest.fixture
def library():
    return link(LIBRARY, "-shared", "-g", "-O2", output="built/libgame.so")


def test_symdir_gives_names_and_lines(library):
    recording = library_sample(library)
    assert leaf(recording, "--symdir", "built") == (library.symbols["area"], IN_APK, "area")
    frame, = pprof(recording, "--symdir", "built").samples[0].frames
    assert [(line.name, line.number) for line in frame.lines] == [("square", 2), ("area", 4)]


def test_another_build_is_not_used(library):
    recording = library_sample(library, library.path, build_id="12" * 20)
    assert leaf(recording, "--symdir", "built")[2].startswith("*libgame.so[+")


def test_the_recorded_symbol_wins_at_one_address_and_the_file_fills_the_gaps(library):
    placement = {"min_vaddr": library.start, "offset": library.offset}
    for start, name in (library.symbols["area"], "recorded"), (library.start, "area"):
        recording = library_sample(library)
        recording.list_file(IN_APK, s.ELF, (start, 1, "recorded"), **placement)
        assert leaf(recording, "--symdir", "built")[2] == name


def test_mini_debug_info_and_the_plt():
    source = "int puts(const char *); static void hidden(void) { puts(0); } void area(void) { hidden(); }"
    library = link(source, "-shared", "-fcf-protection=none", output="built/libgame.so")
    plt = int(tool("objdump", "-h", library.path).split(" .plt ")[1].split()[1], 16)
    tool("xz", separate(library.path, "mini"))
    tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", library.path)
    recording = library_sample(library)
    for address in library.symbols["hidden"], plt:
        recording.sample(PID, library.bias + address)
    assert [sample.names for sample in report(recording, "--symdir", "built")] == [["area"], ["hidden"], ["@plt"]]


@pytest.mark.parametrize("apk", ["cache/data/app/x/base.apk", "cache/base.apk"])
def test_a_library_inside_an_apk(library, apk):
    put_in_apk(library, apk)
    assert converted_leaf(library_sample(library), "--symfs", "cache", "--symbols", "functions") == "area"


def test_a_damaged_apk_costs_its_names(library):
    Path("cache").mkdir()
    Path("cache/base.apk").write_text("no archive")
    stacks = folded(library_sample(library), "--symfs", "cache")
    assert stacks == {f"app;{library.placeholder('area')}": 1} and "damaged" in stacks.stderr


@pytest.mark.parametrize("separator, line_end", [("/", "\n"), ("\\", "\r\n")])
def test_a_binary_cache(library, separator, line_end):
    Path("binary_cache/somewhere").mkdir(parents=True)
    shutil.copy(library.path, "binary_cache/somewhere/renamed")
    lines = [f"0x{'34' * 20}=other", f"0x{library.build_id}=somewhere{separator}renamed"]
    Path("binary_cache/build_id_list").write_bytes("".join(line + line_end for line in lines).encode())
    assert converted_leaf(library_sample(library), "--symfs", "binary_cache", "--symbols", "functions") == "area"


def test_a_recording_that_was_not_unwound():
    build(machine=AARCH64)
    recording = run("plain", AARCH64).recording()
    recording.describe(CMDLINE, ["simpleperf", "record", "-g", "--no-unwind"])
    assert from_main(stack_of(recording)) == CHAIN
    assert len(report(recording)[0].frames) == 1


@pytest.mark.parametrize("with_switches, waited", [(True, 300), (False, 400)])
def test_off_cpu_time_is_a_value_of_its_own(with_switches, waited):
    recording = app(event(1, 0), event(2, 90, period=1))
    recording.meta(trace_offcpu="true", event_type_info="cpu-clock,1,0\nsched:sched_switch,2,90")
    recording.stack("memcpy", event=1, period=1, time=1000)
    if with_switches:
        recording.switch(PID, out=True, time=1001)
        recording.switch(PID, out=False, time=1300)
    recording.stack("work", period=250, time=1400)
    assert folded(recording, weight="period") == {"app;work": 250}
    assert folded(recording, "--event", "offcpu-time", weight="period") == {"app;memcpy": waited}


def test_several_recordings_keep_their_own_names():
    recordings = []
    for name in "first", "second":
        recording = one_sample("/x/code")
        recording.list_build_id("/x/code", "ab" * 20)
        recording.sample(PID, START + (0x40 if name == "first" else 0x50))
        recording.list_file("/x/code", s.ELF, (0x2030, 1, "both"), (0x2040 if name == "first" else 0x2050, 1, name))
        recordings.append(recording)
    assert folded(*recordings) == {":7;both": 2, ":7;first": 1, ":7;second": 1}
