"""Paint the samples and cut the sofa from felt, after setting up what that needs."""

import argparse
from pathlib import Path

from environments import ROOT, development, run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "demo")
    out = parser.parse_args().out.resolve()
    run(development("3.11"), ROOT / "tools/demo_loop.py", out)
