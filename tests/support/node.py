"""A Node project that has installed the packed client, as a user's would."""

import fcntl
import os
import shutil
import subprocess

import pytest

from tests.support.checkout import ROOT


def run(folder, *command, **environment):
    """Returns the command's output. `node_modules/.bin` is on its path."""
    path = f"{folder / 'node_modules' / '.bin'}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def npm(folder, *arguments):
    return run(folder, "npm", *arguments, "--prefer-offline", "--no-audit", "--no-fund")


def fresh_checkout(folder):
    """Copies what the client is made from, with nothing built. Returns the client's folder."""
    if not shutil.which("npm"):
        pytest.skip("put node and npm on PATH")
    unbuilt = shutil.ignore_patterns("dist", "node_modules")
    shutil.copytree(ROOT / "app/web", folder / "app/web")
    return shutil.copytree(
        ROOT / "clients/typescript", folder / "clients/typescript", ignore=unbuilt
    )


def new_project(folder, shared_cache):
    """The files of `tests/client/node`. Their tools and the client are installed once a run."""
    modules = shared_cache / "node_modules"
    with (shared_cache / "node.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not modules.exists():
            _install_in(folder / "install").rename(modules)
    project = shutil.copytree(ROOT / "tests/client/node", folder / "project")
    (project / "node_modules").symlink_to(modules)
    return project


def _install_in(folder):
    client = fresh_checkout(folder / "checkout")
    packed = folder / npm(folder, "pack", "--silent", client).strip()
    shutil.rmtree(folder / "checkout")
    project = shutil.copytree(ROOT / "tests/client/node", folder / "project")
    npm(project, "install", "--ignore-scripts", packed)
    return project / "node_modules"
