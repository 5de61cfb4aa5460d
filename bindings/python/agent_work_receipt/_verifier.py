"""Verifying as the `awr-verify` command does, and reports."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, Protocol, TypeAlias

from . import _native
from ._inputs import Json, Text, to_bytes
from ._keys import PublicKey
from ._result import Result

Format: TypeAlias = Literal["html", "fragment", "markdown"]
Key: TypeAlias = Json | PublicKey


class BinaryFile(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Verifier:
    """Checks receipts against keys and a policy. Make one and share it, between threads too."""

    def __init__(
        self,
        *,
        keys: Key | Sequence[Key] | None = None,
        trust: Text | None = None,
        strict: bool = False,
        log: Text | None = None,
    ) -> None:
        """
        `keys` is a JWKS, whose keys are matched by `kid`; or one public key for every signature,
        as hex, base64url, a JWK, PEM or an OpenSSH line; or a list of these. `trust` is a policy
        file, whose signers are keys too and say which are trusted. `strict` gives exit code 3 to
        a receipt that is not proven. `log` is the key of a ledger's log, or a C2SP log policy;
        a receipt then needs a proof that it is in that log.

        Raises `Error` if a key or the policy cannot be used.
        """
        given = keys if isinstance(keys, list | tuple) else [] if keys is None else [keys]
        texts = [to_bytes(key.jwks if isinstance(key, PublicKey) else key) for key in given]
        self._inner = _native.Verifier(texts, _optional(trust), strict, _optional(log))

    def verify(
        self, receipt: Json, *, spans: Json | None = None, proof: Text | None = None
    ) -> Result:
        """Verifies one receipt. Whatever is wrong with its JSON is part of the result.

        Prefer its bytes to a `dict`, which has lost any repeated member. With `spans`, its trace
        commitments are checked too, and a mismatch shows in `exit_code`. So does a `proof`, the
        receipt's `.tlog-proof`, that does not hold.
        """
        if spans is None and proof is None:
            return Result(*self._inner.verify(to_bytes(receipt)))
        answer = self._inner.verify_with(to_bytes(receipt), _optional(spans), _optional(proof))
        return Result(*answer)

    def verify_archive(self, archive: Text | BinaryFile) -> Iterator[Result]:
        """The result for each receipt of JSON Lines or a JSON array, plain, gzip or zstd.

        A path or a binary file is read as the results are taken, in constant memory.
        """
        with _opened(archive) as reader:
            while answers := reader.verify_next(self._inner):
                for answer in answers:
                    yield Result(*answer)

    def report(self, receipts: Json | Sequence[Json], *, format: Format = "html") -> str:
        """The report of `awr report`: on one receipt, or a summary of a list of them."""
        reporter = _native.Reporter(self._inner)
        given = receipts if isinstance(receipts, list | tuple) else [receipts]
        for number, receipt in enumerate(given, 1):
            reporter.add(_name(receipt, f"receipt {number}"), to_bytes(receipt))
        return reporter.write(format)

    def report_archive(self, archive: Text | BinaryFile, *, format: Format = "html") -> str:
        """The report on all the receipts of an archive."""
        reporter = _native.Reporter(self._inner)
        with _opened(archive) as reader:
            while reporter.add_next(_name(archive, "archive"), reader):
                pass
        return reporter.write(format)


def _optional(value: object) -> bytes | None:
    return None if value is None else to_bytes(value)


def _name(source: object, default: str) -> str:
    if isinstance(source, os.PathLike):
        return os.fsencode(source).decode(errors="replace")
    return default


@contextmanager
def _opened(archive: Text | BinaryFile) -> Iterator[_native.Archive]:
    if isinstance(archive, os.PathLike):
        with open(archive, "rb", buffering=0) as file:
            yield _native.Archive(file.read)
    elif isinstance(archive, str | bytes | bytearray | memoryview):
        yield _native.Archive(io.BytesIO(to_bytes(archive)).read)
    elif isinstance(archive, io.TextIOBase) or not hasattr(archive, "read"):
        raise TypeError('an archive is text, bytes, a pathlib.Path or a file opened with "rb"')
    else:
        # `read` would wait on a pipe until a whole buffer has come.
        yield _native.Archive(archive.read1 if isinstance(archive, _BUFFERED) else archive.read)


_BUFFERED = (io.BufferedReader, io.BufferedRandom)
