"""OMR on pixels: deskew, staff detection, symbol detection and system detection, which `scanning` runs in turn."""
