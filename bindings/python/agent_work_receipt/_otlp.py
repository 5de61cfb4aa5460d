"""The OpenTelemetry SDK's spans as OTLP/JSON."""

import base64
import math
from collections.abc import Mapping, Sequence

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.trace import SpanContext


def export(span: ReadableSpan) -> dict[str, object]:
    """An export request with this one span."""
    scope = span.instrumentation_scope
    scope_spans = {"scope": {"name": scope.name} if scope else {}, "spans": [_span(span)]}
    resource = {"attributes": _attributes(span.resource.attributes)}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [scope_spans]}]}


def _span(span: ReadableSpan) -> dict[str, object]:
    return {
        **_ids(span.context),
        **({"parentSpanId": f"{span.parent.span_id:016x}"} if span.parent else {}),
        "name": _text(span.name),
        # OTLP keeps 0 for an unspecified kind.
        "kind": span.kind.value + 1,
        "startTimeUnixNano": str(span.start_time or 0),
        "endTimeUnixNano": str(span.end_time or 0),
        "attributes": _attributes(span.attributes),
        "events": [
            {
                "timeUnixNano": str(event.timestamp),
                "name": _text(event.name),
                "attributes": _attributes(event.attributes),
            }
            for event in span.events
        ],
        "links": [
            {**_ids(link.context), "attributes": _attributes(link.attributes)}
            for link in span.links
        ],
        "status": {
            "code": span.status.status_code.value,
            "message": _text(span.status.description or ""),
        },
    }


def _ids(context: SpanContext) -> dict[str, str]:
    return {"traceId": f"{context.trace_id:032x}", "spanId": f"{context.span_id:016x}"}


def _attributes(attributes: Mapping[str, object] | None) -> list[object]:
    return [{"key": _text(key), "value": _value(it)} for key, it in (attributes or {}).items()]


def _value(value: object) -> dict[str, object]:
    if value is None:
        return {}
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(int(value))}
    if isinstance(value, float):
        return {"doubleValue": _double(value)}
    if isinstance(value, bytes):
        return {"bytesValue": base64.b64encode(value).decode()}
    if isinstance(value, Mapping):
        return {"kvlistValue": {"values": _attributes(value)}}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    return {"stringValue": _text(str(value))}


def _double(value: float) -> float | str:
    """Protobuf's JSON lets a string stand for a double that a commitment could not hold."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value if abs(value) < 2**53 else repr(value)


def _text(text: str) -> str:
    """Output that was cut inside a surrogate pair must not cost the trace its receipt."""
    return text.encode("utf-8", "replace").decode()
