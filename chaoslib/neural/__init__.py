"""Everything that needs TensorFlow. Import it only inside the function that trains or applies a network."""
