"""The statistics, which need only a table of scores."""
