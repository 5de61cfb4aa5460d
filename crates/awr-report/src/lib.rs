//! Receipts as HTML or Markdown.
