"""Input past a limit is refused, in a process whose memory and time are capped."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from tests.files import saved

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (4_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from varmatch_cli import VarmatchError
from varmatch_cli.tables.reading import read
outcomes = {}
for name in sys.argv[1:]:
    try:
        outcomes[name] = f"{sum(frame.height for frame in read(name).frames())} rows"
    except VarmatchError as error:
        outcomes[name] = str(error)
# Not ru_maxrss, which starts from the peak of the process that ran this one.
[peak] = [line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")]
print(json.dumps([outcomes, int(peak) // 1024]))
"""


def far_cell(name, row, column):
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "id")
        sheet.write(row, column, "far")
    return name


def bomb(name):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "")
    written = bytearray(Path(name).read_bytes())
    size_at = written.rindex(b"PK\x01\x02") + 24
    written[size_at : size_at + 4] = (2_000_000_000).to_bytes(4, "little")
    return saved(bytes(written), name)


def repeated(start, part, times):
    return gzip.compress(start) + gzip.compress(part) * times


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_each_limit_holds_under_caps():
    million = 1_000_000
    keys = "".join(f'{{"k{number}": 1}}\n' for number in range(50_000))
    expected = {
        saved(b"a,b\n" + b"," * 20 * million, "commas.csv"): "line 2: has over 1,000,000 cells",
        saved(b"1," * 900_000, "wide.csv"): "the limit is 5,000",
        saved(keys, "keys.jsonl"): "the limit is 5,000",
        saved(b'a,b\n1,"' + b"x\n" * 6 * million, "cell.csv"): "line 2: a cell is over the limit",
        saved(repeated(b"a\n", b"x" * million, 999), "line.csv.gz"): "has a line over the limit",
        saved(repeated(b"", (b"1" * 999 + b",1\n") * 999, 999), "bomb.csv.gz"): "200 times",
        saved(repeated(b"[", b" " * million, 999), "array.json.gz"): "limit",
        saved(repeated(b"PAR1", b" " * million, 999), "bomb.parquet.gz"): "200 times",
        bomb("bomb.xlsx"): "200 times",
        far_cell("far.xlsx", million, 16_000): "a sheet spans over",
        saved(b"a,b\n1,2\n" + b"\n" * million + b"3,4\n", "blank.csv"): "2 rows",
        saved(b"a," * 5_000 + b"\n" + b"1,2\n" * 200, "ragged.csv"): "200 rows",
    }
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    outcomes, peak_mebibytes = json.loads(done.stdout)
    assert peak_mebibytes < 600
    assert {name: text for name, text in outcomes.items() if expected[name] not in text} == {}
