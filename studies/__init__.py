"""Long checks, each with a command of its own. See docs/validation.md."""
