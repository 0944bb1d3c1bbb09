"""A job on one host outlives its workers. tests/cluster has the same between hosts."""

import os
import re
import signal
from pathlib import Path

import psycopg
import pytest

from tests.end_to_end.support import eventually, only_error, series_table
from tests.harness.interrupted_work import (
    ENDLESS_WITH_FIRST_ROWS,
    run_interrupted_work,
    with_room_for_work,
)
from tests.harness.launch import Job, Launch
from tests.harness.nodes import busiest_share, coordinator_pid, kill_node, node_pids, node_statuses
from tests.harness.server import Connection, Server

_SUPERVISED = Launch(3, is_supervised=True)


def test_statements_run_again_without_the_node(tmp_path: Path) -> None:
    with Server(with_room_for_work(_SUPERVISED.on(tmp_path))) as server:
        watcher = server.connect()
        victim = node_pids(watcher)[1]
        run_interrupted_work(
            server, lambda: os.kill(victim, signal.SIGSTOP), lambda: kill_node(watcher, 2)
        )
        assert node_statuses(watcher) == ["ACTIVE", "LOST", "ACTIVE"]
        service = watcher.execute("SELECT active_nodes, servers_target FROM v$services")
        assert service.fetchall() == [(2, 2 * 128)]
        with pytest.raises(psycopg.Error, match="node 2 is lost"):
            watcher.execute("ALTER SYSTEM RESUME NODE 2")
        assert busiest_share(server.job.ranks(), 0.3) < 0.1
        assert server.psql("-c", "SHUTDOWN").returncode == 0
        assert server.wait() == 0
        assert server.output.count("node 2 is lost") == 1
    # The next job would delete a file that belongs to no table.
    files = set(tmp_path.glob("data-*"))
    assert Launch().on(tmp_path).run().returncode == 0
    assert set(tmp_path.glob("data-*")) == files


def _cached_extents_after_scan(connection: Connection) -> dict[int, int]:
    assert connection.execute("SELECT count(*) FROM t WHERE i % 2 = 0").fetchall() == [(200_000,)]
    return dict(connection.execute("SELECT inst_id, cached_extents FROM v$px_cache"))


def test_the_survivors_keep_their_extents_and_the_last_loss_leaves_the_coordinator() -> None:
    settings = {"default_dop": 6, "extent_rows": 1024, "parallel_granule_lending": "FALSE"}
    with Server(_SUPERVISED.with_settings(**settings)) as server:
        connection = server.connect()
        connection.execute(series_table("t", 400_000))
        before = _cached_extents_after_scan(connection)
        kill_node(connection, 1)
        after = _cached_extents_after_scan(connection)
        # A few extents are cut in two, or move on, to keep the shares even.
        moved = sum(after[node] - before[node] for node in (2, 3))
        assert moved == pytest.approx(before[1], rel=0.2)

        endless = connection.cursor().stream(ENDLESS_WITH_FIRST_ROWS)
        next(endless)
        kill_node(server.connect(), 2)
        with pytest.raises(psycopg.errors.SerializationFailure, match="node 2 was lost"):
            list(endless)

        kill_node(connection, 3)
        connection.execute("INSERT INTO t SELECT i FROM t")
        assert connection.execute("SELECT count(*) FROM t").fetchall() == [(800_000,)]


def _shared_memory_files(pid: int) -> list[Path]:
    mappings = Path(f"/proc/{pid}/maps").read_text()
    paths = re.findall(r"/dev/shm/\S+$", mappings, re.MULTILINE)
    assert paths
    return list(map(Path, paths))


def test_the_job_ends_with_its_coordinator() -> None:
    with Server(_SUPERVISED) as server:
        segments = _shared_memory_files(coordinator_pid(server))
        os.kill(coordinator_pid(server), signal.SIGKILL)
        assert server.wait() == 1
        eventually(server.job.ranks, [])
        eventually(lambda: "the coordinator has died" in server.output, expected=True)
    assert list(filter(Path.exists, segments)) == []


def test_workers_option_gives_the_status_of_the_script() -> None:
    assert only_error(Launch().run("--workers", "2", "-c", "SELECT 1 / 0")).startswith("22012")
    with Job(Launch(), "--workers", "2", "--format", "csv") as job:
        assert job.process.stdin and job.process.stdout
        job.process.stdin.write(b"SELECT max(pid) FROM v$px_node;\n")
        _header, pid = (job.process.stdout.readline() for _ in range(2))
        segments = _shared_memory_files(int(pid))
        os.kill(int(pid), signal.SIGKILL)
        ended = job.finish("SELECT /*+ PARALLEL(2) */ sum(i) AS s FROM generate_series(1, 9) g(i)")
    assert (ended.returncode, ended.stdout) == (0, "s\n45\n")
    assert "is lost" in ended.stderr
    assert list(filter(Path.exists, segments)) == []
