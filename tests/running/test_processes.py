"""Real processes: local workers, kills and Dask, all on this machine's loopback."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
import sklearn
import xarray as xr
from small_studies import recorded_jobs, small

from simlab import InputError
from simlab.generators import Curve
from simlab.report.studyfile import load
from simlab.running import backlog, pools, runner
from simlab.store import blocks

# No __main__ guard, a lambda, a class and a neighbouring module. With SLOW set it is long.
SCRIPT = """
import os, pathlib, time
import numpy as np
import simlab as sl
from simlab.estimators import KFold
from simlab.generators import Curve
from neighbour import bend

class Mean:
    def fit(self, X, y):
        if os.environ.get("SLOW"):
            pathlib.Path(f"pid-{os.getpid()}").touch()
            time.sleep(0.03)
        self.mean = y.mean()
    def predict(self, X):
        return np.full(len(X), self.mean)

study = sl.Study(Curve(lambda x: bend(x)), 10, Mean(), KFold(2), 500, test_points=40)
if __name__ != "__study__":
    study.run("out", workers=2)
"""


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def script(tmp_path):
    (tmp_path / "neighbour.py").write_text("def bend(x): return x * x")
    (tmp_path / "study.py").write_text(SCRIPT)
    return tmp_path / "study.py"


@pytest.fixture
def eager(monkeypatch):
    """Workers are called in after the first replicates."""
    monkeypatch.setattr(runner, "WORTH_WORKERS", 1e-9)
    monkeypatch.setattr(runner, "SECONDS", 1e-4)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_script_leaves_no_workers_and_resumes_as_a_study_file(script, how):
    home, out = script.parent, script.parent / "out"
    process = subprocess.Popen(
        [sys.executable, script],
        cwd=home,
        env=os.environ | {"SLOW": "1"},
        stderr=subprocess.DEVNULL,
        # A shell's background job inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        until(lambda: len([*home.glob("pid-*")]) == 3 or process.poll() is not None)
        written = len(blocks.listed(out / "blocks"))
        until(lambda: len(blocks.listed(out / "blocks")) > written or process.poll() is not None)
        children = psutil.Process(process.pid).children()
        study = load(script).study()
        with pytest.raises(InputError, match="Another run is using"):
            study.run(out)
        process.send_signal(how)
        assert process.wait(60) == -how
    finally:
        process.kill()
    until(lambda: all(map(ended, children)))
    assert not (out / "results.nc").exists()
    with recorded_jobs() as jobs:
        resumed = study.run(out, workers=1)
    assert 0 < sum(count for _, count in jobs) < study.replicates
    xr.testing.assert_identical(resumed, study.run(workers=1))


def away_from(parent, action):
    def f(x):
        if os.getpid() != parent:
            action()
        return x

    return small(generators=Curve(f), replicates=3000)


def test_an_input_error_in_a_worker_reaches_the_user(eager):
    def refuse():
        raise InputError("Not like that.")

    with pytest.raises(InputError, match="Not like that"):
        away_from(os.getpid(), refuse).run(workers=2)


def test_a_crashed_worker_is_explained_and_finished_work_is_kept(eager, tmp_path):
    with pytest.raises(ChildProcessError, match="worker process died"):
        away_from(os.getpid(), lambda: os._exit(3)).run(tmp_path, workers=2)
    assert blocks.listed(tmp_path / "blocks")


def test_an_exit_in_a_worker_is_an_error(eager):
    with pytest.raises(InputError, match=r"sys.exit\(0\)"):
        away_from(os.getpid(), lambda: sys.exit(0)).run(workers=2)


def configured():
    def f(x):
        import sklearn

        assert sklearn.get_config()["transform_output"] == "pandas"
        return x

    return small(generators=Curve(f), replicates=200)


def test_the_configuration_of_scikit_learn_reaches_the_workers(eager):
    with sklearn.config_context(transform_output="pandas"), recorded_jobs() as jobs:
        assert np.isfinite(configured().run(workers=2).estimate).all()
    assert sum(count for _, count in jobs) < 200


def test_a_small_study_starts_no_workers(monkeypatch):
    monkeypatch.setattr(pools, "local", None)
    assert np.isfinite(small().run(workers=8).estimate).all()


def test_a_study_that_cannot_be_pickled_runs_here(eager, caplog):
    lock = threading.Lock()
    results = small(generators=Curve(lambda x: lock and x), replicates=300).run(workers=2)
    assert np.isfinite(results.estimate).all()
    assert "goes on in one process" in caplog.text


@pytest.mark.parametrize(
    "options",
    [{"workers": 0}, {"workers": 1.5}, {"client": "here"}, {"workers": 2, "scheduler": "a"}],
)
def test_bad_places_to_run_are_refused(options):
    with pytest.raises(InputError):
        small().run(**options)


def test_dask_gives_the_same_bits_though_a_worker_is_killed(script, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(backlog, "_BYTES", 2000)  # many tasks
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):  # fmt: skip
        # The workers started before the study's folder was on the path, so they cannot import it.
        study, victims = load(script).study(), [*client.run(os.getpid).values()][:1]

        def progress(done, total):
            if victims and 0.2 * total < done < total:
                os.kill(victims.pop(), signal.SIGKILL)

        clean = study.run(workers=1)
        results = study.run(script.parent / "out", client=client, progress=progress)
        assert not victims
        xr.testing.assert_identical(results, clean)
        by_address = small().run(scheduler=cluster.scheduler_address)
        xr.testing.assert_identical(by_address, small().run(workers=1))
        with sklearn.config_context(transform_output="pandas"):
            assert np.isfinite(configured().run(client=client).estimate).all()
        assert client.status == "running"

        def lose_every_worker(done, total):
            if done and client.nthreads():
                cluster.scale(0)
                until(lambda: not client.nthreads())

        monkeypatch.setattr(pools, "PATIENCE", 0)
        with pytest.raises(ConnectionError, match="Every Dask worker is gone"):
            study.run(client=client, progress=lose_every_worker)


def test_shared_workers_serve_several_runs_and_end_with_their_stack():
    study = small()
    with ExitStack() as stack:
        workers = pools.LocalWorkers(stack, 2)
        pool = workers.start()
        runs = [runner.run(study, None, None, None, None, False, None, workers) for _ in range(2)]
        process = psutil.Process(pool.submit(os.getpid).result())
        assert workers.start() is pool
    assert not process.is_running()
    for results in runs:
        xr.testing.assert_identical(results, study.run(workers=1))


def test_shared_workers_end_when_a_run_is_interrupted():
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), ExitStack() as stack:
        workers = pools.LocalWorkers(stack, 2)
        process = psutil.Process(workers.start().submit(os.getpid).result())
        runner.run(small(), None, None, None, None, False, interrupt, workers)
    assert not process.is_running()
