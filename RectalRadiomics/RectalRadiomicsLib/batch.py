"""Run any rectal-radiomics command under Slicer, and exit with its status.

Slicer --no-splash --no-main-window --python-script batch.py predict cohort.csv --model model.json --out results
"""

import sys
import traceback
from pathlib import Path

DONE, SOME_FAILED, REFUSED = 0, 1, 2
INSTALL_FLAG = "--install-packages"


def main(arguments: list[str]) -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from rectal_radiomics.errors import InputError
    from RectalRadiomicsLib.packages import installPackages, missingPackages

    if INSTALL_FLAG in arguments:
        arguments.remove(INSTALL_FLAG)
        installPackages(ask=False)
    missing = missingPackages()
    if missing:
        names = ", ".join(requirement.name for requirement in missing)
        print(f"Slicer lacks {names}; open the module once, or add {INSTALL_FLAG}.", file=sys.stderr)
        return REFUSED
    from RectalRadiomicsLib.scene.work.jobs import Job, command

    try:
        done = Job(command(*arguments)).wait(lambda stage, step, total: print(f"{stage}: {step} of {total}"))
    except InputError as error:
        print(error, file=sys.stderr)
        return REFUSED
    for problem in done.problems:
        print(problem, file=sys.stderr)
    print(done.summary)
    return SOME_FAILED if done.problems else DONE


if __name__ == "__main__":
    try:
        status = main(sys.argv[1:])
    except Exception:  # Slicer would print it, and then stay open for ever.
        traceback.print_exc()
        status = REFUSED
    sys.exit(status)
