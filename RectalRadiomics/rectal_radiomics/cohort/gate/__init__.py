"""What is wrong with a patient's images and contours, judged from the files."""
