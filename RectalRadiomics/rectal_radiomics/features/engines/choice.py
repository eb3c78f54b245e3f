"""Which engine computes what. A setting is honoured or refused by name, never ignored."""

from types import ModuleType

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines import builtin, library
from rectal_radiomics.features.plan import Request

ENGINES = ("builtin", "pyradiomics")


def engine_for(request: Request, engine: str) -> ModuleType:
    if engine not in ENGINES:
        raise InputError(f"There is no engine '{engine}'", f"choose {' or '.join(ENGINES)}.")
    if engine == "builtin":
        return builtin
    missing = library.lacks(request)
    if missing:
        raise InputError(f"pyradiomics lacks {missing}, which this protocol uses", "use the builtin engine.")
    if not library.is_installed():
        raise InputError("pyradiomics is not installed", f"{library.INSTALLATION}.")
    if not library.is_installed(request.image.kind):
        raise InputError("pyradiomics needs trimesh and SciPy below 1.17 for 'LBP3D'", "use the builtin engine.")
    return library
