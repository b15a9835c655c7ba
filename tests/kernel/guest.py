"""Fetches one of Debian's kernels, and boots it under qemu to learn where its code really goes."""

import lzma
import re
import shutil
import subprocess
from pathlib import Path

# Large and small ones, of C and of assembly, with and without cold code.
MODULES = ["loop", "xfs", "kvm", "nf_tables", "virtio_net", "aesni-intel"]


def run(*command, **options):
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout


def newest_release():
    return re.search(r"Depends: linux-image-(\S+)-dbg", run("apt-cache", "depends", "linux-image-cloud-amd64-dbg"))[1]


def unpack(package, folder, *patterns):
    if folder.exists():
        return
    if not list(Path().glob(f"{package}_*.deb")):
        run("apt-get", "download", package)
    archive, = Path().glob(f"{package}_*.deb")
    partial = Path("partial")
    partial.mkdir(exist_ok=True)
    with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", archive], stdout=subprocess.PIPE) as files:
        run("tar", "-x", "-C", partial, "--wildcards", *patterns, stdin=files.stdout)
    partial.rename(folder)


def module_name(path):
    return Path(path).name.partition(".")[0].replace("-", "_")


def read_module(path):
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def load_order(paths, names, order):
    for name in filter(None, names):
        path = paths[module_name(name)]
        if path not in order:
            load_order(paths, re.search(rb"\0depends=(.*?)\0", read_module(path))[1].decode().split(","), order)
            order.append(path)
    return order


def make_ramdisk(release, modules):
    root, perf = Path("ramdisk"), shutil.which("perf")
    files = {"/init": Path(__file__).with_name("init"), "/bin/busybox": shutil.which("busybox"), "/bin/perf": perf,
             **{path: path for path in re.findall(r"(/\S+) \(0x", run("ldd", perf))}}
    for path, source in files.items():
        (root / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, root / path[1:])
    folder = Path("lib/modules", release, "kernel")
    paths = [folder / str(module).partition("/kernel/")[2].removesuffix(".xz") for module in modules]
    for path, module in zip(paths, modules):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(read_module(module))
    (root / "load-order").write_text("".join(f"/{path}\n" for path in paths))
    run("sh", "-c", "find . | cpio --quiet -o -H newc >../ramdisk.cpio", cwd=root)
    shutil.rmtree(root)


def prepare(release):
    """Fills ./debug with the debug files, and ./seen with what `init` sends. What is there already is kept."""
    unpack(f"linux-image-{release}", Path("image"))
    modules = load_order({module_name(path): path for path in Path("image").rglob("*.ko*")}, MODULES, [])
    unpack(f"linux-image-{release}-dbg", Path("debug"), "*/boot/vmlinux-*",
           *(f"*/{path.name.removesuffix('.xz')}" for path in modules))
    if Path("seen/kallsyms").exists():
        return
    make_ramdisk(release, modules)
    run("qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "1024", "-nodefaults", "-display", "none",
        "-no-reboot", "-kernel", f"image/boot/vmlinuz-{release}", "-initrd", "ramdisk.cpio", "-append",
        "console=ttyS0 panic=-1 quiet", "-serial", "file:console.log", "-serial", "file:seen.tar.gz", timeout=1200)
    Path("seen").mkdir(exist_ok=True)
    run("tar", "-xzf", "seen.tar.gz", "-C", "seen")
