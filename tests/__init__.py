import os
import sys

# Images often forbid bytecode, and each of the suite's many child processes then compiles Handoff.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
