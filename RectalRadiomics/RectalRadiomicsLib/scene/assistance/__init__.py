"""The core's help with contours: completing, drafting, judging and measuring them."""
