"""From records to tables, pages and verdicts."""
