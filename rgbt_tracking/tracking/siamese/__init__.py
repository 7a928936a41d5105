"""An optional second opinion from a small Siamese network, NanoTrack v3."""
