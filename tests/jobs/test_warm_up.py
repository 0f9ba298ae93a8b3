"""UMAP is compiled beside other work, once for each installation."""

from relook.jobs.warm_up import warm_up, warming_up


def test_a_process_is_started_until_a_warm_up_has_finished(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    log = workspace.log_file("warm-up")
    with warming_up(workspace):
        assert log.exists()
    log.unlink()
    warm_up()
    with warming_up(workspace):
        assert not log.exists()
