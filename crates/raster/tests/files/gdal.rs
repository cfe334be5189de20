//! What GDAL keeps in a file and beside it.
