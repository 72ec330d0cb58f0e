"""A mixture of LAMP, Kneser-Ney and a trail's own past."""
