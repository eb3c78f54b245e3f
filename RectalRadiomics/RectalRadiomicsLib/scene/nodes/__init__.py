"""MRML nodes as the core's volumes and masks, and what is known of where they came from."""
