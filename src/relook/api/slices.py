"""Rates within parts of a dataset."""

from relook.api.arguments import by_option
from relook.core.services import slices as services

slices = by_option(services.slices)
