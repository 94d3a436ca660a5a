"""Logs as JSON lines on stderr, each with a stable event name."""

import json
import logging
import sys
import traceback

import structlog
from structlog.typing import ExcInfo, Processor


def configure(level: str) -> None:
    """Sends our events at `level`, and the libraries' warnings, through one formatter."""
    processors: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.ExceptionRenderer(_without_message),
    ]
    encoder = json.JSONEncoder(default=repr)  # `json.dumps` would make one for each line.
    renderer = structlog.processors.JSONRenderer(lambda line, **_: encoder.encode(line))
    structlog.configure(
        processors=[*processors, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=processors)
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)


def _without_message(exc_info: ExcInfo) -> str:
    # An exception's message may quote a password or a timing. Its type and its frames cannot.
    kind, error, frames = exc_info
    remote_frames = getattr(error, "remote_frames", [])
    return "".join([*traceback.format_tb(frames), *remote_frames, kind.__name__])
