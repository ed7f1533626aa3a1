"""The kinds of file that leafturn reads, by the ends of their names."""

PICTURES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".heic", ".heif", ".webp", ".bmp", ".gif", ".jp2"}
SYMBOLIC = {".musicxml", ".xml", ".mxl", ".mei", ".krn", ".kern"}
SCORES = {".pdf", *PICTURES, *SYMBOLIC}
MIDI = {".mid", ".midi"}
SOUNDS = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".aif", ".aiff", ".mp4", ".mov", ".webm"}
