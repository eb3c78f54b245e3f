"""What radiologists report of a rectal tumour, measured from its contours."""
