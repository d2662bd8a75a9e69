"""What every result has in common: how it is worded, in which units, and that it draws itself."""
