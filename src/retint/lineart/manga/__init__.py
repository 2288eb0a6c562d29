"""Manga colorization (Qu, Wong and Heng 2006): fills that know screentone and hatching."""
