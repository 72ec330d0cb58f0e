"""The probability of a sequence or of a rank, as an integral over scores."""
