"""From a region's intensities to its texture matrices."""
