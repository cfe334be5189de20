"""OME files with optics and stage positions, as a microscope writes them."""

import numpy as np
import tifffile

RANDOM = np.random.default_rng(1)
OBJECTIVE = """<Instrument ID="Instrument:0"><Objective ID="Objective:0" LensNA="0.3"/>
<Objective ID="Objective:1" LensNA="1.4" Immersion="Oil"/></Instrument>"""
VOXEL = 'PhysicalSizeX="0.1" PhysicalSizeY="100" PhysicalSizeYUnit="nm" PhysicalSizeZ="0.25"'
WIDE = 'EmissionWavelength="0.461" EmissionWavelengthUnit="&#181;m"'
CONFOCAL = 'EmissionWavelength="520" ExcitationWavelength="488" AcquisitionMode="SpinningDiskConfocal"'


def ome(body, own=""):
    return f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"{own}>{body}</OME>'


def image(number, runs, channels=(WIDE, CONFOCAL)):
    """Of 2 x 6 x 40 x 48."""
    listed = "".join(
        f'<Channel ID="Channel:{number}:{c}" SamplesPerPixel="1" {text}/>'
        for c, text in enumerate(channels)
    )
    planes = "".join(
        f'<Plane TheZ="{z}" TheT="0" TheC="{c}" PositionX="{number}.5" PositionZ="{10 * c + z}"/>'
        for z in range(6)
        for c in range(2)
    )
    return f"""<Image ID="Image:{number}"><ObjectiveSettings ID="Objective:1"/>
<StageLabel Name="A &amp; {number}" X="7"/><Pixels ID="Pixels:{number}" DimensionOrder="XYZCT" Type="uint16"
SizeX="48" SizeY="40" SizeZ="6" SizeC="2" SizeT="1" {VOXEL}>{listed}{runs}{planes}</Pixels></Image>"""


def save(name, planes, xml):
    tifffile.imwrite(
        name, planes, description=xml, metadata=None, photometric="minisblack"
    )


def stack():
    return RANDOM.poisson(300, (2, 6, 40, 48)).astype("u2")
