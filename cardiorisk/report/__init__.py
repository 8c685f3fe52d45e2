"""The review page, and highlighted notes for notebooks."""
