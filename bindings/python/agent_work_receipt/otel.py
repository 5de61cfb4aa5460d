"""An OpenTelemetry span processor that makes a signed receipt of each finished agent trace.

It needs `pip install "agent-work-receipt[opentelemetry]"`.
"""

import json
import logging
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Span, SpanProcessor

from . import _otlp
from ._inputs import Text, dump
from ._keys import SigningKey
from ._produce import sign
from ._traces import fold_trace, trace_options

__all__ = ["ReceiptProcessor"]

_log = logging.getLogger("agent_work_receipt")


@dataclass
class _Trace:
    open_spans: set[int] = field(default_factory=set)
    ended: list[ReadableSpan] = field(default_factory=list)


class ReceiptProcessor(SpanProcessor):
    """Makes a signed receipt when the last open span of a trace ends in this process.

    A trace with no GenAI span gets none. A receipt holds names, times, results and token counts,
    and no prompt, argument or output. A failure is logged and never reaches the traced code.
    """

    def __init__(
        self,
        key: SigningKey,
        output: str | os.PathLike[str] | Callable[[str], object],
        *,
        spans_folder: str | os.PathLike[str] | None = None,
        actor: str | None = None,
        intent: str | None = None,
        delegated_by: str | None = None,
        prices: Text | None = None,
        max_spans: int = 100_000,
    ) -> None:
        """
        `output` is a folder, which gets `RECEIPT_ID.json`, or a function that takes each receipt's
        text. `spans_folder` gets `RECEIPT_ID.jsonl` with the spans that the receipt commits to;
        they may hold prompts. When more than `max_spans` are waiting, the oldest trace is given up.
        The other options are those of `receipts_from_trace`.

        Raises `Error` if an option cannot be used, and `OSError` if a folder cannot be made.
        """
        if not isinstance(key, SigningKey):
            raise TypeError("the key must be a SigningKey; SigningKey.parse() reads one")
        self._key = key
        self._options = trace_options(
            actor=actor, intent=intent, delegated_by=delegated_by, prices=prices
        )
        # A wrong option shows now, and not as a log line for every trace.
        fold_trace([], self._options)
        self._output = output if callable(output) else _folder(output)
        self._spans_folder = None if spans_folder is None else _folder(spans_folder)
        self._max_spans = max_spans
        self._lock = threading.Lock()
        self._traces: dict[int, _Trace] = {}
        self._waiting = 0
        # The open spans of traces that were given up. What follows them would be half a trace.
        self._given_up: dict[int, set[int]] = {}

    def on_start(self, span: Span, parent_context: Context | None = None) -> None:
        trace_id, span_id = span.context.trace_id, span.context.span_id
        with self._lock:
            if trace_id in self._given_up:
                self._given_up[trace_id].add(span_id)
                return
            self._traces.setdefault(trace_id, _Trace()).open_spans.add(span_id)
            self._waiting += 1
            if self._waiting <= self._max_spans:
                return
            oldest = self._give_up_oldest()
        _log.warning("no receipt for the trace %032x: over %d spans wait", oldest, self._max_spans)

    def on_end(self, span: ReadableSpan) -> None:
        trace_id, span_id = span.context.trace_id, span.context.span_id
        with self._lock:
            if trace_id in self._given_up:
                self._given_up[trace_id].discard(span_id)
                if not self._given_up[trace_id]:
                    del self._given_up[trace_id]
                return
            trace = self._traces.get(trace_id)
            if trace is None or span_id not in trace.open_spans:
                return
            trace.open_spans.remove(span_id)
            trace.ended.append(span)
            if trace.open_spans:
                return
            del self._traces[trace_id]
            self._waiting -= len(trace.ended)
        try:
            self._record(trace.ended)
        except Exception:
            _log.exception("no receipt for the trace %032x", trace_id)

    def shutdown(self) -> None:
        with self._lock:
            unfinished = [self._give_up_oldest() for _ in range(len(self._traces))]
        for trace_id in unfinished:
            _log.warning("no receipt for the trace %032x: a span never ended", trace_id)

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        """Nothing waits to be sent: a receipt is written as its trace ends."""
        return True

    def _give_up_oldest(self) -> int:
        trace_id = next(iter(self._traces))
        trace = self._traces.pop(trace_id)
        self._waiting -= len(trace.open_spans) + len(trace.ended)
        self._given_up[trace_id] = trace.open_spans
        if len(self._given_up) > self._max_spans:
            del self._given_up[next(iter(self._given_up))]
        return trace_id

    def _record(self, spans: list[ReadableSpan]) -> None:
        lines = "".join(f"{dump(_otlp.export(span))}\n" for span in spans)
        receipts, note = fold_trace(lines, self._options)
        if receipts and note is not None:
            _log.warning("%s", note)
        if receipts and self._spans_folder is not None:
            _write(self._spans_folder / f"{_id(receipts[0])}.jsonl", lines, mode=0o600)
        for receipt in receipts:
            signed = sign(receipt, self._key)
            if isinstance(self._output, Path):
                _write(self._output / f"{_id(signed)}.json", signed, mode=0o666)
            else:
                self._output(signed)


def _folder(path: str | os.PathLike[str]) -> Path:
    folder = Path(path).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _id(receipt: str) -> str:
    return str(json.loads(receipt)["receipt_id"])


def _write(path: Path, text: str, mode: int) -> None:
    """A reader of the folder never sees half a file."""
    partial = path.with_name(f".{path.name}.tmp")
    with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(text.encode())
    partial.replace(path)
