"""Heart-disease risk factors from clinical notes: which, when, and on what evidence."""
