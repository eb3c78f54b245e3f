"""The IBSI digital phantom, against the consensus values."""

import csv
from decimal import Decimal

import pytest

from rectal_radiomics.imaging.reading import read_volume
from support.textured import CLASSES, features_of


def table(text):
    return dict(pair.split("=") for pair in text.split())


SHAPE = table(
    """MeshVolume=volume VoxelVolume=vol_approx SurfaceArea=area_mesh SurfaceVolumeRatio=av Compactness1=comp_1
    Compactness2=comp_2 SphericalDisproportion=sph_dispr Sphericity=sphericity Maximum3DDiameter=diam
    MajorAxisLength=pca_maj_axis MinorAxisLength=pca_min_axis LeastAxisLength=pca_least_axis Elongation=pca_elongation
    Flatness=pca_flatness Convexity=vol_dens_conv_hull Irregularity=area_dens_conv_hull"""
)
FIRST_ORDER = table(
    """Mean=stat_mean Variance=stat_var Skewness=stat_skew Kurtosis=stat_kurt Median=stat_median Minimum=stat_min
    10Percentile=stat_p10 90Percentile=stat_p90 Maximum=stat_max InterquartileRange=stat_iqr Range=stat_range
    MeanAbsoluteDeviation=stat_mad RobustMeanAbsoluteDeviation=stat_rmad CoefficientOfVariation=stat_cov
    Energy=stat_energy RootMeanSquared=stat_rms Entropy=ih_entropy Uniformity=ih_uniformity"""
)
GLCM = table(
    """MaximumProbability=joint_max JointAverage=joint_avg SumSquares=joint_var JointEntropy=joint_entr
    DifferenceAverage=diff_avg DifferenceVariance=diff_var DifferenceEntropy=diff_entr SumAverage=sum_avg
    SumVariance=sum_var SumEntropy=sum_entr JointEnergy=energy Contrast=contrast Id=inv_diff Idn=inv_diff_norm
    Idm=inv_diff_mom Idmn=inv_diff_mom_norm InverseVariance=inv_var Correlation=corr Autocorrelation=auto_corr
    ClusterTendency=clust_tend ClusterShade=clust_shade ClusterProminence=clust_prom Imc1=info_corr1 Imc2=info_corr2
    Dissimilarity=dissimilarity Homogeneity1=inv_diff Homogeneity2=inv_diff_mom"""
)
GLRLM = table(
    """ShortRunEmphasis=sre LongRunEmphasis=lre LowGrayLevelRunEmphasis=lgre HighGrayLevelRunEmphasis=hgre
    ShortRunLowGrayLevelEmphasis=srlge ShortRunHighGrayLevelEmphasis=srhge LongRunLowGrayLevelEmphasis=lrlge
    LongRunHighGrayLevelEmphasis=lrhge GrayLevelNonUniformity=glnu GrayLevelNonUniformityNormalized=glnu_norm
    RunLengthNonUniformity=rlnu RunLengthNonUniformityNormalized=rlnu_norm RunPercentage=r_perc
    GrayLevelVariance=gl_var RunVariance=rl_var RunEntropy=rl_entr"""
)
GLSZM = table(
    """SmallAreaEmphasis=sze LargeAreaEmphasis=lze LowGrayLevelZoneEmphasis=lgze HighGrayLevelZoneEmphasis=hgze
    SmallAreaLowGrayLevelEmphasis=szlge SmallAreaHighGrayLevelEmphasis=szhge LargeAreaLowGrayLevelEmphasis=lzlge
    LargeAreaHighGrayLevelEmphasis=lzhge GrayLevelNonUniformity=glnu GrayLevelNonUniformityNormalized=glnu_norm
    SizeZoneNonUniformity=zsnu SizeZoneNonUniformityNormalized=zsnu_norm ZonePercentage=z_perc
    GrayLevelVariance=gl_var ZoneVariance=zs_var ZoneEntropy=zs_entr"""
)
GLDM = table(
    """SmallDependenceEmphasis=lde LargeDependenceEmphasis=hde LowGrayLevelEmphasis=lgce HighGrayLevelEmphasis=hgce
    SmallDependenceLowGrayLevelEmphasis=ldlge SmallDependenceHighGrayLevelEmphasis=ldhge
    LargeDependenceLowGrayLevelEmphasis=hdlge LargeDependenceHighGrayLevelEmphasis=hdhge GrayLevelNonUniformity=glnu
    DependenceNonUniformity=dcnu DependenceNonUniformityNormalized=dcnu_norm GrayLevelVariance=gl_var
    DependenceVariance=dc_var DependenceEntropy=dc_entr"""
)
NGTDM = {name: name.lower() for name in ("Coarseness", "Contrast", "Busyness", "Complexity", "Strength")}
NAMES = dict(zip(CLASSES, (SHAPE, FIRST_ORDER, GLCM, GLRLM, GLSZM, GLDM, NGTDM), strict=True))

PLANAR, SLICES, MERGED = {"force2D": True}, {"force2D": True, "perSlice": True}, {"weightingNorm": "no_weighting"}
DIRECTIONAL = {"3D_avg": {}, "3D_comb": MERGED, "2D_avg": SLICES, "2D_comb": SLICES | MERGED}
DIRECTIONAL |= {"2_5D_avg": PLANAR, "2_5D_comb": PLANAR | MERGED}
ISOTROPIC = {"3D": {}, "2D": SLICES, "2_5D": PLANAR}
CASES = [
    ("shape", "morph_{}", {}),
    ("firstorder", "{}", {}),
    *(("glcm", f"cm_{{}}_{method}", setting) for method, setting in DIRECTIONAL.items()),
    *(("glrlm", f"rlm_{{}}_{method}", setting) for method, setting in DIRECTIONAL.items()),
    *(("glszm", f"szm_{{}}_{method}", setting) for method, setting in ISOTROPIC.items()),
    *(("gldm", f"ngl_{{}}_{method}", setting) for method, setting in ISOTROPIC.items()),
    *(("ngtdm", f"ngt_{{}}_{method}", ISOTROPIC[method]) for method in ("3D", "2_5D")),
]


@pytest.mark.parametrize(("family", "tag", "setting"), CASES, ids=[case[1] for case in CASES])
def test_digital_phantom(shared_data, family, tag, setting):
    folder = shared_data / "ibsi" / "digital-phantom"
    with (folder / "reference-values.csv").open(encoding="utf-8-sig") as file:
        reference = {row["tag"]: row for row in csv.DictReader(file)}
    image, mask = (read_volume(folder / "nifti" / name) for name in ("image/phantom.nii.gz", "mask/mask.nii.gz"))
    parameters = {"setting": setting | {"binWidth": 1}, "featureClass": {family: list(NAMES[family])}}
    values = features_of(image, mask, parameters)
    for feature, short in NAMES[family].items():
        row = reference[tag.format(short)]
        value = values[f"original_{family}_{feature}"]
        # pyradiomics' two departures: kurtosis is not the excess, and the covariance of the 74 voxels divides by n.
        value = value - 3 if feature == "Kurtosis" else value * (74 / 73) ** (0.5 * feature.endswith("AxisLength"))
        expected = Decimal(row["reference value"])
        rounding = 0.5 * 10.0 ** (expected.adjusted() - 2)  # the table has three significant digits
        assert value == pytest.approx(float(expected), abs=max(float(row["tolerance"]), rounding) + 1e-12), row["tag"]
