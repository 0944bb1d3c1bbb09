"""Runs write.sql, and keeps the result as the sample of the format version that pxq now writes."""

import shutil
import tempfile
from pathlib import Path

from tests.format import FOLDER
from tests.harness.launch import Launch

_VERSION_BYTES = slice(12, 16)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        database = Path(temporary)
        ended = Launch(0, {"auto_compaction": "off"}, database).run("-f", FOLDER / "write.sql")
        if ended.returncode != 0:
            raise SystemExit(ended.stderr)
        (database / "lock.pxq").unlink()  # it names this host
        version = int.from_bytes((database / "catalog.pxq").read_bytes()[_VERSION_BYTES], "little")
        sample = FOLDER / f"version-{version}"
        shutil.rmtree(sample, ignore_errors=True)
        shutil.copytree(database, sample)
    print(f"wrote {sample}")


if __name__ == "__main__":
    main()
