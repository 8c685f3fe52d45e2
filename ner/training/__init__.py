"""Training. The one part of `ner` that calls the post-processor and the scorer."""
