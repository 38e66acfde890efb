"""Threads, signals, progress and workers."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed

from sortal import Clusterer


@pytest.fixture(scope="module")
def table(plant):
    return pd.read_csv(plant("tall", rows=40_000, classes=4, categorical=20).csv)


def labels_of(table, n_jobs=2):
    return Clusterer(n_jobs=n_jobs).fit_predict(table)


def test_another_thread_runs_during_a_search_and_ctrl_c_ends_it():
    noise = np.random.default_rng(0).random((400, 1, 64)) < 0.5
    table = (noise ^ (np.random.default_rng(1).random((400, 200, 64)) < 0.2)).reshape(-1, 64)
    searching = threading.Event()

    def interrupt():
        searching.wait()
        time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    def note_start(progress):
        searching.set()

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    model = Clusterer(effort="thorough", time_limit=60, verbose=note_start)
    began = time.monotonic()
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(table)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert time.monotonic() - began < 30
    assert not hasattr(model, "labels_")


def test_progress_is_printed_or_passed_on_request(table, capfd):
    seen = []
    Clusterer(verbose=seen.append).fit(table)
    assert seen[-1].total_rows == 40_000 and seen[-1].n_classes == 4
    assert capfd.readouterr() == ("", "")
    Clusterer(verbose=True).fit(table)
    assert "Searching" in capfd.readouterr().err
    with pytest.raises(ZeroDivisionError):
        Clusterer(verbose=lambda progress: 1 / 0).fit(table)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_after_a_parallel_fit_can_fit_in_parallel(table):
    expected = labels_of(table)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(labels_of, [table]).get(timeout=60), expected)
    assert np.array_equal(labels_of(table), expected)


def test_joblib_workers_and_threads_give_the_same_labels(table):
    model = Clusterer(n_jobs=1).fit(table)
    found = Parallel(n_jobs=2)([delayed(Clusterer().fit_predict)(table), delayed(model.predict)(table)])
    with ThreadPoolExecutor(2) as pool:
        found += [*pool.map(labels_of, [table] * 2), *pool.map(model.predict, [table] * 2)]
    assert all(np.array_equal(labels, model.labels_) for labels in found)
