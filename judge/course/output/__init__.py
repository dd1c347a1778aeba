"""The files of an output directory."""
