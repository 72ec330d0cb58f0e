"""The study of LAMP and other sequence models."""
