"""The compiled inner loops, and the threads that run them. The methods that they serve are in the other folders."""
