"""Speed, memory and accuracy, each beside its peer or a stated baseline."""
