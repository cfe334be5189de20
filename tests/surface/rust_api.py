"""The public items of a crate, from the pages that `cargo doc` writes for it.

The pages show a re-exported item in full, so moving an item to another crate leaves its facts as they were.
"""

import html
import re

ITEM_LINK = re.compile(r'<dt><a class="(\w+)" href="([^"]+)"')
RE_EXPORT = re.compile(r'<dt id="reexport\.(\w+)"')
DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.DOTALL)
SECTION = re.compile(r'<h2 id="([^"]+)" class="[^"]*section-header">')
HEADER = re.compile(r'<h([34]) class="code-header">(.*?)</h\1>', re.DOTALL)
FIELD = re.compile(
    r'<span id="(?:structfield|variant\.(\w+)\.field)\.\w+".*?<code>(.*?)</code>',
    re.DOTALL,
)
# For an item of another crate, rustdoc expands type aliases and writes out a constant's lifetime.
SHORT_FORMS = {
    r"ArrayBase<OwnedRepr<([\w<>]+)>, Dim<IxDynImpl>(, \1)?>": r"ArrayD<\1>",
    r"ArrayBase<OwnedRepr<([\w<>]+)>, Dim<\[usize; (\d)\]>(, \1)?>": r"Array\2<\1>",
    r"&'static ": "&",
}
# The compiler adds this one to a derived `PartialEq`.
IMPLIED = "StructuralPartialEq"


def plain_text(markup):
    markup = re.sub(r'<a href="#" class="tooltip".*?</a>', "", markup)
    markup = re.sub(r'<div class="code-attribute">.*?</div>', "", markup)
    text = html.unescape(re.sub(r"<[^>]+>", "", markup.replace("<div", " <div")))
    text = " ".join(text.split()).removesuffix(",")
    return re.sub(r"\( |, \)", lambda found: found[0].strip(", "), text)


def split_list(text):
    """Splits at the commas outside all brackets, and stops at a bracket that closes the list."""
    parts, depth, start = [], 0, 0
    for at, letter in enumerate(text.replace("->", "--") + ")"):
        depth += (letter in "<([") - (letter in ">)]")
        if depth < 0 or (depth == 0 and letter == ","):
            parts.append(text[start:at].strip())
            start = at + 1
        if depth < 0:
            return [part for part in parts if part], text[start:]


def signature(markup, owner="Self"):
    """Without the names of parameters and lifetimes, which callers do not depend on.

    rustdoc spells `Self` and bounds differently for an item of another crate, so they get one form here.
    """
    text, _, clause = plain_text(markup).partition(" where ")
    bounds = split_list(clause)[0]
    if found := re.match(r"(impl|.*?\b(?:fn|struct|enum|trait|type) \w+)<", text):
        parameters, rest = split_list(text[found.end() :])
        bounds += [one for one in parameters if ":" in one and "const " not in one]
        names = [one.split(":")[0] for one in parameters]
        text = f"{found[1]}<{', '.join(names)}>{rest}"
    if found := re.match(r".*?\bfn \w+(<.*?>)?\(", text):
        parameters, rest = split_list(text[found.end() :])
        types = [one.split(": ", 1)[-1] for one in parameters]
        text = f"{found[0]}{', '.join(types)}){rest}"
    if bounds := sorted(one for one in bounds if not one.startswith("'")):
        text += f" where {', '.join(bounds)}"
    text = re.sub(r"'(?!static)\w+(, | )?", "", text).replace("<>", "")
    for pattern, short in SHORT_FORMS.items():
        text = re.sub(pattern, short, text)
    return re.sub(r"\bSelf\b(?!::)", owner, text).removeprefix("pub ")


def members(markup, owner):
    """Inherent methods and constants, and the headers of trait implementations."""
    is_inherent = True
    for level, header in HEADER.findall(markup):
        text = signature(header, owner)
        if level == "3":
            is_inherent = " for " not in text
            if not is_inherent and IMPLIED not in text:
                yield text
        elif is_inherent or text.startswith("type "):
            yield text.split(" = ")[0] if text.startswith("const ") else text


def item_facts(kind, name, page):
    declaration = DECLARATION.search(page)[1]
    if kind in ["struct", "enum", "trait"]:
        yield re.split(r" ?[{(;]", signature(declaration))[0]
        if "#[non_exhaustive]" in declaration.partition("pub ")[0]:
            yield "non_exhaustive"
        if "/* private field" in declaration:
            yield "has private fields"
    else:
        yield signature(declaration).split("; //")[0].removesuffix(";")
    _, *parts = SECTION.split(page)
    for title, markup in zip(parts[::2], parts[1::2]):
        if title in ["fields", "variants"]:
            for variant, field in FIELD.findall(markup):
                yield f"field {variant + '.' if variant else ''}{signature(field, name)}"
            for _, variant in HEADER.findall(markup):
                yield f"variant {signature(variant, name).split(' = ')[0]}"
        elif title in ["implementations", "trait-implementations"]:
            yield from members(markup, name)
        elif title.startswith(("required-", "provided-")):
            yield from (
                f"{title.split('-')[0]} {one}" for one in members(markup, "Self")
            )


def facts(folder, module=None):
    module = module or folder.name
    index = (folder / "index.html").read_text()
    yield from (f"{module}::{name}  re-export" for name in RE_EXPORT.findall(index))
    for kind, link in ITEM_LINK.findall(index):
        if kind == "mod":
            name = link.split("/")[0]
            yield f"{module}::{name}  mod"
            yield from facts(folder / name, f"{module}::{name}")
        else:
            name, page = link.split(".")[1], (folder / link).read_text()
            yield from (
                f"{module}::{name}  {one}" for one in item_facts(kind, name, page)
            )
