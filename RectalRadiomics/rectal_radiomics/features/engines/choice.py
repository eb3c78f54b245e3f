"""Which engine computes what. A setting is honoured or refused by name, never ignored."""

from types import ModuleType

from rectal_radiomics.errors import InputError
from rectal_radiomics.features.engines import builtin, library
from rectal_radiomics.features.plan import Request

ENGINES = ("builtin", "pyradiomics")


def engine_for(request: Request, engine: str) -> ModuleType:
    """The engine asked for; under "builtin", what it lacks goes to pyradiomics."""
    if engine not in ENGINES:
        raise InputError(f"There is no engine '{engine}'; choose {' or '.join(ENGINES)}.")
    needed = builtin.lacks(request)
    if engine == "builtin" and not needed:
        return builtin
    missing = library.lacks(request)
    if missing:
        if needed:
            raise InputError(f"No engine has both {needed} and {missing}; take one of them out of the protocol.")
        raise InputError(f"pyradiomics lacks {missing}, which this protocol uses; use the builtin engine.")
    if not library.is_installed():
        cause = f"The protocol uses {needed}, which needs pyradiomics" if needed else "pyradiomics is not installed"
        raise InputError(f"{cause}; {library.INSTALLATION}.")
    if not library.is_installed(request.image.kind):
        raise InputError("pyradiomics needs trimesh and SciPy below 1.17 for 'LBP3D'; install those or remove it.")
    return library
