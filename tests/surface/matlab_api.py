"""The inputs and outputs of the public MATLAB functions."""

import re

FUNCTION = re.compile(r"^function (?:(.*?) = )?(\w+)(?:\((.*?)\))?", re.MULTILINE)


def facts(folder):
    for prefix, pattern in [("", "*.m"), ("pellicle.", "+pellicle/*.m")]:
        for path in folder.glob(pattern):
            outputs, name, inputs = FUNCTION.search(path.read_text()).groups("")
            yield prefix + name
            for kind, names in [("input", inputs), ("output", outputs)]:
                for position, one in enumerate(re.findall(r"\w+", names), 1):
                    yield f"{prefix}{name}  {kind} {position}: {one}"
