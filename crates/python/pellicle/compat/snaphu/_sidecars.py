"""The `.xml` and the `.vrt` that ISCE2 keeps beside a raw file."""

import os
import sys
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

# ISCE2's name for a type, with GDAL's and its size.
_TYPES = {"FLOAT": ("Float32", 4), "BYTE": ("Byte", 1)}


def write_sidecars(path: str, width: int, kind: str, bands: int, scheme: str) -> None:
    gdal_type, size = _TYPES[kind]
    line = size * width * bands
    length = os.path.getsize(path) // line
    name = os.path.basename(path)

    image = Element("imageFile")
    properties = {"file_name": path, "extra_file_name": f"{path}.vrt"}
    properties |= {"data_type": kind, "scheme": scheme, "access_mode": "read"}
    properties |= {"byte_order": sys.byteorder[0], "family": "image"}
    properties |= {"image_type": "unw"} if bands == 2 else {}
    _add_properties(image, {"width": width, "length": length, "number_bands": bands})
    _add_properties(image, {**properties})
    for axis, count in [(1, width), (2, length)]:
        coordinate = SubElement(image, "component", name=f"coordinate{axis}")
        SubElement(coordinate, "factorymodule").text = "isceobj.Image"
        SubElement(coordinate, "factoryname").text = "createCoordinate"
        _add_properties(coordinate, {"startingvalue": 0, "delta": 1, "size": count})

    vrt = Element("VRTDataset", rasterXSize=str(width), rasterYSize=str(length))
    for index in range(bands):
        about = {"dataType": gdal_type, "band": str(index + 1)}
        band = SubElement(vrt, "VRTRasterBand", about, subClass="VRTRawRasterBand")
        SubElement(band, "SourceFilename", relativeToVRT="1").text = name
        layout = {
            "ByteOrder": "LSB" if sys.byteorder == "little" else "MSB",
            "ImageOffset": index * size * (width if scheme == "BIL" else 1),
            "PixelOffset": size * (1 if scheme == "BIL" else bands),
            "LineOffset": line,
        }
        for tag, value in layout.items():
            SubElement(band, tag).text = str(value)

    for root, extension in [(image, "xml"), (vrt, "vrt")]:
        indent(root)
        ElementTree(root).write(f"{path}.{extension}", "utf-8")


def _add_properties(parent: Element, properties: dict[str, object]) -> None:
    for name, value in properties.items():
        SubElement(SubElement(parent, "property", name=name), "value").text = str(value)
