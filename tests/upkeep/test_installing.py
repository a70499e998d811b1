"""Getting Stockfish, on machines made of stand-ins: PATH holds nothing else."""

import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tomllib
from importlib import import_module
from types import SimpleNamespace

import pytest
from conftest import BLUNDER, ROOT, pgn

from elometer.cli.main import COMMANDS
from elometer.engine import discovery, packages
from elometer.errors import INSTALL_CLUSTER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are shell scripts")

TOOLS = " ".join(f'{name}() {{ {shutil.which(name)} "$@"; }};' for name in ("mkdir", "cp"))
# Like apt, it can download only what its lists have, and only root can renew the system's.
APT = """
for word; do case $word in Dir::State::lists=*) lists=${word#*=};; update|download|install) verb=$word;; esac; done
case $verb in
  update) [ -z "$OFFLINE" ] || { echo "E: Failed to fetch: no network" >&2; exit 100; }
          [ -d "$lists/partial" ] && : > "$lists/Packages" && exit "${HOOK:-0}"; exit 100;;
  download) [ -e "${lists:-$BIN}/Packages" ] || { echo "E: Unable to locate package stockfish" >&2; exit 100; }
            : > stockfish_15.1-4_amd64.deb;;
  install) cp "$BIN/packaged" "$BIN/stockfish";;
esac
"""
DPKG = '[ -f "$2" ] && mkdir -p "$3/usr/games" && cp "$BIN/packaged" "$3/usr/games/stockfish"'


@pytest.fixture
def machine(tmp_path, monkeypatch, stockfish):
    """Debian without an engine and with empty lists, for a user without root whose home has spaces in its name."""
    import grp

    folder, log, home = tmp_path / "bin", tmp_path / "log", tmp_path / "Ann Lee" / "my home"
    folder.mkdir()
    log.touch()

    def program(name, text=""):
        (folder / name).write_text(f'#!/bin/sh\n{TOOLS} BIN="{folder}"\necho {name} "$@" >> "{log}"\n{text}\n')
        (folder / name).chmod(0o755)

    def become(user):
        pretended = SimpleNamespace(geteuid=lambda: int(user != "root"), getgroups=lambda: [27] * (user == "admin"))
        monkeypatch.setattr(packages, "os", pretended)

    program("apt-get", APT)
    program("dpkg-deb", DPKG)
    program("packaged", f'exec "{stockfish}"')
    become("user")
    monkeypatch.setattr(grp, "getgrnam", lambda name: {"sudo": SimpleNamespace(gr_gid=27)}[name])
    monkeypatch.setitem(discovery._USUAL_PLACES, "linux", ())
    monkeypatch.delenv("ELOMETER_ENGINE", raising=False)
    monkeypatch.setenv("ELOMETER_HOME", str(home))
    monkeypatch.setenv("PATH", str(folder))
    return SimpleNamespace(bin=folder, home=home, program=program, become=become, ran=log.read_text)


@pytest.mark.parametrize(
    ("user", "programs", "command"),
    [
        ("root", "apt-get dpkg-deb", "apt-get update; apt-get install -y stockfish"),
        ("admin", "apt-get dpkg-deb sudo", "sudo apt-get update; sudo apt-get install -y stockfish"),
        ("admin", "apt-get dpkg-deb", "elometer doctor --install"),
        ("user", "apt-get dpkg-deb sudo", "elometer doctor --install"),
        ("admin", "dnf sudo", "sudo dnf install -y stockfish"),
        ("admin", "brew sudo", "brew install stockfish"),
        ("user", "winget", "winget install Stockfish.Stockfish"),
        ("user", "dnf sudo", None),
        ("root", "", None),
    ],
)
def test_doctor_gives_the_one_command_that_works(cli, machine, monkeypatch, user, programs, command):
    for name in ("apt-get", "dpkg-deb"):
        (machine.bin / name).unlink()
    for name in [*programs.split(), "elometer"]:
        machine.program(name)
    machine.become(user)
    monkeypatch.setattr(sys, "argv", [str(machine.bin / "elometer")])
    reply = cli("doctor")
    assert re.findall("`(.*)`", reply.out) == ([command] if command else [])
    assert reply.status == 1 and "stockfishchess.org" in reply.out and not machine.ran()


def test_a_command_that_is_not_on_path_has_its_folder_but_not_in_a_report(cli, machine, monkeypatch, write, tmp_path):
    own = write("", "Ann's tools/elometer")
    own.chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(own)])
    reply = cli("report", write(pgn(BLUNDER)), "--player", "Ann", "-o", tmp_path / "report.html")
    assert shlex.split(re.findall("`(.*)`", reply.err)[0]) == [str(own), "doctor", "--install"]
    page = (tmp_path / "report.html").read_text()
    assert "`elometer doctor --install`" in page and "s tools" not in page


@pytest.mark.parametrize("lists", ["full", "empty", "empty, and a hook fails"])
def test_without_root_the_package_is_unpacked_privately(cli, machine, monkeypatch, lists):
    if lists == "full":
        (machine.bin / "Packages").touch()
    monkeypatch.setenv("HOOK", "100" if "hook" in lists else "0")
    reply, engine = cli("doctor", "--install", "--json"), machine.home / "engine" / "stockfish"
    assert reply.status == 0 and str(engine) in reply.json["checks"][-1]["found"]
    assert ("update" in machine.ran()) == (lists != "full")
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in [machine.home, *machine.home.rglob("*")]}
    assert modes == dict.fromkeys([machine.home, engine.parent, engine], 0o700)


def test_an_unpacked_engine_is_counted_and_kept_and_fetched_again_only_if_damaged(cli, machine, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ELOMETER_HOME", "relative")
    engine = tmp_path / "relative" / "engine" / "stockfish"
    assert cli("doctor", "--install").status == 0 and str(engine) in cli("cache").out
    assert cli("cache", "--clear", "--clear-games", "--json").json["engine_bytes"] == engine.stat().st_size
    assert cli("doctor", "--install").status == 0 and machine.ran().count("dpkg-deb") == 1
    engine.write_bytes(b"")
    assert cli("doctor", "--install").status == 0 and machine.ran().count("dpkg-deb") == 2


def test_a_program_of_another_user_in_the_home_folder_is_not_run(cli, machine, monkeypatch):
    assert cli("doctor", "--install").status == 0
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert discovery.find_engine() is None


@pytest.mark.parametrize(
    ("user", "sudo", "origin"),
    [("root", "", "PATH"), ("admin", 'shift; exec "$@"', "PATH"), ("admin", "exit 1", "the home folder")],
)
def test_the_package_manager_comes_first(cli, machine, user, sudo, origin):
    machine.become(user)
    machine.program("sudo", sudo)
    assert cli("doctor", "--install", "--json").status == 0
    assert discovery.find_engine().origin == origin
    assert ("sudo -n apt-get install" in machine.ran()) == (user == "admin")  # nobody is there to type a password


@pytest.mark.parametrize(
    ("fault", "phrase"),
    [
        ("offline", "no network"),
        ("no-apt", "no package manager"),
        ("does-not-run", "built for this processor"),
        ("home-is-file", "cannot be written"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(cli, machine, monkeypatch, fault, phrase):
    if fault == "offline":
        monkeypatch.setenv("OFFLINE", "yes")
    elif fault == "no-apt":
        (machine.bin / "apt-get").unlink()
    elif fault == "does-not-run":
        machine.program("packaged", "exit 132")
    else:
        machine.home.parent.touch()
    reply = cli("doctor", "--install", "--json")
    assert reply.status == 1 and phrase in reply.json["error"] and "stockfishchess.org" in reply.json["error"]
    assert not list(machine.home.glob("engine/*")) and discovery.find_engine() is None


def test_the_script_sees_to_stockfish_for_every_command_that_uses_it(write, tmp_path):
    write('ensure_packages() { :; }; ensure_stockfish() { echo needed; }; venv="$PWD"', "setup.sh")
    write("#!/bin/sh", "bin/python").chmod(0o755)
    script = shutil.copy(ROOT / "scripts" / "elometer", tmp_path)

    def sees_to_it(line):
        return bool(subprocess.check_output([script, *line.split()], cwd=tmp_path))

    for name in set(COMMANDS) - {"doctor"}:
        options = getattr(import_module(f"elometer.cli.commands.{name}"), name).params
        assert sees_to_it(f"{name} instant.pgn") == any(option.name == "engine" for option in options), name
    without = ("--method instant", "--method=results", "--engine lc0", "--engine=lc0", "--help")
    assert not any(sees_to_it(f"rank club {words}") for words in without)


def test_advice_names_the_packages_of_the_extra_and_uv_where_there_is_no_pip():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["cluster"]
    assert set(re.findall("[a-z]+", " ".join(extra))) <= set(INSTALL_CLUSTER.split())
    code = "from elometer.errors import INSTALL_CLUSTER; print(INSTALL_CLUSTER)"
    bare = subprocess.check_output([sys.executable, "-S", "-c", code], env={"PYTHONPATH": ROOT / "src"}, text=True)
    assert shlex.split(bare)[:5] == ["uv", "pip", "install", "--python", sys.executable]
