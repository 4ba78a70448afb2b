"""A fit in, tables out."""
