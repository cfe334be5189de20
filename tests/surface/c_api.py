"""The macros, structures and functions of a C header."""

import re

STRUCTURE = re.compile(r"typedef struct \{(.*?)\} (\w+);", re.DOTALL)
FUNCTION = re.compile(r"^(\w[\w *]*?)(\w+)\(([^)]*)\)\s*[;{]", re.MULTILINE)


def facts(header):
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", header.read_text(), flags=re.DOTALL)
    for definition in re.findall(r"^#define +(.*)", text, re.MULTILINE):
        yield f"macro {' '.join(definition.split())}"
    for body, name in STRUCTURE.findall(text):
        for position, field in enumerate(body.split(";")[:-1], 1):
            yield f"struct {name}  field {position}: {' '.join(field.split())}"
    for result, name, parameters in FUNCTION.findall(text):
        result = result.removeprefix("static inline").strip()
        yield f"function {name}({' '.join(parameters.split())}) -> {result}"
