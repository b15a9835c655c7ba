"""Where several functions share their code, a frame's name and its line are those of one of them."""

from pathlib import Path

import pytest

from support.lines import Chains, build, functions, make_large, sample_functions
from support.tools import tool

TWINS = {"first": ("twin_a.c", range(4, 8)), "a_neighbour": ("twin_a.c", range(9, 13)),
         "the_one_from_afar": ("twin_b.c", range(100, 104))}


def assert_of_one_twin(chains):
    name, = {name for (name, _, _), in chains}
    source, lines = TWINS[name]
    assert all(chain[0][1] == source and chain[0][2] in lines for chain in chains)


@pytest.mark.parametrize("sources", [("twin_a.c", "twin_b.c"), ("twin_b.c", "twin_a.c")], ids=["ab", "ba"])
@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
@pytest.mark.parametrize("compiler", ["gcc -fno-ipa-icf", "clang"])
def test_folded_by_the_linker(compiler, linker, sources):
    program = build(*compiler.split(), "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all", sources=sources)
    known = functions(program)
    kept = [name for name in TWINS if name in known]
    assert len({known[name] for name in kept}) == 1
    recording = sample_functions(program, kept[0])
    chains = Chains(recording)
    assert_of_one_twin(chains)
    make_large(program)
    assert Chains(recording) == Chains(recording) == chains

    # An alias is no other function, so it is named as without lines.
    recording = sample_functions(program, "inner")
    assert {chain[0][0] for chain in Chains(recording)} == {"public_name"}


def test_folded_by_rustc():
    Path("twins.rs").write_text("\n".join([
        "#[inline(never)] pub fn a(value: u64) -> u64 { value.wrapping_mul(77) }",
        "#[inline(never)] pub fn the_longer_name(value: u64) -> u64 { value.wrapping_mul(77) }",
        "#[inline(never)] pub fn z(value: u64) -> u64 { value.wrapping_mul(77) }"]))
    tool("rustc", "-g", "-O", "--crate-type=dylib", "-Cprefer-dynamic", "twins.rs", "-o", "app")
    program, lines = Path("app").resolve(), {"twins::a": 1, "twins::the_longer_name": 2, "twins::z": 3}
    assert len({functions(program)[name] for name in lines}) == 1
    (name, _, line), = {chain[-1] for chain in Chains(sample_functions(program, "twins::a")) if chain[-1][2]}
    assert lines[name] == line
