"""The image types: filtered images, computed only inside a region's box."""
