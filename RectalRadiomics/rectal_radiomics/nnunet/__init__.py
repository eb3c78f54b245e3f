"""To and from nnU-Net v2: a data set of approved contours, and drafts from a trained model folder."""
