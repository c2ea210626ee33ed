"""A page on which to zoom into the regions of a plane. Its HTML, style and scripts are in `web`."""
