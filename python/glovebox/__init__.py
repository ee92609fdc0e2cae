"""Glovebox from Python: `Engine` is the operator's side, `Agent` the agent's, and `DesktopEnv` both, as in OSWorld."""
from .agent import Agent, Reply, Result
from .engine import Approval, Engine, Sandbox, SandboxOptions
from .environment import DesktopEnv, Observation
from .errors import BadInput, GloveboxError, Refused

__all__ = ["Agent", "Approval", "BadInput", "DesktopEnv", "Engine", "GloveboxError", "Observation", "Refused", "Reply",
           "Result", "Sandbox", "SandboxOptions"]
