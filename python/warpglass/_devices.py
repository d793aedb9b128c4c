"""A snapshot of this machine's devices, and the choice of one to work on."""

import ctypes
import json
import math
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass, field
from typing import Any

from ._library import Handle, InputError, call, integer, text, text_from

_NAMES = ("uuid", "name", "vendor", "kind", "pci_address", "state", "status")
_MOST_PICKED = 1024


class NativeDevice(ctypes.Structure):
    _fields_ = (
        ("index", c_int32),
        *((name, c_char_p) for name in _NAMES),
        ("score", c_double),
        ("readings", c_void_p),
        ("reading_count", c_size_t),
        ("findings", c_void_p),
        ("finding_count", c_size_t),
        ("json", c_char_p),
    )


class NativeMachine(ctypes.Structure):
    _fields_ = (
        ("status", c_char_p),
        ("devices", POINTER(POINTER(NativeDevice))),
        ("device_count", c_size_t),
        ("notices", POINTER(c_char_p)),
        ("notice_count", c_size_t),
    )


class _PickOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("vendor", c_char_p), ("least_free_bytes", c_int64))


@dataclass(frozen=True)
class HealthFinding:
    cause: str
    #: What it makes of the device.
    status: str
    summary: str
    action: str


@dataclass(frozen=True)
class Device:
    #: As `warpglass devices` and nvidia-smi count. CUDA may count otherwise: see `cuda_ordinal`.
    index: int
    #: NVIDIA's can go into CUDA_VISIBLE_DEVICES.
    uuid: str
    name: str
    vendor: str
    kind: str
    pci_address: str | None = field(repr=False)
    state: str = field(repr=False)
    #: "healthy", "unknown", "warning", "critical", "error" or "offline".
    status: str
    score: float | None = field(repr=False)
    #: Every sensor, with None for one that is absent.
    sensors: dict[str, float | None] = field(repr=False, compare=False)
    #: Why each of those is.
    absent: dict[str, str] = field(repr=False, compare=False)
    findings: tuple[HealthFinding, ...] = field(repr=False)
    #: All of this and more, such as its processes, as in `warpglass health --json`.
    details: dict[str, Any] = field(repr=False, compare=False)

    def cuda_ordinal(self) -> int:
        """The N of "cuda:N" in this process. It starts CUDA, which then no longer heeds CUDA_VISIBLE_DEVICES."""
        ordinal = c_int32()
        call("cuda_ordinal", text(self.uuid), ctypes.byref(ordinal))
        return ordinal.value


def device_of(pointer: Any) -> Device:
    entry = json.loads(pointer.contents.json)
    findings = tuple(
        HealthFinding(*(each[key] for key in ("cause", "status", "summary", "action"))) for each in entry["findings"]
    )
    plain = {key: entry[key] for key in ("index", *_NAMES, "score", "sensors", "absent")}
    return Device(**plain, findings=findings, details=entry)


class Machine:
    """A snapshot, which never changes."""

    def __init__(self, pointer: Any) -> None:
        self._handle = Handle(pointer, "machine_free", "snapshot")
        native = pointer.contents
        #: The worst of its devices'.
        self.status: str = native.status.decode()
        self.devices = [device_of(each) for each in native.devices[: native.device_count]]
        #: What could not be looked at, and the fix.
        self.notices: list[str] = [each.decode() for each in native.notices[: native.notice_count]]

    def json(self) -> str:
        """What `warpglass health --json` prints."""
        with self._handle as machine:
            return text_from("machine_json", machine)

    def pick(self, count: int = 1, *, vendor: str | None = None, least_free_bytes: float = 0) -> list[Device]:
        """The best GPUs that CUDA_VISIBLE_DEVICES allows, by health, load and free memory. The best is first.

        When too few fit, an `UnavailableError` says what is wrong with each of the others.
        """
        if not 0 <= least_free_bytes < 2**63:
            raise InputError(f"{least_free_bytes} is not an amount of memory")
        options = _PickOptions(ctypes.sizeof(_PickOptions), text(vendor), math.ceil(least_free_bytes))
        picked = (POINTER(NativeDevice) * integer("the count", count, 1, _MOST_PICKED))()
        with self._handle as machine:
            call("machine_pick", machine, ctypes.byref(options), picked, c_size_t(len(picked)))
            return [device_of(each) for each in picked]

    def __repr__(self) -> str:
        return f"Machine(status={self.status!r}, devices={self.devices!r}, notices={self.notices!r})"
