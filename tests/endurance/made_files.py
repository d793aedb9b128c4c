"""Files of any size, for each reader. A maker takes a path and a count, and writes as it goes."""

import math
import random
import sqlite3
import struct
from contextlib import closing


def write(path, *parts):
    """Each part is a text, or many."""
    with path.open("w") as file:
        for part in parts:
            file.writelines([part] if isinstance(part, str) else part)


def write_events(path, events):
    write(path, '{"traceEvents":[', (f"{event},\n" for event in events), '{"ph":"M"}]}')


def kernel_event(index, name="gemm", device=0, stream=7):
    args = f'{{"device":{device},"stream":{stream},"correlation":{index + 1},"grid":[132,1,1],"block":[128,1,1]}}'
    return f'{{"ph":"X","cat":"kernel","name":"{name}","pid":0,"tid":7,"ts":{index * 20 + 9},"dur":11,"args":{args}}}'


def launch_event(index, pid=1, tid=1):
    call = f'"ph":"X","cat":"cuda_runtime","name":"cudaLaunchKernel","pid":{pid},"tid":{tid}'
    return f'{{{call},"ts":{index * 20},"dur":5,"args":{{"correlation":{index + 1}}}}}'


def pytorch_trace(path, kernels, names=40):
    write_events(path, (f"{launch_event(at)},{kernel_event(at, f'kernel_{at % names}')}" for at in range(kernels)))


def trace_of_different_names(path, kernels):
    pytorch_trace(path, kernels, names=kernels)


ROCPROF_HEADING = "Kind,Agent_Id,Queue_Id,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"


def rocprof_table(path, kernels):
    rows = (f"KERNEL_DISPATCH,1,1,k{at % 40},{at + 1},{at * 20_000},{at * 20_000 + 11_000}\n" for at in range(kernels))
    write(path, ROCPROF_HEADING, rows)


def nsight_export(path, kernels):
    path.unlink(missing_ok=True)
    columns = "start, end, deviceId, streamId, correlationId, globalPid, shortName"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE StringIds (id, value)")
        database.executemany("INSERT INTO StringIds VALUES (?, ?)", ((at, f"k{at}") for at in range(40)))
        database.execute(f"CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({columns})")
        rows = ((at * 20_000, at * 20_000 + 11_000, at + 1, at % 40) for at in range(kernels))
        database.executemany("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?, ?, 0, 7, ?, 83886080, ?)", rows)


def kernel_log(path, lines):
    fault = "NVRM: Xid (PCI:0000:9b:00): 13, pid=20, name=python, Graphics Exception"
    write(path, (f"[{at}.5] {fault if at % 50 == 0 else 'usb 1-1: new device'}\n" for at in range(lines)))


def price_table(path, rows):
    prices = ((1_500_000_000 + 60 * at, 100 + 10 * math.sin(at / 99)) for at in range(rows))
    lines = (f"{time},{price:.2f},{price + 1:.2f},{price - 1:.2f},{price:.2f},5\n" for time, price in prices)
    write(path, "time,open,high,low,close,volume\n", lines)


def market_feed(path, trades):
    def trade(at):
        time = f"2024-01-{1 + at // 86400:02}T{at // 3600 % 24:02}:{at // 60 % 60:02}:{at % 60:02}.5Z"
        what = f'"type":"match","trade_id":{at + 1},"product_id":"BTC-USD","price":"{100 + at % 7}","size":"0.1"'
        return f'{{{what},"time":"{time}"}}\n'

    write(path, map(trade, range(trades)))


def capture(path, bursts):
    """cu8, with a tone in each stretch of 200,000 samples."""
    draw = random.Random(1).gauss
    levels = (40 * (at < 20_000) * part(at / 3) for at in range(200_000) for part in (math.cos, math.sin))
    stretch = bytes(round(127.5 + level + draw(0, 4)) for level in levels)
    with path.open("wb") as file:
        file.writelines([stretch] * bursts)


def npy_header(shape):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}".ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
