"""A simulated crowd that searches a library as people do, so that its hierarchy can be watched as it grows."""
