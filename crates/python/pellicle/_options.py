"""The keyword options of each function.

This file is generated from the definitions in Rust, by the command's test `front_ends`.
"""

# fmt: off
import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from numpy.typing import ArrayLike


class UnwrapOptions(TypedDict, total=False):
    """Options:

    coherence: The coherence, from 0 to 1, or to 255 in bytes. It has one plane, or one for each of
        the image's. By default it is estimated from the phase.
    looks: The number of looks that were averaged into each pixel, or their rows and columns, as in
        2x8. The default is `looks=4`.
    mask: An image that is 0 or NaN where pixels are to be left out. It has one plane, or one for
        each of the image's.
    estimate: A coarse unwrapped phase in radians, such as a model's. The phase is flattened by it,
        unwrapped and restored, so slopes that are too steep to unwrap are recovered. Pixels are
        left out where it is missing.
    unwrapped: Take the input as already unwrapped, and only label its connected components. It
        needs `components`.
    period: The size of one cycle, if the input is not wrapped radians: for example 360, 256, 1 or
        2pi.
    nodata: A value that marks missing samples, in addition to the one that the file names.
    arithmetic: The number format of the sweeps. Fixed point gives exactly the bits of the core. By
        default it is float, or fixed with `backend="rtl"` or `method="realtime"`. One of float,
        fixed.
    method: The method of unwrapping. One of relax, arm, lp, ls, realtime. The default is
        `method="relax"`.
    p: The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares.
        From 0 to 2. It needs `method="lp"`. The default is `p=0`.
    memory: The memory that the process may use, such as 500M or 8G. A plane that needs more is
        unwrapped in pieces, through a scratch file. Arrays that are already in memory do not count.
        By default it is half of the machine's.
    volume: Unwrap a stack in three dimensions. A fourth axis holds echoes. This is the default for
        NIfTI.
    planes: Unwrap plane by plane, even in NIfTI.
    magnitude: The magnitude of a volume, for each echo or for all. Weak voxels are unwrapped last,
        and those of 0 are left out.
    auto_mask: Leave out the noise around the object in a volume, which is found from the phase and
        any magnitude.
    echo_times: The time of each echo in milliseconds, as in 3,6,9. By default they are those of
        BIDS's JSON files, or else evenly spaced.
    wrap_around: The axes of a volume whose two ends are neighbours. One of x, y, z, xy, xz, yz,
        xyz.
    levels: How many times the image is halved, which is also how many solves are nested. By default
        it is as many as fit the image, up to 5. From 0 to 20. It needs `method="arm"`.
    sweeps: The sweeps on each level. It needs `method="arm"`. The default is `sweeps=2000`.
    lambda_: The weight of smoothness; 10 suits radar. If `levels`, `lambda_` and `mu` are all left
        out and the default would tear a slope, 0 is used. It needs `method="arm"`. The default is
        `lambda_=0.1`.
    mu: The squared misfit, in square radians, at which an edge has half its weight; 100 suits
        radar. If `levels`, `lambda_` and `mu` are all left out and the default would tear a slope,
        100 is used. It needs `method="arm"`. The default is `mu=0.3142`.
    order: The order in which a sweep visits the pixels. Only the reference backend has the natural
        order. One of red-black, natural. It needs `method="arm"`. The default is
        `order="red-black"`.
    backend: What does the work. One of auto, reference, cpu, cuda, rtl. The default is
        `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    trace: A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs
        `backend="rtl"`.
    simulator: What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of
        verilator, native. It needs `backend="rtl"`. The default is `simulator="verilator"`.
    lanes: The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1
        for unwrapping. It needs `backend="rtl"`.
    stages: The sweeps in one pass through the core. By default it is 4. It needs `backend="rtl"`.
    max_width: The widest frame that the core takes. By default it is 1024, or the next power of two
        that holds the image. It needs `backend="rtl"`.
    """

    looks: float | tuple[int, int] | None
    unwrapped: bool | None
    period: float | str | None
    nodata: float | None
    arithmetic: Literal["float", "fixed"] | None
    method: Literal["relax", "arm", "lp", "ls", "realtime"] | None
    p: float | None
    memory: int | str | None
    volume: bool | None
    planes: bool | None
    auto_mask: bool | None
    echo_times: ArrayLike | None
    wrap_around: Literal["x", "y", "z", "xy", "xz", "yz", "xyz"] | None
    levels: int | None
    sweeps: int | None
    lambda_: float | None
    mu: float | None
    order: Literal["red-black", "natural"] | None
    backend: Literal["auto", "reference", "cpu", "cuda", "rtl"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    trace: str | os.PathLike[str] | None
    simulator: Literal["verilator", "native"] | None
    lanes: int | None
    stages: int | None
    max_width: int | None
    core: Mapping[str, int | str] | None


class NetworkOptions(TypedDict, total=False):
    """Options:

    coherence: The coherence, from 0 to 1, or to 255 in bytes: one for each input, or one for all.
        By default it is estimated from the phase.
    looks: The number of looks that were averaged into each pixel, or their rows and columns, as in
        2x8. The default is `looks=4`.
    mask: An image that is 0 or NaN where pixels are to be left out: one for each input, or one for
        all.
    wavelength: The radar's wavelength in metres, which gives the displacement, positive towards the
        radar. Sentinel-1 has 0.05547. By default it is the one that the inputs name, and if they
        name none the results are in radians. From 0.003 to 0.75.
    reference_point: The row and the column, counted from 0, of the pixel at which the time series
        is 0. By default it is the most coherent one in the largest components.
    unwrapped: Take every pair as already unwrapped, and only correct it. A pair whose values pass
        two cycles is taken so in any case.
    period: The size of one cycle, if the inputs are not radians: for example 360, 256, 1 or 2pi.
    nodata: A value that marks missing samples, in addition to the one that the files name.
    memory: The memory that the process may use, such as 500M or 8G. Arrays that are given or
        returned in memory do not count. By default it is half of the machine's.
    backend: What does the work. One of auto, reference, cpu. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    """

    looks: float | tuple[int, int] | None
    wavelength: float | None
    reference_point: tuple[int, int] | None
    unwrapped: bool | None
    period: float | str | None
    nodata: float | None
    memory: int | str | None
    backend: Literal["auto", "reference", "cpu"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class InsarOptions(TypedDict, total=False):
    """Options:

    looks: The rows and the columns that are averaged into one pixel. The default is `looks=(1, 1)`.
    coregister: `coregister=False` skips coregistration, for images that are coregistered already.
    warp: The offset of the secondary in rows, and then in columns. Each has 1, 3 or 6 coefficients,
        of 1, r, c, r^2, rc and c^2 for row r and column c. By default it is estimated.
    flatten: `flatten=False` estimates no ramp. What `ramp`, `height` or `subtract_phase` give is
        still removed.
    ramp: The flat-earth ramp, in cycles per row and per column of the reference. By default it is
        estimated, unless `subtract_phase` is given. From -1 to 1.
    estimate_ramp: Estimates the ramp even with `wavelength` or `subtract_phase`. That also removes
        any deformation that is as wide as the image.
    subtract_phase: Radians to remove instead of an estimated ramp, on the grid of the reference or
        of the result.
    height_of_ambiguity: The height that adds one cycle of phase. It is negative if it takes one
        away. It needs `height`.
    height: Heights on the grid of the reference or of the result, whose phase is removed. It needs
        `height_of_ambiguity`.
    coherence_window: The side of the window over which coherence is estimated, as an odd number of
        the result's pixels. By default it is the smallest that holds 16 samples. From 1 to 101.
    filter: `filter=False` skips Goldstein's filter.
    alpha: The strength of Goldstein's filter. From 0 to 1. The default is `alpha=0.5`.
    mask: An image that is 0 or NaN where pixels are not to be unwrapped, on the grid of the
        reference or of the result. A look is masked if any of its pixels is.
    reference_point: The row and the column of the result, counted from 0, at which the unwrapped
        phase is set to 0.
    wavelength: The radar's wavelength, which gives the displacement, positive towards the radar.
        Sentinel-1 has 0.05547. It needs one of `flatten=False`, `ramp`, `subtract_phase` and
        `estimate_ramp`.
    wavelength_unit: The unit of the wavelength and of the displacement. By default it is metres if
        the wavelength is from 0.003 to 0.75. One of m, cm, mm. It needs `wavelength`.
    unwrap: `unwrap=False` stops at the wrapped phase.
    method: The method of unwrapping. One of relax, arm, lp, ls, realtime. The default is
        `method="relax"`.
    p: The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares.
        From 0 to 2. It needs `method="lp"`. The default is `p=0`.
    levels: How many times the image is halved, which is also how many solves are nested. By default
        it is as many as fit the image, up to 5. From 0 to 20. It needs `method="arm"`.
    sweeps: The sweeps on each level. It needs `method="arm"`. The default is `sweeps=2000`.
    lambda_: The weight of smoothness; 10 suits radar. If `levels`, `lambda_` and `mu` are all left
        out and the default would tear a slope, 0 is used. It needs `method="arm"`. The default is
        `lambda_=0.1`.
    mu: The squared misfit, in square radians, at which an edge has half its weight; 100 suits
        radar. If `levels`, `lambda_` and `mu` are all left out and the default would tear a slope,
        100 is used. It needs `method="arm"`. The default is `mu=0.3142`.
    order: The order in which a sweep visits the pixels. Only the reference backend has the natural
        order. One of red-black, natural. It needs `method="arm"`. The default is
        `order="red-black"`.
    backend: What does the work. One of auto, reference, cpu. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    """

    looks: int | tuple[int, int] | None
    coregister: bool | ArrayLike | None
    warp: ArrayLike | None
    flatten: bool | ArrayLike | None
    ramp: ArrayLike | None
    estimate_ramp: bool | None
    height_of_ambiguity: float | None
    coherence_window: int | None
    filter: bool | None
    alpha: float | None
    reference_point: tuple[int, int] | None
    wavelength: float | None
    wavelength_unit: Literal["m", "cm", "mm"] | None
    unwrap: bool | None
    method: Literal["relax", "arm", "lp", "ls", "realtime"] | None
    p: float | None
    levels: int | None
    sweeps: int | None
    lambda_: float | None
    mu: float | None
    order: Literal["red-black", "natural"] | None
    backend: Literal["auto", "reference", "cpu"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class OqmOptions(TypedDict, total=False):
    """Options:

    wavelength: The wavelength of the light. By default it is the one that the acquisition gives. It
        needs `path_difference`.
    method: The method of unwrapping. One of relax, arm, lp, ls, realtime. The default is
        `method="relax"`.
    p: The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares.
        From 0 to 2. It needs `method="lp"`. The default is `p=0`.
    levels: How many times the image is halved, which is also how many solves are nested. By default
        it is as many as fit the image, up to 5. From 0 to 20. It needs `method="arm"`.
    sweeps: The sweeps on each level. It needs `method="arm"`. The default is `sweeps=2000`.
    lambda_: The weight of smoothness; 10 suits radar. If `levels`, `lambda_` and `mu` are all left
        out and the default would tear a slope, 0 is used. It needs `method="arm"`. The default is
        `lambda_=0.1`.
    mu: The squared misfit, in square radians, at which an edge has half its weight; 100 suits
        radar. If `levels`, `lambda_` and `mu` are all left out and the default would tear a slope,
        100 is used. It needs `method="arm"`. The default is `mu=0.3142`.
    order: The order in which a sweep visits the pixels. Only the reference backend has the natural
        order. One of red-black, natural. It needs `method="arm"`. The default is
        `order="red-black"`.
    width: The number of samples in a row of a raw file.
    big_endian: Raw files are read and written as big-endian, as GAMMA's are.
    little_endian: Raw files are read and written as little-endian, whatever their sidecars say.
    raw_type: The sample type of a raw image, whatever its extension: for example uint16, float32,
        complex64, or cint16 for GAMMA's SCOMPLEX.
    layer_type: The sample type of a raw mask, coherence or height that has no sidecar.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    method: Literal["relax", "arm", "lp", "ls", "realtime"] | None
    p: float | None
    levels: int | None
    sweeps: int | None
    lambda_: float | None
    mu: float | None
    order: Literal["red-black", "natural"] | None
    width: int | None
    big_endian: bool | None
    little_endian: bool | None
    raw_type: str | None
    layer_type: str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class DeconvolveOptions(TypedDict, total=False):
    """Options:

    iterations: The number of iterations. More give a sharper and noisier result. It is from 1 to
        100,000, or auto, which stops each channel before it fits the noise. The default is
        `iterations=20`.
    edges: What lies beyond the image: more of the object, darkness, or the image repeated. One of
        masked, zero, periodic. The default is `edges="masked"`.
    accelerate: Extrapolates each step, so that 30 iterations do the work of over 100 plain ones.
    flat_start: Starts from a uniform grey image, as scikit-image does. That costs about one
        iteration.
    offset: The camera's dark level, which is subtracted first. The default is `offset=0`.
    nodata: A value that marks unmeasured samples, in addition to NaN and the one that the file
        names.
    axes: A letter for each axis of the image, such as ZYX or TZCYX. By default they come from its
        metadata, and the last unnamed axis before the rows is Z.
    psf_grid: The rows and columns of a grid of PSFs, which are given row by row. Each applies to
        the centre of its part of the image. From 1 to 256. The default is `psf_grid=(1, 1)`.
    psf_as_is: Uses the PSF as it is: its background is not removed, and it is not centred or
        resampled.
    voxel: The size of the image's voxels along z, y and x, in nanometres. A z that is left out or
        is 0 is unknown. By default it comes from the metadata.
    psf_voxel: The size of the PSF's voxels, in the same form. If both sizes are known, the PSF is
        resampled to the image's.
    model: The model of the PSF, where none is given. By default it is confocal if the metadata says
        so, and otherwise born-wolf. One of born-wolf, gaussian, gibson-lanni, confocal.
    na: The numerical aperture of the objective. By default it comes from the metadata.
    wavelength: The emitted wavelength in nanometres, for all channels or for each. By default it
        comes from the metadata.
    index: The refractive index of the immersion medium. By default it comes from the metadata.
    sample_index: The refractive index of the specimen, such as 1.33 for water, if it differs from
        the immersion's. From 1 to 4.
    depth: How far the middle of the stack lies from the coverslip, in micrometres. Give it as
        negative if the planes run towards the coverslip. By default the stack starts at the
        coverslip. From -500 to 500. It needs `sample_index`.
    excitation: The wavelength that excites a confocal image, in nanometres, for all channels or for
        each. By default it comes from the metadata.
    pinhole: The diameter of the confocal pinhole, in Airy units. By default it is 1. From 0.01 to
        20.
    tile: The longest side of a tile across the image. By default the tiles are the fastest that fit
        the memory.
    guard: The width of the guard band that is deconvolved with each tile and then discarded. By
        default it is wide enough to hide the seams.
    exchange: The iterations after which the tiles exchange their overlaps, or 0 for none. By
        default it is what takes the least work, and 0 if the tile or the guard band is given.
    memory: The memory that each process may use, such as 500M or 8G. An image that is already in
        memory does not count. By default it is half of the machine's, divided among the ranks on
        it.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    edges: Literal["masked", "zero", "periodic"] | None
    accelerate: bool | None
    flat_start: bool | None
    offset: float | None
    nodata: float | None
    axes: str | None
    psf_grid: int | tuple[int, int] | None
    psf_as_is: bool | None
    voxel: Sequence[float] | None
    psf_voxel: Sequence[float] | None
    model: Literal["born-wolf", "gaussian", "gibson-lanni", "confocal"] | None
    na: float | None
    wavelength: ArrayLike | None
    index: float | None
    sample_index: float | None
    depth: float | None
    excitation: ArrayLike | None
    pinhole: float | None
    tile: int | None
    guard: int | None
    exchange: int | None
    memory: int | str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class PsfOptions(TypedDict, total=False):
    """Options:

    model: The model: diffraction by a circular pupil, the Gaussian that matches it at the focus,
        diffraction through a specimen of another index, or a confocal microscope. One of born-wolf,
        gaussian, gibson-lanni, confocal. The default is `model="born-wolf"`.
    na: The numerical aperture of the objective.
    wavelength: The wavelength of the emitted light, in nanometres.
    index: The refractive index of the immersion medium: 1 for air, 1.33 for water, 1.515 for oil.
    voxel: The size of a voxel along z, y and x, in nanometres. If z is left out or is 0, the PSF is
        2-D.
    size: The planes, rows and columns of the PSF. By default there are enough to hold the model.
    sample_index: The refractive index of the specimen, such as 1.33 for water. It turns born-wolf
        into gibson-lanni. By default it is that of the immersion. From 1 to 4.
    depth: How far the source lies from the coverslip, in micrometres. Give it as negative if the
        planes run towards the coverslip. By default it is 0. From -500 to 500. It needs
        `sample_index`.
    excitation: The wavelength that excites a confocal image, in nanometres.
    pinhole: The diameter of the confocal pinhole, in Airy units. By default it is 1. From 0.01 to
        20.
    backend: What does the work. One of auto, reference, cpu. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    """

    sample_index: float | None
    depth: float | None
    excitation: float | None
    pinhole: float | None
    backend: Literal["auto", "reference", "cpu"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class ReflectanceOptions(TypedDict, total=False):
    """Options:

    bands: The bands to use, by name or by role. Reflectance takes any number, and by default all
        that are neither thermal nor panchromatic. A composite takes red, green and blue, and by
        default natural colour. An index takes A and B of (A - B) / (A + B). Temperature takes one,
        and by default the first thermal band.
    rayleigh: Corrects for Rayleigh scattering and for absorption by ozone.
    picture: Gives colours instead of values. An output whose name ends in .png always gets colours.
    colour_map: The colour map of a picture. By default it is one that suits the product. One of
        grey, viridis, vegetation, water, hue, cyclic.
    stretch: The percentiles that become the first shade and the last. By default they are 2,98 in a
        composite, and otherwise 0.5,99.5.
    range: The values that become the first shade and the last, instead of percentiles. For an index
        they are -1,1 by default.
    gain: Multiplies the stretched levels. A composite may have one gain for each of red, green and
        blue. From 0.001 to 1000. The default is `gain=(1, 1, 1)`.
    gamma: A gamma over 1 brightens the shadows. From 0.2 to 5. The default is `gamma=1`.
    sensor: The sensor: landsat1 to landsat5, landsat7 to landsat9, mss, sentinel2, or a TOML file
        that describes one. By default it comes from the metadata.
    band_names: The bands of a multiband image in order, by the sensor's names or by their roles,
        such as B2,B3,B4,B8 or red,nir.
    scale: The scale in value = (count + offset) x scale. By default it comes from the metadata.
    offset: The offset in counts, which is -1000 for Sentinel-2 from processing baseline 04.00. The
        pairs that the USGS and ESA publish, such as a scale of 2.75e-5 with an offset of -0.2, are
        understood too. By default it comes from the metadata.
    nodata: The count that means no data. It replaces the one that the files name.
    mask: An image that covers the scene, and is 0 or nodata where the result is to have no value.
    mask_clouds: Leaves out clouds, cirrus and their shadows, by Landsat's QA_PIXEL or Sentinel-2's
        SCL.
    date: The date of the scene, which gives the distance of the sun.
    sun_zenith: The sun's angle from the vertical in degrees, or an image that is a coarse grid of
        such angles. By default it comes from the metadata.
    sun_azimuth: The sun's azimuth in degrees clockwise from north, or a grid. By default it comes
        from the metadata.
    view_zenith: The sensor's angle from the vertical as seen from the ground, or a grid. By default
        it comes from a Sentinel-2 product, and is otherwise 0.
    view_azimuth: The sensor's azimuth as seen from the ground, or a grid.
    pressure: The air pressure at the ground in hPa, for the Rayleigh correction. By default it is
        1013.25. From 200 to 1100.
    width: The number of samples in a row of a raw file.
    big_endian: Raw files are read and written as big-endian, as GAMMA's are.
    little_endian: Raw files are read and written as little-endian, whatever their sidecars say.
    raw_type: The sample type of a raw image, whatever its extension: for example uint16, float32,
        complex64, or cint16 for GAMMA's SCOMPLEX.
    layer_type: The sample type of a raw mask, coherence or height that has no sidecar.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    picture: bool | None
    colour_map: Literal["grey", "viridis", "vegetation", "water", "hue", "cyclic"] | None
    stretch: ArrayLike | None
    range: ArrayLike | None
    gain: float | Sequence[float] | None
    gamma: float | None
    sensor: str | os.PathLike[str] | None
    band_names: Sequence[int | str] | None
    scale: float | None
    offset: float | None
    nodata: float | None
    mask: ArrayLike | os.PathLike[str] | None
    mask_clouds: bool | None
    date: str | datetime.date | None
    sun_zenith: ArrayLike | None
    sun_azimuth: ArrayLike | None
    view_zenith: ArrayLike | None
    view_azimuth: ArrayLike | None
    pressure: float | None
    width: int | None
    big_endian: bool | None
    little_endian: bool | None
    raw_type: str | None
    layer_type: str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class CompositeOptions(TypedDict, total=False):
    """Options:

    bands: The bands to use, by name or by role. Reflectance takes any number, and by default all
        that are neither thermal nor panchromatic. A composite takes red, green and blue, and by
        default natural colour. An index takes A and B of (A - B) / (A + B). Temperature takes one,
        and by default the first thermal band.
    rayleigh: Corrects for Rayleigh scattering and for absorption by ozone.
    stretch: The percentiles that become the first shade and the last. By default they are 2,98 in a
        composite, and otherwise 0.5,99.5.
    range: The values that become the first shade and the last, instead of percentiles. For an index
        they are -1,1 by default.
    gain: Multiplies the stretched levels. A composite may have one gain for each of red, green and
        blue. From 0.001 to 1000. The default is `gain=(1, 1, 1)`.
    gamma: A gamma over 1 brightens the shadows. From 0.2 to 5. The default is `gamma=1`.
    sensor: The sensor: landsat1 to landsat5, landsat7 to landsat9, mss, sentinel2, or a TOML file
        that describes one. By default it comes from the metadata.
    band_names: The bands of a multiband image in order, by the sensor's names or by their roles,
        such as B2,B3,B4,B8 or red,nir.
    scale: The scale in value = (count + offset) x scale. By default it comes from the metadata.
    offset: The offset in counts, which is -1000 for Sentinel-2 from processing baseline 04.00. The
        pairs that the USGS and ESA publish, such as a scale of 2.75e-5 with an offset of -0.2, are
        understood too. By default it comes from the metadata.
    nodata: The count that means no data. It replaces the one that the files name.
    mask: An image that covers the scene, and is 0 or nodata where the result is to have no value.
    mask_clouds: Leaves out clouds, cirrus and their shadows, by Landsat's QA_PIXEL or Sentinel-2's
        SCL.
    date: The date of the scene, which gives the distance of the sun.
    sun_zenith: The sun's angle from the vertical in degrees, or an image that is a coarse grid of
        such angles. By default it comes from the metadata.
    sun_azimuth: The sun's azimuth in degrees clockwise from north, or a grid. By default it comes
        from the metadata.
    view_zenith: The sensor's angle from the vertical as seen from the ground, or a grid. By default
        it comes from a Sentinel-2 product, and is otherwise 0.
    view_azimuth: The sensor's azimuth as seen from the ground, or a grid.
    pressure: The air pressure at the ground in hPa, for the Rayleigh correction. By default it is
        1013.25. From 200 to 1100.
    width: The number of samples in a row of a raw file.
    big_endian: Raw files are read and written as big-endian, as GAMMA's are.
    little_endian: Raw files are read and written as little-endian, whatever their sidecars say.
    raw_type: The sample type of a raw image, whatever its extension: for example uint16, float32,
        complex64, or cint16 for GAMMA's SCOMPLEX.
    layer_type: The sample type of a raw mask, coherence or height that has no sidecar.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    sensor: str | os.PathLike[str] | None
    band_names: Sequence[int | str] | None
    scale: float | None
    offset: float | None
    nodata: float | None
    mask: ArrayLike | os.PathLike[str] | None
    mask_clouds: bool | None
    date: str | datetime.date | None
    sun_zenith: ArrayLike | None
    sun_azimuth: ArrayLike | None
    view_zenith: ArrayLike | None
    view_azimuth: ArrayLike | None
    pressure: float | None
    width: int | None
    big_endian: bool | None
    little_endian: bool | None
    raw_type: str | None
    layer_type: str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class IndexOptions(TypedDict, total=False):
    """Options:

    index: The normalised difference to compute: of vegetation, of open water, or of burns. One of
        ndvi, ndwi, nbr. The default is `index="ndvi"`.
    bands: The bands to use, by name or by role. Reflectance takes any number, and by default all
        that are neither thermal nor panchromatic. A composite takes red, green and blue, and by
        default natural colour. An index takes A and B of (A - B) / (A + B). Temperature takes one,
        and by default the first thermal band.
    green: The band that the index takes for green. By default it is the sensor's.
    red: The band that the index takes for red. By default it is the sensor's.
    nir: The band that the index takes for near infrared. By default it is the sensor's.
    swir: The band that the index takes for short-wave infrared. By default it is the sensor's.
    rayleigh: Corrects for Rayleigh scattering and for absorption by ozone.
    picture: Gives colours instead of values. An output whose name ends in .png always gets colours.
    colour_map: The colour map of a picture. By default it is one that suits the product. One of
        grey, viridis, vegetation, water, hue, cyclic.
    stretch: The percentiles that become the first shade and the last. By default they are 2,98 in a
        composite, and otherwise 0.5,99.5.
    range: The values that become the first shade and the last, instead of percentiles. For an index
        they are -1,1 by default.
    gain: Multiplies the stretched levels. A composite may have one gain for each of red, green and
        blue. From 0.001 to 1000. The default is `gain=(1, 1, 1)`.
    gamma: A gamma over 1 brightens the shadows. From 0.2 to 5. The default is `gamma=1`.
    sensor: The sensor: landsat1 to landsat5, landsat7 to landsat9, mss, sentinel2, or a TOML file
        that describes one. By default it comes from the metadata.
    band_names: The bands of a multiband image in order, by the sensor's names or by their roles,
        such as B2,B3,B4,B8 or red,nir.
    scale: The scale in value = (count + offset) x scale. By default it comes from the metadata.
    offset: The offset in counts, which is -1000 for Sentinel-2 from processing baseline 04.00. The
        pairs that the USGS and ESA publish, such as a scale of 2.75e-5 with an offset of -0.2, are
        understood too. By default it comes from the metadata.
    nodata: The count that means no data. It replaces the one that the files name.
    mask: An image that covers the scene, and is 0 or nodata where the result is to have no value.
    mask_clouds: Leaves out clouds, cirrus and their shadows, by Landsat's QA_PIXEL or Sentinel-2's
        SCL.
    date: The date of the scene, which gives the distance of the sun.
    sun_zenith: The sun's angle from the vertical in degrees, or an image that is a coarse grid of
        such angles. By default it comes from the metadata.
    sun_azimuth: The sun's azimuth in degrees clockwise from north, or a grid. By default it comes
        from the metadata.
    view_zenith: The sensor's angle from the vertical as seen from the ground, or a grid. By default
        it comes from a Sentinel-2 product, and is otherwise 0.
    view_azimuth: The sensor's azimuth as seen from the ground, or a grid.
    pressure: The air pressure at the ground in hPa, for the Rayleigh correction. By default it is
        1013.25. From 200 to 1100.
    width: The number of samples in a row of a raw file.
    big_endian: Raw files are read and written as big-endian, as GAMMA's are.
    little_endian: Raw files are read and written as little-endian, whatever their sidecars say.
    raw_type: The sample type of a raw image, whatever its extension: for example uint16, float32,
        complex64, or cint16 for GAMMA's SCOMPLEX.
    layer_type: The sample type of a raw mask, coherence or height that has no sidecar.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    index: Literal["ndvi", "ndwi", "nbr"] | None
    bands: Sequence[int | str] | None
    picture: bool | None
    colour_map: Literal["grey", "viridis", "vegetation", "water", "hue", "cyclic"] | None
    stretch: ArrayLike | None
    range: ArrayLike | None
    gain: float | Sequence[float] | None
    gamma: float | None
    sensor: str | os.PathLike[str] | None
    band_names: Sequence[int | str] | None
    scale: float | None
    offset: float | None
    nodata: float | None
    mask: ArrayLike | os.PathLike[str] | None
    mask_clouds: bool | None
    date: str | datetime.date | None
    sun_zenith: ArrayLike | None
    sun_azimuth: ArrayLike | None
    view_zenith: ArrayLike | None
    view_azimuth: ArrayLike | None
    pressure: float | None
    width: int | None
    big_endian: bool | None
    little_endian: bool | None
    raw_type: str | None
    layer_type: str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class TemperatureOptions(TypedDict, total=False):
    """Options:

    bands: The bands to use, by name or by role. Reflectance takes any number, and by default all
        that are neither thermal nor panchromatic. A composite takes red, green and blue, and by
        default natural colour. An index takes A and B of (A - B) / (A + B). Temperature takes one,
        and by default the first thermal band.
    picture: Gives colours instead of values. An output whose name ends in .png always gets colours.
    colour_map: The colour map of a picture. By default it is one that suits the product. One of
        grey, viridis, vegetation, water, hue, cyclic.
    stretch: The percentiles that become the first shade and the last. By default they are 2,98 in a
        composite, and otherwise 0.5,99.5.
    range: The values that become the first shade and the last, instead of percentiles. For an index
        they are -1,1 by default.
    gain: Multiplies the stretched levels. A composite may have one gain for each of red, green and
        blue. From 0.001 to 1000. The default is `gain=(1, 1, 1)`.
    gamma: A gamma over 1 brightens the shadows. From 0.2 to 5. The default is `gamma=1`.
    sensor: The sensor: landsat1 to landsat5, landsat7 to landsat9, mss, sentinel2, or a TOML file
        that describes one. By default it comes from the metadata.
    band_names: The bands of a multiband image in order, by the sensor's names or by their roles,
        such as B2,B3,B4,B8 or red,nir.
    scale: The scale in value = (count + offset) x scale. By default it comes from the metadata.
    offset: The offset in counts, which is -1000 for Sentinel-2 from processing baseline 04.00. The
        pairs that the USGS and ESA publish, such as a scale of 2.75e-5 with an offset of -0.2, are
        understood too. By default it comes from the metadata.
    nodata: The count that means no data. It replaces the one that the files name.
    mask: An image that covers the scene, and is 0 or nodata where the result is to have no value.
    mask_clouds: Leaves out clouds, cirrus and their shadows, by Landsat's QA_PIXEL or Sentinel-2's
        SCL.
    date: The date of the scene, which gives the distance of the sun.
    sun_zenith: The sun's angle from the vertical in degrees, or an image that is a coarse grid of
        such angles. By default it comes from the metadata.
    sun_azimuth: The sun's azimuth in degrees clockwise from north, or a grid. By default it comes
        from the metadata.
    view_zenith: The sensor's angle from the vertical as seen from the ground, or a grid. By default
        it comes from a Sentinel-2 product, and is otherwise 0.
    view_azimuth: The sensor's azimuth as seen from the ground, or a grid.
    pressure: The air pressure at the ground in hPa, for the Rayleigh correction. By default it is
        1013.25. From 200 to 1100.
    width: The number of samples in a row of a raw file.
    big_endian: Raw files are read and written as big-endian, as GAMMA's are.
    little_endian: Raw files are read and written as little-endian, whatever their sidecars say.
    raw_type: The sample type of a raw image, whatever its extension: for example uint16, float32,
        complex64, or cint16 for GAMMA's SCOMPLEX.
    layer_type: The sample type of a raw mask, coherence or height that has no sidecar.
    backend: What does the work. One of auto, reference, cpu, cuda. The default is `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    """

    bands: Sequence[int | str] | None
    picture: bool | None
    colour_map: Literal["grey", "viridis", "vegetation", "water", "hue", "cyclic"] | None
    stretch: ArrayLike | None
    range: ArrayLike | None
    gain: float | Sequence[float] | None
    gamma: float | None
    sensor: str | os.PathLike[str] | None
    band_names: Sequence[int | str] | None
    scale: float | None
    offset: float | None
    nodata: float | None
    mask: ArrayLike | os.PathLike[str] | None
    mask_clouds: bool | None
    date: str | datetime.date | None
    sun_zenith: ArrayLike | None
    sun_azimuth: ArrayLike | None
    view_zenith: ArrayLike | None
    view_azimuth: ArrayLike | None
    pressure: float | None
    width: int | None
    big_endian: bool | None
    little_endian: bool | None
    raw_type: str | None
    layer_type: str | None
    backend: Literal["auto", "reference", "cpu", "cuda"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    core: Mapping[str, int | str] | None


class DprtOptions(TypedDict, total=False):
    """Options:

    backend: What does the work. One of auto, reference, cpu, cuda, rtl. The default is
        `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    trace: A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs
        `backend="rtl"`.
    simulator: What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of
        verilator, native. It needs `backend="rtl"`. The default is `simulator="verilator"`.
    rows: The strip height, which is the number of rows that are summed at once. By default it is
        16, or N if that is less. It needs `backend="rtl"`.
    lanes: The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1
        for unwrapping. It needs `backend="rtl"`.
    bits: The width of a pixel. By default it is the whole bytes that the image needs. It needs
        `backend="rtl"`.
    """

    backend: Literal["auto", "reference", "cpu", "cuda", "rtl"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    trace: str | os.PathLike[str] | None
    simulator: Literal["verilator", "native"] | None
    rows: int | None
    lanes: int | None
    bits: int | None
    core: Mapping[str, int | str] | None


class IdprtOptions(TypedDict, total=False):
    """Options:

    size: Crops the result to these rows and columns from the top left, which undoes the padding.
    dtype: The sample type of the result, such as uint16 or float32. Floats are rounded to it, and a
        value that does not fit is an error. By default it is the narrowest type that is exact.
    backend: What does the work. One of auto, reference, cpu, cuda, rtl. The default is
        `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    trace: A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs
        `backend="rtl"`.
    simulator: What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of
        verilator, native. It needs `backend="rtl"`. The default is `simulator="verilator"`.
    rows: The strip height, which is the number of rows that are summed at once. By default it is
        16, or N if that is less. It needs `backend="rtl"`.
    lanes: The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1
        for unwrapping. It needs `backend="rtl"`.
    bits: The width of a pixel. By default it is the whole bytes that the image needs. It needs
        `backend="rtl"`.
    """

    backend: Literal["auto", "reference", "cpu", "cuda", "rtl"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    trace: str | os.PathLike[str] | None
    simulator: Literal["verilator", "native"] | None
    rows: int | None
    lanes: int | None
    bits: int | None
    core: Mapping[str, int | str] | None


class ConvolveOptions(TypedDict, total=False):
    """Options:

    mode: Which part of the result to give. The first three are as in SciPy, and circular wraps
        around the image. One of full, same, valid, circular. The default is `mode="full"`.
    correlate: Correlates instead of convolving, so the kernel is not flipped.
    backend: What does the work. One of auto, reference, cpu, cuda, rtl. The default is
        `backend="auto"`.
    threads: The number of threads. By default all cores are used.
    instructions: The vector instructions of the CPU backend. By default they are the widest that
        the CPU has. One of avx512, avx2, portable. It needs `backend="cpu"` or `backend="auto"`.
    device: The number of the GPU, as the doctor command lists them. It needs `backend="cuda"` or
        `backend="auto"`. The default is `device=0`.
    trace: A VCD file for the waveform of every signal of the core. It ends at 1 GiB. It needs
        `backend="rtl"`.
    simulator: What runs the core: Verilator, on its Verilog, or the simulator of rust_hdl. One of
        verilator, native. It needs `backend="rtl"`. The default is `simulator="verilator"`.
    rows: The strip height, which is the number of rows that are summed at once. By default it is
        16, or N if that is less. It needs `backend="rtl"`.
    lanes: The samples in each beat of the streams. By default it is a whole row for the DPRT, and 1
        for unwrapping. It needs `backend="rtl"`.
    bits: The width of a pixel. By default it is the whole bytes that the image needs. It needs
        `backend="rtl"`.
    n: The side of the core's tiles, which is a prime. By default it is 31, or less if the job fits.
        It needs `backend="rtl"`.
    convolvers: The directions that are convolved at once. By default it is 1. It needs
        `backend="rtl"`.
    """

    backend: Literal["auto", "reference", "cpu", "cuda", "rtl"] | None
    threads: int | None
    instructions: Literal["avx512", "avx2", "portable"] | None
    device: int | None
    trace: str | os.PathLike[str] | None
    simulator: Literal["verilator", "native"] | None
    rows: int | None
    lanes: int | None
    bits: int | None
    n: int | None
    convolvers: int | None
    core: Mapping[str, int | str] | None


class CoreOptions(TypedDict, total=False):
    """Options:

    n: The side of an image, which is a prime from 3 to 1031. The default is `n=31`.
    bits: The width of a pixel in bits, from 1 to 32. The default is `bits=8`.
    signed: Pixels are two's complement.
    kernel_bits: The width of a weight of the kernel in bits, from 1 to 32. The default is
        `kernel_bits=8`.
    kernel_signed: `kernel_signed=False` makes the weights unsigned. By default they are two's
        complement.
    kernel_size: For video in tiles: the side of a kernel, from 1 to N. It needs `width`.
    sum_bits: The width of a result in bits, from 1 to 64. By default it is wide enough for any.
    wrap: Allows a width of the result that not every result fits. One that does not fit wraps, and
        the port overflow reports each image whose kernel makes that possible. It needs `sum_bits`.
    convolvers: The directions that are convolved at once, from 1 to N. Each takes N multipliers.
        The default is `convolvers=1`.
    rows: The strip height, which is the number of rows that are summed at once, from 1 to N. More
        rows are faster and larger. By default it is 16, or N if that is less.
    lanes: The samples in each beat of the streams; 1 suits a camera or a DMA engine. By default it
        is a whole row, or 1 for video in tiles or at a pixel rate.
    video: Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat
        of each row.
    width: The columns of video that is worked on in tiles, from 1 to 8192. By default a frame is
        one N x N image. It needs `height`.
    height: The rows of that video, from 1 to 8192. It needs `width`. It needs `kernel_size`.
    pixel_rate: Adds a FIFO, so that the input never stalls at up to this many million pixels a
        second.
    pad_tdata: Pads tdata to a power of two, as AMD's DMA requires.
    part: The FPGA. For an ECP5, the Verilog instantiates block RAMs and multipliers with their own
        registers, which is faster under Yosys. By default it suits any FPGA. One of ecp5-25,
        ecp5-45, ecp5-85, xc7a35t, xc7a100t, xc7a200t.
    mhz: The clock frequency that the constraints ask for, in MHz. The default is `mhz=100`.
    name: The name of the top module, which is also the prefix of all others. By default it is the
        kind of core.
    stages: The sweeps in one pass through the core, from 1 to 16. The default is `stages=4`.
    max_width: The widest frame that the core takes, from 1 to 16384. The size of a frame is set at
        run time. The default is `max_width=1024`.
    quality: Each input pixel has a byte of quality above its samples, in which 0 means masked.
    input: What an input pixel holds: a phase, I and Q, or four phase-shifted intensities. One of
        phase, iq, four-step. The default is `input="phase"`.
    frame_store: Where a frame waits between the two passes: in block RAM, or in external memory
        behind an AXI4 master. One of internal, axi. The default is `frame_store="internal"`.
    axi_bits: The width of the AXI4 master's data: 16, 32 or 64. By default a beat holds two pixels.
        It needs `frame_store="axi"`.
    axi_base: The address from which the core uses the external memory, which is a multiple of 256.
        It needs `frame_store="axi"`. The default is `axi_base=0`.
    """

    n: int | None
    bits: int | None
    signed: bool | None
    kernel_bits: int | None
    kernel_signed: bool | None
    kernel_size: int | None
    sum_bits: int | None
    wrap: bool | None
    convolvers: int | None
    rows: int | None
    lanes: int | None
    video: bool | None
    width: int | None
    height: int | None
    pixel_rate: float | None
    pad_tdata: bool | None
    part: Literal["ecp5-25", "ecp5-45", "ecp5-85", "xc7a35t", "xc7a100t", "xc7a200t"] | None
    mhz: float | None
    name: str | None
    stages: int | None
    max_width: int | None
    quality: bool | None
    input: Literal["phase", "iq", "four-step"] | None
    frame_store: Literal["internal", "axi"] | None
    axi_bits: int | None
    axi_base: int | None
