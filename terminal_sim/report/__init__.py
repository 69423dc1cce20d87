"""Results as files: tables, summaries and the report. Presentation only."""
