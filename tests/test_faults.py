"""Ctrl-C, a kill and a full disk at each stage. Nothing is lost, and no process is left."""

import asyncio
import errno
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import filelock
import psutil
import pytest
import rattler
from conftest import write_notebook

import perfnb
from perfnb import Env, EnvError
from perfnb.envs import cache
from runner.__main__ import main

ROOT = Path(__file__).parents[1]
SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])


def stop(arguments, number, when):
    """Run Python, and signal it as soon as `when()` holds. Returns its exit status, and how many it had started."""
    parent = psutil.Popen([sys.executable, *arguments], cwd=ROOT, stderr=subprocess.DEVNULL)
    while not when():
        assert parent.poll() is None
        time.sleep(0.02)
    family = parent.children(recursive=True)
    parent.send_signal(number)
    status, deadline = parent.wait(timeout=60), time.monotonic() + 30
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return status, len(family)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@SIGNALS
def test_a_stopped_build_leaves_no_installer_and_is_done_again(index, number):
    index.add("toy", "1.0")
    index.serving.clear()
    _, started = stop(["-c", "import perfnb; perfnb.Env('toy').prepare()"], number, index.asked.is_set)
    assert started
    index.serving.set()
    subprocess.run([Env("toy").prepare()[0], "-c", "import toy"], check=True)


def test_ctrl_c_does_not_wait_for_an_interpreter_to_download(index, monkeypatch):
    async def stalled(*_, **__):
        await asyncio.sleep(0.2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(987)

    monkeypatch.setattr(rattler, "solve", stalled)
    with pytest.raises(KeyboardInterrupt):
        perfnb.conda("python=3.9")
    assert list(cache.entries()) == []


def test_a_disk_that_fills_during_a_build_is_named_and_gets_its_space_back(index, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    index.add("toy", "1.0")
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(EnvError, match="No space left"):
        Env("toy").unavailable()
    assert list(cache.entries()) == []


def test_a_warm_cache_may_be_read_only_and_a_cold_one_says_that_it_is(index, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    index.add("toy", "1.0")
    built = Env("toy").prepare()
    for owner, name in ((filelock.FileLock, "acquire"), (Path, "mkdir"), (Path, "write_bytes")):
        monkeypatch.setattr(owner, name, refuse)  # permissions would not stop a test that runs as root
    assert Env("toy").prepare() == built
    with pytest.raises(EnvError, match=r"Read-only.*PERFNB_CACHE"):
        Env("other").prepare()


@SIGNALS
def test_no_worker_outlives_a_stopped_measurement(tmp_path, number):
    (tmp_path / "parent.py").write_text(f"""
import subprocess, perfnb
def hang():
    subprocess.run(["sh", "-c", "touch '{tmp_path}/begun'; sleep 987"])
perfnb.compare([perfnb.Variant(hang, env=perfnb.Env())] * 2)""")
    assert stop([tmp_path / "parent.py"], number, (tmp_path / "begun").exists)[1] >= 5


@SIGNALS
def test_a_stopped_save_leaves_the_old_file(tmp_path, number):
    (path := tmp_path / "result.json").write_text("old")
    script = f"""
import pathlib, time, perfnb
pathlib.Path.replace = lambda *_: time.sleep(987)
perfnb.compare(int).save({str(path)!r})"""
    stop(["-c", script], number, lambda: list(tmp_path.glob(".*.tmp")))
    assert path.read_text() == "old"


@SIGNALS
def test_a_stopped_publish_leaves_the_notebook_and_no_kernel_and_can_be_repeated(project, number):
    begun = project / "notebooks/begun"
    hang_once = "import os, time\nif not os.path.exists('begun'): open('begun', 'w'); time.sleep(987)"
    path = write_notebook(project, "01", hang_once, "print('do' + 'ne')")
    before, arguments = path.read_text(), ["--project", str(project), "--publish"]
    status, started = stop(["-m", "runner", *arguments], number, begun.exists)
    assert (status, path.read_text()) == (130 if number == signal.SIGINT else -number, before)
    assert started
    assert main(arguments) == 0
    assert "done" in path.read_text()


def test_a_disk_that_fills_during_a_run_is_named_and_nothing_is_published(project):
    path = write_notebook(project, "01", "print('x' * 500_000)")
    before = path.read_text()
    script = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
runpy.run_module("runner", run_name="__main__")"""
    done = subprocess.run(
        [sys.executable, "-c", script, "--project", project, "--publish"],
        env=os.environ | {"IPYTHONDIR": str(project / "ipython")},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, path.read_text()) == (1, before)
    assert "File too large" in done.stdout
    assert "Traceback" not in done.stderr


def test_a_second_run_at_once_is_refused_and_leaves_the_firsts_files(project, capsys):
    write_notebook(project, "01", "1")
    (project / "build").mkdir()
    (project / "build/01.html").write_text("the first run's")
    with filelock.FileLock(project / "build/.lock"):
        assert main(["--project", str(project)]) == 2
    assert "Another run" in capsys.readouterr().err
    assert (project / "build/01.html").read_text() == "the first run's"


def leaves():
    os.chdir("/")
    sys.stdout = None


def refers_to_itself():
    answer = [1.0]
    answer.append(answer)
    return answer


@pytest.mark.parametrize("fn", [leaves, refers_to_itself, lambda: [float("nan")], lambda: bytes(50_000_000)])
def test_an_unruly_variant_in_another_process_equals_itself(fn):
    row = perfnb.compare([perfnb.Variant(fn, env=Env())] * 2, budget=0.01).rows[1]
    assert (row.rounds, row.outputs_differ) == (1, False)
