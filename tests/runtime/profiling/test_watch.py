"""`tf_leak_lint.watch` in this very process."""

import multiprocessing
import os
import sys
import time

import pytest

import tf_leak_lint


def fill(kept):
    for step in range(150):
        kept.append(b"x" * (2**18 + step))
        time.sleep(0.004)


def named(report):
    return [(entry["source"], entry["holder"]) for entry in report["entries"]]


def test_the_report_is_printed_and_counts_only_the_block(capsys):
    kept = [b"x" * (2**20 + n) for n in range(100)]
    with tf_leak_lint.watch() as report:
        fill(kept)
    assert named(report) == [('kept.append(b"x" * (2**18 + step))', "kept")]
    assert report["entries"][0]["mib"] == pytest.approx(37, rel=0.5)
    assert "`kept` grew by" in capsys.readouterr().err


def test_it_fails_on_growth_beyond_the_budget():
    failure = pytest.raises(AssertionError, match=r"test_watch.py:\d+: `kept` grew by")
    with failure, tf_leak_lint.watch(allow_growth="10M"):
        fill([])


def test_a_block_too_short_to_judge_does_not_pass():
    failure = pytest.raises(AssertionError, match=r"cannot be judged|Inconclusive")
    with failure, tf_leak_lint.watch(fail_on_growth=True):
        pass


def test_an_error_of_the_block_goes_through_and_the_process_is_as_before(capsys):
    before = (dict(os.environ), os._exit, list(sys.meta_path))
    with pytest.raises(KeyError), tf_leak_lint.watch(fail_on_growth=True):
        raise KeyError("ours")
    assert (dict(os.environ), os._exit, sys.meta_path) == before
    assert "raised KeyError" in capsys.readouterr().err


def test_a_worker_of_the_block_is_measured():
    with tf_leak_lint.watch() as report:
        worker = multiprocessing.get_context("fork").Process(target=fill, args=([],))
        worker.start()
        worker.join()
    assert [entry["pids"] for entry in report["entries"]] == [[worker.pid]]


def test_a_wrong_call_is_refused_before_the_block():
    with pytest.raises(ValueError, match="not a size"), tf_leak_lint.watch(allow_growth="lots"):
        pytest.fail("the block ran")
    with tf_leak_lint.watch(), pytest.raises(RuntimeError, match="already"), tf_leak_lint.watch():
        pytest.fail("the block ran")
