"""The intraclass correlation of many features at once."""

import numpy as np


def icc(readings: np.ndarray) -> np.ndarray:
    """ICC(2,1) for each column of (raters, patients, columns).

    A column uses the patients who have all their readings in it. It is NaN if it is constant or has fewer than two.
    """
    raters = len(readings)
    complete = np.isfinite(readings).all(axis=0)
    patients = complete.sum(axis=0)
    values = np.where(complete, readings, 0.0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = values.sum(axis=(0, 1)) / (raters * patients)
        values = np.where(complete, values - mean, 0.0)
        total = (values**2).sum(axis=(0, 1))
        between_patients = raters * (values.mean(axis=0) ** 2).sum(axis=0)
        between_raters = (values.sum(axis=1) ** 2).sum(axis=0) / patients
        patient_square = between_patients / (patients - 1)
        error_square = np.maximum(total - between_patients - between_raters, 0) / ((patients - 1) * (raters - 1))
        spread = patient_square + (raters - 1) * error_square
        spread += raters * (between_raters / (raters - 1) - error_square) / patients
        varies = np.sqrt(total / (raters * patients)) > 1e-12 * np.abs(mean)
        return np.where(varies & (patients > 1), (patient_square - error_square) / spread, np.nan)
