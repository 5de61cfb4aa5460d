"""The span processor, driven by the OpenTelemetry SDK."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import command_result
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider

from agent_work_receipt import Error, Verifier
from agent_work_receipt.otel import ReceiptProcessor

AGENT = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "bot"}
CHAT = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "small",
    "gen_ai.usage.input_tokens": 120,
    "gen_ai.usage.output_tokens": 30,
    "gen_ai.input.messages": "the secret plan \ud83d",
}


def tool(name, **more):
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, **more}


def provider_with(*arguments, **options):
    provider = TracerProvider(resource=Resource.create({"service.name": "shop"}))
    provider.add_span_processor(ReceiptProcessor(*arguments, **options))
    return provider


def test_a_trace_becomes_a_signed_receipt_that_commits_to_its_spans(tmp_path, key):
    provider = provider_with(key, tmp_path / "receipts", spans_folder=tmp_path / "spans")
    tracer = provider.get_tracer("test")
    odd = {"large": 2**62, "nan": float("nan"), "huge": 1e18, "list": [1, 2], "bytes": b"ab"}
    with tracer.start_as_current_span("agent", attributes=AGENT):
        tracer.start_span("chat", attributes=CHAT).end()
        tracer.start_span("tool", attributes=tool("search", **odd)).end()
        with pytest.raises(KeyError), tracer.start_as_current_span("tool", attributes=tool("pay")):
            raise KeyError("the secret plan")

    [file], [spans] = (tmp_path / "receipts").iterdir(), (tmp_path / "spans").iterdir()
    result = command_result(file, "--key", key.public_key.hex, "--spans", spans, "--strict")
    assert (result["verdict"], result["exit_code"]) == ("signed", 0)
    assert result["trace_commitments"][0]["span_count"] == 4
    receipt = json.loads(file.read_bytes())
    assert (receipt["actor"]["id"], receipt["actor"]["runtime"]["name"]) == ("bot", "shop")
    assert [it["status"] for it in receipt["actions"]] == ["completed", "failed"]
    assert {it["name"]: it["quantity"] for it in receipt["cost"]["usage"]}["input_tokens"] == 120
    assert "secret" not in file.read_text()
    assert spans.stat().st_mode & 0o077 == 0


def test_each_of_many_threads_traces_gets_its_own_receipt(key):
    receipts = []
    tracer = provider_with(key, receipts.append).get_tracer("test")

    def work(count):
        with tracer.start_as_current_span("agent", attributes=AGENT):
            for _ in range(count):
                tracer.start_span("tool", attributes=tool("search")).end()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(1, 41)))
    assert sorted(len(json.loads(it)["actions"]) for it in receipts) == list(range(1, 41))
    assert {Verifier(keys=key.public_key).verify(it).verdict for it in receipts} == {"signed"}


def test_a_receipt_waits_for_a_span_that_outlives_its_parent(key):
    receipts = []
    tracer = provider_with(key, receipts.append).get_tracer("test")
    with tracer.start_as_current_span("agent", attributes=AGENT):
        late = tracer.start_span("tool", attributes=tool("upload"))
    assert not receipts
    late.end()
    assert "upload" in receipts[0]


def test_other_traces_get_no_receipt_and_no_complaint(key, caplog):
    receipts = []
    provider_with(key, receipts.append).get_tracer("test").start_span("GET /health").end()
    assert not receipts
    assert not caplog.records


def test_a_failure_is_logged_and_never_reaches_the_agent(key, caplog):
    def refuse(receipt):
        raise OSError("the disk is full")

    provider_with(key, refuse).get_tracer("test").start_span("agent", attributes=AGENT).end()
    assert "the disk is full" in caplog.text


def test_part_of_a_trace_never_passes_for_the_whole(key, caplog):
    receipts = []
    provider = provider_with(key, receipts.append, max_spans=5)
    tracer = provider.get_tracer("test")
    with tracer.start_as_current_span("agent", attributes=AGENT):
        for _ in range(7):
            tracer.start_span("tool", attributes=tool("search")).end()
    assert not receipts
    assert "over 5 spans" in caplog.text
    tracer.start_span("agent", attributes=AGENT).end()
    assert len(receipts) == 1
    tracer.start_span("agent", attributes=AGENT)
    provider.shutdown()
    assert "never ended" in caplog.text


def test_a_wrong_option_is_refused_at_once(key):
    with pytest.raises(Error, match="TYPE:ID"):
        ReceiptProcessor(key, print, actor="bot")
