"""Each shipped protocol on one synthetic patient, in CPU seconds on one thread.

    python Testing/Benchmarks/protocols.py

The patient has the workload of engines.py at two visits, with every sequence on the T2w grid and already in memory.
"Per voxel and feature" divides by the sum, over regions, images and visits, of voxels measured times features.
"""

import numpy as np
from engines import cpu_seconds, one_thread, workload

from rectal_radiomics.features.extraction import blocks, extract_patient
from rectal_radiomics.features.preparation import Source
from rectal_radiomics.features.protocol import load_protocol, shipped_protocols
from rectal_radiomics.features.region import find_region
from rectal_radiomics.imaging.scan import Scan
from rectal_radiomics.models.store import load_model
from rectal_radiomics.names import VISITS

REASONS = {
    "robust": "as standard, and shading is estimated for each region",
    "standard": "few features share the cost of finding and resampling each region",
    "nodes": "one slice has too few voxels to spread the fixed costs over",
    "perineural": "one slice has too few voxels to spread the fixed costs over",
    "survival": "26 co-occurrence matrices an image, not 13, for fewer features",
    "response": "a 100 x 100 matrix for every slice and angle, with more cells than the slice has voxels",
}
"""Why a protocol can be slower per voxel and feature than delta."""


def patient():
    image, regions = workload()
    gains = {"t2w": 1, "t1w": 0.8, "adc": 3, "dce1": 0.5, "dce2": 1, "dce3": 1.4, "dce4": 1.3}
    scan = Scan.of(
        {name: image.with_array((image.array * gain).astype(np.int16)) for name, gain in gains.items()}, regions
    )
    return {"pre": scan, "post": scan}


def voxels_times_features(scans, extraction):
    total = 0
    for visit, region, sequence in (block.split("_") for block in blocks(extraction, scans)):
        if visit in VISITS:
            source, settings = Source(scans[visit].image(sequence), True), extraction.sets_for(sequence)[-1].setting
            mask = source.region(scans[visit].mask(region, sequence), settings)
            total += find_region(source, mask, settings).values.size * len(extraction.feature_names(sequence))
    return total


def main():
    one_thread()
    scans = patient()
    rows = {}
    for name in shipped_protocols():
        extraction = load_protocol(name).extraction
        # These phases have no times, so a protocol with fewer takes the first ones in order.
        extraction = extraction.model_copy(update={"phase_times": ()})
        seconds, result = cpu_seconds(lambda e=extraction: extract_patient(scans, e), repeats=3)
        rows[name] = len(result.values), seconds, 1e9 * seconds / voxels_times_features(scans, extraction)
    print("| Protocol | Columns | CPU s | ns per voxel and feature | Why more than delta |\n|---|---:|---:|---:|---|")
    for name, (columns, seconds, rate) in rows.items():
        reason = REASONS.get(name, "") if rate > rows["delta"][2] else ""
        print(f"| {name} | {columns} | {seconds:.2f} | {rate:.1f} | {reason} |")

    print("\n| Published model | Its features | CPU s for those | CPU s for its whole protocol |\n|---|---:|---:|---:|")
    for model in map(load_model, ("survival", "response", "perineural")):
        seconds, result = cpu_seconds(lambda m=model: extract_patient(scans, m.extraction, only=m.feature_columns))
        print(f"| {model.name} | {len(result.values)} | {seconds:.2f} | {rows[model.protocol][1]:.2f} |")


if __name__ == "__main__":
    main()
