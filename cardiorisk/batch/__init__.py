"""Running the pipeline over many notes: workers, output files and resuming."""
