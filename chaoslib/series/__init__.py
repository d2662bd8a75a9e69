"""The input gate and the file formats."""
