"""Labelled pages to train on: engraved ones, and real scans."""
