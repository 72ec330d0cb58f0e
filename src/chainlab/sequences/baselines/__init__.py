"""The models that LAMP is compared with, one a module."""
