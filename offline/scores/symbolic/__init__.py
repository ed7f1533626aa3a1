"""MusicXML, MEI and kern, engraved with Verovio."""
