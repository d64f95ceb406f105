import getpass
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from bigmost.locations import SHIPPED
from tests.projects import Project, wait_until

SLURM_CONF = """\
ClusterName=bigmost
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={directory}/munge.socket
StateSaveLocation={directory}
SlurmdSpoolDir={directory}/spool
SlurmctldPidFile={directory}/controller.pid
SlurmdPidFile={directory}/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=urgent Nodes={host} PriorityTier=9
PartitionName=plain Nodes={host} Default=YES
PartitionName=accelerated Nodes={host}
"""


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def cluster(monkeypatch):
    """A real SLURM of one node on loopback, with two pretend GPUs."""
    assert os.geteuid() == 0 and shutil.which("slurmd"), (
        "needs root, and slurmctld slurmd slurm-client munge"
    )
    host = socket.gethostname()
    assert socket.gethostbyname(host).startswith("127."), "SLURM would listen beyond loopback"
    directory = Path(tempfile.mkdtemp())
    directory.chmod(0o755)
    conf = directory / "slurm.conf"
    conf.write_text(
        SLURM_CONF.format(
            host=host.split(".")[0], directory=directory, ports=[find_free_port(), find_free_port()]
        )
    )
    for gpu in range(2):
        os.mknod(directory / f"gpu{gpu}", 0o20666, os.stat("/dev/null").st_rdev)  # noqa: PTH116
    (directory / "gres.conf").write_text(f"Name=gpu File={directory}/gpu[0-1]\n")
    # Snakemake's job step drops SLURM_CONF before it calls srun.
    (directory / "srun").write_text(
        f'#!/bin/sh\nSLURM_CONF={conf} exec {shutil.which("srun")} "$@"\n'
    )
    (directory / "srun").chmod(0o755)
    monkeypatch.setenv("SLURM_CONF", str(conf))
    monkeypatch.setenv("PATH", f"{directory}:{os.environ['PATH']}")

    subprocess.run(["mungekey", "--create", "--keyfile", directory / "munge.key"], check=True)
    munge = [
        f"--{name}={directory}/munge.{end}"
        for name, end in (
            ("socket", "socket"),
            ("key-file", "key"),
            ("pid-file", "pid"),
            ("seed-file", "seed"),
        )
    ]
    with (directory / "daemons.log").open("w") as log:
        daemons = [subprocess.Popen(["munged", "--foreground", *munge], stderr=log)]
        try:
            wait_until((directory / "munge.socket").exists, 10)
            daemons += [
                subprocess.Popen([name, "-D"], stderr=log) for name in ("slurmctld", "slurmd")
            ]
            wait_until(lambda: "idle" in subprocess.getoutput("sinfo -h -o %T"), 60)
            yield
            subprocess.run(["scancel", "--user", getpass.getuser()], check=True)
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()
    shutil.rmtree(directory)


@pytest.fixture(scope="session")
def conda(tmp_path_factory):
    """Return the environment variables under which `conda` runs."""
    if shutil.which("conda"):
        return {}
    prefix = tmp_path_factory.mktemp("conda") / "base"
    subprocess.run(
        [
            "micromamba",
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            prefix,
            "--channel",
            "conda-forge",
            "conda",
        ],
        check=True,
    )
    return {"PATH": f"{prefix}/condabin:{os.environ['PATH']}"}


@pytest.fixture
def install(tmp_path):
    """Return a function that installs bigmost in a new environment and makes a project with it."""

    def install(source):
        prefix = tmp_path / "environment"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
        # The dependencies are lent, to spare gigabytes. The checkout's bigmost does not come along.
        (packages,) = prefix.glob("lib/*/site-packages")
        pip = [sys.executable, "-m", "pip", "--quiet"]
        if source == "wheel":
            subprocess.run(
                [*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, SHIPPED], check=True
            )
        requirement = (
            next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{SHIPPED.as_uri()}"
        )
        subprocess.run(
            [*pip, "--python", prefix / "bin/python", "install", "--no-deps", requirement],
            check=True,
        )
        (packages / "lent.pth").write_text(sysconfig.get_path("purelib"))
        subprocess.run([prefix / "bin/bigmost", "init", tmp_path / "study"], check=True)
        return Project(tmp_path / "study", str(prefix / "bin/python"))

    return install
