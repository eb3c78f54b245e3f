"""Reading the YAML that users write: protocols and recipes."""

from pathlib import Path
from typing import Any

import yaml

from rectal_radiomics.errors import InputError


class _Loader(yaml.SafeLoader):
    """Refuses a key given twice, of which PyYAML would drop the first without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


# No setting is a date, so `name: 2023-02-30` is text.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = ""
        if error.problem_mark:
            line = f" at line {error.problem_mark.line + 1}"
        raise InputError(f"{path} is not valid YAML{line} ({error.problem})", "correct it and try again.") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text", "save it as UTF-8 and try again.") from None
    except ValueError as error:
        raise InputError(f"{path} has a value that cannot be read ({error})", "correct it and try again.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror})", "check its permissions.") from None
