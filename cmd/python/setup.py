"""Builds the ballast command into the package. GOOS and GOARCH choose another platform, and BALLAST_VERSION the version."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py
from setuptools.errors import CompileError

HERE = Path(__file__).resolve().parent
MODULE = HERE.parent.parent
VERSION = os.environ.get("BALLAST_VERSION", "")

# The binary is static, so one Linux wheel serves every C library. Go needs macOS 12.
PLATFORMS = {
    ("linux", "amd64"): "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    ("linux", "arm64"): "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    ("darwin", "amd64"): "macosx_12_0_x86_64",
    ("darwin", "arm64"): "macosx_12_0_arm64",
    ("windows", "amd64"): "win_amd64",
    ("windows", "arm64"): "win_arm64",
}


class BuildWithCommand(build_py):
    def run(self) -> None:
        go = shutil.which("go")
        if go is None:
            raise CompileError("building ballast needs Go 1.26 or later, and there is no go on the path; install Go, or use a wheel")
        if not (MODULE / "go.mod").exists():
            raise CompileError("building ballast needs its Go source; install from a whole clone, or from a git URL")
        super().run()
        folder = Path(HERE if self.editable_mode else self.build_lib, "ballast", "bin").resolve()
        shutil.rmtree(folder, ignore_errors=True)  # it may hold another platform's
        folder.mkdir(parents=True)
        shutil.copy(MODULE / "LICENSE", folder)
        command = [go, "build", "-trimpath", "-ldflags", f"-s -w -X main.version={VERSION}", "-o", str(folder), "./cmd/ballast"]
        if subprocess.run(command, cwd=MODULE, env=os.environ | {"CGO_ENABLED": "0"}).returncode != 0:
            raise CompileError("go could not build the ballast command; its messages are above")


class PlatformWheel(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        native = re.sub(r"\W", "_", sysconfig.get_platform())
        return "py3", "none", PLATFORMS.get((os.environ.get("GOOS", ""), os.environ.get("GOARCH", "")), native)


def package_version() -> str:
    """Returns 1.2.0 for v1.2.0. Any other version, such as a commit, becomes a local one."""
    if re.fullmatch(r"v?\d+(\.\d+)+", VERSION):
        return VERSION.removeprefix("v")
    local = ".".join(re.findall("[0-9A-Za-z]+", VERSION))
    return f"0.2.0+{local}" if local else "0.2.0"


setup(version=package_version(), cmdclass={"build_py": BuildWithCommand, "bdist_wheel": PlatformWheel})
