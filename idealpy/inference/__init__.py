"""Fitting, identification, diagnostics and storage."""
