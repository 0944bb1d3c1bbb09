"""Builds fault_library.c, and gives it orders while pxq runs."""

import ctypes
import mmap
import subprocess
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from tests.harness.launch import Launch


class Call(IntEnum):
    WRITE = 1
    SYNC = 2
    NAME = 3  # creating, truncating or renaming a file


class Fault(IntEnum):
    NONE = 0
    ONCE = 1  # one call fails with EIO
    LASTING = 2  # so does every call after it, of any kind
    FULL = 3  # it and every write after it fail with ENOSPC
    KILL = 4  # its process is killed
    STALL = 5  # it waits until the fault is changed


class _Orders(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int64) for name in ("fault", "kind", "target", "count"))


class Injector:
    """Its files lie beside the launch's database."""

    def __init__(self, launch: Launch) -> None:
        assert launch.database is not None
        database = launch.database.resolve()
        library, orders = database.with_name("faults.so"), database.with_name("orders")
        source = Path(__file__).with_name("fault_library.c")
        options = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE"]
        subprocess.run(["cc", *options, "-o", library, source, "-ldl"], check=True)
        orders.write_bytes(bytes(ctypes.sizeof(_Orders)))
        with orders.open("r+b") as file:
            self._orders = _Orders.from_buffer(mmap.mmap(file.fileno(), 0))
        self._environment = {
            "LD_PRELOAD": str(library),
            "FAULT_ORDERS": str(orders),
            "FAULT_DIRECTORY": str(database),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    def into(self, launch: Launch) -> Launch:
        return replace(launch, environment=self._environment)

    def arm(self, fault: Fault, call: Call, target: int) -> None:
        """The fault comes at the target-th such call from now."""
        orders = self._orders
        orders.fault = Fault.NONE
        orders.kind, orders.target, orders.count = call, target, 0
        orders.fault = fault

    def change(self, fault: Fault) -> None:
        self._orders.fault = fault

    @property
    def count(self) -> int:
        return int(self._orders.count)
