"""The panels, and what the module puts in the view layout.

Imports run down this list: module, steps, the panels, common, viewer, widgets and dialogs.
"""
