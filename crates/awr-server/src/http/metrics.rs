//! Prometheus metrics. No label comes from a client or names a workspace.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Label<T> = (&'static str, T);

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<[Label<String>; 3], Counter>,
    durations: Family<[Label<String>; 2], Histogram>,
    imports: Family<[Label<&'static str>; 1], Counter>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let buckets: fn() -> _ = || Histogram::new(exponential_buckets(0.000_25, 2.0, 17));
        let (requests, imports) = (Family::default(), Family::default());
        let durations = Family::new_with_constructor(buckets);
        let mut registry = Registry::with_prefix("awr");
        registry.register("http_requests", "Requests answered", requests.clone());
        registry.register("http_request_duration_seconds", "Time to answer", durations.clone());
        registry.register("imports", "Receipts offered for import, by result", imports.clone());
        Self { registry, requests, durations, imports }
    }

    pub(crate) fn request(&self, method: &str, route: &str, status: &str, took: Duration) {
        let labels = [("method", method.to_owned()), ("route", route.to_owned())];
        self.durations.get_or_create(&labels).observe(took.as_secs_f64());
        let [method, route] = labels;
        self.requests.get_or_create(&[method, route, ("status", status.to_owned())]).inc();
    }

    pub(crate) fn imports(&self, result: &'static str, count: usize) {
        self.imports.get_or_create(&[("result", result)]).inc_by(count as u64);
    }

    /// The OpenMetrics text.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
