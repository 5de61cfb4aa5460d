import gzip
import io
import itertools
import json

import pytest
from conftest import KEYS, SIGNED, command

from agent_work_receipt import Verifier

LINE = json.dumps(json.loads(SIGNED.read_bytes())).encode() + b"\n"
MIXED = LINE + b"\nnonsense\n" + LINE.replace(b"Checkout", b"Other")


def test_results_are_the_commands(tmp_path):
    file = tmp_path / "archive.jsonl"
    file.write_bytes(MIXED * 200)
    lines = command("awr-verify", file, "--keys", KEYS, "--json").splitlines()
    results = Verifier(keys=KEYS).verify_archive(file)
    assert [{"file": str(file), **it.to_dict()} for it in results] == list(map(json.loads, lines))


@pytest.mark.parametrize(
    "archive",
    [MIXED, MIXED.decode(), gzip.compress(MIXED), MIXED.decode().encode("utf-16")],
    ids=["bytes", "text", "gzip", "utf-16"],
)
def test_each_result_has_its_line(archive):
    found = [(it.line, it.verdict) for it in Verifier(keys=KEYS).verify_archive(archive)]
    assert found == [(1, "signed"), (3, "invalid"), (4, "altered")]


def test_an_array_that_is_cut_off_says_so():
    *whole, last = Verifier().verify_archive(io.BytesIO(b"[" + LINE + b"," + LINE))
    assert [it.index for it in whole] == [0, 1]
    assert "cut off" in last.error


class Endless:
    def __init__(self):
        self.given = 0

    def read(self, size):
        start = self.given % len(LINE)
        piece = LINE[start : start + size]
        self.given += len(piece)
        return piece


def test_an_archive_is_read_only_as_far_as_it_is_taken():
    source = Endless()
    assert len(list(itertools.islice(Verifier().verify_archive(source), 1000))) == 1000
    assert source.given < 1300 * len(LINE)


def test_an_exception_of_the_file_comes_through():
    class Interrupted(Endless):
        def read(self, size):
            if self.given > 10 * len(LINE):
                raise KeyboardInterrupt
            return super().read(size)

    with pytest.raises(KeyboardInterrupt):
        list(Verifier().verify_archive(Interrupted()))
    with pytest.raises(TypeError, match='"rb"'):
        list(Verifier().verify_archive(io.StringIO("{}")))


def test_a_report_names_the_lines_that_failed():
    assert "archive:3" in Verifier(keys=KEYS).report_archive(MIXED)
