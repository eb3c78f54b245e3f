"""The module without its panels; nothing here imports Qt.

Imports run down this list: logic, cohort, prediction and assistance, images, contours, state, nodes and work.
"""
