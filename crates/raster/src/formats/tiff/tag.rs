//! The numbers of the tags that are read.

pub const NEW_SUBFILE_TYPE: u16 = 254;
pub const SUBFILE_TYPE: u16 = 255;
pub const IMAGE_WIDTH: u16 = 256;
pub const IMAGE_LENGTH: u16 = 257;
pub const BITS_PER_SAMPLE: u16 = 258;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const FILL_ORDER: u16 = 266;
pub const IMAGE_DESCRIPTION: u16 = 270;
pub const STRIP_OFFSETS: u16 = 273;
pub const SAMPLES_PER_PIXEL: u16 = 277;
pub const ROWS_PER_STRIP: u16 = 278;
pub const STRIP_BYTE_COUNTS: u16 = 279;
pub const X_RESOLUTION: u16 = 282;
pub const Y_RESOLUTION: u16 = 283;
pub const PLANAR_CONFIGURATION: u16 = 284;
pub const RESOLUTION_UNIT: u16 = 296;
pub const SOFTWARE: u16 = 305;
pub const PREDICTOR: u16 = 317;
pub const COLOR_MAP: u16 = 320;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_LENGTH: u16 = 323;
pub const TILE_OFFSETS: u16 = 324;
pub const TILE_BYTE_COUNTS: u16 = 325;
pub const SUB_IFDS: u16 = 330;
pub const EXTRA_SAMPLES: u16 = 338;
pub const SAMPLE_FORMAT: u16 = 339;
pub const JPEG_TABLES: u16 = 347;
pub const YCBCR_COEFFICIENTS: u16 = 529;
pub const YCBCR_SUBSAMPLING: u16 = 530;
pub const REFERENCE_BLACK_WHITE: u16 = 532;
pub const IMAGE_DEPTH: u16 = 32997;
pub const TILE_DEPTH: u16 = 32998;
pub const METAMORPH_SETTINGS: u16 = 33628;
pub const METAMORPH_PLANES: u16 = 33629;
pub const FLUOVIEW_HEADER: u16 = 34361;
pub const LSM_INFO: u16 = 34412;
pub const GEO_ASCII_PARAMETERS: u16 = 34737;
pub const GDAL_METADATA: u16 = 42112;
pub const LERC_PARAMETERS: u16 = 50674;
pub const IMAGEJ_LENGTHS: u16 = 50838;
pub const IMAGEJ_BLOCKS: u16 = 50839;
pub const SNAP_METADATA: u16 = 65000;

/// GeoTIFF's and GDAL's. Without them, values or places would be wrong.
pub const ESSENTIAL: [u16; 9] =
    [33550, 33922, 34264, 34735, 34736, GEO_ASCII_PARAMETERS, GDAL_METADATA, 42113, 50844];

/// The others that are read as metadata. Any other text is read too, if it can be.
pub const DESCRIPTIVE: [u16; 8] = [
    IMAGE_DESCRIPTION,
    X_RESOLUTION,
    Y_RESOLUTION,
    RESOLUTION_UNIT,
    COLOR_MAP,
    EXTRA_SAMPLES,
    IMAGEJ_LENGTHS,
    IMAGEJ_BLOCKS,
];
