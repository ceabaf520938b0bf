"""Every review's countable facts as arrays in memory, from which all statistics are computed."""
